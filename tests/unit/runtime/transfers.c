/* The bytes that move to and from a device with memory of its own. */
#include "runtime/device.h"
#include "tests/unit/runtime/kernels.h"

#include <stdlib.h>

enum { COUNT = 100000, BYTES = COUNT * sizeof(int32_t) };

static void expect_bytes(uint64_t uploaded, uint64_t downloaded)
{
    cr_assert(rig.run.uploaded_bytes == uploaded && rig.run.downloaded_bytes == downloaded,
              "moved %lu up and %lu down, not %lu and %lu", rig.run.uploaded_bytes,
              rig.run.downloaded_bytes, uploaded, downloaded);
}

static void reopen_with_limit(const char *limit_bytes)
{
    rig_close();
    setenv("CILGPU_MEMORY_LIMIT", limit_bytes, 1);
    rig_open(rig.target);
}

static void axpy_sends_two_arrays_and_fetches_one(void)
{
    rig_load(AXPY);
    int32_t *y = rig_numbers(COUNT, 0);
    RuntimeArgument arguments[] = {ARRAY(rig_numbers(COUNT, 0), COUNT), ARRAY(y, COUNT), scalar(2)};
    rig_run(arguments, 0, COUNT);
    expect_bytes(2 * BYTES, BYTES);
    cr_assert(rig.run.compile_ns && rig.run.upload_ns && rig.run.kernel_ns && rig.run.download_ns);

    rig_run(arguments, COUNT / 2, COUNT / 100);
    expect_bytes(2 * BYTES / 100, BYTES / 100);
    expect_series(y, COUNT / 2, 0, 3);
    expect_series(y + (COUNT / 2), COUNT / 100, COUNT / 2 * 5, 5);
    cr_assert_eq(rig.run.compile_ns, 0);
}
ON_COPYING_DEVICES(transfers, axpy_sends_two_arrays_and_fetches_one)

static void an_overwritten_output_is_not_sent(void)
{
    rig_load(INCREMENT);
    int32_t *y = rig_numbers(COUNT, -5);
    rig_run((RuntimeArgument[]){ARRAY(rig_numbers(COUNT, 0), COUNT), ARRAY(y, COUNT)}, 0, COUNT);
    expect_bytes(BYTES, BYTES);
    rig_run((RuntimeArgument[]){ARRAY(y, COUNT), ARRAY(y, COUNT)}, 0, COUNT);
    expect_bytes(BYTES, BYTES);
    expect_series(y, COUNT, 2, 1);
}
ON_COPYING_DEVICES(transfers, an_overwritten_output_is_not_sent)

static void a_conditional_write_keeps_the_rest(void)
{
    rig_load(KEEP_ODD);
    int32_t *y = rig_numbers(COUNT, 1000);
    rig_run((RuntimeArgument[]){ARRAY(rig_numbers(COUNT, 0), COUNT), ARRAY(y, COUNT)}, 0, COUNT);
    expect_bytes(2 * BYTES, BYTES);
    for (size_t index = 1; index < COUNT; index += 2)
        y[index] += 1000;
    expect_series(y, COUNT, 1000, 1);
}
ON_COPYING_DEVICES(transfers, a_conditional_write_keeps_the_rest)

static void a_large_loop_overlaps_its_chunks(void)
{
    enum { LARGE = 3000001 };
    rig_load(AXPY);
    int32_t *y = rig_numbers(LARGE, 1);
    rig_run((RuntimeArgument[]){ARRAY(rig_numbers(LARGE, 0), LARGE), ARRAY(y, LARGE), scalar(2)}, 0,
            LARGE);
    expect_series(y, LARGE, 1, 3);
    expect_bytes(LARGE * sizeof *y * 2, LARGE * sizeof *y);
    cr_assert_geq(rig.run.launches, QUEUE_COUNT);
    if (rig.driver)
        cr_assert_eq(rig.driver->most_busy_streams, QUEUE_COUNT);
}
ON_COPYING_DEVICES(transfers, a_large_loop_overlaps_its_chunks)

