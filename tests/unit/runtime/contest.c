/* The contest between a native kernel and its rival. */
#include "runtime/cpu/schedule.h"
#include "runtime/kernel/program.h"
#include "tests/unit/runtime/rig.h"

#include <stdio.h>
#include <stdlib.h>

static void incumbent(int64_t first, int64_t count, IrFaultRecord *fault, const uint64_t *block,
                      int64_t launch_count)
{
    (void)fault, (void)launch_count;
    for (int64_t index = first; index < first + count; index++)
        ((int32_t *)block[0])[index] += 1;
}

static void challenger(int64_t first, int64_t count, IrFaultRecord *fault, const uint64_t *block,
                       int64_t launch_count)
{
    (void)fault, (void)launch_count;
    for (int64_t index = first; index < first + count; index++)
        ((int32_t *)block[0])[index] += 2;
}

static CodegenEntry *decide(Contest *contest, uint64_t challenger_ns)
{
    Trial trial;
    if (!contest_begin_trial(contest, incumbent, 1 << 20, 1 << 14, 10, &trial))
        return NULL;
    trial.iterations[0] = 1000;
    trial.iterations[1] = 2000;
    trial.spent_ns[0] = 100;
    trial.spent_ns[1] = 2 * challenger_ns;
    return contest_end_trial(contest, &trial);
}

Test(contest, only_a_clearly_faster_challenger_wins)
{
    Contest contest = {.challenger = challenger};
    cr_assert(decide(&contest, 95) == incumbent && contest.challenger == challenger);
    contest = (Contest){.challenger = challenger};
    cr_assert(decide(&contest, 60) == challenger && contest.challenger == incumbent);
}

Test(contest, trials_grow_rare)
{
    Contest contest = {.challenger = challenger};
    int trials = 0;
    for (int launch = 0; launch < 10000; launch++)
        trials += decide(&contest, 100) != NULL;
    cr_assert(trials >= 3 && trials <= 14, "%d", trials);
}

Test(contest, a_trial_runs_each_iteration_once_and_few_by_the_challenger)
{
    enum { COUNT = 1000003 };
    int32_t *marks = calloc(COUNT, sizeof *marks);
    NativeKernel kernel = {
        .entry = incumbent, .iteration_ns = 10, .contest = {.challenger = challenger}};
    IrFaultRecord fault;
    Diag diag;
    cr_assert(schedule_run(&kernel, (uint64_t[]){(uintptr_t)marks}, 0, COUNT, NULL, &fault, &diag));
    size_t counts[3] = {0};
    for (size_t index = 0; index < COUNT; index++)
        counts[marks[index] == 1 || marks[index] == 2 ? marks[index] : 0]++;
    cr_assert(counts[0] == 0 && counts[2] > 0 && counts[2] < COUNT / 2);
    free(marks);
}

static NativeKernel *seasoned_kernel(const char *statement)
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
    cr_assert(kernel && !kernel->rival);

    kernel->contest.busy_ns = UINT32_MAX;
    values = rig_numbers(COUNT, 7);
    rig_run((RuntimeArgument[]){array(values, COUNT)}, 0, COUNT);
    expect_series(values, COUNT, 0, 1);
    return kernel;
}

static void unforce_lanes(void)
{
    unsetenv("CILGPU_SIMD_LANES");
}

Test(contest, a_busy_kernel_with_a_divergent_loop_gets_a_rival, .init = unforce_lanes)
{
    cr_assert_not_null(seasoned_kernel("")->rival);
    rig_close();
}

Test(contest, a_kernel_whose_bits_depend_on_its_width_gets_none, .init = unforce_lanes)
{
    cr_assert_null(
        seasoned_kernel("%x:f32 = sitof %k\n%y:f32 = math[sin] %x\nstore[4] %to, %y")->rival);
    rig_close();
}
