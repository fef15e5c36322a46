/* Each call to a driver fails in turn: alone, and then with every call after it. A step either
 * succeeds or says why not; after a lone failure it succeeds when repeated; nothing is leaked. */
#include "runtime/device.h"
#include "tests/unit/runtime/failing_opencl.h"
#include "tests/unit/runtime/kernels.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 20000, BYTES = COUNT * sizeof(int32_t), FEWEST_CALLS = 10 };

/* Each attempt on OpenCL builds a kernel, so only some of its calls start a lasting failure. */
enum { OPENCL_LASTING_STEP = 5 };

static Target target;
static Outage *outage;

static RuntimeBackend backend(void)
{
    return target == ON_DOUBLE ? RUNTIME_CUDA : RUNTIME_OPENCL;
}

static void choose(Target chosen)
{
    target = chosen;
    failing_opencl.interposes = true;
    if (target == ON_DOUBLE)
        rig_load_double()->failure = CUDA_OUT_OF_MEMORY;
    outage = target == ON_DOUBLE ? &rig.driver->outage : &failing_opencl.outage;
}

/* After a step failed: checks that the driver is blamed, and says whether to repeat the step. */
static bool should_repeat(void)
{
    static unsigned last_repeated;
    expect_failure(DIAG_OUT_OF_MEMORY, " could not ");
    if (outage->lasts)
        return false;
    cr_assert_neq(last_repeated, outage->start, "call %u failed for good", outage->start);
    last_repeated = outage->start;
    return true;
}

static bool open_device(void)
{
    while (!(rig.device = runtime_open(backend(), 0, &rig.diag)))
        if (!should_repeat())
            return false;
    return true;
}

/* y starts as 0, 1, 2... and ends as 1, 2, 3... */
static void increment(size_t count, bool commits_early)
{
    rig_load(INCREMENT);
    int32_t *y = rig_numbers(count, 0);
    RuntimeArgument arguments[] = {ARRAY(rig_numbers(count, 0), count), ARRAY(y, count)};
    while (!rig_try(arguments, 0, (int64_t)count)) {
        for (int32_t index = 0; index < (int32_t)count; index++)
            if (y[index] != index && (!commits_early || y[index] != index + 1))
                cr_assert_fail("call %u left %d at %d", outage->start, y[index], index);
        if (!should_repeat())
            return;
    }
    expect_series(y, count, 1, 1);
}

static void run_whole_loop(void)
{
    increment(COUNT, target == ON_OPENCL_SHARING);
}

static void run_streamed_loop(void)
{
    increment(COUNT, true);
    cr_assert(outage->lasts || rig.run.launches > 1);
}

static void run_faulting_loop(void)
{
    rig_load(SCATTER);
    int32_t *y = rig_numbers(COUNT, 7);
    RuntimeArgument arguments[] = {ARRAY(rig_numbers(COUNT, 1), COUNT), ARRAY(y, COUNT)};
    do {
        cr_assert_not(rig_try(arguments, 0, COUNT));
        expect_series(y, COUNT, 7, 1);
    } while (rig.diag.code != DIAG_FAULT && should_repeat());
    while (!rig_try(arguments, 0, COUNT - 1)) {
        expect_series(y, COUNT, 7, 1);
        if (!should_repeat())
            return;
    }
    expect_series(y + 1, COUNT - 1, 0, 1);
}

static void fill_and_read(RuntimeBuffer *buffer)
{
    int32_t *values = rig_numbers(COUNT, 7);
    while (!runtime_buffer_write(buffer, 0, rig_numbers(COUNT, 1), BYTES / 2, &rig.diag))
        if (!should_repeat())
            return;
    while (!runtime_buffer_read(buffer, 0, values, BYTES, &rig.diag)) {
        expect_series(values, COUNT, 7, 1);
        if (!should_repeat())
            return;
    }
    expect_series(values, COUNT / 2, 1, 1);
    expect_series(values + (COUNT / 2), COUNT / 2, 0, 0);
}

static void use_buffer(void)
{
    RuntimeBuffer *buffer = NULL;
    while (!(buffer = runtime_buffer_create(rig.device, BYTES, &rig.diag)))
        if (!should_repeat())
            return;
    fill_and_read(buffer);
    runtime_buffer_destroy(buffer);
}

