/* On the host, negation, Abs and CopySign touch only the sign bit, and a conversion keeps a NaN's
 * sign and payload. PTX's instructions may give any NaN. They are free or cheap, so they stay where
 * only arithmetic sees the result, and elsewhere become operations on bits. This follows LLVM's
 * passes, which turn such operations into the floating ones. */
#include "codegen/ptx/ptx.h"

#include <string.h>

/* The users that one search looks at, before it takes the bits for visible. */
enum { SEARCH_LIMIT = 32 };

enum { SINGLE_FRACTION_BITS = 23, DOUBLE_FRACTION_BITS = 52 };

static bool calls(LLVMValueRef value, const char *intrinsic)
{
    return LLVMIsACallInst(value) && LLVMIsAFunction(LLVMGetCalledValue(value)) &&
           LLVMGetIntrinsicID(LLVMGetCalledValue(value)) ==
               LLVMLookupIntrinsicID(intrinsic, strlen(intrinsic));
}

static bool sets_sign(LLVMValueRef value)
{
    return LLVMGetInstructionOpcode(value) == LLVMFNeg || calls(value, "llvm.fabs") ||
           calls(value, "llvm.copysign");
}

static bool converts(LLVMValueRef value)
{
    return LLVMIsAFPExtInst(value) || LLVMIsAFPTruncInst(value);
}

/* It treats all NaNs alike, and which one it gives is unspecified on the host too. */
static bool is_arithmetic(LLVMValueRef value)
{
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFDiv:
    case LLVMFCmp:
    case LLVMFPToSI:
    case LLVMFPToUI:
    case LLVMSIToFP:
    case LLVMUIToFP:
        return true;
    default:
        return LLVMIsAIntrinsicInst(value) && !sets_sign(value);
    }
}

static bool passes_bits_on(LLVMValueRef value)
{
    return sets_sign(value) || converts(value) || LLVMIsASelectInst(value) ||
           LLVMIsAPHINode(value) || LLVMIsAFreezeInst(value);
}

static bool bits_may_show(LLVMValueRef real)
{
    LLVMValueRef found[SEARCH_LIMIT] = {real};
    unsigned count = 1;
    for (unsigned next = 0; next < count; next++) {
        for (LLVMUseRef use = LLVMGetFirstUse(found[next]); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef user = LLVMGetUser(use);
            unsigned place = 0;
            while (place < count && found[place] != user)
                place++;
            if (place < count || is_arithmetic(user))
                continue;
            if (count == SEARCH_LIMIT || !passes_bits_on(user))
                return true;
            found[count++] = user;
        }
    }
    return false;
}

static bool is_real(LLVMValueRef value)
{
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    return kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

static LLVMTypeRef bits_type(const Lowering *lowering, LLVMValueRef real)
{
    return lower_type(lowering, lower_is_single(real) ? IR_I32 : IR_I64);
}

/* The float's bits, through a move that LLVM cannot see into and that the driver removes. */
static LLVMValueRef hidden_bits(const Lowering *lowering, LLVMValueRef real)
{
    LLVMTypeRef type = bits_type(lowering, real),
                signature = LLVMFunctionType(type, &type, 1, false);
    LLVMValueRef bits = LLVMBuildBitCast(lowering->builder, real, type, "");
    const char *text = lower_is_single(real) ? "mov.b32 $0, $1;" : "mov.b64 $0, $1;";
    const char *registers = lower_is_single(real) ? "=r,r" : "=l,l";
    LLVMValueRef move =
        LLVMGetInlineAsm(signature, text, strlen(text), registers, strlen(registers), false, false,
                         LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(lowering->builder, signature, move, &bits, 1, "");
}

static uint64_t sign_of(LLVMValueRef real)
{
    return (uint64_t)1 << (lower_is_single(real) ? 31U : 63U);
}

static LLVMValueRef set_sign_in_bits(const Lowering *lowering, LLVMValueRef operation)
{
    uint64_t sign = sign_of(operation);
    LLVMValueRef bits = hidden_bits(lowering, LLVMGetOperand(operation, 0));
    if (LLVMGetInstructionOpcode(operation) == LLVMFNeg)
        return lower_with(lowering, LLVMXor, bits, sign);
    return lower_with(lowering, LLVMAnd, bits, sign - 1);
}

/* The quiet NaN of the other width, with the sign and the upper bits of the payload. */
static LLVMValueRef convert_nan(const Lowering *lowering, LLVMValueRef nan)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMTypeRef narrow = lower_type(lowering, IR_I32), wide = lower_type(lowering, IR_I64);
    LLVMValueRef bits = hidden_bits(lowering, nan);
    uint64_t shift = DOUBLE_FRACTION_BITS - SINGLE_FRACTION_BITS;
    if (lower_is_single(nan))
        return lower_with(
            lowering, LLVMOr,
            lower_with(lowering, LLVMShl, LLVMBuildSExt(builder, bits, wide, ""), shift),
            UINT64_C(0x7FF8) << 48U);
    LLVMValueRef upper =
        LLVMBuildTrunc(builder, lower_with(lowering, LLVMLShr, bits, 32), narrow, "");
    LLVMValueRef rest =
        LLVMBuildTrunc(builder, lower_with(lowering, LLVMLShr, bits, shift), narrow, "");
    /* The top bit of `rest` comes from the exponent, and so is set. */
    LLVMValueRef signed_rest =
        LLVMBuildAnd(builder, rest, lower_with(lowering, LLVMOr, upper, INT32_MAX), "");
    return lower_with(lowering, LLVMOr, signed_rest, (uint64_t)1 << (SINGLE_FRACTION_BITS - 1U));
}

static LLVMValueRef convert_keeping_nan(const Lowering *lowering, LLVMValueRef conversion)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef real = LLVMGetOperand(conversion, 0);
    LLVMTypeRef type = LLVMTypeOf(conversion);
    return LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealUNO, real, real, ""),
                           LLVMBuildBitCast(builder, convert_nan(lowering, real), type, ""),
                           LLVMBuildFPCast(builder, real, type, ""), "");
}

