/* Loop collapsing. A kernel that takes a row to an iteration becomes one that takes an element: an
 * inner loop's iterations, the columns, join the parallel ones. That gives lanes neighbouring
 * elements, and threads more to share. docs/nests.md explains when it applies. */
#ifndef CILGPU_IR_COLLAPSE_COLLAPSE_H
#define CILGPU_IR_COLLAPSE_COLLAPSE_H

#include "ir/guard/guard.h"
#include "ir/reuse/jam.h"

/* The inner loops that run over the columns. Every write to device memory is in one of them. */
typedef struct IrColumns IrColumns;

/* Leaves `columns` NULL if the kernel has no such loops. It borrows the module and its guard. */
bool ir_columns_find(const IrModule *module, const IrGuard *guard, IrColumns **columns, Diag *diag);
void ir_columns_destroy(IrColumns *columns);

/* Whether every write moves by at most a cache line from one column to the next. */
bool ir_columns_are_neighbours(const IrColumns *columns);

/* The width of the collapsed grid for the launch that the guard evaluated last, or 0 if its rows
 * differ too much in length. */
int64_t ir_columns_width(const IrColumns *columns);

/* Whether the columns of a row may run in any order in that launch, if its parameters are distinct.
 */
bool ir_columns_are_independent(const IrColumns *columns);

typedef enum IrCollapsedForm {
    IR_COLLAPSED_CHECKED,   /* of a row's faults, it may report one that is not the first */
    IR_COLLAPSED_UNCHECKED, /* for launches whose guard holds */
    IR_COLLAPSED_JAMMED,    /* the same, where an iteration takes a column of IR_JAMMED_ROWS rows */
    IR_COLLAPSED_FORM_COUNT
} IrCollapsedForm;

/* The parameters that a collapsed kernel adds, of the index type. */
enum { IR_GRID_WIDTH, IR_GRID_FIRST_ROW, IR_GRID_LAST_ROW, IR_GRID_PARAMETERS };

/* Sets `collapsed` to a kernel whose iteration `row * width + column` does that column's work of
 * that row. Jammed rows are numbered in bunches from 0. It is NULL if a loop's step is not known on
 * entering it, or if jammed rows would branch apart or share no loads. */
bool ir_collapse(const IrColumns *columns, IrCollapsedForm form, IrModule **collapsed, Diag *diag);

#endif
