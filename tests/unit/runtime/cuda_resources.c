/* What a launch on CUDA takes of the card's memory and lanes, and of the host's processor. */
#include "ir/support/sizes.h"
#include "runtime/cuda/cuda_driver.h"
#include "runtime/device.h"
#include "tests/unit/runtime/kernels.h"

#include <string.h>

/* clang-format off */
/* y[i] = x[i], by way of a local array */
#define THROUGH_SLOT(bytes) KERNEL_OVER_X_Y("slot", "", \
    "%slot:ptr = slot[" #bytes "]\n" AT("x", "iteration") AT("y", "iteration") \
    "%value:i32 = load[4] %x\n" \
    "%index:i32 = and %value, 255:i32\n" \
    "%cell:ptr = element[4] %slot, %index\n" \
    "store[4] %cell, %value\n" \
    "%number:i32 = and iteration, 255:i32\n" \
    "%same:ptr = element[4] %slot, %number\n" \
    "%kept:i32 = load[4] %same\n" \
    "store[4] %y, %kept\n")

/* y[0]++, under the lock x[0] */
#define LOCK KERNEL_OVER_X_Y("lock", "", \
    AT("x", "0:i32") AT("y", "0:i32") "jump again\nagain:\n" \
    "%held:i32 = atomic[exchange] %x, 1:i32\n" \
    "%free:bool = eq %held, 0:i32\n" \
    "branch %free, inside, again\ninside:\n" \
    "%count:i32 = atomic[add] %y, 1:i32\n" \
    "%one:i32 = atomic[exchange] %x, 0:i32\n")

/* y[1] = x[2] + the next ticket, which Interlocked gives */
#define READ_THEN_WRITE KERNEL_OVER_X_Y("read then write", "parameter $next buffer\n", \
    AT("x", "2:i32") AT("y", "1:i32") \
    "%value:i32 = load[4] %x\n" \
    "fence\n%ticket:i32 = atomic[add] $next, 1:i32\nfence\n" \
    "%sum:i32 = add %value, %ticket\n" \
    "store[4] %y, %sum\n")
/* clang-format on */

static struct {
    uint64_t used_bytes;
    uint32_t block_threads;
    bool has_fence;
} seen;

static void observe(const SimulatorLaunch *launch)
{
    seen.used_bytes = rig.device->memory.used_bytes;
    seen.block_threads = launch->block[0];
    seen.has_fence = strstr(launch->ptx, "fence.") != NULL;
}

static void open_with(const char *kernel)
{
    rig_open(ON_SIMULATOR);
    rig.driver->observe_launch = observe;
    rig_load(kernel);
}

/* Gives y. The elements of x count up from zero. */
static int32_t *run(size_t length, int32_t first_of_y, int64_t count)
{
    int32_t *y = rig_numbers(length, first_of_y);
    rig_run((RuntimeArgument[]){ARRAY(rig_numbers(length, 0), length), ARRAY(y, length)}, 0, count);
    return y;
}

static void expect_copy(size_t count)
{
    expect_series(run(count, 7, (int64_t)count), count, 0, 1);
}

Test(cuda_resources, local_arrays_take_memory_only_for_the_threads_that_run)
{
    rig_load_simulator()->multiprocessors = 128;
    open_with(THROUGH_SLOT(64000));
    expect_copy(4);
    cr_assert_eq(rig.driver->reserved_bytes, 0);
    cr_assert_lt(seen.used_bytes, MIB(3));
    uint64_t allocations = rig.driver->allocations;
    expect_copy(4);
    cr_assert_eq(rig.driver->allocations, allocations);
    rig_close();
}

Test(cuda_resources, large_frames_are_freed_after_the_call)
{
    open_with(THROUGH_SLOT(64000));
    expect_copy(1000);
    cr_assert_gt(seen.used_bytes, MIB(60));
    cr_assert_lt(rig.device->memory.used_bytes + rig.device->memory.spare_bytes, MIB(1));
    rig_close();
}

Test(cuda_resources, fewer_threads_run_if_memory_is_short)
{
    open_with(THROUGH_SLOT(64000));
    rig.driver->free_bytes = MIB(5);
    expect_copy(1000);
    rig_close();
}

Test(cuda_resources, chunks_in_flight_have_frames_of_their_own)
{
    open_with(THROUGH_SLOT(2000));
    expect_copy(2000000);
    cr_assert_gt(rig.driver->most_busy_streams, 1);
    rig_close();
}