static void data_may_be_four_times_the_memory(void)
{
    enum { LARGE = 1 << 20U, BINS = 1 << 15U };
    reopen_with_limit("2097152");
    int32_t *x = rig_numbers(LARGE, 0);
    int32_t *y = rig_numbers(LARGE, 1);
    rig_load(AXPY);
    rig_run((RuntimeArgument[]){ARRAY(x, LARGE), ARRAY(y, LARGE), scalar(2)}, 0, LARGE);
    expect_series(y, LARGE, 1, 3);
    expect_bytes(LARGE * sizeof *y * 2, LARGE * sizeof *y);

    rig_load(STRIDED);
    rig_run((RuntimeArgument[]){ARRAY(x, LARGE), ARRAY(y, LARGE), scalar(1), scalar(0), scalar(-1),
                                scalar(LARGE - 1)},
            0, LARGE);
    expect_series(y, LARGE, LARGE, -1);

    /* Every chunk touches the bins, so they stay on the device. */
    rig_load(HISTOGRAM);
    int32_t *bins = rig_numbers(BINS, 0);
    rig_run((RuntimeArgument[]){ARRAY(x, LARGE), ARRAY(bins, BINS), scalar(BINS - 1)}, 0, LARGE);
    expect_series(bins, BINS, LARGE / BINS, 1);
    expect_bytes((LARGE + BINS) * sizeof *x, BINS * sizeof *x);
}
ON_COPYING_DEVICES(transfers, data_may_be_four_times_the_memory)

static void what_a_checked_loop_writes_must_fit(void)
{
    enum { LARGE = 1 << 20U };
    for (int fits = 0; fits <= 1; fits++) {
        reopen_with_limit(fits ? "6000000" : "4000000");
        rig_load(CAUTIOUS_SCATTER);
        int32_t *y = rig_numbers(LARGE, 1);
        RuntimeArgument arguments[] = {ARRAY(rig_numbers(LARGE, 0), LARGE), ARRAY(y, LARGE)};
        cr_assert_eq(rig_try(arguments, 0, LARGE), fits);
        if (!fits)
            expect_failure(DIAG_OUT_OF_MEMORY, "has room for");
        expect_series(y, LARGE, !fits, 1);
        rig_run((RuntimeArgument[]){ARRAY(rig_numbers(100, 0), 100), ARRAY(y, 100)}, 0, 100);
        expect_series(y, 100, 0, 1);
    }
}
ON_COPYING_DEVICES(transfers, what_a_checked_loop_writes_must_fit)

/* clang-format off */
/* if (x[i] < 0) throw; y[i] += x[i] */
#define CHECKED_ADD KERNEL_OVER_X_Y("checked add", "", \
    AT("x", "iteration") AT("y", "iteration") \
    "%left:i32 = load[4] %x\n" \
    "%right:i32 = load[4] %y\n" \
    "%sum:i32 = add %left, %right\n" \
    "%is_valid:bool = sle 0:i32, %sum\n" \
    "check[!x] %is_valid, %left, $x_length\n" \
    "store[4] %y, %sum\n")
/* clang-format on */

static void a_checked_loop_overlaps_its_uploads_and_stops_early(void)
{
    enum { LARGE = 4000001 };
    rig_load(CHECKED_ADD);
    int32_t *x = rig_numbers(LARGE, 0), *y = rig_numbers(LARGE, 1);
    RuntimeArgument arguments[] = {ARRAY(x, LARGE), ARRAY(y, LARGE)};
    x[5] = -100;
    cr_assert_not(rig_try(arguments, 0, LARGE));
    cr_assert(rig.diag.index == -100 && rig.run.launches == QUEUE_COUNT, "%s", rig.diag.message);
    cr_assert(!rig.driver || rig.driver->most_busy_streams == QUEUE_COUNT);
    x[5] = 5;
    cr_assert_not(rig_try(arguments, 0, LARGE + 1));
    expect_series(y, LARGE, 1, 1);
    rig_run(arguments, 0, LARGE);
    expect_series(y, LARGE, 1, 2);
    expect_bytes(LARGE * sizeof *y * 2, LARGE * sizeof *y);
    cr_assert(rig.run.launches > QUEUE_COUNT && !rig.run.guard_held);
}
ON_COPYING_DEVICES(transfers, a_checked_loop_overlaps_its_uploads_and_stops_early)

