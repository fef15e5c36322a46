/* Autotuning. Whether lanes beat scalar code can depend on the data: on how evenly iterations leave
 * a loop, or on what the cache holds. So once the current kernel has run for a while, the other
 * choice is compiled as a candidate. In ever rarer trial launches, one or the other is timed at the
 * start of each piece, and the faster becomes the current kernel. */
#ifndef CILGPU_RUNTIME_CPU_AUTOTUNING_H
#define CILGPU_RUNTIME_CPU_AUTOTUNING_H

#include "codegen/codegen.h"

#include <stdatomic.h>

/* Zero is a kernel that has not run. */
typedef struct Autotuner {
    uint64_t busy_ns; /* of all its launches so far */
    bool sought_candidate;
    CodegenEntry *candidate; /* or NULL */
    uint64_t launches, next_trial;
} Autotuner;

/* By side: the current kernel, then the candidate. */
typedef struct Trial {
    CodegenEntry *entries[2];
    atomic_uint_fast64_t spent_ns[2], iterations[2];
    uint64_t grain, probe_count;
} Trial;

typedef struct Probe {
    CodegenEntry *entry;
    uint64_t count, start_ns;
    unsigned side;
} Probe;

/* True once, when the time to compile one has become small beside the time that the kernel has run.
 */
bool autotuner_wants_candidate(Autotuner *autotuner);

/* Whether a launch in pieces of `grain` is a trial. */
bool autotuner_begin_trial(Autotuner *autotuner, CodegenEntry *current, uint64_t count,
                           uint64_t grain, double iteration_ns, Trial *trial);

/* Around the first iterations of a piece, on any thread. */
Probe autotuner_begin_probe(const Trial *trial, uint64_t begin, uint64_t count);
void autotuner_end_probe(Trial *trial, const Probe *probe);

/* Returns the winner; the other becomes the candidate. */
CodegenEntry *autotuner_end_trial(Autotuner *autotuner, const Trial *trial);

#endif
