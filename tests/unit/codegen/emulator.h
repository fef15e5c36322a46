/* Runs the optimised LLVM code behind a PTX kernel on this processor, with a thread for each thread
 * of a block. That tests all but LLVM's last step to PTX, the driver and the card. */
#ifndef CILGPU_TESTS_CODEGEN_EMULATOR_H
#define CILGPU_TESTS_CODEGEN_EMULATOR_H

#include "tests/unit/codegen/kernel.h"

typedef struct Emulated {
    TestKernel code;
    CodegenGrid grid;
    uint32_t parameter_count;
    uint32_t group_size; /* 0 for a plain loop */
} Emulated;

/* For parameters that do not overlap. Unload `code.loaded` afterwards. */
Emulated emulator_load(const IrModule *module, bool aligned);

/* On the grid that the runtime would choose for a tiny card. */
IrFaultRecord emulator_run(const Emulated *kernel, int64_t first, int64_t count,
                           const uint64_t *block);

#endif
