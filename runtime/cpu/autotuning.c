#include "runtime/cpu/autotuning.h"

#include "ir/os/clock.h"
#include "ir/support/sizes.h"

enum {
    RIVAL_AFTER_NS = 100000000,
    PROBE_NS = 8000,       /* long beside reading the clock */
    PROBE_ITERATIONS = 64, /* a whole number of vectors at any width */
    FEWEST_PIECES = 8,
    LANDSLIDE = 3 /* a challenger this much slower waits this many times longer */
};

/* Of the incumbent's time, so that noise alone does not make them change places. */
#define WINNING_SHARE 0.85

bool contest_wants_rival(Contest *contest)
{
    if (contest->sought_rival || contest->busy_ns < RIVAL_AFTER_NS)
        return false;
    return contest->sought_rival = true;
}

bool contest_begin_trial(Contest *contest, CodegenEntry *incumbent, uint64_t count, uint64_t grain,
                         double iteration_ns, Trial *trial)
{
    if (!contest->challenger || count / grain < FEWEST_PIECES ||
        iteration_ns * (double)grain < PROBE_NS || contest->launches++ < contest->next_trial)
        return false;
    *trial = (Trial){.entries = {incumbent, contest->challenger},
                     .grain = grain,
                     .probe_count =
                         size_round_up(1 + (uint64_t)(PROBE_NS / iteration_ns), PROBE_ITERATIONS)};
    return true;
}

/* In the order 0 1 1 0 1 0 0 1, which shares out both a trend and a period of the data. The
 * thread's own clock leaves out the time for which it lost its core. */
Probe contest_begin_probe(const Trial *trial, uint64_t begin, uint64_t count)
{
    unsigned side = __builtin_parityll(begin / trial->grain);
    return (Probe){trial->entries[side], size_min(count, trial->probe_count), clock_thread_ns(),
                   side};
}

void contest_end_probe(Trial *trial, const Probe *probe)
{
    trial->spent_ns[probe->side] += clock_thread_ns() - probe->start_ns;
    trial->iterations[probe->side] += probe->count;
}

CodegenEntry *contest_end_trial(Contest *contest, const Trial *trial)
{
    double incumbent_ns = (double)trial->spent_ns[0] / (double)trial->iterations[0];
    double challenger_ns = (double)trial->spent_ns[1] / (double)trial->iterations[1];
    bool is_won = challenger_ns < WINNING_SHARE * incumbent_ns;
    contest->challenger = trial->entries[!is_won];
    contest->next_trial =
        2 * contest->launches * (challenger_ns > LANDSLIDE * incumbent_ns ? LANDSLIDE : 1);
    return trial->entries[is_won];
}
