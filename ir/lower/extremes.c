#include "ir/lower/extremes.h"

#include "ir/counted_loop.h"
#include "ir/opt/passes.h"

static IrRef rank_of(IrBuilder *builder, IrAtomic kind, IrRef number)
{
    IrType type = ir_type_of(builder->function, number);
    IrRef bits = ir_unary(builder, IR_BITCAST, ir_bits_type(type), number);
    IrRef signs = ir_with_constant(builder, IR_ASHR, bits, ir_width(type) - 1);
    IrRef ordered = ir_binary(builder, IR_XOR, bits, ir_with_constant(builder, IR_LSHR, signs, 1));
    return ir_with_constant(builder, IR_ADD, ordered, ir_extreme_bias(kind, type));
}

IrRef ir_build_beats(IrBuilder *builder, IrAtomic kind, IrRef given, IrRef held)
{
    IrRef own = rank_of(builder, kind, given), other = rank_of(builder, kind, held);
    return kind == IR_ATOMIC_FMIN ? ir_binary(builder, IR_SLT, own, other)
                                  : ir_binary(builder, IR_SLT, other, own);
}

/* A plain load serves as the first guess: if it is stale, the update took place a moment ago. */
static void expand(IrFunction *function, IrRef ref)
{
    IrValue atomic = *ir_value(function, ref);
    IrRef pointer = ir_operand(function, ref, 0), given = ir_operand(function, ref, 1);
    IrType bits = ir_bits_type(atomic.type);
    IrBlockRef done = ir_split_block(function, ref), retry = ir_add_block(function);
    IrBuilder builder = {function, atomic.block, IR_NONE, atomic.site};
    IrRef guess = ir_load(&builder, bits, pointer, ir_type_info[bits].size_bytes);
    ir_jump(&builder, retry);

    builder.block = retry;
    IrRef expected = ir_phi(function, retry, bits);
    ir_feed_phi(function, expected, guess);
    IrRef held = ir_unary(&builder, IR_BITCAST, atomic.type, expected);
    IrRef beats = ir_build_beats(&builder, (IrAtomic)atomic.immediate, given, held);
    ir_leave_if(&builder, ir_not(&builder, beats), done);
    IrRef operands[] = {pointer, expected, ir_unary(&builder, IR_BITCAST, bits, given)};
    IrRef found = ir_insert(&builder, IR_COMPARE_EXCHANGE, bits, 0, 3, operands);
    ir_branch(&builder, ir_binary(&builder, IR_EQ, found, expected), done, retry);
    ir_feed_phi(function, expected, found);
    ir_replace(function, ref, held);
}

bool ir_has_float_extremes(const IrModule *module)
{
    IR_EACH_FUNCTION (module, function)
        IR_EACH_OP (function, IR_ATOMIC, ref)
            if (ir_is_float_extreme(ir_value(function, ref)->immediate))
                return true;
    return false;
}

void ir_expand_extremes(IrModule *module)
{
    IR_EACH_FUNCTION (module, function) {
        IR_EACH_OP (function, IR_ATOMIC, ref)
            if (ir_is_float_extreme(ir_value(function, ref)->immediate))
                expand(function, ref);
        ir_remove_unreachable(function); /* a constant may beat nothing */
    }
}
