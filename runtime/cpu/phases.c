/* A group runs in rounds. In each, the items that wait for their warps go on, or if there are none,
 * those that wait at a barrier. A phase is called for each run of neighbours that are in the same
 * state, which is nearly always the whole group. */
#include "runtime/cpu/phases.h"

#include "ir/group/phases.h"
#include "ir/os/threads.h"
#include "ir/support/sizes.h"
#include "runtime/cpu/warps.h"
#include "runtime/kernel/compile.h"

#include <stdlib.h>
#include <string.h>

enum { NO_PARAMETER = -1 };

typedef struct Phase {
    IrPhase plan;
    NativeKernel *code;
} Phase;

/* An extent of the grid. */
typedef struct GridExtent {
    int64_t parameter, constant;
} GridExtent;

typedef struct PhasedKernel {
    IrPhases plan; /* without its items */
    GridExtent grid[IR_GROUP_AXES];
    Phase phases[];
} PhasedKernel;

/* One thread's memory for the group that it is running. */
typedef struct Team {
    const PhasedKernel *kernel;
    uint64_t *block;
    uint64_t *own; /* the words of the block that follow the kernel's parameters */
    uint8_t *shared, *columns;
    uint32_t *sending, *sent, *received; /* the first two change places in each round */
    IrFaultRecord *fault;
} Team;

typedef struct PhasedLaunch {
    const uint64_t *block;
    Team reserve; /* made before any group runs, so that a launch cannot fail half done */
    OsMutex reserve_lock;
} PhasedLaunch;

/* Where the entries from `begin` on stop being equal. */
static uint32_t end_of_run(const Team *team, IrColumn column, uint32_t begin, uint32_t end)
{
    size_t step = column.entry_bytes;
    const uint8_t *first = team->columns + column.offset_bytes + (begin * step);
    /* After the first cache line, whole lines are compared, which keeps the loads aligned. */
    size_t size_bytes = (end - begin) * step;
    size_t head_bytes = size_min(size_bytes, IR_CACHE_LINE_BYTES);
    if (memcmp(first, first + step, head_bytes - step) == 0 &&
        memcmp(first, first + head_bytes, size_bytes - head_bytes) == 0)
        return end;
    const uint32_t *words = (const uint32_t *)first;
    size_t stride = step / sizeof *words;
    size_t word = 0;
    while (words[word] == words[word + stride])
        word++;
    return begin + 1 + (uint32_t)(word / stride);
}

static bool run_items(const Team *team, const Phase *phase, uint32_t begin, uint32_t end)
{
    const IrPhases *plan = &team->kernel->plan;
    int64_t start = (int64_t)team->own[IR_PHASE_GROUP_START];
    uint32_t length = plan->row_length;
    if (!length) {
        phase->code->entry(start + begin, end - begin, team->fault, team->block, 0);
        return !team->fault->fault;
    }
    uint32_t row = begin / length;
    team->own[IR_PHASE_ROW_Y] = row % plan->geometry.sizes[1];
    team->own[IR_PHASE_ROW_Z] = row / plan->geometry.sizes[1];
    for (uint32_t row_start = row * length; begin < end; begin = row_start += length) {
        team->own[IR_PHASE_ROW_START] = (uint64_t)start + row_start;
        int64_t count = (int64_t)size_min(end, row_start + length) - begin;
        phase->code->entry(start + begin, count, team->fault, team->block, 0);
        if (team->fault->fault)
            return false;
        if (++team->own[IR_PHASE_ROW_Y] == plan->geometry.sizes[1]) {
            team->own[IR_PHASE_ROW_Y] = 0;
            team->own[IR_PHASE_ROW_Z]++;
        }
    }
    return true;
}

static bool run_phase(const Team *team, const Phase *phase, uint32_t begin, uint32_t end)
{
    for (uint32_t stop = end; begin < end; begin = stop, stop = end) {
        for (uint32_t k = 0; k < phase->plan.uniform_count; k++) {
            IrColumn column = phase->plan.uniforms[k];
            const uint8_t *entries = team->columns + column.offset_bytes;
            team->own[IR_PHASE_UNIFORMS + k] = column.entry_bytes == sizeof(uint64_t)
                                                   ? ((const uint64_t *)entries)[begin]
                                                   : ((const uint32_t *)entries)[begin];
            stop = end_of_run(team, column, begin, stop);
        }
        if (!run_items(team, phase, begin, stop))
            return false;
    }
    return true;
}

static const int32_t *next_phases(const Team *team)
{
    return (const int32_t *)team->columns;
}

static uint32_t end_of_state(const Team *team, uint32_t begin)
{
    return end_of_run(team, (IrColumn){0, sizeof(int32_t)}, begin,
                      team->kernel->plan.geometry.size);
}

