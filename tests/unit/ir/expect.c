#include "tests/unit/ir/expect.h"

#include "ir/text/text.h"

#include <stdio.h>
#include <stdlib.h>

IrModule *try_body(const char *body, Diag *diag)
{
    char *text = NULL;
    cr_assert_geq(asprintf(&text,
                           "module \"test\" i32\n"
                           "parameter $in buffer\n"
                           "parameter $out buffer\n"
                           "parameter $a scalar i32\n"
                           "parameter $b scalar i32\n"
                           "parameter $x scalar f32\n"
                           "fault !first \"First\" \"first\"\n"
                           "fault !second \"Second\" \"second\"\n"
                           "function @kernel {\n%s}",
                           body),
                  0);
    IrModule *module = ir_parse(text, diag);
    free(text);
    return module;
}

IrModule *parse_body(const char *body)
{
    Diag diag;
    IrModule *module = try_body(body, &diag);
    cr_assert_not_null(module, "%s\n%s", diag.message, body);
    return module;
}

static char *print_and_destroy(IrModule *module)
{
    Diag diag;
    cr_assert(ir_verify(module, false, &diag), "%s", diag.message);
    char *text = ir_print(module, &diag);
    cr_assert_not_null(text);
    ir_module_destroy(module);
    return text;
}

void expect_body(IrModule *module, const char *expected)
{
    char *actual = print_and_destroy(module);
    char *wanted = print_and_destroy(parse_body(expected));
    cr_expect_str_eq(actual, wanted, "got\n%s\nfor\n%s", actual, expected);
    free(wanted);
    free(actual);
}

typedef struct PassRun {
    bool (*pass)(IrFunction *);
    IrFunction *function;
} PassRun;

static bool run_to_rest(void *state)
{
    const PassRun *run = state;
    run->pass(run->function);
    return !run->pass(run->function);
}

void expect_pass(bool (*pass)(IrFunction *), const char *body, const char *expected)
{
    Diag diag;
    IrModule *module = parse_body(body);
    cr_assert(arena_protect(run_to_rest, &(PassRun){pass, module->functions.items[0]}, &diag),
              "a second run made progress");
    expect_body(module, expected);
}

void expect_optimized(const char *body, const char *expected)
{
    Diag diag;
    IrModule *module = parse_body(body);
    cr_assert(ir_optimize(module, &diag), "%s", diag.message);
    expect_body(module, expected);
}
