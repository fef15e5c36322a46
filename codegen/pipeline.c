/* The passes between ir_optimize and an image. Their order is in the tables below. */
#include "codegen/pipeline.h"

#include "codegen/targets.h"
#include "ir/group/group.h"
#include "ir/lower/alignment.h"
#include "ir/lower/capacities.h"
#include "ir/lower/extremes.h"
#include "ir/lower/frames.h"
#include "ir/lower/reciprocals.h"
#include "ir/optimize.h"
#include "ir/pass.h"
#include "ir/undo/undo_log.h"

#include <stdlib.h>
#include <string.h>

typedef struct Job {
    const CodegenVariant *variant;
    const IrModule *source; /* until the job has a module of its own */
    IrModule *module;
    IrPhases *phases;
    uint64_t unlogged; /* the parameters whose writes are still to be logged */
    Diag *diag;
} Job;

static bool set_capacities(Job *job)
{
    return ir_set_capacities(job->module, NULL, job->diag);
}

static bool use_reciprocals(Job *job)
{
    ir_use_reciprocals(job->module);
    return true;
}

static bool drop_alignment(Job *job)
{
    ir_drop_alignment(job->module);
    return true;
}

static bool remove_checks(Job *job)
{
    ir_remove_checks(job->module, job->variant->kept);
    return true;
}

static bool expand_extremes(Job *job)
{
    ir_expand_extremes(job->module);
    return true;
}

static bool add_yields(Job *job)
{
    ir_group_add_yields(job->module, job->variant->options.distinct);
    return true;
}

static bool lower_groups(Job *job)
{
    return ir_group_lower(job->module, job->variant->threads, job->diag);
}

static bool cut_phases(Job *job)
{
    return ir_group_cut(job->module, job->phases, job->diag);
}

static bool restore_fences(Job *job)
{
    ir_restore_fences(job->module);
    return true;
}

static bool legalise(Job *job)
{
    return ir_legalise_arithmetic(job->module, &job->variant->arithmetic,
                                  job->variant->options.fast_math, job->diag);
}

static bool add_frames(Job *job)
{
    if (codegen_ptx_frame_bytes(job->module))
        ir_add_parameter(job->module, IR_PARAMETER_BUFFER, IR_VOID, "frames");
    return true;
}

static bool add_thread_frame(Job *job)
{
    ir_use_thread_frame(job->module);
    return true;
}

static bool add_item_frames(Job *job)
{
    uint32_t buffers = 0, limit = job->variant->options.buffer_limit;
    for (uint32_t index = 0; index < job->module->parameters.count; index++)
        buffers += job->module->parameters.items[index].kind != IR_PARAMETER_SCALAR;
    if (limit && buffers >= limit)
        return diag_fail(job->diag, DIAG_LIMIT, NULL,
                         "large local arrays need a kernel argument, and collections fill the %u "
                         "that the device takes",
                         limit);
    ir_use_iteration_frames(job->module);
    return true;
}

static bool reduce_strength(Job *job)
{
    IR_EACH_FUNCTION (job->module, function)
        if (function->lanes || !job->module->functions.items[0]->lanes)
            ir_reduce_strength(function);
    return true;
}

/* OpenCL leaves a cycle with several entries to the driver, and on Mesa it never ends. */
static bool make_reducible(Job *job)
{
    IrModule *module = job->module;
    IR_EACH_FUNCTION (module, function)
        if (ir_make_reducible(function) && !ir_is_reducible(function, &module->scratch))
            return diag_fail(job->diag, DIAG_INTERNAL, NULL, "%s is still irreducible",
                             module->name);
    return true;
}

static bool log_runs(Job *job)
{
    job->unlogged = ir_log_runs(job->module, job->variant->options.logged);
    return true;
}

static bool vectorise(Job *job)
{
    IrSimdOptions options = native_simd_options(&job->variant->options);
    IrModule *scalar = job->module;
    job->module = ir_simd_schedule(scalar ? scalar : job->source, &options, job->diag);
    ir_module_destroy(scalar);
    return job->module != NULL;
}

static bool log_writes(Job *job)
{
    ir_log_writes(job->module, job->unlogged);
    return true;
}

