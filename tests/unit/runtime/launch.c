/* What a launch means, on every device. */
#include "tests/unit/runtime/kernels.h"

#include <stdlib.h>
#include <string.h>

static void runs_exactly_its_range(void)
{
    rig_load(AXPY);
    static const size_t counts[] = {1, 2, 63, 64, 65, 1000, 70001, 1500001, 1};
    for (size_t index = 0; index < sizeof counts / sizeof *counts; index++) {
        size_t count = counts[index];
        int32_t *x = rig_numbers(count + 5, 0);
        int32_t *y = rig_numbers(count + 5, 7);
        RuntimeArgument arguments[] = {ARRAY(x, count + 5), ARRAY(y, count + 5), scalar(-3)};
        rig_run(arguments, 3, (int64_t)count);
        expect_series(y, 3, 7, 1);
        expect_series(y + 3, count, 1, -2);
        expect_series(y + 3 + count, 2, 10 + (int32_t)count, 1);
        cr_assert(rig.run.guard_held && !*rig.run.guard_reason);
        cr_assert(!arguments[0].written && arguments[2].written);
    }
}
ON_EVERY_DEVICE(launch, runs_exactly_its_range)

static void a_fault_changes_nothing(void)
{
    enum { COUNT = 1200000 };
    rig_load(CAUTIOUS_SCATTER);
    int32_t *x = rig_numbers(COUNT, 0);
    int32_t *y = rig_numbers(COUNT, 9);
    RuntimeArgument arguments[] = {ARRAY(x, COUNT), ARRAY(y, COUNT)};
    x[COUNT - 1] = -77;
    cr_assert_not(rig_try(arguments, 0, COUNT));
    expect_failure(DIAG_FAULT, "-77");
    cr_assert_str_eq(rig.diag.exception, "System.IndexOutOfRangeException");
    expect_series(y, COUNT, 9, 1);

    x[COUNT - 1] = COUNT - 1;
    rig_run(arguments, 0, COUNT);
    expect_series(y, COUNT, 0, 1);
    cr_assert_not(rig.run.guard_held);
    cr_assert_str_eq(rig.run.guard_reason, "an index of y might be out of range");

    rig_load(AXPY);
    runtime_last_run(rig.device, &rig.run);
    cr_assert_str_eq(rig.run.guard_reason, "an index of y might be out of range");
}
ON_EVERY_DEVICE(launch, a_fault_changes_nothing)

static void empty_storages_only_fault(void)
{
    rig_load(INCREMENT);
    cr_assert_not(rig_try((RuntimeArgument[]){ARRAY(NULL, 0), ARRAY(NULL, 0)}, 0, 10));
    cr_assert_eq(rig.diag.code, DIAG_FAULT, "%s", rig.diag.message);
}
ON_EVERY_DEVICE(launch, empty_storages_only_fault)

static void one_array_twice_is_one_storage(void)
{
    rig_load(ALIASED);
    for (size_t count = 10; count <= 1000000; count *= 100) {
        int32_t *x = rig_numbers(count, 0);
        int32_t *y = rig_numbers(count, 0);
        rig_run((RuntimeArgument[]){ARRAY(x, count), ARRAY(y, count)}, 0, (int64_t)count);
        expect_series(x, count, 6, 0);
        expect_series(y, count, 0, 3);
        rig_run((RuntimeArgument[]){ARRAY(y, count), ARRAY(y, count)}, 0, (int64_t)count);
        expect_series(y, count, 16, 0);
    }
}
ON_EVERY_DEVICE(launch, one_array_twice_is_one_storage)

