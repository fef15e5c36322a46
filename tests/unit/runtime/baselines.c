/* The host side of the benchmark's CUDA C, against the stand-in for the driver. */
#include "tests/bench/native/baseline.h"
#include "tests/unit/runtime/rig.h"

#include <dlfcn.h>

enum { COUNT = 1000, THREADS_ARGUMENT = JOB_ARRAYS };

#define FIND(name) ((__typeof__(name) *)dlsym(library, #name))

static const char *const kinds[] = {"cuda call", "cuda resident", "cuda copy", "cuda upload",
                                    "cuda download"};
static void *library;

static void copy_first_input(const uint64_t *arguments)
{
    for (int32_t index = 0; index < (int32_t)arguments[THREADS_ARGUMENT]; index++)
        ((int32_t *)arguments[JOB_OUTPUT])[index] = ((const int32_t *)arguments[0])[index];
}

static void load(void)
{
    library = dlopen("$ORIGIN/../bench/native/lib/libbaselines.so", RTLD_NOW);
    if (!library)
        cr_skip_test("%s", dlerror());
    rig_load_double()->kernel = copy_first_input;
    rig.driver->argument_count = THREADS_ARGUMENT + 1;
}

static bool try_kind(const char *kind)
{
    int32_t input[COUNT], output[COUNT] = {0};
    for (int32_t index = 0; index < COUNT; index++)
        input[index] = 5 + index;
    Job job = {{input, [JOB_OUTPUT] = output}, {sizeof input, [JOB_OUTPUT] = sizeof output}, COUNT};
    Baseline *baseline = FIND(baseline_open)(kind, "copy", ".target sm_75 copy", &job);
    bool ran = baseline && FIND(baseline_run)(baseline) && FIND(baseline_fetch)(baseline);
    if (baseline)
        FIND(baseline_close)(baseline);
    if (ran)
        expect_series(output, COUNT, 5, 1);
    cr_assert(!rig.driver->live_objects && !rig.driver->pushed_contexts, "%s", kind);
    return ran;
}

Test(baselines, each_delivers_its_result_and_frees_everything)
{
    load();
    for (size_t index = 0; index < sizeof kinds / sizeof *kinds; index++)
        cr_assert(try_kind(kinds[index]), "%s: %s", kinds[index], FIND(baseline_error)());
}

Test(baselines, any_failure_is_reported_and_leaks_nothing)
{
    load();
    cr_assert(try_kind(kinds[0])); /* starts the driver, which happens only once */
    rig.driver->failure = CUDA_OUT_OF_MEMORY;
    for (size_t index = 0; index < sizeof kinds / sizeof *kinds; index++) {
        rig.driver->outage = (Outage){0};
        cr_assert(try_kind(kinds[index]));
        for (unsigned call = rig.driver->outage.calls; call > 0; call--) {
            rig.driver->outage = (Outage){call};
            rig.driver->ending_failed = false;
            cr_assert(!try_kind(kinds[index]) || rig.driver->ending_failed, "%s, call %u",
                      kinds[index], call);
            cr_assert_not(FIND(baseline_was_absent)());
        }
    }
}
