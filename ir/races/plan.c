/* Tests each store against every other access to its memory, and takes the cheapest way out of each
 * meeting:
 *
 * - updates of one kind commute, and become atomic operations;
 * - of the stores to a fixed element that nothing else touches, only the last iteration's counts;
 * - where data decides which iterations reach a fixed element, the kernel finds out as it runs;
 * - where data decides whether iterations a fixed distance apart meet, an inspector looks first;
 * - where one iteration, row or column might write what many read, an inspector tries those first;
 * - anything else runs in order.
 *
 * Pairs that are independent in every launch are dropped once, so most kernels have none left. */
#include "ir/analysis/provenance.h"
#include "ir/analysis/waits.h"
#include "ir/lower/fences.h"
#include "ir/races/accesses.h"

#include <string.h>

enum {
    PAIR_LIMIT = 4096,           /* later pairs are not tested, which bounds the time */
    CONDITIONAL_LOAD_FACTOR = 4, /* iterations to an element, where not all of them store */
    PRIVATISED_BYTES = 16 << 10  /* of a buffer; a processor locks the bus for the rest */
};

static bool is_same_flag(const RaceAccess *store, const RaceAccess *other)
{
    return store->flag && store->flag == other->flag;
}

/* Each pair of stores is taken once. */
static bool is_candidate(const IrRaces *races, IrRace race)
{
    const RaceAccess *store = &races->accesses[race.store], *other = &races->accesses[race.other];
    return store->op == IR_STORE && store->reference->space == IR_POINTER &&
           other->reference->space == IR_POINTER &&
           (other->op != IR_STORE || race.store <= race.other) && !is_same_flag(store, other);
}

static IrQuestion question_of(IrRace race)
{
    return (IrQuestion){race.store, race.other};
}

/* The number of the access that a reference is, or is an alternative of. */
static uint16_t access_of(const IrReference *references, uint16_t number)
{
    uint16_t first = 0;
    while (references[first].access != references[number].access)
        first++;
    return first;
}

static void find_chosen(IrRaces *races, const IrReferences *references)
{
    const IrReference *list = references->list.items;
    uint16_t end = (uint16_t)(races->access_count + references->alternative_count);
    uint32_t tested = 0;
    for (IrRace race = {0}; references->alternative_count && race.store < end; race.store++)
        for (race.other = race.store < races->access_count ? races->access_count : 0;
             race.other < end; race.other++)
            if (list[race.store].base == list[race.other].base &&
                is_candidate(races,
                             (IrRace){access_of(list, race.store), access_of(list, race.other)}) &&
                tested++ < PAIR_LIMIT &&
                ir_dependence(references, question_of(race)).kind != IR_INDEPENDENT)
                LIST_PUSH(&races->arena, races->chosen, race);
}

typedef struct Creation {
    IrRaces races;
    IrRaces *created;
} Creation;

static bool create(void *state, Arena *scratch)
{
    Creation *creation = state;
    IrRaces *races = &creation->races;
    const IrReferences *references = ir_guard_references(races->guard);
    races_describe_accesses(races, scratch);
    uint32_t tested = 0;
    for (IrRace race = {0}; race.store < races->access_count; race.store++)
        for (race.other = 0; race.other < races->access_count; race.other++)
            if (references->list.items[race.store].base ==
                    references->list.items[race.other].base &&
                is_candidate(races, race) && tested++ < PAIR_LIMIT &&
                ir_dependence(references, question_of(race)).kind != IR_INDEPENDENT)
                LIST_PUSH(&races->arena, races->within, race);
    find_chosen(races, references);
    creation->created = ARENA_NEW(&races->arena, IrRaces, 1);
    *creation->created = *races;
    return true;
}

IrRaces *ir_races_create(const IrModule *module, const IrGuard *guard, Diag *diag)
{
    Creation creation = {{.module = module, .guard = guard, .has_fences = ir_has_fences(module)}};
    bool *may_wait = creation.races.may_wait;
    if (!ir_find_waits(module, false, &may_wait[false], diag) ||
        (may_wait[false] && !ir_find_waits(module, true, &may_wait[true], diag)) ||
        !arena_lend(create, &creation, diag))
        arena_release(&creation.races.arena);
    return creation.created;
}

