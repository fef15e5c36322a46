/* Which device an executor gets. */
#ifndef CILGPU_HOSTGLUE_DEVICE_SELECTION_H
#define CILGPU_HOSTGLUE_DEVICE_SELECTION_H

#include "runtime/runtime.h"

enum { SELECTION_AUTO = 0 };

typedef struct Selection {
    uint32_t backend; /* a RuntimeBackend, or SELECTION_AUTO for any GPU */
    uint32_t index;
    bool allow_cpu_fallback;
} Selection;

/* Fails with DIAG_ARGUMENT_RANGE for an index past the list, DIAG_NO_DEVICE for an empty list,
 * and DIAG_DEVICE when there were candidates but none started. */
RuntimeDevice *selection_open(const Selection *selection, RuntimeDeviceInfo *info, Diag *diag);

#endif