Test(cuda_resources, a_stack_that_the_driver_grew_is_set_back)
{
    static char spilling[] = ".version 8.0\n.target sm_90\n.address_size 64\n"
                             ".visible .entry " CODEGEN_ENTRY "(.param .u64 first)\n"
                             "{\n.local .align 4 .b8 spills[9000];\nret;\n}\n";
    open_with(INCREMENT);
    const Backend *backend = rig.device->backend;
    void *driver = rig.device->driver;
    Binding bindings[4] = {0};
    uint64_t stack_bytes = rig.driver->stack_bytes;
    cr_assert(backend->enter(driver, &rig.diag));
    KernelSource source = {
        rig.module, {(uint8_t *)spilling}, .options = rig.device->traits.options};
    DeviceLaunch launch = {backend->load(driver, &source, &rig.diag), 0, 1, .bindings = bindings};
    cr_assert(launch.kernel && backend->queue->launch(driver, 0, &launch, &rig.diag) &&
                  backend->queue->finish(driver, 0, &rig.diag),
              "%s", rig.diag.message);
    cr_assert_gt(rig.driver->reserved_bytes, 0);
    backend->unload(driver, launch.kernel);
    backend->leave(driver);
    cr_assert_eq(rig.driver->reserved_bytes, 0);
    cr_assert_eq(rig.driver->stack_bytes, stack_bytes);
    rig_close();
}

static CudaResult stay_busy(CudaStream stream)
{
    (void)stream;
    return CUDA_NOT_READY;
}

Test(cuda_resources, a_long_wait_sleeps_and_a_short_one_does_not)
{
    open_with(INCREMENT);
    cuda.query = cuda.synchronise; /* done when first asked */
    expect_series(run(100, 7, 100), 100, 1, 1);
    cr_assert_eq(rig.driver->blocking_waits, 0);
    rig.driver->spinning_waits = 0;
    cuda.query = stay_busy;
    expect_series(run(100, 7, 100), 100, 1, 1);
    cr_assert_eq(rig.driver->blocking_waits, 1);
    cr_assert_eq(rig.driver->spinning_waits, 0);
    cr_assert_eq(rig.driver->context_flags, 0);
    rig_close();
}

Test(cuda_resources, every_error_that_needs_a_restart_says_so)
{
    open_with(INCREMENT);
    static const CudaResult results[] = {226, 700, 702, 714, 715, 716,
                                         717, 718, 719, 721, 810, 911};
    for (size_t index = 0; index < sizeof results / sizeof *results; index++) {
        cr_assert_not(cuda_check(results[index], "work", &rig.diag));
        expect_failure(DIAG_DEVICE, "the process must restart");
    }
    rig_close();
}

Test(cuda_resources, only_waiting_iterations_on_an_old_card_get_a_warp_each)
{
    static const struct {
        uint32_t sm;
        const char *kernel;
        bool runs_alone;
    } cases[] = {{61, LOCK, true}, {61, INCREMENT, false}, {70, LOCK, false}};
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        rig_load_simulator()->sm = cases[index].sm;
        open_with(cases[index].kernel);
        cr_assert_gt(run(40, 0, 40)[0], 0);
        cr_assert_eq(seen.block_threads == 1, cases[index].runs_alone);
        rig_close();
    }
}

Test(cuda_resources, only_a_call_whose_captures_overlap_pays_for_their_fence)
{
    open_with(READ_THEN_WRITE);
    int32_t *x = rig_numbers(3, 0), *next = rig_numbers(1, 5);
    rig_run((RuntimeArgument[]){ARRAY(x, 3), ARRAY(rig_numbers(3, 0), 3), array(next, 1)}, 0, 1);
    cr_assert_not(seen.has_fence);
    rig_run((RuntimeArgument[]){ARRAY(x, 3), ARRAY(x + 1, 2), array(next, 1)}, 0, 1);
    cr_assert(seen.has_fence);
    cr_assert_eq(x[2], 8);
    rig_close();
}

Test(cuda_resources, a_group_may_have_all_the_shared_memory_that_the_card_offers)
{
    static const uint32_t cards[][2] = {{61, 48}, {75, 64}, {90, 227}}; /* and KiB */
    for (size_t index = 0; index < sizeof cards / sizeof *cards; index++) {
        rig_load_simulator()->sm = cards[index][0];
        rig_open(ON_SIMULATOR);
        cr_assert_eq(rig.device->info.shared_bytes + IR_GROUP_RESERVED_BYTES, KIB(cards[index][1]));
        rig_close();
    }
}
