#include "ir/lower/privatisation.h"

#include "ir/analysis/roots.h"
#include "ir/opt/fold.h"

/* Beyond REACH_LIMIT bytes, no back end has bins. */
enum { REACH_LIMIT = 16 << 10, COPY_LIMIT = 16 };

static int64_t size_of(const IrPrivateCopy *copy)
{
    return ir_type_info[copy->type].size_bytes;
}

int64_t ir_private_copy_identity(const IrPrivateCopy *copy)
{
    uint64_t sign = (uint64_t)1 << (8 * size_of(copy) - 1);
    switch (copy->kind) {
    case IR_ATOMIC_FADD: /* -0, as 0 + -0 is 0 */
    case IR_ATOMIC_SMAX:
        return (int64_t)sign;
    case IR_ATOMIC_SMIN:
        return (int64_t)(sign - 1);
    case IR_ATOMIC_UMIN:
    case IR_ATOMIC_AND:
        return -1;
    default:
        return 0;
    }
}

static IrPrivateCopy describe(const IrFunction *function, IrRef atomic)
{
    IrRef pointer = ir_operand(function, atomic, 0);
    IrPrivateCopy copy = {.parameter = ir_root(function, pointer),
                          .kind = (IrAtomic)ir_value(function, atomic)->immediate,
                          .type = ir_type_of(function, atomic)};
    for (; ir_value(function, pointer)->op == IR_OFFSET; pointer = ir_operand(function, pointer, 0))
        copy.offset_bytes += ir_value(function, pointer)->immediate;
    copy.is_fixed = ir_value(function, pointer)->op == IR_PARAMETER;
    if (copy.is_fixed)
        return copy;

    copy.reach_bytes = UINT64_MAX;
    IrExpression element = ir_expression_of(function, pointer);
    if (element.op == IR_ELEMENT && ir_value(function, element.operands[0])->op == IR_PARAMETER) {
        uint64_t greatest = ir_possible_bits(function, element.operands[1]);
        if ((greatest | element.immediate | copy.offset_bytes) < REACH_LIMIT)
            copy.reach_bytes = greatest * element.immediate + copy.offset_bytes + size_of(&copy);
    }
    copy.offset_bytes = 0;
    return copy;
}

/* Merging reorders the updates, which matters if different operations may reach one element. */
static bool conflict(const IrPrivateCopy *left, const IrPrivateCopy *right)
{
    if (left->parameter != right->parameter ||
        (left->kind == right->kind && left->type == right->type))
        return false;
    return !left->is_fixed || !right->is_fixed ||
           (left->offset_bytes < right->offset_bytes + size_of(right) &&
            right->offset_bytes < left->offset_bytes + size_of(left));
}

static uint32_t find_copy(const IrPrivateCopies *copies, const IrPrivateCopy *wanted)
{
    for (uint32_t index = 0; index < copies->count; index++) {
        const IrPrivateCopy *copy = &copies->items[index];
        if (copy->parameter == wanted->parameter && copy->kind == wanted->kind &&
            copy->type == wanted->type && copy->is_fixed == wanted->is_fixed &&
            copy->offset_bytes == wanted->offset_bytes)
            return index;
    }
    return copies->count;
}

uint32_t ir_private_copy_of(const IrPrivateCopies *copies, const IrFunction *kernel, IrRef atomic)
{
    IrPrivateCopy copy = describe(kernel, atomic);
    return find_copy(copies, &copy);
}

static bool *find_used(const IrFunction *function, Arena *arena)
{
    bool *used = ARENA_NEW(arena, bool, function->values.count);
    for (IrRef ref = 1; ref < function->values.count; ref++) {
        const IrValue *value = ir_value(function, ref);
        for (uint32_t position = 0; value->block && position < value->operand_count; position++)
            used[ir_operand(function, ref, position)] = true;
    }
    return used;
}

/* False if its buffer must be left as it is. */
static bool admit(IrPrivateCopies *copies, IrPrivateCopy copy, Arena *arena)
{
    for (uint32_t index = 0; index < copies->count; index++)
        if (conflict(&copies->items[index], &copy))
            return false;
    uint32_t known = find_copy(copies, &copy);
    if (known < copies->count) {
        uint64_t *reach_bytes = &copies->items[known].reach_bytes;
        *reach_bytes = copy.reach_bytes > *reach_bytes ? copy.reach_bytes : *reach_bytes;
        return true;
    }
    if (copy.kind == IR_ATOMIC_EXCHANGE || copies->count == COPY_LIMIT)
        return false;
    LIST_PUSH(arena, *copies, copy);
    return true;
}

IrPrivateCopies ir_find_private_copies(const IrFunction *function, Arena *arena)
{
    const IrModule *module = function->module;
    const bool *used = find_used(function, arena);
    uint8_t *uses = ir_parameter_uses(module, arena);
    IrPrivateCopies candidates = {0}, copies = {0};
    for (IrRef ref = 1; ref < function->values.count; ref++) {
        const IrValue *value = ir_value(function, ref);
        if (!value->block || (value->op != IR_ATOMIC && value->op != IR_COMPARE_EXCHANGE))
            continue;
        uint32_t root = ir_root(function, ir_operand(function, ref, 0));
        if (root == IR_NO_ROOT || uses[root] != IR_USE_ATOMIC)
            continue;
        if (value->op != IR_ATOMIC || used[ref] ||
            module->parameters.items[root].kind != IR_PARAMETER_BUFFER ||
            !admit(&candidates, describe(function, ref), arena))
            uses[root] = IR_USE_UNKNOWN;
    }
    for (uint32_t index = 0; index < candidates.count; index++)
        if (uses[candidates.items[index].parameter] == IR_USE_ATOMIC)
            LIST_PUSH(arena, copies, candidates.items[index]);
    return copies;
}
