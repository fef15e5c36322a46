#include "runtime/cpu/replay.h"

#include "ir/analysis/roots.h"
#include "ir/simd/simd.h"

/* The values of one function that its decisions depend on. */
typedef struct Slice {
    Arena *arena;
    const IrFunction *function;
    bool *reached;
    IrRefList waiting;
} Slice;

static void reach_operands(Slice *slice, IrRef ref, uint32_t count)
{
    for (uint32_t position = 0; position < count; position++) {
        IrRef operand = ir_operand(slice->function, ref, position);
        if (!slice->reached[operand])
            LIST_PUSH(slice->arena, slice->waiting, operand);
        slice->reached[operand] = true;
    }
}

/* What goes into private memory or to another function is not followed, so it counts too. */
static void reach_decisions(Slice *slice)
{
    const IrFunction *function = slice->function;
    for (IrRef ref = 1; ref < function->values.count; ref++) {
        const IrValue *value = ir_value(function, ref);
        if (ir_writes_device(function, ref))
            reach_operands(slice, ref, 1);
        else if (value->block && ir_op_has(value->op, IR_WRITES | IR_FAULTS | IR_ENDS_BLOCK))
            reach_operands(slice, ref, value->operand_count);
    }
}

static bool decides_alike(const IrFunction *function, const IrWrites *writes, bool fast_math,
                          Arena *arena)
{
    bool approximates = ir_simd_approximates(function, fast_math);
    Slice slice = {arena, function, ARENA_NEW(arena, bool, function->values.count)};
    reach_decisions(&slice);
    while (slice.waiting.count) {
        IrRef ref = slice.waiting.items[--slice.waiting.count];
        const IrValue *value = ir_value(function, ref);
        if (ir_writes_device(function, ref) || (approximates && ir_is_float(value->type)) ||
            (value->op == IR_LOAD &&
             ir_may_be_written(writes, function, ir_operand(function, ref, 0))))
            return false;
        reach_operands(&slice, ref, value->operand_count);
    }
    return true;
}

bool replay_is_faithful(const IrModule *module, bool fast_math, Arena *arena)
{
    IrWrites writes = ir_find_writes(module, arena);
    for (uint32_t index = 0; index < module->functions.count; index++)
        if (!decides_alike(module->functions.items[index], &writes, fast_math, arena))
            return false;
    return true;
}
