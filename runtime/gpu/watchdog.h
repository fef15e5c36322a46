/* How many iterations one launch may cover. A GPU that drives a display is reset if a launch lasts
 * a few seconds, and what an iteration costs can change with every call. So each call starts with
 * about as many iterations as the device runs at once, and grows as their measured time allows. */
#ifndef CILGPU_RUNTIME_GPU_WATCHDOG_H
#define CILGPU_RUNTIME_GPU_WATCHDOG_H

#include "runtime/kernel/program.h"

/* Sets the program's `has_watchdog`. */
void watchdog_prepare(RuntimeProgram *program);

uint64_t watchdog_first_count(const RuntimeProgram *program);

/* After a launch of `iterations` took that long. */
uint64_t watchdog_next_count(const RuntimeProgram *program, uint64_t iterations,
                             uint64_t elapsed_ns);

#endif
