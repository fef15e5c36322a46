/* The processor that the engine runs on, and the math libraries beside it. */
#ifndef CILGPU_CODEGEN_NATIVE_HOST_CPU_H
#define CILGPU_CODEGEN_NATIVE_HOST_CPU_H

#include "ir/simd/simd.h"

typedef struct Processor {
    const char *triple, *name, *features; /* as LLVM spells them */
    const char *scalar_features;          /* for a kernel whose own loops LLVM may vectorise */
    IrSimdMachine machine;
    bool is_x86;
    void *vector_math; /* the library's handle, or NULL */
} Processor;

const Processor *processor_host(void);

#endif
