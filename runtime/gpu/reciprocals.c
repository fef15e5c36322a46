/* The method is that of Granlund and Montgomery, "Division by Invariant Integers using
 * Multiplication" (1994), figures 4.1 and 5.1: exact for every dividend and every divisor but zero,
 * which never gets past the kernel's check. */
#include "runtime/gpu/reciprocals.h"

#include "ir/build.h"
#include "ir/evaluate.h"

/* Of a divisor such as `width * height + 1`; each launch evaluates it as a tree. */
enum { DEPTH_LIMIT = 3, OPERAND_LIMIT = 3 };

static bool is_uniform(const IrFunction *function, IrRef ref, uint32_t depth)
{
    const IrValue *value = ir_value(function, ref);
    if (!ir_is_integer(value->type))
        return false;
    if (value->op == IR_CONSTANT || value->op == IR_PARAMETER)
        return true;
    bool is_arithmetic = (value->op >= IR_ADD && value->op <= IR_MUL) ||
                         (value->op >= IR_AND && value->op <= IR_UMAX) ||
                         (value->op >= IR_TRUNCATE && value->op <= IR_ZEXT);
    bool uniform = is_arithmetic && depth < DEPTH_LIMIT;
    for (uint32_t index = 0; uniform && index < value->operand_count; index++)
        uniform = is_uniform(function, ir_operand(function, ref, index), depth + 1);
    return uniform;
}

/* What is undefined, such as a shift too far, is never reached; it counts as zero. */
static int64_t evaluate(const IrFunction *function, IrRef ref, const RuntimeArgument *arguments)
{
    const IrValue *value = ir_value(function, ref);
    if (value->op == IR_CONSTANT)
        return value->immediate;
    if (value->op == IR_PARAMETER)
        return ir_cut_to_type(value->type, (uint64_t)arguments[value->immediate].low);
    int64_t operands[OPERAND_LIMIT] = {0};
    for (uint32_t index = 0; index < value->operand_count; index++)
        operands[index] = evaluate(function, ir_operand(function, ref, index), arguments);
    int64_t result = 0;
    IrType from = ir_type_of(function, ir_operand(function, ref, 0));
    return ir_evaluate(value->op, value->type, value->immediate, from, operands, &result) ? result
                                                                                          : 0;
}

static uint32_t first_parameter(const Reciprocals *reciprocals, uint32_t number)
{
    return reciprocals->module->parameters.count -
           (RECIPROCAL_PARAMETERS * (reciprocals->count - number));
}

/* Gives the multiplier's parameter, which the shift's follows; false if there is no room. */
static bool find_parameters(Reciprocals *reciprocals, Divisor divisor, uint32_t *first)
{
    IrModule *module = reciprocals->module;
    for (uint32_t number = 0; number < reciprocals->count; number++) {
        const Divisor *known = &reciprocals->divisors[number];
        *first = first_parameter(reciprocals, number);
        if (known->function == divisor.function && known->value == divisor.value &&
            known->is_signed == divisor.is_signed)
            return true;
    }
    *first = module->parameters.count;
    if (reciprocals->count == RECIPROCAL_LIMIT ||
        *first + RECIPROCAL_PARAMETERS > IR_PARAMETER_LIMIT)
        return false;
    reciprocals->divisors[reciprocals->count++] = divisor;
    IrType type = ir_type_of(divisor.function, divisor.value);
    LIST_PUSH(&module->arena, module->parameters,
              (IrParameter){IR_PARAMETER_SCALAR, type, "multiplier"});
    LIST_PUSH(&module->arena, module->parameters,
              (IrParameter){IR_PARAMETER_SCALAR, type, "shift"});
    return true;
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

static void replace_division(Reciprocals *reciprocals, IrFunction *function, IrRef ref)
{
    IrOp op = ir_value(function, ref)->op;
    IrType type = ir_type_of(function, ref);
    if (op < IR_SDIV || op > IR_UREM || (type != IR_I32 && type != IR_I64))
        return;
    Divisor divisor = {function, ir_operand(function, ref, 1), op == IR_SDIV || op == IR_SREM};
    uint32_t first = 0;
    if (ir_value(function, divisor.value)->op == IR_CONSTANT ||
        !is_uniform(function, divisor.value, 0) || !find_parameters(reciprocals, divisor, &first))
        return;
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

static bool replace_divisions(void *state)
{
    Reciprocals *reciprocals = state;
    for (uint32_t index = 0; index < reciprocals->module->functions.count; index++) {
        IrFunction *function = reciprocals->module->functions.items[index];
        for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
            IR_EACH_VALUE (function, block, ref)
                replace_division(reciprocals, function, ref);
    }
    return true;
}

bool reciprocals_create(Reciprocals *reciprocals, const IrModule *module, Diag *diag)
{
    *reciprocals = (Reciprocals){.module = ir_module_clone(module, diag)};
    if (reciprocals->module && arena_protect(replace_divisions, reciprocals, diag))
        return true;
    reciprocals_release(reciprocals);
    return false;
}

void reciprocals_release(Reciprocals *reciprocals)
{
    ir_module_destroy(reciprocals->module);
    *reciprocals = (Reciprocals){0};
}

static void bind_divisor(const Divisor *divisor, const RuntimeArgument *arguments, Binding *pair)
{
    __extension__ typedef unsigned __int128 Wide;
    IrType type = ir_type_of(divisor->function, divisor->value);
    int64_t value = evaluate(divisor->function, divisor->value, arguments);
    uint64_t size =
        (divisor->is_signed && value < 0 ? -(uint64_t)value : (uint64_t)value) & ir_mask(type);
    uint64_t multiplier = 1;
    unsigned shift = 0;
    if (size > 1) {
        shift = 63U - (unsigned)__builtin_clzll(size - 1);
        Wide scaled = divisor->is_signed ? (Wide)1 << shift : ((Wide)2 << shift) - size;
        multiplier += (uint64_t)((scaled << ir_width(type)) / size);
    }
    pair[0] = (Binding){.offset = ir_cut_to_type(type, multiplier)};
    pair[1] = (Binding){.offset = shift};
}

void reciprocals_bind(const Reciprocals *reciprocals, const RuntimeArgument *arguments,
                      Binding *bindings)
{
    for (uint32_t number = 0; number < reciprocals->count; number++)
        bind_divisor(&reciprocals->divisors[number], arguments,
                     &bindings[first_parameter(reciprocals, number)]);
}
