/* A device with one program on it. Criterion gives each test a process, and so a rig, of its own.
 */
#ifndef CILGPU_TESTS_UNIT_RUNTIME_RIG_H
#define CILGPU_TESTS_UNIT_RUNTIME_RIG_H

#include "runtime/runtime.h"
#include "tests/ptxsim/control.h"

#include <criterion/criterion.h>

typedef enum Target { ON_CPU, ON_OPENCL_COPYING, ON_OPENCL_SHARING, ON_CUDA, ON_SIMULATOR } Target;

typedef struct Rig {
    Target target;
    RuntimeDevice *device;
    IrModule *module;
    RuntimeProgram *program;
    Simulator *driver; /* ON_SIMULATOR */
    Diag diag;
    RuntimeRun run; /* of the latest launch */
} Rig;

extern Rig rig;

/* Skips the test if there is no such device. */
void rig_open(Target target);
void rig_close(void);
void rig_close_device(void); /* and its program, but keeps the module */

/* Loads the simulator alone, for a test that sets it up before opening it. */
Simulator *rig_load_simulator(void);

IrModule *rig_parse(const char *text);

/* Makes the text the rig's module and, if a device is open, its program. */
void rig_load(const char *text);

bool rig_try(RuntimeArgument *arguments, int64_t first, int64_t count);
void rig_run(RuntimeArgument *arguments, int64_t first, int64_t count);

/* Element i is start + i. Freed by rig_close, like the folder, which is new and empty. */
int32_t *rig_numbers(size_t count, int32_t start);
const char *rig_folder(void);

/* That values[i] is start + step * i. */
void expect_series(const int32_t *values, size_t count, int32_t start, int32_t step);
void expect_failure(DiagCode code, const char *words);

static inline RuntimeArgument scalar(int64_t value)
{
    return (RuntimeArgument){.low = value, .high = value};
}

static inline RuntimeArgument array(int32_t *values, size_t count)
{
    return (RuntimeArgument){.storage = {values, count * sizeof *values}};
}

#define ON_TARGET(suite, name, suffix, target)   \
    Test(suite, name##_##suffix, .timeout = 120) \
    {                                            \
        rig_open(target);                        \
        name();                                  \
        rig_close();                             \
    }

/* Each makes tests of the function `name`. */
#define ON_COPYING_DEVICES(suite, name)                       \
    ON_TARGET(suite, name, opencl_copying, ON_OPENCL_COPYING) \
    ON_TARGET(suite, name, cuda, ON_CUDA)                     \
    ON_TARGET(suite, name, cuda_simulated, ON_SIMULATOR)

#define ON_EVERY_DEVICE(suite, name)                          \
    ON_TARGET(suite, name, cpu, ON_CPU)                       \
    ON_TARGET(suite, name, opencl_sharing, ON_OPENCL_SHARING) \
    ON_COPYING_DEVICES(suite, name)

#endif
