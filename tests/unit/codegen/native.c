/* Calls, faults and loading, and what the compiler must not do to its host. */
#include "tests/unit/codegen/kernel.h"

#include <criterion/redirect.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char with_helper[] =
    "module \"helper\" i64\n"
    "parameter $output buffer\nparameter $limit scalar i32\n"
    "fault !unused \"A\" \"a\"\nfault !range \"B\" \"b\" collection \"c\"\n"
    "function @kernel {\n"
    "%slot:private = slot[4]\n%index:i32 = truncate iteration\n"
    "%call = call[@split] %index, %slot\n"
    "%low:i32 = result[0] %call\n%half:f32 = result[1] %call\n%kept:i32 = load[4] %slot\n"
    "%first:ptr = element[12] $output, %index\n%second:ptr = offset[4] %first\n%third:ptr = "
    "offset[8] %first\n"
    "store[4] %first, %low\nstore[4] %second, %half\nstore[4] %third, %kept\nreturn\n}\n"
    "function @split (i32, private) returns (i32, f32) {\n"
    "%inside:bool = slt argument[0], $limit\ncheck[!range] %inside, argument[0], -7:i32\n"
    "%square:i32 = mul argument[0], argument[0]\nstore[4] argument[1], %square\n"
    "%low:i32 = and argument[0], 1:i32\n%real:f32 = sitof argument[0]\n%half:f32 = fmul %real, "
    "0.5:f32\n"
    "return %low, %half\n}\n";

static const char with_sine[] = "module \"sine\" i32\nparameter $data buffer\nfunction @kernel {\n"
                                "%at:ptr = element[4] $data, iteration\n%x:f32 = load[4] %at\n"
                                "%y:f32 = math[sin] %x\nstore[4] %at, %y\nreturn\n}\n";

Test(native, a_helper_returns_several_results_and_its_fault_ends_the_range)
{
    struct {
        int32_t low;
        float half;
        int32_t square;
    } output[6] = {0};
    const int64_t high = (int64_t)5 << 32;
    IrModule *module = parse_kernel("%s", with_helper);
    IrFaultRecord record = run_once(module, 0, high + 1, 5, (uint64_t[]){(uintptr_t)output, 4});

    cr_assert(output[3].low == 1 && output[3].half == 1.5F && output[3].square == 9);
    cr_assert(output[0].square == 0 && output[4].square == 0 && output[5].square == 0);
    cr_assert(record.fault == 2 && record.iteration == high + 4 && record.index == 4 &&
              record.length == -7);
    ir_module_destroy(module);
}

Test(native, the_first_fault_stays_in_the_record)
{
    IrModule *module = parse_kernel("%s", with_helper);
    TestKernel kernel = load_kernel(module, 0);
    IrFaultRecord record = {.fault = 1, .iteration = 77};
    kernel.entry(3, 1, &record, (uint64_t[]){0, 0}, 1);
    cr_assert(record.fault == 1 && record.iteration == 77 && record.index == 0);
    codegen_unload(kernel.loaded);
    ir_module_destroy(module);
}

/* Were the loop assumed to end, the store would be unconditional. */
Test(native, a_loop_without_effects_may_be_endless)
{
    IrModule *module = parse_kernel(
        "module \"spin\" i32\nparameter $output buffer\nparameter $go scalar i32\nfunction @kernel "
        "{\n"
        "entry:\njump spin\nspin:\n%%stuck:bool = eq $go, 0:i32\nbranch %%stuck, spin, done\n"
        "done:\nstore[4] $output, 1:i32\nreturn\n}");
    char *text = emit_text(codegen_llvm, module, (CodegenOptions){.sm = 90});
    cr_assert_not_null(strstr(text, "icmp eq"), "%s", text);
    cr_assert_null(strstr(text, "mustprogress"), "%s", text);
    free(text);
    ir_module_destroy(module);
}

Test(native, a_damaged_object_is_an_error_and_prints_nothing, .init = cr_redirect_stderr)
{
    uint8_t bytes[64] = "\177ELF and nothing that should follow";
    CodegenEntry *entry = NULL;
    Diag diag;
    cr_assert_null(codegen_load(&(CodegenImage){bytes, sizeof bytes}, &entry, &diag));
    cr_assert_not_null(strstr(diag.message, "cannot link the kernel"), "%s", diag.message);
    cr_assert_stderr_eq_str("");
}

Test(native, an_impossible_width_is_refused)
{
    IrModule *module = parse_kernel("%s", with_sine);
    CodegenImage image;
    Diag diag;
    cr_assert_not(codegen_object(module, &(CodegenOptions){.lanes = 12}, &image, &diag));
    cr_assert_not_null(strstr(diag.message, "12 SIMD lanes"), "%s", diag.message);
    ir_module_destroy(module);
}

static bool is_executable(uintptr_t address)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    cr_assert_not_null(maps);
    bool found = false;
    for (char line[1024], *rest; !found && fgets(line, sizeof line, maps);) {
        uintptr_t begin = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        found = begin <= address && address < end && strncmp(rest, " r-x", 4) == 0;
    }
    (void)fclose(maps);
    return found;
}

Test(native, unloading_frees_the_code)
{
    IrModule *module = parse_kernel("%s", with_sine);
    TestKernel kernel = load_kernel(module, 0);
    cr_assert(is_executable((uintptr_t)kernel.entry));
    codegen_unload(kernel.loaded);
    cr_assert_not(is_executable((uintptr_t)kernel.entry));
    ir_module_destroy(module);
}

static void *compile_and_run(void *module)
{
    float data[40] = {[39] = 1.5707964F};
    free(emit_text(codegen_ptx, module, (CodegenOptions){.sm = 80}));
    run_once(module, 0, 0, COUNT_OF(data), (uint64_t[]){(uintptr_t)data});
    return data[0] == 0 && data[39] > 0.9999F && data[39] <= 1 ? module : NULL;
}

Test(native, threads_with_small_stacks_compile_at_once)
{
    IrModule *module = parse_kernel("%s", with_sine);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    pthread_t threads[4];
    for (size_t index = 0; index < COUNT_OF(threads); index++)
        cr_assert_eq(pthread_create(&threads[index], &attributes, compile_and_run, module), 0);
    for (size_t index = 0; index < COUNT_OF(threads); index++) {
        void *result = NULL;
        pthread_join(threads[index], &result);
        cr_assert_eq(result, module);
    }
    pthread_attr_destroy(&attributes);
    ir_module_destroy(module);
}
