#include "ir/lower/capacities.h"

#include "ir/analysis/provenance.h"
#include "ir/counted_loop.h"
#include "ir/optimize.h"

/* Up to this size, clearing all of a slot is quicker than a loop over the part in use. */
enum { CLEARED_WHOLE_BYTES = 1024 };

uint32_t ir_variable_slot_count(const IrModule *module)
{
    uint32_t count = 0;
    IR_EACH_FUNCTION (module, function)
        IR_EACH_OP (function, IR_RESERVE, ref)
            if (ir_value(function, ref)->immediate >= count)
                count = (uint32_t)ir_value(function, ref)->immediate + 1;
    return count;
}

/* Lanes interleave their slots only if all accesses have one size, so the zeroing follows theirs.
 */
static IrType word_of(const IrFunction *function, IrRef slot)
{
    IR_ALL_VALUES (function, ref)
        if (ir_accessed_type(function, ref) &&
            ir_base(function, ir_operand(function, ref, 0)) == slot)
            return ir_access_bytes(function, ref) == sizeof(int32_t) ? IR_I32 : IR_I64;
    return IR_I64;
}

/* Whole words, so `begin` must start one. */
static void zero_bytes(IrBuilder *builder, IrRef slot, IrRef begin, IrRef end)
{
    IrType word = word_of(builder->function, slot);
    int64_t size_bytes = ir_type_info[word].size_bytes;
    IrRef rounded = ir_with_constant(builder, IR_ADD, end, size_bytes - 1);
    IrRef first = ir_with_constant(builder, IR_UDIV, begin, size_bytes);
    ir_zero_words(builder, slot, word, first,
                  ir_with_constant(builder, IR_UDIV, rounded, size_bytes), 1);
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
    else if (begin != end)
        zero_bytes(&builder, slot, begin, end);
    ir_remove(function, ref);
}

bool ir_set_capacities(IrModule *module, void *capacities, Diag *diag)
{
    IR_EACH_FUNCTION (module, function)
        IR_EACH_OP (function, IR_RESERVE, ref)
            lower_reservation(function, ref, capacities);
    return ir_optimize(module, diag);
}
