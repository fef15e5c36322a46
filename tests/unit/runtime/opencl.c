/* What is particular to OpenCL devices. */
#include "ir/os/signals.h"
#include "runtime/device.h"
#include "tests/unit/runtime/kernels.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define ROOT_OF_RATIO KERNEL_OVER_X_Y("root of ratio", "", \
    AT("x", "iteration") AT("y", "iteration") \
    "%above:f32 = load[4] %x\n" \
    "%below:f32 = load[4] %y\n" \
    "%ratio:f32 = fdiv %above, %below\n" \
    "%root:f32 = math[sqrt] %ratio\n" \
    "store[4] %y, %root\n")

#define DOUBLE_TENTH KERNEL_OVER_X_Y("tenth", "", \
    AT("x", "iteration") AT("y", "iteration") \
    "%whole:i32 = load[4] %x\n" \
    "%wide:f64 = sitof %whole\n" \
    "%tenth:f64 = fmul %wide, 0.1:f64\n" \
    "%cut:i32 = ftosi %tenth\n" \
    "store[4] %y, %cut\n")
/* clang-format on */

static void open_opencl(void)
{
    rig_open(ON_OPENCL_COPYING);
}

static void expect_exact_roots(void)
{
    enum { COUNT = 20000 };
    static float x[COUNT];
    static float y[COUNT];
    static float expected[COUNT];
    unsigned seed = 1;
    for (size_t index = 0; index < COUNT; index++) {
        x[index] = (float)rand_r(&seed);
        y[index] = (float)rand_r(&seed) + 1;
        expected[index] = sqrtf(x[index] / y[index]);
    }
    rig_load(ROOT_OF_RATIO);
    rig_run((RuntimeArgument[]){ARRAY((void *)x, COUNT), ARRAY((void *)y, COUNT)}, 0, COUNT);
    size_t wrong = 0;
    for (size_t index = 0; index < COUNT; index++)
        wrong += y[index] != expected[index];
    cr_assert_eq(wrong, 0);
}

Test(opencl, division_and_roots_round_correctly, .init = open_opencl)
{
    expect_exact_roots();
    rig.device->traits.rounds_float_division = false;
    if (rig.device->info.has_double)
        expect_exact_roots();
    rig.device->info.has_double = false;
    expect_exact_roots();
    rig_close();
}

Test(opencl, a_weak_device_refuses_only_what_it_cannot_do, .init = open_opencl)
{
    rig.device->info.has_double = false;
    rig.device->traits.rounds_float_division = false;
    RuntimeArgument arguments[] = {ARRAY(rig_numbers(4, 1), 4), ARRAY(rig_numbers(4, 1), 4)};
    rig_load(INCREMENT);
    rig_run(arguments, 0, 4);
    rig_load(DOUBLE_TENTH);
    cr_assert_not(rig_try(arguments, 0, 4));
    expect_failure(DIAG_DEVICE_FEATURE, "double");
    rig.device->traits.lacks_wide_atomics = rig.device->traits.lacks_fences = true;
    rig_load(KERNEL_OVER_X_Y("count", "", AT("y", "0:i32") "%old:i64 = atomic[add] %y, 1:i64\n"));
    cr_assert_not(rig_try(arguments, 0, 4));
    expect_failure(DIAG_DEVICE_FEATURE, "64 bits");
    rig_load(KERNEL_OVER_X_Y(
        "publish", "",
        AT("x", "0:i32") AT(
            "y", "0:i32") "%turn:i32 = atomic[add] %x, 1:i32\nfence\n%seen:i32 = load[4] %y\n"
                          "%sum:i32 = add %seen, %turn\n%was:i32 = atomic[exchange] %y, %sum\n"));
    cr_assert_not(rig_try(arguments, 0, 4));
    expect_failure(DIAG_DEVICE_FEATURE, "fence");
    rig_close();
}

Test(opencl, the_cpu_runs_what_a_weak_device_refuses, .init = open_opencl)
{
    enum { COUNT = 1000 };
    rig.device->info.has_double = false;
    int32_t wholes[COUNT], tenths[COUNT];
    RuntimeBuffer *buffer = runtime_buffer_create(rig.device, sizeof tenths, &rig.diag);
    cr_assert(buffer);
    RuntimeArgument arguments[] = {ARRAY(wholes, COUNT), ARRAY(tenths, COUNT)};
    arguments[2].resident = buffer;
    rig_load(DOUBLE_TENTH);
    RuntimeRun run;
    for (int round = 1; round <= 2; round++) {
        for (int index = 0; index < COUNT; index++)
            wholes[index] = (10 * index * round) + 5;
        cr_assert(runtime_launch_or_fall_back(rig.program, arguments, 0, COUNT, NULL, &rig.diag),
                  "%s", rig.diag.message);
        runtime_last_run(rig.device, &run);
        cr_assert(strstr(run.fallback_reason, "double") && run.lanes);
        cr_assert(runtime_buffer_read(buffer, 0, tenths, sizeof tenths, &rig.diag));
        for (int index = 0; index < COUNT; index++)
            cr_assert_eq(tenths[index], index * round);
    }
    rig_load(INCREMENT);
    cr_assert(runtime_launch_or_fall_back(rig.program, arguments, 0, COUNT, NULL, &rig.diag));
    runtime_last_run(rig.device, &run);
    cr_assert(!*run.fallback_reason && !run.lanes);
    runtime_buffer_destroy(buffer);
    rig_close();
}

