/* A `ref` that phis and selects choose among the same field of several objects, or null, as a
 * dictionary's search returns. References can be read only from an object that the resolver sees,
 * so the choice is made among the objects instead. */
#include "cil/import/throws/faults.h"
#include "cil/resolve/resolve.h"
#include "ir/analysis/provenance.h"

enum { CHOICE_LIMIT = 64 };

typedef struct Choices {
    Resolver *resolver;
    IrFunction *function;
    IrRef address; /* one of the ADDRESS members */
    int64_t offset_bytes;
    uint32_t count;
    struct {
        IrRef pointer;
        int64_t offset_bytes;
    } items[CHOICE_LIMIT];
} Choices;

static uint32_t position_of(const Choices *choices, IrRef pointer)
{
    uint32_t position = 0;
    while (position < choices->count && choices->items[position].pointer != pointer)
        position++;
    return position;
}

static bool collect(Choices *choices, IrRef pointer, int64_t offset_bytes)
{
    const IrFunction *function = choices->function;
    pointer = ir_strip_offsets(function, pointer, &offset_bytes);
    const IrValue *value = ir_value(function, pointer);
    if (cil_as_member(choices->resolver->compiler, pointer, MEMBER_ADDRESS)) {
        if (!choices->address) {
            choices->address = pointer;
            choices->offset_bytes = offset_bytes;
        }
        return ir_value(function, choices->address)->immediate == value->immediate &&
               choices->offset_bytes == offset_bytes;
    }
    if (!ir_op_has(value->op, IR_CHOICE))
        return value->op == IR_CONSTANT;
    uint32_t position = position_of(choices, pointer);
    if (position < choices->count || position == CHOICE_LIMIT)
        return position < choices->count && choices->items[position].offset_bytes == offset_bytes;
    choices->items[choices->count].pointer = pointer;
    choices->items[choices->count++].offset_bytes = offset_bytes;
    IR_EACH_ALTERNATIVE (function, pointer, k)
        if (!collect(choices, ir_operand(function, pointer, k), offset_bytes))
            return false;
    return true;
}

static IrRef object_rule(IrShadows *shadows, IrRef pointer)
{
    IrFunction *function = shadows->function;
    IrOp op = ir_value(function, pointer)->op;
    if (op == IR_OFFSET)
        return ir_operand_shadow(shadows, pointer, 0);
    return op == IR_CONSTANT ? ir_constant(function, IR_OBJECT, 0)
                             : ir_operand(function, pointer, 0);
}

/* A test for null would otherwise keep the pointer, and so need the objects' bytes. */
static void replace_tests(Resolver *resolver, IrRef pointer)
{
    Compiler *compiler = resolver->compiler;
    IrFunction *function = compiler->builder.function;
    for (IrRef ref = function->values.count - 1; ref; ref--) {
        IrValue test = *ir_value(function, ref);
        if (!test.block || (test.op != IR_EQ && test.op != IR_NE) ||
            ir_operand(function, ref, 0) != pointer ||
            !ir_is_constant(function, ir_operand(function, ref, 1), NULL))
            continue;
        compiler->builder = ir_builder_before(function, ref);
        IrRef exists = cil_points_somewhere(resolver, pointer);
        ir_replace(function, ref, test.op == IR_NE ? exists : ir_not(&compiler->builder, exists));
    }
}

bool cil_choose_object(Resolver *resolver, IrRef access)
{
    Compiler *compiler = resolver->compiler;
    IrFunction *function = compiler->builder.function;
    IrRef pointer = ir_strip_offsets(function, ir_operand(function, access, 0), NULL);
    if (!ir_has(function, pointer, IR_CHOICE))
        return false;
    Choices choices = {resolver, function};
    if (!collect(&choices, ir_operand(function, access, 0), 0) || !choices.address)
        return false;
    Member address = *cil_as_member(compiler, choices.address, MEMBER_ADDRESS);
    if (!cil_layout(compiler, address.type)->has_objects)
        return false;

    cil_check(compiler, cil_points_somewhere(resolver, pointer), FAULT_NULL);
    IrRef object = ir_shadow(cil_shadows(resolver, object_rule, IR_OBJECT, 0), pointer);
    IrRef chosen = cil_member(compiler, address, IR_POINTER, object, IR_NONE);
    chosen = ir_offset(&compiler->builder, chosen, choices.offset_bytes);
    ir_value(function, access)->operands[0] = chosen;
    replace_tests(resolver, pointer);
    return true;
}
