/* A backward slice from the checks, which stops at loads. The guard needs no rule of its own for
 * those, since it bounds a clamp. And a kernel that has lost its checks stays within its arrays
 * even if another thread changes an index after the bounds were found. */
#include "ir/lower/clamp_indices.h"

#include "ir/analysis/provenance.h"
#include "ir/build.h"

typedef struct Slice {
    IrFunction *function;
    Arena *arena;
    bool *reached;
    IrRefList waiting;
} Slice;

static void reach(Slice *slice, IrRef ref)
{
    if (!slice->reached[ref])
        LIST_PUSH(slice->arena, slice->waiting, ref);
    slice->reached[ref] = true;
}

static void close_slice(Slice *slice)
{
    while (slice->waiting.count) {
        IrRef ref = slice->waiting.items[--slice->waiting.count];
        const IrValue *value = ir_value(slice->function, ref);
        bool is_followed = ir_op_has(value->op, IR_PURE) && !ir_is_float(value->type);
        for (uint32_t position = 0; is_followed && position < value->operand_count; position++)
            reach(slice, ir_operand(slice->function, ref, position));
    }
}

/* As `k < starts[i + 1]` does, when `k` is an index. */
static bool limits_a_counter(const Slice *slice, IrRef ref)
{
    bool limits = false;
    for (uint32_t side = 0; ir_is_comparison(ir_value(slice->function, ref)->op) && side < 2;
         side++) {
        IrRef operand = ir_operand(slice->function, ref, side);
        limits |= slice->reached[operand] && ir_value(slice->function, operand)->op == IR_PHI;
    }
    return limits;
}

static const bool *slice_checks(IrFunction *function, const bool *doubted, Arena *arena)
{
    Slice slice = {function, arena, ARENA_NEW(arena, bool, function->values.count)};
    for (IrRef ref = 1; ref < function->values.count; ref++) {
        const IrValue *value = ir_value(function, ref);
        if (value->block && value->op == IR_CHECK && doubted[value->immediate])
            reach(&slice, ir_operand(function, ref, 0));
    }
    close_slice(&slice);
    for (IrRef ref = 1; ref < function->values.count; ref++)
        if (ir_value(function, ref)->block && limits_a_counter(&slice, ref))
            reach(&slice, ref);
    close_slice(&slice);
    return slice.reached;
}

/* The parameter, if the load is of an integer at a multiple of its size; else IR_NO_ROOT. */
static uint32_t integer_source(const IrFunction *function, IrRef load)
{
    IrType type = ir_type_of(function, load);
    if (!ir_is_integer(type))
        return IR_NO_ROOT;
    IrRef pointer = ir_operand(function, load, 0);
    for (const IrValue *step = ir_value(function, pointer);
         step->op == IR_OFFSET || step->op == IR_ELEMENT; step = ir_value(function, pointer)) {
        if (step->immediate % ir_type_info[type].size_bytes)
            return IR_NO_ROOT;
        pointer = ir_operand(function, pointer, 0);
    }
    return ir_root(function, pointer);
}

/* Its place among them, or their count if it cannot be one. */
static uint32_t admit(IrModule *module, IrIndexArrays *arrays, IrIndexArray array)
{
    for (uint32_t place = 0; place < arrays->count; place++)
        if (arrays->items[place].parameter == array.parameter &&
            arrays->items[place].type == array.type)
            return place;
    if (arrays->count == IR_INDEX_ARRAY_LIMIT || module->parameters.count + 2 > IR_PARAMETER_LIMIT)
        return arrays->count;
    LIST_PUSH(&module->arena, module->parameters,
              (IrParameter){IR_PARAMETER_SCALAR, array.type, "least"});
    LIST_PUSH(&module->arena, module->parameters,
              (IrParameter){IR_PARAMETER_SCALAR, array.type, "greatest"});
    arrays->items[arrays->count] = array;
    return arrays->count++;
}

static void clamp(IrFunction *function, IrRef load, uint32_t least)
{
    IrValue value = *ir_value(function, load);
    IrBuilder builder = ir_builder_before(function, load);
    IrRef index = ir_load(&builder, value.type, ir_operand(function, load, 0), value.immediate);
    index = ir_binary(&builder, IR_SMAX, index, ir_parameter(function, least));
    ir_replace(function, load,
               ir_binary(&builder, IR_SMIN, index, ir_parameter(function, least + 1)));
}

typedef struct Clamping {
    IrModule *module;
    const bool *doubted;
    IrIndexArrays arrays;
} Clamping;

static bool clamp_indices(void *state)
{
    Clamping *clamping = state;
    IrModule *module = clamping->module;
    uint32_t first_bound = module->parameters.count;
    const uint8_t *uses = ir_parameter_uses(module, &module->scratch);
    for (uint32_t index = 0; index < module->functions.count; index++) {
        IrFunction *function = module->functions.items[index];
        const bool *is_sliced = slice_checks(function, clamping->doubted, &module->scratch);
        for (IrRef ref = 1, end = function->values.count; ref < end; ref++) {
            if (!is_sliced[ref] || ir_value(function, ref)->op != IR_LOAD)
                continue;
            uint32_t source = integer_source(function, ref);
            if (source == IR_NO_ROOT || uses[source] & (IR_USE_STORE | IR_USE_ATOMIC) ||
                module->parameters.items[source].kind != IR_PARAMETER_BUFFER)
                continue;
            uint32_t place =
                admit(module, &clamping->arrays, (IrIndexArray){source, ir_type_of(function, ref)});
            if (place < clamping->arrays.count)
                clamp(function, ref, first_bound + (2 * place));
        }
    }
    return true;
}

bool ir_clamp_indices(const IrModule *module, const bool *doubted, IrIndexArrays *arrays,
                      IrModule **clamped, Diag *diag)
{
    Clamping clamping = {ir_module_clone(module, diag), doubted};
    bool succeeded = clamping.module && arena_protect(clamp_indices, &clamping, diag);
    *arrays = clamping.arrays;
    *clamped = succeeded && arrays->count ? clamping.module : NULL;
    if (!*clamped)
        ir_module_destroy(clamping.module);
    return succeeded;
}
