/* The shim's entry points for what outlasts one call: exit, memory held, and rollback. */
#ifndef CILGPU_HOSTGLUE_PROCESS_H
#define CILGPU_HOSTGLUE_PROCESS_H

#include "hostglue/executor.h"

HOST_EXPORT void cilgpu_shim_expect_exit(void);
HOST_EXPORT uint64_t cilgpu_shim_held_bytes(void);
HOST_EXPORT uint32_t cilgpu_shim_set_rollback(Executor *executor, RuntimeRollback rollback);

/* The linker sends this library's static destructors here, and they are all LLVM's. They free only
 * memory, and at exit they would free it under a thread that is still compiling. */
int process_forget_destructor(void (*destructor)(void *), void *object,
                              void *library) __asm__("__wrap___cxa_atexit");

#endif