/* PTX's copysign works on bits, but the code generator makes abs and neg of one whose sign it
 * knows, and looks through a conversion of the sign. */
static LLVMValueRef copy_hidden_sign(Lowering *lowering, LLVMValueRef operation)
{
    LLVMValueRef sign = hidden_bits(lowering, LLVMGetOperand(operation, 1));
    LLVMValueRef operands[] = {
        LLVMGetOperand(operation, 0),
        LLVMBuildBitCast(lowering->builder, sign, LLVMTypeOf(operation), "")};
    return lower_simple_intrinsic(lowering, "llvm.copysign", operands, 2);
}

/* A mask that the code generator would turn into one of the floating operations. */
static bool masks_sign(LLVMValueRef user, LLVMValueRef real)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(user);
    if (opcode != LLVMAnd && opcode != LLVMOr && opcode != LLVMXor)
        return false;
    for (unsigned position = 0; position < 2; position++) {
        LLVMValueRef mask = LLVMGetOperand(user, position);
        if (LLVMIsAConstantInt(mask) &&
            LLVMConstIntGetZExtValue(mask) == sign_of(real) - (opcode == LLVMAnd))
            return true;
    }
    return false;
}

static bool has_sign_masked(LLVMValueRef cast)
{
    LLVMValueRef real = LLVMGetOperand(cast, 0);
    for (LLVMUseRef use = LLVMGetFirstUse(cast); use && is_real(real); use = LLVMGetNextUse(use))
        if (masks_sign(LLVMGetUser(use), real))
            return true;
    return false;
}

/* A replacement that keeps a NaN's bits, or NULL if the instruction needs none. */
static LLVMValueRef exact_form(Lowering *lowering, LLVMValueRef instruction)
{
    if (LLVMIsABitCastInst(instruction) && has_sign_masked(instruction))
        return hidden_bits(lowering, LLVMGetOperand(instruction, 0));
    if (!is_real(instruction))
        return NULL;
    if (converts(instruction))
        return !is_arithmetic(LLVMGetOperand(instruction, 0)) && bits_may_show(instruction)
                   ? convert_keeping_nan(lowering, instruction)
                   : NULL;
    if (!sets_sign(instruction) || !bits_may_show(instruction))
        return NULL;
    if (calls(instruction, "llvm.copysign"))
        return copy_hidden_sign(lowering, instruction);
    return LLVMBuildBitCast(lowering->builder, set_sign_in_bits(lowering, instruction),
                            LLVMTypeOf(instruction), "");
}

static void keep_in_block(Lowering *lowering, LLVMBasicBlockRef block)
{
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block), next; instruction;
         instruction = next) {
        next = LLVMGetNextInstruction(instruction);
        LLVMPositionBuilderBefore(lowering->builder, instruction);
        LLVMValueRef exact = exact_form(lowering, instruction);
        if (exact) {
            LLVMReplaceAllUsesWith(instruction, exact);
            LLVMInstructionEraseFromParent(instruction);
        }
    }
}

void ptx_keep_nans(Lowering *lowering)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(lowering->module); function;
         function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block))
            keep_in_block(lowering, block);
}
