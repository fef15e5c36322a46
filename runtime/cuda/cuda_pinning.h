/* The driver registers a page once in a process, and only while the context that asked lives. So
 * executors share a registration, and those of other devices retain that context. */
#ifndef CILGPU_RUNTIME_CUDA_PINNING_H
#define CILGPU_RUNTIME_CUDA_PINNING_H

#include "runtime/cuda/cuda_driver.h"

typedef struct CudaPin CudaPin;

/* An executor's part in this. */
typedef struct CudaPinner {
    CudaDevice device;
    CudaContext context;
    uint64_t retained_devices; /* a bit for each */
} CudaPinner;

/* The pinner's context is current. The pages of any two calls are the same or do not overlap. */
CudaPin *cuda_pin(CudaPinner *pinner, void *pages, size_t size_bytes, Diag *diag);
void cuda_unpin(CudaPin *pin);

void cuda_pinner_release(const CudaPinner *pinner); /* after its pins */

#endif
