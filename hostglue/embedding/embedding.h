/* Shared by the files that implement cilgpu.h. */
#ifndef CILGPU_HOSTGLUE_EMBEDDING_EMBEDDING_H
#define CILGPU_HOSTGLUE_EMBEDDING_EMBEDDING_H

#include "runtime/runtime.h"

#include <cilgpu.h>

/* NULL if `succeeded`. */
CilgpuError *embedding_outcome(bool succeeded, const Diag *diag);

CilgpuError *embedding_bad_argument(const char *problem);
CilgpuError *embedding_out_of_memory(void);

CilgpuDevice embedding_device(const RuntimeDeviceInfo *info);

#endif
