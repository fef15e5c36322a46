/* A function as a loop nest. Loop 0 is the parallel loop, whose body the function is, and the
 * others are its natural loops. A nest stays true of the values that it has seen until an edge
 * changes. */
#ifndef CILGPU_IR_ANALYSIS_NEST_H
#define CILGPU_IR_ANALYSIS_NEST_H

#include "ir/analysis/cfg.h"
#include "ir/analysis/form.h"
#include "ir/analysis/provenance.h"

enum { IR_PARALLEL_LOOP = 0 };

typedef struct IrNest {
    const IrFunction *function;
    Arena *arena;
    IrCfg cfg;
    IrLoops loops;
    IrRef iteration; /* none if the function does not use it */
    /* By value, for the first `value_count`: */
    uint32_t value_count;
    uint32_t *levels;
    IrForm *forms; /* filled by ir_form_of */
} IrNest;

/* Linear in the function. With `provenance`, which may be NULL, a load of memory that the kernel
 * never writes counts as pure. */
IrNest ir_nest(const IrFunction *function, const IrProvenance *provenance, Arena *arena);

/* 0 for a uniform value; else one more than the innermost loop in which it varies. A pure value
 * varies where its operands do, wherever it stands; a phi or a load, in the loop that has it. */
uint32_t ir_level(const IrNest *nest, IrSymbol symbol);

/* Computed purely from constants and parameters, and so the same in all parallel iterations. */
static inline bool ir_is_uniform(const IrNest *nest, IrSymbol symbol)
{
    return !ir_level(nest, symbol);
}

static inline bool ir_level_varies_in(const IrLoop *loops, uint32_t level, uint32_t loop)
{
    return level && ir_loop_is_within(loops, level - 1, loop);
}

static inline bool ir_varies_in(const IrNest *nest, IrSymbol symbol, uint32_t loop)
{
    return ir_level_varies_in(nest->loops.loops, ir_level(nest, symbol), loop);
}

/* False of a form that says nothing. */
bool ir_form_is_invariant(const IrNest *nest, IrForm form, uint32_t loop);

/* The symbol that counts a loop's iterations. That of the parallel loop is the iteration itself.
 * The others start from 0, and no value holds them, so the header's terminator stands in. */
static inline IrSymbol ir_counter(const IrNest *nest, uint32_t loop)
{
    return loop ? ir_block(nest->function, nest->loops.loops[loop].header)->last : nest->iteration;
}

static inline bool ir_is_inner_counter(const IrNest *nest, IrSymbol symbol)
{
    return ir_has(nest->function, ir_symbol_value(symbol), IR_ENDS_BLOCK);
}

/* A quotient or remainder, by a uniform value, of the parallel iteration or of another such part.
 * A right shift is a quotient, and a mask a remainder if the launch finds it one less than a power
 * of two. */
typedef struct IrPart {
    IrRef whole; /* none for any other value */
    IrRef by;
    IrOp op;
} IrPart;

IrPart ir_part(const IrNest *nest, IrRef ref);

/* The same for any whole, and for any mask. */
IrPart ir_division(const IrNest *nest, IrRef ref);

/* The same for the given whole, divided by any value. */
IrPart ir_part_of(const IrFunction *function, IrRef ref, IrRef whole);

static inline bool ir_gives_remainder(IrOp op)
{
    return op == IR_SREM || op == IR_UREM || op == IR_AND;
}

static inline bool ir_gives_quotient(IrOp op)
{
    return op == IR_SDIV || op == IR_UDIV || op == IR_ASHR || op == IR_LSHR;
}

/* What such an operation divides by, given its other operand; 0 if that makes it no division. */
int64_t ir_divisor(IrOp op, int64_t by);

/* Whether two parts surely have the same divisor. */
bool ir_divide_alike(const IrFunction *function, IrPart a, IrPart b);

/* The parallel loop as the nest that was flattened into it, as by For2D. It holds for iterations
 * that are not negative. */
enum { IR_DIMENSION_LIMIT = 4 };

typedef struct IrGrid {
    uint32_t count;
    IrRef indices[IR_DIMENSION_LIMIT]; /* outermost first; none if the kernel does not use one */
} IrGrid;

IrGrid ir_grid(const IrNest *nest);

#endif
