/* Running a kernel's PTX on the simulator. Any complaint of the simulator's fails the test. */
#ifndef CILGPU_TESTS_CODEGEN_SIMULATED_H
#define CILGPU_TESTS_CODEGEN_SIMULATED_H

#include "tests/unit/codegen/kernel.h"

typedef struct Simulated {
    struct Module *module;
    struct Function *function;
    CodegenGrid grid;
    uint32_t parameter_count;
    uint32_t group_size; /* 0 for a plain loop */
} Simulated;

/* Host memory that a kernel may reach. */
typedef struct Reachable {
    void *bytes;
    size_t size_bytes;
} Reachable;

/* For parameters that do not overlap, on a card of that architecture. */
Simulated simulated_load(const IrModule *module, uint32_t sm, bool aligned);
void simulated_unload(const Simulated *kernel);

/* On a grid for a tiny card. `memory` ends with an empty element. */
IrFaultRecord simulated_run(const Simulated *kernel, int64_t first, int64_t count,
                            const uint64_t *block, const Reachable *memory);

#endif
