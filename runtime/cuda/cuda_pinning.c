#include "runtime/cuda/cuda_pinning.h"

#include "ir/os/threads.h"
#include "runtime/support/scratch.h"

#include <stdlib.h>

struct CudaPin {
    void *pages;
    size_t users;
    CudaDevice device;
    CudaContext context;
    CudaPin *next;
};

static OsMutex lock = OS_MUTEX;
static CudaPin *pins;

static CudaPin *create(const CudaPinner *pinner, void *pages, size_t size_bytes, Diag *diag)
{
    CudaPin *pin = host_allocate_zeroed(1, sizeof *pin, diag);
    if (!pin || !cuda_check(cuda.pin(pages, size_bytes, CUDA_PORTABLE), "pin host memory", diag)) {
        free(pin);
        return NULL;
    }
    *pin = (CudaPin){pages, 0, pinner->device, pinner->context, pins};
    return pins = pin;
}

static bool retain(CudaPinner *pinner, CudaDevice device, Diag *diag)
{
    CudaContext context = NULL;
    uint64_t bit = (uint64_t)1 << device;
    if (device == pinner->device || pinner->retained_devices & bit)
        return true;
    if (!cuda_check(cuda.retain_context(&context, device), "share pinned memory", diag))
        return false;
    pinner->retained_devices |= bit;
    return true;
}

CudaPin *cuda_pin(CudaPinner *pinner, void *pages, size_t size_bytes, Diag *diag)
{
    os_lock(&lock);
    CudaPin *pin = pins;
    while (pin && pin->pages != pages)
        pin = pin->next;
    if (!pin)
        pin = create(pinner, pages, size_bytes, diag);
    else if (!retain(pinner, pin->device, diag))
        pin = NULL;
    if (pin)
        pin->users++;
    os_unlock(&lock);
    return pin;
}

static void destroy(CudaPin *pin)
{
    CudaPin **link = &pins;
    while (*link != pin)
        link = &(*link)->next;
    *link = pin->next;
    bool entered = cuda.push_context(pin->context) == CUDA_OK;
    cuda.unpin(pin->pages);
    if (entered)
        cuda.pop_context(&pin->context);
    free(pin);
}

void cuda_unpin(CudaPin *pin)
{
    os_lock(&lock);
    if (--pin->users == 0)
        destroy(pin);
    os_unlock(&lock);
}

void cuda_pinner_release(const CudaPinner *pinner)
{
    for (uint64_t left = pinner->retained_devices; left; left &= left - 1)
        cuda.release_context(__builtin_ctzll(left));
}
