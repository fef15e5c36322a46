/* A launch on a device with memory of its own: upload, run, download. A loop is streamed in chunks
 * where that helps, so that the three phases overlap and the data need not fit the device. One that
 * might fault downloads only after its last iteration has succeeded. */
#include "ir/os/clock.h"
#include "ir/support/sizes.h"
#include "runtime/gpu/frames.h"
#include "runtime/gpu/reciprocals.h"
#include "runtime/gpu/streaming.h"
#include "runtime/gpu/tiling.h"
#include "runtime/gpu/watchdog.h"
#include "runtime/keep/kept_launch.h"
#include "runtime/launch/cancellation.h"
#include "runtime/launch/launch.h"

#include <string.h>

/* A driver's own limit, of about a thousand, would be awaited by spinning, or not at all. */
enum { QUEUED_LAUNCH_LIMIT = 256 };

typedef struct Offload {
    Launch *launch;
    RuntimeDevice *device;
    RunRecord *run;
    uint64_t mark_ns;
    uint64_t first_count, next_count; /* the iterations of those launches */
    Streaming streaming;
    IrFaultRecord records[QUEUE_COUNT]; /* as they were last downloaded */
    MemoryBlock frames[QUEUE_COUNT];
} Offload;

/* Adds the time since the last phase ended to this one, and passes on its result. */
static bool end_phase(Offload *offload, uint64_t *phase_ns, bool succeeded)
{
    *phase_ns += clock_lap_ns(&offload->mark_ns);
    return succeeded;
}

/* Each queue has its own, so that it can be read while the others' kernels run. */
static bool prepare_fault_records(RuntimeDevice *device, uint32_t count, Diag *diag)
{
    for (; device->clear_fault_count < count; device->clear_fault_count++) {
        MemoryBlock *block = &device->faults[device->clear_fault_count];
        if ((!block->size_bytes && !pool_take(device, sizeof(IrFaultRecord), block, diag)) ||
            !queue_ops(device, 0)->clear(device->driver, 0, block->memory, sizeof(IrFaultRecord),
                                         diag))
            return false;
    }
    return true;
}

/* Storages that a plan does not place are never touched, so any valid memory will do for them.
 * Pointers to empty ones may still be compared, so those get addresses of their own. */
static Binding unplaced(const RuntimeDevice *device, const RuntimeStorage *storage)
{
    uintptr_t address = storage->size_bytes ? 0 : (uintptr_t)storage->address;
    return (Binding){device->faults->memory, (int64_t)(address * CODEGEN_ALIGNMENT)};
}

static void bind_arguments(const Launch *launch)
{
    RuntimeProgram *program = launch->program;
    for (uint32_t index = 0; index < program->module->parameters.count; index++) {
        const RuntimeArgument *argument = &launch->call.arguments[index];
        IrParameterKind kind = program->module->parameters.items[index].kind;
        const Mirror *mirror = footprint_mirror(&launch->call, index);
        if (kind == IR_PARAMETER_SCALAR)
            program->bindings[index] = (Binding){.offset = argument->low};
        else if (kind == IR_PARAMETER_BUFFER && argument->resident)
            program->bindings[index] = (Binding){argument->resident->block.memory, 0};
        else if (kind == IR_PARAMETER_BUFFER && mirror)
            program->bindings[index] = kept_place(mirror, argument->storage);
        else if (program->selected[index])
            program->bindings[index] = unplaced(program->device, &argument->storage);
    }
}

static bool build_plan(Offload *offload, Plan *plan, Wrapping wrapping, Diag *diag)
{
    const Launch *launch = offload->launch;
    RuntimeProgram *program = launch->program;
    bind_arguments(launch);
    PlanRequest request = {launch->call, program->selected, wrapping, program->bindings};
    return plan_build(plan, offload->device, &request, diag);
}

static bool request_fault_record(Offload *offload, uint32_t queue_index, Diag *diag)
{
    RuntimeDevice *device = offload->device;
    Move move = {(uint8_t *)&offload->records[queue_index],
                 sizeof(IrFaultRecord),
                 {device->faults[queue_index].memory, 0}};
    MoveList moves = {&move, 1, move.size_bytes};
    return offload->streaming.chunk_iterations
               ? staging_move_beside(device, queue_index, TO_HOST, &moves, diag)
               : staging_move(device, TO_HOST, &moves, diag);
}

