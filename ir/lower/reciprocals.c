/* Division by invariant integers using multiplication (Granlund and Montgomery, 1994), figures 4.1
 * and 5.1: exact for every dividend and every divisor but zero, which never gets past the kernel's
 * check. */
#include "ir/lower/reciprocals.h"

#include "ir/build.h"
#include "ir/evaluate.h"
#include "ir/typing.h"

/* How deep a divisor such as `width * height + 1` may be. Each launch evaluates it as a tree. */
enum { DEPTH_LIMIT = 3 };

static bool is_evaluable(const IrFunction *function, IrRef ref, uint32_t depth)
{
    const IrValue *value = ir_value(function, ref);
    if (!ir_is_integer(value->type))
        return false;
    if (ir_is_fixed(function, ref))
        return true;
    bool is_arithmetic =
        ir_op_has(value->op, IR_INTEGER_OP | IR_CONVERSION) && !ir_op_has(value->op, IR_DIVISION);
    if (!is_arithmetic || depth == DEPTH_LIMIT)
        return false;
    IR_EACH_OPERAND (function, ref, operand)
        if (!is_evaluable(function, operand, depth + 1))
            return false;
    return true;
}

/* With no value unless `ref` divides i32s or i64s. */
static IrDivisor divisor_of(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    if (!ir_op_has(value->op, IR_DIVISION) || !ir_is_index(value->type))
        return (IrDivisor){0};
    return (IrDivisor){function, ir_operand(function, ref, 1),
                       value->op == IR_SDIV || value->op == IR_SREM};
}

/* The divisor's position in the list, or the list's count if it is not there. */
static uint32_t number_of(const IrDivisors *divisors, IrDivisor divisor)
{
    uint32_t number = 0;
    for (; number < divisors->count; number++) {
        const IrDivisor *known = &divisors->items[number];
        if (known->function == divisor.function && known->value == divisor.value &&
            known->is_signed == divisor.is_signed)
            break;
    }
    return number;
}

static void add_divisor(IrDivisors *divisors, IrDivisor divisor)
{
    const IrFunction *function = divisor.function;
    if (divisor.value && divisors->count < IR_DIVISOR_LIMIT &&
        function->module->parameters.count + (IR_RECIPROCAL_PARAMETERS * (divisors->count + 1)) <=
            IR_PARAMETER_LIMIT &&
        ir_value(function, divisor.value)->op != IR_CONSTANT &&
        is_evaluable(function, divisor.value, 0) && number_of(divisors, divisor) == divisors->count)
        divisors->items[divisors->count++] = divisor;
}

IrDivisors ir_find_divisors(const IrModule *module)
{
    IrDivisors divisors = {0};
    IR_EACH_FUNCTION (module, function)
        for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
            IR_EACH_VALUE (function, block, ref)
                add_divisor(&divisors, divisor_of(function, ref));
    return divisors;
}

typedef struct Division {
    IrBuilder builder;
    IrType type;
    IrRef dividend, divisor, multiplier, shift;
} Division;

static IrRef divide_signed(Division *division)
{
    IrBuilder *builder = &division->builder;
    IrRef top = ir_constant(builder->function, division->type, ir_width(division->type) - 1);
    IrRef high = ir_binary(builder, IR_SMULHIGH, division->dividend, division->multiplier);
    IrRef floor = ir_binary(builder, IR_ASHR, ir_binary(builder, IR_ADD, high, division->dividend),
                            division->shift);
    IrRef cut =
        ir_binary(builder, IR_ADD, floor, ir_binary(builder, IR_LSHR, division->dividend, top));
    IrRef sign = ir_binary(builder, IR_ASHR, division->divisor, top);
    return ir_binary(builder, IR_SUB, ir_binary(builder, IR_XOR, cut, sign), sign);
}

static IrRef divide_unsigned(Division *division)
{
    IrBuilder *builder = &division->builder;
    IrRef one = ir_constant(builder->function, division->type, 1);
    IrRef halving =
        ir_binary(builder, IR_UMIN, ir_binary(builder, IR_SUB, division->divisor, one), one);
    IrRef high = ir_binary(builder, IR_UMULHIGH, division->dividend, division->multiplier);
    IrRef rest =
        ir_binary(builder, IR_LSHR, ir_binary(builder, IR_SUB, division->dividend, high), halving);
    return ir_binary(builder, IR_LSHR, ir_binary(builder, IR_ADD, high, rest), division->shift);
}

static void replace_division(const IrDivisors *divisors, IrFunction *function, IrRef ref)
{
    IrDivisor divisor = divisor_of(function, ref);
    uint32_t number = number_of(divisors, divisor);
    if (number == divisors->count)
        return;
    uint32_t first = function->module->parameters.count -
                     (IR_RECIPROCAL_PARAMETERS * (divisors->count - number));
    IrOp op = ir_value(function, ref)->op;
    IrType type = ir_type_of(function, ref);
    Division division = {ir_builder_before(function, ref), type, ir_operand(function, ref, 0),
                         divisor.value};
    division.multiplier = ir_parameter(function, first);
    division.shift = ir_parameter(function, first + 1);
    IrRef result = divisor.is_signed ? divide_signed(&division) : divide_unsigned(&division);
    if (op == IR_SREM || op == IR_UREM)
        result = ir_binary(&division.builder, IR_SUB, division.dividend,
                           ir_binary(&division.builder, IR_MUL, result, divisor.value));
    ir_replace(function, ref, result);
}

void ir_use_reciprocals(IrModule *module)
{
    IrDivisors divisors = ir_find_divisors(module);
    for (uint32_t number = 0; number < divisors.count; number++) {
        IrType type = ir_type_of(divisors.items[number].function, divisors.items[number].value);
        ir_add_parameter(module, IR_PARAMETER_SCALAR, type, "multiplier");
        ir_add_parameter(module, IR_PARAMETER_SCALAR, type, "shift");
    }
    IR_EACH_FUNCTION (module, function)
        for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
            IR_EACH_VALUE (function, block, ref)
                replace_division(&divisors, function, ref);
}

IrReciprocal ir_reciprocal(const IrDivisor *divisor, int64_t value)
{
    __extension__ typedef unsigned __int128 Wide;
    IrType type = ir_type_of(divisor->function, divisor->value);
    uint64_t size =
        (divisor->is_signed && value < 0 ? -(uint64_t)value : (uint64_t)value) & ir_mask(type);
    uint64_t multiplier = 1;
    unsigned shift = 0;
    if (size > 1) {
        shift = 63U - (unsigned)__builtin_clzll(size - 1);
        Wide scaled = divisor->is_signed ? (Wide)1 << shift : ((Wide)2 << shift) - size;
        multiplier += (uint64_t)((scaled << ir_width(type)) / size);
    }
    return (IrReciprocal){ir_cut_to_type(type, multiplier), shift};
}
