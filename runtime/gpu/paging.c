/* The first round has no pages, so each iteration stops at its first access and names the page.
 * Each later one starts afresh with all that were named, until none is missed. A round that misses
 * is a fault, and so changes nothing. */
#include "runtime/gpu/paging.h"

#include "ir/lower/pages.h"
#include "ir/support/sizes.h"
#include "runtime/keep/kept_launch.h"
#include "runtime/kernel/specialised.h"
#include "runtime/support/backoff.h"

#include <stdlib.h>
#include <string.h>

/* Costs are in bytes moved. */
#define LEAST_RANGE_BYTES MIB(1)
#define ROUND_BYTES KIB(256) /* for its waits */

/* A key must fit its entry. */
#define STORAGE_LIMIT_BYTES ((uint64_t)1 << (63 - IR_PAGE_SLOT_BITS))

enum {
    PAGE_COST_BYTES = 3 * IR_PAGE_BYTES, /* both ways, with its entries and its key */
    SPARSENESS = 4,                      /* of a range, beyond a page for each iteration */
    ROUND_LIMIT = 8,
    VARIANT_LIMIT = 4
};

typedef struct Paging {
    uint64_t asked, pageable; /* the latest candidates, and those of them that can be paged */
    SpecialisedList programs; /* by the paged parameters */
    Backoff backoff;          /* from launches that want too many rounds */
    RuntimeArgument arguments[];
} Paging;

void paging_destroy(Paging *paging)
{
    if (paging)
        specialised_trim(&paging->programs, 0);
    free(paging);
}

static uint64_t size_of(IrByteRange range)
{
    return range_is_empty(range) ? 0 : range.end - range.begin;
}

/* What the parameter moves if it is not paged. */
static uint64_t moved_bytes(const Launch *launch, uint32_t parameter)
{
    const RuntimeArgument *argument = &launch->call.arguments[parameter];
    const IrAccess *access = &launch->call.accesses[parameter];
    IrParameterKind kind = launch->call.module->parameters.items[parameter].kind;
    if (kind == IR_PARAMETER_ROWS)
        return 2 * runtime_outline(argument->rows).hull.size_bytes;
    if (kind != IR_PARAMETER_BUFFER)
        return argument->storage.size_bytes;
    if (argument->resident || kept_includes(launch->program->device, argument->storage))
        return 0;
    return size_of(footprint_touched(access)) + size_of(access->written);
}

/* A device that shares the host's memory copies only what it may have to take back. */
static bool is_candidate(const Launch *launch, uint32_t parameter)
{
    const RuntimeArgument *argument = &launch->call.arguments[parameter];
    const IrAccess *access = &launch->call.accesses[parameter];
    uint64_t size_bytes = size_of(footprint_touched(access));
    return launch->call.module->parameters.items[parameter].kind == IR_PARAMETER_BUFFER &&
           size_bytes >= LEAST_RANGE_BYTES &&
           size_bytes / PAGE_COST_BYTES / SPARSENESS >= launch->count && !access->owned &&
           argument->memory == RUNTIME_OBJECT &&
           (uintptr_t)argument->storage.address % PLAN_HOST_ALIGNMENT == 0 &&
           argument->storage.size_bytes < STORAGE_LIMIT_BYTES && moved_bytes(launch, parameter) &&
           (!launch->program->device->traits.shares_host_memory ||
            (argument->written && launch_may_stop(launch)));
}

/* A round that misses would leave its writes in a buffer. */
static uint64_t find_candidates(const Launch *launch)
{
    const RuntimeProgram *program = launch->program;
    uint32_t count = program->module->parameters.count;
    if (program->group_size || program->is_large || launch->watch || count > IR_PAGEABLE_LIMIT ||
        (launch->layout & (LAYOUT_DISTINCT | LAYOUT_UNALIGNED)) != LAYOUT_DISTINCT ||
        launch->count > (1 << IR_PAGE_SLOT_BITS) / ROUND_LIMIT)
        return 0;
    uint64_t candidates = 0;
    for (uint32_t index = 0; index < count; index++) {
        if (footprint_resident(&launch->call, index) && launch->call.arguments[index].written)
            return 0;
        candidates |= (uint64_t)is_candidate(launch, index) << index;
    }
    return candidates;
}

static RuntimeProgram *create_program(const RuntimeProgram *general, const uint64_t *paged,
                                      Diag *diag)
{
    return program_derive(general, ir_page(general->module, *paged, diag), diag);
}

