#include "hostglue/shim_strict.h"

#include "runtime/launch/strict.h"

uint32_t cilgpu_shim_may_poll(const Executor *executor)
{
    return strict_may_poll(executor_device(executor));
}