static size_t staging_bytes(void)
{
    size_t size_bytes = 0;
    for (uint32_t index = 0; index < QUEUE_COUNT; index++)
        size_bytes += rig.device->queues[index].staging.size_bytes;
    return size_bytes;
}

static void pinned_arrays_move_without_staging(void)
{
    enum { LARGE = 2500001 };
    int32_t *x = rig_numbers(LARGE, 0), *y = rig_numbers(LARGE, 1);
    RuntimeStorages both = {(RuntimeStorage[]){{x, LARGE * sizeof *x}, {y, LARGE * sizeof *y}}, 2};
    if (rig.driver)
        rig.driver->devices = 2;
    RuntimeDevice *other = runtime_open(rig.device->info.backend, rig.driver != NULL, &rig.diag);
    cr_assert(runtime_pin(other, both, &rig.diag) && runtime_pin(rig.device, both, &rig.diag) &&
                  runtime_pin(rig.device, both, &rig.diag),
              "%s", rig.diag.message);
    runtime_close(other);
    runtime_unpin(rig.device, both);
    rig_load(AXPY);
    RuntimeArgument arguments[] = {ARRAY(x, LARGE), ARRAY(y, LARGE), scalar(2)};
    rig_run(arguments, 0, LARGE);
    cr_assert_geq(rig.run.launches, QUEUE_COUNT);
    expect_series(y, LARGE, 1, 3);

    /* The host may change a pinned input as soon as the call returns, so rig_run finds it done. */
    cr_assert(runtime_keep(rig.device, both, &rig.diag));
    rig_run(arguments, 0, COUNT);
    cr_assert(runtime_fetch(rig.device, both, &rig.diag));
    runtime_stop_keeping(rig.device, both);
    expect_series(y, COUNT, 1, 5);
    cr_assert_leq(staging_bytes(), QUEUE_COUNT * (size_t)PLAN_LARGE_BYTES);

    runtime_unpin(rig.device, both);
    rig_run(arguments, 0, COUNT);
    expect_series(y, COUNT, 1, 7);
    cr_assert_gt(staging_bytes(), 2 * (size_t)BYTES);
}
ON_COPYING_DEVICES(transfers, pinned_arrays_move_without_staging)

static void shared_memory_is_copied_only_to_undo(void)
{
    if (!rig.device->traits.shares_host_memory)
        cr_skip_test("the OpenCL device has memory of its own");
    int32_t *x = rig_numbers(COUNT, 0);
    int32_t *y = rig_numbers(COUNT, 0);
    rig_load(AXPY);
    rig_run((RuntimeArgument[]){ARRAY(x, COUNT), ARRAY(y, COUNT), scalar(2)}, 0, COUNT);
    expect_bytes(0, 0);
    expect_series(y, COUNT, 0, 3);
    rig_load(CAUTIOUS_SCATTER);
    rig_run((RuntimeArgument[]){ARRAY(x, COUNT), ARRAY(y, COUNT)}, 0, COUNT);
    expect_bytes(BYTES, BYTES);
}
ON_TARGET(transfers, shared_memory_is_copied_only_to_undo, opencl_sharing, ON_OPENCL_SHARING)

static void neighbours_on_one_page_share_a_buffer(void)
{
    if (!rig.device->traits.shares_host_memory)
        cr_skip_test("the OpenCL device has memory of its own");
    int32_t *all = rig_numbers((2 * (size_t)COUNT) + 2, 0);
    int32_t *x = all + 1;
    int32_t *y = x + COUNT;
    rig_load(INCREMENT);
    rig_run((RuntimeArgument[]){ARRAY(x, COUNT), ARRAY(y, COUNT)}, 0, COUNT);
    expect_bytes(0, 0);
    expect_series(all, COUNT + 1, 0, 1);
    expect_series(y, COUNT, 2, 1);
    cr_assert_eq(y[COUNT], (2 * COUNT) + 1);

    /* Each would fit a buffer, but their pages together do not. */
    rig.device->traits.allocation_bytes = BYTES + (BYTES / 2);
    rig_run((RuntimeArgument[]){ARRAY(y, COUNT), ARRAY(x, COUNT)}, 0, COUNT);
    expect_bytes(BYTES, BYTES);
    expect_series(x, COUNT, 3, 1);
}
ON_TARGET(transfers, neighbours_on_one_page_share_a_buffer, opencl_sharing, ON_OPENCL_SHARING)

