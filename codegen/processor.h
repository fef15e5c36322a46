/* The processor that the engine runs on, and the math libraries beside it. */
#ifndef CILGPU_CODEGEN_PROCESSOR_H
#define CILGPU_CODEGEN_PROCESSOR_H

#include <stdint.h>

#define PROCESSOR_SCALAR_MATH "libm.so.6"
#define PROCESSOR_VECTOR_MATH "libmvec.so.1"

typedef struct Processor {
    const char *triple, *name, *features; /* as LLVM spells them */
} Processor;

const Processor *processor_host(void);

#endif
