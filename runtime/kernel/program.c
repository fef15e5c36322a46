#include "runtime/kernel/program.h"

#include "ir/analysis/cfg.h"
#include "ir/lower/capacities.h"
#include "ir/lower/tables.h"
#include "ir/os/clock.h"
#include "ir/simd/simd.h"
#include "runtime/cpu/saved_fields.h"
#include "runtime/gpu/paging.h"
#include "runtime/gpu/tiling.h"
#include "runtime/gpu/watchdog.h"
#include "runtime/kernel/compile.h"
#include "runtime/kernel/group_variants.h"
#include "runtime/kernel/regular_variants.h"
#include "runtime/kernel/sized_variants.h"
#include "runtime/launch/alignment.h"
#include "runtime/launch/fallback.h"
#include "runtime/launch/index_scan.h"
#include "runtime/launch/reach.h"
#include "runtime/launch/strict.h"
#include "runtime/nests/nests.h"
#include "runtime/races/races.h"
#include "runtime/report.h"

#include <stdlib.h>
#include <string.h>

enum { LARGE_OPERATION_COUNT = 30000 };

static uint32_t find_first_spilled(const IrModule *module, uint32_t buffer_limit)
{
    uint32_t buffers = 0;
    uint32_t last_admitted = 0;
    for (uint32_t index = 0; buffer_limit && index < module->parameters.count; index++) {
        if (module->parameters.items[index].kind == IR_PARAMETER_SCALAR)
            continue;
        if (buffers++ == buffer_limit)
            return last_admitted;
        last_admitted = index;
    }
    return module->parameters.count;
}

typedef struct Analysis {
    RuntimeProgram *program;
    Arena arena;
} Analysis;

static bool analyse_module(void *state)
{
    Analysis *analysis = state;
    RuntimeProgram *program = analysis->program;
    alignment_analyse(program, &analysis->arena);
    program->has_loop = ir_has_loop(program->module->functions.items[0], &analysis->arena);
    if (program->has_loop && !program->is_large && !program->is_grouped)
        program->bounding_tables =
            ir_bounding_tables(program->module->functions.items[0], &analysis->arena);
    watchdog_prepare(program);
    return true;
}

static RuntimeProgram *create(RuntimeDevice *device, const IrModule *module, bool fast_math,
                              Diag *diag)
{
    RuntimeProgram *program = host_allocate_zeroed(1, sizeof *program, diag);
    if (!program)
        return NULL;
    uint32_t count = module->parameters.count;
    *program = (RuntimeProgram){
        .device = device,
        .module = module,
        .fast_math = fast_math,
        .is_remedy = device->traits.options.in_order,
        .guard = ir_guard_create(module, fast_math, diag),
        .first_spilled = find_first_spilled(module, device->traits.options.buffer_limit),
        .alignments = host_allocate_zeroed(count, sizeof(Alignment), diag),
        .divisors = ir_find_divisors(module),
        .is_large = ir_operation_count(module) > LARGE_OPERATION_COUNT,
        .variable_slot_count = ir_variable_slot_count(module),
        .is_grouped = ir_group_launch(module) != IR_NONE,
        .intervals = host_allocate_zeroed(count, sizeof(IrInterval), diag),
        .block = host_allocate_zeroed(count, sizeof(uint64_t), diag),
        .bindings = host_allocate_zeroed(count + (IR_DIVISOR_LIMIT * IR_RECIPROCAL_PARAMETERS),
                                         sizeof(Binding), diag),
        .selected = host_allocate_zeroed(count, sizeof(bool), diag),
    };
    Analysis analysis = {program};
    bool created = program->guard && program->intervals && program->block && program->bindings &&
                   program->selected && program->alignments &&
                   arena_protect(analyse_module, &analysis, diag);
    arena_release(&analysis.arena);
    if (created)
        return program;
    runtime_program_destroy(program);
    return NULL;
}

RuntimeProgram *runtime_program_create(RuntimeDevice *device, const IrModule *module,
                                       bool fast_math, Diag *diag)
{
    RuntimeProgram *program = create(device, module, fast_math, diag);
    if (!program || strict_admit(program, diag))
        return program;
    runtime_program_destroy(program);
    return NULL;
}

RuntimeProgram *program_derive(const RuntimeProgram *original, IrModule *module, Diag *diag)
{
    RuntimeProgram *program =
        module ? create(original->device, module, original->fast_math, diag) : NULL;
    if (!program) {
        ir_module_destroy(module);
        return NULL;
    }
    program->own_module = module;
    program->shares_memory = original->shares_memory;
    program->is_remedy |= original->is_remedy;
    return program;
}

static void unload_layouts(RuntimeProgram *program, unsigned first)
{
    RuntimeDevice *device = program->device;
    if (device->postponed.program == program)
        postponed_replace(device, (Postponed){0});
    for (unsigned layout = first; layout < LAYOUT_COUNT; layout++) {
        Variants *variants = &program->variants[layout];
        if (variants->unchecked)
            device->backend->unload(device->driver, variants->unchecked);
        for (uint32_t index = 0; index < variants->checked_count; index++) {
            device->backend->unload(device->driver, variants->checked[index]);
            free(variants->kept[index]);
        }
        *variants = (Variants){0};
    }
}

static void unload_variants(void *program)
{
    unload_layouts(program, 0);
}

void program_log(RuntimeProgram *program, uint64_t parameters)
{
    if (parameters & ~program->logged)
        unload_layouts(program, LAYOUT_LOGGED);
    program->logged |= parameters;
}

