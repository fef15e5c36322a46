#include "tests/unit/runtime/rig.h"

#include "ir/optimize.h"
#include "ir/text/text.h"
#include "tests/unit/runtime/cuda_rules.h"

#include <dlfcn.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Rig rig;

static Arena arena;
static char folder[PATH_MAX];

Simulator *rig_load_simulator(void)
{
    /* Once it is loaded, its name stands for it in every dlopen. */
    void *library = dlopen("$ORIGIN/../ptxsim/libcuda.so.1", RTLD_NOW);
    cr_assert_not_null(library, "%s", dlerror());
    rig.driver = dlsym(library, SIMULATOR_SYMBOL);
    cuda_rules_watch(rig.driver);
    return rig.driver;
}

void rig_open(Target target)
{
    static const RuntimeBackend backends[] = {RUNTIME_CPU, RUNTIME_OPENCL, RUNTIME_OPENCL,
                                              RUNTIME_CUDA, RUNTIME_CUDA};
    setenv("CILGPU_CACHE_DIR", "", 0);
    setenv("CILGPU_OPENCL_CPU", "1", 1);
    setenv("CILGPU_OPENCL_COPY", target == ON_OPENCL_COPYING ? "1" : "0", 1);
    if (target == ON_SIMULATOR)
        rig_load_simulator();
    if (!runtime_count_devices(backends[target], &rig.diag) && target != ON_SIMULATOR)
        cr_skip_test("%s", rig.diag.message);
    rig.target = target;
    rig.device = runtime_open(backends[target], 0, &rig.diag);
    cr_assert_not_null(rig.device, "%s", rig.diag.message);
}

static void unload(void)
{
    runtime_program_destroy(rig.program);
    if (rig.module)
        ir_module_destroy(rig.module);
    rig.program = NULL;
    rig.module = NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void rig_close_device(void)
{
    runtime_program_destroy(rig.program);
    runtime_close(rig.device);
    rig.program = NULL;
    rig.device = NULL;
    const char *breach = rig.driver ? cuda_rules_breach(rig.driver) : NULL;
    cr_assert_null(breach, "%s", breach);
}

void rig_close(void)
{
    rig_close_device();
    unload();
    arena_release(&arena);
    if (*folder)
        nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    *folder = '\0';
}

IrModule *rig_parse(const char *text)
{
    Diag diag;
    IrModule *module = ir_parse(text, &diag);
    cr_assert(module && ir_optimize(module, &diag), "%s", diag.message);
    return module;
}

void rig_load(const char *text)
{
    unload();
    rig.module = rig_parse(text);
    if (!rig.device)
        return;
    rig.program = runtime_program_create(rig.device, rig.module, false, &rig.diag);
    cr_assert_not_null(rig.program, "%s", rig.diag.message);
}

bool rig_try(RuntimeArgument *arguments, int64_t first, int64_t count)
{
    bool ran = runtime_launch(rig.program, arguments, first, count, &rig.diag);
    runtime_last_run(rig.device, &rig.run);
    if (rig.driver)
        cr_assert(!rig.driver->pushed_contexts && !rig.driver->queued_commands);
    return ran;
}

void rig_run(RuntimeArgument *arguments, int64_t first, int64_t count)
{
    cr_assert(rig_try(arguments, first, count), "%s", rig.diag.message);
}

int32_t *rig_numbers(size_t count, int32_t start)
{
    int32_t *values = ARENA_NEW(&arena, int32_t, count);
    for (size_t index = 0; index < count; index++)
        values[index] = start + (int32_t)index;
    return values;
}

const char *rig_folder(void)
{
    const char *temporary = getenv("TMPDIR");
    if (!*folder) {
        (void)snprintf(folder, sizeof folder, "%s/cilgpu t\xc3\xa9st XXXXXX",
                       temporary ? temporary : "/tmp");
        cr_assert_not_null(mkdtemp(folder));
    }
    return folder;
}

void expect_series(const int32_t *values, size_t count, int32_t start, int32_t step)
{
    size_t index = 0;
    while (index < count && values[index] == start + (step * (int32_t)index))
        index++;
    cr_assert_eq(index, count, "element %zu is %d, not %d", index, values[index],
                 start + (step * (int32_t)index));
}

void expect_failure(DiagCode code, const char *words)
{
    cr_assert_eq(rig.diag.code, code, "%s", rig.diag.message);
    cr_assert_not_null(strstr(rig.diag.message, words), "%s", rig.diag.message);
}
