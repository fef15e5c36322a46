#include "hostglue/executor.h"

#include "hostglue/kernels/following.h"
#include "hostglue/kernels/store.h"
#include "hostglue/kernels/table.h"
#include "hostglue/symbols/source_lines.h"
#include "ir/os/clock.h"
#include "ir/support/sizes.h"
#include "runtime/kernel/postponed.h"
#include "runtime/launch/checkpoint.h"
#include "runtime/launch/native_memory.h"
#include "runtime/races/in_order.h"

#include <stdlib.h>

struct Executor {
    Host host;
    RuntimeDevice *device;
    RuntimeDeviceInfo info;
    bool fast_math, is_strict, falls_back;
    MarshalWorkspace workspace;
    KernelTable kernels;
    FollowingTable following;
    uint32_t depth; /* of launches within launches */
};

Executor *executor_open(const Host *host, const Selection *selection, bool fast_math, Diag *diag)
{
    Executor *executor = host_allocate_zeroed(1, sizeof *executor, diag);
    if (!executor)
        return NULL;
    executor->host = *host;
    executor->fast_math = fast_math;
    executor->falls_back = selection->allow_cpu_fallback;
    if (following_read_setting(&executor->following, diag))
        executor->device = selection_open(selection, &executor->info, diag);
    if (!executor->device) {
        free(executor);
        return NULL;
    }
    runtime_set_line_finder(executor->device,
                            (RuntimeLineFinder){source_lines_place, host->metadata});
    return executor;
}

void executor_close(Executor *executor)
{
    kernel_table_release(&executor->kernels);
    following_release(&executor->following);
    marshal_release(&executor->host, &executor->workspace);
    runtime_close(executor->device);
    free(executor);
}

void executor_make_strict(Executor *executor, bool in_order)
{
    executor->is_strict = true;
    executor->host.shim = (HostShim){0};
    runtime_postpone_compiling(executor->device);
    runtime_set_rollback(executor->device, RUNTIME_ROLL_BACK_UNREPEATABLE);
    if (in_order)
        in_order_restrict(executor->device);
}

RuntimeDevice *executor_device(const Executor *executor)
{
    return executor->device;
}

const RuntimeDeviceInfo *executor_info(const Executor *executor)
{
    return &executor->info;
}

/* One launch, which may take several attempts. */
typedef struct Request {
    Executor *executor;
    const ExecutorBody *body;
    CilCase identity;
    int64_t first, count;
    uint64_t *captured_ns; /* set when an attempt reaches the device */
} Request;

static bool open_body(Marshal *marshal, const ExecutorBody *body, CilCase *identity)
{
    const HostObjects *objects = &marshal->host->objects;
    *identity = (CilCase){.method = body->method, .has_target = body->object != 0};
    HostResult result = HOST_OK;
    if (!body->method)
        result = objects->open_delegate(marshal->pins, body->object, identity, &marshal->root);
    else if (body->object)
        result = objects->pin_handle(marshal->pins, body->object, &marshal->root);
    return marshal_check(marshal, result);
}

static KernelEntry *find_program(const Request *request, Marshal *marshal)
{
    Executor *executor = request->executor;
    CilTypeId element = request->body->element;
    Diag *diag = marshal->diag;
    KernelEntry *entry =
        kernel_table_find(&executor->kernels, marshal, request->body->domain, &request->identity);
    if (!entry || (element && !kernel_check_elements(marshal->host, entry->kernel, element, diag)))
        return NULL;
    const IrModule *module = entry->kernel->compiled.module;
    if (module->index_type == IR_I32 &&
        (request->first < INT32_MIN || request->first + request->count - 1 > INT32_MAX)) {
        diag_fail(diag, DIAG_ARGUMENT_RANGE, NULL,
                  "the kernel takes an int, which cannot hold every index of the range");
        return NULL;
    }
    if (!entry->program)
        entry->program =
            runtime_program_create(executor->device, module, executor->fast_math, diag);
    return entry->program ? entry : NULL;
}

/* What the shim opens, such as a view or a snapshot, cannot be shared among devices. */
static bool dry_run(const Marshal *marshal, RuntimeProgram *program,
                    const RuntimeArgument *arguments, RuntimeDryRun *request)
{
    if (marshal->used_shim)
        request->part_count = 0;
    request->is_partial = cil_may_stop(marshal->plan);
    return runtime_dry_run(program, arguments, request, marshal->diag);
}

static const IrFault *find_stop(const IrModule *module, const Diag *diag)
{
    for (uint32_t k = 0; diag->code == DIAG_FAULT && k < module->faults.count; k++) {
        const IrFault *fault = &module->faults.items[k];
        if (fault->is_retried && fault->origin == diag->origin)
            return fault;
    }
    return NULL;
}