/* Delivers what the queue has downloaded, and reports a fault if that is among it. */
static bool finish_and_check(Offload *offload, uint32_t queue_index, Diag *diag)
{
    const IrFaultRecord *record = &offload->records[queue_index];
    return queue_finish(offload->device, queue_index, diag) &&
           (!record->fault || ir_report_fault(offload->launch->call.module, record, diag));
}

/* Only the bindings show whether the buffers are aligned. */
static bool choose_kernel(Offload *offload, DeviceLaunch *part, Diag *diag)
{
    const Launch *launch = offload->launch;
    RuntimeProgram *program = launch->program;
    bool aligned = offload->device->traits.rewards_alignment;
    for (uint32_t index = 0; aligned && index < program->module->parameters.count; index++)
        aligned = program->module->parameters.items[index].kind != IR_PARAMETER_BUFFER ||
                  program->bindings[index].offset % CODEGEN_ALIGNMENT == 0;
    uint64_t compile_ns = offload->run->compile_ns;
    unsigned layout = launch->layout | (aligned ? LAYOUT_ALIGNED : 0);
    if (tiling_apply(launch, layout, part, diag) && !part->kernel)
        part->kernel = program_kernel(program, &launch->verdict, layout, diag);
    offload->mark_ns += offload->run->compile_ns - compile_ns;
    return part->kernel != NULL;
}

static bool run_iterations(Offload *offload, uint32_t queue_index, uint64_t skipped, uint64_t count,
                           Diag *diag)
{
    const Launch *launch = offload->launch;
    RuntimeDevice *device = offload->device;
    for (uint64_t done = 0; done < count;) {
        uint64_t size = size_min(launch_whole_groups(launch, offload->next_count), count - done);
        DeviceLaunch part = {.first = launch->first + (int64_t)(skipped + done),
                             .count = (int64_t)size,
                             .fault =
                                 device->faults[launch->verdict.holds ? 0 : queue_index].memory,
                             .bindings = launch->program->bindings};
        if (!choose_kernel(offload, &part, diag))
            return false;
        uint64_t start_ns = clock_now_ns();
        if (!frames_provide(device, &offload->frames[queue_index], &part, diag) ||
            !queue_ops(device, queue_index)->launch(device->driver, queue_index, &part, diag))
            return false;
        offload->run->launches++;
        device->queues[queue_index].launch_count++;
        if (!launch->verdict.holds && !request_fault_record(offload, queue_index, diag))
            return false;
        done += size;
        if (done == count)
            break;
        if (!(launch->verdict.holds ? queue_wait(device, queue_index, diag)
                                    : finish_and_check(offload, queue_index, diag)))
            return false;
        offload->next_count =
            watchdog_next_count(offload->first_count, size, clock_now_ns() - start_ns);
    }
    return true;
}

static bool run_part(void *state, uint64_t skipped, uint64_t count, Diag *diag)
{
    Offload *offload = state;
    return run_iterations(offload, 0, skipped, count, diag) && finish_and_check(offload, 0, diag);
}

static bool run_whole(Offload *offload, Diag *diag)
{
    const Launch *launch = offload->launch;
    if (launch->watch)
        return watch_run(launch, run_part, offload, diag);
    return launch->verdict.holds ? run_iterations(offload, 0, 0, launch->count, diag)
                                 : run_part(offload, 0, launch->count, diag);
}

/* Waits for the chunk that last used the queue, and commits it. */
static bool retire_chunk(Offload *offload, uint32_t queue_index, Diag *diag)
{
    RuntimeDevice *device = offload->device;
    if (!end_phase(offload, &offload->run->kernel_ns, queue_wait(device, queue_index, diag)) ||
        !end_phase(offload, &offload->run->download_ns,
                   finish_and_check(offload, queue_index, diag)))
        return false;
    plan_clear(&device->chunks[queue_index], device);
    return true;
}

