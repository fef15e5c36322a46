/* Executing a kernel. */
#ifndef CILGPU_TESTS_PTXSIM_MACHINE_LAUNCH_H
#define CILGPU_TESTS_PTXSIM_MACHINE_LAUNCH_H

#include "tests/ptxsim/allocation.h"
#include "tests/ptxsim/ptx/module.h"

enum { BLOCK_THREAD_LIMIT = 1024, BLOCK_Z_LIMIT = 64, SHARED_LIMIT_BYTES = 228 << 10 };

typedef struct Launch {
    const Function *function;
    uint32_t grid[3], block[3], dynamic_shared_bytes;
    uint8_t *parameters; /* with a word to spare, so that any can be read as a word */

    /* What it did: */
    Allocation *touched;
    uint64_t steps, instructions; /* a step is one instruction in any number of a warp's lanes */
    uint64_t barriers;
    uint64_t global_bytes, sectors, global_atomics, local_accesses; /* if counts_traffic */
} Launch;

/* Once, before any of its kernels runs. */
void choose_handlers(Module *module);

Result run_launch(Launch *launch);

/* From sm_70, each lane of a warp makes progress on its own. */
static inline bool has_independent_lanes(void)
{
    return ptxsim.sm >= 70;
}

#endif
