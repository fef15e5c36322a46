#include "ir/lower/arithmetic.h"

#include "ir/build.h"

static bool uses_double(const IrFunction *function, IrRef ref)
{
    bool uses = ir_type_of(function, ref) == IR_F64;
    for (uint32_t index = 0; index < ir_value(function, ref)->operand_count; index++)
        uses |= ir_type_of(function, ir_operand(function, ref, index)) == IR_F64;
    return uses;
}

static bool is_float_division_or_root(const IrValue *value)
{
    return value->type == IR_F32 &&
           (value->op == IR_FDIV || (value->op == IR_MATH && value->immediate == IR_MATH_SQRT));
}

static bool computes_on_floats(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    bool computes =
        ir_op_has(value->op, IR_FLOAT_OP) || value->op == IR_FCONVERT || value->op == IR_ATOMIC;
    return computes &&
           (value->type == IR_F32 || ir_type_of(function, ir_operand(function, ref, 0)) == IR_F32);
}

/* A double has over twice a float's digits, so rounding twice gives the correctly rounded float. */
static void compute_in_double(IrFunction *function, IrRef ref)
{
    IrValue value = *ir_value(function, ref);
    IrBuilder builder = ir_builder_before(function, ref);
    IrRef operands[2] = {IR_NONE, IR_NONE};
    for (uint32_t index = 0; index < value.operand_count; index++)
        operands[index] = ir_unary(&builder, IR_FCONVERT, IR_F64, ir_operand(function, ref, index));
    IrRef wide =
        ir_emit(&builder, value.op, IR_F64, value.immediate, value.operand_count, operands);
    ir_replace(function, ref, ir_unary(&builder, IR_FCONVERT, IR_F32, wide));
}

static bool legalise_value(IrFunction *function, IrRef ref, const IrArithmetic *arithmetic,
                           bool fast_math, Diag *diag)
{
    const IrValue *value = ir_value(function, ref);
    if (arithmetic->lacks_double && uses_double(function, ref))
        return diag_fail(diag, DIAG_DEVICE_FEATURE, value->site,
                         "%s has no double precision, which this kernel uses", arithmetic->device);
    if (!fast_math && arithmetic->flushes_subnormals && computes_on_floats(function, ref))
        return diag_fail(diag, DIAG_DEVICE_FEATURE, value->site,
                         "%s treats the smallest floats as zero, which needs GpuOptions.FastMath",
                         arithmetic->device);
    if (fast_math || !arithmetic->approximates_division || !is_float_division_or_root(value))
        return true;
    if (arithmetic->lacks_double)
        return diag_fail(diag, DIAG_DEVICE_FEATURE, value->site,
                         "%s divides floats and takes their roots only approximately, which needs "
                         "GpuOptions.FastMath",
                         arithmetic->device);
    compute_in_double(function, ref);
    return true;
}

bool ir_legalise_arithmetic(IrModule *module, const IrArithmetic *arithmetic, bool fast_math,
                            Diag *diag)
{
    for (uint32_t index = 0; index < module->functions.count; index++) {
        IrFunction *function = module->functions.items[index];
        for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++) {
            IR_EACH_VALUE (function, block, ref) {
                if (!legalise_value(function, ref, arithmetic, fast_math, diag))
                    return false;
            }
        }
    }
    return true;
}
