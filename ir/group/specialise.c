/* Specialises a kernel on its geometry: the size of its group and of its shared arrays. Both are
 * then constants, so that loops over them unroll and the guard clears their indices. */
#include "ir/analysis/slice.h"
#include "ir/group/cut.h"
#include "ir/optimize.h"
#include "ir/pass.h"

#include <inttypes.h>

enum { ZEROED_SHIFT = 32 };

/* These limit a kernel whose items wait for each other. Cutting it takes time in proportion to the
 * product of the two, and a processor compiles each piece apart. */
enum { WAIT_LIMIT = 2000, OPERATION_LIMIT = 100000 };

/* Those of the largest cards. */
const IrGroupLimits ir_cuda_group_limits = {IR_GPU_WARP_SIZE, 1024,
                                            (227 << 10) - IR_GROUP_RESERVED_BYTES};
const IrGroupLimits ir_processor_group_limits = {IR_PROCESSOR_WARP_SIZE, 1024, 1 << 20};

IrRef ir_group_launch(const IrModule *module)
{
    const IrFunction *function = module->functions.items[0];
    IR_EACH_VALUE (function, IR_ENTRY_BLOCK, ref)
        if (ir_value(function, ref)->op == IR_LAUNCH)
            return ref;
    return IR_NONE;
}

IrGroupGeometry ir_group_geometry(const IrModule *module)
{
    const IrFunction *function = module->functions.items[0];
    IrRef launch = ir_group_launch(module);
    if (!launch)
        return (IrGroupGeometry){0};
    uint64_t bytes = (uint64_t)ir_value(function, launch)->immediate;
    IrGroupGeometry geometry = {
        .size = 1, .shared_bytes = (uint32_t)bytes, .zeroed_bytes = bytes >> ZEROED_SHIFT};
    for (uint32_t axis = 0; axis < IR_GROUP_AXES; axis++) {
        IrRef extent = ir_operand(function, launch, IR_LAUNCH_ITEMS + axis);
        geometry.sizes[axis] = (uint32_t)ir_value(function, extent)->immediate;
        geometry.size *= geometry.sizes[axis];
    }
    return geometry;
}

void group_set_shared_bytes(IrFunction *function, uint64_t shared_bytes, uint64_t zeroed_bytes)
{
    ir_value(function, ir_group_launch(function->module))->immediate =
        (int64_t)(shared_bytes | zeroed_bytes << ZEROED_SHIFT);
}

typedef struct Tracing {
    const IrModule *module;
    bool *sizing;
    Diag *diag;
} Tracing;

static bool is_known_early(const IrValue *value)
{
    if (value->op == IR_GROUP)
        return value->immediate == IR_GROUP_WARP_SIZE || value->immediate == IR_GROUP_NATIVE_WARPS;
    return ir_op_has(value->op, IR_PURE) && !ir_is_approximate(value) &&
           !ir_is_pointer(value->type) && value->op != IR_PHI && value->op != IR_ITERATION;
}

static bool refuse_length(const IrValue *array, Diag *diag)
{
    diag_fail(diag, DIAG_GROUP, array->site,
              "A kernel cannot have a shared array whose length is not known before the "
              "launch");
    diag->site = array->site;
    return false;
}

static bool trace_geometry(void *state, Arena *arena)
{
    const Tracing *tracing = state;
    const IrFunction *function = tracing->module->functions.items[0];
    IrSlice slice = ir_slice(function, NULL, arena);
    uint32_t traced = 0;
    IR_EACH_OP (function, IR_SHARED_ARRAY, ref)
        for (ir_slice_add(&slice, ir_operand(function, ref, 0)); traced < slice.values.count;
             traced++)
            if (!is_known_early(ir_value(function, slice.values.items[traced])))
                return refuse_length(ir_value(function, ref), tracing->diag);
    for (uint32_t axis = 0; axis < IR_GROUP_AXES; axis++)
        ir_slice_add(
            &slice, ir_operand(function, ir_group_launch(tracing->module), IR_LAUNCH_ITEMS + axis));
    for (uint32_t at = 0; at < slice.values.count; at++)
        if (ir_value(function, slice.values.items[at])->op == IR_PARAMETER)
            tracing->sizing[ir_value(function, slice.values.items[at])->immediate] = true;
    return true;
}

bool ir_group_find_sizing(const IrModule *module, bool *sizing, Diag *diag)
{
    Tracing tracing = {.module = module, .diag = diag};
    tracing.sizing = sizing;
    return arena_lend(trace_geometry, &tracing, diag);
}

typedef struct Specialising {
    IrModule *module;
    const int64_t *values;
    const IrGroupLimits *limits;
    const char *device;
    Diag *diag;
} Specialising;

static bool bind_parameters(const Specialising *job)
{
    IrModule *module = job->module;
    IrFunction *function = module->functions.items[0];
    bool *sizing = GROUP_NEW(function, bool, module->parameters.count);
    if (!ir_group_find_sizing(module, sizing, job->diag))
        return false;
    for (uint32_t index = 0; index < module->parameters.count; index++) {
        if (!sizing[index])
            continue;
        IrRef constant =
            ir_constant(function, module->parameters.items[index].type, job->values[index]);
        ir_replace(function, ir_parameter(function, index), constant);
    }
    IrRef answers[IR_GROUP_VALUE_COUNT] = {
        [IR_GROUP_WARP_SIZE] = ir_constant(function, IR_I32, job->limits->warp_size),
        [IR_GROUP_NATIVE_WARPS] = ir_constant(function, IR_I32, !job->limits->emulates_warps)};
    group_replace_values(function, answers);
    return true;
}

