/* Makes the tiled kernel. It is first built for one iteration in each thread, whose cells are left
 * open. Unroll-and-jam along each axis then gives a thread its square. */
#include "ir/analysis/uniformity.h"
#include "ir/counted_loop.h"
#include "ir/group/group.h"
#include "ir/opt/passes.h"
#include "ir/optimize.h"
#include "ir/pass.h"
#include "ir/reuse/jam.h"
#include "ir/tile/plan.h"

#include <stdlib.h>

enum {
    VALUE_LIMIT = 1500,     /* of a kernel that is looked at */
    JAMMED_LIMIT = 1024,    /* of the values that differ between a thread's iterations, together */
    LIVE_LIMIT_BYTES = 256, /* of those that it keeps throughout a loop */
    EVALUATION_DEPTH = 8
};

struct IrTiling {
    const IrModule *original;
    IrModule *planned;
    TilePlan plan;
    uint32_t greatest_side;
};

static TilePlan plan_module(IrModule *module)
{
    ir_remove_checks(module, NULL);
    return tile_plan(module->functions.items[0], &module->arena);
}

static bool follows_both(const TilePlan *plan, IrRef ref)
{
    return ref < plan->nest.value_count && ir_value(plan->kernel, ref)->block &&
           plan->follows[TILE_ROWS][ref] && plan->follows[TILE_COLUMNS][ref];
}

/* Of the values that each iteration has from before a loop's first trip, and uses after that. */
static uint32_t live_bytes(const TilePlan *plan, const TileLoop *loop)
{
    const IrFunction *kernel = plan->kernel;
    IrBlockRef header = plan->nest.loops.loops[loop->number].header;
    const bool *is_later = ir_reached_from(kernel, header, plan->arena);
    bool *is_counted = ARENA_NEW(plan->arena, bool, kernel->values.count);
    uint32_t bytes = 0;
    IR_ALL_VALUES (kernel, user)
        for (uint32_t at = 0; at < ir_value(kernel, user)->operand_count; at++) {
            IrRef ref = ir_operand(kernel, user, at);
            if (is_counted[ref] || !follows_both(plan, ref) ||
                !is_later[ir_use_block(kernel, user, at)] ||
                !ir_dominates(&plan->nest.cfg, ir_value(kernel, ref)->block, header))
                continue;
            is_counted[ref] = true;
            bytes += ir_width(ir_type_of(kernel, ref)) > 32 ? sizeof(int64_t) : sizeof(int32_t);
        }
    return bytes;
}

static bool can_jam(const TilePlan *plan, uint32_t side)
{
    uint32_t values = 0;
    IR_ALL_VALUES (plan->kernel, ref) {
        if (ir_value(plan->kernel, ref)->op == IR_BRANCH && plan->differs[ref])
            return false;
        values += follows_both(plan, ref);
    }
    TileFrame frame = tile_frame(plan, side);
    for (const TileLoop *loop = plan->loops.items; loop < plan->loops.items + plan->loops.count;
         loop++)
        if (live_bytes(plan, loop) * side * side > LIVE_LIMIT_BYTES ||
            tile_shared_bytes(&frame, loop, TILE_SHORTEST_STRIP) > IR_TILE_SHARED_BYTES)
            return false;
    return values * side * side <= JAMMED_LIMIT;
}

static bool find_tiling(void *state)
{
    IrTiling *tiling = state;
    tiling->plan = plan_module(tiling->planned);
    tiling->greatest_side = 1;
    while (tiling->plan.loops.count && tiling->plan.cut.whole &&
           tiling->greatest_side < 1U << (IR_TILE_SIDE_COUNT - 1) &&
           can_jam(&tiling->plan, 2 * tiling->greatest_side))
        tiling->greatest_side *= 2;
    return true;
}

bool ir_tiling_find(const IrModule *module, IrTiling **tiling, Diag *diag)
{
    *tiling = NULL;
    if (module->functions.count > 1 || module->index_type != IR_I32 ||
        module->parameters.count + IR_TILE_PARAMETERS > IR_PARAMETER_LIMIT ||
        ir_value_count(module->functions.items[0]) > VALUE_LIMIT)
        return true;
    IrTiling *found = calloc(1, sizeof *found);
    if (!found)
        return diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL, "out of memory for tiling");
    *found = (IrTiling){module, ir_module_clone(module, diag)};
    bool succeeded = found->planned && arena_protect(find_tiling, found, diag);
    if (succeeded && found->plan.loops.count)
        *tiling = found;
    else
        ir_tiling_destroy(found);
    return succeeded;
}

void ir_tiling_destroy(IrTiling *tiling)
{
    if (tiling)
        ir_module_destroy(tiling->planned);
    free(tiling);
}

