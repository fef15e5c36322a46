/* Shorthands for LLVM's C API. */
#include "codegen/llvm/lower.h"

#include <string.h>

LLVMTypeRef lower_type(const Lowering *lowering, IrType type)
{
    LLVMContextRef context = lowering->context;
    switch (type) {
    case IR_VOID:
        return LLVMVoidTypeInContext(context);
    case IR_BOOL:
        return LLVMInt1TypeInContext(context);
    case IR_F32:
        return LLVMFloatTypeInContext(context);
    case IR_F64:
        return LLVMDoubleTypeInContext(context);
    case IR_POINTER:
        return LLVMPointerTypeInContext(context, lowering->target->device_space);
    case IR_SHARED:
        return LLVMPointerTypeInContext(context, lowering->target->shared_space);
    case IR_PRIVATE:
        return LLVMPointerTypeInContext(context, lowering->target->private_space);
    default:
        return LLVMIntTypeInContext(context, 8 * ir_type_info[type].size_bytes);
    }
}

LLVMValueRef lower_integer(const Lowering *lowering, IrType type, int64_t value)
{
    return LLVMConstInt(lower_type(lowering, type), (uint64_t)value, value < 0);
}

LLVMValueRef lower_with(const Lowering *lowering, LLVMOpcode opcode, LLVMValueRef integer,
                        uint64_t constant)
{
    LLVMValueRef wide = lower_integer(lowering, IR_I64, (int64_t)constant);
    return LLVMBuildBinOp(lowering->builder, opcode, integer,
                          LLVMConstTruncOrBitCast(wide, LLVMTypeOf(integer)), "");
}

LLVMBasicBlockRef lower_add_block(Lowering *lowering)
{
    return LLVMAppendBasicBlockInContext(lowering->context, lowering->frame.function, "");
}

LLVMValueRef lower_reserve(Lowering *lowering, LLVMTypeRef type)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMBasicBlockRef resume = LLVMGetInsertBlock(builder);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(lowering->frame.function);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef memory = LLVMBuildAlloca(builder, type, "");
    LLVMPositionBuilderAtEnd(builder, resume);
    return memory;
}

unsigned lower_use_count(LLVMValueRef value)
{
    unsigned count = 0;
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        count++;
    return count;
}

unsigned lower_lanes_of(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 0;
}

LLVMTypeRef lower_element_type(LLVMValueRef value)
{
    return lower_lanes_of(value) ? LLVMGetElementType(LLVMTypeOf(value)) : LLVMTypeOf(value);
}

LLVMTypeRef lower_type_like(LLVMTypeRef element, LLVMValueRef like)
{
    unsigned lanes = lower_lanes_of(like);
    return lanes ? LLVMVectorType(element, lanes) : element;
}

LLVMValueRef lower_constant_like(Lowering *lowering, LLVMValueRef scalar, LLVMValueRef like)
{
    return lower_splat(lowering, scalar, lower_lanes_of(like));
}

LLVMValueRef lower_real_like(Lowering *lowering, double real, LLVMValueRef like)
{
    return lower_constant_like(lowering, LLVMConstReal(lower_element_type(like), real), like);
}

LLVMValueRef lower_compare_real(Lowering *lowering, LLVMRealPredicate predicate, LLVMValueRef real,
                                double bound)
{
    return LLVMBuildFCmp(lowering->builder, predicate, real, lower_real_like(lowering, bound, real),
                         "");
}

bool lower_is_single(LLVMValueRef real)
{
    return LLVMGetTypeKind(lower_element_type(real)) == LLVMFloatTypeKind;
}

LLVMValueRef lower_splat(Lowering *lowering, LLVMValueRef value, unsigned lanes)
{
    if (!lanes || lower_lanes_of(value))
        return value;
    LLVMValueRef poison = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(value), lanes));
    LLVMValueRef zero = lower_integer(lowering, IR_I32, 0);
    LLVMValueRef first = LLVMBuildInsertElement(lowering->builder, poison, value, zero, "");
    LLVMValueRef order = LLVMConstNull(LLVMVectorType(LLVMTypeOf(zero), lanes));
    return LLVMBuildShuffleVector(lowering->builder, first, poison, order, "");
}

