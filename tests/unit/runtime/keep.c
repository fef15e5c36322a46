/* Host memory that is kept on a device. */
#include "runtime/device.h"
#include "runtime/opencl/opencl_driver.h"
#include "tests/unit/runtime/kernels.h"

#include <stdlib.h>
#include <string.h>

enum { COUNT = 20000, BYTES = COUNT * sizeof(int32_t), STEPS = 20 };

#define PART(values, count) \
    ((RuntimeStorages){&(RuntimeStorage){values, (count) * sizeof(int32_t)}, 1})

static uint64_t opencl_waits;
static cl_int (*wait_for_events)(cl_uint count, const cl_event *events);

static cl_int count_wait(cl_uint count, const cl_event *events)
{
    opencl_waits++;
    return wait_for_events(count, events);
}

static uint64_t waits(void)
{
    if (rig.device->info.backend == RUNTIME_OPENCL && !wait_for_events) {
        wait_for_events = opencl.clWaitForEvents;
        opencl.clWaitForEvents = count_wait;
    }
    return rig.driver ? rig.driver->waits : opencl_waits;
}

static int32_t *kept_numbers(size_t count, int32_t start)
{
    int32_t *values = rig_numbers(count, start);
    cr_assert(runtime_keep(rig.device, PART(values, count), &rig.diag), "%s", rig.diag.message);
    return values;
}

static void fetch(int32_t *values, size_t count)
{
    cr_assert(runtime_fetch(rig.device, PART(values, count), &rig.diag), "%s", rig.diag.message);
}

/* Unlike rig_try, it may leave work queued. */
static bool try_launch(RuntimeArgument *arguments, int64_t first, int64_t count)
{
    bool ran = runtime_launch(rig.program, arguments, first, count, &rig.diag);
    runtime_last_run(rig.device, &rig.run);
    return ran;
}

static void increment(int32_t *x, int32_t *y)
{
    cr_assert(try_launch((RuntimeArgument[]){ARRAY(x, COUNT), ARRAY(y, COUNT)}, 0, COUNT), "%s",
              rig.diag.message);
}

static void steps_move_each_array_once_and_do_not_wait(void)
{
    int32_t *a = kept_numbers(COUNT, 0), *b = kept_numbers(COUNT, -9);
    rig_load(INCREMENT);
    increment(a, b);
    cr_assert(rig.run.uploaded_bytes == BYTES && rig.run.downloaded_bytes == 0);
    uint64_t before = waits();
    for (int step = 1; step < STEPS; step++) {
        increment(step % 2 ? b : a, step % 2 ? a : b);
        cr_assert_eq(rig.run.uploaded_bytes + rig.run.downloaded_bytes, 0);
    }
    cr_assert_eq(waits(), before);
    expect_series(a, COUNT, 0, 1);
    fetch(a, COUNT);
    expect_series(a, COUNT, STEPS, 1);
    expect_series(b, COUNT, -9, 1);
    before = waits();
    fetch(a, COUNT);
    cr_assert_eq(waits(), before);
}
ON_COPYING_DEVICES(keep, steps_move_each_array_once_and_do_not_wait)

static void new_scalars_and_small_inputs_do_not_wait(void)
{
    enum { FEW = 100 };
    int32_t *x = rig_numbers(FEW, 0), *y = kept_numbers(FEW, 0);
    uint64_t before = 0;
    rig_load(AXPY);
    for (int32_t step = 0; step <= STEPS; step++) {
        for (int32_t index = 0; index < FEW; index++)
            x[index] = step * index;
        cr_assert(
            try_launch((RuntimeArgument[]){ARRAY(x, FEW), ARRAY(y, FEW), scalar(step)}, 0, FEW));
        before = step ? before : waits();
    }
    cr_assert_eq(waits(), before);
    fetch(y, FEW);
    expect_series(y, FEW, 0, 1 + (STEPS * (STEPS + 1) * ((2 * STEPS) + 1) / 6));
}
ON_EVERY_DEVICE(keep, new_scalars_and_small_inputs_do_not_wait)