uint32_t ir_tiling_greatest_side(const IrTiling *tiling)
{
    return tiling->greatest_side;
}

IrTileShape ir_tile_shape(const IrTiling *tiling, uint32_t side)
{
    TileFrame frame = tile_frame(&tiling->plan, side);
    return (IrTileShape){frame.threads, frame.places[TILE_ROWS], frame.places[TILE_COLUMNS]};
}

int64_t ir_tiling_width(const IrTiling *tiling, const IrTileLaunch *launch)
{
    const TilePlan *plan = &tiling->plan;
    if (!tile_bounds_fit(plan, launch, launch->first) ||
        !tile_bounds_fit(plan, launch, launch->last))
        return 0;
    bool is_long = false;
    int64_t number = 0;
    for (uint32_t at = 0; at < plan->loops.count; at++) {
        IrRef trips = plan->loops.items[at].estimate;
        is_long |= !trips ||
                   !ir_compute(plan->kernel, trips, EVALUATION_DEPTH, launch->leaf, launch->context,
                               &number) ||
                   number >= TILE_FEWEST_TRIPS;
    }
    if (!is_long || !plan->cut.whole)
        return is_long;
    if (!ir_compute(plan->kernel, plan->cut.by, EVALUATION_DEPTH, launch->leaf, launch->context,
                    &number))
        return 0;
    int64_t width = ir_divisor(plan->cut.op, number);
    return width >= TILE_EDGE_THREADS && width <= INT32_MAX ? width : 0;
}

typedef struct Job {
    uint32_t side;
    TilePlan plan;
    TileFrame frame;
    IrRef own[TILE_AXES]; /* the thread's number along each axis */
} Job;

static IrRef ask_group(IrBuilder *builder, IrGroupValue question)
{
    return ir_insert(builder, IR_GROUP, IR_I32, question, 0, NULL);
}

/* Until they are jammed, the cells are loads, which no fold looks into. */
static void build_frame(Job *job)
{
    static const char *const names[IR_TILE_PARAMETERS] = {"width", "first row", "rows",
                                                          "tiles across", "tiles down"};
    IrFunction *kernel = job->plan.kernel;
    TileFrame *frame = &job->frame;
    IrRef given[IR_TILE_PARAMETERS];
    for (uint32_t at = 0; at < IR_TILE_PARAMETERS; at++)
        given[at] = ir_parameter(
            kernel, ir_add_parameter(kernel->module, IR_PARAMETER_SCALAR, IR_I32, names[at]));
    bool is_grid = job->plan.cut.whole;
    IrRef one = ir_constant(kernel, IR_I32, 1), zero = ir_constant(kernel, IR_I32, 0);
    IrRef extents[] = {is_grid ? given[IR_TILE_ACROSS] : one,
                       given[IR_TILE_DOWN],
                       one,
                       ir_constant(kernel, IR_I32, frame->threads),
                       one,
                       one};
    IrBuilder builder = ir_builder_after_slots(kernel);
    ir_insert(&builder, IR_LAUNCH, IR_VOID, 0, 2 * IR_GROUP_AXES, extents);
    frame->item = ask_group(&builder, IR_GROUP_ITEM);
    uint32_t across = is_grid ? TILE_EDGE_THREADS : 1;
    job->own[TILE_ROWS] = ir_with_constant(&builder, IR_UDIV, frame->item, across);
    job->own[TILE_COLUMNS] = ir_with_constant(&builder, IR_UREM, frame->item, across);
    for (TileAxis axis = 0; axis < TILE_AXES; axis++) {
        bool is_rows = axis == TILE_ROWS;
        IrRef tile = ask_group(&builder, IR_GROUP_GROUP_X + is_rows);
        frame->corner[axis] = ir_with_constant(&builder, IR_MUL, tile, frame->places[axis]);
        frame->extent[axis] = given[is_rows ? IR_TILE_ROWS : IR_TILE_WIDTH];
        frame->first[axis] = is_rows ? given[IR_TILE_FIRST_ROW] : zero;
        frame->cell[axis] =
            ir_load(&builder, IR_I32, ir_constant(kernel, IR_POINTER, 0), sizeof(int32_t));
    }
}

static IrRef own_place(const Job *job, IrBuilder *builder, TileAxis axis)
{
    return tile_place_of(&job->frame, builder, axis, job->frame.cell[axis]);
}

/* Of the thread's iteration; along TILE_AXES, the iteration itself. */
static IrRef own_coordinate(const Job *job, IrBuilder *builder, TileAxis axis)
{
    if (axis != TILE_AXES)
        return tile_coordinate(&job->frame, builder, axis, own_place(job, builder, axis));
    IrRef start = ir_binary(builder, IR_MUL, own_coordinate(job, builder, TILE_ROWS),
                            job->frame.extent[TILE_COLUMNS]);
    return ir_binary(builder, IR_ADD, start, own_coordinate(job, builder, TILE_COLUMNS));
}

