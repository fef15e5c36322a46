/* Each call to a driver, and each allocation, fails in turn: alone, and then with every one after
 * it. A step either succeeds or says why not; after a lone failure it succeeds when repeated; and
 * nothing is leaked, which for host memory only LeakSanitizer sees. */
#include "runtime/cuda/cuda_driver.h"
#include "runtime/device.h"
#include "tests/unit/failing_allocator.h"
#include "tests/unit/runtime/failing_opencl.h"
#include "tests/unit/runtime/kernels.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 20000, BYTES = COUNT * sizeof(int32_t), GROUP_SIZE = 40, ROWS = 100 };

/* A sanitized arena allocates each object alone, so only a sample of that many can fail. */
enum { MOST_ATTEMPTS = 300 };

/* Each attempt on OpenCL builds a kernel, so only some of its calls start a lasting failure. */
enum { OPENCL_LASTING_STEP = 5 };

typedef enum Culprit { DRIVER, ALLOCATOR } Culprit;

typedef struct Scenario {
    const char *text; /* of its kernel, or NULL */
    void (*run)(void);
    const char *memory_limit;
} Scenario;

static Target target;
static Outage *outage;
static bool has_repeated;
static int32_t x[COUNT], y[COUNT]; /* x starts as 1, 2, 3... and y as 7, 8, 9... */

static RuntimeBackend backend(void)
{
    if (target == ON_CPU)
        return RUNTIME_CPU;
    return target == ON_SIMULATOR ? RUNTIME_CUDA : RUNTIME_OPENCL;
}

static void choose(Target chosen, Culprit culprit)
{
    target = chosen;
    failing_opencl.interposes = true;
    unsetenv("CILGPU_DUMP");
    if (target == ON_SIMULATOR)
        rig_load_simulator()->failure = CUDA_OUT_OF_MEMORY;
    if (culprit == ALLOCATOR)
        outage = &allocator_outage;
    else
        outage = target == ON_SIMULATOR ? &rig.driver->outage : &failing_opencl.outage;
}

/* After a step failed: checks what is blamed, and says whether to repeat the step. */
static bool should_repeat(void)
{
    expect_failure(DIAG_OUT_OF_MEMORY, outage == &allocator_outage ? "" : " could not ");
    if (outage->lasts)
        return false;
    cr_assert_not(has_repeated, "call %u failed for good", outage->start);
    return has_repeated = true;
}

/* Until the loop succeeds, y stays as it was. */
static bool run_to_success(RuntimeArgument *arguments, int64_t count)
{
    while (!rig_try(arguments, 0, count)) {
        expect_series(y, COUNT, 7, 1);
        if (!should_repeat())
            return false;
    }
    return true;
}

static void open_device(void)
{
    rig_close_device();
    while (!(rig.device = runtime_open(backend(), 0, &rig.diag)))
        if (!should_repeat())
            return;
    cr_assert(rig.device->info.memory_bytes && rig.device->traits.allocation_bytes,
              "call %u failed unnoticed", outage->start);
}

static void run_whole_loop(void)
{
    if (run_to_success((RuntimeArgument[]){ARRAY(x, COUNT), ARRAY(y, COUNT)}, COUNT))
        expect_series(y, COUNT, 2, 1);
}

/* A loop that is streamed, or that works on shared memory, may leave some of its results. */
static void run_committing_loop(void)
{
    while (!rig_try((RuntimeArgument[]){ARRAY(x, COUNT), ARRAY(y, COUNT)}, 0, COUNT)) {
        for (int32_t index = 0; index < COUNT; index++)
            if (y[index] != index + 7 && y[index] != index + 2)
                cr_assert_fail("call %u left %d at %d", outage->start, y[index], index);
        if (!should_repeat())
            return;
    }
    expect_series(y, COUNT, 2, 1);
    cr_assert(target == ON_OPENCL_SHARING || rig.run.launches > 1);
}

static void run_faulting_loop(void)
{
    RuntimeArgument arguments[] = {ARRAY(x, COUNT), ARRAY(y, COUNT)};
    do {
        cr_assert_not(rig_try(arguments, 0, COUNT));
        expect_series(y, COUNT, 7, 1);
    } while (rig.diag.code != DIAG_FAULT && should_repeat());
    if (run_to_success(arguments, COUNT - 1))
        expect_series(y + 1, COUNT - 1, 0, 1);
}

static void run_groups(void)
{
    if (run_to_success((RuntimeArgument[]){array(y, COUNT), scalar(GROUP_SIZE)}, COUNT))
        for (int32_t first = 0; first < COUNT; first += GROUP_SIZE)
            expect_series(y + first, GROUP_SIZE, first + GROUP_SIZE - 1, -1);
}

