/* Chooses the loops that run in strips: counted ones that all the threads of a group run alike. */
#include "ir/tile/plan.h"

#include "ir/analysis/trip_count.h"
#include "ir/analysis/uniformity.h"
#include "ir/opt/loop_simplify.h"

static bool divides(IrOp op)
{
    return ir_op_has(op, IR_DIVISION);
}

/* A shift or a mask cuts the iteration only by a constant. */
static IrPart find_part(const TilePlan *plan, IrRef ref)
{
    IrPart part = ir_part(&plan->nest, ref);
    bool is_cut = part.whole && part.whole == plan->nest.iteration &&
                  ir_type_of(plan->kernel, ref) == IR_I32 &&
                  (divides(part.op) || ir_is_constant(plan->kernel, part.by, NULL));
    return is_cut ? part : (IrPart){0};
}

TileAxis tile_axis_of(const TilePlan *plan, IrRef ref)
{
    if (!plan->cut.whole)
        return ref == plan->nest.iteration ? TILE_ROWS : TILE_AXES;
    IrPart part = find_part(plan, ref);
    if (!part.whole || !ir_divide_alike(plan->kernel, part, plan->cut))
        return TILE_AXES;
    return ir_gives_remainder(part.op) ? TILE_COLUMNS : TILE_ROWS;
}

typedef struct Following {
    const TilePlan *plan;
    TileAxis axis;
} Following;

static IrVariation from_axis(const IrUniformity *uniformity, IrRef ref)
{
    const Following *following = uniformity->context;
    TileAxis axis = tile_axis_of(following->plan, ref);
    if (axis != TILE_AXES)
        return axis == following->axis ? IR_ALWAYS_VARYING : IR_ALWAYS_UNIFORM;
    return ref == following->plan->nest.iteration ? IR_ALWAYS_VARYING : IR_AS_OPERANDS;
}

/* Loads count, as they do where the group's barriers are lowered. */
static IrVariation from_thread(const IrUniformity *uniformity, IrRef ref)
{
    IrOp op = ir_value(uniformity->function, ref)->op;
    return op == IR_ITERATION || op == IR_LOAD ? IR_ALWAYS_VARYING : IR_AS_OPERANDS;
}

static IrVariation from_written_memory(const IrUniformity *uniformity, IrRef ref)
{
    const TilePlan *plan = uniformity->context;
    return ir_value(plan->kernel, ref)->op == IR_LOAD &&
                   !ir_acts_pure(&plan->provenance, plan->kernel, ref)
               ? IR_ALWAYS_VARYING
               : IR_AS_OPERANDS;
}

/* Whether what varies by the rule has a say in how often one of the loops runs. */
static bool steers_loops(const TilePlan *plan, IrVariationRule *rule, uint32_t first, uint32_t end)
{
    bool *headers = ARENA_NEW(plan->arena, bool, plan->kernel->blocks.count);
    for (uint32_t number = first; number < end; number++)
        headers[plan->nest.loops.loops[number].header] = true;
    IrUniformity uniformity = {plan->kernel, rule, plan, headers};
    ir_find_uniformity(&uniformity, plan->arena);
    return uniformity.splits;
}

/* A thread past the edge repeats the last iteration without its stores. What it loads of written
 * memory is then arbitrary, and must not keep it in a loop. */
static bool may_repeat_iterations(const TilePlan *plan)
{
    IR_ALL_VALUES (plan->kernel, ref)
        if (ir_has(plan->kernel, ref, IR_READS | IR_WRITES | IR_FAULTS) &&
            !ir_accessed_type(plan->kernel, ref))
            return false;
    return !plan->nest.loops.irreducible &&
           !steers_loops(plan, from_written_memory, 1, plan->nest.loops.count);
}

static bool is_same_for_all(const TilePlan *plan, IrForm form)
{
    IR_EACH_TERM (form, term)
        IR_EACH_FACTOR (term, factor)
            if (plan->differs[ir_symbol_value(*factor)])
                return false;
    return true;
}

static void find_inductions(const TilePlan *plan, const IrLoop *loop)
{
    IrFunction *kernel = plan->kernel;
    IrBuilder builder = ir_builder_at_end(kernel, loop->preheader);
    IR_EACH_PHI (kernel, loop->header, phi) {
        IrType type = ir_type_of(kernel, phi);
        IrForm step = ir_induction_step(&plan->nest, phi);
        if (step.bits && is_same_for_all(plan, step))
            plan->inductions[phi] = (TileInduction){
                ir_incoming(kernel, phi, loop->preheader),
                ir_build_form(&plan->nest, &builder, step, ir_is_pointer(type) ? IR_I64 : type)};
    }
}

