#include "tests/unit/runtime/spirv/harness.h"

#include "ir/text/text.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MODULE "module \"test\" i32\nparameter $in buffer\nparameter $out buffer\n"

/* The helper reads a parameter, clears and uses its caller's slot, and has three results. */
static const char with_helper[] =
    MODULE "parameter $length scalar i32\n"
           "fault !range \"System.IndexOutOfRangeException\" \"Outside.\" collection \"in\"\n"
           "fault !seven \"Seven\" \"Seven.\"\n"
           "function @kernel {\n"
           "%own:private = slot[24]\nclear %own\n"
           "%call = call[@fetch] iteration, %own\n"
           "%x:i32 = result[0] %call\n%odd:bool = result[1] %call\n%to:ptr = result[2] %call\n"
           "%cell:private = element[4] %own, %x\n%kept:i32 = load[4] %cell\n"
           "%y:i32 = select %odd, %kept, -1:i32\nstore[4] %to, %y\nreturn\n}\n"
           "function @fetch (i32, private) returns (i32, bool, ptr) {\n"
           "%inside:bool = ult argument[0], $length\n"
           "check[!range] %inside, argument[0], $length\n"
           "%from:ptr = element[4] $in, argument[0]\n%x:i32 = load[4] %from\n"
           "%bad:bool = eq %x, 7:i32\nbranch %bad, stop, go\n"
           "stop:\nfault[!seven] 0:i32, 0:i32\n"
           "go:\n%third:private = offset[12] argument[1]\nstore[4] %third, 33:i32\n"
           "%bit:i32 = and %x, 1:i32\n%odd:bool = ne %bit, 0:i32\n"
           "%to:ptr = element[4] $out, argument[0]\nreturn %x, %odd, %to\n}\n";

Test(spirv_kernels, helpers_give_several_results)
{
    int32_t in[] = {3, 5, 2};
    int32_t out[3] = {9, 9, 9};
    run_spirv_without_fault(with_helper, (RuntimeArgument[]){WHOLE(in), WHOLE(out), NUMBER(3)}, 0,
                            3);
    cr_expect_arr_eq(out, ((int32_t[]){33, 0, -1}), sizeof out);
}

/* Enough items for a driver to run them in vector lanes. */
Test(spirv_kernels, cleared_slots_hold_zeros_in_helpers_and_their_callers)
{
    static int32_t out[512];
    run_spirv_without_fault(
        MODULE "function @kernel {\n%own:private = slot[32]\nclear %own\n"
               "%index:i32 = and iteration, 7:i32\n%call = call[@read] %index, %own\n"
               "%bits:i32 = result[0] %call\n%sum:i32 = add %bits, iteration\n"
               "%to:ptr = element[4] $out, iteration\nstore[4] %to, %sum\nreturn\n}\n"
               "function @read (i32, private) returns (i32) {\n%own:private = slot[32]\n"
               "clear %own\n%mine:private = element[4] %own, argument[0]\n"
               "%theirs:private = element[4] argument[1], argument[0]\n%x:i32 = load[4] %mine\n"
               "%y:i32 = load[4] %theirs\n%bits:i32 = or %x, %y\nreturn %bits\n}\n",
        (RuntimeArgument[]){WHOLE(out), WHOLE(out)}, 0, 512);
    for (int32_t item = 0; item < 512; item++)
        cr_assert_eq(out[item], item);
}

Test(spirv_kernels, a_fault_in_a_helper_is_recorded)
{
    int32_t in[] = {3, 5, 7};
    int32_t out[3] = {0};
    Diag diag = {0};
    cr_assert(!run_spirv(with_helper, (RuntimeArgument[]){WHOLE(in), WHOLE(out), NUMBER(2)}, -1, 3,
                         &diag));
    cr_expect_str_eq(diag.exception, "System.IndexOutOfRangeException");
    cr_expect(strstr(diag.message, "-1") && strstr(diag.message, "2"), "%s", diag.message);
    cr_assert(!run_spirv(with_helper, (RuntimeArgument[]){WHOLE(in), WHOLE(out), NUMBER(3)}, 0, 3,
                         &diag));
    cr_expect_str_eq(diag.exception, "Seven");
}

Test(spirv_kernels, phis_follow_blocks_that_checks_split)
{
    int32_t in[] = {1, 2, 3, 4, 5};
    int32_t out[4] = {0};
    int32_t counts[] = {0, 1, 2, 5};
    run_spirv_without_fault(
        MODULE "parameter $counts table i32\nfault !zero \"Zero\" \"Zero.\"\n"
               "function @kernel {\nentry:\n%count:i32 = lookup $counts, iteration\njump head\n"
               "head:\n%k:i32 = phi entry 0:i32, body %next\n%p:ptr = phi entry $in, body %q\n"
               "%sum:i32 = phi entry 0:i32, body %more\n%even:bool = phi entry true, body %flip\n"
               "%go:bool = slt %k, %count\n%real:bool = ne %p, 0:ptr\n%both:bool = and %go, %real\n"
               "branch %both, body, done\n"
               "body:\n%x:i32 = load[4] %p\n%fine:bool = ne %x, 0:i32\n"
               "check[!zero] %fine, 0:i32, 0:i32\n%taken:i32 = select %even, %x, 0:i32\n"
               "%more:i32 = add %sum, %taken\n%flip:bool = xor %even, true\n"
               "%q:ptr = offset[4] %p\n%next:i32 = add %k, 1:i32\njump head\n"
               "done:\n%to:ptr = element[4] $out, iteration\nstore[4] %to, %sum\nreturn\n}\n",
        (RuntimeArgument[]){WHOLE(in), WHOLE(out), {0, 5, {counts, sizeof counts}}}, 0, 4);
    cr_expect_arr_eq(out, ((int32_t[]){0, 1, 1, 9}), sizeof out);
}

