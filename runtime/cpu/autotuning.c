/* Online A/B testing of two compilations, with exponential back-off. */
#include "runtime/cpu/autotuning.h"

#include "ir/os/clock.h"
#include "ir/support/sizes.h"

enum {
    CANDIDATE_AFTER_NS = 100000000,
    PROBE_NS = 8000,       /* long beside reading the clock */
    PROBE_ITERATIONS = 64, /* a whole number of vectors at any width */
    FEWEST_PIECES = 8,
    BACK_OFF = 3 /* a candidate this much slower waits this many times longer */
};

/* A candidate wins if it takes less than this share of the current kernel's time, so that noise
 * alone does not make them change places. */
#define WINNING_SHARE 0.85

bool autotuner_wants_candidate(Autotuner *autotuner)
{
    if (autotuner->sought_candidate || autotuner->busy_ns < CANDIDATE_AFTER_NS)
        return false;
    return autotuner->sought_candidate = true;
}

bool autotuner_begin_trial(Autotuner *autotuner, CodegenEntry *current, uint64_t count,
                           uint64_t grain, double iteration_ns, Trial *trial)
{
    if (!autotuner->candidate || count / grain < FEWEST_PIECES ||
        iteration_ns * (double)grain < PROBE_NS || autotuner->launches++ < autotuner->next_trial)
        return false;
    *trial = (Trial){.entries = {current, autotuner->candidate},
                     .grain = grain,
                     .probe_count =
                         size_round_up(1 + (uint64_t)(PROBE_NS / iteration_ns), PROBE_ITERATIONS)};
    return true;
}

/* The sides follow the Thue-Morse sequence, 0 1 1 0 1 0 0 1, so that neither a trend nor a period
 * in the data favours one. The thread's own clock leaves out the time for which it lost its core.
 */
Probe autotuner_begin_probe(const Trial *trial, uint64_t begin, uint64_t count)
{
    unsigned side = __builtin_parityll(begin / trial->grain);
    return (Probe){trial->entries[side], size_min(count, trial->probe_count), clock_thread_ns(),
                   side};
}

void autotuner_end_probe(Trial *trial, const Probe *probe)
{
    trial->spent_ns[probe->side] += clock_thread_ns() - probe->start_ns;
    trial->iterations[probe->side] += probe->count;
}

CodegenEntry *autotuner_end_trial(Autotuner *autotuner, const Trial *trial)
{
    double current_ns = (double)trial->spent_ns[0] / (double)trial->iterations[0];
    double candidate_ns = (double)trial->spent_ns[1] / (double)trial->iterations[1];
    bool is_won = candidate_ns < WINNING_SHARE * current_ns;
    autotuner->candidate = trial->entries[!is_won];
    autotuner->next_trial =
        2 * autotuner->launches * (candidate_ns > BACK_OFF * current_ns ? BACK_OFF : 1);
    return trial->entries[is_won];
}
