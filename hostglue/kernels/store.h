/* The kernels of this process, by key, for any thread. Past a limit the least recently used is
 * retired. A retired kernel serves no further call, and its holders let go when they next can. */
#ifndef CILGPU_HOSTGLUE_KERNELS_STORE_H
#define CILGPU_HOSTGLUE_KERNELS_STORE_H

#include "hostglue/kernels/kernel.h"

/* Held for the caller; NULL if there is none. */
Kernel *store_find(uint64_t key);

/* Holds the kernel, and retires any other of that key. */
void store_add(Kernel *kernel, uint64_t key);

/* Takes no lock. */
void store_note_use(Kernel *kernel);

void store_retire(Kernel *kernel);

/* Retires the kernels that were made for that type or method. */
void store_retire_unloaded(HostDomain domain, const void *id);

/* Changes whenever a kernel is retired. */
unsigned store_retirements(void);

/* Whether any kernel of the domain reaches a variable or an object of that type. */
bool store_has_captured(HostDomain domain, CilTypeId type);

#endif
