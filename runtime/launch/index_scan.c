#include "runtime/launch/index_scan.h"

#include "ir/os/threads.h"
#include "ir/support/sizes.h"
#include "ir/undo/clamp_indices.h"
#include "runtime/keep/kept_launch.h"
#include "runtime/report.h"
#include "runtime/support/backoff.h"
#include "runtime/support/thread_pool.h"

#include <stdlib.h>
#include <string.h>

enum {
    GRAIN_BYTES = 128 << 10,
    /* In bytes that could be scanned in the same time: */
    COPIED_BYTE_COST = 2,
    LOGGED_WRITE_COST = 64,
    WRITES_OF_A_LOOP = 16,
};

struct IndexScan {
    IrIndexArrays arrays;
    RuntimeProgram *program; /* clamped; NULL if there are none */
    Backoff backoff;         /* from scans that prove nothing */
    uint64_t logged_count;   /* the iterations of the last launch that no scan helped */
    RuntimeArgument arguments[];
};

typedef struct Scanning {
    const uint8_t *bytes;
    IrType type;
    OsMutex lock;
    IrInterval found;
} Scanning;

/* The compiler vectorises these. The bytes need not be aligned. */
#define DEFINE_SCAN(name, Integer)                                                                 \
    __attribute__((target_clones("avx2", "default"))) static IrInterval name(const uint8_t *bytes, \
                                                                             uint64_t size_bytes)  \
    {                                                                                              \
        Integer least;                                                                             \
        memcpy(&least, bytes, sizeof least);                                                       \
        Integer greatest = least;                                                                  \
        for (uint64_t index = 0; index < size_bytes / sizeof least; index++) {                     \
            Integer value;                                                                         \
            memcpy(&value, bytes + (index * sizeof value), sizeof value);                          \
            least = value < least ? value : least;                                                 \
            greatest = value > greatest ? value : greatest;                                        \
        }                                                                                          \
        return (IrInterval){least, greatest};                                                      \
    }
DEFINE_SCAN(scan_8, int8_t)
DEFINE_SCAN(scan_16, int16_t)
DEFINE_SCAN(scan_32, int32_t)
DEFINE_SCAN(scan_64, int64_t)

static bool scan_piece(void *state, uint64_t begin, uint64_t size_bytes)
{
    static IrInterval (*const scans[])(const uint8_t *, uint64_t) = {
        [IR_I8] = scan_8, [IR_I16] = scan_16, [IR_I32] = scan_32, [IR_I64] = scan_64};
    Scanning *scanning = state;
    IrInterval piece = scans[scanning->type](scanning->bytes + begin, size_bytes);
    IrInterval *found = &scanning->found;
    os_lock(&scanning->lock);
    found->low = piece.low < found->low ? piece.low : found->low;
    found->high = piece.high > found->high ? piece.high : found->high;
    os_unlock(&scanning->lock);
    return true;
}

IrInterval index_scan_range(const uint8_t *storage, IrByteRange read, IrType type)
{
    uint64_t unit = ir_type_info[type].size_bytes;
    uint64_t begin = size_round_up(read.begin, unit);
    if (begin + unit > read.end)
        return (IrInterval){0, 0};
    uint64_t size_bytes = (read.end - begin) / unit * unit;
    Scanning scanning = {storage + begin, type, OS_MUTEX, {INT64_MAX, INT64_MIN}};
    if (size_bytes < (uint64_t)2 * GRAIN_BYTES)
        scan_piece(&scanning, 0, size_bytes);
    else
        thread_pool_run(&(Work){
            .task = scan_piece, .state = &scanning, .count = size_bytes, .grain = GRAIN_BYTES});
    return scanning.found;
}

static IrInterval scan_array(const Call *call, IrIndexArray array)
{
    return index_scan_range(call->arguments[array.parameter].storage.address,
                            call->accesses[array.parameter].read, array.type);
}

/* The host may lack its contents, and has none of its writes to undo. */
static bool is_on_device(const Launch *launch, uint32_t parameter)
{
    const RuntimeArgument *argument = &launch->call.arguments[parameter];
    return argument->resident || kept_includes(launch->program->device, argument->storage);
}

/* How much a loop will log is a guess: a write for each iteration, or several if it has a loop. On
 * the CPU a plain store pays each time; other writes, no more often than their range has words.
 * What the last launch saved takes at least a copy. */
