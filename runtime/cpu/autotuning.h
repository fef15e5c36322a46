/* Whether lanes beat scalar code can depend on the data: on how evenly iterations leave a loop, or
 * on what the cache holds. So a kernel that has run for a while is compiled the other way too. In
 * ever rarer trial launches the two take turns at the start of each piece, and the faster stays. */
#ifndef CILGPU_RUNTIME_CPU_AUTOTUNING_H
#define CILGPU_RUNTIME_CPU_AUTOTUNING_H

#include "codegen/codegen.h"

#include <stdatomic.h>

/* Zero is a kernel that has not run. */
typedef struct Contest {
    uint64_t busy_ns; /* of all its launches so far */
    bool sought_rival;
    CodegenEntry *challenger; /* or NULL */
    uint64_t launches, next_trial;
} Contest;

/* By side: the incumbent, then the challenger. */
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

/* True once, when the time to compile one has become small beside the time that was spent. */
bool contest_wants_rival(Contest *contest);

/* Whether a launch in pieces of `grain` is a trial. */
bool contest_begin_trial(Contest *contest, CodegenEntry *incumbent, uint64_t count, uint64_t grain,
                         double iteration_ns, Trial *trial);

/* Around the first iterations of a piece, on any thread. */
Probe contest_begin_probe(const Trial *trial, uint64_t begin, uint64_t count);
void contest_end_probe(Trial *trial, const Probe *probe);

/* Returns the winner; the other becomes the challenger. */
CodegenEntry *contest_end_trial(Contest *contest, const Trial *trial);

#endif
