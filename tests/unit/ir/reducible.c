#include "ir/build.h"
#include "tests/unit/ir/expect.h"

Test(reducible, a_cycle_with_two_entries_gets_a_header_and_shared_phis)
{
    expect_pass(ir_make_reducible,
                "entry:\n%low:bool = slt $a, 0:i32\nbranch %low, odd, even\n"
                "even:\n%e:i32 = phi entry $a, odd %half\n%more:i32 = add %e, 3:i32\njump odd\n"
                "odd:\n%o:i32 = phi entry $b, even %more\n%half:i32 = lshr %o, 1:i32\n"
                "%again:bool = ult 9:i32, %half\nbranch %again, even, done\n"
                "done:\nstore[4] $out, %half\nreturn\n",
                "entry:\n%low:bool = slt $a, 0:i32\nbranch %low, to_odd, to_even\n"
                "to_odd:\njump header\nto_even:\njump header\n"
                "header:\n%v:i32 = phi to_odd $b, to_even $a, even %more, back %half\n"
                "%choice:i32 = phi to_odd 1:i32, to_even 0:i32, even 1:i32, back 0:i32\n"
                "%first:bool = ult %choice, 1:i32\nbranch %first, even, odd\n"
                "even:\n%more:i32 = add %v, 3:i32\njump header\n"
                "odd:\n%half:i32 = lshr %v, 1:i32\n%again:bool = ult 9:i32, %half\n"
                "branch %again, back, done\nback:\njump header\n"
                "done:\nstore[4] $out, %half\nreturn\n");
}

enum { RUNGS = 2000 };

/* Every rung is an entry, with a phi, and leads to both neighbours. Copying blocks would take
 * exponential room, and a phi in the header for each rung quadratic room. */
static bool reduce_ladder(void *state)
{
    IrModule *module = state;
    IrFunction *function = module->functions.items[0];
    ir_remove(function, ir_block(function, IR_ENTRY_BLOCK)->last);
    IrBuilder way_in = {function, IR_ENTRY_BLOCK};
    IrRef scalar = ir_parameter(function, 2);
    IrBlockRef first = function->blocks.count;
    for (uint32_t rung = 0; rung < RUNGS; rung++)
        ir_add_block(function);
    for (uint32_t rung = 0; rung < RUNGS; rung++) {
        IrRef number = ir_constant(function, IR_I32, rung);
        IrBlockRef next = ir_add_block(function);
        ir_branch(&way_in, ir_binary(&way_in, IR_EQ, scalar, number), first + rung, next);
        way_in.block = next;
        IrBuilder builder = {function, first + rung};
        IrRef phi = ir_phi(function, builder.block, IR_I32);
        ir_branch(&builder, ir_binary(&builder, IR_SLT, phi, number), first + ((rung + 1) % RUNGS),
                  first + ((rung + RUNGS - 1) % RUNGS));
    }
    ir_insert(&way_in, IR_RETURN, IR_VOID, 0, 0, NULL);
    for (uint32_t rung = 0; rung < RUNGS; rung++) {
        const IrValue *phi = ir_value(function, ir_block(function, first + rung)->first);
        for (uint32_t position = 0; position < phi->operand_count; position++)
            phi->operands[position] = scalar;
    }
    uint64_t before = ir_operation_count(module);
    cr_assert(ir_make_reducible(function) && ir_is_reducible(function, &module->scratch));
    cr_assert_lt(ir_operation_count(module), 3 * before);
    return true;
}

Test(reducible, thousands_of_entries_take_linear_room)
{
    Diag diag;
    IrModule *module = parse_body("return\n");
    cr_assert(arena_protect(reduce_ladder, module, &diag) && ir_verify(module, true, &diag), "%s",
              diag.message);
    ir_module_destroy(module);
}
