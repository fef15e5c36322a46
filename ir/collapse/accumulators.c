#include "ir/collapse/accumulators.h"

#include "ir/analysis/trip_count.h"
#include "ir/opt/passes.h"

/* The longest chain of operations that is copied out of the loop. */
enum { DEPTH_LIMIT = 12 };

typedef struct Promotion {
    IrFunction *kernel;
    IrProvenance provenance;
    IrNest nest;
    uint32_t loop;
    IrRef store;
} Promotion;

static const IrLoop *loop_of(const Promotion *promotion)
{
    return &promotion->nest.loops.loops[promotion->loop];
}

static bool is_inside(const Promotion *promotion, IrRef ref)
{
    IrBlockRef block = ir_value(promotion->kernel, ref)->block;
    return block && ir_loop_contains(&promotion->nest.loops, promotion->loop, block);
}

static bool is_header_phi(const Promotion *promotion, IrRef ref)
{
    const IrValue *value = ir_value(promotion->kernel, ref);
    return value->op == IR_PHI && value->block == loop_of(promotion)->header;
}

/* Whether its value in the loop's first iteration can be computed outside the loop. */
static bool can_be_copied(const Promotion *promotion, IrRef ref, uint32_t depth)
{
    if (!is_inside(promotion, ref) || is_header_phi(promotion, ref))
        return true;
    if (!depth || ir_value(promotion->kernel, ref)->op == IR_PHI ||
        !ir_has(promotion->kernel, ref, IR_PURE))
        return false;
    IR_EACH_OPERAND (promotion->kernel, ref, operand)
        if (!can_be_copied(promotion, operand, depth - 1))
            return false;
    return true;
}

static IrRef copy_out(const Promotion *promotion, IrBuilder *builder, IrRef ref, IrRef *copies)
{
    if (ref >= promotion->nest.value_count || !is_inside(promotion, ref))
        return ref;
    if (is_header_phi(promotion, ref))
        return ir_incoming(promotion->kernel, ref, loop_of(promotion)->preheader);
    IrValue value = *ir_value(promotion->kernel, ref);
    if (copies[ref])
        return copies[ref];
    IrRef *operands = ARENA_NEW(promotion->nest.arena, IrRef, value.operand_count);
    for (uint32_t at = 0; at < value.operand_count; at++)
        operands[at] = copy_out(promotion, builder, ir_operand(promotion->kernel, ref, at), copies);
    return copies[ref] = ir_emit(builder, value.op, value.type, value.immediate,
                                 value.operand_count, operands);
}

/* Whether all that the loop does to the store's parameter is to load and store its element. */
static bool is_alone(const Promotion *promotion)
{
    const IrFunction *kernel = promotion->kernel;
    IrRef pointer = ir_operand(kernel, promotion->store, 0);
    uint32_t source = ir_sole_source(&promotion->provenance, kernel, pointer);
    IR_ALL_VALUES (kernel, ref) {
        if (!is_inside(promotion, ref) || !ir_has(kernel, ref, IR_READS | IR_WRITES | IR_FAULTS))
            continue;
        if (!ir_accessed_type(kernel, ref))
            return false;
        if (ir_operand(kernel, ref, 0) == pointer) {
            if (ir_accessed_type(kernel, ref) != ir_accessed_type(kernel, promotion->store))
                return false;
        } else if (ir_operand_type(kernel, ref, 0) == IR_POINTER) {
            IR_EACH_SOURCE (&promotion->provenance, kernel, ir_operand(kernel, ref, 0), other)
                if (other == source)
                    return false;
        }
    }
    return source != IR_NO_ROOT;
}

/* The store must run in every iteration, so that the element is touched if the loop is entered. */
static bool can_be_promoted(const Promotion *promotion)
{
    const IrFunction *kernel = promotion->kernel;
    const IrLoop *loop = loop_of(promotion);
    IrRef pointer = ir_operand(kernel, promotion->store, 0);
    IrBlockRef block = ir_value(kernel, promotion->store)->block;
    return promotion->loop && ir_type_of(kernel, pointer) == IR_POINTER &&
           !ir_varies_in(&promotion->nest, pointer, promotion->loop) && loop->preheader &&
           loop->latch && loop->exits.count == 1 && loop->exits.items->from == loop->header &&
           block != loop->header && ir_dominates(&promotion->nest.cfg, block, loop->latch) &&
           can_be_copied(promotion, pointer, DEPTH_LIMIT) &&
           can_be_copied(promotion, ir_operand(kernel, ir_block(kernel, loop->header)->last, 0),
                         DEPTH_LIMIT) &&
           is_alone(promotion);
}

/* Ends with a move between the element and the slot, on an edge, if the loop is entered. */
static void move_on_edge(const Promotion *promotion, IrEdge edge, IrRef entered, IrRef slot,
                         bool loads)
{
    IrFunction *kernel = promotion->kernel;
    IrBlockRef block = ir_split_edge(kernel, edge.from, ir_side_toward(kernel, edge.from, edge.to));
    IrBlockRef after = ir_split_block(kernel, ir_block(kernel, block)->last);
    IrBuilder builder = {kernel, block}, arm = {kernel, ir_add_block(kernel)};
    IrRef *copies = ARENA_NEW(promotion->nest.arena, IrRef, promotion->nest.value_count);
    IrRef element = copy_out(promotion, &arm, ir_operand(kernel, promotion->store, 0), copies);
    IrType type = ir_accessed_type(kernel, promotion->store);
    uint32_t alignment = (uint32_t)ir_value(kernel, promotion->store)->immediate;
    ir_store(&arm, loads ? slot : element, ir_load(&arm, type, loads ? element : slot, alignment),
             alignment);
    ir_jump(&arm, after);
    ir_branch(&builder, entered, arm.block, after);
}

static void promote(const Promotion *promotion)
{
    IrFunction *kernel = promotion->kernel;
    const IrLoop *loop = loop_of(promotion);
    IrRef pointer = ir_operand(kernel, promotion->store, 0);
    IrRef slot = ir_slot(kernel, (uint32_t)ir_access_bytes(kernel, promotion->store));
    IrBuilder builder = ir_builder_at_end(kernel, loop->preheader);
    IrRef entered =
        copy_out(promotion, &builder, ir_operand(kernel, ir_block(kernel, loop->header)->last, 0),
                 ARENA_NEW(promotion->nest.arena, IrRef, promotion->nest.value_count));
    if (ir_block(kernel, loop->header)->successors[0] == loop->exits.items->to)
        entered = ir_not(&builder, entered);
    move_on_edge(promotion, *loop->exits.items, entered, slot, false);
    move_on_edge(promotion, (IrEdge){loop->preheader, loop->header}, entered, slot, true);
    for (IrRef ref = 1; ref < promotion->nest.value_count; ref++)
        if (ir_accessed_type(kernel, ref) && is_inside(promotion, ref) &&
            ir_operand(kernel, ref, 0) == pointer)
            ir_value(kernel, ref)->operands[0] = slot;
}

bool ir_promote_accumulator(IrFunction *kernel)
{
    Arena *arena = &kernel->module->scratch;
    Promotion promotion = {kernel, ir_provenance(kernel->module, arena),
                           ir_nest(kernel, NULL, arena)};
    IR_EACH_OP (kernel, IR_STORE, store) {
        promotion.store = store;
        promotion.loop = promotion.nest.loops.innermost[ir_value(kernel, store)->block];
        if (can_be_promoted(&promotion)) {
            promote(&promotion);
            return true;
        }
    }
    return false;
}
