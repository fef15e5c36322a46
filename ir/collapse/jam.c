#include "ir/collapse/jam.h"

#include "ir/analysis/uniformity.h"
#include "ir/build.h"

static IrVariation from_iteration(const IrUniformity *uniformity, IrRef ref)
{
    return ir_value(uniformity->function, ref)->op == IR_ITERATION ? IR_ALWAYS_VARYING
                                                                   : IR_AS_OPERANDS;
}

const bool *ir_find_jammed_values(const IrFunction *kernel, Arena *arena)
{
    const bool *varies = ir_find_varying(kernel, from_iteration, arena);
    IR_ALL_VALUES (kernel, ref) {
        IrOp op = ir_value(kernel, ref)->op;
        bool is_plain =
            op == IR_LOAD || op == IR_STORE || !ir_op_has(op, IR_READS | IR_WRITES | IR_FAULTS);
        if (!is_plain || (op == IR_BRANCH && varies[ref]))
            return NULL;
    }
    return varies;
}

void ir_jam(IrFunction *kernel, const bool *varies, uint32_t value_count, IrRefList iterations,
            Arena *arena)
{
    uint32_t count = iterations.count;
    IrRef *copies = ARENA_NEW(arena, IrRef, (size_t)value_count * count); /* by value, then copy */
    for (IrRef ref = 1; ref < value_count; ref++) {
        IrValue value = *ir_value(kernel, ref);
        IrRef *own = &copies[(size_t)ref * count];
        for (uint32_t copy = 0; copy < count; copy++) {
            own[copy] = value.op == IR_ITERATION ? iterations.items[copy] : ref;
            if (!copy || !value.block || !varies[ref])
                continue;
            IrBuilder builder = {kernel, value.block, value.next, value.site};
            own[copy] = ir_insert(&builder, value.op, value.type, value.immediate,
                                  value.operand_count, NULL);
        }
    }
    for (IrRef ref = 1; ref < value_count; ref++) {
        if (!ir_value(kernel, ref)->block || !varies[ref])
            continue;
        for (uint32_t position = 0; position < ir_value(kernel, ref)->operand_count; position++) {
            const IrRef *operands = &copies[(size_t)ir_operand(kernel, ref, position) * count];
            for (uint32_t copy = 0; copy < count; copy++)
                ir_value(kernel, copies[((size_t)ref * count) + copy])->operands[position] =
                    operands[copy];
        }
    }
}
