/* A loop's body as IR, with the calls that it serves. It depends on no device, so all executors of
 * a domain share it. It is freed when its last holder lets go. */
#ifndef CILGPU_HOSTGLUE_KERNELS_KERNEL_H
#define CILGPU_HOSTGLUE_KERNELS_KERNEL_H

#include "hostglue/marshal/marshal.h"

#include <stdatomic.h>

typedef struct Kernel {
    CilKernel compiled;
    HostDomain domain;
    CilCase body;

    /* The first host collection, and the first whose elements have another type; or NULL. */
    const CilInput *first_collection, *other_collection;

    bool may_wait; /* for another iteration; found out only if it has initialisers or follows */

    atomic_uint holder_count;

    /* The store's. */
    uint64_t key;
    atomic_uint last_use;
    atomic_bool is_retired;
} Kernel;

/* Compiles the body for the call's objects. The caller is the one holder. */
Kernel *kernel_compile(Marshal *marshal, HostDomain domain, const CilCase *body);
Kernel *kernel_hold(Kernel *kernel);
void kernel_release(Kernel *kernel);

/* Fails unless every host collection of the kernel has elements of that type. */
bool kernel_check_elements(const Host *host, const Kernel *kernel, CilTypeId element, Diag *diag);

/* Whether it reaches a variable or an object of that type. */
bool kernel_captures(const Kernel *kernel, CilTypeId type);

/* Whether the type or method is its body, or a case that it is specialised on. */
bool kernel_is_made_for(const Kernel *kernel, const void *id);

#endif
