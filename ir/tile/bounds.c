/* A loop such as `for (k = y * w; k < y * w + w; k++)` runs equally often in all rows, unless its
 * bounds wrap. It gets a counter from 0, and each launch checks that they do not. */
#include "ir/analysis/trip_count.h"
#include "ir/tile/plan.h"

/* How often the iteration is a factor of a term at most; above 1 if a factor is no parameter. */
static uint32_t degree_of(const IrNest *nest, IrForm form)
{
    uint32_t degree = form.bits >= ir_width(IR_I32) ? 0 : 2;
    IR_EACH_TERM (form, term) {
        uint32_t own = 0;
        IR_EACH_FACTOR (term, factor)
            if (*factor == nest->iteration)
                own++;
            else if (*factor & IR_POWER_OF_TWO || !ir_is_fixed(nest->function, *factor))
                own += 2;
        degree = own > degree ? own : degree;
    }
    return degree;
}

static void count_from_zero(IrFunction *kernel, const IrNest *nest, uint32_t number, IrForm trips)
{
    const IrLoop *loop = &nest->loops.loops[number];
    IrBuilder builder = ir_builder_at_end(kernel, loop->preheader);
    IrRef end = ir_build_form(nest, &builder, trips, IR_I32);
    IrRef counter = ir_phi(kernel, loop->header, IR_I32);
    builder = ir_builder_at_end(kernel, loop->latch);
    tile_set_incoming(kernel, counter, loop->preheader, ir_constant(kernel, IR_I32, 0));
    tile_set_incoming(kernel, counter, loop->latch, ir_with_constant(&builder, IR_ADD, counter, 1));
    builder = ir_builder_at_end(kernel, loop->header);
    bool stays_if =
        ir_loop_contains(&nest->loops, number, ir_block(kernel, loop->header)->successors[0]);
    IrRef stays = ir_binary(&builder, IR_SLT, counter, end);
    IrRef condition = stays_if ? stays : ir_not(&builder, stays);
    ir_value(kernel, ir_block(kernel, loop->header)->last)->operands[0] = condition;
}

TileBounds tile_rebase_loops(IrFunction *kernel, Arena *arena)
{
    IrNest nest = ir_nest(kernel, NULL, arena);
    TileBounds bounds = {0};
    for (uint32_t number = 1; number < nest.loops.count; number++) {
        IrComparison test = ir_loop_test(&nest, number);
        IrForm trips = ir_trip_count(&nest, number);
        if ((test.op != IR_SLT && test.op != IR_SLE) || ir_type_of(kernel, test.left) != IR_I32 ||
            degree_of(&nest, trips))
            continue;
        IrForm left = ir_recurrence(&nest, ir_form_of(&nest, test.left), number).start;
        IrForm right = ir_recurrence(&nest, ir_form_of(&nest, test.right), number).start;
        if (degree_of(&nest, left) != 1 || degree_of(&nest, right) != 1)
            continue;
        LIST_PUSH(arena, bounds, left);
        LIST_PUSH(arena, bounds, right);
        count_from_zero(kernel, &nest, number, trips);
    }
    return bounds;
}

bool tile_bounds_fit(const TilePlan *plan, const IrTileLaunch *launch, int64_t iteration)
{
    enum { MARGIN = 2 }; /* for the step past an inclusive limit, and for the count up to it */
    for (uint32_t at = 0; at < plan->bounds.count; at++) {
        int64_t sum = 0;
        IR_EACH_TERM (plan->bounds.items[at], term) {
            int64_t product = term->coefficient;
            IR_EACH_FACTOR (term, factor) {
                int64_t value = iteration;
                if ((*factor != plan->nest.iteration &&
                     !ir_compute(plan->kernel, *factor, 0, launch->leaf, launch->context,
                                 &value)) ||
                    __builtin_mul_overflow(product, value, &product))
                    return false;
            }
            if (__builtin_add_overflow(sum, product, &sum))
                return false;
        }
        if (sum < -1 || sum > INT32_MAX - MARGIN)
            return false;
    }
    return true;
}