/* What may be true of a job. A pass runs if all that it needs is. */
enum {
    ALWAYS = 0,
    GPU = 1 << 0,
    CPU = 1 << 1,
    GROUPED = 1 << 2,
    LOCKSTEP = 1 << 3, /* the lanes of a warp cannot overtake one another */
    MISALIGNED = 1 << 4,
    GUARDED = 1 << 5, /* it is known which checks must stay */
    OVERLAPPING = 1 << 6,
    LOGGED = 1 << 7,
    UNSIZED = 1 << 8,  /* it has variable slots, which a run would have given capacities */
    FRAMED = 1 << 9,   /* its slots are too large for a stack */
    EXTREMES = 1 << 10 /* it has an atomic minimum or maximum of floats */
};

typedef struct Pass {
    const char *name; /* NULL ends a table */
    bool (*run)(Job *job);
    unsigned needs;
} Pass;

#define PASS(function, needs) {#function, function, needs}

// clang-format off
static const Pass kernel_passes[] = {
    PASS(set_capacities,  UNSIZED),
    PASS(use_reciprocals, GPU),
    PASS(drop_alignment,  MISALIGNED),
    PASS(remove_checks,   GUARDED),
    PASS(expand_extremes, EXTREMES | CPU),
    PASS(add_yields,      GROUPED | GPU | LOCKSTEP),
    PASS(lower_groups,    GROUPED | GPU),
    PASS(cut_phases,      GROUPED | CPU), {0}};

/* Then, on the kernel or on each of its phases: */
static const Pass loop_passes[] = {
    PASS(restore_fences,  OVERLAPPING),
    PASS(legalise,        ALWAYS), {0}};

/* Then, unless the disk cache has the image, one of these and that target's writer: */
static const Pass ptx_passes[] = {
    PASS(add_frames,      ALWAYS),
    PASS(reduce_strength, ALWAYS), {0}};

static const Pass spirv_passes[] = {
    PASS(expand_extremes, EXTREMES),
    PASS(add_item_frames, FRAMED),
    PASS(make_reducible,  ALWAYS), {0}};

static const Pass native_passes[] = {
    PASS(log_runs,        LOGGED),
    PASS(vectorise,       ALWAYS),
    PASS(reduce_strength, ALWAYS),
    PASS(log_writes,      LOGGED),
    PASS(add_thread_frame, FRAMED), {0}};
// clang-format on

static unsigned facts_of(const IrModule *module, const CodegenVariant *variant)
{
    return (variant->for_gpu ? GPU : CPU) | (ir_group_launch(module) ? GROUPED : 0) |
           (variant->threads != IR_THREADS_MAY_LEAVE ? LOCKSTEP : 0) |
           (ir_variable_slot_count(module) ? UNSIZED : 0) | (ir_frame_bytes(module) ? FRAMED : 0) |
           (ir_has_float_extremes(module) ? EXTREMES : 0) | (variant->unaligned ? MISALIGNED : 0) |
           (variant->kept ? GUARDED : 0) | (variant->options.distinct ? 0 : OVERLAPPING) |
           (variant->options.logged ? LOGGED : 0);
}

typedef struct Run {
    Job *job;
    const Pass *passes;
} Run;

static bool run_passes(void *state)
{
    const Run *run = state;
    Job *job = run->job;
    unsigned facts = facts_of(job->module ? job->module : job->source, job->variant);
    for (const Pass *pass = run->passes; pass->name; pass++) {
        if (pass->needs & ~facts)
            continue;
        /* The vectoriser makes its own copy, and one more of a huge kernel is costly. */
        if (!job->module && pass->run != vectorise &&
            !(job->module = ir_module_clone(job->source, job->diag)))
            return false;
        if (!pass->run(job) || !ir_end_pass(pass->name, job->module, true, job->diag))
            return false;
        arena_release(&job->module->scratch);
    }
    return true;
}

/* Gives the job's module, or destroys it and gives NULL. */
static IrModule *apply(const Pass *passes, Job job)
{
    if (arena_protect(run_passes, &(Run){&job, passes}, job.diag))
        return job.module;
    ir_module_destroy(job.module);
    return NULL;
}

