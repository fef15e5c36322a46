#include "runtime/gpu/reciprocals.h"

#include "ir/evaluate.h"

enum { OPERAND_LIMIT = 2 };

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

void reciprocals_bind(RuntimeProgram *program, const RuntimeArgument *arguments)
{
    Binding *next = program->bindings + program->module->parameters.count;
    for (uint32_t number = 0; number < program->divisors.count; number++) {
        const IrDivisor *divisor = &program->divisors.items[number];
        IrReciprocal reciprocal =
            ir_reciprocal(divisor, evaluate(divisor->function, divisor->value, arguments));
        *next++ = (Binding){.offset = reciprocal.multiplier};
        *next++ = (Binding){.offset = reciprocal.shift};
    }
}