/* Each row is one cell of y, and the copies of x go to the cells after the rows. */
static void add_to_rows(void)
{
    void *addresses[ROWS];
    int32_t lengths[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        addresses[row] = &y[row];
        lengths[row] = 1;
    }
    RuntimeArgument arguments[] = {ARRAY(x, ROWS),
                                   ARRAY(y + ROWS, ROWS),
                                   {.rows = {addresses, lengths, ROWS, sizeof *y}},
                                   {0},
                                   {0, 1, {lengths, sizeof lengths}},
                                   scalar(0)};
    if (!run_to_success(arguments, ROWS))
        return;
    expect_series(y, ROWS, 8, 2);
    expect_series(y + ROWS, ROWS, 1, 1);
}

static void fill_and_read(RuntimeBuffer *buffer)
{
    while (!runtime_buffer_write(buffer, 0, x, BYTES / 2, &rig.diag))
        if (!should_repeat())
            return;
    while (!runtime_buffer_read(buffer, 0, y, BYTES, &rig.diag)) {
        expect_series(y, COUNT, 7, 1);
        if (!should_repeat())
            return;
    }
    expect_series(y, COUNT / 2, 1, 1);
    expect_series(y + (COUNT / 2), COUNT / 2, 0, 0);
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

/* A wait that fails may lose what was queued, so the whole scope is repeated. */
static bool try_kept_steps(RuntimeStorages kept)
{
    RuntimeArgument arguments[] = {ARRAY(x, COUNT), ARRAY(y, COUNT)};
    if (!runtime_keep(rig.device, kept, &rig.diag))
        return false;
    bool ran = runtime_launch(rig.program, arguments, 0, COUNT, &rig.diag) &&
               !runtime_launch(rig.program, arguments, 0, COUNT + 1, &rig.diag) &&
               rig.diag.code == DIAG_FAULT && runtime_fetch(rig.device, kept, &rig.diag);
    /* Work that is queued could never be awaited on a driver that stayed out of reach. */
    Diag ignored;
    if (!runtime_finish(rig.device, &ignored) && rig.device->queues[0].busy)
        outage->lasts = false;
    runtime_stop_keeping(rig.device, kept);
    return ran;
}

static void run_kept_steps(void)
{
    while (!try_kept_steps((RuntimeStorages){(RuntimeStorage[]){{x, BYTES}, {y, BYTES}}, 2})) {
        cr_assert(y[0] == 7 || y[0] == 2, "call %u left %d", outage->start, y[0]);
        expect_series(y, COUNT, y[0], 1);
        if (!strstr(rig.diag.message, "lost results") && !should_repeat())
            return;
    }
    expect_series(y, COUNT, 2, 1);
}

static void run_paged_loop(void)
{
    enum { WIDE = 1 << 20, FEW = 100 };
    static int32_t wide[WIDE], places[FEW];
    for (int32_t index = 0; index < FEW; index++)
        wide[places[index] = WIDE - 1 - (index * (WIDE / FEW))] = WIDE - 1;
    while (!rig_try((RuntimeArgument[]){ARRAY(places, FEW), ARRAY(wide, WIDE)}, 0, FEW)) {
        cr_assert_eq(wide[WIDE - 1], WIDE - 1);
        if (!should_repeat())
            return;
    }
    cr_assert(wide[WIDE - 1] == 0 && wide[places[FEW - 1]] == FEW - 1 && rig.run.launches == 2);
}

static const Scenario opening = {NULL, open_device};
static const Scenario a_buffer = {NULL, use_buffer};
static const Scenario a_whole_loop = {INCREMENT, run_whole_loop};
static const Scenario a_loop_in_place = {INCREMENT, run_committing_loop};
static const Scenario a_streamed_loop = {INCREMENT, run_committing_loop, "300000"};
static const Scenario a_faulting_loop = {SCATTER, run_faulting_loop};
static const Scenario a_logged_loop = {CAUTIOUS_SCATTER, run_faulting_loop};
static const Scenario kept_arrays = {INCREMENT, run_kept_steps};
static const Scenario a_paged_loop = {SCATTER, run_paged_loop};
static const Scenario groups = {REVERSAL, run_groups};
static const Scenario rows = {ADD_TO_ROWS, add_to_rows};

static bool create_program(void)
{
    while (!(rig.program = runtime_program_create(rig.device, rig.module, false, &rig.diag)))
        if (!should_repeat())
            return false;
    return true;
}

/* Returns the number of calls made, those that close the device included. */
static unsigned attempt(const Scenario *scenario, unsigned start, bool lasts)
{
    *outage = (Outage){0};
    has_repeated = false;
    for (int32_t index = 0; index < COUNT; index++) {
        x[index] = index + 1;
        y[index] = index + 7;
    }
    rig_open(target);

    *outage = (Outage){start, lasts};
    if (!scenario->text || create_program())
        scenario->run();
    rig_close_device();
    cr_assert_eq(failing_opencl.live_objects, 0, "after call %u failed", start);
    return outage->calls;
}

static void fail_each_call(const Scenario *scenario)
{
    if (scenario->memory_limit)
        setenv("CILGPU_MEMORY_LIMIT", scenario->memory_limit, 1);
    if (scenario->text)
        rig_load(scenario->text);
    unsigned calls = attempt(scenario, 0, false);
    cr_assert_gt(calls, 0);
    for (unsigned turn = 0, start = 1; start <= calls; start += 1 + (calls / MOST_ATTEMPTS)) {
        attempt(scenario, start, false);
        if (backend() != RUNTIME_OPENCL || turn++ % OPENCL_LASTING_STEP == 0)
            attempt(scenario, start, true);
    }
    *outage = (Outage){0};
    rig_close();
}

#define FAILURE_TEST(name, culprit, scenario, suffix, chosen)    \
    Test(failures, name##_##scenario##_##suffix, .timeout = 300) \
    {                                                            \
        choose(chosen, culprit);                                 \
        fail_each_call(&(scenario));                             \
    }
#define OF_THE_DRIVER(...) FAILURE_TEST(of_the_driver_with, DRIVER, __VA_ARGS__)
#define OF_MEMORY(...) FAILURE_TEST(of_memory_with, ALLOCATOR, __VA_ARGS__)

OF_THE_DRIVER(opening, cuda_simulated, ON_SIMULATOR)
OF_THE_DRIVER(a_buffer, cuda_simulated, ON_SIMULATOR)
OF_THE_DRIVER(a_whole_loop, cuda_simulated, ON_SIMULATOR)
OF_THE_DRIVER(a_streamed_loop, cuda_simulated, ON_SIMULATOR)
OF_THE_DRIVER(a_faulting_loop, cuda_simulated, ON_SIMULATOR)
OF_THE_DRIVER(kept_arrays, cuda_simulated, ON_SIMULATOR)
OF_THE_DRIVER(a_paged_loop, cuda_simulated, ON_SIMULATOR)

OF_THE_DRIVER(opening, opencl_sharing, ON_OPENCL_SHARING)
OF_THE_DRIVER(a_buffer, opencl_copying, ON_OPENCL_COPYING)
OF_THE_DRIVER(a_loop_in_place, opencl_sharing, ON_OPENCL_SHARING)
OF_THE_DRIVER(a_streamed_loop, opencl_copying, ON_OPENCL_COPYING)
OF_THE_DRIVER(a_faulting_loop, opencl_copying, ON_OPENCL_COPYING)

OF_MEMORY(opening, cuda_simulated, ON_SIMULATOR)
OF_MEMORY(a_buffer, cuda_simulated, ON_SIMULATOR)
OF_MEMORY(a_streamed_loop, cuda_simulated, ON_SIMULATOR)
OF_MEMORY(rows, cuda_simulated, ON_SIMULATOR)

OF_MEMORY(opening, opencl_sharing, ON_OPENCL_SHARING)
OF_MEMORY(groups, opencl_copying, ON_OPENCL_COPYING)

OF_MEMORY(a_buffer, cpu, ON_CPU)
OF_MEMORY(a_faulting_loop, cpu, ON_CPU)
OF_MEMORY(a_logged_loop, cpu, ON_CPU)
OF_MEMORY(groups, cpu, ON_CPU)
OF_MEMORY(rows, cpu, ON_CPU)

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
    choose(chosen, DRIVER);
    setenv("CILGPU_OPENCL_CPU", "1", 1);
    unsigned start = 1;
    for (int outcome = 0; (outcome = discover(start)) != NO_CALL_FAILED; start++)
        cr_assert_neq(outcome, ABSENCE_UNEXPLAINED, "call %u", start);
    rig_open(target);
    rig_close();
    cr_assert_gt(start, 2);
}

Test(failures, of_the_driver_in_discovery_cuda_simulated, .timeout = 120)
{
    fail_each_call_of_discovery(ON_SIMULATOR);
}

Test(failures, of_the_driver_in_discovery_opencl, .timeout = 120)
{
    fail_each_call_of_discovery(ON_OPENCL_COPYING);
}
