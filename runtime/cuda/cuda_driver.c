#include "runtime/cuda/cuda_driver.h"

#include "ir/os/library.h"

#include "ir/os/threads.h"

enum { LOG_BYTES = 2048 };

CudaDriver cuda;

static Diag absence;

static bool is_fatal(CudaResult result)
{
#define AS_TEST(name, official, value) result == (value) ||
    return CUDA_FATAL_RESULTS(AS_TEST) false;
}

bool cuda_check(CudaResult result, const char *action, Diag *diag)
{
    if (result == CUDA_OK)
        return true;
    const char *name = NULL;
    const char *text = NULL;
    cuda.error_name(result, &name);
    cuda.error_text(result, &text);
    return diag_fail(diag, result == CUDA_OUT_OF_MEMORY ? DIAG_OUT_OF_MEMORY : DIAG_DEVICE, NULL,
                     "CUDA could not %s: %s (%s, %u)%s", action, text ? text : "unknown error",
                     name ? name : "no name", result,
                     is_fatal(result) ? "; the device's context is lost with every buffer in it, "
                                        "and the process must restart to use the device again"
                                      : "");
}

bool cuda_load_ptx(CudaModule *module, const char *ptx, Diag *diag)
{
    char log[LOG_BYTES] = "";
    unsigned options[] = {CUDA_ERROR_LOG, CUDA_ERROR_LOG_BYTES};
    /* A number is passed in place of the pointer, not through it. */
    union {
        uintptr_t number;
        void *pointer;
    } log_bytes = {sizeof log - 1};
    void *values[] = {log, log_bytes.pointer};
    if (cuda_check(cuda.load_module(module, ptx, 2, options, values), "compile the kernel", diag))
        return true;
    Diag cause = *diag;
    return diag_fail(diag, cause.code, NULL, "%s%s%s", cause.message, *log ? "\n" : "", log);
}

static void start(void)
{
#define AS_SYMBOL(field, official, version, parameters) {#official version, (void *)&cuda.field},
    static const LibrarySymbol symbols[] = {CUDA_FUNCTIONS(AS_SYMBOL)};
    if (!library_load(OS_CUDA_LIBRARY, "the NVIDIA driver", symbols,
                      sizeof symbols / sizeof *symbols, &absence))
        return;
    if (!cuda_check(cuda.initialise(0), "start", &absence))
        absence.code = DIAG_NO_DEVICE;
}

bool cuda_driver_start(Diag *diag)
{
    static OsOnce once = OS_ONCE;
    os_once(&once, start);
    if (absence.code == DIAG_NONE)
        return true;
    *diag = absence;
    return false;
}
