#include "ir/reuse/promotion.h"

#include "ir/analysis/trip_count.h"
#include "ir/analysis/uniformity.h"
#include "ir/counted_loop.h"
#include "ir/opt/passes.h"
#include "ir/optimize.h"

/* The longest chain of operations that is copied out of the loop. */
enum { DEPTH_LIMIT = 12 };

typedef struct Promotion {
    IrFunction *kernel;
    IrProvenance provenance;
    IrNest nest;
    IrRef access;  /* a store, unless the memory is only read */
    uint32_t loop; /* that repeats the access */
    uint32_t walk; /* the loop within it that goes along the row; 0 for one element */
} Promotion;

static const IrLoop *loop_at(const Promotion *promotion, uint32_t loop)
{
    return &promotion->nest.loops.loops[loop];
}

static IrRef pointer_of(const Promotion *promotion)
{
    return ir_operand(promotion->kernel, promotion->access, 0);
}

static bool writes(const Promotion *promotion)
{
    return ir_value(promotion->kernel, promotion->access)->op == IR_STORE;
}

static IrRef condition_of(const Promotion *promotion, uint32_t loop)
{
    const IrFunction *kernel = promotion->kernel;
    return ir_operand(kernel, ir_block(kernel, loop_at(promotion, loop)->header)->last, 0);
}

static bool is_inside(const Promotion *promotion, IrRef ref)
{
    IrBlockRef block = ir_value(promotion->kernel, ref)->block;
    return ref < promotion->nest.value_count && block &&
           ir_loop_contains(&promotion->nest.loops, promotion->loop, block);
}

/* Whether it is in the inner of the two loops, and runs only once that has passed its test. */
static bool is_in_body(const Promotion *promotion, IrRef ref)
{
    uint32_t loop = promotion->walk ? promotion->walk : promotion->loop;
    IrBlockRef block = ir_value(promotion->kernel, ref)->block;
    return ir_loop_contains(&promotion->nest.loops, loop, block) &&
           block != loop_at(promotion, loop)->header;
}

/* What a phi of either loop's header starts with; none for any other value. */
static IrRef start_of(const Promotion *promotion, IrRef ref)
{
    const IrValue *value = ir_value(promotion->kernel, ref);
    uint32_t own = promotion->nest.loops.innermost[value->block];
    const IrLoop *loop = loop_at(promotion, own);
    bool is_carried = value->op == IR_PHI && value->block == loop->header &&
                      (own == promotion->loop || own == promotion->walk);
    return is_carried ? ir_incoming(promotion->kernel, ref, loop->preheader) : IR_NONE;
}

/* Whether its value in the first iteration of both loops can be computed outside them. Under fast
 * math, two copies of a floating-point operation may round differently. */
static bool can_be_copied(const Promotion *promotion, IrRef ref, uint32_t depth)
{
    if (!is_inside(promotion, ref))
        return true;
    if (depth && start_of(promotion, ref))
        return can_be_copied(promotion, start_of(promotion, ref), depth - 1);
    if (!depth || ir_value(promotion->kernel, ref)->op == IR_PHI ||
        ir_has(promotion->kernel, ref, IR_FLOAT_OP) ||
        !ir_acts_pure(&promotion->provenance, promotion->kernel, ref))
        return false;
    IR_EACH_OPERAND (promotion->kernel, ref, operand)
        if (!can_be_copied(promotion, operand, depth - 1))
            return false;
    return true;
}

static IrRef copy_out(const Promotion *promotion, IrBuilder *builder, IrRef ref, IrRef *copies)
{
    if (!is_inside(promotion, ref))
        return ref;
    if (start_of(promotion, ref))
        return copy_out(promotion, builder, start_of(promotion, ref), copies);
    IrValue value = *ir_value(promotion->kernel, ref);
    if (copies[ref])
        return copies[ref];
    IrRef *operands = ARENA_NEW(promotion->nest.arena, IrRef, value.operand_count);
    for (uint32_t at = 0; at < value.operand_count; at++)
        operands[at] = copy_out(promotion, builder, ir_operand(promotion->kernel, ref, at), copies);
    return copies[ref] = ir_emit(builder, value.op, value.type, value.immediate,
                                 value.operand_count, operands);
}

static bool may_fault(const Promotion *promotion)
{
    IR_ALL_VALUES (promotion->kernel, ref)
        if (ir_has(promotion->kernel, ref, IR_FAULTS) && is_inside(promotion, ref))
            return true;
    return false;
}

/* Whether all that the loop does to the access's parameter is to load and store through its
 * pointer. */
