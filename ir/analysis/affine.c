#include "ir/analysis/affine.h"

/* Of substitutions in one form: enough for any nest that is worth the time. */
enum { SUBSTITUTION_LIMIT = 32 };

static bool is_pending(const IrNest *nest, IrRef ref)
{
    return ref < nest->value_count && !nest->forms[ref].bits &&
           ir_is_polynomial(ir_value(nest->function, ref)->op);
}

static IrForm known_form(const IrNest *nest, IrRef ref)
{
    if (ref < nest->value_count && nest->forms[ref].bits)
        return nest->forms[ref];
    int64_t constant = 1;
    bool is_number = ir_is_integer(ir_type_of(nest->function, ref)) &&
                     ir_is_constant(nest->function, ref, &constant);
    IrForm form = ir_form_term(nest->arena, is_number ? constant : 1, is_number ? IR_NONE : ref);
    if (ref < nest->value_count)
        nest->forms[ref] = form;
    return form;
}

static IrForm shift_left(const IrNest *nest, IrForm form, IrRef count)
{
    int64_t constant = 0;
    if (!ir_is_constant(nest->function, count, &constant))
        return ir_form_multiply(nest->arena, form,
                                ir_form_term(nest->arena, 1, count | IR_POWER_OF_TWO));
    return ir_form_add(nest->arena, (IrForm){.bits = IR_EXACT_BITS},
                       (int64_t)((uint64_t)1 << (constant & 63)), form);
}

static IrForm combine(const IrNest *nest, IrRef ref)
{
    const IrValue *value = ir_value(nest->function, ref);
    IrRef last = ir_operand(nest->function, ref, value->operand_count - 1);
    IrForm left = known_form(nest, ir_operand(nest->function, ref, 0));
    IrForm right = known_form(nest, last);
    uint32_t bits = ir_width(value->type);
    left.bits = left.bits < bits ? left.bits : bits;
    switch (value->op) {
    case IR_ADD:
    case IR_SUB:
        return ir_form_add(nest->arena, left, value->op == IR_ADD ? 1 : -1, right);
    case IR_MUL:
        return ir_form_cut(nest->arena, ir_form_multiply(nest->arena, left, right), bits);
    case IR_SHL:
        return ir_form_cut(nest->arena, shift_left(nest, left, last), bits);
    case IR_OFFSET:
        return ir_form_add(nest->arena, left, value->immediate,
                           ir_form_term(nest->arena, 1, IR_NONE));
    case IR_ELEMENT:
        return ir_form_add(nest->arena, left, value->immediate, right);
    default:
        return ir_form_cut(nest->arena, right, bits);
    }
}

/* The first operand that has yet to be analysed, or none. */
static IrRef pending_operand(const IrNest *nest, IrRef ref)
{
    IR_EACH_OPERAND (nest->function, ref, operand)
        if (is_pending(nest, operand))
            return operand;
    return IR_NONE;
}

IrForm ir_form_of(const IrNest *nest, IrRef ref)
{
    IrRefList users = {0};
    for (IrRef next = ref; is_pending(nest, next);) {
        IrRef operand = pending_operand(nest, next);
        if (operand) {
            LIST_PUSH(nest->arena, users, next);
            next = operand;
            continue;
        }
        IrForm form = combine(nest, next);
        nest->forms[next] = form.bits ? form : ir_form_term(nest->arena, 1, next);
        next = users.count ? users.items[--users.count] : next;
    }
    return known_form(nest, ref);
}

IrForm ir_induction_step(const IrNest *nest, IrRef phi)
{
    const IrFunction *function = nest->function;
    const IrValue *value = ir_value(function, phi);
    uint32_t number = nest->loops.innermost[value->block];
    const IrLoop *loop = &nest->loops.loops[number];
    IrForm step = {0};
    if (value->op != IR_PHI || value->block != loop->header || !loop->preheader ||
        (!ir_is_integer(value->type) && !ir_is_pointer(value->type)))
        return step;
    for (uint32_t position = 0; position < value->operand_count; position++) {
        if (ir_block(function, loop->header)->predecessors.items[position] == loop->preheader)
            continue;
        IrForm own = ir_form_add(nest->arena, ir_form_of(nest, ir_operand(function, phi, position)),
                                 -1, ir_form_of(nest, phi));
        if (!ir_form_is_invariant(nest, own, number) ||
            (step.bits && (own.bits != step.bits || ir_form_add(nest->arena, own, -1, step).count)))
            return (IrForm){0};
        step = own;
    }
    return ir_form_cut(nest->arena, step, ir_width(value->type));
}

