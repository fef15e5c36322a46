/* Each allocation of the engine fails in turn. Under LeakSanitizer this also shows that the paths
 * of failure leak nothing. */
#include "tests/unit/failing_allocator.h"
#include "tests/unit/hostglue/embedded.h"

#include <stdlib.h>
#include <string.h>

static CilgpuKernel *kernel;
static CilgpuBackend backend;

static bool blames_memory(const CilgpuError *error)
{
    return cilgpu_error_code(error) == CILGPU_ERROR_MEMORY ||
           (cilgpu_error_code(error) == CILGPU_ERROR_DEVICE &&
            strstr(cilgpu_error_message(error), "cannot allocate"));
}

/* A sanitized arena allocates each object alone, so past the first few only a sample fails. */
static void fail_each(CilgpuError *(*attempt)(void))
{
    enum { SAMPLED_FROM = 300, SAMPLE_STEP = 17 };
    unsigned failures = 0;
    for (unsigned next = 1;; next += next < SAMPLED_FROM ? 1 : SAMPLE_STEP) {
        allocator_outage = (Outage){next};
        CilgpuError *error = attempt();
        allocator_outage.start = 0;
        if (!error && allocator_outage.calls < next)
            break;
        cr_assert(!error || blames_memory(error), "allocation %u: %s", next,
                  cilgpu_error_message(error));
        failures += error != NULL;
        cilgpu_error_free(error);
    }
    cr_assert_gt(failures, 2);
}

static CilgpuError *compile(void)
{
    cilgpu_kernel_free(kernel);
    return cilgpu_compile_delegate(embedded_call("NewLambda"), &kernel);
}

static CilgpuError *emit(void)
{
    CilgpuCode ptx = {0};
    CilgpuCode spirv = {0};
    CilgpuError *error = cilgpu_kernel_ptx(kernel, 90, &ptx);
    if (!error)
        error = cilgpu_kernel_spirv(kernel, &spirv);
    free(ptx.bytes);
    free(spirv.bytes);
    return error;
}

/* The first launch faults and must be undone; the second must succeed, at once or when repeated. */
static CilgpuError *open_and_launch(void)
{
    CilgpuExecutor *opened = NULL;
    CilgpuError *error = cilgpu_executor_open(&(CilgpuOptions){.backend = backend}, &opened);
    if (error)
        return error;
    int before = embedded_total();
    error = cilgpu_launch(opened, kernel, 0, LENGTH + 1);
    cr_assert_not_null(error);
    if (cilgpu_error_code(error) == CILGPU_ERROR_FAULT) {
        cilgpu_error_free(error);
        error = cilgpu_launch(opened, kernel, 0, LENGTH);
    }
    if (error) {
        cr_assert_eq(embedded_total(), before);
        expect_success(cilgpu_launch(opened, kernel, 0, LENGTH));
    }
    cr_assert_eq(embedded_total(), before + INDEX_SUM);
    cilgpu_executor_close(opened);
    return error;
}

static void start(void)
{
    setenv("CILGPU_CACHE_DIR", "", 1);
    unsetenv("CILGPU_DUMP");
    embedded_start();
}

static void stop(void)
{
    cilgpu_kernel_free(kernel);
}

TestSuite(allocations, .init = start, .fini = stop, .timeout = 600);

Test(allocations, may_fail_while_compiling)
{
    fail_each(compile);
    fail_each(emit);
}

static void fail_while_running(CilgpuBackend chosen)
{
    size_t count = 0;
    CilgpuError *absence = cilgpu_list_devices(chosen, NULL, 0, &count);
    cilgpu_error_free(absence);
    if (!count)
        cr_skip_test("this back end has no device");
    backend = chosen;
    expect_success(compile());
    fail_each(open_and_launch);
}

Test(allocations, may_fail_on_the_cpu)
{
    fail_while_running(CILGPU_CPU);
}

Test(allocations, may_fail_on_opencl)
{
    fail_while_running(CILGPU_OPENCL);
}
