/* Without mask registers, LLVM packs a vector of truth values into bytes wherever it leaves a
 * block, and unpacks it for each use. Here masks cross blocks in the sign bits of 32-bit lanes,
 * which is how comparisons give them and blends take them. */
#include "codegen/native/native.h"

static bool is_mask(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind &&
           LLVMGetElementType(type) == LLVMInt1TypeInContext(LLVMGetTypeContext(type));
}

static LLVMTypeRef signs_type(const Lowering *lowering, LLVMValueRef mask)
{
    return lower_type_like(LLVMInt32TypeInContext(lowering->context), mask);
}

static LLVMValueRef from_signs(const Lowering *lowering, LLVMValueRef signs, LLVMValueRef before)
{
    LLVMPositionBuilderBefore(lowering->builder, before);
    return LLVMBuildICmp(lowering->builder, LLVMIntSLT, signs, LLVMConstNull(LLVMTypeOf(signs)),
                         "");
}

/* The mask is a constant, or an instruction other than a phi. */
static LLVMValueRef to_signs(const Lowering *lowering, LLVMValueRef mask)
{
    LLVMTypeRef type = signs_type(lowering, mask);
    if (LLVMIsAICmpInst(mask) && LLVMGetICmpPredicate(mask) == LLVMIntSLT &&
        LLVMGetOperand(mask, 1) == LLVMConstNull(type))
        return LLVMGetOperand(mask, 0);
    if (LLVMIsAInstruction(mask))
        LLVMPositionBuilderBefore(lowering->builder, LLVMGetNextInstruction(mask));
    return LLVMBuildSExt(lowering->builder, mask, type, "");
}

typedef struct WidePhi {
    LLVMValueRef mask, signs;
} WidePhi;

typedef LIST(WidePhi) Phis;

/* The new phis take over the uses of the old ones, and have no operands yet. */
static Phis begin_phis(const Lowering *lowering, LLVMValueRef function)
{
    Phis phis = {0};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        LLVMValueRef body = LLVMGetFirstInstruction(block);
        uint32_t first = phis.count;
        for (; LLVMIsAPHINode(body); body = LLVMGetNextInstruction(body)) {
            if (!is_mask(body))
                continue;
            LLVMPositionBuilderBefore(lowering->builder, body);
            WidePhi phi = {body, LLVMBuildPhi(lowering->builder, signs_type(lowering, body), "")};
            LIST_PUSH(lowering->arena, phis, phi);
        }
        for (uint32_t at = first; at < phis.count; at++)
            LLVMReplaceAllUsesWith(phis.items[at].mask,
                                   from_signs(lowering, phis.items[at].signs, body));
    }
    return phis;
}

static void finish_phis(const Lowering *lowering, Phis phis)
{
    for (uint32_t at = 0; at < phis.count; at++) {
        WidePhi phi = phis.items[at];
        for (unsigned edge = 0; edge < LLVMCountIncoming(phi.mask); edge++) {
            LLVMValueRef signs = to_signs(lowering, LLVMGetIncomingValue(phi.mask, edge));
            LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi.mask, edge);
            for (unsigned earlier = 0; earlier < edge; earlier++)
                if (LLVMGetIncomingBlock(phi.signs, earlier) == from)
                    signs = LLVMGetIncomingValue(phi.signs, earlier);
            LLVMAddIncoming(phi.signs, &signs, &from, 1);
        }
        LLVMInstructionEraseFromParent(phi.mask);
    }
}

static void widen_operands(const Lowering *lowering, LLVMValueRef user)
{
    for (int position = 0; position < LLVMGetNumOperands(user); position++) {
        LLVMValueRef mask = LLVMGetOperand(user, position);
        if (LLVMIsAInstruction(mask) && is_mask(mask) &&
            LLVMGetInstructionParent(mask) != LLVMGetInstructionParent(user))
            LLVMSetOperand(user, position, from_signs(lowering, to_signs(lowering, mask), user));
    }
}

/* Leaves the instruction without uses, if it combines masks. */
static void widen_logic(const Lowering *lowering, LLVMValueRef mask)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(mask);
    unsigned first = opcode == LLVMSelect;
    if (!is_mask(mask) || (!first && opcode != LLVMAnd && opcode != LLVMOr && opcode != LLVMXor))
        return;
    LLVMValueRef left = to_signs(lowering, LLVMGetOperand(mask, first));
    LLVMValueRef right = to_signs(lowering, LLVMGetOperand(mask, first + 1));
    LLVMPositionBuilderBefore(lowering->builder, mask);
    LLVMValueRef signs =
        first ? LLVMBuildSelect(lowering->builder, LLVMGetOperand(mask, 0), left, right, "")
              : LLVMBuildBinOp(lowering->builder, opcode, left, right, "");
    LLVMReplaceAllUsesWith(mask, from_signs(lowering, signs, mask));
}

static void visit(const Lowering *lowering, LLVMValueRef function,
                  void (*widen)(const Lowering *, LLVMValueRef))
{
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef value = LLVMGetFirstInstruction(block); value;
             value = LLVMGetNextInstruction(value))
            widen(lowering, value);
}

void codegen_widen_masks(const Lowering *lowering)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(lowering->module); function;
         function = LLVMGetNextFunction(function)) {
        Phis phis = begin_phis(lowering, function);
        visit(lowering, function, widen_logic);
        finish_phis(lowering, phis);
        visit(lowering, function, widen_operands);
    }
}
