/* Lowers math for the CPU to calls of the C library: libm for scalars, and libmvec for vectors. */
#include "codegen/native/native.h"

#include "codegen/native/host_cpu.h"
#include "ir/os/library.h"
#include "ir/support/sizes.h"

#include <math.h>

/* ln 2 less the double nearest to it. */
#define LN2_REST 0x1.abc9e3b39803fp-56

/* A function of the library, by its name for doubles, and its operands. */
typedef struct Call {
    const char *name;
    LLVMValueRef *operands;
    unsigned count;
    double harmless; /* see ir_harmless_operand */
} Call;

static const char *scalar_name(Lowering *lowering, Call call)
{
    return arena_format(lowering->arena, "%s%s", call.name,
                        lower_is_single(call.operands[0]) ? "f" : "");
}

static unsigned element_bytes(Call call)
{
    return lower_is_single(call.operands[0]) ? sizeof(float) : sizeof(double);
}

/* The name in the vector function ABI; NULL if this C library has no such function. */
static const char *vector_name(Lowering *lowering, Call call, unsigned lanes)
{
    static const char x86_extensions[] = {[16] = 'b', [32] = 'd', [64] = 'e'};
    const Processor *host = processor_host();
    const char *name =
        arena_format(lowering->arena, "_ZGV%cN%u%.*s_%s",
                     host->is_x86 ? x86_extensions[lanes * element_bytes(call)] : 'n', lanes,
                     (int)call.count, "vv", scalar_name(lowering, call));
    return host->vector_math && library_find(host->vector_math, name) ? name : NULL;
}

static LLVMValueRef call_by_lane(Lowering *lowering, Call call)
{
    LLVMValueRef all =
        lower_constant_like(lowering, lower_integer(lowering, IR_BOOL, true), call.operands[0]);
    LowerLaneLoop loop = lower_begin_lanes(lowering, all, call.operands, call.count,
                                           lower_element_type(call.operands[0]));
    return lower_end_lanes(
        lowering, &loop,
        lower_pure_call(lowering, scalar_name(lowering, call), loop.scalars, call.count));
}

/* The `width` lanes from `first` on, of which those past the vector's end are harmless. */
static LLVMValueRef take_lanes(Lowering *lowering, Call call, LLVMValueRef vector, unsigned first,
                               unsigned width)
{
    unsigned order[IR_SIMD_LANE_LIMIT];
    for (unsigned lane = 0; lane < width; lane++)
        order[lane] = size_min(first + lane, lower_lanes_of(vector));
    return lower_shuffle(lowering, vector, lower_real_like(lowering, call.harmless, vector), order,
                         width);
}

/* Always takes the function for a whole register, since those of other widths round otherwise. */
static LLVMValueRef call_library(Lowering *lowering, Call call)
{
    unsigned lanes = lower_lanes_of(call.operands[0]);
    if (!lanes)
        return lower_pure_call(lowering, scalar_name(lowering, call), call.operands, call.count);
    unsigned width = lowering->target->machine->vector_bytes / element_bytes(call);
    const char *name = vector_name(lowering, call, width);
    if (!name)
        return call_by_lane(lowering, call);

    LLVMValueRef results[IR_SIMD_LANE_LIMIT];
    for (unsigned part = 0; part * width < lanes; part++) {
        LLVMValueRef arguments[2];
        for (unsigned position = 0; position < call.count; position++)
            arguments[position] =
                take_lanes(lowering, call, call.operands[position], part * width, width);
        results[part] = lower_pure_call(lowering, name, arguments, call.count);
    }
    return lanes < width ? lower_slice(lowering, results[0], 0, lanes)
                         : lower_concatenate(lowering, results, lanes / width);
}

/* One step of Newton's method. The correction is NaN only for roots that are exact. */
static LLVMValueRef refine_cube_root(Lowering *lowering, LLVMValueRef cube, LLVMValueRef root)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef third = lower_real_like(lowering, 1.0 / 3, root);
    LLVMValueRef quotient =
        LLVMBuildFDiv(builder, cube, LLVMBuildFMul(builder, root, root, ""), "");
    LLVMValueRef correction =
        LLVMBuildFMul(builder, LLVMBuildFSub(builder, quotient, root, ""), third, "");
    return LLVMBuildSelect(builder, lower_compare_real(lowering, LLVMRealUNO, correction, 0), root,
                           LLVMBuildFAdd(builder, root, correction, ""), "");
}

static LLVMValueRef limit(Lowering *lowering, LLVMRealPredicate beyond, LLVMValueRef real,
                          double bound)
{
    return LLVMBuildSelect(lowering->builder, lower_compare_real(lowering, beyond, real, bound),
                           lower_real_like(lowering, bound, real), real, "");
}

/* e^x is 2^y * (1 + x - y ln 2) for y near x / ln 2. With y held finite, the second factor decides
 * what overflows. */
static LLVMValueRef exponential_by_exp2(Lowering *lowering, LLVMValueRef power)
{
    power = limit(lowering, LLVMRealOLT, power, -800);
    LLVMValueRef binary =
        LLVMBuildFMul(lowering->builder, power, lower_real_like(lowering, M_LOG2E, power), "");
    binary = limit(lowering, LLVMRealOGT, binary, nextafter(1024, 0));
    LLVMValueRef rest =
        lower_fma(lowering, binary, lower_real_like(lowering, -M_LN2, power), power);
    rest = lower_fma(lowering, binary, lower_real_like(lowering, -LN2_REST, power), rest);
    LLVMValueRef near = call_library(lowering, (Call){"exp2", &binary, 1, 0.5});
    return lower_fma(lowering, near, rest, near);
}

/* Calls glibc, but computes in another way the cases where it misses OpenCL's error bounds. */
LLVMValueRef libm_call(Lowering *lowering, IrMath math, LLVMValueRef *operands)
{
    Call call = {ir_math_info[math].text, operands, ir_math_info[math].operand_count,
                 ir_harmless_operand(math)};
    bool is_vector = lower_lanes_of(operands[0]), is_single = lower_is_single(operands[0]);
    if (lowering->source->is_strict && is_vector)
        return call_by_lane(lowering, call);
    if (lowering->source->is_strict || lowering->options->fast_math ||
        (is_vector && !OS_VECTOR_MATH_IS_GLIBC))
        return call_library(lowering, call);
    if (is_vector && is_single && (math == IR_MATH_LOG || math == IR_MATH_LOG10))
        return lower_in_double(lowering, math, operands);
    if (is_vector && !is_single && math == IR_MATH_EXP)
        return exponential_by_exp2(lowering, operands[0]);
    if (math == IR_MATH_CBRT && (is_vector || !is_single))
        return refine_cube_root(lowering, operands[0], call_library(lowering, call));
    return call_library(lowering, call);
}