LLVMValueRef lower_intrinsic(Lowering *lowering, const char *name, LLVMTypeRef *overloads,
                             unsigned overload_count, LLVMValueRef *arguments,
                             unsigned argument_count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    LLVMValueRef callee =
        LLVMGetIntrinsicDeclaration(lowering->module, id, overloads, overload_count);
    return LLVMBuildCall2(lowering->builder, LLVMGlobalGetValueType(callee), callee, arguments,
                          argument_count, "");
}

LLVMValueRef lower_simple_intrinsic(Lowering *lowering, const char *name, LLVMValueRef *arguments,
                                    unsigned argument_count)
{
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    return lower_intrinsic(lowering, name, &type, 1, arguments, argument_count);
}

LLVMValueRef lower_fma(Lowering *lowering, LLVMValueRef left, LLVMValueRef right,
                       LLVMValueRef addend)
{
    return lower_simple_intrinsic(lowering, "llvm.fma", (LLVMValueRef[]){left, right, addend}, 3);
}

LLVMValueRef lower_pure_call(Lowering *lowering, const char *name, LLVMValueRef *arguments,
                             unsigned argument_count)
{
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    LLVMTypeRef signature =
        LLVMFunctionType(type, (LLVMTypeRef[]){type, type, type}, argument_count, false);
    LLVMValueRef callee = LLVMGetNamedFunction(lowering->module, name);
    if (!callee) {
        static const char *const attributes[] = {"memory", "nounwind", "willreturn", "nobuiltin"};
        callee = LLVMAddFunction(lowering->module, name, signature);
        for (size_t index = 0; index < sizeof attributes / sizeof *attributes; index++)
            lower_attribute(lowering, callee, LLVMAttributeFunctionIndex, attributes[index], 0);
    }
    return LLVMBuildCall2(lowering->builder, signature, callee, arguments, argument_count, "");
}

void lower_attribute(const Lowering *lowering, LLVMValueRef owner, LLVMAttributeIndex index,
                     const char *name, uint64_t value)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAttributeRef attribute = LLVMCreateEnumAttribute(lowering->context, kind, value);
    if (LLVMIsAFunction(owner))
        LLVMAddAttributeAtIndex(owner, index, attribute);
    else
        LLVMAddCallSiteAttribute(owner, index, attribute);
}

void lower_text_attribute(const Lowering *lowering, LLVMValueRef function, const char *key,
                          const char *value)
{
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(lowering->context, key, strlen(key), value, strlen(value)));
}

void lower_tag(const Lowering *lowering, LLVMValueRef instruction, const char *kind,
               LLVMMetadataRef *fields, size_t field_count)
{
    LLVMContextRef context = lowering->context;
    LLVMMetadataRef node = LLVMMDNodeInContext2(context, fields, field_count);
    LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(context, kind, strlen(kind)),
                    LLVMMetadataAsValue(context, node));
}

void lower_expect(Lowering *lowering, LLVMValueRef condition, LLVMBasicBlockRef unlikely)
{
    static const char kind[] = "branch_weights";
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(lowering->context, kind, strlen(kind)),
                                 LLVMValueAsMetadata(lower_integer(lowering, IR_I32, 2000)),
                                 LLVMValueAsMetadata(lower_integer(lowering, IR_I32, 1))};
    LLVMBasicBlockRef next = lower_add_block(lowering);
    LLVMValueRef branch = LLVMBuildCondBr(lowering->builder, condition, next, unlikely);
    lower_tag(lowering, branch, "prof", weights, 3);
    LLVMPositionBuilderAtEnd(lowering->builder, next);
}