static bool queue_chunk(Offload *offload, uint32_t queue_index, uint64_t skipped, uint64_t count,
                        Diag *diag)
{
    RuntimeDevice *device = offload->device;
    Plan *plan = &device->chunks[queue_index];
    launch_focus(offload->launch, skipped, count);
    if (!build_plan(offload, plan, WRAP_NOTHING, diag))
        return false;
    bool withholds = launch_may_stop(offload->launch);
    size_t staged_bytes =
        staging_size_bytes(device, &plan->uploads) +
        (withholds ? 2 * sizeof(IrFaultRecord) : staging_size_bytes(device, &plan->downloads));
    offload->run->uploaded_bytes += plan->uploads.size_bytes;
    offload->run->downloaded_bytes += plan->downloads.size_bytes;
    return staging_reserve(device, queue_index, staged_bytes, diag) &&
           staging_move_beside(device, queue_index, TO_DEVICE, &plan->uploads, diag) &&
           run_iterations(offload, queue_index, skipped, count, diag) &&
           (withholds ? withheld_add(device, queue_index, &plan->downloads, diag)
                      : staging_move_beside(device, queue_index, TO_HOST, &plan->downloads, diag));
}

/* The guard is about to be asked about each chunk, and one variant is to serve them all. */
static bool prepare_to_withhold(Offload *offload, Diag *diag)
{
    RuntimeDevice *device = offload->device;
    IrVerdict *verdict = &offload->launch->verdict;
    uint32_t fault_count = offload->launch->call.module->faults.count;
    uint64_t size_bytes = offload->streaming.written_bytes;
    bool *may_fault = SCRATCH_ARRAY(&device->may_fault, bool, fault_count, diag);
    if (!may_fault)
        return false;
    verdict->may_fault = memcpy(may_fault, verdict->may_fault, fault_count * sizeof(bool));
    return prepare_fault_records(device, QUEUE_COUNT, diag) &&
           (!size_bytes || pool_take(device, size_bytes, &device->withheld.block, diag));
}

static bool run_chunks(Offload *offload, Diag *diag)
{
    RuntimeProgram *program = offload->launch->program;
    uint64_t count = offload->launch->count, chunk_iterations = offload->streaming.chunk_iterations;
    if ((launch_may_stop(offload->launch) && !prepare_to_withhold(offload, diag)) ||
        !end_phase(offload, &offload->run->upload_ns, queue_finish(offload->device, 0, diag)))
        return false;
    for (uint32_t index = 0; index < program->module->parameters.count; index++)
        program->selected[index] = !program->selected[index];

    uint32_t queue_index = 0;
    for (uint64_t done = 0; done < count;
         done += chunk_iterations, queue_index = (queue_index + 1) % QUEUE_COUNT)
        if (!retire_chunk(offload, queue_index, diag) ||
            !end_phase(offload, &offload->run->upload_ns,
                       queue_chunk(offload, queue_index, done,
                                   size_min(chunk_iterations, count - done), diag)))
            return false;
    for (uint32_t turn = 0; turn < QUEUE_COUNT; turn++)
        if (!retire_chunk(offload, (queue_index + turn) % QUEUE_COUNT, diag))
            return false;
    return true;
}

static Wrapping choose_wrapping(const Offload *offload)
{
    if (!offload->device->traits.shares_host_memory)
        return WRAP_NOTHING;
    if (launch_may_stop(offload->launch))
        return WRAP_READ_ONLY;
    return offload->device->journal.is_kept ? WRAP_DENSE : WRAP_EVERYTHING;
}

/* The kernel itself will change these bytes. */
static bool note_wrapped_results(RuntimeDevice *device, Diag *diag)
{
    const MoveList *moves = &device->whole.publications;
    for (const Move *move = moves->items; move < moves->items + moves->count; move++)
        if (!journal_note(&device->journal, NULL, &(Piece){move->host, move->size_bytes}, 1, diag))
            return false;
    return true;
}

static bool upload_whole(Offload *offload, Diag *diag)
{
    RuntimeDevice *device = offload->device;
    bool may_stop = launch_may_stop(offload->launch);
    if (!build_plan(offload, &device->whole, choose_wrapping(offload), diag) ||
        !kept_supply(device, may_stop || device->journal.is_kept, diag))
        return false;
    device->journal.is_open = !may_stop;
    offload->run->uploaded_bytes += device->whole.uploads.size_bytes;
    return note_wrapped_results(device, diag) &&
           staging_move(device, TO_DEVICE, &device->whole.uploads, diag);
}

