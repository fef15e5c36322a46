/* However a PTX kernel shares out its iterations, it does what the processor's scalar code does. */
#include "tests/unit/codegen/simulated.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { MEMORY_BYTES = 1 << 15, ORIGIN_BYTES = 1024 };

typedef struct Memory {
    alignas(CODEGEN_ALIGNMENT) uint8_t in[MEMORY_BYTES];
    uint8_t out[MEMORY_BYTES];
} Memory;

static IrModule *parse_body(const char *index_type, const char *body)
{
    return parse_kernel(
        "module \"threads\" %s\nparameter $in buffer\nparameter $out buffer\n"
        "parameter $n scalar i32\nfault !range \"A\" \"a\"\nfunction @0 {\n%s\nreturn\n}\n",
        index_type, body);
}

/* Every float of the output is a small integer, so that sums are exact in any order. */
static void fill(Memory *memory, uint64_t block[3])
{
    uint64_t state = 1;
    for (size_t index = 0; index < MEMORY_BYTES; index += sizeof(float)) {
        uint32_t bits = (uint32_t)next_random(&state);
        float small = (float)(bits % 100);
        memcpy(memory->in + index, &bits, sizeof bits);
        memcpy(memory->out + index, &small, sizeof small);
    }
    block[0] = (uintptr_t)(memory->in + ORIGIN_BYTES);
    block[1] = (uintptr_t)(memory->out + ORIGIN_BYTES);
    block[2] = 7;
}

static void expect_agreement(const char *index_type, const char *body, uint32_t width, bool strides)
{
    static const int64_t firsts[] = {0, 1, 15, 18, -37}, counts[] = {1, 2, 4, 15, 16, 35, 700};
    static Memory expected, actual;
    IrModule *module = parse_body(index_type, body);
    TestKernel scalar = load_kernel(module, 1);
    Simulated simulated = simulated_load(module, 90, true);
    cr_expect(simulated.grid.width == width && simulated.grid.strides == strides, "%u, %d:\n%s",
              simulated.grid.width, simulated.grid.strides, body);
    for (size_t turn = 0; turn < COUNT_OF(firsts) * COUNT_OF(counts); turn++) {
        int64_t first = firsts[turn / COUNT_OF(counts)], count = counts[turn % COUNT_OF(counts)];
        uint64_t block[3];
        fill(&expected, block);
        run_kernel(scalar, first, count, block);
        fill(&actual, block);
        simulated_run(&simulated, first, count, block,
                      (Reachable[]){{actual.in, MEMORY_BYTES}, {actual.out, MEMORY_BYTES}, {0}});
        cr_assert_eq(memcmp(&expected, &actual, sizeof actual), 0, "%ld from %ld:\n%s", count,
                     first, body);
    }
    simulated_unload(&simulated);
    codegen_unload(scalar.loaded);
    ir_module_destroy(module);
}

/* Running an iteration twice would show, as would missing one. */
#define ACCUMULATE(type, bytes, index)                                                       \
    "%from:ptr = element[" #bytes "] $in, " index "\n%x:" type " = load[" #bytes "] %from\n" \
    "%to:ptr = element[" #bytes "] $out, iteration\n%y:" type " = load[" #bytes "] %to\n"    \
    "%sum:" type " = add %x, %y\nstore[" #bytes "] %to, %sum\n"
#define BYTE \
    "%from:ptr = element[1] $in, iteration\n%byte:i8 = load[1] %from\n%x:i32 = zext %byte\n"
#define WORD "%from:ptr = element[4] $in, iteration\n%x:i32 = load[4] %from\n"

Test(ptx_threads, a_thread_takes_sixteen_bytes_of_arrays_that_are_walked_in_step)
{
    expect_agreement("i32", ACCUMULATE("i8", 1, "iteration"), 16, false);
    expect_agreement("i32", ACCUMULATE("i16", 2, "iteration"), 8, false);
    expect_agreement("i32", ACCUMULATE("i32", 4, "iteration"), 4, false);
    expect_agreement("i64", ACCUMULATE("i32", 4, "iteration"), 4, false);
    expect_agreement("i32", ACCUMULATE("i64", 8, "iteration"), 2, false);
    expect_agreement("i32",
                     BYTE "%at:ptr = element[4] $in, %x\n%y:i32 = load[4] %at\n"
                          "%to:ptr = element[4] $out, iteration\nstore[4] %to, %y",
                     4, false);
}

#define AHEAD(by) "%next:i32 = add iteration, " #by ":i32\n" ACCUMULATE("i32", 4, "%next")

Test(ptx_threads, an_index_with_a_constant_added_is_as_wide_as_that_leaves_aligned)
{
    expect_agreement("i32", AHEAD(4), 4, false);
    expect_agreement("i32", AHEAD(-8), 4, false);
    expect_agreement("i32", AHEAD(6), 2, false);
    expect_agreement("i32", AHEAD(1), 1, false);
}

Test(ptx_threads, other_kernels_keep_one_iteration_for_each_thread)
{
    expect_agreement("i32", "%next:i32 = add iteration, $n\n" ACCUMULATE("i32", 4, "%next"), 1,
                     false);
    expect_agreement("i64", "%next:i64 = mul iteration, 2:i64\n" ACCUMULATE("i32", 4, "%next"), 1,
                     false);
    expect_agreement(
        "i32",
        "%ok:bool = slt 0:i32, $n\ncheck[!range] %ok, $n, $n\n" ACCUMULATE("i32", 4, "iteration"),
        1, false);
}