static void resident_buffers_stay_and_alias(void)
{
    enum { COUNT = 1300000, BYTES = COUNT * sizeof(int32_t) };
    int32_t *host = rig_numbers(COUNT, 1);
    RuntimeBuffer *buffer = runtime_buffer_create(rig.device, BYTES, &rig.diag);
    cr_assert(buffer && runtime_buffer_write(buffer, 0, host, BYTES, &rig.diag));
    RuntimeArgument view = {.resident = buffer};

    rig_load(AXPY);
    rig_run((RuntimeArgument[]){ARRAY(host, COUNT), view, scalar(COUNT), scalar(2)}, 0, COUNT);
    cr_assert_eq(rig.run.downloaded_bytes, 0);
    cr_assert(runtime_buffer_read(buffer, 4, host, BYTES - 4, &rig.diag));
    expect_series(host, COUNT - 1, 6, 3);

    rig_load(ALIASED);
    rig_run((RuntimeArgument[]){view, scalar(COUNT), view, scalar(COUNT)}, 0, COUNT);
    cr_assert(runtime_buffer_read(buffer, 0, host, BYTES, &rig.diag));
    expect_series(host, COUNT, 16, 0);
    cr_assert_not(runtime_buffer_read(buffer, 4, host, BYTES, &rig.diag));
    expect_failure(DIAG_ARGUMENT_RANGE, "do not fit");

    runtime_buffer_destroy(buffer);
    buffer = runtime_buffer_create(rig.device, BYTES, &rig.diag);
    cr_assert(buffer && runtime_buffer_read(buffer, 0, host, BYTES, &rig.diag));
    expect_series(host, COUNT, 0, 0);
    runtime_buffer_destroy(buffer);

    cr_assert_null(runtime_buffer_create(rig.device, SIZE_MAX - 1, &rig.diag));
    expect_failure(DIAG_OUT_OF_MEMORY, "has room for");
    buffer = runtime_buffer_create(rig.device, 0, &rig.diag);
    cr_assert(buffer && runtime_buffer_read(buffer, 0, NULL, 0, &rig.diag));
    runtime_buffer_destroy(buffer);
}
ON_EVERY_DEVICE(launch, resident_buffers_stay_and_alias)

/* Rows of three cells lie backwards in one heap, and each is shared by two iterations. */
static void rows_may_be_shared(void)
{
    enum { COUNT = 200000, HEAP = COUNT / 2 * 4 };
    rig_load(ADD_TO_ROWS);
    int32_t *heap = rig_numbers(HEAP, 0);
    int32_t *x = rig_numbers(COUNT, 0);
    int32_t *y = rig_numbers(COUNT, 0);
    int32_t *lengths = rig_numbers(COUNT, 0);
    void **rows = (void **)calloc(COUNT, sizeof *rows);
    for (size_t row = 0; row < COUNT; row++) {
        rows[row] = heap + HEAP - 4 - (row / 2 * 4);
        lengths[row] = 3;
        x[row] = 10;
    }
    RuntimeArgument table = {3, 3, {lengths, COUNT * sizeof *lengths}};
    RuntimeArgument arguments[] = {
        ARRAY(x, COUNT), ARRAY(y, COUNT), {.rows = {rows, lengths, COUNT, sizeof *heap, NULL}}, {0},
        table,           scalar(2)};
    rig_run(arguments, 0, COUNT);
    for (int32_t cell = 2; cell < HEAP; cell += 4)
        heap[cell] -= 20;
    expect_series(heap, HEAP, 0, 1);
    cr_assert(arguments[4].written);
    if (rig.driver)
        cr_assert_leq(rig.driver->copies, 10);

    rows[COUNT - 1] = NULL;
    lengths[COUNT - 1] = 0;
    arguments[6].low = 0;
    cr_assert_not(rig_try(arguments, 0, COUNT));
    expect_failure(DIAG_FAULT, "row");
    expect_series(heap, HEAP, 0, 1);
    free((void *)rows);
}
ON_EVERY_DEVICE(launch, rows_may_be_shared)

static void a_row_may_be_captured_alone_too(void)
{
    rig_load(ADD_TO_ROWS);
    int32_t x[2] = {21, 1};
    int32_t y[1] = {0};
    int32_t length = 2;
    void *row = x;
    RuntimeArgument arguments[] = {ARRAY(x, 2),
                                   ARRAY(y, 1),
                                   {.rows = {&row, &length, 1, sizeof *x, NULL}},
                                   {0},
                                   {2, 2, {&length, sizeof length}},
                                   scalar(0)};
    rig_run(arguments, 0, 1);
    cr_assert(x[0] == 42 && x[1] == 1 && y[0] == 42);
}
ON_EVERY_DEVICE(launch, a_row_may_be_captured_alone_too)

