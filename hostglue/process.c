#include "hostglue/process.h"

#include "runtime/exit_gate.h"
#include "runtime/held.h"

int forget_destructor(void (*destructor)(void *), void *object,
                      void *library) __asm__("__wrap___cxa_atexit");

/* The linker sends this library's static destructors here, and they are all LLVM's. They free only
 * memory, and at exit they would free it under a thread that is still compiling. */
int forget_destructor(void (*destructor)(void *), void *object, void *library)
{
    (void)destructor, (void)object, (void)library;
    return 0;
}

void cilgpu_shim_expect_exit(void)
{
    exit_gate_expect_exit();
}

uint64_t cilgpu_shim_held_bytes(void)
{
    return held_bytes;
}

uint32_t cilgpu_shim_set_rollback(Executor *executor, RuntimeRollback rollback)
{
    return runtime_set_rollback(executor_device(executor), rollback);
}