Test(ptx_threads, groups_become_single_accesses)
{
    const char *bodies[] = {ACCUMULATE("i32", 4, "iteration"), AHEAD(4), AHEAD(-8)};
    for (size_t index = 0; index < COUNT_OF(bodies); index++) {
        IrModule *module = parse_body("i32", bodies[index]);
        char *text = emit_text(codegen_ptx, module,
                               (CodegenOptions){.distinct = true, .aligned = true, .sm = 90});
        cr_assert(strstr(text, "ld.global.nc.v4") && strstr(text, "ld.global.v4") &&
                      strstr(text, "st.global.v4"),
                  "%s", text);
        free(text);
        ir_module_destroy(module);
    }
}

Test(ptx_threads, bins_near_and_far_are_merged)
{
    expect_agreement(
        "i32", BYTE "%bin:ptr = element[4] $out, %x\n%old:i32 = atomic[add] %bin, 1:i32", 16, true);
    expect_agreement("i32",
                     WORD "%k:i32 = srem %x, 200:i32\n%bin:ptr = element[4] $out, %k\n%old:i32 = "
                          "atomic[xor] %bin, %x",
                     4, true);
    expect_agreement("i32",
                     WORD
                     "%k:i32 = and %x, 2047:i32\n%bin:ptr = element[8] $out, %k\n%w:i64 = sext %x\n"
                     "%old:i64 = atomic[smin] %bin, %w",
                     4, true);
    expect_agreement(
        "i32",
        BYTE "%bin:ptr = element[4] $out, %x\n%f:f32 = sitof %x\n%old:f32 = atomic[fadd] %bin, %f",
        16, true);
}

Test(ptx_threads, counters_of_every_kind_are_merged)
{
    expect_agreement("i32",
                     WORD "%a:i32 = atomic[add] $out, %x\n"
                          "%p:ptr = offset[4] $out\n%b:i32 = atomic[smax] %p, %x\n"
                          "%q:ptr = offset[8] $out\n%c:i32 = atomic[umin] %q, %x\n"
                          "%r:ptr = offset[12] $out\n%d:i32 = atomic[and] %r, %x\n"
                          "%s:ptr = offset[16] $out\n%e:f32 = atomic[fadd] %s, 1:f32",
                     4, true);
}

Test(ptx_threads, an_atomic_whose_result_is_used_stays_direct)
{
    expect_agreement("i32",
                     "%k:i32 = atomic[add] $out, 1:i32\n%low:i32 = and %k, 1023:i32\n"
                     "%to:ptr = element[4] $in, %low\nstore[4] %to, %k",
                     1, false);
}

Test(ptx_threads, tiny_floats_avoid_the_atomic_that_flushes_them)
{
    static const char body[] =
        BYTE "%tiny:f32 = bitcast %x\n%zero:f32 = load[4] $out\n%to:ptr = offset[4] $out\n"
             "%old:f32 = atomic[fadd] %to, %tiny";
    IrModule *module = parse_body("i32", body);
    char *text = emit_text(codegen_ptx, module, (CodegenOptions){.sm = 60});
    cr_assert(strstr(text, ".cas.b32") && strstr(text, ".add.f32"), "%s", text);
    free(text);

    Simulated simulated = simulated_load(module, 90, false);
    uint8_t units[2000];
    uint32_t sums[2] = {0}, expected = 0;
    for (size_t index = 0; index < sizeof units; index++)
        expected += units[index] = (uint8_t)index;
    simulated_run(&simulated, 0, sizeof units, (uint64_t[]){(uintptr_t)units, (uintptr_t)sums, 0},
                  (Reachable[]){{units, sizeof units}, {sums, sizeof sums}, {0}});
    cr_assert_eq(sums[1], expected);
    simulated_unload(&simulated);
    ir_module_destroy(module);
}

Test(ptx_threads, a_thread_that_faults_still_meets_its_block)
{
    IrModule *module = parse_body("i32", "%ok:bool = ne iteration, $n\ncheck[!range] %ok, $n, "
                                         "$n\n%old:i32 = atomic[add] $out, 1:i32");
    Simulated simulated = simulated_load(module, 90, false);
    int32_t counter = 0;
    IrFaultRecord record =
        simulated_run(&simulated, 0, 100, (uint64_t[]){0, (uintptr_t)&counter, 7},
                      (Reachable[]){{&counter, sizeof counter}, {0}});
    cr_assert(simulated.grid.strides && record.fault && record.iteration == 7 && counter == 99);
    simulated_unload(&simulated);
    ir_module_destroy(module);
}

/* The index is `start` + k * `step`, both wrapping, for k below $n. */
#define WALK(start, step, guard)                                                                 \
    "entry:\njump head\nhead:\n%k:i32 = phi entry 0:i32, join %next\n"                           \
    "%total:i32 = phi entry 0:i32, join %carried\n%more:bool = slt %k, $n\n"                     \
    "branch %more, body, done\nbody:\n%moved:i32 = mul %k, " step "\n"                           \
    "%index:i32 = add %moved, " start "\n%near:bool = " guard "\nbranch %near, read, join\n"     \
    "read:\n%from:ptr = element[4] $in, %index\n%x:i32 = load[4] %from\n%sum:i32 = add %total, " \
    "%x\n"                                                                                       \
    "jump join\njoin:\n%carried:i32 = phi body %total, read %sum\n%next:i32 = add %k, 1:i32\n"   \
    "jump head\ndone:\n%to:ptr = element[4] $out, iteration\nstore[4] %to, %total"

Test(ptx_threads, an_index_may_wrap_between_the_trips_that_use_it)
{
    expect_agreement("i32", WALK("iteration", "-2147483647:i32", "ult %index, 1000:i32"), 1, false);
}
