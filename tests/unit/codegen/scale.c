/* Kernels that are large enough to change how they are compiled. */
#include "codegen/llvm/opt_level.h"
#include "tests/unit/codegen/kernel.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LIGHT_STEPS = 2500, LEAST_STEPS = 6000, CASE_COUNT = 1500 };

#define PROLOGUE                                                              \
    "module \"large\" i32\nparameter $data buffer\nparameter $n scalar i32\n" \
    "fault !stop \"Stop\" \"stopped\" collection \"data\"\nfunction @kernel {\nentry:\n"

/* Step k makes x = 31 x + k, and faults if k is `n` or more. */
static IrModule *checked_steps(uint32_t count)
{
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *stream = open_memstream(&text, &size_bytes);
    (void)fputs("%at:ptr = element[4] $data, iteration\n%x0:i32 = load[4] %at\n", stream);
    for (uint32_t k = 0; k < count; k++)
        (void)fprintf(stream,
                      "%%ok%1$u:bool = slt %1$u:i32, $n\ncheck[!stop] %%ok%1$u, %1$u:i32, $n\n"
                      "%%m%1$u:i32 = mul %%x%1$u, 31:i32\n%%x%2$u:i32 = add %%m%1$u, %1$u:i32\n",
                      k, k + 1);
    cr_assert_eq(fclose(stream), 0);
    IrModule *module = parse_kernel("%s%sstore[4] %%at, %%x%u\nreturn\n}\n", PROLOGUE, text, count);
    free(text);
    return module;
}

typedef struct Weighing {
    IrModule *module;
    CodegenOptLevel effort;
} Weighing;

static bool weigh(void *state)
{
    Weighing *weighing = state;
    weighing->effort = codegen_budget(weighing->module, &weighing->module->scratch).opt_level;
    return true;
}

static void expect_steps(uint32_t count, CodegenOptLevel effort)
{
    Diag diag;
    Weighing weighing = {checked_steps(count)};
    cr_assert(arena_protect(weigh, &weighing, &diag));
    cr_assert_eq(weighing.effort, effort);

    uint32_t data = 5, expected = data;
    for (uint32_t k = 0; k < count; k++)
        expected = (expected * 31) + k;
    TestKernel kernel = load_kernel(weighing.module, 1);
    IrFaultRecord fault = run_kernel(kernel, 0, 1, (uint64_t[]){(uintptr_t)&data, count - 1});
    cr_assert(fault.fault == 1 && fault.index == count - 1);
    cr_assert_eq(run_kernel(kernel, 0, 1, (uint64_t[]){(uintptr_t)&data, count}).fault, 0);
    cr_assert_eq(data, expected);
    codegen_unload(kernel.loaded);
    free(emit_text(codegen_ptx, weighing.module, (CodegenOptions){.sm = 75}));
    ir_module_destroy(weighing.module);
}

Test(scale, light_effort_keeps_results_and_faults)
{
    expect_steps(LIGHT_STEPS, OPT_LEVEL_LIGHT);
}

Test(scale, least_effort_keeps_results_and_faults)
{
    expect_steps(LEAST_STEPS, OPT_LEVEL_NONE);
}

/* In no order, on both sides of zero; the last hundred repeat the first. */
static int32_t label_of(int32_t k)
{
    return 3 * ((k * 37 % (CASE_COUNT - 100)) - (CASE_COUNT / 2));
}

/* Each case uses its own test again. */
static IrModule *long_switch(void)
{
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *stream = open_memstream(&text, &size_bytes);
    for (int32_t k = 0; k < CASE_COUNT; k++)
        (void)fprintf(stream,
                      "c%1$d:\n%%is%1$d:bool = eq $n, %2$d:i32\nbranch %%is%1$d, t%1$d, c%3$d\n"
                      "t%1$d:\n%%v%1$d:i32 = select %%is%1$d, %1$d:i32, -2:i32\njump done\n",
                      k, label_of(k), k + 1);
    (void)fprintf(stream, "c%1$d:\njump done\ndone:\n%%found:i32 = phi c%1$d -1:i32", CASE_COUNT);
    for (int32_t k = 0; k < CASE_COUNT; k++)
        (void)fprintf(stream, ", t%1$d %%v%1$d", k);
    cr_assert_eq(fclose(stream), 0);
    IrModule *module =
        parse_kernel("%sjump c0\n%s\nstore[4] $data, %%found\nreturn\n}\n", PROLOGUE, text);
    free(text);
    return module;
}

Test(scale, a_long_switch_finds_the_first_case_that_matches)
{
    IrModule *module = long_switch();
    TestKernel kernel = load_kernel(module, 1);
    for (int32_t subject = -2 * CASE_COUNT; subject < 2 * CASE_COUNT; subject++) {
        int32_t found = 0, expected = -1;
        for (int32_t k = CASE_COUNT; k-- > 0;)
            expected = label_of(k) == subject ? k : expected;
        run_kernel(kernel, 0, 1, (uint64_t[]){(uintptr_t)&found, (uint64_t)subject});
        cr_assert_eq(found, expected, "for %d", subject);
    }
    codegen_unload(kernel.loaded);
    ir_module_destroy(module);
}

static rlim_t address_space_bytes(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    cr_assert(file && fgets(line, sizeof line, file));
    (void)fclose(file);
    return strtoull(line, NULL, 10) * (rlim_t)getpagesize();
}

static bool compile_and_load(const IrModule *module, Diag *diag)
{
    CodegenImage image;
    if (!codegen_object(module, &(CodegenOptions){.lanes = 1}, &image, diag))
        return false;
    CodegenEntry *entry;
    CodegenLoaded *loaded = codegen_load(&image, &entry, diag);
    free(image.bytes);
    if (loaded)
        codegen_unload(loaded);
    return loaded != NULL;
}

Test(scale, every_cap_on_address_space_gives_a_kernel_or_out_of_memory)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    cr_skip_test("a sanitizer ends the process when it cannot map memory");
#endif
    enum { STEP_BYTES = 4 << 20, MOST_STEPS = 256 };
    IrModule *module = checked_steps(LEAST_STEPS);
    struct rlimit original;
    cr_assert_eq(getrlimit(RLIMIT_AS, &original), 0);
    bool compiled = false;
    rlim_t steps = 1;
    for (; !compiled && steps < MOST_STEPS; steps++) {
        Diag diag;
        struct rlimit capped = {address_space_bytes() + (steps * STEP_BYTES), original.rlim_max};
        cr_assert_eq(setrlimit(RLIMIT_AS, &capped), 0);
        compiled = compile_and_load(module, &diag);
        cr_assert_eq(setrlimit(RLIMIT_AS, &original), 0);
        cr_assert(compiled || diag.code == DIAG_OUT_OF_MEMORY, "%s", diag.message);
    }
    cr_assert(compiled && steps > 2);
    ir_module_destroy(module);
}