static void count_votes(const Team *team)
{
    const int32_t *next = next_phases(team);
    uint32_t size = team->kernel->plan.geometry.size;
    uint32_t lanes = IR_PROCESSOR_WARP_SIZE;
    for (uint32_t first = 0; first < size; first += lanes) {
        uint32_t end = (uint32_t)size_min(first + lanes, size);
        uint32_t votes = 0;
        for (uint32_t item = first; item < end; item++) {
            uint32_t votes_now = next[item] != IR_PHASE_DONE &&
                                 team->kernel->phases[next[item]].plan.wait == IR_WAIT_FOR_BALLOT;
            votes |= (team->sent[item] & votes_now) << (item - first);
        }
        for (uint32_t item = first; item < end; item++)
            team->received[item] = votes;
    }
}

static void shuffle(const Team *team, const Phase *phase, uint32_t begin, uint32_t end)
{
    size_t column = ir_phase_lanes(&team->kernel->plan);
    uint32_t first = begin - (begin % IR_PROCESSOR_WARP_SIZE);
    uint32_t warps = (uint32_t)size_divide_up(end - first, IR_PROCESSOR_WARP_SIZE);
    const uint32_t *sources = team->sent + (phase->plan.word_count * column) + first;
    for (size_t at = first; at < phase->plan.word_count * column; at += column)
        warps_shuffle(team->received + at, team->sent + at, sources, warps);
}

/* A bit for each IrWait that some item is at; also gives the end of the first run. */
static unsigned find_waits(const Team *team, uint32_t *first_end)
{
    unsigned waits = 0;
    for (uint32_t begin = 0, end = 0; begin < team->kernel->plan.geometry.size; begin = end) {
        int32_t next = next_phases(team)[begin];
        end = end_of_state(team, begin);
        if (!begin)
            *first_end = end;
        if (next != IR_PHASE_DONE)
            waits |= 1U << team->kernel->phases[next].plan.wait;
    }
    return waits;
}

/* False when the group has ended or faulted. */
static bool run_round(Team *team)
{
    uint32_t end = 0;
    unsigned waits = find_waits(team, &end);
    bool for_warps = waits & ~(1U << IR_WAIT_FOR_GROUP);
    uint32_t *sent = team->sending;
    team->sending = team->sent;
    team->sent = sent;
    team->own[IR_PHASE_SENT] = (uintptr_t)team->sending;
    if (waits & 1U << IR_WAIT_FOR_BALLOT)
        count_votes(team);
    for (uint32_t begin = 0; waits && begin < team->kernel->plan.geometry.size; begin = end) {
        int32_t next = next_phases(team)[begin];
        end = begin ? end_of_state(team, begin) : end;
        if (next == IR_PHASE_DONE)
            continue;
        const Phase *phase = &team->kernel->phases[next];
        if (phase->plan.wait == IR_WAIT_FOR_SHUFFLE)
            shuffle(team, phase, begin, end);
        if ((phase->plan.wait != IR_WAIT_FOR_GROUP) == for_warps &&
            !run_phase(team, phase, begin, end))
            return false;
    }
    return waits != 0;
}

static void run_group(Team *team, uint32_t number)
{
    const PhasedKernel *kernel = team->kernel;
    team->own[IR_PHASE_GROUP_START] = (uint64_t)number * kernel->plan.geometry.size;
    for (uint32_t axis = 0; axis < IR_GROUP_AXES; axis++) {
        GridExtent extent = kernel->grid[axis];
        uint32_t count = extent.parameter == NO_PARAMETER ? (uint32_t)extent.constant
                                                          : (uint32_t)team->block[extent.parameter];
        team->own[IR_PHASE_GROUP_X + axis] = number % count;
        number /= count;
    }
    memset(team->shared, 0, kernel->plan.geometry.zeroed_bytes);
    if (run_items(team, &kernel->phases[0], 0, kernel->plan.geometry.size) &&
        kernel->plan.count > 1)
        while (run_round(team))
            ;
}

static uint8_t *take(uint8_t **memory, uint64_t size_bytes)
{
    uint8_t *taken = *memory;
    *memory += size_round_up(size_bytes, IR_CACHE_LINE_BYTES);
    return taken;
}

