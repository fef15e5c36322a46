#include "runtime/kernel/sized_variants.h"

#include "ir/analysis/waits.h"
#include "ir/lower/capacities.h"
#include "ir/support/sizes.h"
#include "runtime/kernel/specialised.h"
#include "runtime/launch/checkpoint.h"
#include "runtime/launch/launch.h"
#include "runtime/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    VARIANT_LIMIT = 16,
    LEAST_BYTES = 64,
    FIRST_GUESS_BYTES = 256,
    GROWTH = 4 /* of a slot that was too small, beyond what was seen to be needed */
};

/* A greater bound is likely to be far more than any iteration needs. */
#define TRUSTED_BYTES MIB(1)

/* Offsets in a frame have 32 bits. */
#define SLOT_LIMIT_BYTES MIB(1024)
#define TOTAL_LIMIT_BYTES MIB(3072)

typedef struct Sizes {
    SpecialisedList list; /* by the capacities */
    bool may_wait;
    uint64_t *wanted;   /* by slot: the capacities for the launch in progress */
    uint64_t learned[]; /* by slot: from the launches that found it too small; then `wanted` */
} Sizes;

void sized_variants_destroy(Sizes *sizes)
{
    if (sizes)
        specialised_trim(&sizes->list, 0);
    free(sizes);
}

static RuntimeProgram *create_program(const RuntimeProgram *general, const uint64_t *capacities,
                                      Diag *diag)
{
    IrModule *module = ir_module_clone(general->module, diag);
    return program_derive(general,
                          ir_transform(module, ir_set_capacities, (void *)capacities, diag), diag);
}

static Sizes *create_sizes(const RuntimeProgram *program, Diag *diag)
{
    size_t count = program->variable_slot_count;
    Sizes *sizes = host_allocate_zeroed(1, sizeof *sizes + (2 * count * sizeof(uint64_t)), diag);
    if (sizes && ir_find_waits(program->module, false, &sizes->may_wait, diag)) {
        sizes->list =
            (SpecialisedList){create_program, program->variable_slot_count, VARIANT_LIMIT};
        sizes->wanted = sizes->learned + count;
        return sizes;
    }
    free(sizes);
    return NULL;
}

/* Powers of two, so that few variants serve all sizes. */
static uint64_t capacity_for(uint64_t size_bytes)
{
    size_bytes = size_min(size_max(size_bytes, LEAST_BYTES), SLOT_LIMIT_BYTES);
    return 2 * size_power_below(size_bytes - 1);
}

static uint64_t choose_capacity(IrInterval needed, uint64_t learned_bytes)
{
    if (needed.low > needed.high)
        return LEAST_BYTES;
    uint64_t most = needed.low < 0 ? UINT64_MAX : (uint64_t)needed.high;
    if (most <= TRUSTED_BYTES)
        return capacity_for(most);
    /* The allocation may never be reached, so even its least size is no reason to fail. */
    uint64_t least = (uint64_t)needed.low <= SLOT_LIMIT_BYTES ? (uint64_t)needed.low : 0;
    return capacity_for(
        size_min(most, size_max(size_max(least, learned_bytes), FIRST_GUESS_BYTES)));
}

/* An iteration that stopped for room while it held a lock would leave the others waiting. */
static bool choose_capacities(const RuntimeProgram *program, Diag *diag)
{
    Sizes *sizes = program->sizes;
    uint64_t total_bytes = 0;
    for (uint32_t slot = 0; slot < program->variable_slot_count; slot++) {
        IrInterval needed = ir_guard_reserved_bytes(program->guard, slot);
        sizes->wanted[slot] = choose_capacity(needed, sizes->learned[slot]);
        total_bytes += sizes->wanted[slot];
        if (sizes->may_wait && needed.low <= needed.high &&
            (needed.low < 0 || (uint64_t)needed.high > sizes->wanted[slot]))
            return diag_fail(diag, DIAG_ALLOCATION, NULL,
                             "A kernel whose iterations may wait for each other cannot allocate "
                             "an array whose size has no bound, as %s does",
                             program->module->name);
    }
    if (total_bytes <= TOTAL_LIMIT_BYTES)
        return true;
    memset(sizes->learned, 0, program->variable_slot_count * sizeof *sizes->learned);
    return diag_fail(diag, DIAG_LIMIT, NULL,
                     "A kernel cannot have more than %" PRIu64
                     " MiB of arrays in one iteration, as %s does",
                     TOTAL_LIMIT_BYTES / MIB(1), program->module->name);
}

RuntimeProgram *sized_variants_select(RuntimeProgram *program, const RuntimeArgument *arguments,
                                      int64_t first, int64_t count, Diag *diag)
{
    if (!program->sizes)
        program->sizes = create_sizes(program, diag);
    Sizes *sizes = program->sizes;
    if (!sizes || !launch_read_arguments(program, arguments, diag))
        return NULL;
    ir_guard_evaluate(program->guard, program->intervals, first, first + (count - 1));
    return choose_capacities(program, diag)
               ? specialised_select(&sizes->list, program, sizes->wanted, diag)
               : NULL;
}

/* Whether the failure says that a slot was too small, and the next launch will have more room. */
static bool learn(const RuntimeProgram *program, Diag *diag)
{
    Sizes *sizes = program->sizes;
    const uint64_t *capacities = sizes->list.latest->key;
    uint32_t count = program->variable_slot_count, slot = 0;
    while (slot < count && !(diag->code == DIAG_FAULT && diag->origin == &capacities[slot]))
        slot++;
    if (slot == count)
        return false;
    uint64_t needed_bytes = (uint64_t)diag->index;
    if (needed_bytes > SLOT_LIMIT_BYTES)
        return diag_fail(diag, DIAG_LIMIT, diag->site,
                         "A kernel cannot allocate more than %" PRIu64
                         " MiB at one place in one iteration",
                         SLOT_LIMIT_BYTES / MIB(1));
    uint64_t room_bytes = needed_bytes * (needed_bytes > TRUSTED_BYTES ? 1 : GROWTH);
    sizes->learned[slot] = room_bytes;
    /* Arrays of one loop tend to grow together, and each new guess costs a compilation. */
    for (uint32_t other = 0; other < count; other++)
        sizes->learned[other] = size_max(sizes->learned[other], size_min(room_bytes, KIB(4)));
    return true;
}

bool sized_variants_launch(RuntimeProgram *program, RuntimeArgument *arguments, int64_t first,
                           int64_t count, RuntimeWatch *watch, Diag *diag)
{
    RunRecord spent = {0};
    for (;;) {
        RuntimeProgram *sized = sized_variants_select(program, arguments, first, count, diag);
        if (!sized)
            return false;
        RuntimeCheckpoint checkpoint = {0};
        bool is_ready = runtime_checkpoint_take(&checkpoint, sized, arguments, first, count, diag);
        bool ran = is_ready && runtime_launch_watched(sized, arguments, first, count, watch, diag);
        bool repeats = is_ready && !ran && learn(program, diag) &&
                       runtime_checkpoint_restore(&checkpoint, diag);
        runtime_checkpoint_release(&checkpoint);
        report_add(&program->device->run, &spent);
        if (!repeats)
            return ran;
        spent = program->device->run;
        diag->code = DIAG_NONE;
        if (watch)
            watch->done = 0;
    }
}