static bool find_pageable(RuntimeProgram *program, uint64_t candidates, Diag *diag)
{
    size_t count = program->module->parameters.count + IR_PAGING_PARAMETERS;
    if (!program->paging) {
        program->paging =
            host_allocate_zeroed(1, sizeof(Paging) + (count * sizeof(RuntimeArgument)), diag);
        if (!program->paging)
            return false;
        program->paging->programs = (SpecialisedList){create_program, 1, VARIANT_LIMIT};
    }
    Paging *paging = program->paging;
    uint64_t pageable = candidates;
    if (paging->asked == candidates)
        return true;
    if (!ir_find_pageable(program->module, &pageable, diag))
        return false;
    paging->asked = candidates;
    paging->pageable = pageable;
    return true;
}

/* Rounds may cost half of what paging saves. Round n has at most n - 1 pages for each iteration. */
static uint32_t affordable_rounds(const Launch *launch, uint64_t paged)
{
    uint64_t saved_bytes = 0, round_bytes = ROUND_BYTES, spent_bytes = 0;
    for (uint32_t index = 0; index < launch->call.module->parameters.count; index++)
        *((paged >> index) & 1 ? &saved_bytes : &round_bytes) += moved_bytes(launch, index);
    uint32_t rounds = 0;
    for (; rounds < ROUND_LIMIT; rounds++) {
        spent_bytes += round_bytes + (rounds * launch->count * PAGE_COST_BYTES);
        if (spent_bytes > saved_bytes / 2)
            break;
    }
    return rounds;
}

static bool run_round(const Launch *launch, RuntimeProgram *program, Diag *diag)
{
    RuntimeDevice *device = program->device;
    RuntimeArgument *arguments = launch->program->paging->arguments;
    Launch round = *launch;
    if (!page_table_bind(&device->pages, arguments,
                         arguments + launch->call.module->parameters.count, diag) ||
        !launch_judge(&round, program, arguments, diag) || !device_enter(device, diag))
        return false;
    bool ran = launch_on_queue(&round, diag);
    device_leave(device);
    return ran;
}

static bool add_wanted(const Launch *launch, RuntimeBuffer *wanted, Diag *diag)
{
    RuntimeDevice *device = launch->program->device;
    uint64_t *keys = page_table_reserve(&device->pages, launch->count, diag);
    if (!keys || !runtime_buffer_read(wanted, 0, keys, wanted->size_bytes, diag))
        return false;
    device->run.downloaded_bytes += wanted->size_bytes;
    page_table_add(&device->pages, launch->count, launch->call.arguments,
                   launch->program->paging->pageable);
    return true;
}

static bool run_rounds(const Launch *launch, RuntimeProgram *program, RuntimeBuffer *wanted,
                       uint32_t rounds, bool *ran, Diag *diag)
{
    uint32_t count = launch->call.module->parameters.count;
    RuntimeArgument *arguments = launch->program->paging->arguments;
    memcpy(arguments, launch->call.arguments, count * sizeof *arguments);
    arguments[count + IR_PAGING_WANTED] = (RuntimeArgument){.resident = wanted};
    arguments[count + IR_PAGING_FIRST] = (RuntimeArgument){launch->first, launch->first};
    program->device->pages.page_count = 0;
    while (!run_round(launch, program, diag)) {
        if (diag->code != DIAG_FAULT || diag->origin != &ir_page_miss)
            return false;
        diag->code = DIAG_NONE;
        if (--rounds == 0)
            return true;
        if (!add_wanted(launch, wanted, diag))
            return false;
    }
    page_table_commit(&program->device->pages);
    return *ran = true;
}

bool paging_launch(const Launch *launch, bool *ran, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    uint64_t candidates = find_candidates(launch);
    if (!candidates)
        return true;
    if (!find_pageable(program, candidates, diag))
        return false;
    Paging *paging = program->paging;
    uint32_t rounds = affordable_rounds(launch, paging->pageable);
    if (rounds <= (uint32_t)__builtin_popcountll(paging->pageable) ||
        backoff_skips(&paging->backoff))
        return true;
    RuntimeProgram *paged = specialised_select(&paging->programs, program, &paging->pageable, diag);
    RuntimeBuffer *wanted =
        paged ? runtime_buffer_create(program->device, launch->count * sizeof(uint64_t), diag)
              : NULL;
    bool succeeded = wanted && run_rounds(launch, paged, wanted, rounds, ran, diag);
    runtime_buffer_destroy(wanted);
    if (succeeded)
        backoff_note(&paging->backoff, *ran);
    return succeeded;
}
