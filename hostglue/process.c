#include "hostglue/process.h"

#include "runtime/support/exit_gate.h"
#include "runtime/support/held.h"

int process_forget_destructor(void (*destructor)(void *), void *object, void *library)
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