static bool is_alone(const Promotion *promotion)
{
    const IrFunction *kernel = promotion->kernel;
    IrRef pointer = pointer_of(promotion);
    uint32_t source = ir_sole_source(&promotion->provenance, kernel, pointer);
    IR_ALL_VALUES (kernel, ref) {
        if (!is_inside(promotion, ref) || !ir_has(kernel, ref, IR_READS | IR_WRITES))
            continue;
        if (!ir_accessed_type(kernel, ref))
            return false;
        if (ir_operand(kernel, ref, 0) == pointer) {
            if (ir_accessed_type(kernel, ref) != ir_accessed_type(kernel, promotion->access) ||
                !is_in_body(promotion, ref))
                return false;
        } else if (ir_operand_type(kernel, ref, 0) == IR_POINTER) {
            IR_EACH_SOURCE (&promotion->provenance, kernel, ir_operand(kernel, ref, 0), other)
                if (other == source)
                    return false;
        }
    }
    return source != IR_NO_ROOT;
}

/* Whether the block runs once in each iteration, after the test that alone leaves the loop. */
static bool always_runs(const Promotion *promotion, uint32_t number, IrBlockRef block)
{
    const IrLoop *loop = loop_at(promotion, number);
    return loop->preheader && loop->latch && loop->exits.count == 1 &&
           loop->exits.items->from == loop->header && block != loop->header &&
           ir_dominates(&promotion->nest.cfg, block, loop->latch) &&
           can_be_copied(promotion, condition_of(promotion, number), DEPTH_LIMIT);
}

static bool is_same_element(const Promotion *promotion)
{
    return !ir_varies_in(&promotion->nest, pointer_of(promotion), promotion->loop) &&
           always_runs(promotion, promotion->loop,
                       ir_value(promotion->kernel, promotion->access)->block);
}

/* Through a pointer, the elements of a walk may overlap, and their copies would not. */
static bool has_own_elements(const Promotion *promotion)
{
    int64_t step_bytes = ir_step_bytes(&promotion->nest, promotion->access);
    int64_t least_bytes =
        writes(promotion) ? ir_access_bytes(promotion->kernel, promotion->access) : 1;
    return step_bytes >= least_bytes || step_bytes <= -least_bytes;
}

static bool is_same_row(const Promotion *promotion)
{
    const IrNest *nest = &promotion->nest;
    const IrLoop *walk = loop_at(promotion, promotion->walk);
    IrForm first =
        ir_recurrence(nest, ir_form_of(nest, pointer_of(promotion)), promotion->walk).start;
    return walk->preheader && loop_at(promotion, promotion->loop)->preheader &&
           has_own_elements(promotion) && ir_form_is_invariant(nest, first, promotion->loop) &&
           ir_form_is_invariant(nest, ir_trip_count(nest, promotion->walk), promotion->loop) &&
           always_runs(promotion, promotion->loop, walk->header) &&
           always_runs(promotion, promotion->walk,
                       ir_value(promotion->kernel, promotion->access)->block);
}

/* The access must run in every iteration, so that the memory is touched if the loops are entered.
 */
static bool can_be_promoted(const Promotion *promotion)
{
    IrRef pointer = pointer_of(promotion);
    return promotion->loop && ir_type_of(promotion->kernel, pointer) == IR_POINTER &&
           (promotion->walk ? is_same_row : is_same_element)(promotion) &&
           can_be_copied(promotion, pointer, DEPTH_LIMIT) && !may_fault(promotion) &&
           (writes(promotion)
                ? is_alone(promotion)
                : ir_is_read_only(&promotion->provenance, promotion->kernel, pointer));
}

typedef struct Move {
    const Promotion *promotion;
    IrBuilder builder;
    IrRef *copies;
    IrRef slot;
    bool loads;
    IrBlockRef first, last; /* of its blocks, which no edge reaches yet */
} Move;

static void skip_unless_entered(Move *move, uint32_t number)
{
    const Promotion *promotion = move->promotion;
    const IrLoop *loop = loop_at(promotion, number);
    IrRef leaves =
        copy_out(promotion, &move->builder, condition_of(promotion, number), move->copies);
    if (ir_block(promotion->kernel, loop->header)->successors[0] != loop->exits.items->to)
        leaves = ir_not(&move->builder, leaves);
    ir_leave_if(&move->builder, leaves, move->last);
}