void runtime_program_destroy(RuntimeProgram *program)
{
    if (!program)
        return;
    sized_variants_destroy(program->sizes);
    regular_variants_destroy(program);
    group_variants_destroy(program->geometries);
    index_scan_destroy(program->scan);
    saved_fields_destroy(program->saved_fields);
    tiling_destroy(program->tiling);
    nests_destroy(program->nests);
    paging_destroy(program->paging);
    fallback_destroy(program->fallback);
    races_destroy(program->races);
    runtime_program_destroy(program->precheck.program);
    report_forget_program(program);
    device_clean_up(program->device, unload_variants, program);
    if (program->guard)
        ir_guard_destroy(program->guard);
    reach_destroy(program->reach);
    ir_module_destroy(program->own_module);
    free(program->alignments);
    free(program->intervals);
    free(program->block);
    free(program->bindings);
    free(program->selected);
    free(program);
}

static void *compile(RuntimeProgram *program, const bool *kept, unsigned layout, Compiler *compiler,
                     Diag *diag)
{
    RuntimeDevice *device = program->device;
    const DeviceTraits *traits = &device->traits;
    CodegenVariant variant = {
        .options = traits->options,
        .kept = kept,
        .unaligned = layout & LAYOUT_UNALIGNED,
        .for_gpu = device->backend->queue != NULL,
        .threads = traits->group_threads,
        .arithmetic = {device->info.name, !device->info.has_double, traits->flushes_subnormals,
                       !traits->rounds_float_division, traits->lacks_wide_atomics,
                       traits->lacks_fences},
    };
    variant.options.distinct = layout & LAYOUT_DISTINCT;
    variant.options.aligned = layout & LAYOUT_ALIGNED;
    variant.options.few_iterations = layout & LAYOUT_FEW_ITERATIONS;
    variant.options.logged = layout & LAYOUT_LOGGED ? program->logged : 0;
    variant.options.fast_math = program->fast_math;
    bool is_scalar = !variant.for_gpu && !traits->options.in_order && strict_forbids_lanes(program);
    variant.options.lanes = is_scalar ? 1 : variant.options.lanes;
    uint64_t start_ns = clock_now_ns();
    void *kernel = compiler(device, program->module, &variant, diag);
    device->run.compile_ns += clock_now_ns() - start_ns;
    if (kernel && is_scalar)
        ((NativeKernel *)kernel)->lanes.scalar_reason = IR_SCALAR_UPDATES;
    return kernel;
}

/* The kernel already works, so a failure here is no failure of the launch. */
void program_add_candidate(RuntimeProgram *program, NativeKernel *kernel)
{
    if (program->device->postpones) {
        postponed_replace(program->device, (Postponed){program, .tuned = kernel});
        return;
    }
    Diag ignored;
    bool *none_kept = host_allocate_zeroed(program->module->faults.count, sizeof(bool), &ignored);
    for (unsigned layout = 0; none_kept && layout < LAYOUT_COUNT; layout++) {
        const Variants *variants = &program->variants[layout];
        const bool *kept = variants->unchecked == kernel ? none_kept : NULL;
        for (uint32_t index = 0; index < variants->checked_count; index++)
            kept = variants->checked[index] == kernel ? variants->kept[index] : kept;
        if (kept)
            kernel->candidate = compile(program, kept, layout, compile_candidate, &ignored);
    }
    free(none_kept);
    if (kernel->candidate)
        kernel->autotuner.candidate = kernel->candidate->entry;
}

static void *postpone(RuntimeProgram *program, const IrVerdict *verdict, unsigned layout,
                      Diag *diag)
{
    uint32_t fault_count = program->module->faults.count;
    bool *may_fault = NULL;
    if (!verdict->holds) {
        if (!(may_fault = host_allocate_zeroed(fault_count, sizeof(bool), diag)))
            return NULL;
        memcpy(may_fault, verdict->may_fault, fault_count * sizeof(bool));
    }
    postponed_replace(program->device, (Postponed){program, layout, may_fault});
    diag_fail(diag, DIAG_CANCELLED, NULL, "the loop has yet to be compiled");
    return NULL;
}

static void *add_variant(RuntimeProgram *program, const IrVerdict *verdict, unsigned layout,
                         Diag *diag)
{
    Variants *variants = &program->variants[layout];
    uint32_t fault_count = program->module->faults.count;
    bool *kept = host_allocate_zeroed(fault_count, sizeof(bool), diag);
    if (!kept)
        return NULL;
    bool is_last = variants->checked_count == CHECKED_VARIANT_LIMIT - 1;
    for (uint32_t fault = 0; !verdict->holds && fault < fault_count; fault++)
        kept[fault] = is_last || verdict->may_fault[fault];
    void *kernel = compile(program, kept, layout, compile_variant, diag);
    if (kernel && !verdict->holds) {
        variants->checked[variants->checked_count] = kernel;
        variants->kept[variants->checked_count++] = kept;
        return kernel;
    }
    free(kept);
    if (kernel)
        variants->unchecked = kernel;
    return kernel;
}

static bool covers(const bool *kept, const bool *needed, uint32_t count)
{
    bool missing = false;
    for (uint32_t fault = 0; fault < count; fault++)
        missing |= needed[fault] > kept[fault];
    return !missing;
}

void *program_kernel(RuntimeProgram *program, const IrVerdict *verdict, unsigned layout, Diag *diag)
{
    const Variants *variants = &program->variants[layout];
    if (verdict->holds && variants->unchecked)
        return variants->unchecked;
    for (uint32_t index = 0; !verdict->holds && index < variants->checked_count; index++)
        if (covers(variants->kept[index], verdict->may_fault, program->module->faults.count))
            return variants->checked[index];
    return (program->device->postpones ? postpone : add_variant)(program, verdict, layout, diag);
}
