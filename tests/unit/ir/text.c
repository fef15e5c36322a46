#include "tests/unit/ir/expect.h"

#include "ir/text/text.h"

#include <stdlib.h>
#include <string.h>

Test(text, prints_what_it_reads)
{
    const char *text = "module \"caf\xc3\xa9 \\22quoted\\22\\0a\\5c\" i64\n"
                       "parameter $0 rows \"jagged\"\n"
                       "parameter $1 row_offsets i64 \"\"\n"
                       "fault !0 \"E\" \"a; b\" collection \"c\" parameter \"p\"\n"
                       "\n"
                       "function @0 \"<Main>b__0\" {\n"
                       "b1:\n"
                       "    %1:i64 = lookup $1, -1:i32\n"
                       "    %2:ptr = element[1] $0, %1\n"
                       "    store[4] %2, 0.1:f32\n"
                       "    store[8] %2, -0:f64\n"
                       "    store[8] %2, 4.94066e-324:f64\n"
                       "    store[4] %2, 0x7fa00001:f32\n"
                       "    %3:i64 = atomic[exchange] %2, -9223372036854775808:i64\n"
                       "    fault[!0] iteration, %3\n"
                       "}\n";
    Diag diag;
    IrModule *module = ir_parse(text, &diag);
    cr_assert_not_null(module, "%s", diag.message);
    cr_expect_str_eq(module->name, "caf\xc3\xa9 \"quoted\"\n\\");
    char *printed = ir_print(module, &diag);
    cr_expect_str_eq(printed, text, "%s", printed);
    free(printed);
    ir_module_destroy(module);
}

Test(text, errors_name_their_line_and_cause)
{
    static const struct {
        const char *body, *line, *cause; /* a body starts on line 10 */
    } cases[] = {
        {"frobnicate\n", "line 10:", "unknown operation frobnicate"},
        {"store[4] $out, %v\nreturn\n", "line 10:", "nothing defines %v"},
        {"store[4] $none, $a\nreturn\n", "line 10:", "nothing defines $none"},
        {"jump nowhere\n", "line 10:", "no operation follows the label nowhere"},
        {"call[@none]\nreturn\n", "line 10:", "nothing defines @none"},
        {"%v:i32 = add $a, $a\n%v:i32 = add $a, $b\nreturn\n", "line 11:", "second definition"},
        {"return\nreturn\n", "line 11:", "expected a label"},
        {"store[4] $out, 1x:i32\nreturn\n", "line 10:", "not an integer"},
        {"store[4] $out, $a\n", "line 10:", "terminator"},
        {"%v:i32 = add $a, $x\nreturn\n", "line 10:", "i32 = add(i32, f32), has a wrong type"},
        {"%v:i32 = add $a\nreturn\n", "line 10:", "wrong number of operands"},
        {"%v:bool = truncate $a\nreturn\n", "line 10:", "wrong type"},
        {"store[3] $out, $a\nreturn\n", "line 10:", "wrong type or immediate"},
        {"store[1] $out, true\nreturn\n", "line 10:", "wrong type"},
        {"%v:i32 = lookup $in, $a\nreturn\n", "line 10:", "wrong type"},
        {"%v:i32 = add %v, $a\nreturn\n", "line 10:", "does not dominate"},
        {"branch true, l, r\nl:\n%v:i32 = add $a, $a\njump r\nr:\nstore[4] $out, %v\nreturn\n",
         "line 15:", "does not dominate"},
        {"e:\nbranch true, l, r\nl:\njump r\nr:\n%v:i32 = phi l $a, l $b\nreturn\n",
         "line 15:", "one operand for each predecessor"},
        {"e:\njump e\n", "line 11:", "entry block"},
        {"jump l\nl:\n%s:ptr = slot[4]\nreturn\n", "line 12:", "not in the entry block"},
        {"return\n}\nfunction @f {\ncall[@f]\nreturn\n", "line 15:", "cycle"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        Diag diag;
        cr_assert_null(try_body(cases[index].body, &diag), "%s", cases[index].body);
        cr_expect_eq(diag.code, DIAG_SYNTAX);
        cr_expect(strstr(diag.message, cases[index].line) &&
                      strstr(diag.message, cases[index].cause),
                  "%s: %s", cases[index].body, diag.message);
    }
}

Test(text, a_finished_module_has_nothing_of_the_front_end)
{
    static const char *const bodies[] = {
        "refuse[0]\n",
        "store[4] $out, capture[0]:i32\nreturn\n",
        "%slot:ptr = slot[4]\nreturn\n",
        "store[8] $out, $in\nreturn\n",
        "return\nunreachable:\nreturn\n",
    };
    for (size_t index = 0; index < sizeof bodies / sizeof *bodies; index++) {
        Diag diag;
        IrModule *module = parse_body(bodies[index]);
        cr_expect_not(ir_verify(module, true, &diag), "%s", bodies[index]);
        ir_module_destroy(module);
    }
}