void ir_races_destroy(IrRaces *races)
{
    if (!races)
        return;
    Arena arena = races->arena; /* it lives there */
    arena_release(&arena);
}

/* Iterations that wait for one another set their own order, and stopping one could deadlock. */
bool ir_races_are_possible(const IrRaces *races, bool distinct)
{
    return !races->may_wait[distinct] && (races->within.count || races->chosen.count || !distinct);
}

bool ir_races_may_store(const IrRaces *races, uint32_t parameter)
{
    return !races->may_wait[false] && races->uses[parameter] & IR_USE_STORE;
}

bool ir_races_are_listed(const IrRaces *races, uint32_t parameter)
{
    return !races->is_unlisted[parameter];
}

bool ir_race_overlap(const IrRaceLaunch *launch, uint32_t first, uint32_t second,
                     int64_t *displacement_bytes)
{
    *displacement_bytes = (int64_t)(launch->places[second].address - launch->places[first].address);
    return launch->places[first].memory &&
           launch->places[first].memory == launch->places[second].memory &&
           *displacement_bytes < launch->parameters[first].high &&
           *displacement_bytes > -launch->parameters[second].high;
}

typedef struct Planning {
    const IrRaces *races;
    const IrRaceLaunch *launch;
    IrRacePlan *plan;
    IrPivots *pivots;
} Planning;

static bool is_shared(const IrRaces *races, uint32_t reference)
{
    return ir_guard_test(races->guard, (IrQuestion){reference, reference}, NULL).kind >=
           IR_MEET_IF_RUN;
}

/* Where many iterations read what a few may write, an inspector tries those few. Watching for the
 * store would make every such launch ready to be undone. */
static bool add_pivots(Planning *planning, IrRace race, const int64_t *displacement_bytes)
{
    const IrRaces *races = planning->races;
    if (races->accesses[race.other].op != IR_LOAD || !is_shared(races, race.other) ||
        is_shared(races, race.store))
        return false;
    IrQuestion question = {race.store, race.other, .seeks_pivots = true};
    IrProgression set = ir_guard_test(races->guard, question, displacement_bytes).pivots;
    IrPivots *pivots = planning->pivots;
    for (uint32_t at = 0; at < pivots->count; at++)
        if (memcmp(&pivots->sets[at], &set, sizeof set) == 0)
            return true;
    if (!set.count || pivots->count == IR_PIVOT_LIMIT)
        return false;
    if (!pivots->count)
        pivots->race = race;
    pivots->sets[pivots->count++] = set;
    return true;
}

static uint64_t written_bytes(const Planning *planning, const RaceAccess *store)
{
    IrByteRange written = planning->launch->accesses[store->parameter].written;
    return written.end > written.begin ? written.end - written.begin : 0;
}

static bool is_in_buffer(const IrRaces *races, const RaceAccess *access)
{
    return access->parameter != IR_NO_ROOT &&
           races->module->parameters.items[access->parameter].kind == IR_PARAMETER_BUFFER;
}

static bool always_runs(const RaceAccess *access)
{
    return !access->reference->conditions.count && !access->reference->has_unstated_conditions;
}

static bool can_be_atomic(const Planning *planning, const RaceAccess *access)
{
    return access->update.load && planning->launch->is_aligned && !planning->launch->places;
}

/* The pigeonhole principle, for an index that depends on data. */
static IrMeetingKind judge_collision(const Planning *planning, const RaceAccess *store)
{
    IrInterval iterations = planning->launch->iterations;
    uint64_t steps = (uint64_t)iterations.high - (uint64_t)iterations.low;
    if (store->parameter == IR_NO_ROOT)
        return IR_MAY_MEET;
    IrInterval rows = planning->launch->parameters[store->parameter];
    uint64_t elements = (uint64_t)rows.high;
    if (is_in_buffer(planning->races, store))
        elements = written_bytes(planning, store) / store->reference->size_bytes;
    else if (rows.low || !ir_form_is_constant(store->reference->offset, &(int64_t){0}))
        return IR_MAY_MEET;
    if (always_runs(store))
        return steps >= elements ? IR_SURELY_MEET : IR_MAY_MEET;
    return can_be_atomic(planning, store) && steps / CONDITIONAL_LOAD_FACTOR >= elements
               ? IR_MEET_IF_RUN
               : IR_MAY_MEET;
}

