/* Grouped kernels below the C# API. For a long run, set CILGPU_TEST_SEEDS to FIRST:COUNT. */
#include "tests/unit/codegen/kernel.h"
#include "tests/unit/codegen/lane_kernel.h"
#include "tests/unit/runtime/grouped_kernel.h"
#include "tests/unit/runtime/kernels.h"

#include <stdlib.h>
#include <string.h>

enum { CPU_KERNELS = 25, OPENCL_KERNELS = 8, LAUNCHES = 6, GROUPS = 3, MOST_ITEMS = 40 };

typedef struct Memory {
    uint8_t input[LANE_INPUT_BYTES];
    int32_t bins[LANE_BIN_COUNT];
    uint8_t outputs[LANE_OUTPUT_COUNT][GROUPS * MOST_ITEMS * LANE_RECORD_BYTES];
} Memory;

static bool run(RuntimeProgram *program, uint64_t state, uint32_t size, Memory *memory)
{
    static const int32_t scalars[] = {1, 2, 5, 16, 33, 64, 127, 200, -2, INT32_MAX};
    for (size_t index = 0; index < sizeof *memory; index++)
        ((uint8_t *)memory)[index] = (uint8_t)next_random(&state);
    int64_t first = (int64_t)(next_random(&state) % 3 * 4 * size);
    int64_t count = (int64_t)GROUPS * size;
    RuntimeArgument arguments[LANE_PARAMETER_COUNT] = {
        [LANE_INPUT] = {.storage = {memory->input, sizeof memory->input}},
        [LANE_BINS] = array(memory->bins, LANE_BIN_COUNT),
        [LANE_FIRST] = scalar(first),
        [LANE_LENGTH] = scalar(count)};
    for (size_t index = 0; index < LANE_SCALAR_COUNT; index++)
        arguments[LANE_SCALARS + index] = scalar(scalars[next_random(&state) % COUNT_OF(scalars)]);
    for (size_t index = 0; index < LANE_OUTPUT_COUNT; index++)
        arguments[LANE_OUTPUTS + index].storage =
            (RuntimeStorage){memory->outputs[index], sizeof memory->outputs[index]};
    bool ran = runtime_launch(program, arguments, first, count, &rig.diag);
    cr_assert(ran || rig.diag.code == DIAG_FAULT, "%s", rig.diag.message);
    return ran;
}

static void try_seed(RuntimeDevice *processor, uint64_t seed)
{
    static Memory expected;
    static Memory actual;
    uint32_t size = 1 + (uint32_t)(seed * 7 % MOST_ITEMS);
    IrModule *plain = lane_kernel(seed);
    IrModule *grouped = grouped_kernel(seed, size);
    RuntimeProgram *oracle = runtime_program_create(processor, plain, false, &rig.diag);
    RuntimeProgram *program = runtime_program_create(rig.device, grouped, false, &rig.diag);
    cr_assert(oracle && program, "%s", rig.diag.message);
    for (uint64_t turn = 0; turn < LAUNCHES; turn++) {
        bool should_run = run(oracle, seed + turn, size, &expected);
        cr_assert(run(program, seed + turn, size, &actual) == should_run &&
                      memcmp(&expected, &actual, sizeof actual) == 0,
                  "seed %lu, launch %lu", seed, turn);
    }
    runtime_program_destroy(program);
    runtime_program_destroy(oracle);
    ir_module_destroy(grouped);
    ir_module_destroy(plain);
}

static void waiting_anywhere_changes_nothing(void)
{
    SeedRange seeds = test_seeds(rig.target == ON_CPU ? CPU_KERNELS : OPENCL_KERNELS);
    RuntimeDevice *processor = runtime_open(RUNTIME_CPU, 0, &rig.diag);
    cr_assert_not_null(processor, "%s", rig.diag.message);
    for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++)
        try_seed(processor, seed);
    runtime_close(processor);
}

/* Not on CUDA, where the items of a group must wait at the same barrier. */
ON_TARGET(groups, waiting_anywhere_changes_nothing, cpu, ON_CPU)
ON_TARGET(groups, waiting_anywhere_changes_nothing, opencl, ON_OPENCL_COPYING)

Test(groups, old_geometries_make_room_for_new_ones, .timeout = 120)
{
    enum { GEOMETRIES = 66 };
    rig_open(ON_CPU);
    rig_load(REVERSAL);
    int32_t *data = rig_numbers(GEOMETRIES, 0);
    for (int32_t turn = 0; turn <= GEOMETRIES; turn++) {
        int32_t size = 1 + (turn % GEOMETRIES);
        rig_run((RuntimeArgument[]){array(data, GEOMETRIES), scalar(size)}, 0, size);
        cr_assert_gt(rig.run.compile_ns, 0);
        expect_series(data, size, size - 1, -1);
    }
    rig_run((RuntimeArgument[]){array(data, GEOMETRIES), scalar(GEOMETRIES)}, 0, GEOMETRIES);
    cr_assert_eq(rig.run.compile_ns, 0);
    rig_close();
}

/* The rig refuses a grid that does not just cover the items, or whose blocks are no groups. */
Test(groups, a_group_is_a_block_on_cuda)
{
    rig_open(ON_SIMULATOR);
    IrModule *module = rig_parse(REVERSAL);
    RuntimeProgram *program = runtime_program_create(rig.device, module, false, &rig.diag);
    int32_t *data = rig_numbers(3000, 0);
    RuntimeArgument arguments[] = {array(data, 3000), scalar(1000)};
    cr_assert(runtime_launch(program, arguments, 0, 3000, &rig.diag), "%s", rig.diag.message);
    for (int32_t first = 0; first < 3000; first += 1000)
        expect_series(data + first, 1000, first + 999, -1);
    arguments[1] = scalar(1500);
    cr_assert_not(runtime_launch(program, arguments, 0, 3000, &rig.diag));
    expect_failure(DIAG_ARGUMENT_RANGE, "limit of 1024");
    runtime_program_destroy(program);
    ir_module_destroy(module);
    rig_close();
}
