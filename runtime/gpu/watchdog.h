/* How many iterations one launch may cover. A GPU that drives a display is reset if a launch lasts
 * a few seconds, and only the end of a launch stops a loop that has faulted. What an iteration
 * costs can change with every call. So such a call starts with about as many iterations as the
 * device runs at once, and grows as their measured time allows. */
#ifndef CILGPU_RUNTIME_GPU_WATCHDOG_H
#define CILGPU_RUNTIME_GPU_WATCHDOG_H

#include "runtime/kernel/program.h"

/* Sets the program's `may_be_slow`. */
void watchdog_prepare(RuntimeProgram *program);

uint64_t watchdog_first_count(const RuntimeProgram *program, bool awaits_fault);

/* After a launch of `iterations` took that long. */
uint64_t watchdog_next_count(uint64_t first_count, uint64_t iterations, uint64_t elapsed_ns);

#endif
