/* Seeded kernels shaped like the importer's output: unfolded, with every variable in a slot. */
#ifndef CILGPU_TESTS_IR_SLOT_KERNEL_H
#define CILGPU_TESTS_IR_SLOT_KERNEL_H

#include "ir/ir.h"

enum { SLOT_KERNEL_WORDS = 64 };

/* Parameter 0 is a buffer of SLOT_KERNEL_WORDS i64, and 1 and 2 are i64 scalars. The control flow
 * is any graph, and always ends. */
IrModule *slot_kernel(uint64_t seed);

uint64_t random_next(uint64_t *state);

/* Mostly values at which arithmetic goes wrong. */
int64_t random_edge_value(uint64_t *state);

#endif