/* Says nothing if the symbol is to stay. */
static IrForm substitute_for(const IrNest *nest, IrSymbol symbol, uint32_t loop)
{
    const IrFunction *function = nest->function;
    if ((symbol & IR_POWER_OF_TWO) || !ir_varies_in(nest, symbol, loop))
        return (IrForm){0};
    const IrValue *value = ir_value(function, symbol);
    if (value->op == IR_SEXT || value->op == IR_ZEXT) {
        IrRef narrow = ir_operand(function, symbol, 0);
        IrType type = ir_type_of(function, narrow);
        if (type != IR_I32 && !ir_is_polynomial(ir_value(function, narrow)->op))
            return (IrForm){0}; /* a loaded byte, say, is best known by its range */
        return ir_form_cut(nest->arena, ir_form_of(nest, narrow),
                           value->op == IR_SEXT ? IR_EXACT_BITS : ir_width(type));
    }
    IrForm step = ir_induction_step(nest, symbol);
    if (!step.bits)
        return step;
    uint32_t own = nest->loops.innermost[value->block];
    IrRef start = ir_incoming(function, symbol, nest->loops.loops[own].preheader);
    IrForm counter = ir_form_term(nest->arena, 1, ir_counter(nest, own));
    return ir_form_cut(nest->arena,
                       ir_form_add(nest->arena, ir_form_of(nest, start), 1,
                                   ir_form_multiply(nest->arena, step, counter)),
                       step.bits);
}

/* Replaces one factor in each term that has the symbol. */
static IrForm substitute(Arena *arena, IrForm form, IrSymbol symbol, IrForm replacement)
{
    IrFormDivision division = ir_form_divide(arena, form, symbol);
    return ir_form_add(arena, division.rest, 1,
                       ir_form_multiply(arena, division.quotient, replacement));
}

static bool substitute_once(const IrNest *nest, IrForm *form, uint32_t loop)
{
    IR_EACH_TERM (*form, term)
        IR_EACH_FACTOR (term, factor) {
            IrForm replacement = substitute_for(nest, *factor, loop);
            if (replacement.bits)
                replacement = substitute(nest->arena, *form, *factor, replacement);
            if (replacement.bits) {
                *form = replacement;
                return true;
            }
        }
    return false;
}

IrForm ir_in_counters(const IrNest *nest, IrForm form, uint32_t loop)
{
    for (uint32_t left = SUBSTITUTION_LIMIT; left && substitute_once(nest, &form, loop);)
        left--;
    return form;
}

IrRecurrence ir_recurrence(const IrNest *nest, IrForm form, uint32_t loop)
{
    IrFormDivision division =
        ir_form_divide(nest->arena, ir_in_counters(nest, form, loop), ir_counter(nest, loop));
    IR_EACH_TERM (division.rest, term)
        IR_EACH_FACTOR (term, factor)
            if (ir_varies_in(nest, *factor, loop) && !ir_is_inner_counter(nest, *factor))
                return (IrRecurrence){0};
    return ir_form_is_invariant(nest, division.quotient, loop)
               ? (IrRecurrence){division.rest, division.quotient}
               : (IrRecurrence){0};
}

static bool is_available(const IrNest *nest, IrRef ref, IrBlockRef block)
{
    const IrValue *value = ir_value(nest->function, ref);
    return ir_is_integer(value->type) &&
           (!value->block || ir_dominates(&nest->cfg, value->block, block));
}

static IrRef build_symbol(IrBuilder *builder, IrSymbol symbol, IrType type)
{
    IrRef ref = ir_symbol_value(symbol);
    if (symbol & IR_POWER_OF_TWO) {
        IrRef one = ir_constant(builder->function, ir_type_of(builder->function, ref), 1);
        ref = ir_binary(builder, IR_SHL, one, ref);
    }
    return ir_resize(builder, ref, type, true);
}

