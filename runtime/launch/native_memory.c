#include "runtime/launch/native_memory.h"

#include "ir/native_memory.h"
#include "ir/os/threads.h"
#include "ir/support/sizes.h"
#include "runtime/kernel/group_variants.h"
#include "runtime/launch/reach.h"

#include <stdlib.h>

enum { LEAST_PAGE_BYTES = 4096 };

struct NativeBlock {
    uintptr_t begin, end;
    NativeBlock *next;
};

static OsMutex blocks_lock = OS_MUTEX;
static NativeBlock *blocks;

NativeBlock *native_declare(RuntimeStorage storage, Diag *diag)
{
    NativeBlock *block = host_allocate_zeroed(1, sizeof *block, diag);
    if (!block)
        return NULL;
    uintptr_t begin = (uintptr_t)storage.address;
    os_lock(&blocks_lock);
    *block = (NativeBlock){begin, begin + storage.size_bytes, blocks};
    blocks = block;
    os_unlock(&blocks_lock);
    return block;
}

void native_withdraw(NativeBlock *block)
{
    os_lock(&blocks_lock);
    NativeBlock **link = &blocks;
    while (*link != block)
        link = &(*link)->next;
    *link = block->next;
    os_unlock(&blocks_lock);
    free(block);
}

/* The hull of the blocks that the address is in or just past; empty if there are none. */
static IrInterval find_declared(uintptr_t address)
{
    uintptr_t begin = OS_ADDRESS_END, end = 0;
    os_lock(&blocks_lock);
    for (const NativeBlock *block = blocks; block; block = block->next) {
        if (block->begin <= address && address <= block->end) {
            begin = size_min(begin, block->begin);
            end = size_max(end, size_min(block->end, OS_ADDRESS_END));
        }
    }
    os_unlock(&blocks_lock);
    return (IrInterval){(int64_t)begin, (int64_t)end};
}

bool native_visit_mappings(RuntimeStorage storage, OsMappingVisitor *visit, void *state, Diag *diag)
{
    uintptr_t begin = (uintptr_t)storage.address;
    return os_visit_mappings(begin, begin + storage.size_bytes, visit, state) ||
           diag_fail(diag, DIAG_HOST, NULL,
                     "a loop that uses a pointer needs /proc/self/maps, which cannot be read");
}

static void count_bytes(void *size_bytes, OsMapping mapping)
{
    *(size_t *)size_bytes += mapping.end - mapping.begin;
}

/* Copying whatever happens to be mapped in so large a range would be right, but might take long. */
static bool check_bounded(const RuntimeProgram *program, uint32_t index, uintptr_t address,
                          const RuntimeArgument *argument, Diag *diag)
{
    if (!program->device->backend->queue || argument->storage.size_bytes < REACH_VAST_BYTES)
        return true;
    size_t mapped_bytes = 0;
    if (!native_visit_mappings(argument->storage, count_bytes, &mapped_bytes, diag))
        return false;
    return mapped_bytes == argument->storage.size_bytes ||
           diag_fail(diag, address ? DIAG_UNBOUNDED : DIAG_REFERENCE, NULL,
                     "A GPU cannot tell how much memory the loop reaches through %s",
                     program->module->parameters.items[index].name);
}

static int64_t clamp(int64_t number, IrInterval limits)
{
    number = number < limits.low ? limits.low : number;
    return number > limits.high ? limits.high : number;
}

/* `touched` counts from OS_ADDRESS_END before the pointer. Says whether a length was declared. */
static bool cut(RuntimeArgument *argument, IrByteRange touched)
{
    int64_t address = (int64_t)(uintptr_t)argument->storage.address;
    IrInterval limits = find_declared((uintptr_t)address);
    bool is_declared = address && limits.low <= limits.high;
    if (!is_declared)
        limits = (IrInterval){OS_LOWEST_ADDRESS, OS_ADDRESS_END};
    int64_t origin = address - (int64_t)OS_ADDRESS_END;
    int64_t begin = clamp(origin + (int64_t)touched.begin, limits);
    int64_t end = clamp(origin + (int64_t)touched.end, limits);
    bool is_null = address && address < (int64_t)OS_LOWEST_ADDRESS; /* the kernel faults first */
    if (begin >= end || is_null) {
        argument[0] = argument[1] = (RuntimeArgument){0};
        return is_declared;
    }
    begin -= (begin - address) & (IR_LEAD_UNIT_BYTES - 1);
    int64_t lead = (address - begin) / IR_LEAD_UNIT_BYTES;
    bool is_sure = is_declared && begin / LEAST_PAGE_BYTES >= limits.low / LEAST_PAGE_BYTES;
    argument[0] = (RuntimeArgument){.storage = {(void *)(uintptr_t)begin, (size_t)(end - begin)},
                                    .memory = is_sure ? RUNTIME_DECLARED : RUNTIME_UNSURE};
    argument[1] = (RuntimeArgument){lead, lead};
    return is_declared;
}

/* A GPU would refuse such a pointer, and the CPU would be slow to prepare for undoing its writes.
 */
static bool needs_scan(const RuntimeProgram *program, const RuntimeArgument *arguments,
                       IrVerdict verdict)
{
    for (uint32_t index = 0; index < program->module->parameters.count; index++) {
        const IrAccess *access = &verdict.accesses[index];
        if (arguments[index].memory != RUNTIME_POINTER)
            continue;
        IrByteRange range = program->device->backend->queue ? footprint_touched(access)
                            : verdict.holds                 ? (IrByteRange){0}
                                                            : access->written;
        if (range.end - range.begin < REACH_VAST_BYTES)
            continue;
        IrInterval declared = find_declared((uintptr_t)arguments[index].storage.address);
        if (declared.low > declared.high)
            return true;
    }
    return false;
}

static const IrAccess *find_reach(RuntimeProgram *program, const RuntimeArgument *arguments,
                                  int64_t first, int64_t count, Diag *diag)
{
    IrInterval iterations = {first, first + (count - 1)};
    IrVerdict verdict;
    if (!reach_evaluate(program, arguments, iterations, &verdict, diag))
        return NULL;
    if (!needs_scan(program, arguments, verdict))
        return verdict.accesses;
    return runtime_fetch(program->device, RUNTIME_ALL_MEMORY, diag)
               ? reach_scan(program, arguments, iterations, verdict.accesses, diag)
               : NULL;
}

bool native_bound_pointers(RuntimeProgram *program, RuntimeArgument *arguments, int64_t first,
                           int64_t count, Diag *diag)
{
    uint32_t parameter_count = program->module->parameters.count;
    const IrAccess *accesses = NULL;
    for (uint32_t index = 0; index < parameter_count; index++) {
        if (arguments[index].memory != RUNTIME_POINTER)
            continue;
        if (!accesses && program->is_grouped)
            program = group_variants_select(program, arguments, diag);
        if (!accesses && program)
            accesses = find_reach(program, arguments, first, count, diag);
        if (!accesses)
            return false;
        uintptr_t address = (uintptr_t)arguments[index].storage.address;
        bool is_declared = cut(&arguments[index], footprint_touched(&accesses[index]));
        if (!is_declared && !check_bounded(program, index, address, &arguments[index], diag))
            return false;
    }
    return true;
}