/* The block starts the memory, and frees it. */
static bool create_team(Team *team, const uint64_t *arguments)
{
    enum { PARTS = 7 };
    const IrPhases *plan = &team->kernel->plan;
    uint64_t block_bytes = (plan->first_parameter + IR_PHASE_PARAMETER_COUNT) * sizeof *arguments;
    uint64_t sent_bytes = sizeof(uint32_t) * plan->sent_words * ir_phase_lanes(plan);
    uint64_t zeroed_bytes = block_bytes + plan->geometry.shared_bytes + (3 * sent_bytes) +
                            ((uint64_t)PARTS * IR_CACHE_LINE_BYTES);
    Diag ignored;
    uint8_t *memory = host_allocate(zeroed_bytes + plan->column_bytes + plan->slot_bytes, &ignored);
    if (!memory)
        return false;
    memset(memory, 0, zeroed_bytes);
    team->block =
        memcpy(take(&memory, block_bytes), arguments, plan->first_parameter * sizeof *arguments);
    team->own = team->block + plan->first_parameter;
    team->shared = take(&memory, plan->geometry.shared_bytes);
    team->sending = (uint32_t *)take(&memory, sent_bytes);
    team->sent = (uint32_t *)take(&memory, sent_bytes);
    team->received = (uint32_t *)take(&memory, sent_bytes);
    team->columns = take(&memory, plan->column_bytes);
    team->own[IR_PHASE_SHARED] = (uintptr_t)team->shared;
    team->own[IR_PHASE_SENT] = (uintptr_t)team->sending;
    team->own[IR_PHASE_RECEIVED] = (uintptr_t)team->received;
    team->own[IR_PHASE_COLUMNS] = (uintptr_t)team->columns;
    team->own[IR_PHASE_SLOTS] = (uintptr_t)memory;
    return true;
}

static void run_with_team(Team *team, int64_t first, int64_t count, IrFaultRecord *fault)
{
    team->fault = fault;
    for (int64_t number = first; number < first + count && !fault->fault; number++)
        run_group(team, (uint32_t)number);
}

/* A CodegenEntry whose iterations are groups, and whose block is a PhasedLaunch. */
static void run_groups(int64_t first, int64_t count, IrFaultRecord *fault, const uint64_t *block,
                       int64_t launch_count)
{
    (void)launch_count;
    PhasedLaunch *launch = (PhasedLaunch *)block;
    if (!os_try_lock(&launch->reserve_lock)) {
        Team team = {.kernel = launch->reserve.kernel};
        if (create_team(&team, launch->block)) {
            run_with_team(&team, first, count, fault);
            host_release(team.block);
            return;
        }
        os_lock(&launch->reserve_lock);
    }
    run_with_team(&launch->reserve, first, count, fault);
    os_unlock(&launch->reserve_lock);
}

bool phases_run(NativeKernel *kernel, const uint64_t *block, int64_t first, uint64_t count,
                UndoLog *log, IrFaultRecord *fault, Diag *diag)
{
    PhasedLaunch launch = {block, {.kernel = kernel->phased}, OS_MUTEX};
    if (!create_team(&launch.reserve, block))
        return diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL, "out of host memory for a group's items");
    uint32_t size = kernel->phased->plan.geometry.size;
    bool ran = schedule_run(kernel, (const uint64_t *)&launch, first / size, count / size, log,
                            fault, diag);
    host_release(launch.reserve.block);
    return ran;
}

void phases_destroy(PhasedKernel *phased)
{
    for (uint32_t number = 0; number < phased->plan.count && phased->phases[number].code; number++)
        cpu_backend.unload(NULL, phased->phases[number].code);
    free(phased);
}

static void read_grid(const IrModule *module, GridExtent *grid)
{
    const IrFunction *function = module->functions.items[0];
    for (uint32_t axis = 0; axis < IR_GROUP_AXES; axis++) {
        const IrValue *extent = ir_value(
            function, ir_operand(function, ir_group_launch(module), IR_LAUNCH_GROUPS + axis));
        grid[axis] = (GridExtent){extent->op == IR_PARAMETER ? extent->immediate : NO_PARAMETER,
                                  extent->immediate};
    }
}

static bool compile_phases(RuntimeDevice *device, const IrModule *cut, const IrPhases *plan,
                           const CodegenVariant *variant, NativeKernel *kernel, Diag *diag)
{
    for (uint32_t number = 0; number < plan->count; number++) {
        NativeKernel *code = compile_phase(device, cut, plan, number, variant, diag);
        if (!code)
            return false;
        kernel->phased->phases[number] = (Phase){plan->items[number], code};
        kernel->private_bytes = size_max(kernel->private_bytes, code->private_bytes);
        if (code->lanes.count > kernel->lanes.count)
            kernel->lanes = code->lanes;
    }
    return true;
}

NativeKernel *phases_compile(RuntimeDevice *device, const IrModule *module,
                             const CodegenVariant *variant, Diag *diag)
{
    IrPhases plan;
    IrModule *cut = codegen_lower(module, variant, &plan, diag);
    if (!cut)
        return NULL;
    NativeKernel *kernel = host_allocate_zeroed(1, sizeof *kernel, diag);
    PhasedKernel *phased =
        host_allocate_zeroed(1, sizeof *phased + (plan.count * sizeof(Phase)), diag);
    bool compiled = kernel && phased;
    if (compiled) {
        *kernel = (NativeKernel){.entry = run_groups, .phased = phased};
        phased->plan = plan;
        phased->plan.items = NULL;
        read_grid(module, phased->grid);
        compiled = compile_phases(device, cut, &plan, variant, kernel, diag);
    }
    ir_module_destroy(cut);
    if (compiled)
        return kernel;
    if (phased)
        phases_destroy(phased);
    free(kernel);
    return NULL;
}