static void the_queue_is_bounded(void)
{
    enum { MANY = 3000 };
    int32_t *x = kept_numbers(1, 1), *y = kept_numbers(1, 0);
    rig_load(AXPY);
    uint64_t before = waits();
    for (int32_t step = 1; step <= MANY; step++)
        cr_assert(try_launch((RuntimeArgument[]){ARRAY(x, 1), ARRAY(y, 1), scalar(step)}, 0, 1));
    cr_assert(rig.target == ON_CUDA || (waits() > before + 4 && waits() < before + (MANY / 100)));
    fetch(y, 1);
    cr_assert_eq(*y, MANY * (MANY + 1) / 2);
    if (rig.driver) {
        cr_assert_lt(rig.driver->most_queued_commands, 300);
        rig.driver->most_queued_commands = 0;
    }
}
ON_COPYING_DEVICES(keep, the_queue_is_bounded)

static void only_a_kept_buffer_is_written_without_a_wait(void)
{
    RuntimeBuffer *buffer = runtime_buffer_create(rig.device, BYTES, &rig.diag);
    RuntimeArgument arguments[] = {
        ARRAY(kept_numbers(COUNT, 0), COUNT), {.resident = buffer}, scalar(COUNT), scalar(1)};
    rig_load(AXPY);
    rig_run(arguments, 0, COUNT);
    cr_assert_not(rig.device->queues[0].busy);
    runtime_buffer_keep(buffer, true);
    cr_assert(try_launch(arguments, 0, COUNT) && rig.device->queues[0].busy);
    int32_t *host = rig_numbers(COUNT, 0);
    cr_assert(runtime_buffer_read(buffer, 0, host, BYTES, &rig.diag));
    expect_series(host, COUNT, 0, 2);
    runtime_buffer_destroy(buffer);
}
ON_COPYING_DEVICES(keep, only_a_kept_buffer_is_written_without_a_wait)

static void fault_after_a_step(uint64_t downloaded_bytes)
{
    int32_t *x = kept_numbers(COUNT, 0), *y = kept_numbers(COUNT, 0);
    rig_load(AXPY);
    RuntimeArgument arguments[] = {ARRAY(x, COUNT), ARRAY(y, COUNT), scalar(2)};
    for (int32_t step = 0; step < 2; step++) {
        cr_assert_not(rig_try(arguments, 0, COUNT + 1));
        expect_failure(DIAG_FAULT, "Out of range");
        cr_assert_eq(rig.run.downloaded_bytes, step * downloaded_bytes);
        cr_assert(try_launch(arguments, 0, COUNT));
    }
    fetch(y, COUNT);
    expect_series(y, COUNT, 0, 5);
}

static void a_fault_is_undone_on_the_device(void)
{
    fault_after_a_step(0);
}
ON_EVERY_DEVICE(keep, a_fault_is_undone_on_the_device)

static void without_room_the_host_holds_the_backup(void)
{
    rig.device->memory.limit_bytes = BYTES * 5 / 2;
    fault_after_a_step(BYTES);
    cr_assert_not(runtime_keep(rig.device, PART(rig_numbers(COUNT, 0), COUNT), &rig.diag));
    expect_failure(DIAG_OUT_OF_MEMORY, "has room for");
}
ON_COPYING_DEVICES(keep, without_room_the_host_holds_the_backup)

/* Launches, fetches, sends and faults on random parts of two arrays, beside the same on the host.
 */