static bool download_whole(Offload *offload, Diag *diag)
{
    RuntimeDevice *device = offload->device;
    const Plan *plan = &device->whole;
    device->journal.is_open = true;
    for (size_t index = 0; index < plan->publications.count; index++) {
        const Move *move = &plan->publications.items[index];
        if (!queue_ops(device, 0)->publish(device->driver, 0, move->place, move->size_bytes, diag))
            return false;
    }
    /* A small download is queued behind the kernel, so that one wait serves both. */
    bool is_small = plan->downloads.size_bytes < PLAN_LARGE_BYTES;
    offload->run->downloaded_bytes += plan->downloads.size_bytes;
    return (!is_small || staging_move(device, TO_HOST, &plan->downloads, diag)) &&
           end_phase(offload, &offload->run->kernel_ns, queue_wait(device, 0, diag)) &&
           (is_small || staging_move(device, TO_HOST, &plan->downloads, diag)) &&
           staging_move(device, TO_HOST, &device->withheld.downloads, diag) &&
           end_phase(offload, &offload->run->download_ns, queue_finish(device, 0, diag));
}

static bool writes_only_kept(const Call *call)
{
    bool writes = false;
    for (uint32_t index = 0; index < call->module->parameters.count; index++) {
        if (!call->arguments[index].written)
            continue;
        const RuntimeBuffer *buffer = footprint_resident(call, index);
        if (buffer ? !buffer->keepers : !footprint_mirror(call, index))
            return false;
        writes = true;
    }
    return writes;
}

/* What it uploads is in the staging by now, and later work on its memory follows it in order. */
static bool may_stay_queued(const Offload *offload)
{
    const RuntimeDevice *device = offload->device;
    return (device->allows_queueing || writes_only_kept(&offload->launch->call)) &&
           !launch_may_stop(offload->launch) && !device->whole.downloads.count &&
           !device->whole.wraps && !device->queues[0].reads_host &&
           device->queues[0].launch_count < QUEUED_LAUNCH_LIMIT;
}

static bool offload_loop(Offload *offload, Diag *diag)
{
    Launch *launch = offload->launch;
    const Streaming *streaming = &offload->streaming;
    for (uint32_t index = 0; index < launch->call.module->parameters.count; index++)
        launch->program->selected[index] = true;
    reciprocals_bind(launch->program, launch->call.arguments);
    if (!tiling_choose(launch, diag) || !kept_bind(offload->device, &launch->call, diag) ||
        !prepare_fault_records(offload->device, 1, diag) ||
        (!launch->watch && !streaming_choose(launch, &offload->streaming, diag)) ||
        !end_phase(offload, &offload->run->upload_ns, upload_whole(offload, diag)))
        return false;
    offload->first_count = offload->next_count = watchdog_first_count(
        launch->program, !launch->verdict.holds && !streaming->chunk_iterations);
    bool ran = streaming->chunk_iterations ? run_chunks(offload, diag) : run_whole(offload, diag);
    return end_phase(offload, &offload->run->kernel_ns, ran) &&
           (may_stay_queued(offload) || download_whole(offload, diag));
}

static bool is_repeatable(const Launch *launch)
{
    for (uint32_t index = 0; index < launch->call.module->parameters.count; index++) {
        const IrAccess *access = &launch->verdict.accesses[index];
        if (!range_is_empty(access->read) && !range_is_empty(access->written))
            return false;
    }
    return launch->layout & LAYOUT_DISTINCT;
}

bool launch_on_queue(Launch *launch, Diag *diag)
{
    RuntimeDevice *device = launch->program->device;
    Offload offload = {launch, device, &device->run, clock_now_ns()};
    journal_begin(&device->journal, is_repeatable(launch));
    bool ran = offload_loop(&offload, diag);
    if (!ran) {
        queues_abandon(device);
        device->clear_fault_count = 0;
    }
    journal_end(&device->journal, ran);
    kept_end(device, ran);
    plan_clear(&device->whole, device);
    withheld_clear(device);
    for (uint32_t queue_index = 0; queue_index < QUEUE_COUNT; queue_index++) {
        plan_clear(&device->chunks[queue_index], device);
        frames_release(device, &offload.frames[queue_index]);
    }
    /* Some drivers allocate only at first use, when the pool can no longer make room. */
    if (!ran && diag->code == DIAG_OUT_OF_MEMORY)
        pool_release_spares(device);
    return ran;
}

void runtime_allow_queueing(RuntimeDevice *device, bool is_allowed)
{
    device->allows_queueing = is_allowed;
}

bool runtime_finish(RuntimeDevice *device, Diag *diag)
{
    if (!device->queues[0].busy)
        return true;
    if (!device_enter(device, diag))
        return false;
    bool finished = queue_finish(device, 0, diag);
    device_leave(device);
    return finished;
}
