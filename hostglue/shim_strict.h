/* What only AutoParallel asks of the engine. */
#ifndef CILGPU_HOSTGLUE_SHIM_STRICT_H
#define CILGPU_HOSTGLUE_SHIM_STRICT_H

#include "hostglue/shim_api.h"

/* Of the latest launch; see strict_may_poll. */
HOST_EXPORT uint32_t cilgpu_shim_may_poll(const Executor *executor);

#endif
