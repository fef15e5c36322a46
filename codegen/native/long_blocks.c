/* Splits very long basic blocks into pieces, because LLVM's register allocation and scheduling are
 * quadratic in a block's length. */
#include "codegen/native/native.h"

/* Well above the unrolled loops that matter for speed, which stay whole. */
enum { LONG_BLOCK = 4000, PIECE = 500 };

static bool is_long(LLVMBasicBlockRef block)
{
    LLVMValueRef instruction = LLVMGetFirstInstruction(block);
    for (int count = 0; instruction && count < LONG_BLOCK; count++)
        instruction = LLVMGetNextInstruction(instruction);
    return instruction != NULL;
}

static void redirect_jumps(LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    for (LLVMUseRef use; (use = LLVMGetFirstUse(LLVMBasicBlockAsValue(from)));) {
        LLVMValueRef jump = LLVMGetUser(use);
        for (unsigned side = 0; side < LLVMGetNumSuccessors(jump); side++)
            if (LLVMGetSuccessor(jump, side) == from)
                LLVMSetSuccessor(jump, side, to);
    }
}

/* A block whose address is in use is not joined to the one before it. */
static void keep_apart(const Lowering *lowering, LLVMBasicBlockRef block)
{
    LLVMValueRef address = LLVMBlockAddress(LLVMGetBasicBlockParent(block), block);
    LLVMValueRef holder = LLVMAddGlobal(lowering->module, LLVMTypeOf(address), "");
    LLVMSetLinkage(holder, LLVMPrivateLinkage);
    LLVMSetInitializer(holder, address);
}

/* The terminator stays in the block, so that the phis which name the block stay right. */
static void cut(const Lowering *lowering, LLVMBasicBlockRef block)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMBasicBlockRef piece = LLVMInsertBasicBlockInContext(lowering->context, block, "");
    redirect_jumps(block, piece);
    LLVMPositionBuilderAtEnd(builder, piece);
    int count = 0;
    for (LLVMValueRef moved;
         (moved = LLVMGetFirstInstruction(block)) != LLVMGetBasicBlockTerminator(block);) {
        if (!LLVMIsAPHINode(moved) && !LLVMIsAAllocaInst(moved) && ++count % PIECE == 0) {
            piece = LLVMInsertBasicBlockInContext(lowering->context, block, "");
            keep_apart(lowering, piece);
            LLVMBuildBr(builder, piece);
            LLVMPositionBuilderAtEnd(builder, piece);
        }
        LLVMInstructionRemoveFromParent(moved);
        LLVMInsertIntoBuilder(builder, moved);
    }
    LLVMBuildBr(builder, block);
}

void codegen_cut_long_blocks(const Lowering *lowering)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(lowering->module); function;
         function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block))
            if (is_long(block))
                cut(lowering, block);
}
