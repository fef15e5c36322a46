/* A plan takes microseconds to make, which is more than a small launch. So it is kept while the
 * verdict stays the same, and found again by a hash of all that it depends on, as when a sweep
 * alternates between two colours. */
#include "runtime/races/remedy.h"

#include "ir/analysis/provenance.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Enough for each step of a large factorisation. A key may be in any way of its set. */
enum { CHOICE_COUNT = 4096, WAY_COUNT = 8 };

static void drop_remedies(Races *races)
{
    while (races->remedy_count) {
        Remedy *remedy = races->remedies[--races->remedy_count];
        runtime_program_destroy(remedy->rewritten);
        for (uint32_t index = 0; index < remedy->plan.inspection_count; index++)
            runtime_program_destroy(remedy->inspectors[index]);
        free(remedy);
    }
}

void races_destroy(Races *races)
{
    if (!races)
        return;
    drop_remedies(races);
    runtime_program_destroy(races->in_order);
    runtime_program_destroy(races->pivot_inspectors[false]);
    runtime_program_destroy(races->pivot_inspectors[true]);
    ir_races_destroy(races->analysis);
    free(races->choices);
    free(races->places);
    free(races->arguments);
    free(races);
}

static Races *create_races(const RuntimeProgram *program, Diag *diag)
{
    Races *races = host_allocate_zeroed(1, sizeof *races, diag);
    if (!races)
        return NULL;
    uint32_t count = program->module->parameters.count + IR_RACE_PARAMETERS;
    races->analysis = ir_races_create(program->module, program->guard, diag);
    races->places = host_allocate_zeroed(count, sizeof *races->places, diag);
    races->arguments = host_allocate_zeroed(count, sizeof *races->arguments, diag);
    if (races->analysis && races->places && races->arguments)
        return races;
    races_destroy(races);
    return NULL;
}

static const IrPlace *find_places(const Launch *launch)
{
    static const char host_memory;
    IrPlace *places = launch->program->races->places;
    for (uint32_t index = 0; index < launch->call.module->parameters.count; index++) {
        const RuntimeArgument *argument = &launch->call.arguments[index];
        if (launch->call.module->parameters.items[index].kind == IR_PARAMETER_BUFFER)
            places[index] = argument->resident
                                ? (IrPlace){argument->resident}
                                : (IrPlace){&host_memory, (uintptr_t)argument->storage.address};
    }
    return places;
}

/* Only the distances between overlapping buffers count, since the collector moves them. */
static uint64_t hash_launch(const IrRaceLaunch *launch, const RuntimeProgram *program)
{
    uint32_t parameter_count = program->module->parameters.count, input_count;
    const IrInterval *inputs = ir_guard_inputs(program->guard, &input_count);
    uint64_t hash = XXH3_64bits_withSeed(&launch->iterations, sizeof launch->iterations,
                                         (2U * !launch->places) + launch->is_aligned);
    hash = XXH3_64bits_withSeed(inputs, input_count * sizeof *inputs, hash);
    for (uint32_t first = 0; launch->places && first < parameter_count; first++)
        for (uint32_t second = 0; launch->places[first].memory && second < first; second++) {
            int64_t overlap[] = {first, second, 0};
            if (ir_race_overlap(launch, first, second, &overlap[2]))
                hash = XXH3_64bits_withSeed(overlap, sizeof overlap, hash);
        }
    return hash + !hash;
}

/* The key's own place; else a free one; else one that it may take. */
static Choice *find_choice(const Races *races, uint64_t key)
{
    Choice *set = &races->choices[key % (CHOICE_COUNT / WAY_COUNT) * WAY_COUNT];
    for (uint32_t way = 0; way < WAY_COUNT; way++)
        if (set[way].key == key || !set[way].key)
            return &set[way];
    return &set[key / CHOICE_COUNT % WAY_COUNT];
}

static Remedy *find_remedy(Races *races, const IrRacePlan *plan, Diag *diag)
{
    for (uint32_t index = 0; index < races->remedy_count; index++)
        if (ir_race_plans_are_equal(&races->remedies[index]->plan, plan))
            return races->remedies[index];
    if (races->remedy_count == REMEDY_LIMIT) {
        drop_remedies(races);
        memset(races->choices, 0, CHOICE_COUNT * sizeof *races->choices);
    }
    Remedy *remedy = host_allocate_zeroed(1, sizeof *remedy, diag);
    if (remedy) {
        remedy->plan = *plan;
        races->remedies[races->remedy_count++] = remedy;
    }
    return remedy;
}

static const Choice *choose(Races *races, const Launch *launch, Diag *diag)
{
    const RuntimeProgram *program = launch->program;
    IrRaceLaunch facts = {
        .parameters = program->intervals,
        .accesses = launch->verdict.accesses,
        .iterations = {launch->first, launch->first + (int64_t)(launch->count - 1)},
        .places = launch->layout & LAYOUT_DISTINCT ? NULL : find_places(launch),
        .is_aligned = !(launch->layout & LAYOUT_UNALIGNED),
        .is_on_processor = !program->device->backend->queue};
    if (!races->choices &&
        !(races->choices = host_allocate_zeroed(CHOICE_COUNT, sizeof *races->choices, diag)))
        return NULL;
    Choice made = {hash_launch(&facts, program)}, *choice = find_choice(races, made.key);
    if (choice->key == made.key)
        return choice;
    IrRacePlan plan;
    ir_races_plan(races->analysis, &facts, &plan, &made.pivots);
    if (plan.kind != IR_RUN_AS_WRITTEN && !(made.remedy = find_remedy(races, &plan, diag)))
        return NULL;
    if (plan.kind == IR_RUN_IN_ORDER)
        made.pivots.count = 0;
    *choice = made;
    return choice;
}

bool races_choose(const Launch *launch, Remedy **remedy, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    if (program->is_remedy || program->group_size || launch->count == 1)
        return true;
    if (!program->races && !(program->races = create_races(program, diag)))
        return false;
    Races *races = program->races;
    if (!races_find_shared_field(launch, &races->shared_parameter, diag))
        return false;
    if (races->shared_parameter != IR_NO_ROOT) {
        races->sharing.plan.kind = IR_RUN_IN_ORDER;
        *remedy = &races->sharing;
        return true;
    }
    if (!ir_races_are_possible(races->analysis, launch->layout & LAYOUT_DISTINCT))
        return true;
    /* The verdict does not follow addresses. */
    bool is_usual = (launch->layout & (LAYOUT_DISTINCT | LAYOUT_UNALIGNED)) == LAYOUT_DISTINCT;
    if (!is_usual || races->generation != launch->verdict.generation) {
        races->latest = choose(races, launch, diag);
        races->generation = races->latest && is_usual ? launch->verdict.generation : 0;
    }
    const Choice *choice = races->latest;
    if (!choice)
        return false;
    *remedy = choice->remedy;
    return !choice->pivots.count || races_inspect_pivots(launch, &choice->pivots, remedy, diag);
}
