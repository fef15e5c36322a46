/* OpenCL runtimes install signal handlers as they start and compile. A managed host needs its own
 * to turn a null dereference into an exception, so such calls are bracketed by these two. */
#ifndef CILGPU_RUNTIME_SIGNALS_H
#define CILGPU_RUNTIME_SIGNALS_H

#include <signal.h>

/* Returns the thread's alternate signal stack, which the runtimes replace too. */
stack_t signals_save(void);
void signals_restore(const stack_t *stack);

#endif
