/* Launches that return before they have run. */
#include "tests/unit/runtime/kernels.h"

enum { COUNT = 5000, BYTES = COUNT * sizeof(int32_t), STEPS = 6 };

static RuntimeBuffer *upload(int32_t start)
{
    RuntimeBuffer *buffer = runtime_buffer_reserve(rig.device, BYTES, &rig.diag);
    cr_assert(buffer &&
              runtime_buffer_write(buffer, 0, rig_numbers(COUNT, start), BYTES, &rig.diag));
    return buffer;
}

static void add_multiple(RuntimeArgument x, RuntimeArgument y, int32_t factor)
{
    RuntimeArgument arguments[] = {x, scalar(COUNT), y, scalar(COUNT), scalar(factor)};
    cr_assert(runtime_launch(rig.program, arguments, 0, COUNT, &rig.diag), "%s", rig.diag.message);
}

static void expect_contents(RuntimeBuffer *buffer, int32_t start, int32_t step)
{
    int32_t *host = rig_numbers(COUNT, 0);
    cr_assert(runtime_buffer_read(buffer, 0, host, BYTES, &rig.diag));
    expect_series(host, COUNT, start, step);
    runtime_buffer_destroy(buffer);
}

static void launches_keep_their_order_and_their_arguments(void)
{
    RuntimeBuffer *x = upload(0), *y = upload(7);
    rig_load(AXPY);
    runtime_allow_queueing(rig.device, true);
    uint64_t waits = rig.driver ? rig.driver->waits : 0;
    for (int32_t step = 1; step <= STEPS; step++)
        add_multiple((RuntimeArgument){.resident = x}, (RuntimeArgument){.resident = y}, step);
    cr_assert(!rig.driver || rig.driver->waits == waits);
    cr_assert(runtime_finish(rig.device, &rig.diag));
    cr_assert(!rig.driver || rig.driver->waits == waits + 1);
    runtime_buffer_destroy(x);
    expect_contents(y, 7, 1 + (STEPS * (STEPS + 1) / 2));
}
ON_EVERY_DEVICE(queueing, launches_keep_their_order_and_their_arguments)

static void host_memory_and_faults_still_wait(void)
{
    RuntimeBuffer *x = upload(0);
    int32_t *y = rig_numbers(COUNT, 7);
    rig_load(AXPY);
    runtime_allow_queueing(rig.device, true);
    add_multiple((RuntimeArgument){.resident = x}, array(y, COUNT), 2);
    expect_series(y, COUNT, 7, 3);
    RuntimeArgument view = {.resident = x};
    cr_assert_not(rig_try((RuntimeArgument[]){view, scalar(COUNT), view, scalar(COUNT), scalar(0)},
                          0, COUNT + 1));
    expect_failure(DIAG_FAULT, "Out of range");
    runtime_buffer_destroy(x);
}
ON_EVERY_DEVICE(queueing, host_memory_and_faults_still_wait)

static void a_queued_launch_outlives_its_program_and_its_input(void)
{
    RuntimeBuffer *x = upload(0), *y = upload(7);
    rig_load(AXPY);
    runtime_allow_queueing(rig.device, true);
    add_multiple((RuntimeArgument){.resident = x}, (RuntimeArgument){.resident = y}, 2);
    runtime_buffer_destroy(x);
    runtime_buffer_destroy(upload(100));
    x = upload(0);
    add_multiple((RuntimeArgument){.resident = x}, (RuntimeArgument){.resident = y}, 2);
    rig_load(INCREMENT);
    runtime_buffer_destroy(x);
    expect_contents(y, 7, 5);
}
ON_EVERY_DEVICE(queueing, a_queued_launch_outlives_its_program_and_its_input)
