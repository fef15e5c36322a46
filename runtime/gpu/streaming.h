/* Whether to cut a loop into chunks whose transfers overlap, and which parameters move by chunk. */
#ifndef CILGPU_RUNTIME_GPU_STREAMING_H
#define CILGPU_RUNTIME_GPU_STREAMING_H

#include "runtime/launch/launch.h"

/* For a launch that cannot fault. Sets the iterations in a chunk, and unmarks the streamed
 * parameters in program->selected; or sets 0 and leaves the marks. */
bool streaming_choose(Launch *launch, uint64_t *chunk_iterations, Diag *diag);

#endif
