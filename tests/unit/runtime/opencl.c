/* What is particular to OpenCL devices. */
#include "runtime/device.h"
#include "tests/unit/runtime/kernels.h"

#include <math.h>
#include <signal.h>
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
    rig_load(ROOT_OF_RATIO);
    cr_assert_not(rig_try(arguments, 0, 4));
    expect_failure(DIAG_DEVICE_FEATURE, "FastMath");

    runtime_program_destroy(rig.program);
    rig.program = runtime_program_create(rig.device, rig.module, true, &rig.diag);
    rig_run(arguments, 0, 4);
    rig_close();
}

Test(opencl, too_many_collections_are_refused, .init = open_opencl)
{
    rig_load(AXPY);
    rig.device->traits.buffer_limit = 1;
    cr_assert_null(runtime_program_create(rig.device, rig.module, false, &rig.diag));
    expect_failure(DIAG_LIMIT, "need 2 kernel arguments");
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
