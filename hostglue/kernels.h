/* The kernels of this process. They depend on no device, so all executors of a realm share them.
 * They last as long as the process. */
#ifndef CILGPU_HOSTGLUE_KERNELS_H
#define CILGPU_HOSTGLUE_KERNELS_H

#include "hostglue/marshal/marshal.h"

typedef struct Kernel {
    CilKernel compiled;
    HostRealm realm;
    CilMethodId method;
    bool has_target;
    uint32_t number; /* counts from 0 */

    /* The first host collection, and the first whose elements have another type; or NULL. */
    const CilInput *first_collection, *other_collection;

    const struct Kernel *next;
} Kernel;

/* The kernel that fits the call's objects, compiled if need be, with its plan selected. */
const Kernel *kernels_find(Marshal *marshal, HostRealm realm, const CilCase *body);

/* Fails unless every host collection of the kernel has elements of that type. */
bool kernels_check_elements(const Host *host, const Kernel *kernel, CilTypeId element, Diag *diag);

/* Whether any kernel of the realm reaches a variable or an object of that type. */
bool kernels_have_captured(HostRealm realm, CilTypeId type);

#endif
