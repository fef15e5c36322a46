/* The dependence test at launch. The interval program gives it the uniform values and the range of
 * all other data, and settles by itself the accesses that are not reached or lie apart. */
#include "ir/guard/walk.h"

void guard_find_references(GuardBuild *build, const GuardFacts *facts)
{
    IrGuard *guard = build->guard;
    const IrReferences *references = &guard->references;
    /* The guard's own nest takes no load for invariant, as another thread could make that unsafe.
     */
    IrNest nest = ir_nest(facts->function, &build->provenance, build->nodes.arena);
    guard->references = ir_references(&nest, &guard->arena);
    guard->reference_nodes = ARENA_NEW(&guard->arena, GuardReference, references->list.count);
    guard->unknown_nodes = ARENA_NEW(&guard->arena, GuardRef, references->unknowns.count);
    guard->unknown_ranges = ARENA_NEW(&guard->arena, IrInterval, references->unknowns.count);
    for (uint32_t i = 0; i < references->list.count; i++) {
        const IrReference *reference = &references->list.items[i];
        const IrValue *base = ir_value(facts->function, reference->base);
        guard->reference_nodes[i] = (GuardReference){
            facts->values[reference->access].touched,
            base->op == IR_PARAMETER ? guard->sizes[base->immediate] : GUARD_EMPTY};
    }
    for (uint32_t i = IR_ITERATION_UNKNOWN; i < references->unknowns.count; i++) {
        const IrUnknown *unknown = &references->unknowns.items[i];
        if (unknown->kind == IR_UNKNOWN_ITERATION)
            guard->unknown_nodes[i] = guard_input(&build->nodes, GUARD_ITERATIONS, unknown->type);
        else if (ir_is_integer(unknown->type))
            guard->unknown_nodes[i] = guard_symbol(facts, unknown->symbol);
    }
}

const IrReferences *ir_guard_references(const IrGuard *guard)
{
    return &guard->references;
}

IrInterval ir_guard_offsets(const IrGuard *guard, uint32_t reference)
{
    return guard->values[guard->reference_nodes[reference].offsets];
}

IrMeeting ir_guard_test(const IrGuard *guard, IrQuestion question,
                        const int64_t *displacement_bytes)
{
    IrLaunchFacts facts = {guard->unknown_ranges, displacement_bytes != NULL,
                           displacement_bytes ? *displacement_bytes : 0};
    const uint32_t pair[] = {question.first, question.second};
    IrWide begins[2], ends[2];
    bool are_buffers = true;
    for (uint32_t i = 0; i < 2; i++) {
        GuardReference nodes = guard->reference_nodes[pair[i]];
        IrInterval offsets = guard->values[nodes.offsets];
        if (interval_is_empty(offsets))
            return (IrMeeting){IR_NEVER_MEET};
        IrWide start = i ? facts.displacement_bytes : 0;
        begins[i] = start + offsets.low;
        ends[i] = start + offsets.high + guard->references.list.items[pair[i]].size_bytes;
        are_buffers &= nodes.size != GUARD_EMPTY;
        if (nodes.size && (uint64_t)guard->values[nodes.size].high > facts.size_bytes)
            facts.size_bytes = (uint64_t)guard->values[nodes.size].high;
    }
    if (are_buffers && (ends[0] <= begins[1] || ends[1] <= begins[0]))
        return (IrMeeting){IR_NEVER_MEET};
    if (displacement_bytes && !are_buffers)
        return (IrMeeting){IR_MAY_MEET};
    facts.size_bytes += (uint64_t)(facts.displacement_bytes < 0 ? -facts.displacement_bytes
                                                                : facts.displacement_bytes);
    IrWide hull =
        (ends[0] > ends[1] ? ends[0] : ends[1]) - (begins[0] < begins[1] ? begins[0] : begins[1]);
    if (are_buffers && hull < (IrWide)facts.size_bytes) /* a pointer's buffer may be vast */
        facts.size_bytes = (uint64_t)hull;
    return ir_test_meeting(&guard->references, question, &facts);
}

bool ir_guard_surely_meet(const IrGuard *guard, IrQuestion question)
{
    return ir_test_meeting(&guard->references, question, &(IrLaunchFacts){guard->unknown_ranges})
               .kind == IR_SURELY_MEET;
}

IrTripCounts ir_guard_trip_counts(const IrGuard *guard, uint32_t reference, IrSymbol counter)
{
    return ir_trip_counts(&guard->references, reference, counter, guard->unknown_ranges);
}
