/* Polynomial arithmetic modulo a power of two. */
#include "ir/analysis/form.h"

#include "ir/support/sizes.h"

#include <string.h>

typedef struct Sum {
    IrTerm terms[IR_TERM_LIMIT];
    uint32_t count, bits;
} Sum;

static void add_term(Sum *sum, IrTerm term, uint64_t scale)
{
    uint32_t at = 0;
    while (at < sum->count &&
           memcmp(sum->terms[at].factors, term.factors, sizeof term.factors) != 0)
        at++;
    uint64_t before = at < sum->count ? (uint64_t)sum->terms[at].coefficient : 0;
    term.coefficient = ir_signed_bits(before + (scale * (uint64_t)term.coefficient), sum->bits);
    if (!term.coefficient) {
        if (before)
            sum->terms[at] = sum->terms[--sum->count];
    } else if (at == IR_TERM_LIMIT) {
        sum->bits = 0;
    } else {
        sum->count += at == sum->count;
        sum->terms[at] = term;
    }
}

static IrForm finish(Arena *arena, const Sum *sum)
{
    if (!sum->bits || !sum->count)
        return (IrForm){.bits = sum->bits};
    return (IrForm){arena_copy(arena, sum->terms, sum->count * sizeof(IrTerm)), sum->count,
                    sum->bits};
}

IrForm ir_form_term(Arena *arena, int64_t coefficient, IrSymbol symbol)
{
    IrTerm term = {coefficient, {symbol}};
    return (IrForm){arena_copy(arena, &term, sizeof term), coefficient != 0, IR_EXACT_BITS};
}

/* A multiple of 2^n is known to n more bits. */
static uint32_t bits_of_product(IrForm form, IrForm by)
{
    uint32_t zeros = by.bits;
    IR_EACH_TERM (by, term)
        zeros = size_min(zeros, (uint32_t)__builtin_ctzll((uint64_t)term->coefficient));
    return form.bits ? size_min(form.bits + zeros, IR_EXACT_BITS) : 0;
}

IrForm ir_form_add(Arena *arena, IrForm sum, int64_t scale, IrForm more)
{
    IrForm by = {&(IrTerm){scale}, scale != 0, IR_EXACT_BITS};
    Sum total = {.bits = size_min(sum.bits, bits_of_product(more, by))};
    IR_EACH_TERM (sum, term)
        add_term(&total, *term, 1);
    IR_EACH_TERM (more, term)
        add_term(&total, *term, (uint64_t)scale);
    return finish(arena, &total);
}

IrForm ir_form_cut(Arena *arena, IrForm form, uint32_t bits)
{
    form.bits = size_min(form.bits, bits);
    IR_EACH_TERM (form, term)
        if (term->coefficient != ir_signed_bits((uint64_t)term->coefficient, bits))
            return ir_form_add(arena, (IrForm){.bits = form.bits}, 1, form);
    return form;
}

/* False if there is no room. */
static bool add_factor(IrTerm *term, IrSymbol factor)
{
    for (uint32_t at = 0; at < IR_FACTOR_LIMIT; at++) {
        IrSymbol other = term->factors[at];
        if (other < factor) {
            term->factors[at] = factor;
            factor = other;
        }
    }
    return !factor;
}

IrForm ir_form_multiply(Arena *arena, IrForm left, IrForm right)
{
    Sum product = {.bits = size_min(bits_of_product(left, right), bits_of_product(right, left))};
    IR_EACH_TERM (left, first)
        IR_EACH_TERM (right, second) {
            IrTerm term = *first;
            IR_EACH_FACTOR (second, factor)
                if (!add_factor(&term, *factor))
                    return (IrForm){0};
            add_term(&product, term, (uint64_t)second->coefficient);
        }
    return finish(arena, &product);
}

IrFormDivision ir_form_divide(Arena *arena, IrForm form, IrSymbol symbol)
{
    Sum quotient = {.bits = form.bits}, rest = {.bits = form.bits};
    IR_EACH_TERM (form, term) {
        IrTerm divided = {term->coefficient};
        bool found = false;
        IR_EACH_FACTOR (term, factor)
            if (*factor == symbol && !found)
                found = true;
            else
                add_factor(&divided, *factor);
        add_term(found ? &quotient : &rest, divided, 1);
    }
    return (IrFormDivision){finish(arena, &quotient), finish(arena, &rest)};
}

bool ir_form_is_constant(IrForm form, int64_t *constant)
{
    *constant = form.count ? form.terms[0].coefficient : 0;
    return form.bits && (!form.count || (form.count == 1 && !form.terms[0].factors[0]));
}

int64_t ir_form_constant_term(IrForm form)
{
    IR_EACH_TERM (form, term)
        if (!term->factors[0])
            return term->coefficient;
    return 0;
}

bool ir_forms_differ_by_constant(IrForm left, IrForm right)
{
    Sum difference = {.bits = size_min(left.bits, right.bits)};
    IR_EACH_TERM (left, term)
        add_term(&difference, *term, 1);
    IR_EACH_TERM (right, term)
        add_term(&difference, *term, UINT64_MAX);
    int64_t constant = 0;
    return ir_form_is_constant((IrForm){difference.terms, difference.count, difference.bits},
                               &constant);
}