/* `access` is a store, or the load of an update, whose elements `other` may touch. A collision that
 * is not proved counts only between two updates. */
static IrMeetingKind judge_beside_collision(const Planning *planning, const RaceAccess *access,
                                            const RaceAccess *other)
{
    const RaceAccess *store =
        access->update.load ? &planning->races->accesses[access->update.store] : access;
    if (store->op != IR_STORE || store->flag)
        return IR_MAY_MEET;
    IrMeetingKind kind = judge_collision(planning, store);
    return kind == IR_SURELY_MEET || other->update.load ? kind : IR_MAY_MEET;
}

/* Only a buffer that nothing but atomic operations touch is privatised. */
static bool are_atomics_slower(const Planning *planning, const RaceAccess *store)
{
    const IrRaces *races = planning->races;
    if (!planning->launch->is_on_processor || !races->is_light || !always_runs(store))
        return false;
    for (const RaceAccess *other = races->accesses; other < races->accesses + races->access_count;
         other++)
        if (other->parameter == store->parameter && !other->update.load && other->op != IR_ATOMIC)
            return true;
    return !is_in_buffer(races, store) ||
           (!store->is_uniform && written_bytes(planning, store) > PRIVATISED_BYTES);
}

static bool suit_atomics(const Planning *planning, const RaceAccess *store, const RaceAccess *other)
{
    return can_be_atomic(planning, store) && other->update.load &&
           store->update.kind == other->update.kind &&
           store->reference->size_bytes == other->reference->size_bytes &&
           !are_atomics_slower(planning, store);
}

static void run_in_order(IrRacePlan *plan, IrRace race)
{
    plan->kind = IR_RUN_IN_ORDER;
    plan->race = race;
}

static void share_claim(const IrRaces *races, IrRacePlan *plan, IrRace race)
{
    IrRaceAction *store = &plan->actions[race.store], *other = &plan->actions[race.other];
    if (!store->claim)
        store->claim = other->claim ? other->claim : (uint16_t)++plan->claim_count;
    uint16_t merged = other->claim;
    for (uint32_t at = 0; merged && at < races->access_count; at++)
        if (plan->actions[at].claim == merged)
            plan->actions[at].claim = store->claim;
    other->claim = store->claim;
    other->race = race;
}

/* Many iterations may read a cell that none writes, so a mere read claims nothing. */
static void watch(const IrRaces *races, IrRacePlan *plan, IrRace race)
{
    const RaceAccess *other = &races->accesses[race.other];
    plan->watches = true;
    plan->race = plan->actions[race.store].race = race;
    if (other->is_fixed && other->is_beside_store)
        share_claim(races, plan, race);
    else
        plan->actions[race.store].traps = true;
}

/* Whether the host can make the store itself, after the loop. */
static bool can_be_deferred(const Planning *planning, uint16_t number)
{
    const IrRaces *races = planning->races;
    const RaceAccess *store = &races->accesses[number];
    IrInterval offsets = ir_guard_offsets(races->guard, number);
    if (!store->is_uniform || store->has_unlisted || !is_in_buffer(races, store) ||
        store->reference->loop || races->is_irreducible || offsets.low != offsets.high ||
        races->module->index_type != IR_I32 || planning->launch->places)
        return false;
    for (uint32_t other = 0; other < races->access_count; other++)
        if (other != number && races->accesses[other].parameter == store->parameter &&
            ir_guard_test(races->guard, (IrQuestion){number, other}, NULL).kind != IR_NEVER_MEET)
            return false;
    return true;
}

