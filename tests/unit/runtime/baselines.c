/* The host side of the benchmark's CUDA C, on the simulator. */
#include "runtime/cuda/cuda_driver.h"
#include "tests/bench/native/baseline.h"
#include "tests/unit/runtime/rig.h"

#include <dlfcn.h>

enum { COUNT = 1000 };

#define FIND(name) ((__typeof__(name) *)dlsym(library, #name))

static const char *const kinds[] = {"cuda call", "cuda resident", "cuda copy", "cuda upload",
                                    "cuda download"};
static void *library;

/* Copies the first input to the output. It has the parameters of every kernel in kernels.cu. */
static const char copy_ptx[] =
    ".version 6.3\n.target sm_75\n.address_size 64\n"
    ".entry copy(.param .u64 first, .param .u64 second, .param .u64 third, .param .u64 output,\n"
    "            .param .u32 count, .param .u32 side, .param .u32 limit) {\n"
    ".reg .pred %beyond; .reg .b32 %index, %count, %value; .reg .b64 %from, %to;\n"
    "mad.lo.u32 %index, %ctaid.x, %ntid.x, %tid.x;\n"
    "ld.param.u32 %count, [count]; setp.ge.u32 %beyond, %index, %count; @%beyond ret;\n"
    "ld.param.u64 %from, [first]; mad.wide.u32 %from, %index, 4, %from;\n"
    "ld.param.u64 %to, [output]; mad.wide.u32 %to, %index, 4, %to;\n"
    "ld.global.u32 %value, [%from]; st.global.u32 [%to], %value; ret;\n}\n";

static void load(void)
{
    library = dlopen("$ORIGIN/../bench/native/lib/libbaselines.so", RTLD_NOW);
    cr_assert_not_null(library, "%s", dlerror());
    rig_load_simulator()->observe_launch = NULL; /* these are not the engine's kernels */
}

static bool try_kind(const char *kind)
{
    int32_t input[COUNT], output[COUNT] = {0};
    for (int32_t index = 0; index < COUNT; index++)
        input[index] = 5 + index;
    Job job = {{input, [JOB_OUTPUT] = output}, {sizeof input, [JOB_OUTPUT] = sizeof output}, COUNT};
    Baseline *baseline = FIND(baseline_open)(kind, "copy", copy_ptx, &job);
    bool ran = baseline && FIND(baseline_run)(baseline) && FIND(baseline_fetch)(baseline);
    if (baseline)
        FIND(baseline_close)(baseline);
    if (ran)
        expect_series(output, COUNT, 5, 1);
    cr_assert(!rig.driver->live_objects && !rig.driver->pushed_contexts, "%s", kind);
    cr_assert_str_empty(rig.driver->complaint);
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