static bool check_size(const Specialising *job)
{
    uint32_t size = ir_group_geometry(job->module).size;
    if (size <= job->limits->items)
        return true;
    diag_fail(job->diag, DIAG_ARGUMENT_RANGE, NULL,
              "A group of %u items is over the limit of %u on %s.", size, job->limits->items,
              job->device);
    return diag_raise_as(job->diag, NULL, "groupSize");
}

/* The size of each shared array, by its number: the largest of the copies that unrolling made. */
static uint64_t *measure_arrays(const IrFunction *function, IrRefList arrays, uint32_t *count,
                                Diag *diag)
{
    for (uint32_t k = 0; k < arrays.count; k++)
        if (ir_value(function, arrays.items[k])->immediate >= *count)
            *count = (uint32_t)ir_value(function, arrays.items[k])->immediate + 1;
    uint64_t *sizes = GROUP_NEW(function, uint64_t, *count);
    for (uint32_t k = 0; k < arrays.count; k++) {
        const IrValue *array = ir_value(function, arrays.items[k]);
        int64_t length = 0;
        if (!ir_is_constant(function, ir_operand(function, arrays.items[k], 0), &length)) {
            refuse_length(array, diag);
            return NULL;
        }
        int64_t bytes =
            length * ir_value(function, ir_operand(function, arrays.items[k], 1))->immediate;
        bytes = (bytes + IR_GROUP_ALIGNMENT - 1) / IR_GROUP_ALIGNMENT * IR_GROUP_ALIGNMENT;
        if (bytes > (int64_t)sizes[array->immediate])
            sizes[array->immediate] = (uint64_t)bytes;
    }
    return sizes;
}

static bool check_shared_bytes(const Specialising *job, uint64_t array_bytes)
{
    IrFunction *function = job->module->functions.items[0];
    uint32_t for_warps = job->limits->emulates_warps ? group_exchange_bytes(function) : 0;
    if (array_bytes + for_warps <= job->limits->shared_bytes)
        return true;
    const char *part = for_warps ? arena_format(&job->module->arena,
                                                ", %u of them for warp operations,", for_warps)
                                 : "";
    diag_fail(job->diag, DIAG_ARGUMENT_RANGE, NULL,
              "A group's %" PRIu64 " bytes of shared memory%s are over the limit of %u on %s.",
              array_bytes + for_warps, part, job->limits->shared_bytes, job->device);
    return diag_raise_as(job->diag, NULL, "length");
}

static bool lay_out_arrays(const Specialising *job)
{
    IrFunction *function = job->module->functions.items[0];
    IrRefList arrays = group_values_of(function, IR_SHARED_ARRAY);
    uint32_t count = IR_SHARED_SCRATCH + 1;
    const uint64_t *sizes = measure_arrays(function, arrays, &count, job->diag);
    if (!sizes)
        return false;
    uint64_t *offsets = GROUP_NEW(function, uint64_t, count);
    uint64_t end = IR_GROUP_RESERVED_BYTES;
    for (uint32_t number = count; number-- > 0; end += sizes[number])
        offsets[number] = end;
    if (!check_shared_bytes(job, end - IR_GROUP_RESERVED_BYTES))
        return false;
    group_set_shared_bytes(function, end, offsets[IR_SHARED_SCRATCH]);
    IrBuilder builder = ir_builder_before(function, ir_group_launch(job->module));
    IrRef memory = group_memory(&builder);
    for (uint32_t k = 0; k < arrays.count; k++) {
        uint64_t offset = offsets[ir_value(function, arrays.items[k])->immediate];
        ir_replace(function, arrays.items[k], ir_offset(&builder, memory, (int64_t)offset));
    }
    return true;
}

static bool check_complexity(const Specialising *job)
{
    const IrModule *module = job->module;
    uint32_t waits = group_count_waits(module->functions.items[0]);
    if (waits > WAIT_LIMIT)
        return diag_fail(
            job->diag, DIAG_LIMIT, NULL,
            "A kernel cannot have more than %d barriers and warp operations, as %s does",
            WAIT_LIMIT, module->name);
    if (waits && ir_operation_count(module) > OPERATION_LIMIT)
        return diag_fail(job->diag, DIAG_LIMIT, NULL,
                         "A kernel with barriers or warp operations cannot have more than %d "
                         "operations, as %s does",
                         OPERATION_LIMIT, module->name);
    return true;
}

static bool specialise_group(IrModule *module, void *state, Diag *diag)
{
    const Specialising *job = state;
    return bind_parameters(job) && check_size(job) && ir_optimize(module, diag) &&
           lay_out_arrays(job) && ir_optimize(module, diag) && check_complexity(job);
}

IrModule *ir_group_specialise(const IrModule *module, const int64_t *values,
                              const IrGroupLimits *limits, const char *device, Diag *diag)
{
    Specialising job = {ir_module_clone(module, diag), values, limits, device, diag};
    return ir_transform(job.module, specialise_group, &job, diag);
}

static bool flatten_group(IrModule *module, void *state, Diag *diag)
{
    (void)state;
    IrBuilder builder = ir_builder_after_phis(module->functions.items[0], IR_ENTRY_BLOCK);
    group_index_by_iteration(&builder);
    return ir_optimize(module, diag);
}

IrModule *ir_group_flatten(const IrModule *module, Diag *diag)
{
    return ir_transform(ir_module_clone(module, diag), flatten_group, NULL, diag);
}