/* Slices of one heap: x takes even cells and y odd ones, so they interleave without a race. */
static void run_random_slices(unsigned *seed, int32_t *heap, int32_t *expected, int32_t cells)
{
    int32_t count = 1 + (rand_r(seed) % (rand_r(seed) % 2 ? 300 : cells / 8));
    RuntimeArgument arguments[8];
    int32_t first[2];
    int32_t step[2];
    for (int side = 0; side < 2; side++) {
        step[side] = (rand_r(seed) % 2 ? 2 : -2) * (1 + (rand_r(seed) % 2));
        int32_t length = ((count - 1) * abs(step[side])) + 1;
        int32_t lead = rand_r(seed) % 5;
        int32_t lowest = 4 + (rand_r(seed) % (cells - length - 8) / 2 * 2) + side;
        int32_t start = step[side] > 0 ? lead : lead + length - 1;
        first[side] = lowest - lead + start;
        arguments[2 * side] = array(heap + lowest - lead, (size_t)lead + (size_t)length);
        arguments[(2 * side) + 1] = scalar(lead + length);
        arguments[4 + (2 * side)] = scalar(step[side]);
        arguments[5 + (2 * side)] = scalar(start);
    }
    bool overruns = rand_r(seed) % 4 == 0;
    arguments[3] = scalar(arguments[3].low - overruns);
    cr_assert_eq(rig_try(arguments, 0, count), !overruns, "%s", rig.diag.message);
    for (int32_t index = 0; !overruns && index < count; index++)
        expected[first[1] + (index * step[1])] = expected[first[0] + (index * step[0])] + 1;
    cr_assert_eq(memcmp(heap, expected, (size_t)cells * sizeof *heap), 0);
}

static void random_slices_match_the_host(void)
{
    enum { CELLS = 400000 };
    rig_load(STRIDED);
    int32_t *heap = rig_numbers(CELLS, 0);
    int32_t *expected = rig_numbers(CELLS, 0);
    unsigned seed = 1;
    for (int round = 0; round < 200; round++)
        run_random_slices(&seed, heap, expected, CELLS);
}
ON_EVERY_DEVICE(launch, random_slices_match_the_host)

/* y[0] = 1 in the first iteration and y[x[0]] = 2 in the last, of a range that ends at the limit.
 */
static void a_long_loop_commits_once(void)
{
    const int64_t count = ((int64_t)1 << 26U) + 100;
    /* clang-format off */
    rig_load("module \"long\" i64\n" DECLARE_ARRAY("x") DECLARE_ARRAY("y")
             "parameter $first scalar i64\n" DECLARE_FAULT("y")
             "function @kernel {\n"
             "%is_first:bool = eq iteration, $first\n"
             "%is_last:bool = eq iteration, 9223372036854775807:i64\n"
             "%is_end:bool = or %is_first, %is_last\n"
             "branch %is_end, end, done\n"
             "end:\n"
             "%wanted:i32 = load[4] $x\n"
             "%index:i32 = select %is_first, 0:i32, %wanted\n"
             "%mark:i32 = select %is_first, 1:i32, 2:i32\n"
             AT("y", "%index")
             "store[4] %y, %mark\n"
             "jump done\n"
             "done:\nreturn\n}\n");
    /* clang-format on */
    int64_t first = INT64_MAX - count + 1;
    int32_t x[1] = {2};
    int32_t y[2] = {0};
    RuntimeArgument arguments[] = {ARRAY(x, 1), ARRAY(y, 2), scalar(first)};
    cr_assert_not(rig_try(arguments, first, count));
    expect_failure(DIAG_FAULT, "9223372036854775807");
    expect_series(y, 2, 0, 0);
    x[0] = 1;
    rig_run(arguments, first, count);
    expect_series(y, 2, 1, 1);
    cr_assert_eq(rig.run.launches, rig.target == ON_CPU ? 1 : 2);
}
ON_EVERY_DEVICE(launch, a_long_loop_commits_once)