Test(spirv_kernels, unaligned_fields_and_long_iterations)
{
    enum { COUNT = 100, STRIDE = 9 };
    const int64_t first = (int64_t)1 << 40;
    uint8_t in[COUNT * STRIDE];
    uint8_t out[COUNT * STRIDE] = {0};
    for (size_t i = 0; i < sizeof in; i++)
        in[i] = (uint8_t)(i * 37);
    run_spirv_without_fault(
        "module \"packed\" i64\nparameter $in buffer\nparameter $out buffer\n"
        "parameter $first scalar i64\nfunction @kernel {\n%k:i64 = sub iteration, $first\n"
        "%a:ptr = element[9] $in, %k\n%b:ptr = offset[1] %a\n%x:i64 = load[1] %b\n"
        "%y:i64 = xor %x, iteration\n%c:ptr = element[9] $out, %k\nstore[1] %c, %y\nreturn\n}\n",
        (RuntimeArgument[]){WHOLE(in), WHOLE(out), NUMBER(first)}, first, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        int64_t before = 0;
        int64_t after = 0;
        memcpy(&before, &in[(i * STRIDE) + 1], sizeof before);
        memcpy(&after, &out[i * STRIDE], sizeof after);
        cr_assert_eq(after, before ^ (first + (int64_t)i));
    }
}

Test(spirv_kernels, products_are_rounded_before_they_are_added)
{
    float in[] = {1 + 0x1p-12F, -1};
    float out[1] = {0};
    run_spirv_without_fault(MODULE "function @kernel {\n%x:f32 = load[4] $in\n"
                                   "%p:ptr = offset[4] $in\n%y:f32 = load[4] %p\n"
                                   "%square:f32 = fmul %x, %x\n%sum:f32 = fadd %square, %y\n"
                                   "store[4] $out, %sum\nreturn\n}\n",
                            (RuntimeArgument[]){WHOLE(in), WHOLE(out)}, 0, 1);
    cr_expect_eq(out[0], 0x1p-11F);
}

/* One work-item, which a driver cannot put in a vector with others. */
Test(spirv_kernels, sums_keep_their_order)
{
    enum { COUNT = 256 };
    float in[COUNT] = {0x1p24F};
    float out[1] = {0};
    for (int i = 1; i < COUNT; i++)
        in[i] = 1;
    run_spirv_without_fault(
        MODULE "parameter $count scalar i32\nfunction @kernel {\nentry:\njump head\nhead:\n"
               "%k:i32 = phi entry 0:i32, body %next\n%sum:f32 = phi entry 0:f32, body %more\n"
               "%go:bool = slt %k, $count\nbranch %go, body, done\n"
               "body:\n%p:ptr = element[4] $in, %k\n%x:f32 = load[4] %p\n"
               "%more:f32 = fadd %sum, %x\n%next:i32 = add %k, 1:i32\njump head\n"
               "done:\n%to:ptr = element[4] $out, iteration\nstore[4] %to, %sum\nreturn\n}\n",
        (RuntimeArgument[]){WHOLE(in), WHOLE(out), NUMBER(COUNT)}, 0, 1);
    cr_expect_eq(out[0], 0x1p24F);
}

/* Cell k of $out takes atomic k of IR_ATOMICS, and the last a compare-exchange. */
#define ATOMICS(integer, real, size, index)                                                       \
    MODULE "function @kernel {\n" index "%one:" real                                              \
           " = sitof 1:i32\n" ATOMIC(integer, size, 0, add, "%x")                                 \
               ATOMIC(real, size, 1, fadd, "%one") ATOMIC(integer, size, 2, smin, "%x")           \
                   ATOMIC(integer, size, 3, smax, "%x") ATOMIC(integer, size, 4, umin, "%x")      \
                       ATOMIC(integer, size, 5, umax, "%x") ATOMIC(integer, size, 6, and, "%x")   \
                           ATOMIC(integer, size, 7, or, "%x") ATOMIC(integer, size, 8, xor, "%x") \
                               ATOMIC(integer, size, 9, exchange,                                 \
                                      "5:" integer) "%last:ptr = element[" #size                  \
                                                    "] $out, 10:i32\n%old:" integer               \
                                                    " = compare_exchange %last, 3:" integer       \
                                                    ", 4:" integer "\nreturn\n}\n"
#define ATOMIC(type, size, cell, name, value)                    \
    "%p" #cell ":ptr = element[" #size "] $out, " #cell ":i32\n" \
    "%old" #cell ":" type " = atomic[" #name "] %p" #cell ", " value "\n"

