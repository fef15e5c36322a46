/* Whether to cut a loop into chunks whose transfers overlap, and which parameters move by chunk. */
#ifndef CILGPU_RUNTIME_GPU_STREAMING_H
#define CILGPU_RUNTIME_GPU_STREAMING_H

#include "runtime/launch/launch.h"

typedef struct Streaming {
    uint64_t chunk_iterations; /* 0 if nothing is streamed */
    uint64_t written_bytes;    /* at most, of what is streamed */
} Streaming;

/* Clears program->selected for the parameters to stream. */
bool streaming_choose(Launch *launch, Streaming *streaming, Diag *diag);

#endif