static void random_parts_stay_coherent(void)
{
    enum { LENGTH = 600, ROUNDS = 400 };
    int32_t *arrays[] = {kept_numbers(LENGTH, 0), kept_numbers(LENGTH, 5000)};
    int32_t *models[] = {rig_numbers(LENGTH, 0), rig_numbers(LENGTH, 5000)};
    unsigned short seed[] = {1, 2, 3};
    rig_load(STRIDED);
    for (int32_t round = 0; round < ROUNDS; round++) {
        int64_t to = nrand48(seed) % 2, count = 1 + (nrand48(seed) % 40), step = 1 + (round % 2);
        int64_t start = nrand48(seed) % (LENGTH - 80), from = nrand48(seed) % (LENGTH - 80);
        int32_t *values = arrays[to] + start, *model = models[to] + start;
        int64_t action = nrand48(seed) % 5;
        if (action == 0) {
            fetch(values, count);
            cr_assert_arr_eq(values, model, count * sizeof *model, "in round %d", round);
        } else if (action == 1) {
            for (int64_t index = 0; index < count; index++)
                values[index] = model[index] = -round;
            cr_assert(runtime_send(rig.device, PART(values, count), &rig.diag));
        } else {
            bool faults = action == 2;
            RuntimeArgument arguments[] = {ARRAY(arrays[!to], LENGTH),
                                           ARRAY(arrays[to], LENGTH),
                                           scalar(1),
                                           scalar(from),
                                           scalar(step),
                                           scalar(start)};
            cr_assert_eq(try_launch(arguments, 0, faults ? LENGTH + 1 : count), !faults);
            for (int64_t index = 0; !faults && index < count; index++)
                model[index * step] = models[!to][from + index] + 1;
        }
    }
    cr_assert(runtime_fetch(rig.device, RUNTIME_ALL_MEMORY, &rig.diag));
    cr_assert_arr_eq(arrays[0], models[0], LENGTH * sizeof(int32_t));
    cr_assert_arr_eq(arrays[1], models[1], LENGTH * sizeof(int32_t));
}
ON_EVERY_DEVICE(keep, random_parts_stay_coherent)

static void a_streamed_input_feeds_a_kept_output(void)
{
    rig.device->memory.limit_bytes = BYTES * 5 / 2;
    int32_t *y = kept_numbers(COUNT, 0);
    rig_load(AXPY);
    for (int step = 0; step < 2; step++)
        rig_run(
            (RuntimeArgument[]){ARRAY(rig_numbers(COUNT, 0), COUNT), ARRAY(y, COUNT), scalar(2)}, 0,
            COUNT);
    cr_assert(rig.run.launches > 1 && rig.run.uploaded_bytes == BYTES && !rig.run.downloaded_bytes);
    fetch(y, COUNT);
    expect_series(y, COUNT, 0, 5);
}
ON_COPYING_DEVICES(keep, a_streamed_input_feeds_a_kept_output)

Test(keep, results_that_a_failed_wait_lost_are_never_delivered)
{
    rig_open(ON_SIMULATOR);
    int32_t *x = kept_numbers(COUNT, 0), *y = kept_numbers(COUNT, 7), *z = kept_numbers(COUNT, 7);
    rig_load(INCREMENT);
    increment(x, z);
    cr_assert(runtime_finish(rig.device, &rig.diag));
    increment(x, y);
    rig.driver->failure = 2;
    rig.driver->outage = (Outage){.start = 2, .lasts = true};
    cr_assert_not(runtime_finish(rig.device, &rig.diag));
    rig.driver->outage = (Outage){0};

    cr_assert_not(runtime_fetch(rig.device, RUNTIME_ALL_MEMORY, &rig.diag));
    expect_failure(DIAG_DEVICE, "lost results");
    expect_series(y, COUNT, 7, 1);
    expect_series(z, COUNT, 1, 1);
    cr_assert_not(try_launch((RuntimeArgument[]){ARRAY(y, COUNT), ARRAY(z, COUNT)}, 0, COUNT));
    cr_assert(runtime_send(rig.device, PART(y, COUNT), &rig.diag));
    increment(y, z);
    fetch(z, COUNT);
    expect_series(z, COUNT, 8, 1);
    rig_close();
}