static double undo_cost(const IndexScan *scan, const Launch *launch)
{
    const RuntimeProgram *program = launch->program;
    double writes = (double)launch->count * (program->has_loop ? WRITES_OF_A_LOOP : 1);
    double cost = 0;
    for (uint32_t index = 0; index < program->module->parameters.count; index++) {
        const IrAccess *access = &launch->call.accesses[index];
        if (range_is_empty(access->written) || is_on_device(launch, index))
            continue;
        double size_bytes = (double)(access->written.end - access->written.begin);
        double words = size_bytes / sizeof(int32_t);
        bool always_pays =
            program->module->parameters.items[index].kind == IR_PARAMETER_ROWS ||
            (!program->device->backend->queue && !program->alignments[index].atomic_bits);
        cost += access->owned
                    ? COPIED_BYTE_COST * size_bytes
                    : LOGGED_WRITE_COST * (always_pays || writes < words ? writes : words);
    }
    double share = (double)launch->count / (double)size_max(scan->logged_count, 1);
    double known = COPIED_BYTE_COST * share * (double)program->last_logged_bytes;
    return cost > known ? cost : known;
}

static bool is_worthwhile(const IndexScan *scan, const Launch *launch)
{
    uint64_t size_bytes = 0;
    for (uint32_t place = 0; place < scan->arrays.count; place++) {
        uint32_t parameter = scan->arrays.items[place].parameter;
        const IrAccess *access = &launch->call.accesses[parameter];
        const RuntimeArgument *argument = &launch->call.arguments[parameter];
        if (is_on_device(launch, parameter) || argument->memory != RUNTIME_OBJECT ||
            !range_is_empty(access->written))
            return false;
        size_bytes += access->read.end - access->read.begin;
    }
    return (double)size_bytes <= undo_cost(scan, launch);
}

static IndexScan *create_scan(const Launch *launch, Diag *diag)
{
    const RuntimeProgram *program = launch->program;
    size_t count = program->module->parameters.count + (2 * IR_INDEX_ARRAY_LIMIT);
    IndexScan *scan =
        host_allocate_zeroed(1, sizeof *scan + (count * sizeof *scan->arguments), diag);
    if (!scan)
        return NULL;
    IrModule *clamped = NULL;
    if (ir_clamp_indices(program->module, launch->verdict.may_fault, &scan->arrays, &clamped,
                         diag)) {
        scan->program = program_derive(program, clamped, diag);
        if (scan->program || !scan->arrays.count)
            return scan;
    }
    free(scan);
    return NULL;
}

void index_scan_destroy(IndexScan *scan)
{
    if (!scan)
        return;
    runtime_program_destroy(scan->program);
    free(scan);
}

bool index_scan_improve(Launch *launch, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    if (program->is_large)
        return true;
    if (!program->scan)
        program->scan = create_scan(launch, diag);
    IndexScan *scan = program->scan;
    if (!scan || !scan->program)
        return scan != NULL;
    if (!is_worthwhile(scan, launch) || backoff_skips(&scan->backoff)) {
        scan->logged_count = launch->count;
        return true;
    }
    uint32_t count = program->module->parameters.count;
    memcpy(scan->arguments, launch->call.arguments, count * sizeof *scan->arguments);
    for (uint32_t place = 0; place < scan->arrays.count; place++) {
        IrInterval bounds = scan_array(&launch->call, scan->arrays.items[place]);
        scan->arguments[count++] = (RuntimeArgument){bounds.low, bounds.low};
        scan->arguments[count++] = (RuntimeArgument){bounds.high, bounds.high};
    }
    Launch clamped = *launch;
    if (!launch_judge(&clamped, scan->program, scan->arguments, diag))
        return false;
    backoff_note(&scan->backoff, clamped.verdict.holds);
    if (clamped.verdict.holds)
        report_begin(clamped.program, &clamped.verdict);
    else
        scan->logged_count = launch->count;
    /* On the CPU a check costs less than a clamp, unless it is in an inner loop. */
    if (clamped.verdict.holds && !program->has_loop && !program->device->backend->queue)
        launch->is_scanned = true;
    else if (clamped.verdict.holds)
        *launch = clamped;
    return true;
}
