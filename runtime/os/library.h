/* Opening a driver at run time, so that the engine loads where there is none. */
#ifndef CILGPU_RUNTIME_OS_LIBRARY_H
#define CILGPU_RUNTIME_OS_LIBRARY_H

#include "ir/support/diag.h"

#include <stddef.h>

typedef struct LibrarySymbol {
    const char *name;
    void *pointer; /* to the function pointer to fill */
} LibrarySymbol;

/* For the life of the process. `description` is for the message, such as "the NVIDIA driver". */
bool library_load(const char *file, const char *description, const LibrarySymbol *symbols,
                  size_t count, Diag *diag);

#endif