Test(opencl, a_device_without_subnormals_computes_on_floats_only_with_fast_math,
     .init = open_opencl)
{
    rig.device->traits.flushes_subnormals = true;
    RuntimeArgument arguments[] = {ARRAY(rig_numbers(4, 1), 4), ARRAY(rig_numbers(4, 1), 4)};
    rig_load(INCREMENT);
    rig_run(arguments, 0, 4);
    rig_load(ROOT_OF_RATIO);
    cr_assert_not(rig_try(arguments, 0, 4));
    expect_failure(DIAG_DEVICE_FEATURE, "smallest floats");

    runtime_program_destroy(rig.program);
    rig.program = runtime_program_create(rig.device, rig.module, true, &rig.diag);
    rig_run(arguments, 0, 4);
    rig_close();
}

enum { BUFFERS = 200 };

/* Adds each odd buffer to the one before it. */
static void load_many_buffers(void)
{
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *stream = open_memstream(&text, &size_bytes);
    (void)fputs("module \"many\" i32\n", stream);
    for (int index = 0; index <= BUFFERS; index++)
        (void)fprintf(stream, "parameter $b%d buffer\n", index);
    (void)fputs("function @kernel {\n", stream);
    for (int index = 0; index < BUFFERS; index++) {
        (void)fprintf(stream, "%%p%d:ptr = element[4] $b%d, iteration\n%%v%d:i32 = load[4] %%p%d\n",
                      index, index, index, index);
        if (index % 2)
            (void)fprintf(stream, "%%s%d:i32 = add %%v%d, %%v%d\nstore[4] %%p%d, %%s%d\n", index,
                          index, index - 1, index - 1, index);
    }
    (void)fputs("return\n}\n", stream);
    (void)fclose(stream);
    rig_load(text);
    free(text);
}

Test(opencl, collections_past_the_argument_limit_share_one, .init = open_opencl)
{
    enum { COUNT = 20000, LIMIT = 124 };
    rig.device->traits.options.buffer_limit = LIMIT;
    load_many_buffers();
    RuntimeArgument arguments[BUFFERS + 1] = {0};
    for (int index = 0; index < BUFFERS; index++)
        arguments[index] = array(rig_numbers(COUNT, index), COUNT);
    rig_run(arguments, 0, COUNT);
    for (int index = 0; index < BUFFERS; index += 2)
        expect_series(arguments[index].storage.address, COUNT, (2 * index) + 1, 2);

    arguments[LIMIT].resident = runtime_buffer_create(rig.device, sizeof(int32_t), &rig.diag);
    cr_assert_not(rig_try(arguments, 0, 1));
    expect_failure(DIAG_LIMIT, "needs a kernel argument");
    runtime_buffer_destroy(arguments[LIMIT].resident);
    rig_close();
}

static void host_handler(int number)
{
    _Exit(number);
}

Test(opencl, the_hosts_signal_handlers_survive)
{
    static const int numbers[] = {SIGSEGV, SIGFPE, SIGABRT, SIGINT, SIGBUS, SIGILL, SIGTERM};
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++)
        sigaction(numbers[index], &(struct sigaction){.sa_handler = host_handler}, NULL);
    stack_t before;
    sigaltstack(NULL, &before);
    open_opencl();
    expect_exact_roots();
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++) {
        struct sigaction action;
        sigaction(numbers[index], NULL, &action);
        cr_assert_eq(action.sa_handler, host_handler, "%s", strsignal(numbers[index]));
    }
    stack_t after;
    sigaltstack(NULL, &after);
    cr_assert_eq(after.ss_sp, before.ss_sp);
    rig_close();
}

Test(opencl, a_handler_that_the_host_installs_meanwhile_stays)
{
    SignalStack stack = signals_save();
    sigaction(SIGINT, &(struct sigaction){.sa_handler = host_handler}, NULL);
    signals_restore(&stack);
    struct sigaction action;
    sigaction(SIGINT, NULL, &action);
    cr_assert_eq(action.sa_handler, host_handler);
}
