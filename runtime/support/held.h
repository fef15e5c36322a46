/* The memory that all open devices hold, on the host or their own. A host's collector cannot see
 * it, and so would never run on account of forgotten executors. */
#ifndef CILGPU_RUNTIME_SUPPORT_HELD_H
#define CILGPU_RUNTIME_SUPPORT_HELD_H

#include <stdatomic.h>
#include <stdint.h>

extern _Atomic uint64_t held_bytes;

static inline void held_add(uint64_t size_bytes)
{
    atomic_fetch_add_explicit(&held_bytes, size_bytes, memory_order_relaxed);
}

static inline void held_remove(uint64_t size_bytes)
{
    atomic_fetch_sub_explicit(&held_bytes, size_bytes, memory_order_relaxed);
}

#endif
