/* What grouped kernels tell a driver, and which of them get sub-groups. Nothing is run. */
#include "ir/text/text.h"
#include "tests/unit/runtime/spirv/harness.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 48, HEIGHT = 2 };

#define SHUFFLE "%got:i32 = shuffle iteration, 1:i32\nstore[4] %own, %got\n"
#define ONLY_IF(condition, body) \
    "%go:bool = " condition "\nbranch %go, then, after\nthen:\n" body "jump after\nafter:\n"

static CodegenImage emit_grouped(const char *body, IrGroupThreads threads)
{
    char *text = NULL;
    cr_assert_geq(asprintf(&text,
                           "module \"groups\" i32\nparameter $data buffer\n"
                           "parameter $flag scalar i32\nfault !bad \"A\" \"a\"\nfunction @0 {\n"
                           "entry:\nlaunch[0] 3:i32, 1:i32, 1:i32, %d:i32, %d:i32, 1:i32\n"
                           "%%x:i32 = group[%d]\n%%item:i32 = group[%d]\n"
                           "%%own:ptr = element[4] $data, iteration\n%%read:i32 = load[4] %%own\n"
                           "%sreturn\n}\n",
                           WIDTH, HEIGHT, IR_GROUP_ITEM_X, IR_GROUP_ITEM, body),
                  0);
    Diag diag;
    IrModule *module = ir_parse(text, &diag);
    cr_assert(module, "%s\n%s", diag.message, text);
    IrModule *specialised =
        ir_group_specialise(module, NULL, &ir_cuda_group_limits, "a GPU", &diag);
    cr_assert(specialised && ir_group_lower(specialised, threads, &diag), "%s", diag.message);
    CodegenImage image = valid_spirv_of(specialised, (CodegenOptions){0});
    ir_module_destroy(specialised);
    ir_module_destroy(module);
    free(text);
    return image;
}

/* Its first operand, or 0 if the module lacks it. */
static uint32_t read_mode(const CodegenImage *image, SpvExecutionMode mode)
{
    for (const uint32_t *words = NULL;
         (words = next_instruction(image, words, SpvOpExecutionMode));)
        if (words[2] == mode)
            return words[3];
    return 0;
}

static void expect_sub_groups(const char *body, IrGroupThreads threads, bool expected)
{
    CodegenImage image = emit_grouped(body, threads);
    cr_expect_eq(read_mode(&image, SpvExecutionModeSubgroupSize), expected ? IR_GPU_WARP_SIZE : 0,
                 "%s", body);
    cr_expect_eq(spirv_version(&image), expected ? SPIRV_1_3 : SPIRV_1_0, "%s", body);
    free(image.bytes);
}

Test(spirv_groups, declare_their_size)
{
    CodegenImage image = emit_grouped("", IR_THREADS_MUST_STAY);
    cr_expect_eq(read_mode(&image, SpvExecutionModeLocalSize), WIDTH * HEIGHT);
    free(image.bytes);
}

Test(spirv_groups, use_sub_groups_if_lanes_stay_together_and_the_device_has_them)
{
    static const char *const bodies[] = {
        SHUFFLE,
        SHUFFLE "barrier[1]\n",
        ONLY_IF("ult %item, 64:i32", SHUFFLE) "barrier[0]\n",
        ONLY_IF("slt 31:i32, %item", SHUFFLE),
        "%warp:i32 = udiv %item, 32:i32\n" ONLY_IF("eq %warp, $flag", SHUFFLE),
        "%first:i32 = shuffle %read, 0:i32\n" ONLY_IF("eq %first, 0:i32", SHUFFLE),
        "%vote:bool = eq %read, 0:i32\n%votes:i32 = ballot %vote\n" ONLY_IF("eq %votes, 0:i32",
                                                                            SHUFFLE),
        SHUFFLE "%ok:bool = ne %read, 0:i32\ncheck[!bad] %ok, %x, %x\n"};
    for (size_t index = 0; index < sizeof bodies / sizeof *bodies; index++) {
        expect_sub_groups(bodies[index], IR_THREADS_IN_SUB_GROUPS, true);
        expect_sub_groups(bodies[index], IR_THREADS_MUST_STAY, false);
    }
}

Test(spirv_groups, use_shared_memory_if_lanes_or_warps_may_part_ways)
{
    static const char *const bodies[] = {
        ONLY_IF("ult %item, 48:i32", SHUFFLE),
        ONLY_IF("slt 32:i32, %item", SHUFFLE),
        ONLY_IF("ult %x, 32:i32", SHUFFLE), /* a row is a warp and a half */
        ONLY_IF("eq %read, 0:i32", SHUFFLE),
        "%half:i32 = lshr %item, 4:i32\n" ONLY_IF("eq %half, $flag", SHUFFLE),
        "%any:i32 = shuffle %read, %x\n" ONLY_IF("eq %any, 0:i32", SHUFFLE),
        "%ok:bool = ne %read, 0:i32\ncheck[!bad] %ok, %x, %x\n" SHUFFLE,
        ONLY_IF("ult %item, 64:i32", SHUFFLE "barrier[0]\n"),
        ONLY_IF("ult %item, 64:i32", SHUFFLE "barrier[1]\n")};
    for (size_t index = 0; index < sizeof bodies / sizeof *bodies; index++)
        expect_sub_groups(bodies[index], IR_THREADS_IN_SUB_GROUPS, false);
}

/* Going on from the barrier enters the inner cycle in its middle. */
Test(spirv_groups, stay_reducible_in_lockstep)
{
    free(emit_grouped("jump head\nhead:\n%k:i32 = phi entry 0:i32, after %next\n"
                      "%bit:i32 = and %k, %read\n" ONLY_IF(
                          "eq %bit, 0:i32",
                          SHUFFLE) "%next:i32 = add %k, 1:i32\n%more:bool = slt %next, $flag\n"
                                   "branch %more, head, done\ndone:\n",
                      IR_THREADS_MUST_STAY)
             .bytes);
}
