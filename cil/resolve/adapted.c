/* Finds the captured struct that a collection adapter's accessor is called on. A copy is known by
 * its leaves: each must still be the input that was read from its place in one captured struct. */
#include "cil/plan.h"
#include "cil/resolve/resolve.h"

IrRef cil_adapt_place(Compiler *compiler, Type *type, IrRef pointer)
{
    const IrFunction *function = compiler->builder.function;
    Member adapted = {.kind = MEMBER_ADAPTED, .type = type};
    for (; ir_value(function, pointer)->op == IR_OFFSET; pointer = ir_operand(function, pointer, 0))
        adapted.offset_bytes += (uint32_t)ir_value(function, pointer)->immediate;
    const Member *address = cil_as_member(compiler, pointer, MEMBER_ADDRESS);
    if (!address)
        return IR_NONE;
    adapted.offset_bytes += address->offset_bytes;
    adapted.name = address->name;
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
    return source->step == CIL_STEP_REFERENCE;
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

IrRef cil_adapt_copy(Compiler *compiler, Type *type, const IrRef *leaves)
{
    const Layout *layout = cil_layout(compiler, type);
    Place whole = {0};
    for (uint32_t k = 0; k < layout->leaves.count; k++) {
        Place place;
        if (!place_of(compiler, leaves[k], &place) ||
            place.offset_bytes < layout->leaves.items[k].offset_bytes)
            return IR_NONE;
        place.offset_bytes -= layout->leaves.items[k].offset_bytes;
        if (k && (place.source != whole.source || place.offset_bytes != whole.offset_bytes ||
                  place.index != whole.index))
            return IR_NONE;
        whole = place;
    }
    if (!layout->leaves.count)
        return IR_NONE;
    Member adapted = {.kind = MEMBER_ADAPTED, .type = type, .offset_bytes = whole.offset_bytes};
    return cil_member(compiler, adapted, IR_OBJECT,
                      cil_instance(compiler, whole.source, whole.index), IR_NONE);
}
