/* The floating-point arithmetic of Vector<T>, and of Vector128, on which .NET builds Vector3 and
 * its kin. As a rule their own IL gives the same results, through a loop and a dozen type tests for
 * each lane. The rest are here because the host's instructions differ from that IL. */
#include "cil/import/import.h"
#include "cil/intrinsics/intrinsics.h"
#include "cil/metadata/names.h"

#include <string.h>

enum { LANE_LIMIT = 16, SSE_LANES = 4, OPERAND_LIMIT = 3, SELECTOR_BITS = 2 };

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
    IrRef *lanes = ARENA_NEW(&compiler->arena, IrRef, SSE_LANES);
    for (uint32_t lane = 0; lane < SSE_LANES; lane++)
        lanes[lane] = lane_of(compiler, call, lane / 2,
                              ((uint64_t)selectors >> (lane * SELECTOR_BITS)) % SSE_LANES);
    call->result = cil_assemble(compiler, lanes, call->method->result);
    return true;
}

/* Mono runs the IL of Vector<T>, which subtracts from zero. */
static bool negate(Compiler *compiler, IntrinsicCall *call)
{
    return !compiler->host->is_mono && each_lane(compiler, call, IR_FNEG, 0);
}

/* Sum and Dot. .NET's instructions add neighbours, and then neighbouring sums. */
static bool add_lanes(Compiler *compiler, IntrinsicCall *call)
{
    if (compiler->host->is_mono || !ir_is_float(call->method->result->ir_type))
        return false;
    Type *vector = call->method->parameters[0];
    uint32_t count = cil_layout(compiler, vector)->leaves.count;
    IrRef *sums = arena_copy(&compiler->arena, cil_flatten(compiler, call->arguments[0], vector),
                             count * sizeof *sums);
    for (uint32_t lane = 0; call->method->parameter_count > 1 && lane < count; lane++)
        sums[lane] = ir_binary(&compiler->builder, IR_FMUL, sums[lane],
                               cil_flatten(compiler, call->arguments[1], vector)[lane]);
    for (uint32_t step = 1; step < count; step *= 2)
        for (uint32_t lane = 0; lane < count; lane += 2 * step)
            sums[lane] = ir_binary(&compiler->builder, IR_FADD, sums[lane], sums[lane + step]);
    return cil_return(compiler, call, sums[0]);
}

/* With acceleration, Vector.Exp and its kin compute their own approximations, as on the host. */
static bool accelerates_vector(Compiler *compiler, IntrinsicCall *call)
{
    return !compiler->host->is_mono && is_called_by(compiler, "System.Numerics.Vector", "") &&
           cil_return(compiler, call, ir_constant(compiler->builder.function, IR_I8, true));
}

static bool refuse_native(Compiler *compiler, IntrinsicCall *call)
{
    if (!strstr(call->method->info.name, "Native") || !compiler->frame ||
        cil_is_library(compiler->frame->method->owner))
        return false;
    cil_refuse(compiler, DIAG_INSTRUCTION, "call %s, whose result depends on the processor",
               call->method->display_name);
}

/* Mono reads these two from statics. */
static bool count_lanes(Compiler *compiler, IntrinsicCall *call)
{
    Type *vector = call->method->owner;
    Type *lane = cil_type_argument(compiler, vector);
    return compiler->host->is_mono && cil_is_numeric(lane->info.kind) && !lane->info.is_enum &&
           cil_return(compiler, call, cil_int32(compiler, cil_stride(vector) / cil_stride(lane)));
}

static bool zero(Compiler *compiler, IntrinsicCall *call)
{
    if (compiler->host->is_mono)
        call->result = cil_default(compiler, call->method->result);
    return compiler->host->is_mono;
}

#define HOST_VECTOR "System.Numerics.Vector`1"
#define HOST_VECTORS "System.Numerics.Vector"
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
    {HOST_VECTOR, "op_Addition", 2, lane_operator, IR_FADD},
    {HOST_VECTOR, "op_Subtraction", 2, lane_operator, IR_FSUB},
    {HOST_VECTOR, "op_Multiply", 2, lane_operator, IR_FMUL},
    {HOST_VECTOR, "op_Division", 2, lane_operator, IR_FDIV},
    {HOST_VECTOR, "op_UnaryNegation", 1, negate, 0},
    {HOST_VECTORS, "MultiplyAddEstimate", 3, lane_function, IR_MATH_FMA},
    {HOST_VECTORS, "FusedMultiplyAdd", 3, lane_function, IR_MATH_FMA},
    {HOST_VECTORS, "Create", 1, create, 0},
    {HOST_VECTORS, "Sum", 1, add_lanes, 0},
    {HOST_VECTORS, "Dot", 2, add_lanes, 0},
    {HOST_VECTORS, "get_IsHardwareAccelerated", 0, accelerates_vector, 0},
    {HOST_VECTORS, "*", ANY_ARITY, refuse_native, 0},
    {HOST_VECTOR, "get_Count", 0, count_lanes, 0},
    {HOST_VECTOR, "get_Zero", 0, zero, 0},
    {SSE, "get_IsSupported", 0, inverts_matrix, 0},
    {SSE, "Shuffle", 3, shuffle_pair, 0},
    {0},
};
