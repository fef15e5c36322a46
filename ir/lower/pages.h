/* Demand paging, for a kernel that touches little of a large buffer. It reaches the buffer through
 * a table of the pages that it was given, and an iteration that wants another says so and stops. */
#ifndef CILGPU_IR_LOWER_PAGES_H
#define CILGPU_IR_LOWER_PAGES_H

#include "ir/ir.h"

enum { IR_PAGE_BYTES = 64, IR_PAGE_SLOT_BITS = 20 };

/* The parameters that paging adds. */
enum {
    IR_PAGING_PAGES,      /* a buffer of them, in slots */
    IR_PAGING_TABLE,      /* of entries: a page's key and then its slot, at either of its places */
    IR_PAGING_TABLE_MASK, /* its length, a power of two, less one */
    IR_PAGING_WANTED,     /* for each iteration, the key that it last looked for */
    IR_PAGING_FIRST,      /* iteration */
    IR_PAGING_PARAMETERS
};

/* Never zero. */
static inline uint64_t ir_page_key(uint32_t parameter, uint64_t offset_bytes)
{
    return (offset_bytes & -(uint64_t)IR_PAGE_BYTES) + parameter + 1;
}

/* One of the two places of a key, before it is masked. */
uint64_t ir_page_place(uint64_t key, bool is_second);

/* The origin of the fault for a page that is absent. */
extern const char ir_page_miss;

/* Of the buffers in `candidates`, with a bit for each of the first parameters, keeps those that can
 * be paged if they start at a multiple of 8. It keeps none if the kernel would be costly to repeat.
 */
enum { IR_PAGEABLE_LIMIT = IR_PAGE_BYTES - 1 };
bool ir_find_pageable(const IrModule *module, uint64_t *candidates, Diag *diag);

IrModule *ir_page(const IrModule *module, uint64_t paged, Diag *diag);

#endif