/* Takes over the module, which may be NULL after a failure. */
static IrModule *lower_loop(IrModule *module, const CodegenVariant *variant, Diag *diag)
{
    return module ? apply(loop_passes, (Job){variant, .module = module, .diag = diag}) : NULL;
}

IrModule *codegen_lower(const IrModule *module, const CodegenVariant *variant, IrPhases *phases,
                        Diag *diag)
{
    Job job = {variant, .module = ir_module_clone(module, diag), .phases = phases, .diag = diag};
    IrModule *lowered = job.module ? apply(kernel_passes, job) : NULL;
    return codegen_cuts(module, variant) ? lowered : lower_loop(lowered, variant, diag);
}

IrModule *codegen_lower_phase(const IrModule *cut, const IrPhases *phases, uint32_t number,
                              const CodegenVariant *variant, Diag *diag)
{
    return lower_loop(ir_group_phase(cut, phases, number, diag), variant, diag);
}

/* Every build verifies here, as a driver or LLVM may crash on what is invalid. */
static bool emit_with(const Pass *passes, CodegenEmitter *write, const IrModule *module,
                      const CodegenOptions *options, CodegenImage *image, Diag *diag)
{
    CodegenVariant variant = {.options = *options};
    IrModule *ready = apply(passes, (Job){&variant, .source = module, .diag = diag});
    bool written = ready && ir_verify(ready, true, diag) && write(ready, options, image, diag);
    ir_module_destroy(ready);
    return written;
}

static bool write_object_and_lanes(const IrModule *module, const CodegenOptions *options,
                                   CodegenImage *image, Diag *diag)
{
    CodegenLanes lanes = {1, module->scalar_reason};
    for (uint32_t index = 0; index < module->functions.count; index++)
        if (module->functions.items[index]->lanes > lanes.count)
            lanes.count = module->functions.items[index]->lanes;
    if (!native_write_object(module, options, image, diag))
        return false;
    uint8_t *bytes = realloc(image->bytes, image->size_bytes + sizeof lanes);
    if (!bytes) {
        free(image->bytes);
        return diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL, "out of memory for the kernel's code");
    }
    memcpy(bytes + image->size_bytes, &lanes, sizeof lanes);
    *image = (CodegenImage){bytes, image->size_bytes + sizeof lanes};
    return true;
}

CodegenLanes codegen_lanes(const CodegenImage *object)
{
    CodegenLanes lanes;
    memcpy(&lanes, object->bytes + object->size_bytes - sizeof lanes, sizeof lanes);
    return lanes;
}

#define EMITTER(name, passes, write)                                                      \
    bool name(const IrModule *module, const CodegenOptions *options, CodegenImage *image, \
              Diag *diag)                                                                 \
    {                                                                                     \
        return emit_with(passes, write, module, options, image, diag);                    \
    }

EMITTER(codegen_ptx, ptx_passes, ptx_write_assembly)
EMITTER(codegen_llvm, ptx_passes, ptx_write_llvm)
EMITTER(codegen_spirv, spirv_passes, spirv_write_binary)
EMITTER(codegen_opencl, spirv_passes, opencl_write_source)
EMITTER(codegen_object, native_passes, write_object_and_lanes)
EMITTER(codegen_assembly, native_passes, native_write_assembly)

CodegenVariant codegen_usual_variant(CodegenEmitter *emit, uint32_t sm)
{
    if (emit == codegen_ptx || emit == codegen_llvm)
        return (CodegenVariant){.options = {.distinct = true, .aligned = true, .sm = sm},
                                .for_gpu = true,
                                .threads = codegen_ptx_threads(sm)};
    if (emit == codegen_spirv || emit == codegen_opencl)
        return (CodegenVariant){
            .options = {.distinct = true}, .for_gpu = true, .threads = IR_THREADS_MUST_STAY};
    return (CodegenVariant){.options = {.distinct = true}};
}

bool codegen_build(const IrModule *module, const CodegenVariant *variant, CodegenEmitter *emit,
                   CodegenImage *image, Diag *diag)
{
    IrModule *lowered = codegen_lower(module, variant, NULL, diag);
    bool built = lowered && emit(lowered, &variant->options, image, diag);
    ir_module_destroy(lowered);
    return built;
}