IrRef ir_build_form(const IrNest *nest, IrBuilder *builder, IrForm form, IrType type)
{
    if (form.bits < ir_width(type))
        return IR_NONE;
    IrRef sum = ir_constant(builder->function, type, 0);
    IR_EACH_TERM (form, term) {
        IrRef product = ir_constant(builder->function, type, term->coefficient);
        IR_EACH_FACTOR (term, factor) {
            if (!is_available(nest, ir_symbol_value(*factor), builder->block))
                return IR_NONE;
            product = ir_binary(builder, IR_MUL, build_symbol(builder, *factor, type), product);
        }
        sum = ir_binary(builder, IR_ADD, sum, product);
    }
    return sum;
}

IrForm ir_fixed_form(const IrNest *nest, IrForm form, Arena *arena)
{
    IR_EACH_TERM (form, term)
        IR_EACH_FACTOR (term, factor)
            if (!ir_is_fixed(nest->function, ir_symbol_value(*factor)))
                return (IrForm){0};
    form.terms = arena_copy(arena, form.terms, form.count * sizeof *form.terms);
    return form;
}

int64_t ir_evaluate_form(const IrFunction *function, IrForm form, const IrInterval *parameters)
{
    uint64_t sum = 0;
    IR_EACH_TERM (form, term) {
        uint64_t product = (uint64_t)term->coefficient;
        IR_EACH_FACTOR (term, factor) {
            const IrValue *value = ir_value(function, ir_symbol_value(*factor));
            uint64_t number =
                (uint64_t)(value->op == IR_PARAMETER ? parameters[value->immediate].low
                                                     : value->immediate);
            product *= *factor & IR_POWER_OF_TWO ? (uint64_t)1 << (number % 64) : number;
        }
        sum += product;
    }
    return ir_signed_bits(sum, form.bits);
}

/* The symbol of the first term that is one value of which `matches` holds; or none. */
static IrRef find_addend(const IrFunction *function, IrForm form,
                         bool (*matches)(const IrFunction *, IrRef))
{
    IR_EACH_TERM (form, term)
        if (term->coefficient == 1 && !term->factors[1] && !(term->factors[0] & IR_POWER_OF_TWO) &&
            matches(function, term->factors[0]))
            return term->factors[0];
    return IR_NONE;
}

static bool is_pointer(const IrFunction *function, IrRef ref)
{
    return ir_is_pointer(ir_type_of(function, ref));
}

static bool is_row_offset(const IrFunction *function, IrRef ref)
{
    if (ir_value(function, ref)->op != IR_LOOKUP)
        return false;
    const IrValue *table = ir_value(function, ir_operand(function, ref, 0));
    return table->op == IR_PARAMETER &&
           function->module->parameters.items[table->immediate].kind == IR_PARAMETER_ROW_OFFSETS;
}

/* An empty span is null, and nothing is accessed there. */
static IrRef unless_null(const IrFunction *function, IrRef pointer)
{
    for (uint32_t arm = 1; ir_value(function, pointer)->op == IR_SELECT && arm <= 2; arm++)
        if (ir_is_constant(function, ir_operand(function, pointer, arm), NULL))
            return ir_operand(function, pointer, 3 - arm);
    return IR_NONE;
}

IrAddress ir_address(const IrNest *nest, IrRef pointer)
{
    const IrFunction *function = nest->function;
    IrAddress address = {.offset.bits = IR_EXACT_BITS};
    for (uint32_t left = SUBSTITUTION_LIMIT; pointer && left; left--) {
        IrForm form = ir_in_counters(nest, ir_form_of(nest, pointer), IR_PARALLEL_LOOP);
        address.base = find_addend(function, form, is_pointer);
        address.offset = ir_form_add(nest->arena, address.offset, 1,
                                     ir_form_divide(nest->arena, form, address.base).rest);
        pointer = unless_null(function, address.base);
    }
    IrRef row_offset = find_addend(function, address.offset, is_row_offset);
    if (row_offset) {
        address.row = ir_operand(function, row_offset, 1);
        address.offset = ir_form_add(nest->arena, address.offset, -1, ir_form_of(nest, row_offset));
    }
    return address;
}
