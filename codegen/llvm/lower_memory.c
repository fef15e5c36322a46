/* Addresses, loads, stores and atomics. */
#include "codegen/llvm/lower.h"
#include "ir/lower/extremes.h"

#include <string.h>

static const LLVMAtomicRMWBinOp atomic_operations[IR_ATOMIC_COUNT] = {
    [IR_ATOMIC_ADD] = LLVMAtomicRMWBinOpAdd,   [IR_ATOMIC_FADD] = LLVMAtomicRMWBinOpFAdd,
    [IR_ATOMIC_SMIN] = LLVMAtomicRMWBinOpMin,  [IR_ATOMIC_SMAX] = LLVMAtomicRMWBinOpMax,
    [IR_ATOMIC_UMIN] = LLVMAtomicRMWBinOpUMin, [IR_ATOMIC_UMAX] = LLVMAtomicRMWBinOpUMax,
    [IR_ATOMIC_AND] = LLVMAtomicRMWBinOpAnd,   [IR_ATOMIC_OR] = LLVMAtomicRMWBinOpOr,
    [IR_ATOMIC_XOR] = LLVMAtomicRMWBinOpXor,   [IR_ATOMIC_EXCHANGE] = LLVMAtomicRMWBinOpXchg,
};

static LLVMTypeRef bytes_type(const Lowering *lowering, int64_t size_bytes)
{
    return LLVMArrayType2(lower_type(lowering, IR_I8), (uint64_t)size_bytes);
}

static LLVMValueRef element(Lowering *lowering, LLVMValueRef pointer, LLVMValueRef index,
                            int64_t stride_bytes)
{
    if (stride_bytes < 0) {
        LLVMTypeRef wide = lower_type_like(lower_type(lowering, IR_I64), index);
        index = LLVMBuildSExt(lowering->builder, index, wide, "");
        index = LLVMBuildNeg(lowering->builder, index, "");
        stride_bytes = -stride_bytes;
    }
    return LLVMBuildGEP2(lowering->builder, bytes_type(lowering, stride_bytes), pointer, &index, 1,
                         "");
}

LLVMValueRef lower_offset(Lowering *lowering, LLVMValueRef pointer, int64_t offset_bytes)
{
    return element(lowering, pointer, lower_integer(lowering, IR_I64, offset_bytes), 1);
}

static LLVMValueRef slot(Lowering *lowering, const IrValue *value)
{
    LLVMValueRef memory = lower_reserve(lowering, bytes_type(lowering, value->immediate));
    bool holds_vectors = lowering->frame.source->lanes > 1;
    LLVMSetAlignment(memory,
                     holds_vectors ? lowering->target->machine->vector_bytes : IR_SLOT_ALIGNMENT);
    return LLVMBuildPointerCast(lowering->builder, memory, lower_type(lowering, value->type), "");
}

static bool is_never_written(const Lowering *lowering, IrRef pointer)
{
    uint32_t root = ir_sole_source(&lowering->provenance, lowering->frame.source, pointer);
    return lowering->options->distinct && root != IR_NO_ROOT &&
           lowering->provenance.uses[root] == IR_USE_LOAD;
}

LLVMValueRef lower_freeze(Lowering *lowering, IrRef pointer, LLVMValueRef loaded)
{
    bool is_private = ir_type_of(lowering->frame.source, pointer) == IR_PRIVATE;
    return is_private ? LLVMBuildFreeze(lowering->builder, loaded, "") : loaded;
}

static LLVMValueRef load(Lowering *lowering, IrRef ref)
{
    const IrFunction *source = lowering->frame.source;
    const IrValue *value = ir_value(source, ref);
    LLVMValueRef loaded = LLVMBuildLoad2(lowering->builder, lower_type(lowering, value->type),
                                         lower_operand(lowering, ref, 0), "");
    LLVMSetAlignment(loaded, value->immediate);

    IrRef pointer = ir_operand(source, ref, 0);
    if (is_never_written(lowering, pointer))
        lower_tag(lowering, loaded, "invariant.load", NULL, 0);
    return lower_freeze(lowering, pointer, loaded);
}

static LLVMValueRef lookup(Lowering *lowering, IrRef ref)
{
    IrType type = ir_type_of(lowering->frame.source, ref);
    LLVMValueRef entry = element(lowering, lower_operand(lowering, ref, 0),
                                 lower_operand(lowering, ref, 1), ir_type_info[type].size_bytes);
    LLVMValueRef loaded = LLVMBuildLoad2(lowering->builder, lower_type(lowering, type), entry, "");
    lower_tag(lowering, loaded, "invariant.load", NULL, 0);
    return loaded;
}

static unsigned atomic_scope(const Lowering *lowering)
{
    const char *name = lowering->target->atomic_scope;
    return LLVMGetSyncScopeID(lowering->context, name, strlen(name));
}

LLVMValueRef lower_make_atomic(const Lowering *lowering, LLVMValueRef access)
{
    LLVMSetOrdering(access, LLVMAtomicOrderingMonotonic);
    LLVMSetAtomicSyncScopeID(access, atomic_scope(lowering));
    return access;
}

static bool is_reserved_word(const IrFunction *function, IrRef pointer)
{
    const IrValue *value = ir_value(function, pointer);
    return value->op == IR_OFFSET && (uint64_t)value->immediate < IR_GROUP_RESERVED_BYTES &&
           ir_value(function, ir_operand(function, pointer, 0))->op == IR_GROUP;
}

