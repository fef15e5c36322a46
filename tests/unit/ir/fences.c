#include "ir/fences.h"
#include "tests/unit/ir/expect.h"

/* clang-format off */
#define COUNT(name, target) "fence\n%" name ":i32 = atomic[add] " target ", 1:i32\nfence\n"
#define OWN "%own:ptr = element[4] $out, iteration\n"
#define TICKET OWN COUNT("ticket", "$out")
#define READ(name, place) "%" name ":i32 = load[4] " place "\n"
#define KEEP(left, right) "%sum:i32 = add %" left ", %" right "\nstore[4] %own, %sum\nreturn\n"

Test(fences, stay_only_if_an_iteration_could_tell)
{
    static const struct {
        const char *body;
        bool stay;
    } cases[] = {
        {TICKET READ("v", "%own") KEEP("v", "v"), false},
        {TICKET READ("v", "$in") KEEP("ticket", "v"), false},
        {OWN READ("v", "%own") COUNT("ticket", "$out") KEEP("ticket", "v"), false},
        {TICKET COUNT("again", "$out") KEEP("ticket", "again"), false},
        {TICKET COUNT("unused", "$in") KEEP("ticket", "ticket"), false},
        {TICKET READ("v", "%own") KEEP("ticket", "v"), true},
        {TICKET COUNT("other", "$in") KEEP("ticket", "other"), true},
        {"entry:\n" OWN "jump again\nagain:\n" READ("v", "%own") COUNT("ticket", "$out")
         "%more:bool = slt %ticket, %v\nbranch %more, again, done\ndone:\nreturn\n", true},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        Diag diag;
        IrModule *module = parse_body(cases[index].body);
        cr_assert(ir_optimize(module, &diag), "%s", diag.message);
        cr_expect_eq(ir_has_fences(module), cases[index].stay, "%s", cases[index].body);
        ir_module_destroy(module);
    }
}
/* clang-format on */
