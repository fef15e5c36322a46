/* Finds the captured struct that a collection adapter's accessor is called on. A copy is known by
 * its leaves: each must still be the input that was read from its place in one captured struct. */
#include "cil/resolve/capture_plan.h"
#include "cil/resolve/resolve.h"
#include "ir/analysis/provenance.h"

enum { CHOICE_LIMIT = 32 };

IrRef cil_adapt_place(Compiler *compiler, Type *accessors, IrRef pointer)
{
    const IrFunction *function = compiler->builder.function;
    int64_t offset_bytes = 0;
    pointer = ir_strip_offsets(function, pointer, &offset_bytes);
    const Member *address = cil_as_member(compiler, pointer, MEMBER_ADDRESS);
    if (!address)
        return IR_NONE;
    Member adapted = {.kind = MEMBER_ADAPTED,
                      .type = accessors,
                      .name = address->name,
                      .offset_bytes = address->offset_bytes + (uint32_t)offset_bytes};
    return cil_member(compiler, adapted, IR_OBJECT, ir_operand(function, pointer, 0), IR_NONE);
}

/* A field of one instance of a source. */
typedef struct Place {
    uint32_t source, offset_bytes;
    IrRef index;
} Place;

static bool place_of_reference(const Compiler *compiler, IrRef leaf, Place *place)
{
    const IrFunction *function = compiler->builder.function;
    const Member *instance = cil_as_member(compiler, leaf, MEMBER_INSTANCE);
    if (!instance && ir_value(function, leaf)->op != IR_CAPTURE)
        return false;
    const CilSource *source = cil_source(
        compiler, instance ? instance->number : (uint32_t)ir_value(function, leaf)->immediate);
    *place = (Place){source->parent, source->offset_bytes,
                     instance ? ir_operand(function, leaf, 0) : IR_NONE};
    return source->kind == CIL_SOURCE_REFERENCE;
}

static bool place_of(const Compiler *compiler, IrRef leaf, Place *place)
{
    const IrFunction *function = compiler->builder.function;
    if (ir_type_of(function, leaf) == IR_OBJECT)
        return place_of_reference(compiler, leaf, place);
    bool is_entry = ir_value(function, leaf)->op == IR_LOOKUP;
    const IrValue *input = ir_value(function, is_entry ? ir_operand(function, leaf, 0) : leaf);
    if (input->op != IR_CAPTURE)
        return false;
    const CilInput *route = &compiler->inputs.items[input->immediate].route;
    *place = (Place){route->source, route->offset_bytes,
                     is_entry ? ir_operand(function, leaf, 1) : IR_NONE};
    return route->query == CIL_QUERY_FIELD;
}

static bool find_whole(const Compiler *compiler, const Layout *layout, const IrRef *leaves,
                       Place *whole)
{
    for (uint32_t k = 0; k < layout->leaves.count; k++) {
        Place place;
        if (!place_of(compiler, leaves[k], &place) ||
            place.offset_bytes < layout->leaves.items[k].offset_bytes)
            return false;
        place.offset_bytes -= layout->leaves.items[k].offset_bytes;
        if (k && (place.source != whole->source || place.offset_bytes != whole->offset_bytes ||
                  place.index != whole->index))
            return false;
        *whole = place;
    }
    return layout->leaves.count > 0;
}

/* Whether all leaves are phis of one block, or selects on one condition. */
static bool is_one_choice(const IrFunction *function, const IrRef *leaves, uint32_t count)
{
    for (uint32_t k = 0; k < count; k++) {
        const IrValue *first = ir_value(function, leaves[0]);
        const IrValue *leaf = ir_value(function, leaves[k]);
        if (leaf->op != first->op ||
            !(leaf->op == IR_PHI
                  ? leaf->block == first->block
                  : leaf->op == IR_SELECT && leaf->operands[0] == first->operands[0]))
            return false;
    }
    return count > 0;
}

static const IrRef *alternative(Compiler *compiler, const IrRef *leaves, uint32_t count,
                                uint32_t operand)
{
    IrRef *chosen = ARENA_NEW(&compiler->resolver_arena, IrRef, count);
    for (uint32_t k = 0; k < count; k++)
        chosen[k] = ir_operand(compiler->builder.function, leaves[k], operand);
    return chosen;
}

/* Whether the leaves copy a captured struct on every path. `choices_left` stops a cycle of phis. */
static bool is_copy(Compiler *compiler, const Layout *layout, const IrRef *leaves,
                    int *choices_left)
{
    const IrFunction *function = compiler->builder.function;
    uint32_t count = layout->leaves.count;
    if (!is_one_choice(function, leaves, count))
        return find_whole(compiler, layout, leaves, &(Place){0});
    const IrValue *choice = ir_value(function, leaves[0]);
    bool holds = (*choices_left)-- > 0;
    for (uint32_t k = choice->op == IR_SELECT; holds && k < choice->operand_count; k++)
        holds = is_copy(compiler, layout, alternative(compiler, leaves, count, k), choices_left);
    return holds;
}

static IrRef adapt(Compiler *compiler, Type *accessors, Type *type, const IrRef *leaves)
{
    IrFunction *function = compiler->builder.function;
    const Layout *layout = cil_layout(compiler, type);
    uint32_t count = layout->leaves.count;
    Place whole = {0};
    if (find_whole(compiler, layout, leaves, &whole)) {
        Member adapted = {
            .kind = MEMBER_ADAPTED, .type = accessors, .offset_bytes = whole.offset_bytes};
        return cil_member(compiler, adapted, IR_OBJECT,
                          cil_instance(compiler, whole.source, whole.index), IR_NONE);
    }
    IrValue choice = *ir_value(function, leaves[0]);
    if (choice.op == IR_SELECT) {
        IrRef taken = adapt(compiler, accessors, type, alternative(compiler, leaves, count, 1));
        IrRef other = adapt(compiler, accessors, type, alternative(compiler, leaves, count, 2));
        return ir_select(&compiler->builder, ir_operand(function, leaves[0], 0), taken, other);
    }
    IrBuilder at_call = compiler->builder;
    IrRef phi = ir_phi(function, choice.block, IR_OBJECT);
    for (uint32_t k = 0; k < choice.operand_count; k++) {
        IrBlockRef from = ir_block(function, choice.block)->predecessors.items[k];
        compiler->builder = ir_builder_at_end(function, from);
        IrRef object = adapt(compiler, accessors, type, alternative(compiler, leaves, count, k));
        ir_value(function, phi)->operands[k] = object;
    }
    compiler->builder = at_call;
    return phi;
}

IrRef cil_adapt_copy(Compiler *compiler, Type *accessors, Type *type, const IrRef *leaves)
{
    int choices_left = CHOICE_LIMIT;
    return is_copy(compiler, cil_layout(compiler, type), leaves, &choices_left)
               ? adapt(compiler, accessors, type, leaves)
               : IR_NONE;
}
