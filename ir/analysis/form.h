/* Forms: sums of products of a function's values, such as `y * stride + 3 * x + c`. A form is
 * affine in a loop if no term has two factors that vary there.
 *
 * This is the whole argument about wrapping. A symbol stands for its value as a signed integer, and
 * a form is computed without wrapping. It then equals the value it describes modulo 2^bits, since
 * adding, multiplying and truncating keep congruences. So forms that differ modulo 2^bits describe
 * different values; and a form is the value itself wherever it fits the type, if `bits` covers
 * that.
 */
#ifndef CILGPU_IR_ANALYSIS_FORM_H
#define CILGPU_IR_ANALYSIS_FORM_H

#include "ir/ir.h"

/* A value; or with IR_POWER_OF_TWO, 1 shifted left by that value. */
typedef uint32_t IrSymbol;
#define IR_POWER_OF_TWO 0x80000000U

static inline IrRef ir_symbol_value(IrSymbol symbol)
{
    return symbol & ~IR_POWER_OF_TWO;
}

enum { IR_FACTOR_LIMIT = 4, IR_TERM_LIMIT = 16, IR_EXACT_BITS = 64 };

typedef struct IrTerm {
    int64_t coefficient;               /* not zero */
    IrSymbol factors[IR_FACTOR_LIMIT]; /* in descending order, then none */
} IrTerm;

/* No two terms have the same factors. With no bits it says nothing, which is what a form that would
 * pass the limits becomes. */
typedef struct IrForm {
    const IrTerm *terms;
    uint32_t count, bits;
} IrForm;

#define IR_EACH_TERM(form, term)              \
    for (const IrTerm *(term) = (form).terms; \
         (form).count && (term) < (form).terms + (form).count; (term)++)

#define IR_EACH_FACTOR(term, factor)                 \
    for (const IrSymbol *(factor) = (term)->factors; \
         (factor) < (term)->factors + IR_FACTOR_LIMIT && *(factor); (factor)++)

/* `coefficient * symbol`, or just the coefficient if the symbol is none. */
IrForm ir_form_term(Arena *arena, int64_t coefficient, IrSymbol symbol);

/* `sum + scale * more` */
IrForm ir_form_add(Arena *arena, IrForm sum, int64_t scale, IrForm more);
IrForm ir_form_multiply(Arena *arena, IrForm left, IrForm right);

/* The same, known only modulo 2^bits. */
IrForm ir_form_cut(Arena *arena, IrForm form, uint32_t bits);

/* A form as `quotient * symbol + rest`, where `rest` lacks the symbol. */
typedef struct IrFormDivision {
    IrForm quotient, rest;
} IrFormDivision;

IrFormDivision ir_form_divide(Arena *arena, IrForm form, IrSymbol symbol);

bool ir_form_is_constant(IrForm form, int64_t *constant);

/* The term with no factors; 0 if there is none. */
int64_t ir_form_constant_term(IrForm form);

/* Whether all their other terms are the same. */
bool ir_forms_differ_by_constant(IrForm left, IrForm right);

/* The low bits of a number, as a signed one. */
static inline int64_t ir_signed_bits(uint64_t number, uint32_t bits)
{
    return bits ? (int64_t)(number << (64 - bits)) >> (64 - bits) : 0;
}

#endif
