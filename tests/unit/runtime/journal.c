/* Each call to the driver fails in turn, with every one after it, under a launch that delivers its
 * results bit by bit. */
#include "runtime/gpu/journal.h"

#include "runtime/cuda/cuda_driver.h"
#include "tests/unit/runtime/failing_opencl.h"
#include "tests/unit/runtime/kernels.h"

#include <stdlib.h>

enum { COUNT = 20000 };

static int32_t x[COUNT], y[COUNT];
static Outage *outage;

/* Returns whether it ran. KEEP_ODD finds every other element odd. */
static bool run_until_call(unsigned call, RuntimeArgument *arguments)
{
    for (int32_t index = 0; index < COUNT; index++) {
        x[index] = index + 1;
        y[index] = index + 7;
    }
    *outage = (Outage){call, true};
    bool ran = rig_try(arguments, 0, COUNT);
    *outage = (Outage){0};
    return ran;
}

static bool y_has_changed(void)
{
    for (int32_t index = 0; index < COUNT; index++)
        if (y[index] != index + 7)
            return true;
    return false;
}

/* Returns how many of the failures left results. None may do so unreported. */
static unsigned count_partial_runs(RuntimeRollback rollback)
{
    RuntimeArgument arguments[] = {ARRAY(x, COUNT), ARRAY(y, COUNT), scalar(3)};
    unsigned partial_count = 0;
    cr_assert(run_until_call(0, arguments), "%s", rig.diag.message);
    runtime_set_rollback(rig.device, rollback);
    for (unsigned call = 1; !run_until_call(call, arguments); call++) {
        bool reported = runtime_set_rollback(rig.device, rollback);
        cr_assert(reported || !y_has_changed(), "call %u left results unreported", call);
        cr_assert(!reported || rollback != RUNTIME_ROLL_BACK_ALL);
        partial_count += y_has_changed();
    }
    cr_assert(y_has_changed() && !runtime_set_rollback(rig.device, rollback));
    return partial_count;
}

static void roll_back_each_kind(Target target)
{
    static const struct {
        const char *text;
        bool is_repeatable;
    } kernels[] = {{AXPY, false}, {INCREMENT, true}, {KEEP_ODD, true}};
    failing_opencl.interposes = true;
    unsetenv("CILGPU_DUMP");
    rig_open(target);
    outage = target == ON_SIMULATOR ? &rig.driver->outage : &failing_opencl.outage;
    for (size_t index = 0; index < sizeof kernels / sizeof *kernels; index++) {
        rig_load(kernels[index].text);
        cr_assert_gt(count_partial_runs(RUNTIME_ROLL_BACK_NONE), 0);
        cr_assert_eq(count_partial_runs(RUNTIME_ROLL_BACK_UNREPEATABLE) > 0,
                     kernels[index].is_repeatable);
        cr_assert_eq(count_partial_runs(RUNTIME_ROLL_BACK_ALL), 0);
    }
    rig_close();
}

Test(journal, takes_back_streamed_results_simulator, .timeout = 120)
{
    setenv("CILGPU_MEMORY_LIMIT", "300000", 1);
    rig_load_simulator()->failure = CUDA_OUT_OF_MEMORY;
    roll_back_each_kind(ON_SIMULATOR);
}

Test(journal, takes_back_streamed_results_opencl, .timeout = 120)
{
    setenv("CILGPU_MEMORY_LIMIT", "300000", 1);
    roll_back_each_kind(ON_OPENCL_COPYING);
}

Test(journal, takes_back_results_in_shared_memory, .timeout = 120)
{
    roll_back_each_kind(ON_OPENCL_SHARING);
}

Test(journal, leaves_the_bytes_that_a_sparse_piece_skipped)
{
    uint8_t host[] = {1, 2, 3};
    const uint8_t original[] = {1, 2, 3};
    const uint8_t results[] = {9, 2, 3};
    Piece piece = {host, sizeof host, 0, original};
    Journal journal = {.rollback = RUNTIME_ROLL_BACK_ALL, .is_open = true};
    journal_begin(&journal, false);
    host[1] = 5; /* as another thread might */
    cr_assert(journal_note(&journal, results, &piece, 1, &rig.diag));
    copies_scatter(results, &piece, 1);
    host[2] = 6;
    journal_end(&journal, false);
    cr_assert(host[0] == 1 && host[1] == 5 && host[2] == 6);
    journal_release(&journal);
}
