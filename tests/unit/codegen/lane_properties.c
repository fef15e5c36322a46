/* Random kernels do in lanes what they do one at a time. For a long run, set
 * CILGPU_TEST_SEEDS to FIRST:COUNT. */
#include "codegen/native/host_cpu.h"
#include "tests/unit/codegen/lane_kernel.h"
#include "tests/unit/codegen/simulated.h"

#include <string.h>

enum {
    KERNELS = 60,
    LAUNCHES = 40,
    COUNT_LIMIT = 300,
    OUTPUT_BYTES = COUNT_LIMIT * LANE_RECORD_BYTES
};

typedef struct Memory {
    int32_t bins[LANE_BIN_COUNT];
    uint8_t outputs[LANE_OUTPUT_COUNT][OUTPUT_BYTES + 64];
} Memory;

typedef struct Launch {
    uint64_t block[LANE_PARAMETER_COUNT];
    int64_t first, count, whole_count;
    size_t misalignment;
} Launch;

static Launch any_launch(uint64_t *state, const uint8_t *input)
{
    static const int32_t firsts[] = {
        0, 0, 0, 5, -70, -400, 400, 900, 3950, INT32_MIN, INT32_MAX - COUNT_LIMIT};
    static const int32_t scalars[] = {1,   2,   5,  16,  33,        63,        64, 100,
                                      127, 200, -2, -50, INT32_MAX, INT32_MIN, 0,  -1};
    Launch launch = {.block = {[LANE_INPUT] = (uintptr_t)input}};
    launch.first = firsts[next_random(state) % COUNT_OF(firsts)];
    launch.count = next_random(state) % 4 ? 1 + next_random(state) % COUNT_LIMIT : COUNT_LIMIT;
    launch.whole_count = next_random(state) % 2 ? launch.count : INT32_MAX;
    launch.misalignment = next_random(state) % 16 * 4;
    launch.block[LANE_FIRST] = launch.first;
    launch.block[LANE_LENGTH] = launch.count;
    for (size_t index = 0; index < LANE_SCALAR_COUNT; index++)
        launch.block[LANE_SCALARS + index] =
            scalars[next_random(state) %
                    (COUNT_OF(scalars) - (index == LANE_SCALAR_COUNT - 1 ? 0 : 2))];
    return launch;
}

static IrFaultRecord run(TestKernel kernel, Launch launch, Memory *memory)
{
    memset(memory, 0x5a, sizeof *memory);
    launch.block[LANE_BINS] = (uintptr_t)memory->bins;
    for (size_t index = 0; index < LANE_OUTPUT_COUNT; index++)
        launch.block[LANE_OUTPUTS + index] =
            (uintptr_t)(memory->outputs[index] + launch.misalignment);
    IrFaultRecord record = {0};
    kernel.entry(launch.first, launch.count, &record, launch.block, launch.whole_count);
    return record;
}

/* Lanes may meet another iteration's fault first, but it must be that iteration's own. */
static bool agree(TestKernel scalar, TestKernel vector, Launch launch)
{
    static Memory expected, actual;
    IrFaultRecord wanted = run(scalar, launch, &expected), got = run(vector, launch, &actual);
    if (!wanted.fault || !got.fault)
        return wanted.fault == got.fault && memcmp(&expected, &actual, sizeof actual) == 0;
    if (got.iteration < launch.first || got.iteration >= launch.first + launch.count)
        return false;
    launch.first = got.iteration;
    launch.count = 1;
    wanted = run(scalar, launch, &expected);
    return memcmp(&wanted, &got, sizeof got) == 0;
}

/* Of the kernels for which a width was named. */
static uint32_t asked_for_lanes, given_lanes;

/* A kernel that lanes cannot run is scalar without a word, and would be compared with itself. */
static void count_lanes(const IrModule *module, uint32_t lanes)
{
    Diag diag;
    IrSimdOptions options = {processor_host()->machine, lanes, .distinct = true};
    IrModule *scheduled = ir_simd_schedule(module, &options, &diag);
    cr_assert_not_null(scheduled, "%s", diag.message);
    asked_for_lanes++;
    given_lanes += scheduled->functions.items[1]->lanes > 1;
    ir_module_destroy(scheduled);
}

static void try_lanes(uint64_t seed, const uint8_t *input)
{
    static const uint32_t widths[] = {4, 8, 16, 32, 64, 0, 1};
    uint32_t lanes = widths[seed % COUNT_OF(widths)];
    IrModule *module = lane_kernel(seed);
    if (lanes > 1)
        count_lanes(module, lanes);
    TestKernel scalar = load_plain_kernel(module), vector = load_kernel(module, lanes);
    uint64_t state = seed;
    for (int turn = 0; turn < LAUNCHES; turn++)
        if (!agree(scalar, vector, any_launch(&state, input)))
            cr_assert_fail("seed %lu, launch %d, %u lanes", seed, turn, lanes);
    codegen_unload(vector.loaded);
    codegen_unload(scalar.loaded);
    ir_module_destroy(module);
}

static Simulated simulated;

static void run_simulated(int64_t first, int64_t count, IrFaultRecord *fault, const uint64_t *block,
                          int64_t whole_count)
{
    (void)whole_count;
    Reachable memory[2 + LANE_OUTPUT_COUNT + 1] = {
        {(void *)block[LANE_INPUT], LANE_INPUT_BYTES},
        {(void *)block[LANE_BINS], LANE_BIN_COUNT * sizeof(int32_t)}};
    for (size_t index = 0; index < LANE_OUTPUT_COUNT; index++)
        memory[2 + index] = (Reachable){(void *)block[LANE_OUTPUTS + index], OUTPUT_BYTES};
    *fault = simulated_run(&simulated, first, count, block, memory);
}

static void try_threads(uint64_t seed, const uint8_t *input)
{
    IrModule *module = lane_kernel(seed);
    TestKernel scalar = load_kernel(module, 1);
    simulated = simulated_load(module, 90, false);
    uint64_t state = seed;
    for (int turn = 0; turn < LAUNCHES / 4; turn++)
        if (!agree(scalar, (TestKernel){.entry = run_simulated}, any_launch(&state, input)))
            cr_assert_fail("seed %lu, launch %d", seed, turn);
    simulated_unload(&simulated);
    codegen_unload(scalar.loaded);
    ir_module_destroy(module);
}

static void try_seeds(void (*try_seed)(uint64_t seed, const uint8_t *input))
{
    SeedRange seeds = test_seeds(KERNELS);
    uint64_t state = 0;
    uint8_t *input = fenced_memory(LANE_INPUT_BYTES);
    for (size_t index = 0; index < LANE_INPUT_BYTES; index++)
        input[index] = (uint8_t)next_random(&state);
    for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++)
        try_seed(seed, input);
}

Test(lane_properties, random_kernels_agree_with_scalar_code)
{
    try_seeds(try_lanes);
    cr_assert_geq(given_lanes, asked_for_lanes * 9 / 10, "only %u of %u kernels were vectorised",
                  given_lanes, asked_for_lanes);
}

Test(lane_properties, the_code_for_cuda_agrees_too)
{
    try_seeds(try_threads);
}
