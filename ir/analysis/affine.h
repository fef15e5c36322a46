/* Scalar evolution: integers and addresses as forms, and how they move from one iteration of a loop
 * to the next. form.h says what a form promises about wrapping. */
#ifndef CILGPU_IR_ANALYSIS_AFFINE_H
#define CILGPU_IR_ANALYSIS_AFFINE_H

#include "ir/analysis/dependence/solver.h"
#include "ir/analysis/nest.h"
#include "ir/build.h"

/* The operations that forms see through. They keep a stride, whatever their operands hold. */
static inline bool ir_is_polynomial(IrOp op)
{
    return op == IR_ADD || op == IR_SUB || op == IR_MUL || op == IR_SHL || op == IR_TRUNCATE ||
           ir_op_has(op, IR_ADDRESS_STEP);
}

/* Of an integer or a pointer, through sums, products, left shifts, truncations and address
 * arithmetic. Any other value is a symbol: so are phis and extensions. An integer's form has all
 * the bits of its type; a pointer's may have fewer, from an i32 index. Each value is analysed once.
 */
IrForm ir_form_of(const IrNest *nest, IrRef ref);

/* What each iteration adds to a phi of a loop's header, if that is invariant in the loop; which
 * makes the phi an induction variable. Otherwise the form says nothing. */
IrForm ir_induction_step(const IrNest *nest, IrRef phi);

/* Puts `start + step * counter` for each induction variable that varies in the loop, and sees
 * through the extensions that do. */
IrForm ir_in_counters(const IrNest *nest, IrForm form, uint32_t loop);

/* `start + step * counter`, where the step is invariant. The start is too, but for the counters of
 * inner loops. Both say nothing if the form is not affine in the loop. */
typedef struct IrRecurrence {
    IrForm start, step;
} IrRecurrence;

IrRecurrence ir_recurrence(const IrNest *nest, IrForm form, uint32_t loop);

/* Builds a form's value in an integer type. None if it lacks bits, or if some symbol is not there
 * by the end of the builder's block. */
IrRef ir_build_form(const IrNest *nest, IrBuilder *builder, IrForm form, IrType type);

/* A copy of a form that has only constants and parameters; any other says nothing. */
IrForm ir_fixed_form(const IrNest *nest, IrForm form, Arena *arena);

/* The value of such a form, where each parameter is the low end of its interval. */
int64_t ir_evaluate_form(const IrFunction *function, IrForm form, const IrInterval *parameters);

/* Where an access goes. */
typedef struct IrAddress {
    IrRef base; /* a parameter, a slot, or any other pointer that is not followed further */
    IrRef row;  /* of a jagged array, whose rows are the base; else none */
    IrForm
        offset; /* in bytes, from the start of the base or the row; in the counters of all loops */
} IrAddress;

IrAddress ir_address(const IrNest *nest, IrRef pointer);

#endif