/* Returns the number of calls made. With no work, the calls that open and close the device fail. */
static unsigned attempt(void (*work)(void), unsigned start, bool lasts)
{
    *outage = (Outage){0};
    if (work)
        rig_open(target);
    *outage = (Outage){start, lasts};
    if (work)
        work();
    else if (open_device())
        cr_assert(rig.device->info.memory_bytes && rig.device->traits.allocation_bytes,
                  "call %u failed unnoticed", start);
    rig_close();
    cr_assert_eq(failing_opencl.live_objects, 0, "after call %u failed", start);
    return outage->calls;
}

static void fail_each_call(Target chosen, void (*work)(void))
{
    choose(chosen);
    rig_open(target);
    rig_close();
    unsigned calls = attempt(work, 0, false);
    cr_assert_geq(calls, FEWEST_CALLS);
    for (unsigned start = 1; start <= calls; start++) {
        attempt(work, start, false);
        if (target == ON_DOUBLE || start % OPENCL_LASTING_STEP == 1)
            attempt(work, start, true);
    }
}

#define FAILURE_TEST(name, suffix, chosen, work)           \
    Test(driver_failures, name##_##suffix, .timeout = 300) \
    {                                                      \
        fail_each_call(chosen, work);                      \
    }
#define ON_BOTH_DRIVERS(name, work)                  \
    FAILURE_TEST(name, cuda_double, ON_DOUBLE, work) \
    FAILURE_TEST(name, opencl_copying, ON_OPENCL_COPYING, work)

ON_BOTH_DRIVERS(while_opening, NULL)
FAILURE_TEST(while_opening, opencl_sharing, ON_OPENCL_SHARING, NULL)
ON_BOTH_DRIVERS(with_a_buffer, use_buffer)
ON_BOTH_DRIVERS(in_a_faulting_loop, run_faulting_loop)
FAILURE_TEST(in_a_whole_loop, cuda_double, ON_DOUBLE, run_whole_loop)
FAILURE_TEST(in_a_whole_loop, opencl_sharing, ON_OPENCL_SHARING, run_whole_loop)

static void limit_memory(void)
{
    setenv("CILGPU_MEMORY_LIMIT", "300000", 1);
}

Test(driver_failures, in_a_streamed_loop_cuda_double, .init = limit_memory, .timeout = 300)
{
    fail_each_call(ON_DOUBLE, run_streamed_loop);
}

Test(driver_failures, in_a_streamed_loop_opencl_copying, .init = limit_memory, .timeout = 300)
{
    fail_each_call(ON_OPENCL_COPYING, run_streamed_loop);
}

enum { ABSENCE_EXPLAINED, FOUND_ANYWAY, NO_CALL_FAILED, ABSENCE_UNEXPLAINED };

/* Devices are discovered once in a process, so each attempt has its own. */
static int discover(unsigned start)
{
    pid_t child = fork();
    if (child == 0) {
        *outage = (Outage){start};
        Diag absence = {0};
        uint32_t count = runtime_count_devices(backend(), &absence);
        if (outage->calls < start)
            _exit(NO_CALL_FAILED);
        if (count)
            _exit(FOUND_ANYWAY);
        _exit(strstr(absence.message, " could not ") ? ABSENCE_EXPLAINED : ABSENCE_UNEXPLAINED);
    }
    int status = -1;
    waitpid(child, &status, 0);
    cr_assert(WIFEXITED(status), "call %u ended the process", start);
    return WEXITSTATUS(status);
}

static void fail_each_call_of_discovery(Target chosen)
{
    choose(chosen);
    setenv("CILGPU_OPENCL_CPU", "1", 1);
    unsigned start = 1;
    for (int outcome = 0; (outcome = discover(start)) != NO_CALL_FAILED; start++)
        cr_assert_neq(outcome, ABSENCE_UNEXPLAINED, "call %u", start);
    rig_open(target);
    rig_close();
    cr_assert_gt(start, 2);
}

Test(driver_failures, in_discovery_cuda_double, .timeout = 120)
{
    fail_each_call_of_discovery(ON_DOUBLE);
}

Test(driver_failures, in_discovery_opencl, .timeout = 120)
{
    fail_each_call_of_discovery(ON_OPENCL_COPYING);
}
