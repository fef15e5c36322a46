/* The kernels that one executor has met, each with its program. It serves one thread at a time, so
 * a warm call takes no lock. */
#ifndef CILGPU_HOSTGLUE_KERNELS_TABLE_H
#define CILGPU_HOSTGLUE_KERNELS_TABLE_H

#include "hostglue/kernels/kernel.h"

typedef struct KernelEntry {
    Kernel *kernel;
    RuntimeProgram *program; /* NULL until its owner makes one; the table destroys it */
    MarshalMemo memo;
    struct KernelEntry *next;
} KernelEntry;

enum { KERNEL_TABLE_BUCKETS = 256 };

/* Zero is empty. */
typedef struct KernelTable {
    KernelEntry *buckets[KERNEL_TABLE_BUCKETS];
    unsigned retirements; /* the store's count at the last sweep */
} KernelTable;

/* The kernel that fits the call, compiled if need be, with its plan selected. The entry holds until
 * the table is next swept. */
KernelEntry *kernel_table_find(KernelTable *table, Marshal *marshal, HostDomain domain,
                               const CilCase *body);

/* Drops the kernels that have been retired. */
void kernel_table_sweep(KernelTable *table);
void kernel_table_release(KernelTable *table);

#endif