static void only_what_might_be_written_is_saved(void)
{
    int32_t *x = rig_numbers(COUNT, 0);
    int32_t *y = rig_numbers(COUNT, 0);
    RuntimeArgument arguments[] = {ARRAY(x, COUNT - 1), ARRAY(y, COUNT), scalar(2)};
    rig_load(AXPY);
    rig_run(arguments, 0, COUNT - 1);
    cr_assert_eq(rig.run.saved_bytes, 0);
    cr_assert_not(rig_try(arguments, COUNT - 1000, 1000));
    cr_assert(rig.run.saved_bytes >= 999 * sizeof *y && rig.run.saved_bytes <= 1000 * sizeof *y);
    expect_series(y, COUNT - 1, 0, 3);
}
ON_TARGET(transfers, only_what_might_be_written_is_saved, cpu, ON_CPU)

enum { WIDE = 9000000 };

static void a_sparse_update_saves_little(void)
{
    int32_t x[] = {WIDE - 1, 0, WIDE};
    int32_t *y = rig_numbers(WIDE, 0);
    rig_load(HISTOGRAM);
    RuntimeArgument arguments[] = {ARRAY(x, 3), ARRAY(y, WIDE), scalar(-1)};
    cr_assert_not(rig_try(arguments, 0, 3));
    expect_failure(DIAG_FAULT, "9000000");
    cr_assert_leq(rig.run.saved_bytes, (uint64_t)2 * IR_CACHE_LINE_BYTES);
    expect_series(y, WIDE, 0, 1);

    rig_load(HISTOGRAM);
    rig_run(arguments, 0, 2);
    cr_assert(rig.run.saved_bytes == 0 && y[0] == 1 && y[WIDE - 1] == WIDE);
}
ON_TARGET(transfers, a_sparse_update_saves_little, cpu, ON_CPU)

/* The kernel writes -1 to what is then its index, so only the write makes it fault. */
static void expect_undone_after_write(const char *text, bool aliases)
{
    int32_t *y = rig_numbers(WIDE, 0);
    rig_load(text);
    cr_assert_not(rig_try(
        (RuntimeArgument[]){ARRAY(aliases ? y : rig_numbers(1, 0), 1), ARRAY(y, WIDE)}, 0, 1));
    expect_failure(DIAG_FAULT, "-1");
    cr_assert_leq(rig.run.saved_bytes, (uint64_t)2 * IR_CACHE_LINE_BYTES);
    expect_series(y, WIDE, 0, 1);
}

/* clang-format off */
#define WRITE_THEN_INDEX(written) KERNEL_OVER_X_Y("write, then index", "", \
    "store[4] $" written ", -1:i32\n" \
    AT("x", "iteration") \
    "%index:i32 = load[4] %x\n" \
    AT("y", "%index") \
    "store[4] %y, 7:i32\n")
/* clang-format on */

static void a_loop_that_reads_its_writes_is_undone(void)
{
    expect_undone_after_write(WRITE_THEN_INDEX("x"), false);
    expect_undone_after_write(WRITE_THEN_INDEX("y"), true);
}
ON_TARGET(transfers, a_loop_that_reads_its_writes_is_undone, cpu, ON_CPU)

static void an_index_from_inexact_math_is_undone(void)
{
    /* clang-format off */
    expect_undone_after_write(KERNEL_OVER_X_Y("inexact index", "",
        AT("x", "iteration")
        "%angle:f32 = load[4] %x\n"
        "%cosine:f32 = math[cos] %angle\n"
        "%one:i32 = ftosi %cosine\n"
        "%index:i32 = sub 0:i32, %one\n"
        AT("y", "%index")
        "store[4] %y, 7:i32\n"), false);
    /* clang-format on */
}
ON_TARGET(transfers, an_index_from_inexact_math_is_undone, cpu, ON_CPU)
