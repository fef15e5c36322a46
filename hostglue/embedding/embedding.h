/* Shared by the files that implement cilgpu.h. */
#ifndef CILGPU_HOSTGLUE_EMBEDDING_EMBEDDING_H
#define CILGPU_HOSTGLUE_EMBEDDING_EMBEDDING_H

#include "hostglue/executor.h"
#include "hostglue/mono/api.h"
#include "ir/os/threads.h"

#include <cilgpu.h>

struct CilgpuExecutor {
    Executor *executor;
    CilgpuDevice device;
    OsMutex lock; /* recursive, because a type initialiser may launch */
};

/* An embedder's thread may be in the state that holds up collections; P/Invoke would leave it. */
typedef struct Absence {
    MonoRegion outer, inner;
} Absence;

void embedding_begin_absence(Absence *absence);
void embedding_end_absence(Absence *absence);

/* NULL if `succeeded`. */
CilgpuError *embedding_outcome(bool succeeded, const Diag *diag);

CilgpuError *embedding_bad_argument(const char *problem);
CilgpuError *embedding_out_of_memory(void);

CilgpuDevice embedding_device(const RuntimeDeviceInfo *info);

#endif
