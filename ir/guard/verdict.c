/* From a launch's values, through the interval program, to the verdict. */
#include "ir/guard/program.h"

#include <string.h>

static bool is_same(IrInterval a, IrInterval b)
{
    return a.low == b.low && a.high == b.high;
}

/* True if any differs from the last launch's. */
static bool load_inputs(IrGuard *guard, const IrInterval *parameters, IrInterval iterations)
{
    bool changed = !guard->generation || !is_same(guard->iterations, iterations);
    guard->iterations = iterations;
    for (uint32_t at = guard->first_input; at < guard->first_step; at++) {
        const GuardNode *node = &guard->nodes[at];
        IrInterval input = node->target == GUARD_ITERATIONS ? iterations : parameters[node->target];
        if (is_same(guard->values[at], input))
            continue;
        input = interval_is_empty(input) ? interval_full(node->bits)
                                         : interval_wrap(input.low, input.high, node->bits);
        changed |= !is_same(guard->values[at], input);
        guard->values[at] = input;
    }
    return changed;
}

const IrInterval *ir_guard_inputs(const IrGuard *guard, uint32_t *count)
{
    *count = guard->first_step - guard->first_input;
    return &guard->values[guard->first_input];
}

IrInterval ir_guard_reserved_bytes(const IrGuard *guard, uint32_t slot)
{
    IrInterval bytes = guard->values[GUARD_EMPTY];
    for (uint32_t i = 0; i < guard->reservations.count; i++)
        if (guard->reservations.items[i].slot == slot)
            bytes = interval_hull(bytes, guard->values[guard->reservations.items[i].node]);
    return bytes;
}

static void find_faults(IrGuard *guard)
{
    if (!guard->holds)
        memset(guard->may_fault, 0, guard->fault_count);
    guard->holds = true;
    for (uint32_t i = 0; i < guard->checks.count; i++) {
        GuardCheck check = guard->checks.items[i];
        if (guard->values[check.condition].low <= 0 &&
            !interval_is_empty(guard->values[check.reached])) {
            guard->may_fault[check.fault] = true;
            guard->holds = false;
        }
    }
}

static void include(IrByteRange *range, IrByteRange more)
{
    if (range->begin >= range->end) {
        *range = more;
        return;
    }
    range->begin = more.begin < range->begin ? more.begin : range->begin;
    range->end = more.end > range->end ? more.end : range->end;
}

static IrByteRange touched_bytes(const IrGuard *guard, const GuardAccess *touch)
{
    IrInterval offsets = guard->values[touch->node];
    if (touch->is_rows)
        return (IrByteRange){0, !interval_is_empty(offsets)};
    int64_t size_bytes = guard->values[guard->sizes[touch->parameter]].high;
    if (size_bytes < touch->size_bytes)
        return (IrByteRange){0, 0};
    offsets = interval_meet(offsets, (IrInterval){0, size_bytes - touch->size_bytes});
    if (interval_is_empty(offsets))
        return (IrByteRange){0, 0};
    return (IrByteRange){(uint64_t)offsets.low, (uint64_t)offsets.high + touch->size_bytes};
}

static void find_ranges(IrGuard *guard)
{
    for (uint32_t i = 0; i < guard->touches.count; i++)
        guard->accesses[guard->touches.items[i].parameter] = (IrAccess){0};
    for (uint32_t i = 0; i < guard->touches.count; i++) {
        const GuardAccess *touch = &guard->touches.items[i];
        IrByteRange bytes = touched_bytes(guard, touch);
        if (bytes.begin >= bytes.end)
            continue;
        guard->accesses[touch->parameter].compared |= touch->compares;
        if (touch->reads)
            include(&guard->accesses[touch->parameter].read, bytes);
        if (touch->writes)
            include(&guard->accesses[touch->parameter].written, bytes);
    }
}

/* A bit for each stride that every iteration touches, each a period from the one before. */
static uint64_t certain_strides(const IrGuard *guard, IrWide steps)
{
    IrInterval skipped = guard->values[guard->skipped];
    uint64_t certain = 0;
    for (uint32_t i = 0; i < guard->strides.count && skipped.low == skipped.high; i++) {
        GuardStride stride = guard->strides.items[i];
        IrInterval offsets = guard->values[stride.node];
        if (!((skipped.low >> i) & 1) && offsets.low >= 0 &&
            (IrWide)offsets.high - offsets.low == steps * stride.period_bytes)
            certain |= (uint64_t)1 << i;
    }
    return certain;
}

/* How far from `begin` the first accesses of the strides like `model` reach without a gap. */
static uint64_t filled_end(const IrGuard *guard, uint64_t certain, GuardStride model,
                           uint64_t begin)
{
    uint64_t end = begin;
    for (uint64_t left = certain; left;) {
        int i = __builtin_ctzll(left);
        left &= left - 1;
        GuardStride stride = guard->strides.items[i];
        uint64_t start = (uint64_t)guard->values[stride.node].low;
        if (stride.parameter != model.parameter || stride.period_bytes != model.period_bytes ||
            start > end || start + stride.size_bytes <= end)
            continue;
        end = start + stride.size_bytes;
        left = certain &= ~((uint64_t)1 << i);
    }
    return end;
}

/* If the strides fill one period, the iterations fill as many periods as they are. */
static bool fills_written(const IrGuard *guard, uint64_t certain, GuardStride first, IrWide steps)
{
    IrByteRange written = guard->accesses[first.parameter].written;
    return written.begin < written.end &&
           written.begin == (uint64_t)guard->values[first.node].low &&
           written.end - written.begin <= (steps + 1) * first.period_bytes &&
           filled_end(guard, certain, first, written.begin) >= written.begin + first.period_bytes;
}

static void find_filled(IrGuard *guard)
{
    IrWide steps = (IrWide)guard->iterations.high - guard->iterations.low;
    uint64_t certain = steps < 0 ? 0 : certain_strides(guard, steps);
    uint64_t stores = 0;
    for (uint32_t i = 0; i < guard->strides.count; i++)
        stores |= (uint64_t)guard->strides.items[i].stores << i;
    for (uint64_t left = certain; left; left &= left - 1) {
        GuardStride stride = guard->strides.items[__builtin_ctzll(left)];
        IrAccess *access = &guard->accesses[stride.parameter];
        access->overwritten =
            access->overwritten || fills_written(guard, certain & stores, stride, steps);
        access->owned =
            access->owned || access->overwritten || fills_written(guard, certain, stride, steps);
    }
}

IrVerdict ir_guard_evaluate(IrGuard *guard, const IrInterval *parameters, int64_t first,
                            int64_t last)
{
    if (load_inputs(guard, parameters, (IrInterval){first, last})) {
        guard_run(guard);
        find_faults(guard);
        find_ranges(guard);
        find_filled(guard);
        for (uint32_t i = 0; i < guard->references.unknowns.count; i++)
            guard->unknown_ranges[i] = guard->values[guard->unknown_nodes[i]];
        guard->generation++;
    }
    return (IrVerdict){guard->holds, guard->may_fault, guard->accesses, guard->generation};
}
