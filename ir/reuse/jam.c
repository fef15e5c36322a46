#include "ir/reuse/jam.h"

#include "ir/analysis/uniformity.h"

/* Jamming multiplies the code. */
enum { VALUE_LIMIT = 160 };

const bool *ir_find_jammed_values(const IrFunction *kernel, Arena *arena)
{
    if (kernel->module->is_jammed || ir_value_count(kernel) > VALUE_LIMIT)
        return NULL;
    const bool *varies = ir_find_varying(kernel, ir_from_iteration, arena);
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
            IrBuilder after = {kernel, value.block, value.next, value.site};
            own[copy] =
                ir_insert(&after, value.op, value.type, value.immediate, value.operand_count, NULL);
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

void ir_jam_rows(IrBuilder *builder, const bool *varies, uint32_t value_count, IrRef first,
                 IrRef last, Arena *arena)
{
    IrRef rows[IR_JAMMED_ROWS] = {first};
    for (uint32_t row = 1; row < IR_JAMMED_ROWS; row++)
        rows[row] =
            ir_binary(builder, IR_SMIN, ir_with_constant(builder, IR_ADD, first, row), last);
    ir_jam(builder->function, varies, value_count,
           (IrRefList){.items = rows, .count = IR_JAMMED_ROWS}, arena);
    builder->function->module->is_jammed = true;
}
