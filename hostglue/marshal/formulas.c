/* Evaluates a plan's formulas on one call's arguments. A pointer is an offset into its buffer. */
#include "hostglue/marshal/instances.h"
#include "ir/analysis/provenance.h"
#include "ir/evaluate.h"

#include <string.h>

/* The parameter that a load or a lookup reads. */
static int64_t parameter_of(const CilFormula *formula, const CilTerm *term)
{
    while (term->op != IR_CAPTURE)
        term = &formula->terms[term->operands[0]];
    return term->immediate;
}

static bool read_value(RuntimeStorage storage, uint64_t offset_bytes, IrType type, int64_t *value)
{
    uint64_t bits = 0;
    size_t size_bytes = ir_type_info[type].size_bytes;
    if (!storage.address || offset_bytes > storage.size_bytes ||
        size_bytes > storage.size_bytes - offset_bytes)
        return false;
    memcpy(&bits, (const uint8_t *)storage.address + offset_bytes, size_bytes);
    *value = ir_cut_to_type(type, bits);
    return true;
}

static bool evaluate_term(const Marshal *marshal, const CilFormula *formula, const CilTerm *term,
                          const int64_t *operands, int64_t *value)
{
    switch (term->op) {
    case IR_CONSTANT:
        *value = term->immediate;
        return true;
    case IR_CAPTURE:
        *value = term->type == IR_POINTER ? 0 : marshal->arguments[term->immediate].low;
        return true;
    case IR_OFFSET:
    case IR_ELEMENT:
        *value = (int64_t)((uint64_t)operands[0] +
                           ((uint64_t)term->immediate * (term->op == IR_OFFSET ? 1 : operands[1])));
        return true;
    case IR_LOAD:
    case IR_LOOKUP:
        return read_value(marshal->arguments[parameter_of(formula, term)].storage,
                          term->op == IR_LOAD
                              ? (uint64_t)operands[0]
                              : (uint64_t)operands[1] * ir_type_info[term->type].size_bytes,
                          term->type, value);
    default:
        return ir_evaluate(term->op, term->type, term->immediate,
                           formula->terms[term->operands[0]].type, operands, value);
    }
}

bool marshal_evaluate(const Marshal *marshal, const CilFormula *formula, int64_t iteration,
                      int64_t *result)
{
    int64_t values[CIL_TERM_LIMIT];
    values[0] = 0;
    for (uint32_t k = 0; k < formula->count; k++) {
        const CilTerm *term = &formula->terms[k];
        int64_t operands[CIL_TERM_OPERAND_LIMIT];
        for (uint32_t n = 0; n < CIL_TERM_OPERAND_LIMIT; n++)
            operands[n] = values[term->operands[n]];
        if (term->op == IR_ITERATION)
            values[k] = iteration;
        else if (!evaluate_term(marshal, formula, term, operands, &values[k]))
            return false;
        *result = values[k];
    }
    return true;
}

bool marshal_fetch_loaded(const Marshal *marshal, const CilFormula *formula)
{
    for (const CilTerm *term = formula->terms; term < formula->terms + formula->count; term++) {
        if (term->op != IR_LOAD)
            continue;
        RuntimeStorages loaded = {&marshal->arguments[parameter_of(formula, term)].storage, 1};
        if (loaded.items->address && !runtime_fetch(marshal->device, loaded, marshal->diag))
            return false;
    }
    return true;
}

static bool overlap(RuntimeStorage storage, const void *address, size_t size_bytes)
{
    return (uintptr_t)address < (uintptr_t)storage.address + storage.size_bytes &&
           (uintptr_t)storage.address < (uintptr_t)address + size_bytes;
}

static bool may_reach(const RuntimeArgument *argument, RuntimeStorage storage)
{
    const RuntimeRows *rows = &argument->rows;
    for (size_t k = 0; k < rows->count; k++)
        if (overlap(storage, rows->addresses[k], rows->lengths[k] * rows->element_bytes))
            return true;
    return argument->memory == RUNTIME_POINTER ||
           overlap(storage, argument->storage.address, argument->storage.size_bytes);
}

bool marshal_may_change(const Marshal *marshal, const CilFormula *formula, const uint8_t *uses)
{
    const CilPlan *plan = marshal->plan;
    for (const CilTerm *term = formula->terms; term < formula->terms + formula->count; term++)
        for (uint32_t k = 0; term->op == IR_LOAD && k < plan->inputs.count; k++)
            if ((uses[k] & (IR_USE_STORE | IR_USE_ATOMIC)) &&
                may_reach(&marshal->arguments[k],
                          marshal->arguments[parameter_of(formula, term)].storage))
                return true;
    return false;
}