static void move_element(Move *move, IrRef element, IrRef cell)
{
    const IrFunction *kernel = move->promotion->kernel;
    IrType type = ir_accessed_type(kernel, move->promotion->access);
    uint32_t alignment = (uint32_t)ir_value(kernel, move->promotion->access)->immediate;
    IrRef value = ir_load(&move->builder, type, move->loads ? element : cell, alignment);
    ir_store(&move->builder, move->loads ? cell : element, value, alignment);
}

static void move_row(Move *move, IrRef first, uint32_t slot_number)
{
    const Promotion *promotion = move->promotion;
    IrBuilder *builder = &move->builder;
    IrComparison test = ir_loop_test(&promotion->nest, promotion->walk);
    IrRef left = copy_out(promotion, builder, test.left, move->copies);
    IrRef right = copy_out(promotion, builder, test.right, move->copies);
    IrRef count = ir_build_trip_count(&promotion->nest, promotion->walk, builder, left, right);
    int64_t size_bytes = ir_access_bytes(promotion->kernel, promotion->access);
    IrRef end = ir_with_constant(builder, IR_MUL, count, size_bytes);
    if (move->loads)
        ir_emit(builder, IR_RESERVE, IR_VOID, slot_number, 3, (IrRef[]){move->slot, end, end});
    IrCountedLoop loop = ir_begin_loop(builder, ir_constant_like(builder, count, 0), IR_SLT, count);
    move_element(
        move,
        ir_element(builder, first, loop.index, ir_step_bytes(&promotion->nest, promotion->access)),
        ir_element(builder, move->slot, loop.index, size_bytes));
    ir_end_loop(builder, loop, ir_constant_like(builder, count, 1));
}

/* Leaves its builder where the loops are known to be entered. */
static Move begin_move(const Promotion *promotion, IrRef slot, bool loads)
{
    IrFunction *kernel = promotion->kernel;
    IrBlockRef first = ir_add_block(kernel);
    Move move = {promotion,
                 {kernel, first},
                 ARENA_NEW(promotion->nest.arena, IrRef, promotion->nest.value_count),
                 slot,
                 loads,
                 first,
                 ir_add_block(kernel)};
    skip_unless_entered(&move, promotion->loop);
    if (promotion->walk)
        skip_unless_entered(&move, promotion->walk);
    return move;
}

/* Between the memory and the slot. */
static Move build_move(const Promotion *promotion, IrRef slot, uint32_t slot_number, bool loads)
{
    Move move = begin_move(promotion, slot, loads);
    IrRef element = copy_out(promotion, &move.builder, pointer_of(promotion), move.copies);
    if (promotion->walk)
        move_row(&move, element, slot_number);
    else
        move_element(&move, element, slot);
    ir_jump(&move.builder, move.last);
    return move;
}

static void put_on_edge(const Move *move, IrEdge edge)
{
    IrFunction *kernel = move->promotion->kernel;
    IrBlockRef block = ir_split_edge(kernel, edge.from, ir_side_toward(kernel, edge.from, edge.to));
    IrBlockRef after = ir_split_block(kernel, ir_block(kernel, block)->last);
    ir_jump(&(IrBuilder){kernel, block}, move->first);
    ir_jump(&(IrBuilder){kernel, move->last}, after);
}

/* The element of the slot for each iteration of the walk. */
static IrRef build_cell(const Promotion *promotion, IrRef slot)
{
    IrFunction *kernel = promotion->kernel;
    const IrLoop *walk = loop_at(promotion, promotion->walk);
    IrRef index = ir_phi(kernel, walk->header, IR_I64);
    IrBuilder builder = ir_builder_at_end(kernel, walk->latch);
    IrRef next = ir_with_constant(&builder, IR_ADD, index, 1),
          zero = ir_constant(kernel, IR_I64, 0);
    uint32_t from_latch = ir_predecessor_position(kernel, walk->header, walk->latch);
    ir_value(kernel, index)->operands[from_latch] = next;
    ir_value(kernel, index)->operands[1 - from_latch] = zero;
    builder = ir_builder_after_phis(kernel, walk->header);
    return ir_element(&builder, slot, index, ir_access_bytes(kernel, promotion->access));
}