static bool run(const Request *request, const KernelEntry *entry, RuntimeArgument *arguments,
                Diag *diag)
{
    *request->captured_ns = clock_now_ns();
    runtime_allow_queueing(request->executor->device, request->body->may_stay_queued);
    return (request->executor->falls_back ? runtime_launch_or_fall_back : runtime_launch_watched)(
        entry->program, arguments, request->first, request->count, request->body->watch, diag);
}

static bool run_to_stop(const Request *request, const KernelEntry *entry,
                        RuntimeArgument *arguments, const IrFault **stop, Diag *diag)
{
    RuntimeCheckpoint checkpoint = {0};
    bool ran = runtime_checkpoint_take(&checkpoint, entry->program, arguments, request->first,
                                       request->count, diag);
    if (ran && checkpoint.possible && entry->kernel->may_wait) {
        /* An iteration that stopped while it held a lock would leave the others waiting. */
        const IrFault *fault = checkpoint.possible;
        *stop = cil_is_lazy_getter(&entry->kernel->compiled.plan, fault->origin) ? NULL : fault;
        ran = diag_fail(diag, DIAG_SHAPE_CHANGE, fault->site,
                        "A loop whose iterations wait for each other cannot fill a cache");
    } else if (ran && !run(request, entry, arguments, diag)) {
        const IrFault *fault = find_stop(entry->kernel->compiled.module, diag);
        *stop = fault && runtime_checkpoint_restore(&checkpoint, diag) ? fault : NULL;
        ran = false;
    }
    runtime_checkpoint_release(&checkpoint);
    return ran;
}

/* Sets `stop` if a static constructor or a lazy getter must run first, and all that ran has been
 * undone. */
static bool attempt(const Request *request, Marshal *marshal, const IrFault **stop)
{
    Diag *diag = marshal->diag;
    const KernelEntry *entry = find_program(request, marshal);
    RuntimeArgument *arguments = entry ? marshal_arguments(marshal) : NULL;
    if (!arguments ||
        !native_bound_pointers(entry->program, arguments, request->first, request->count, diag))
        return false;
    if (request->body->dry_run)
        return dry_run(marshal, entry->program, arguments, request->body->dry_run);

    bool ran = cil_may_stop(&entry->kernel->compiled.plan)
                   ? run_to_stop(request, entry, arguments, stop, diag)
                   : run(request, entry, arguments, diag);
    if (ran)
        marshal_report_writes(marshal, arguments);
    else
        marshal_report_thrown(marshal);
    return ran;
}

/* The host is about to run code of the user's, which may use the arrays that the loop does. */
static bool hand_back_kept(RuntimeDevice *device, Diag *diag)
{
    return runtime_fetch(device, RUNTIME_ALL_MEMORY, diag) &&
           runtime_send(device, RUNTIME_ALL_MEMORY, diag);
}

static bool launch_with_tables(const Request *request, Marshal *marshal)
{
    for (;;) {
        const IrFault *stop = NULL;
        if (attempt(request, marshal, &stop))
            return true;
        if (!stop || marshal->is_strict ||
            !hand_back_kept(request->executor->device, marshal->diag) ||
            !marshal_initialise(marshal, stop))
            return false;
        if (request->body->watch)
            request->body->watch->done = 0;
    }
}

static bool has_many(const CilPlan *plan)
{
    for (uint32_t k = 0; k < plan->sources.count; k++)
        if (plan->sources.items[k].many)
            return true;
    return false;
}

static void do_nothing(void *state)
{
    (void)state;
}

static const KernelEntry *find_following(const Request *request, Marshal *marshal)
{
    marshal->follows = true;
    const KernelEntry *entry = find_program(request, marshal);
    marshal->follows = false;
    return entry;
}

/* `launched` is set to the kernel if it is to blame for a failure. */
static bool launch_following(const Request *request, Marshal *marshal, Kernel **launched)
{
    if (!marshal->hold.run(do_nothing, NULL))
        return diag_fail(marshal->diag, DIAG_HOST, NULL, "the collector cannot be held off");
    const KernelEntry *entry = find_following(request, marshal);
    RuntimeArgument *arguments = entry ? marshal_arguments(marshal) : NULL;
    if (!arguments)
        return false;
    /* A fault would leave its mark in a device buffer, and a wait might outlast any hold. */
    if (marshal->used_shim || entry->kernel->may_wait || !has_many(marshal->plan))
        return diag_fail(marshal->diag, DIAG_REFERENCE, NULL, "the loop needs tables");
    *launched = entry->kernel;
    return run(request, entry, arguments, marshal->diag);
}

/* A launch may run code of the user's, which may launch too, so a record is not kept across one. */
static void note_failure(FollowingTable *following, uint64_t key)
{
    FollowingRecord *record = following_find(following, key);
    if (record)
        following_note_failure(record);
}

/* Whatever stopped a kernel that follows references, the call is made again with tables; unless it
 * has left changes, as when another thread replaced an object after the checks had run. */
