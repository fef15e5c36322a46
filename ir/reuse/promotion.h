/* Promotion to private memory, of what a loop reaches again in every iteration. It is loaded before
 * the loop, and stored after it if the loop updates it. The parameters must be distinct. */
#ifndef CILGPU_IR_REUSE_PROMOTION_H
#define CILGPU_IR_REUSE_PROMOTION_H

#include "ir/pass.h"

/* Promotes one element that a loop updates, as `c[i, j] += ...` does. It leaves a slot for ir_sroa.
 */
IrPass ir_promote_accumulator;

/* The same for an element of the parallel iteration's own that a loop only reads, such as the
 * address of its row. LLVM cannot hoist a load from under a mask. */
IrPass ir_hoist_load;

enum { IR_PROMOTED_ROW_LIMIT = 4 };

/* For launches whose guard holds. Sets `promoted` to a kernel that copies rows to variable slots,
 * or to NULL if it has none to copy. Such a row is the parallel iteration's own, and an inner loop
 * walks it many times, as a point is compared with each centre. Lanes interleave their slots, and
 * so transpose the rows once instead of on every walk. */
bool ir_promote_rows(const IrModule *module, IrModule **promoted, Diag *diag);

#endif
