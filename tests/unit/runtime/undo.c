/* On the CPU, a loop that faults leaves its arrays as they were, whichever way it is undone. For a
 * long run of the random kernels, set CILGPU_TEST_SEEDS to FIRST:COUNT. */
#include "runtime/kernel/program.h"
#include "tests/unit/codegen/kernel.h"
#include "tests/unit/codegen/lane_kernel.h"
#include "tests/unit/failing_allocator.h"
#include "tests/unit/runtime/kernels.h"

#include <stdlib.h>
#include <string.h>

enum { KERNELS = 28, LAUNCHES = 30, COUNT_LIMIT = 300, SKEW_BYTES = 64 };

typedef struct Memory {
    int32_t bins[LANE_BIN_COUNT];
    uint8_t outputs[LANE_OUTPUT_COUNT][(COUNT_LIMIT * LANE_RECORD_BYTES) + SKEW_BYTES];
} Memory;

static uint8_t input[LANE_INPUT_BYTES];
static Memory initial, expected, actual;
static unsigned logged_count;

static void open_with_lanes(const char *lanes)
{
    setenv("CILGPU_SIMD_LANES", lanes, 1);
    rig_open(ON_CPU);
}

static void fill_at_random(void *bytes, size_t size_bytes, uint64_t *state)
{
    for (size_t at = 0; at < size_bytes; at++)
        ((uint8_t *)bytes)[at] = (uint8_t)next_random(state);
}

static void choose_arguments(RuntimeArgument *arguments, uint64_t *state)
{
    static const int32_t firsts[] = {0, 5, -70, 800, 900, INT32_MIN, INT32_MAX - COUNT_LIMIT};
    static const int32_t scalars[] = {1, 2, 5, 16, 33, 64, 100, 200, -2, -50, INT32_MAX, INT32_MIN};
    arguments[LANE_INPUT] = (RuntimeArgument){.storage = {input, sizeof input}};
    arguments[LANE_BINS] = array(actual.bins, LANE_BIN_COUNT);
    arguments[LANE_FIRST] = scalar(firsts[next_random(state) % COUNT_OF(firsts)]);
    arguments[LANE_LENGTH] = scalar(1 + (int64_t)(next_random(state) % COUNT_LIMIT));
    for (size_t index = 0; index < LANE_SCALAR_COUNT; index++)
        arguments[LANE_SCALARS + index] = scalar(scalars[next_random(state) % COUNT_OF(scalars)]);
    for (size_t index = 0; index < LANE_OUTPUT_COUNT; index++)
        arguments[LANE_OUTPUTS + index] =
            (RuntimeArgument){.storage = {actual.outputs[index] + (next_random(state) % SKEW_BYTES),
                                          sizeof actual.outputs[index] - SKEW_BYTES}};
}

/* Sets `expected`, and says whether the loop succeeds. */
static bool foretell(TestKernel plain, const RuntimeArgument *arguments)
{
    uint64_t block[LANE_PARAMETER_COUNT];
    for (size_t index = 0; index < LANE_PARAMETER_COUNT; index++)
        block[index] = arguments[index].storage.address
                           ? (uintptr_t)arguments[index].storage.address
                           : (uint64_t)arguments[index].low;
    actual = initial;
    bool succeeds =
        !run_kernel(plain, arguments[LANE_FIRST].low, arguments[LANE_LENGTH].low, block).fault;
    expected = succeeds ? actual : initial;
    actual = initial;
    return succeeds;
}

static void try_kernel(uint64_t seed)
{
    static const char *const widths[] = {"4", "8", "16", "32", "64", "0", "1"};
    open_with_lanes(widths[seed % COUNT_OF(widths)]);
    rig.module = lane_kernel(seed);
    rig.program = runtime_program_create(rig.device, rig.module, false, &rig.diag);
    cr_assert_not_null(rig.program, "%s", rig.diag.message);
    TestKernel plain = load_plain_kernel(rig.module);
    uint64_t state = seed;
    for (int turn = 0; turn < LAUNCHES; turn++) {
        RuntimeArgument arguments[LANE_PARAMETER_COUNT];
        choose_arguments(arguments, &state);
        bool succeeds = foretell(plain, arguments);
        rig.program->last_logged_bytes = turn % 2 ? UINT64_MAX : 0; /* both sizes of block */
        if (rig_try(arguments, arguments[LANE_FIRST].low, arguments[LANE_LENGTH].low) != succeeds ||
            (!succeeds && rig.diag.code != DIAG_FAULT) ||
            memcmp(&expected, &actual, sizeof actual) != 0)
            cr_assert_fail("seed %lu, launch %d", seed, turn);
    }
    logged_count += rig.program->logged != 0;
    codegen_unload(plain.loaded);
    rig_close();
}

Test(undo, random_kernels_succeed_or_change_nothing)
{
    uint64_t state = 0;
    fill_at_random(input, sizeof input, &state);
    fill_at_random(&initial, sizeof initial, &state);
    SeedRange seeds = test_seeds(KERNELS);
    for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++)
        try_kernel(seed);
    cr_assert(logged_count);
}

/* if (Interlocked.Add(ref y[0], 1) > 1) { Interlocked.Add(ref y[x[i]], 1); throw; } */
/* clang-format off */
#define COUNT_AND_THROW KERNEL_OVER_X_Y("count and throw", "", \
    AT("x", "iteration") \
    "%index:i32 = load[4] %x\n" \
    AT("y", "%index") \
    "%first:i32 = atomic[add] $y, 1:i32\n" \
    "%bad:bool = slt 0:i32, %first\n" \
    "branch %bad, fail, done\n" \
    "fail:\n" \
    "%second:i32 = atomic[add] %y, 1:i32\n" \
    "fault[!y] 0:i32, 0:i32\n" \
    "done:\n")
/* clang-format on */

/* Lane 0 must not fault before the others have saved what they write. */
Test(undo, the_last_write_before_a_throw_is_undone_in_every_lane, .fini = rig_close)
{
    enum { COUNT = 4096 };
    open_with_lanes("8");
    rig_load(COUNT_AND_THROW);
    int32_t *y = rig_numbers(COUNT, 7);
    int32_t *x = rig_numbers(COUNT, 0);
    cr_assert_not(rig_try((RuntimeArgument[]){ARRAY(x, COUNT), ARRAY(y, COUNT)}, 0, COUNT));
    expect_failure(DIAG_FAULT, "");
    expect_series(y, COUNT, 7, 1);
}

static void running_out_of_memory_in_mid_loop_changes_nothing(void)
{
    enum { COUNT = 1 << 20, FEW = 1 << 14 };
    int32_t *y = rig_numbers(COUNT, 7);
    RuntimeArgument arguments[] = {ARRAY(rig_numbers(COUNT, 0), COUNT), ARRAY(y, COUNT)};
    rig_load(CAUTIOUS_SCATTER);
    y[FEW] = -1;
    cr_assert_not(rig_try(arguments, 0, FEW + 1));
    y[FEW] = FEW + 7;
    allocator_outage = (Outage){.start = 1, .lasts = true};
    cr_assert_not(rig_try(arguments, 0, COUNT));
    allocator_outage.start = 0;
    expect_failure(DIAG_OUT_OF_MEMORY, "undo the loop");
    cr_assert_gt(rig.run.saved_bytes, 0);
    expect_series(y, COUNT, 7, 1);
    rig_run(arguments, 0, COUNT);
    expect_series(y, COUNT, 0, 1);
}
ON_TARGET(undo, running_out_of_memory_in_mid_loop_changes_nothing, cpu, ON_CPU)
