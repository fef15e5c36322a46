#include "ir/lower/privatisation.h"

#include "ir/analysis/affine.h"
#include "ir/opt/fold/fold.h"

/* Beyond REACH_LIMIT bytes, no back end has bins. */
enum { REACH_LIMIT = 16 << 10, COPY_LIMIT = 16 };

int64_t ir_private_copy_identity(const IrPrivateCopy *copy)
{
    uint64_t sign = (uint64_t)1 << (8 * copy->size_bytes - 1);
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

/* The end of the furthest element that an offset can reach, if its symbols have few bits. */
static uint64_t reach_of(const IrFunction *function, IrForm offset, uint64_t size_bytes)
{
    uint64_t reach_bytes = size_bytes;
    IR_EACH_TERM (offset, term) {
        IrSymbol symbol = term->factors[0];
        if (term->factors[1] || symbol & IR_POWER_OF_TWO)
            return UINT64_MAX;
        uint64_t greatest = symbol ? ir_possible_bits(function, symbol) : 1;
        if ((greatest | term->coefficient) >= REACH_LIMIT)
            return UINT64_MAX;
        reach_bytes += greatest * term->coefficient;
    }
    return reach_bytes;
}

static IrPrivateCopy describe(const IrNest *nest, IrRef atomic, uint32_t parameter)
{
    const IrFunction *function = nest->function;
    IrType type = ir_type_of(function, atomic);
    IrPrivateCopy copy = {parameter, (IrAtomic)ir_value(function, atomic)->immediate, type,
                          ir_type_info[type].size_bytes, .reach_bytes = UINT64_MAX};
    IrRef pointer = ir_operand(function, atomic, 0), base = ir_base(function, pointer);
    if (ir_value(function, base)->op != IR_PARAMETER)
        return copy;
    IrForm offset = ir_form_divide(nest->arena, ir_form_of(nest, pointer), base).rest;
    int64_t constant = 0;
    copy.is_fixed = offset.bits == IR_EXACT_BITS && ir_form_is_constant(offset, &constant);
    if (copy.is_fixed)
        copy.offset_bytes = constant;
    else
        copy.reach_bytes = reach_of(function, offset, copy.size_bytes);
    return copy;
}

/* Merging reorders the updates, which matters if different operations may reach one element. */
static bool conflict(const IrPrivateCopy *left, const IrPrivateCopy *right)
{
    if (left->parameter != right->parameter ||
        (left->kind == right->kind && left->type == right->type))
        return false;
    return !left->is_fixed || !right->is_fixed ||
           (left->offset_bytes < right->offset_bytes + right->size_bytes &&
            right->offset_bytes < left->offset_bytes + left->size_bytes);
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

/* False if its buffer must be left as it is. */
static bool admit(IrPrivateCopies *copies, IrPrivateCopy copy)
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
    copies->items[copies->count++] = copy;
    return true;
}

static IrRefList find_atomics(const IrFunction *kernel, Arena *arena)
{
    IrRefList atomics = {0};
    IR_ALL_VALUES (kernel, ref)
        if (ir_is_atomic(ir_value(kernel, ref)->op))
            LIST_PUSH(arena, atomics, ref);
    return atomics;
}

/* Changes the uses of each buffer that must be left as it is. */
static IrPrivateCopies find_candidates(const IrNest *nest, IrProvenance *provenance,
                                       IrRefList atomics)
{
    const IrFunction *kernel = nest->function;
    const uint32_t *use_counts = ir_count_uses(kernel, nest->arena);
    IrPrivateCopies candidates = {ARENA_NEW(nest->arena, IrPrivateCopy, COPY_LIMIT)};
    for (uint32_t index = 0; index < atomics.count; index++) {
        IrRef ref = atomics.items[index], pointer = ir_operand(kernel, ref, 0);
        IR_EACH_SOURCE (provenance, kernel, pointer, source)
            if (provenance->uses[source] != IR_USE_ATOMIC ||
                ir_value(kernel, ref)->op != IR_ATOMIC || use_counts[ref] ||
                source != ir_sole_source(provenance, kernel, pointer) ||
                kernel->module->parameters.items[source].kind != IR_PARAMETER_BUFFER ||
                !admit(&candidates, describe(nest, ref, source)))
                provenance->uses[source] = IR_USE_UNKNOWN;
    }
    return candidates;
}

IrPrivateCopies ir_find_private_copies(const IrFunction *kernel, Arena *arena)
{
    IrRefList atomics = find_atomics(kernel, arena);
    if (!atomics.count)
        return (IrPrivateCopies){0};
    IrProvenance provenance = ir_provenance(kernel->module, arena);
    IrNest nest = ir_nest(kernel, NULL, arena);
    IrPrivateCopies candidates = find_candidates(&nest, &provenance, atomics);
    IrPrivateCopies copies = {candidates.items, 0,
                              ARENA_NEW(arena, uint32_t, kernel->values.count)};
    for (uint32_t index = 0; index < candidates.count; index++)
        if (provenance.uses[candidates.items[index].parameter] == IR_USE_ATOMIC)
            copies.items[copies.count++] = candidates.items[index];
    for (uint32_t index = 0; index < atomics.count; index++) {
        IrRef ref = atomics.items[index];
        uint32_t source = ir_sole_source(&provenance, kernel, ir_operand(kernel, ref, 0));
        if (source == IR_NO_ROOT || provenance.uses[source] != IR_USE_ATOMIC)
            continue;
        IrPrivateCopy copy = describe(&nest, ref, source);
        copies.number_of[ref] = find_copy(&copies, &copy) + 1;
    }
    return copies;
}
