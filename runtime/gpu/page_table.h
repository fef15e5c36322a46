/* The pages that a paged kernel is given; see ir/lower/pages.h. */
#ifndef CILGPU_RUNTIME_GPU_PAGE_TABLE_H
#define CILGPU_RUNTIME_GPU_PAGE_TABLE_H

#include "runtime/runtime.h"
#include "runtime/support/scratch.h"

/* Zero is empty. */
typedef struct PageTable {
    size_t page_count;
    Scratch keys; /* by slot; they ascend */
    Scratch pieces, entries, pages, originals;
} PageTable;

/* Room for that many keys after the table's own. */
uint64_t *page_table_reserve(PageTable *table, size_t count, Diag *diag);

/* Adds those of the reserved keys that are new, and name bytes of a paged argument. */
void page_table_add(PageTable *table, size_t count, const RuntimeArgument *arguments,
                    uint64_t paged);

/* Copies the pages from the host, and sets the first three of paging's arguments. */
bool page_table_bind(PageTable *table, const RuntimeArgument *arguments, RuntimeArgument *added,
                     Diag *diag);

/* Stores on the host the bytes that a launch has changed. */
void page_table_commit(const PageTable *table);

void page_table_release(PageTable *table);

#endif
