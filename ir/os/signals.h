/* OpenCL runtimes install signal handlers as they start and compile. A managed host needs its own
 * to turn a null dereference into an exception, so such calls are bracketed by these two. */
#ifndef CILGPU_IR_OS_SIGNALS_H
#define CILGPU_IR_OS_SIGNALS_H

/* The thread's alternate signal stack, which the runtimes replace too. */
#ifdef _WIN32
typedef int SignalStack;
#else
#include <signal.h>
typedef stack_t SignalStack;
#endif

SignalStack signals_save(void);
void signals_restore(const SignalStack *stack);

#endif