/* Whether this stores to a lockstep flag, or its dummy word. Items race there, so it is atomic. */
static bool raises_flag(const IrFunction *function, IrRef pointer)
{
    if (ir_value(function, pointer)->op != IR_SELECT)
        return is_reserved_word(function, pointer);
    return is_reserved_word(function, ir_operand(function, pointer, 1)) ||
           is_reserved_word(function, ir_operand(function, pointer, 2));
}

static LLVMValueRef store(Lowering *lowering, IrRef ref)
{
    LLVMValueRef stored = LLVMBuildStore(lowering->builder, lower_operand(lowering, ref, 1),
                                         lower_operand(lowering, ref, 0));
    LLVMSetAlignment(stored, ir_value(lowering->frame.source, ref)->immediate);
    const IrFunction *source = lowering->frame.source;
    return raises_flag(source, ir_operand(source, ref, 0)) ? lower_make_atomic(lowering, stored)
                                                           : stored;
}

static LLVMValueRef clear(Lowering *lowering, IrRef ref)
{
    const IrFunction *source = lowering->frame.source;
    int64_t size_bytes = ir_value(source, ir_operand(source, ref, 0))->immediate;
    return LLVMBuildMemSet(lowering->builder, lower_operand(lowering, ref, 0),
                           lower_integer(lowering, IR_I8, 0),
                           lower_integer(lowering, IR_I64, size_bytes), IR_SLOT_ALIGNMENT);
}

LLVMValueRef lower_plain_atomic(Lowering *lowering, IrAtomic kind, LLVMValueRef pointer,
                                LLVMValueRef operand)
{
    return LLVMBuildAtomicRMWSyncScope(lowering->builder, atomic_operations[kind], pointer, operand,
                                       LLVMAtomicOrderingMonotonic, atomic_scope(lowering));
}

LLVMValueRef lower_atomic(Lowering *lowering, IrAtomic kind, LLVMValueRef pointer,
                          LLVMValueRef operand)
{
    /* The lanes of a warp would take turns at an atomic operation, but share one load. */
    if (kind == IR_ATOMIC_OR && LLVMIsNull(operand) && lowering->target->shared_space &&
        LLVMTypeOf(pointer) == lower_type(lowering, IR_SHARED))
        return lower_make_atomic(
            lowering, LLVMBuildLoad2(lowering->builder, LLVMTypeOf(operand), pointer, ""));
    if (ir_is_float_extreme(kind))
        return lowering->target->float_extreme(lowering, kind, pointer, operand);
    if (lowering->target->add_float && !lowering->options->fast_math && kind == IR_ATOMIC_FADD &&
        lower_is_single(operand) && LLVMTypeOf(pointer) == lower_type(lowering, IR_POINTER))
        return lowering->target->add_float(lowering, pointer, operand);
    return lower_plain_atomic(lowering, kind, pointer, operand);
}

LLVMValueRef lower_compare_exchange(Lowering *lowering, LLVMValueRef pointer, LLVMValueRef expected,
                                    LLVMValueRef desired)
{
    return LLVMBuildAtomicCmpXchgSyncScope(lowering->builder, pointer, expected, desired,
                                           LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingMonotonic,
                                           atomic_scope(lowering));
}

static LLVMValueRef compare_exchange(Lowering *lowering, IrRef ref)
{
    LLVMValueRef outcome =
        lower_compare_exchange(lowering, lower_operand(lowering, ref, 0),
                               lower_operand(lowering, ref, 1), lower_operand(lowering, ref, 2));
    return LLVMBuildExtractValue(lowering->builder, outcome, 0, "");
}

/* A processor's own atomic instructions are sequentially consistent. */
static LLVMValueRef fence(Lowering *lowering)
{
    LLVMAtomicOrdering ordering = *lowering->target->atomic_scope
                                      ? LLVMAtomicOrderingSequentiallyConsistent
                                      : LLVMAtomicOrderingAcquireRelease;
    return LLVMBuildFenceSyncScope(lowering->builder, ordering, atomic_scope(lowering), "");
}

static bool is_private_memory(const IrFunction *function, IrRef ref)
{
    IrOp op = ir_value(function, ref)->op;
    if (op == IR_LOAD || op == IR_STORE)
        return ir_operand_type(function, ref, 0) == IR_PRIVATE;
    return op == IR_SLOT || op == IR_CLEAR;
}

LLVMValueRef lower_memory(Lowering *lowering, IrRef ref)
{
    if (lowering->target->private_memory && is_private_memory(lowering->frame.source, ref))
        return lowering->target->private_memory(lowering, ref);
    const IrValue *value = ir_value(lowering->frame.source, ref);
    switch (value->op) {
    case IR_SLOT:
        return slot(lowering, value);
    case IR_OFFSET:
        return lower_offset(lowering, lower_operand(lowering, ref, 0), value->immediate);
    case IR_ELEMENT:
        return element(lowering, lower_operand(lowering, ref, 0), lower_operand(lowering, ref, 1),
                       value->immediate);
    case IR_LOOKUP:
        return lookup(lowering, ref);
    case IR_LOAD:
        return load(lowering, ref);
    case IR_STORE:
        return store(lowering, ref);
    case IR_CLEAR:
        return clear(lowering, ref);
    case IR_FENCE:
        return fence(lowering);
    case IR_ATOMIC:
        return lower_atomic(lowering, (IrAtomic)value->immediate, lower_operand(lowering, ref, 0),
                            lower_operand(lowering, ref, 1));
    default:
        return compare_exchange(lowering, ref);
    }
}
