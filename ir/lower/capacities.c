#include "ir/lower/capacities.h"

#include "ir/counted_loop.h"
#include "ir/optimize.h"

/* Up to this size, clearing all of a slot is quicker than a loop over the part in use. */
enum { CLEARED_WHOLE_BYTES = 1024 };

static bool is_reservation(const IrFunction *function, IrRef ref)
{
    return ir_value(function, ref)->op == IR_RESERVE && ir_value(function, ref)->block;
}

uint32_t ir_variable_slot_count(const IrModule *module)
{
    uint32_t count = 0;
    IR_EACH_FUNCTION (module, function)
        for (IrRef ref = 1; ref < function->values.count; ref++)
            if (is_reservation(function, ref) && ir_value(function, ref)->immediate >= count)
                count = (uint32_t)ir_value(function, ref)->immediate + 1;
    return count;
}

void ir_zero_bytes(IrBuilder *builder, IrRef pointer, IrRef begin, IrRef end)
{
    IrFunction *function = builder->function;
    IrRef first = ir_with_constant(builder, IR_LSHR, begin, 3);
    IrRef limit = ir_with_constant(builder, IR_LSHR, ir_with_constant(builder, IR_ADD, end, 7), 3);
    IrBlockRef rest = ir_split_block(function, builder->before);
    IrBuilder at = {function, builder->block, IR_NONE, builder->site};
    IrCountedLoop loop = ir_begin_loop(&at, first, IR_SLT, limit);
    ir_store(&at, ir_element(&at, pointer, loop.index, sizeof(int64_t)),
             ir_constant(function, IR_I64, 0), sizeof(int64_t));
    ir_end_loop(&at, loop, ir_constant(function, IR_I64, 1));
    ir_jump(&at, rest);
    builder->block = rest;
}

static void lower_reservation(IrFunction *function, IrRef ref, const uint64_t *capacities)
{
    IrModule *module = function->module;
    IrBuilder builder = ir_builder_before(function, ref);
    const uint64_t *capacity = capacities ? &capacities[ir_value(function, ref)->immediate] : NULL;
    int64_t capacity_bytes = capacity ? (int64_t)*capacity : IR_USUAL_CAPACITY;
    IrRef slot = ir_operand(function, ref, 0);
    IrRef begin = ir_operand(function, ref, 1), end = ir_operand(function, ref, 2);
    ir_value(function, slot)->immediate = capacity_bytes;

    LIST_PUSH(&module->arena, module->faults,
              ((IrFault){.exception = "System.OutOfMemoryException",
                         .message = "An array is larger than the room that the kernel has for it.",
                         .site = builder.site,
                         .origin = capacity,
                         .is_retried = capacity != NULL}));
    IrRef room = ir_constant(function, IR_I64, capacity_bytes);
    ir_check(&builder, ir_binary(&builder, IR_ULE, end, room), module->faults.count - 1, end, room);
    if (capacity_bytes <= CLEARED_WHOLE_BYTES && begin == ir_constant(function, IR_I64, 0))
        ir_emit(&builder, IR_CLEAR, IR_VOID, 0, 1, &slot);
    else
        ir_zero_bytes(&builder, slot, begin, end);
    ir_remove(function, ref);
}

typedef struct Job {
    IrModule *module;
    const uint64_t *capacities;
} Job;

static bool lower_reservations(void *state)
{
    const Job *job = state;
    IR_EACH_FUNCTION (job->module, function)
        for (IrRef ref = 1; ref < function->values.count; ref++)
            if (is_reservation(function, ref))
                lower_reservation(function, ref, job->capacities);
    return true;
}

bool ir_set_capacities(IrModule *module, const uint64_t *capacities, Diag *diag)
{
    return arena_protect(lower_reservations, &(Job){module, capacities}, diag) &&
           ir_optimize(module, diag);
}