static bool recover(const Request *request, Marshal *marshal, uint64_t key, Kernel *launched)
{
    FollowingTable *following = &request->executor->following;
    DiagCode code = marshal->diag->code;
    if (code == DIAG_CANCELLED && !launched)
        following->awaited = key;
    if (code == DIAG_CANCELLED || marshal->hold.left_changes)
        return false;
    if (request->body->watch)
        request->body->watch->done = 0;
    if (!launch_with_tables(request, marshal))
        return false;
    note_failure(following, key);
    if (launched && code == DIAG_FAULT) /* it may have met a new class */
        store_retire(launched);
    return true;
}

static bool launch_measured(const Request *request, Marshal *marshal, uint64_t key, bool follows)
{
    Executor *executor = request->executor;
    uint64_t start_ns = clock_now_ns();
    Kernel *launched = NULL;
    if (follows && !launch_following(request, marshal, &launched))
        return recover(request, marshal, key, launched);
    if (!follows && !launch_with_tables(request, marshal))
        return false;
    FollowingRecord *record = following_find(&executor->following, key);
    if (record)
        following_learn(record, follows, request->count, clock_now_ns() - start_ns,
                        runtime_last_times(executor->device));
    return true;
}

static bool launch(Request *request, Marshal *marshal)
{
    FollowingTable *following = &request->executor->following;
    if (!open_body(marshal, request->body, &request->identity))
        return false;
    if (request->body->dry_run) {
        /* In a strict executor only a dry run compiles. */
        if (following->awaited && !find_following(request, marshal))
            note_failure(following, following->awaited);
        following->awaited = 0;
        return launch_with_tables(request, marshal);
    }
    marshal->first = request->first;
    marshal->count = request->count;
    /* Only tables show whether the loop reaches an array that a GPU keeps. */
    if (request->executor->info.backend != RUNTIME_CPU || !marshal->hold.run || runtime_keeps_any())
        return launch_with_tables(request, marshal);
    uint64_t key = following_key(request->body->domain, request->identity.method, request->count);
    FollowingRecord *record = following_find(following, key);
    if (record)
        return launch_measured(request, marshal, key,
                               following_is_better(following, record, request->count));
    if (!launch_with_tables(request, marshal))
        return false;
    if (has_many(marshal->plan))
        following_add(following, key);
    return true;
}

bool executor_launch(Executor *executor, const ExecutorBody *body, int64_t first, int64_t count,
                     Diag *diag)
{
    uint64_t start_ns = clock_now_ns();
    uint64_t captured_ns = 0;
    Marshal marshal;
    if (!marshal_begin(&marshal, &executor->host, &executor->workspace, diag))
        return false;
    marshal.device = executor->device;
    marshal.is_strict = executor->is_strict;
    marshal.postpones = executor->is_strict && !body->dry_run;
    if (executor->depth++ == 0)
        kernel_table_sweep(&executor->kernels);
    ClrAnswerer *outer = coreclr_use(executor->host.answerer);
    Request request = {executor, body, .first = first, .count = count, .captured_ns = &captured_ns};
    bool launched = launch(&request, &marshal);
    if (!launched && !body->omits_lines)
        source_lines_add_to_fault(executor->host.metadata, diag);
    coreclr_use(outer);
    executor->depth--;
    uint64_t import_ns = marshal.import_ns;
    marshal_end(&marshal, &executor->workspace);
    if (captured_ns)
        runtime_note_call(
            executor->device,
            (RuntimeCallTimes){clock_now_ns() - start_ns,
                               size_max(captured_ns - start_ns, import_ns) - import_ns, import_ns});
    return launched;
}

bool executor_find_line(const Executor *executor, CilMethodId method, char place[DIAG_NAME_BYTES])
{
    enum { PROLOGUE_BYTES = 64 }; /* where a compiler may put code that has no line */
    ClrAnswerer *outer = coreclr_use(executor->host.answerer);
    Site site = {.origin = method};
    while (site.il_offset < PROLOGUE_BYTES &&
           !source_lines_place(executor->host.metadata, &site, place))
        site.il_offset += 4;
    coreclr_use(outer);
    return site.il_offset < PROLOGUE_BYTES;
}

Kernel *executor_compile(const Host *host, const ExecutorBody *body, Diag *diag)
{
    Marshal marshal;
    MarshalWorkspace workspace = {0};
    if (!marshal_begin(&marshal, host, &workspace, diag))
        return NULL;
    marshal.assumes_initialised = true;
    KernelTable table = {0};
    CilCase identity;
    const KernelEntry *entry = open_body(&marshal, body, &identity)
                                   ? kernel_table_find(&table, &marshal, body->domain, &identity)
                                   : NULL;
    Kernel *kernel = entry ? kernel_hold(entry->kernel) : NULL;
    kernel_table_release(&table);
    marshal_end(&marshal, &workspace);
    marshal_release(host, &workspace);
    return kernel;
}
