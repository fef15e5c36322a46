/* The floating-point arithmetic of Vector128, on which .NET builds Vector3 and its kin. Its own IL
 * gives the same results, through a loop and a dozen type tests for each lane. */
#include "cil/import/import.h"
#include "cil/intrinsics/intrinsics.h"

#include <string.h>

enum { LANE_LIMIT = 4, OPERAND_LIMIT = 3, SELECTOR_BITS = 2 };

/* 0 unless the result is a vector of floats and each argument is such a vector or one lane. */
static uint32_t lane_count(Compiler *compiler, const Method *method)
{
    const Layout *layout = cil_layout(compiler, method->result);
    if (layout->leaves.count < 2 || layout->leaves.count > LANE_LIMIT ||
        !ir_is_float(layout->leaves.items[0].type->ir_type))
        return 0;
    for (uint32_t k = 0; k < method->parameter_count; k++)
        if (method->parameters[k] != method->result &&
            method->parameters[k] != layout->leaves.items[0].type)
            return 0;
    return layout->leaves.count;
}

static IrRef lane_of(Compiler *compiler, const IntrinsicCall *call, uint32_t position,
                     uint32_t lane)
{
    Type *type = call->method->parameters[position];
    return cil_flatten(compiler, call->arguments[position],
                       type)[type == call->method->result ? lane : 0];
}

static bool each_lane(Compiler *compiler, IntrinsicCall *call, IrOp op, int64_t immediate)
{
    uint32_t count = lane_count(compiler, call->method);
    uint32_t arity = call->method->parameter_count;
    if (!count)
        return false;
    IrRef *lanes = ARENA_NEW(&compiler->arena, IrRef, count);
    for (uint32_t lane = 0; lane < count; lane++) {
        IrRef operands[OPERAND_LIMIT] = {0};
        for (uint32_t k = 0; k < arity; k++)
            operands[k] = lane_of(compiler, call, k, lane);
        lanes[lane] = ir_emit(&compiler->builder, op, cil_ir_type(compiler, operands[0]), immediate,
                              arity, operands);
    }
    call->result = cil_assemble(compiler, lanes, call->method->result);
    return true;
}

static bool lane_operator(Compiler *compiler, IntrinsicCall *call)
{
    return each_lane(compiler, call, call->detail, 0);
}

static bool lane_function(Compiler *compiler, IntrinsicCall *call)
{
    return each_lane(compiler, call, IR_MATH, call->detail);
}

/* From one value for all lanes, or one for each. */
static bool create(Compiler *compiler, IntrinsicCall *call)
{
    uint32_t count = lane_count(compiler, call->method);
    uint32_t arity = call->method->parameter_count;
    if (!count || (arity != 1 && arity != count))
        return false;
    IrRef *lanes = ARENA_NEW(&compiler->arena, IrRef, count);
    for (uint32_t lane = 0; lane < count; lane++)
        lanes[lane] = lane_of(compiler, call, lane % arity, lane);
    call->result = cil_assemble(compiler, lanes, call->method->result);
    return true;
}

static bool is_called_by(const Compiler *compiler, const char *type, const char *part_of_name)
{
    const Method *caller = compiler->frame ? compiler->frame->method : NULL;
    return caller && !strcmp(caller->owner->info.name, type) &&
           strstr(caller->info.name, part_of_name);
}

/* Claims acceleration for the range searches, as the host does: with reversed bounds they wrap
 * around only on that path. The helpers that they then call have scalar paths too. */
static bool searches_range(Compiler *compiler, IntrinsicCall *call)
{
    return is_called_by(compiler, "System.MemoryExtensions", "InRange") &&
           cil_return(compiler, call, ir_constant(compiler->builder.function, IR_I8, true));
}

/* Claims SSE for Matrix4x4.Invert, which rounds differently without it and needs only a shuffle. */
static bool inverts_matrix(Compiler *compiler, IntrinsicCall *call)
{
#ifdef __x86_64__
    if (is_called_by(compiler, "System.Numerics.Matrix4x4+Impl", "Invert"))
        return cil_return(compiler, call, ir_constant(compiler->builder.function, IR_I8, true));
#else
    (void)compiler;
    (void)call;
#endif
    return false;
}

static bool shuffle_pair(Compiler *compiler, IntrinsicCall *call)
{
    int64_t selectors = 0;
    if (!ir_is_constant(compiler->builder.function, cil_argument(compiler, call, 2), &selectors))
        return false;
    IrRef *lanes = ARENA_NEW(&compiler->arena, IrRef, LANE_LIMIT);
    for (uint32_t lane = 0; lane < LANE_LIMIT; lane++)
        lanes[lane] = lane_of(compiler, call, lane / 2,
                              ((uint64_t)selectors >> (lane * SELECTOR_BITS)) % LANE_LIMIT);
    call->result = cil_assemble(compiler, lanes, call->method->result);
    return true;
}

#define VECTOR "System.Runtime.Intrinsics.Vector128*"
#define SSE "System.Runtime.Intrinsics.X86.Sse"

const Intrinsic cil_vector_intrinsics[] = {
    {VECTOR, "op_Addition", 2, lane_operator, IR_FADD},
    {VECTOR, "op_Subtraction", 2, lane_operator, IR_FSUB},
    {VECTOR, "op_Multiply", 2, lane_operator, IR_FMUL},
    {VECTOR, "op_Division", 2, lane_operator, IR_FDIV},
    {VECTOR, "op_UnaryNegation", 1, lane_operator, IR_FNEG},
    {VECTOR, "Abs", 1, lane_function, IR_MATH_FABS},
    {VECTOR, "Sqrt", 1, lane_function, IR_MATH_SQRT},
    {VECTOR, "MultiplyAddEstimate", 3, lane_function, IR_MATH_FMA},
    {VECTOR, "FusedMultiplyAdd", 3, lane_function, IR_MATH_FMA},
    {VECTOR, "Create", ANY_ARITY, create, 0},
    {VECTOR, "get_IsHardwareAccelerated", 0, searches_range, 0},
    {SSE, "get_IsSupported", 0, inverts_matrix, 0},
    {SSE, "Shuffle", 3, shuffle_pair, 0},
    {0},
};