Test(spirv_kernels, atomics)
{
    enum { FIRST = -3000, COUNT = 5000, SUM = -2502500, FLOAT_5000 = 0x459c4000 };
    int32_t narrow[] = {0, 0, 0, 0, 9, 0, -1, 0, 6, 0, 3};
    int64_t wide[] = {0, 0, 0, 0, 9, 0, -1, 0, 6, 0, 3};
    run_spirv_without_fault(ATOMICS("i32", "f32", 4, "%x:i32 = add iteration, 0:i32\n"),
                            (RuntimeArgument[]){{0}, WHOLE(narrow)}, FIRST, COUNT);
    run_spirv_without_fault(ATOMICS("i64", "f64", 8, "%x:i64 = sext iteration\n"),
                            (RuntimeArgument[]){{0}, WHOLE(wide)}, FIRST, COUNT);
    cr_expect_arr_eq(narrow, ((int32_t[]){SUM, FLOAT_5000, FIRST, 1999, 0, -1, 0, -1, 6, 5, 4}),
                     sizeof narrow);
    cr_expect_arr_eq(wide,
                     ((int64_t[]){SUM, 0x40b3880000000000, FIRST, 1999, 0, -1, 0, -1, 6, 5, 4}),
                     sizeof wide);
}

/* How many instructions `op` end in the word `last`. */
static int count_instructions(const char *text, CodegenOptions options, SpvOp op, uint32_t last)
{
    CodegenImage image = valid_spirv(text, options);
    int count = 0;
    for (const uint32_t *words = NULL; (words = next_instruction(&image, words, op));)
        count += words[(*words >> SpvWordCountShift) - 1] == last;
    free(image.bytes);
    return count;
}

#define COPY(type)                                                                    \
    MODULE "parameter $unused scalar f64\nfunction @kernel {\n%x:" type " = load[4] " \
           "$in\nstore[4] $out, %x\nreturn\n}\n"

Test(spirv_modules, ask_for_doubles_only_if_they_use_them)
{
    CodegenOptions plain = {0};
    cr_expect_eq(count_instructions(COPY("f32"), plain, SpvOpCapability, SpvCapabilityFloat64), 0);
    cr_expect_eq(count_instructions(COPY("f64"), plain, SpvOpCapability, SpvCapabilityFloat64), 1);
}

Test(spirv_modules, promise_only_what_the_options_allow)
{
    CodegenOptions plain = {0};
    CodegenOptions free_hand = {.distinct = true, .fast_math = true};
    SpvExecutionMode strict = SpvExecutionModeContractionOff;
    cr_expect_eq(count_instructions(COPY("f32"), plain, SpvOpExecutionMode, strict), 1);
    cr_expect_eq(count_instructions(COPY("f32"), free_hand, SpvOpExecutionMode, strict), 0);
    /* The block is never written, whatever the options; $in joins it. */
    SpvFunctionParameterAttribute constant = SpvFunctionParameterAttributeNoWrite;
    cr_expect_eq(count_instructions(COPY("f32"), plain, SpvOpDecorate, constant), 1);
    cr_expect_eq(count_instructions(COPY("f32"), free_hand, SpvOpDecorate, constant), 2);
    free_hand.buffer_limit = 1; /* now $out shares its argument */
    cr_expect_eq(count_instructions(COPY("f32"), free_hand, SpvOpDecorate, constant), 1);
}

Test(spirv_modules, start_the_life_of_each_slot)
{
    cr_expect_eq(count_instructions(with_helper, (CodegenOptions){0}, SpvOpLifetimeStart, 0), 1);
}

Test(spirv_modules, ask_for_their_own_routines_to_be_inlined)
{
    CodegenImage image = valid_spirv(with_helper, (CodegenOptions){0});
    const uint32_t *words = NULL;
    static const uint32_t controls[] = {
        SpvFunctionControlMaskNone, SpvFunctionControlDontInlineMask, SpvFunctionControlInlineMask};
    for (size_t index = 0; index < sizeof controls / sizeof *controls; index++) {
        words = next_instruction(&image, words, SpvOpFunction);
        cr_assert(words && words[3] == controls[index], "function %zu", index);
    }
    free(image.bytes);
}

Test(spirv_modules, refuse_more_buffers_than_a_kernel_can_take)
{
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *stream = open_memstream(&text, &size_bytes);
    cr_assert(stream && fputs(MODULE, stream) >= 0);
    for (int i = 0; i < 250; i++)
        cr_assert(fprintf(stream, "parameter $p%d buffer\n", i) > 0);
    cr_assert(fputs("function @kernel {\nreturn\n}\n", stream) >= 0 && fclose(stream) == 0);
    Diag diag = {0};
    IrModule *module = ir_parse(text, &diag);
    cr_assert(module, "%s", diag.message);
    CodegenImage image = {0};
    cr_expect(!codegen_spirv(module, &(CodegenOptions){0}, &image, &diag));
    cr_expect_eq(diag.code, DIAG_LIMIT);
    ir_module_destroy(module);
    free(text);
}
