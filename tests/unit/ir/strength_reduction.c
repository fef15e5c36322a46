#include "tests/unit/ir/expect.h"

/* `body` gives %x. */
#define LOOP(before, phis, body, latch)                                                        \
    "entry:\n" before " jump head\nhead:\n" phis " %k:i32 = phi entry 0:i32, body %next\n"     \
    " %more:bool = slt %k, $a\n branch %more, body, done\nbody:\n" body " store[4] $out, %x\n" \
    " %next:i32 = add %k, 1:i32\n" latch " jump head\ndone:\n return\n"
#define READ " %at:ptr = element[4] $in, %index\n %x:i32 = load[4] %at\n"

static bool step_and_tidy(IrFunction *function)
{
    return ir_reduce_strength(function) && (ir_simplify(function), true);
}

static void expect_unchanged(const char *body)
{
    IrModule *module = parse_body(body);
    cr_assert_not(ir_reduce_strength(module->functions.items[0]), "%s", body);
    ir_module_destroy(module);
}

Test(strength_reduction, a_column_becomes_a_moving_pointer)
{
    expect_pass(step_and_tidy,
                LOOP("", "", " %row:i32 = mul %k, $a\n %index:i32 = add %row, $b\n" READ, ""),
                LOOP(" %start:ptr = element[4] $in, $b\n %wide:i64 = sext $a\n %step:i64 = mul "
                     "%wide, 4:i64\n",
                     " %at:ptr = phi entry %start, body %further\n", " %x:i32 = load[4] %at\n",
                     " %further:ptr = element[1] %at, %step\n"));
}

Test(strength_reduction, an_index_without_a_fixed_step_stays)
{
    expect_unchanged(LOOP("", "", " %index:i32 = mul %k, %k\n" READ, ""));
    expect_unchanged(LOOP("", "", " %index:i32 = shl $a, %k\n" READ, ""));
    expect_unchanged(LOOP("", "", " %index:i32 = and %k, $b\n" READ, ""));
}

Test(strength_reduction, an_index_that_some_iterations_skip_stays)
{
    expect_unchanged(
        "entry:\n jump head\nhead:\n %k:i32 = phi entry 0:i32, join %next\n"
        " %index:i32 = mul %k, $b\n %near:bool = ult %index, $a\n branch %near, read, join\n"
        "read:\n" READ " store[4] $out, %x\n jump join\n"
        "join:\n %next:i32 = add %k, 1:i32\n %more:bool = slt %next, $a\n"
        " branch %more, head, done\ndone:\n return\n");
}