/* Each use computes its own, so that none need be kept through a loop. */
static void use_own_coordinates(const Job *job)
{
    const TilePlan *plan = &job->plan;
    IrFunction *kernel = plan->kernel;
    TileAxis *axes = ARENA_NEW(plan->arena, TileAxis, plan->nest.value_count);
    for (IrRef ref = 1; ref < plan->nest.value_count; ref++)
        axes[ref] = tile_axis_of(plan, ref);
    IR_ALL_VALUES (kernel, user)
        for (uint32_t at = 0; at < ir_value(kernel, user)->operand_count; at++) {
            IrRef ref = ir_operand(kernel, user, at);
            if (ref >= plan->nest.value_count ||
                (axes[ref] == TILE_AXES && ref != plan->nest.iteration))
                continue;
            IrBuilder builder = ir_builder_for_use(kernel, user, at);
            IrRef coordinate = own_coordinate(job, &builder, axes[ref]);
            ir_value(kernel, user)->operands[at] = coordinate;
        }
}

enum { STORE_MASK = 2 };

/* For the jam, which copies no branch, a store to device memory has its mask as a third operand. */
static void mask_stores(const Job *job)
{
    IrFunction *kernel = job->plan.kernel;
    IR_EACH_OP (kernel, IR_STORE, store) {
        IrRef pointer = ir_operand(kernel, store, 0);
        if (store >= job->plan.nest.value_count ||
            ir_value(kernel, ir_base(kernel, pointer))->op == IR_SHARED_ARRAY)
            continue;
        IrBuilder builder = ir_builder_before(kernel, store);
        IrRef mask = ir_constant(kernel, IR_BOOL, true);
        for (TileAxis axis = 0; axis < (job->plan.cut.whole ? TILE_AXES : TILE_COLUMNS); axis++)
            mask = ir_binary(
                &builder, IR_AND, mask,
                tile_has_place(&job->frame, &builder, axis, own_place(job, &builder, axis)));
        ir_insert(&builder, IR_STORE, IR_VOID, ir_value(kernel, store)->immediate, STORE_MASK + 1,
                  (IrRef[]){pointer, ir_operand(kernel, store, 1), mask});
        ir_remove(kernel, store);
    }
}

static void branch_on_masks(IrFunction *kernel)
{
    IR_EACH_OP (kernel, IR_STORE, store) {
        IrValue value = *ir_value(kernel, store);
        if (value.operand_count <= STORE_MASK)
            continue;
        IrRef mask = ir_operand(kernel, store, STORE_MASK);
        ir_value(kernel, store)->operand_count = STORE_MASK;
        IrBlockRef rest = ir_split_block(kernel, value.next), arm = ir_split_block(kernel, store);
        ir_jump(&(IrBuilder){kernel, arm}, rest);
        ir_branch(&(IrBuilder){kernel, value.block}, mask, arm, rest);
    }
}

/* The kernel has no more use for the iteration, so that stands for the cell. */
static void jam_axis(const Job *job, TileAxis axis)
{
    IrFunction *kernel = job->plan.kernel;
    Arena *arena = job->plan.arena;
    IrBuilder builder = ir_builder_before(kernel, job->frame.cell[axis]);
    IrRef first = ir_with_constant(&builder, IR_MUL, job->own[axis], job->side);
    IrRefList cells = {0};
    while (cells.count < job->side) {
        IrRef cell = ir_with_constant(&builder, IR_ADD, first, cells.count);
        LIST_PUSH(arena, cells, cell);
    }
    ir_replace(kernel, job->frame.cell[axis], job->side > 1 ? job->plan.nest.iteration : first);
    if (job->side > 1)
        ir_jam(kernel, ir_find_varying(kernel, ir_from_iteration, arena), kernel->values.count,
               cells, arena);
}

static bool tile(IrModule *module, void *state, Diag *diag)
{
    Job *job = state;
    job->plan = plan_module(module);
    job->frame = tile_frame(&job->plan, job->side);
    build_frame(job);
    for (uint32_t at = 0; at < job->plan.loops.count; at++)
        tile_run_in_strips(&job->plan, &job->frame, &job->plan.loops.items[at]);
    use_own_coordinates(job);
    mask_stores(job);
    for (TileAxis axis = 0; axis < TILE_AXES; axis++)
        jam_axis(job, axis);
    branch_on_masks(job->plan.kernel);
    ir_remove_unreachable(job->plan.kernel);
    return ir_optimize(module, diag);
}

IrModule *ir_tile(const IrTiling *tiling, uint32_t side, Diag *diag)
{
    return ir_transform(ir_module_clone(tiling->original, diag), tile, &(Job){side}, diag);
}
