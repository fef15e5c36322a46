/* The linker's hash of the library or program that holds the engine. */
#ifndef CILGPU_IR_OS_BUILD_ID_H
#define CILGPU_IR_OS_BUILD_ID_H

#include <stddef.h>

typedef struct BuildId {
    const void *bytes;
    size_t size_bytes; /* 0 if it was linked without one */
} BuildId;

BuildId build_id(void);

#endif
