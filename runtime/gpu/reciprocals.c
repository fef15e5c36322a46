#include "runtime/gpu/reciprocals.h"

#include "ir/evaluate.h"

bool reciprocals_read_argument(const void *arguments, const IrValue *leaf, int64_t *bits)
{
    if (leaf->op != IR_PARAMETER || ir_is_pointer(leaf->type))
        return false;
    *bits = ir_cut_to_type(leaf->type,
                           (uint64_t)((const RuntimeArgument *)arguments)[leaf->immediate].low);
    return true;
}

void reciprocals_bind(RuntimeProgram *program, const RuntimeArgument *arguments)
{
    Binding *next = program->bindings + program->module->parameters.count;
    for (uint32_t number = 0; number < program->divisors.count; number++) {
        const IrDivisor *divisor = &program->divisors.items[number];
        /* What is undefined, such as a shift too far, is never reached, so any value will do. */
        int64_t value = 0;
        ir_compute(divisor->function, divisor->value, UINT32_MAX, reciprocals_read_argument,
                   arguments, &value);
        IrReciprocal reciprocal = ir_reciprocal(divisor, value);
        *next++ = (Binding){.offset = reciprocal.multiplier};
        *next++ = (Binding){.offset = reciprocal.shift};
    }
}
