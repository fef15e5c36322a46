/* Launches that stay short on a GPU with a watchdog. */
#include "runtime/gpu/watchdog.h"
#include "tests/unit/runtime/kernels.h"

/* clang-format off */
/* do y[i]++; while (y[i] < x[i]) */
#define COUNT_UP KERNEL_OVER_X_Y("count up", "", \
    AT("x", "iteration") AT("y", "iteration") \
    "%value:i32 = load[4] %x\n" \
    "jump again\n" \
    "again:\n" \
    "%before:i32 = load[4] %y\n" \
    "%after:i32 = add %before, 1:i32\n" \
    "store[4] %y, %after\n" \
    "%more:bool = ult %after, %value\n" \
    "branch %more, again, done\n" \
    "done:\n")
/* clang-format on */

enum { COUNT = 100000, FIRST = 4 * 2048, MILLISECOND = 1000000 };

static uint64_t count_launches(bool has_watchdog, const char *kernel)
{
    rig_load_simulator()->watchdog_steps = has_watchdog ? UINT64_MAX : 0;
    rig_open(ON_SIMULATOR);
    rig_load(kernel);
    int32_t *y = rig_numbers(COUNT, 0);
    rig_run((RuntimeArgument[]){ARRAY(rig_numbers(COUNT, 0), COUNT), ARRAY(y, COUNT)}, 0, COUNT);
    expect_series(y, COUNT, 1, 1);
    rig_close();
    return rig.run.launches;
}

Test(watchdog, only_a_kernel_with_a_loop_is_split_and_only_under_a_watchdog)
{
    cr_assert_geq(count_launches(true, COUNT_UP), 3);
    cr_assert_eq(count_launches(true, INCREMENT), 1);
    cr_assert_eq(count_launches(false, COUNT_UP), 1);
}

Test(watchdog, launches_follow_the_time_of_the_last)
{
    rig_load_simulator()->watchdog_steps = UINT64_MAX;
    rig_open(ON_SIMULATOR);
    rig_load(COUNT_UP);
    cr_assert_eq(watchdog_first_count(rig.program, false), FIRST);
    cr_assert_eq(watchdog_next_count(FIRST, COUNT, 0), 8 * COUNT);
    cr_assert_eq(watchdog_next_count(FIRST, COUNT, 25 * MILLISECOND), 2 * COUNT);
    cr_assert_eq(watchdog_next_count(FIRST, COUNT, 200 * MILLISECOND), COUNT / 4);
    cr_assert_eq(watchdog_next_count(FIRST, COUNT, 2000 * MILLISECOND), FIRST);
    cr_assert_eq(watchdog_next_count(FIRST, 1 << 25, MILLISECOND), 1 << 26);
    rig_close();
}

static void a_slow_loop_stops_soon_after_a_fault(void)
{
    rig_load(COUNT_UP);
    size_t count = 4 * watchdog_first_count(rig.program, true);
    RuntimeBuffer *buffer = runtime_buffer_create(rig.device, count * sizeof(int32_t), &rig.diag);
    RuntimeArgument view = {.resident = buffer}, length = scalar((int64_t)count);
    int32_t *values = rig_numbers(count, 0);
    cr_assert_not(rig_try((RuntimeArgument[]){view, length, view, length}, -1, (int64_t)count));
    cr_assert(runtime_buffer_read(buffer, 0, values, count * sizeof(int32_t), &rig.diag));
    expect_series(values + (count / 4), count / 4 * 3, 0, 0);
    cr_assert_eq(values[0], 1);
    runtime_buffer_destroy(buffer);
}
ON_TARGET(watchdog, a_slow_loop_stops_soon_after_a_fault, opencl_copying, ON_OPENCL_COPYING)
ON_TARGET(watchdog, a_slow_loop_stops_soon_after_a_fault, cuda_simulated, ON_SIMULATOR)