static void resolve(Planning *planning, IrRace race, IrMeeting meeting)
{
    IrRacePlan *plan = planning->plan;
    const RaceAccess *store = &planning->races->accesses[race.store];
    const RaceAccess *other = &planning->races->accesses[race.other];
    bool is_watchable = meeting.kind == IR_MEET_IF_RUN && !planning->launch->places;
    plan->kind = IR_RUN_REWRITTEN;
    if (suit_atomics(planning, store, other)) {
        plan->actions[race.store].is_atomic = plan->actions[other->update.store].is_atomic = true;
    } else if (store == other && can_be_deferred(planning, race.store)) {
        plan->actions[race.store].latest = (uint16_t)++plan->latest_count;
    } else if (is_watchable && !store->is_fixed && meeting.distance &&
               plan->inspection_count < IR_INSPECTION_LIMIT) {
        plan->inspections[plan->inspection_count++] = race;
    } else if (!is_watchable || !store->is_fixed || always_runs(store)) {
        run_in_order(plan, race);
    } else {
        watch(planning->races, plan, race);
    }
}

static void test_pair(Planning *planning, IrRace race, const int64_t *displacement_bytes)
{
    const IrRaces *races = planning->races;
    const RaceAccess *store = &races->accesses[race.store], *other = &races->accesses[race.other];
    IrMeeting meeting = ir_guard_test(races->guard, question_of(race), displacement_bytes);
    bool is_data_index = meeting.kind == IR_MAY_MEET;
    if (is_data_index) {
        IrMeetingKind own = judge_beside_collision(planning, store, other);
        IrMeetingKind others = judge_beside_collision(planning, other, store);
        meeting = (IrMeeting){own > others ? own : others};
    }
    IrMeetingKind kind = meeting.kind;
    /* What an atomic operation returns may decide which iteration goes on, and fences order it.
     * Updates can still become atomic, which costs such a loop little. */
    bool is_fenced = races->has_fences || (planning->launch->places && races->module->lacks_fences);
    if (kind <= IR_MAY_MEET ||
        (kind == IR_MEET_IF_RUN && is_fenced && !suit_atomics(planning, store, other)))
        return;
    if (is_data_index || meeting.distance || !add_pivots(planning, race, displacement_bytes))
        resolve(planning, race, meeting);
}

static bool is_settled(const Planning *planning)
{
    return planning->plan->kind == IR_RUN_IN_ORDER;
}

static void test_aliases(Planning *planning)
{
    const IrRaces *races = planning->races;
    uint32_t tested = 0;
    for (IrRace race = {0}; race.store < races->access_count; race.store++)
        for (race.other = 0; race.other < races->access_count; race.other++) {
            uint32_t first = races->accesses[race.store].parameter;
            uint32_t second = races->accesses[race.other].parameter;
            int64_t displacement_bytes;
            if (first != second && first != IR_NO_ROOT && second != IR_NO_ROOT &&
                !is_settled(planning) && is_candidate(races, race) &&
                ir_race_overlap(planning->launch, first, second, &displacement_bytes) &&
                tested++ < PAIR_LIMIT)
                test_pair(planning, race, &displacement_bytes);
        }
}

/* Plans have no padding, so their bytes can be compared. */
bool ir_race_plans_are_equal(const IrRacePlan *left, const IrRacePlan *right)
{
    return memcmp(left, right, sizeof *left) == 0;
}

void ir_races_plan(const IrRaces *races, const IrRaceLaunch *launch, IrRacePlan *plan,
                   IrPivots *pivots)
{
    Planning planning = {races, launch, plan, pivots};
    pivots->count = 0;
    memset(plan, 0, sizeof *plan);
    for (uint32_t at = 0; at < races->within.count && !is_settled(&planning); at++)
        test_pair(&planning, races->within.items[at], NULL);
    for (uint32_t at = 0; at < races->chosen.count && !is_settled(&planning); at++)
        if (ir_guard_surely_meet(races->guard, question_of(races->chosen.items[at])))
            run_in_order(plan, races->chosen.items[at]);
    if (launch->places)
        test_aliases(&planning);
}
