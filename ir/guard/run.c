/* Abstract interpretation on intervals, with widening and narrowing: runs an interval program.
 * Loops are repeated, their carries widened, until each phi holds all that its back edges bring;
 * the intervals then hold every value by induction on the running time. Two more passes, each true
 * because the one before was, take back what widening overshot. */
#include "ir/guard/reals.h"

#include <string.h>

enum {
    NARROWING_PASSES = 2,
    GUIDED_WIDENINGS = 8, /* after these a limit that keeps moving is ignored */
    PASS_BUDGET = 128
};

typedef enum Phase { WIDENING, GIVING_UP, NARROWING } Phase;

__attribute__((always_inline)) static inline IrInterval compute(const GuardNode *node,
                                                                const IrInterval *values)
{
    IrInterval a = values[node->a];
    IrInterval b = values[node->b];
    if (node->kind == GUARD_JOIN)
        return interval_hull(a, b);
    if (interval_is_empty(a) || interval_is_empty(b))
        return node->kind == GUARD_JOIN_BITS ? interval_hull(a, b) : INTERVAL_EMPTY;
    switch (node->kind) {
    case GUARD_APPLY:
        return interval_apply(node->op, node->bits, a, b);
    case GUARD_LEFT:
    case GUARD_RIGHT:
        return interval_satisfying(node->op, node->kind == GUARD_RIGHT, node->bits, a, b);
    case GUARD_TRUNCATE:
        return interval_wrap(a.low, a.high, node->bits);
    case GUARD_ELEMENT: {
        IrWide stride = values[node->c].low;
        return interval_wrap(a.low + (b.low * stride), a.high + (b.high * stride), 64);
    }
    case GUARD_REAL:
        return guard_compute_real(node, a, b);
    case GUARD_MEET:
        return interval_meet(a, b);
    case GUARD_JOIN_BITS:
        return (IrInterval){a.low | b.low, a.low | b.low};
    case GUARD_WITHIN:
        return interval_contains(b, a) ? a : INTERVAL_EMPTY;
    default:
        return a;
    }
}

IrInterval guard_compute(const GuardNode *node, const IrInterval *values)
{
    return compute(node, values);
}

/* The first stop at or above `needed`. Those short of `top` leave room for the loop's step. */
static int64_t next_stop(int64_t needed, IrWide limit, int64_t top)
{
    IrWide stops[] = {limit - 1, limit, limit + 1, -1, 0, top / 2, top - 1};
    IrWide best = top;
    for (size_t i = 0; i < sizeof stops / sizeof *stops; i++)
        if (stops[i] >= needed && stops[i] < best)
            best = stops[i];
    return (int64_t)best;
}

static bool feed(IrGuard *guard, const GuardNode *node)
{
    IrInterval *values = guard->values;
    IrInterval arriving = values[node->a];
    IrInterval phi = values[node->b];
    if (interval_contains(phi, arriving))
        return false;
    IrInterval full = interval_full(node->bits);
    IrInterval limit = values[node->c];
    if (guard->widenings[node->target] < GUIDED_WIDENINGS && !interval_is_empty(limit))
        guard->widenings[node->target]++;
    else
        limit = full;
    if (arriving.high > phi.high)
        arriving.high = next_stop(arriving.high, limit.high, full.high);
    if (arriving.low < phi.low) /* complementing reverses the order */
        arriving.low = ~next_stop(~arriving.low, ~limit.low, full.high);
    values[node->target] = interval_hull(values[node->target], arriving);
    return true;
}

/* False if the loops did not settle within a budget that keeps the time linear. */
static bool run_pass(IrGuard *guard, Phase phase)
{
    IrInterval *values = guard->values;
    int64_t budget = (int64_t)guard->node_count * PASS_BUDGET;
    bool widened = false;
    for (uint32_t at = guard->first_step, end = guard->node_count; at < end; at++) {
        const GuardNode *node = &guard->nodes[at];
        if (!guard_is_loop_control(node->kind)) {
            values[at] = compute(node, values);
        } else if (node->kind == GUARD_CARRY) {
            if (phase != WIDENING)
                values[at] = phase == NARROWING ? values[node->a] : interval_full(node->bits);
        } else if (node->kind == GUARD_FEED) {
            widened |= phase == WIDENING && feed(guard, node);
        } else if (widened) {
            budget -= at - node->target;
            if (budget < 0)
                return false;
            widened = false;
            at = node->target - 1;
        }
    }
    return true;
}

void guard_run(IrGuard *guard)
{
    if (!guard->has_loops) {
        run_pass(guard, NARROWING);
        return;
    }
    for (uint32_t at = guard->first_step; at < guard->node_count; at++)
        guard->values[at] = INTERVAL_EMPTY;
    memset(guard->widenings, 0, guard->node_count);
    if (!run_pass(guard, WIDENING))
        run_pass(guard, GIVING_UP);
    for (unsigned pass = 0; pass < NARROWING_PASSES; pass++)
        run_pass(guard, NARROWING);
}
