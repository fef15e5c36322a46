/* Writing kernels out for people and tools, when CILGPU_DUMP names a folder. It also gets the IR
 * after the pass that CILGPU_DUMP_AFTER names. */
#ifndef CILGPU_RUNTIME_KERNEL_DUMP_H
#define CILGPU_RUNTIME_KERNEL_DUMP_H

#include "codegen/pipeline.h"
#include "runtime/backend.h"
#include "runtime/kernel/disk_cache.h"

typedef struct Dump {
    const Backend *backend;
    const IrModule *original; /* NULL for a phase */
    const IrModule *lowered;
    const CodegenVariant *variant;
    CacheKey key;
} Dump;

/* Apart, so that there is IR to look at even if no code can be made from it. */
bool dump_ir(const Dump *dump, const char *ir_text, Diag *diag);

/* The device's code, and PTX whatever the device. */
bool dump_code(const Dump *dump, const CodegenImage *image, Diag *diag);

#endif
