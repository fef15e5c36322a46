/* What a test may set in the simulator, and what it may read back. The library exports one
 * Simulator, whose settings start from the environment. docs/simulator.md describes them. */
#ifndef CILGPU_TESTS_PTXSIM_CONTROL_H
#define CILGPU_TESTS_PTXSIM_CONTROL_H

#include "tests/unit/outage.h"

#include <stddef.h>
#include <stdint.h>

#define SIMULATOR_SYMBOL "ptxsim"
#define SIMULATOR_REJECTION "the test rejects this module" /* the log under `rejects_modules` */
#define SIMULATOR_EXPORT __attribute__((visibility("default")))

#define SIMULATOR_SETTINGS(X) /* field, variable after PTXSIM_, default */ \
    X(sm, "SM", 90)                                                        \
    X(seed, "SEED", 1)                                                     \
    X(devices, "DEVICES", 1)                                               \
    X(multiprocessors, "MULTIPROCESSORS", 4)                               \
    X(memory_bytes, "MEMORY", UINT64_C(4) << 30)                           \
    X(free_bytes, "FREE_MEMORY", UINT64_MAX)                               \
    X(watchdog_steps, "WATCHDOG", 0)                                       \
    X(scatter_steps, "SCATTER", 20000)                                     \
    X(races, "RACES", 0)                                                   \
    X(early, "EARLY", 0)                                                   \
    X(go_on, "GO_ON", 0)                                                   \
    X(trace, "TRACE", 0)                                                   \
    X(counts, "COUNTS", 0)                                                 \
    X(totals, "TOTALS", 0)                                                 \
    X(failing_launch, "FAILING_LAUNCH", 0)                                 \
    X(failure, "FAILURE", 719)

enum { SIMULATOR_MESSAGE_BYTES = 1024 };

typedef struct SimulatorLaunch {
    const char *ptx;
    uint32_t grid[3], block[3], dynamic_shared_bytes;
    void **arguments;
} SimulatorLaunch;

/* The work of the launches that have run. Traffic is counted only under `counts` or `trace`. */
typedef struct SimulatorWork {
    uint64_t most_threads; /* of one launch */
    uint64_t blocks, sectors, global_bytes, global_atomics;
    uint64_t moved_bytes; /* between the host and the device */
} SimulatorWork;

#define SIMULATOR_AS_FIELD(field, variable, usual) uint64_t field;
typedef struct Simulator {
    /* Set by the test: */
    SIMULATOR_SETTINGS(SIMULATOR_AS_FIELD)
    /* The calls that give `failure`. One that frees or pops does its work all the same. */
    Outage outage;
    bool rejects_modules;
    void (*observe_launch)(const SimulatorLaunch *launch); /* as it is queued */

    /* Seen by the simulator: */
    char complaint[SIMULATOR_MESSAGE_BYTES]; /* the first broken rule, or empty */
    const char *warning; /* the first call that is allowed, but stalls or hides errors; or NULL */
    bool ending_failed;  /* the outage struck a call that frees or pops, which few callers check */
    uint64_t modules, allocations, copies, launches, instructions;
    uint64_t waits, spinning_waits, blocking_waits; /* the rest of the waits yield */
    uint64_t queries;                               /* of streams and events */
    SimulatorWork work;
    /* Retained contexts, streams, events, allocations and modules that no call has ended. */
    int live_objects;
    int pushed_contexts, queued_commands, most_queued_commands, most_busy_streams;
    uint32_t target; /* of the latest module: 90 for sm_90 */
    /* Of the context that changed last: */
    uint32_t context_flags;
    uint64_t stack_bytes;    /* of each thread */
    uint64_t reserved_bytes; /* for stacks, beyond what a new context has */
} Simulator;

SIMULATOR_EXPORT extern Simulator ptxsim;

/* For a caller in C#: tests/bench/Counts/Counts.cs has the same layout. */
typedef struct SimulatorCounts {
    SimulatorWork work;
    uint64_t launches, waits, instructions;
} SimulatorCounts;

/* Gives those counters, and sets them to zero. No other call may be in progress. */
SIMULATOR_EXPORT void ptxsim_take_counts(SimulatorCounts *counts);

#endif
