#include "tests/unit/failing_allocator.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

Outage allocator_outage;

/* The linker's --wrap fixes these names. */
#define WRAP(Result, name, failure, parameters, arguments)                     \
    Result wrapped_##name parameters __asm__("__wrap_" #name);                 \
    Result wrapped_##name parameters                                           \
    {                                                                          \
        return outage_strikes(&allocator_outage) ? (failure) : name arguments; \
    }

// NOLINTBEGIN(misc-use-internal-linkage)
WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *old, size_t size), (old, size))
WRAP(void *, aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
WRAP(int, posix_memalign, ENOMEM, (void **memory, size_t alignment, size_t size),
     (memory, alignment, size))
WRAP(int, pthread_create, EAGAIN,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*start)(void *), void *state),
     (thread, attributes, start, state))
// NOLINTEND(misc-use-internal-linkage)
