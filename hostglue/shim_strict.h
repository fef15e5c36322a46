/* What only AutoParallel asks of the engine. */
#ifndef CILGPU_HOSTGLUE_SHIM_STRICT_H
#define CILGPU_HOSTGLUE_SHIM_STRICT_H

#include "hostglue/shim_api.h"

/* Asks strict_may_poll about the latest launch. */
HOST_EXPORT uint32_t cilgpu_shim_may_poll(const Executor *executor);

#endif
