#include "expect.h"
#include "ir/opt/passes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char twice[] = "%one:i32 = add $a, $b\n"
                            "%two:i32 = add $a, $b\n"
                            "%sum:i32 = mul %one, %two\n"
                            "store[4] $out, %sum\n"
                            "return\n";

/* It even denies having changed anything. */
static bool ir_drop_a_used_value(IrFunction *function)
{
    ir_remove(function, ir_block(function, IR_ENTRY_BLOCK)->first);
    return false;
}

static bool run_broken_pass(void *state)
{
    ir_run_pass(ir_drop_a_used_value, ((IrModule *)state)->functions.items[0]);
    return true;
}

Test(pass, one_that_breaks_the_ir_is_named)
{
    setenv("CILGPU_VERIFY", "1", 1);
    IrModule *module = parse_body(twice);
    Diag diag;
    cr_assert_not(arena_protect(run_broken_pass, module, &diag));
    cr_expect_eq(diag.code, DIAG_INTERNAL);
    cr_expect(strstr(diag.message, "after the pass drop_a_used_value, invalid IR"), "%s",
              diag.message);
    cr_expect(strstr(diag.message, "uses a removed value"), "%s", diag.message);

    cr_assert_not(ir_end_pass("whole", module, true, &diag));
    cr_expect(strstr(diag.message, "after the pass whole, invalid IR"), "%s", diag.message);
    ir_module_destroy(module);
}

static char heard[256];

static bool note(const char *name, const IrModule *module, Diag *diag)
{
    (void)module;
    (void)diag;
    size_t length = strlen(heard);
    (void)snprintf(heard + length, sizeof heard - length, "%s ", name);
    return true;
}

Test(pass, a_listener_hears_of_those_that_change_something)
{
    IrModule *module = parse_body(twice);
    Diag diag;
    ir_set_pass_listener(note);
    cr_assert(ir_optimize(module, &diag), "%s", diag.message);
    cr_expect_str_eq(heard, "gvn assign_spaces optimize ");
    ir_module_destroy(module);
}

static bool object(const char *name, const IrModule *module, Diag *diag)
{
    (void)module;
    return diag_fail(diag, DIAG_HOST, NULL, "no room for %s", name);
}

Test(pass, a_listener_that_fails_stops_the_compilation)
{
    IrModule *module = parse_body(twice);
    Diag diag;
    ir_set_pass_listener(object);
    cr_assert_not(ir_optimize(module, &diag));
    cr_expect(strstr(diag.message, "no room for gvn"), "%s", diag.message);
    ir_module_destroy(module);
}