/* The header will run once more for each strip. */
static bool has_plain_header(const TilePlan *plan, const IrLoop *loop)
{
    IR_EACH_VALUE (plan->kernel, loop->header, ref)
        if (ir_accessed_type(plan->kernel, ref) &&
            !ir_acts_pure(&plan->provenance, plan->kernel, ref))
            return false;
    return loop->exits.count == 1 && loop->exits.items->from == loop->header;
}

static bool count_trips(const TilePlan *plan, TileLoop *own)
{
    const IrNest *nest = &plan->nest;
    const IrLoop *loop = &nest->loops.loops[own->number];
    IrForm count = ir_trip_count(nest, own->number);
    if (!count.bits || !has_plain_header(plan, loop) ||
        steers_loops(plan, from_thread, own->number, own->number + 1))
        return false;
    find_inductions(plan, loop);
    IrComparison test = ir_loop_test(nest, own->number);
    if (!tile_can_recompute(plan, own->number, test.left) ||
        !tile_can_recompute(plan, own->number, test.right))
        return false;
    IrBuilder builder = ir_builder_at_end(plan->kernel, loop->preheader);
    IrRef none = ir_constant(plan->kernel, IR_I64, 0);
    TileSlice first = {plan, own->number, &builder, .trip = none};
    IrRef left = tile_recompute(first, test.left), right = tile_recompute(first, test.right);
    IrRef is_entered = ir_binary(&builder, test.op, left, right);
    own->trips = ir_select(&builder, is_entered,
                           ir_build_trip_count(nest, own->number, &builder, left, right), none);
    own->estimate = ir_build_form(nest, &builder, count, ir_type_of(plan->kernel, left));
    own->exit_side = ir_block(plan->kernel, loop->header)->successors[0] != loop->exits.items->to;
    int64_t trips = 0;
    return !ir_form_is_constant(count, &trips) || trips >= TILE_FEWEST_TRIPS;
}

static bool holds_chosen_loop(const TilePlan *plan, uint32_t number)
{
    for (uint32_t at = 0; at < plan->loops.count; at++)
        if (ir_loop_is_within(plan->nest.loops.loops, plan->loops.items[at].number, number))
            return true;
    return false;
}

/* In a grid, the lanes of a warp already share what follows only the row. */
static bool gains(const TilePlan *plan, const TileLoop *loop)
{
    TileFrame least = tile_frame(plan, 1);
    for (uint32_t at = 0; at < loop->streams.count; at++)
        if (!plan->cut.whole || loop->streams.items[at].axis == TILE_COLUMNS)
            return tile_shared_bytes(&least, loop, TILE_SHORTEST_STRIP) <= IR_TILE_SHARED_BYTES;
    return false;
}

static void choose_loops(TilePlan *plan, const TileLoop *counted)
{
    for (TileAxis axis = 0; axis < TILE_AXES; axis++) {
        IrUniformity uniformity = {plan->kernel, from_axis, &(Following){plan, axis},
                                   .ignores_branches = true};
        ir_find_uniformity(&uniformity, plan->arena);
        plan->follows[axis] = uniformity.varies;
    }
    for (uint32_t number = plan->nest.loops.count; --number;) {
        TileLoop loop = counted[number];
        if (!loop.number || holds_chosen_loop(plan, number))
            continue;
        tile_find_streams(plan, &loop);
        if (gains(plan, &loop))
            LIST_PUSH(plan->arena, plan->loops, loop);
    }
}

static IrPart find_cut(const TilePlan *plan)
{
    IR_EACH_IN_ORDER (plan->kernel, plan->nest.cfg, ref) {
        IrPart part = find_part(plan, ref);
        if (ir_gives_remainder(part.op))
            return part;
    }
    return (IrPart){0};
}

TilePlan tile_plan(IrFunction *kernel, Arena *arena)
{
    ir_simplify_loops(kernel, arena);
    TilePlan plan = {kernel, arena, .bounds = tile_rebase_loops(kernel, arena)};
    plan.provenance = ir_provenance(kernel->module, arena);
    plan.nest = ir_nest(kernel, &plan.provenance, arena);
    if (!plan.nest.iteration || !may_repeat_iterations(&plan))
        return plan;
    IrUniformity threads = {kernel, from_thread};
    ir_find_uniformity(&threads, arena);
    plan.differs = threads.varies;
    plan.inductions = ARENA_NEW(arena, TileInduction, plan.nest.value_count);
    plan.cut = find_cut(&plan);

    TileLoop *counted = ARENA_NEW(arena, TileLoop, plan.nest.loops.count);
    for (uint32_t number = 1; number < plan.nest.loops.count; number++) {
        TileLoop loop = {number};
        if (count_trips(&plan, &loop))
            counted[number] = loop;
    }
    choose_loops(&plan, counted);
    if (!plan.loops.count && plan.cut.whole) {
        plan.cut = (IrPart){0};
        choose_loops(&plan, counted);
    }
    return plan;
}
