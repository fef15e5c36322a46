/* How the engine must use the CUDA driver, beyond what the driver demands. */
#ifndef CILGPU_TESTS_UNIT_RUNTIME_CUDA_RULES_H
#define CILGPU_TESTS_UNIT_RUNTIME_CUDA_RULES_H

#include "tests/ptxsim/control.h"

/* From now on, every launch is checked for its grid and for races. */
void cuda_rules_watch(Simulator *simulator);

/* For when every device is closed: the first rule that was broken, or NULL. */
const char *cuda_rules_breach(const Simulator *simulator);

#endif
