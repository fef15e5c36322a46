/* Autotuning between a native kernel and its candidate. */
#include "runtime/cpu/schedule.h"
#include "runtime/kernel/program.h"
#include "tests/unit/runtime/rig.h"

#include <stdio.h>
#include <stdlib.h>

static void current(int64_t first, int64_t count, IrFaultRecord *fault, const uint64_t *block,
                    int64_t launch_count)
{
    (void)fault, (void)launch_count;
    for (int64_t index = first; index < first + count; index++)
        ((int32_t *)block[0])[index] += 1;
}

static void candidate(int64_t first, int64_t count, IrFaultRecord *fault, const uint64_t *block,
                      int64_t launch_count)
{
    (void)fault, (void)launch_count;
    for (int64_t index = first; index < first + count; index++)
        ((int32_t *)block[0])[index] += 2;
}

static CodegenEntry *decide(Autotuner *autotuner, uint64_t candidate_ns)
{
    Trial trial;
    if (!autotuner_begin_trial(autotuner, current, 1 << 20, 1 << 14, 10, &trial))
        return NULL;
    trial.iterations[0] = 1000;
    trial.iterations[1] = 2000;
    trial.spent_ns[0] = 100;
    trial.spent_ns[1] = 2 * candidate_ns;
    return autotuner_end_trial(autotuner, &trial);
}

Test(autotuning, only_a_clearly_faster_candidate_wins)
{
    Autotuner autotuner = {.candidate = candidate};
    cr_assert(decide(&autotuner, 95) == current && autotuner.candidate == candidate);
    autotuner = (Autotuner){.candidate = candidate};
    cr_assert(decide(&autotuner, 60) == candidate && autotuner.candidate == current);
}

Test(autotuning, trials_grow_rare)
{
    Autotuner autotuner = {.candidate = candidate};
    int trials = 0;
    for (int launch = 0; launch < 10000; launch++)
        trials += decide(&autotuner, 100) != NULL;
    cr_assert(trials >= 3 && trials <= 14, "%d", trials);
}

Test(autotuning, a_trial_runs_each_iteration_once_and_few_by_the_candidate)
{
    enum { COUNT = 1000003 };
    int32_t *marks = calloc(COUNT, sizeof *marks);
    NativeKernel kernel = {
        .entry = current, .iteration_ns = 10, .autotuner = {.candidate = candidate}};
    IrFaultRecord fault;
    Diag diag;
    cr_assert(schedule_run(&kernel, (uint64_t[]){(uintptr_t)marks}, 0, COUNT, NULL, &fault, &diag));
    size_t counts[3] = {0};
    for (size_t index = 0; index < COUNT; index++)
        counts[marks[index] == 1 || marks[index] == 2 ? marks[index] : 0]++;
    cr_assert(counts[0] == 0 && counts[2] > 0 && counts[2] < COUNT / 2);
    free(marks);
}

static NativeKernel *busy_kernel(const char *statement)
{
    enum { COUNT = 1000 };
    char text[1024];
    (void)snprintf(
        text, sizeof text,
        "module \"m\" i32\nparameter $out buffer\nfunction @0 {\nentry:\njump head\n"
        "head:\n%%k:i32 = phi entry 0:i32, head %%next\n%%next:i32 = add %%k, 1:i32\n"
        "%%more:bool = slt %%k, iteration\nbranch %%more, head, done\n"
        "done:\n%%to:ptr = element[4] $out, iteration\n%s\nstore[4] %%to, %%k\nreturn\n}",
        statement);
    rig_open(ON_CPU);
    rig_load(text);
    int32_t *values = rig_numbers(COUNT, 7);
    rig_run((RuntimeArgument[]){array(values, COUNT)}, 0, COUNT);
    NativeKernel *kernel = rig.program->variants[LAYOUT_DISTINCT].unchecked;
    cr_assert(kernel && !kernel->candidate);

    kernel->autotuner.busy_ns = UINT32_MAX;
    values = rig_numbers(COUNT, 7);
    rig_run((RuntimeArgument[]){array(values, COUNT)}, 0, COUNT);
    expect_series(values, COUNT, 0, 1);
    return kernel;
}

static void unforce_lanes(void)
{
    unsetenv("CILGPU_SIMD_LANES");
}

Test(autotuning, a_busy_kernel_with_a_divergent_loop_gets_a_candidate, .init = unforce_lanes)
{
    cr_assert_not_null(busy_kernel("")->candidate);
    rig_close();
}

Test(autotuning, a_kernel_whose_bits_depend_on_its_width_gets_none, .init = unforce_lanes)
{
    cr_assert_null(
        busy_kernel("%x:f32 = sitof %k\n%y:f32 = math[sin] %x\nstore[4] %to, %y")->candidate);
    rig_close();
}