static void promote(const Promotion *promotion, uint32_t slot_number)
{
    IrFunction *kernel = promotion->kernel;
    const IrLoop *loop = loop_at(promotion, promotion->loop);
    IrRef pointer = pointer_of(promotion);
    IrType type = ir_accessed_type(kernel, promotion->access);
    IrRef slot = ir_slot(kernel, ir_type_info[type].size_bytes);
    Move in = build_move(promotion, slot, slot_number, true);
    Move out = writes(promotion) ? build_move(promotion, slot, slot_number, false) : (Move){0};
    IrRef cell = promotion->walk ? build_cell(promotion, slot) : slot;
    for (IrRef ref = 1; ref < promotion->nest.value_count; ref++)
        if (is_inside(promotion, ref) && ir_accessed_type(kernel, ref) == type &&
            ir_operand(kernel, ref, 0) == pointer && is_in_body(promotion, ref))
            ir_value(kernel, ref)->operands[0] = cell;
    if (out.first)
        put_on_edge(&out, *loop->exits.items);
    put_on_edge(&in, (IrEdge){loop->preheader, loop->header});
}

static Promotion analyse(IrFunction *kernel)
{
    Promotion promotion = {kernel, ir_provenance(kernel->module, ir_scratch(kernel))};
    promotion.nest = ir_nest(kernel, &promotion.provenance, ir_scratch(kernel));
    return promotion;
}

bool ir_promote_accumulator(IrFunction *kernel)
{
    Promotion promotion = analyse(kernel);
    IR_EACH_OP (kernel, IR_STORE, store) {
        promotion.access = store;
        promotion.loop = promotion.nest.loops.innermost[ir_value(kernel, store)->block];
        if (can_be_promoted(&promotion)) {
            promote(&promotion, 0);
            return true;
        }
    }
    return false;
}

static void hoist(const Promotion *promotion)
{
    IrFunction *kernel = promotion->kernel;
    const IrLoop *loop = loop_at(promotion, promotion->loop);
    IrType type = ir_type_of(kernel, promotion->access);
    uint32_t size_bytes = ir_type_info[type].size_bytes;
    Move move = begin_move(promotion, ir_slot(kernel, size_bytes), true);
    IrRef value = copy_out(promotion, &move.builder, promotion->access, move.copies);
    ir_store(&move.builder, move.slot, value, size_bytes);
    ir_jump(&move.builder, move.last);
    IrBuilder inside = ir_builder_before(kernel, promotion->access);
    ir_replace(kernel, promotion->access, ir_load(&inside, type, move.slot, size_bytes));
    put_on_edge(&move, (IrEdge){loop->preheader, loop->header});
}

bool ir_hoist_load(IrFunction *kernel)
{
    Promotion promotion = analyse(kernel);
    const bool *is_own = ir_find_varying(kernel, ir_from_iteration, ir_scratch(kernel));
    IR_ALL_VALUES (kernel, ref) {
        const IrValue *value = ir_value(kernel, ref);
        promotion.access = ref;
        promotion.loop = promotion.nest.loops.innermost[value->block];
        if ((value->op == IR_LOAD || value->op == IR_LOOKUP) && promotion.loop && is_own[ref] &&
            !ir_varies_in(&promotion.nest, ref, promotion.loop) &&
            always_runs(&promotion, promotion.loop, value->block) &&
            can_be_copied(&promotion, ref, DEPTH_LIMIT) && !may_fault(&promotion)) {
            hoist(&promotion);
            return true;
        }
    }
    return false;
}

static bool promote_row(IrFunction *kernel, uint32_t slot_number)
{
    Promotion promotion = analyse(kernel);
    const bool *is_own = ir_find_varying(kernel, ir_from_iteration, ir_scratch(kernel));
    IR_ALL_VALUES (kernel, ref) {
        if (!ir_accessed_type(kernel, ref) || !is_own[ir_operand(kernel, ref, 0)])
            continue;
        promotion.access = ref;
        promotion.walk = promotion.nest.loops.innermost[ir_value(kernel, ref)->block];
        promotion.loop = promotion.walk ? loop_at(&promotion, promotion.walk)->parent : 0;
        if (can_be_promoted(&promotion)) {
            promote(&promotion, slot_number);
            return true;
        }
    }
    return false;
}

static bool promote_rows(IrModule *module, void *state, Diag *diag)
{
    uint32_t *count = state;
    IrFunction *kernel = module->functions.items[0];
    ir_remove_checks(module, NULL);
    for (; *count < IR_PROMOTED_ROW_LIMIT && promote_row(kernel, *count); ++*count)
        ir_simplify(kernel);
    return !*count || ir_optimize(module, diag);
}

bool ir_promote_rows(const IrModule *module, IrModule **promoted, Diag *diag)
{
    uint32_t count = 0;
    IrModule *copy = ir_transform(ir_module_clone(module, diag), promote_rows, &count, diag);
    *promoted = count ? copy : NULL;
    if (!count)
        ir_module_destroy(copy);
    return copy != NULL;
}
