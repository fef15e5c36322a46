/* What passes between the lanes of the CPU's warps. Each array has an entry for every lane of
 * `count` whole warps. */
#ifndef CILGPU_RUNTIME_WARPS_H
#define CILGPU_RUNTIME_WARPS_H

#include <stdint.h>

/* Gives each lane the word of the lane that it names. */
void warps_shuffle(uint32_t *received, const uint32_t *words, const uint32_t *sources,
                   uint32_t count);

#endif
