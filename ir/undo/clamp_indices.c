/* A backward slice from the checks, which stops at loads. The guard needs no rule of its own for
 * those, since it bounds a clamp. And a kernel that has lost its checks stays within its arrays
 * even if another thread changes an index after the bounds were found. */
#include "ir/undo/clamp_indices.h"

#include "ir/analysis/affine.h"
#include "ir/analysis/slice.h"
#include "ir/build.h"
#include "ir/pass.h"

static bool computes_integer(const IrFunction *function, IrRef ref)
{
    return ir_has(function, ref, IR_PURE) && !ir_is_float(ir_type_of(function, ref));
}

/* Whether it compares a phi of the slice with something, as `k < starts[i + 1]` does when `k` is an
 * index. */
static bool limits_a_counter(const IrSlice *slice, IrRef ref)
{
    IR_EACH_OPERAND (slice->function, ref, operand)
        if (slice->has[operand] && ir_value(slice->function, operand)->op == IR_PHI)
            return ir_has(slice->function, ref, IR_COMPARISON);
    return false;
}

typedef struct Clamping {
    const bool *doubted, *pointers; /* one of them */
    IrProvenance provenance;
    IrIndexArrays arrays;
} Clamping;

/* Whether the value's first operand is to be bounded. */
static bool is_wanted(const Clamping *clamping, const IrFunction *function, IrRef ref)
{
    IrOp op = ir_value(function, ref)->op;
    if (clamping->doubted)
        return op == IR_CHECK && clamping->doubted[ir_value(function, ref)->immediate];
    if (ir_op_has(op, IR_ACCESS))
        IR_EACH_SOURCE (&clamping->provenance, function, ir_operand(function, ref, 0), source)
            if (clamping->pointers[source])
                return true;
    return false;
}

static const bool *slice_wanted(const Clamping *clamping, IrFunction *function, Arena *arena)
{
    IrSlice slice = ir_slice(function, computes_integer, arena);
    IR_ALL_VALUES (function, ref)
        if (is_wanted(clamping, function, ref))
            ir_slice_add(&slice, ir_operand(function, ref, 0));
    IrRefList limits = {0};
    IR_ALL_VALUES (function, ref)
        if (limits_a_counter(&slice, ref))
            LIST_PUSH(arena, limits, ref);
    for (uint32_t at = 0; at < limits.count; at++)
        ir_slice_add(&slice, limits.items[at]);
    return slice.has;
}

/* The parameter, if the load is of an integer at a multiple of its size; else IR_NO_ROOT. */
static uint32_t integer_source(const IrNest *nest, IrRef load)
{
    IrAddress address = ir_address(nest, ir_operand(nest->function, load, 0));
    const IrValue *base = ir_value(nest->function, address.base);
    int64_t size_bytes = ir_access_bytes(nest->function, load);
    bool suits = base->op == IR_PARAMETER && ir_is_integer(ir_type_of(nest->function, load)) &&
                 address.offset.bits >= (uint32_t)__builtin_ctzll(size_bytes) + 1;
    IR_EACH_TERM (address.offset, term)
        suits &= term->coefficient % size_bytes == 0;
    return suits ? (uint32_t)base->immediate : IR_NO_ROOT;
}

/* Adds the array if it is new, and returns its place in `arrays`; their count if there is no room.
 */
static uint32_t admit(IrModule *module, IrIndexArrays *arrays, IrIndexArray array)
{
    for (uint32_t place = 0; place < arrays->count; place++)
        if (arrays->items[place].parameter == array.parameter &&
            arrays->items[place].type == array.type)
            return place;
    if (arrays->count == IR_INDEX_ARRAY_LIMIT || module->parameters.count + 2 > IR_PARAMETER_LIMIT)
        return arrays->count;
    ir_add_parameter(module, IR_PARAMETER_SCALAR, array.type, "least");
    ir_add_parameter(module, IR_PARAMETER_SCALAR, array.type, "greatest");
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

static bool clamp_indices(IrModule *module, void *state, Diag *diag)
{
    (void)diag;
    Clamping *clamping = state;
    uint32_t first_bound = module->parameters.count;
    clamping->provenance = ir_provenance(module, &module->scratch);
    const uint8_t *uses = clamping->provenance.uses;
    /* First for all, as clamping adds values and parameters that the provenance does not know. */
    const bool **slices = ARENA_NEW(&module->scratch, const bool *, module->functions.count);
    for (uint32_t index = 0; index < module->functions.count; index++)
        slices[index] = slice_wanted(clamping, module->functions.items[index], &module->scratch);
    for (uint32_t index = 0; index < module->functions.count; index++) {
        IrFunction *function = module->functions.items[index];
        const bool *is_sliced = slices[index];
        IrNest nest = ir_nest(function, NULL, &module->scratch);
        IR_EACH_OP (function, IR_LOAD, ref) {
            uint32_t source = is_sliced[ref] ? integer_source(&nest, ref) : IR_NO_ROOT;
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

static bool clamp_copy(const IrModule *module, Clamping clamping, IrIndexArrays *arrays,
                       IrModule **clamped, Diag *diag)
{
    IrModule *copy = ir_transform(ir_module_clone(module, diag), clamp_indices, &clamping, diag);
    *arrays = clamping.arrays;
    *clamped = arrays->count ? copy : NULL;
    if (!*clamped)
        ir_module_destroy(copy);
    return copy != NULL;
}

bool ir_clamp_indices(const IrModule *module, const bool *doubted, IrIndexArrays *arrays,
                      IrModule **clamped, Diag *diag)
{
    return clamp_copy(module, (Clamping){doubted}, arrays, clamped, diag);
}

bool ir_clamp_addresses(const IrModule *module, const bool *pointers, IrIndexArrays *arrays,
                        IrModule **clamped, Diag *diag)
{
    return clamp_copy(module, (Clamping){.pointers = pointers}, arrays, clamped, diag);
}
