/* Opening drivers and runtimes at run time, so that the engine loads where there are none. */
#ifndef CILGPU_IR_OS_LIBRARY_H
#define CILGPU_IR_OS_LIBRARY_H

#include "ir/os/system.h"
#include "ir/support/diag.h"

#include <stddef.h>

typedef enum LibraryMode {
    LIBRARY_PRIVATE,
    LIBRARY_DRIVER, /* private, and refused at once if it lacks a symbol that it needs */
    LIBRARY_GLOBAL, /* other libraries can find its symbols */
    LIBRARY_LOADED  /* only if the process has it already */
} LibraryMode;

/* The library stays open for the life of the process. After NULL, library_error says why. */
void *library_open(const char *file, LibraryMode mode);
const char *library_error(void);

/* A NULL `library` stands for the program and its global libraries. */
void *library_find(void *library, const char *name);

/* The file that holds the engine. */
const char *library_own_path(void);

const char *library_c_version(void);

typedef struct LibrarySymbol {
    const char *name;
    void *pointer; /* to the function pointer to fill */
} LibrarySymbol;

/* Opens a driver and finds its functions. `description` is for the message, such as "the NVIDIA
 * driver". */
bool library_load(const char *file, const char *description, const LibrarySymbol *symbols,
                  size_t count, Diag *diag);

#endif
