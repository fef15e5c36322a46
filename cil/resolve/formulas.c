#include "cil/resolve/formulas.h"

#include "ir/analysis/cfg.h"
#include "ir/analysis/provenance.h"

static bool loads_from_array(const Compiler *compiler, IrRef ref)
{
    const IrFunction *function = compiler->builder.function;
    if (ir_value(function, ref)->op != IR_LOAD)
        return false;
    const IrValue *base = ir_value(function, ir_base(function, ir_operand(function, ref, 0)));
    if (base->op != IR_CAPTURE || base->type != IR_POINTER)
        return false;
    const Input *input = &compiler->inputs.items[base->immediate];
    return input->parameter.kind == IR_PARAMETER_BUFFER && input->route.query == CIL_QUERY_DATA;
}

static bool append(CilFormula *formula, CilTerm term)
{
    if (formula->count == CIL_TERM_LIMIT)
        return false;
    formula->terms[formula->count++] = term;
    return true;
}

static bool add_terms(const Compiler *compiler, IrRef ref, bool may_vary, uint32_t depth,
                      CilFormula *formula)
{
    const IrFunction *function = compiler->builder.function;
    const IrValue *value = ir_value(function, ref);
    bool is_leaf = value->op == IR_CONSTANT || value->op == IR_CAPTURE ||
                   (value->op == IR_ITERATION && may_vary);
    bool computes = value->operand_count && value->op != IR_PHI && ir_op_has(value->op, IR_PURE) &&
                    !ir_op_has(value->op, IR_FRONT_END);
    bool takes_addresses = value->op == IR_LOAD || ir_op_has(value->op, IR_MEMORY_OP);
    if (!depth || value->type == IR_OBJECT ||
        !(is_leaf || computes || loads_from_array(compiler, ref)))
        return false;
    CilTerm term = {value->op, value->type, .immediate = value->immediate};
    for (uint32_t k = 0; k < value->operand_count; k++) {
        if ((ir_operand_type(function, ref, k) == IR_POINTER && !takes_addresses) ||
            !add_terms(compiler, ir_operand(function, ref, k), may_vary, depth - 1, formula))
            return false;
        term.operands[k] = (uint8_t)(formula->count - 1);
    }
    return append(formula, term);
}

bool cil_formula(const Compiler *compiler, IrRef ref, bool may_vary, CilFormula *formula)
{
    formula->count = 0;
    return add_terms(compiler, ref, may_vary, CIL_TERM_LIMIT, formula);
}

static bool negate(CilFormula *formula)
{
    uint8_t last = (uint8_t)(formula->count - 1);
    return append(formula, (CilTerm){IR_CONSTANT, IR_BOOL}) &&
           append(formula, (CilTerm){IR_EQ, IR_BOOL, .operands = {last, last + 1}});
}

uint32_t cil_conditions(Compiler *compiler, IrBlockRef block, bool may_vary, CilFormula *formulas)
{
    const IrFunction *function = compiler->builder.function;
    IrCfg cfg = ir_cfg(function, &compiler->arena);
    uint32_t count = 0;
    for (; cfg.dominator[block] && count < CIL_CONDITION_LIMIT; block = cfg.dominator[block]) {
        const IrBlock *above = ir_block(function, cfg.dominator[block]);
        count += ir_block(function, block)->predecessors.count == 1 &&
                 above->successor_count == 2 &&
                 cil_formula(compiler, ir_operand(function, above->last, 0), may_vary,
                             &formulas[count]) &&
                 (above->successors[0] == block || negate(&formulas[count]));
    }
    return count;
}
