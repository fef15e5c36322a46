#include "tests/unit/codegen/kernel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char scale_pairs[] =
    "module \"scale\" i32\nparameter $a scalar f32\nparameter $input buffer\nparameter $output "
    "buffer\n"
    "function @kernel {\n"
    "%from:ptr = element[8] $input, iteration\n%next:ptr = offset[4] %from\n"
    "%x:f32 = load[4] %from\n%y:f32 = load[4] %next\n%product:f32 = fmul $a, %x\n%sum:f32 = fadd "
    "%product, %y\n"
    "%to:ptr = element[4] $output, iteration\nstore[4] %to, %sum\nreturn\n}\n";

static const char private_array[] =
    "module \"private\" i32\nparameter $data buffer\nfault !range \"A\" \"a\"\n"
    "function @kernel {\n%slot:private = slot[64]\nclear %slot\n%call = call[@fill] %slot, $data\n"
    "%x:i32 = load[4] %slot\n%old:i32 = atomic[add] $data, %x\nreturn\n}\n"
    "function @fill (private, ptr) {\n%k:i32 = load[4] argument[1]\n%inside:bool = ult %k, 16:i32\n"
    "check[!range] %inside, %k, 16:i32\n%at:private = element[4] argument[0], %k\nstore[4] %at, "
    "%k\nreturn\n}\n";

static bool emits(const char *kernel, CodegenOptions options, const char *instruction)
{
    IrModule *module = parse_kernel("%s", kernel);
    options.sm = options.sm ? options.sm : 90;
    char *text = emit_text(codegen_ptx, module, options);
    bool found = strstr(text, instruction) != NULL;
    free(text);
    ir_module_destroy(module);
    return found;
}

Test(ptx, a_fence_orders_the_whole_card)
{
    static const char kernel[] =
        "module \"fenced\" i32\nparameter $data buffer\nfunction @kernel {\n"
        "%turn:i32 = atomic[add] $data, 1:i32\nfence\n%at:ptr = element[4] $data, %turn\n"
        "%x:i32 = load[4] %at\nstore[4] $data, %x\nreturn\n}\n";
    cr_assert(emits(kernel, (CodegenOptions){.distinct = true}, "fence.sc.gpu"));
    cr_assert(emits(kernel, (CodegenOptions){.distinct = true, .sm = 60}, "membar.gl"));
}

Test(ptx, inputs_go_through_the_read_only_cache_unless_they_may_be_written)
{
    cr_assert(emits(scale_pairs, (CodegenOptions){.distinct = true}, "ld.global.nc"));
    cr_assert_not(emits(scale_pairs, (CodegenOptions){0}, "ld.global.nc"));
}

Test(ptx, a_struct_is_one_load_if_its_buffer_is_aligned)
{
    cr_assert(
        emits(scale_pairs, (CodegenOptions){.distinct = true, .aligned = true}, "ld.global.nc.v2"));
    cr_assert_not(emits(scale_pairs, (CodegenOptions){.distinct = true}, ".v2"));
}

/* LLVM's strength reduction would add $n to the first address, which is wrong if the sum wraps. */
Test(ptx, an_address_is_not_derived_from_one_that_may_be_out_of_bounds)
{
    static const char kernel[] =
        "module \"wrap\" i32\nparameter $n scalar i32\nparameter $data buffer\nfunction @0 {\n"
        "entry:\n%a:bool = ult iteration, 100:i32\nbranch %a, first, between\n"
        "first:\n%p:ptr = element[12] $data, iteration\nstore[4] %p, 1:i32\njump between\n"
        "between:\n%sum:i32 = add iteration, $n\n%b:bool = slt %sum, $n\nbranch %b, second, done\n"
        "second:\n%q:ptr = element[12] $data, %sum\nstore[4] %q, 2:i32\njump "
        "done\ndone:\nreturn\n}\n";
    IrModule *module = parse_kernel("%s", kernel);
    char *text = emit_text(codegen_ptx, module, (CodegenOptions){.sm = 90});
    const char *sum = strstr(strstr(text, "st.global"), "add.s32");
    cr_assert_not_null(sum, "%s", text);
    char name[16], product[32];
    cr_assert_eq(sscanf(sum, "add.s32 %15[^,]", name), 1);
    (void)snprintf(product, sizeof product, ", %s, 12", name);
    cr_assert_not_null(strstr(sum, product), "%s", text);
    free(text);
    ir_module_destroy(module);
}

Test(ptx, only_fast_math_fuses)
{
    cr_assert(emits(scale_pairs, (CodegenOptions){0}, "mul.rn.f32"));
    cr_assert(emits(scale_pairs, (CodegenOptions){.fast_math = true}, "fma.rn.f32"));
}

/* The quotient is the same for every element, so a loop around the product can leave it out. */
Test(ptx, fast_math_does_not_divide_a_product_in_place_of_its_factor)
{
    IrModule *module =
        parse_kernel("module \"weigh\" i32\nparameter $a scalar f32\nparameter $b scalar f32\n"
                     "parameter $data buffer\nfunction @kernel {\n%%weight:f32 = fdiv $a, $b\n"
                     "%%at:ptr = element[4] $data, iteration\n%%x:f32 = load[4] %%at\n"
                     "%%y:f32 = fmul %%weight, %%x\nstore[4] %%at, %%y\nreturn\n}\n");
    char *text = emit_text(codegen_ptx, module, (CodegenOptions){.sm = 90, .fast_math = true});
    const char *division = strstr(text, "div.");
    cr_assert_not_null(division, "%s", text);
    cr_assert_not_null(strstr(division, "mul.f32"), "%s", text);
    free(text);
    ir_module_destroy(module);
}

Test(ptx, no_access_is_generic_even_in_helpers)
{
    cr_assert(emits(private_array, (CodegenOptions){0}, "st.local"));
    static const char *const generic[] = {"ld.b", "st.b", "ld.v", "st.v", "atom.add", "atom.cas"};
    for (size_t index = 0; index < COUNT_OF(generic); index++)
        cr_assert_not(emits(private_array, (CodegenOptions){0}, generic[index]), "%s",
                      generic[index]);
}

Test(ptx, an_old_card_gets_an_old_version)
{
    cr_assert(emits(private_array, (CodegenOptions){.sm = 60}, ".version 6.0\n.target sm_60"));
    cr_assert(emits(private_array, (CodegenOptions){.sm = 90}, ".version 7.8\n.target sm_90"));
}

Test(ptx, an_unknown_architecture_is_named_with_those_that_are_known)
{
    IrModule *module = parse_kernel("%s", scale_pairs);
    CodegenImage image;
    Diag diag;
    cr_assert_not(codegen_ptx(module, &(CodegenOptions){.sm = 52}, &image, &diag));
    cr_assert(strstr(diag.message, "sm_52") && strstr(diag.message, "sm_60, sm_61"), "%s",
              diag.message);
    cr_assert(codegen_nearest_sm(52) == 0 && codegen_nearest_sm(86) == 86 &&
              codegen_nearest_sm(91) == 90);
    ir_module_destroy(module);
}

/* NOLINTBEGIN(bugprone-command-processor): the command is a constant. */
static void assert_assembles_without_stack(const IrModule *module, uint32_t sm)
{
    char *text = emit_text(codegen_ptx, module, (CodegenOptions){.sm = sm});
    cr_assert_null(strstr(text, ".extern"), "%s", text);
    FILE *assembler = popen("file=$(mktemp) && cat >\"$file\" && ptxas -arch=sm_90 "
                            "-warn-lmem-usage -Werror \"$file\" -o /dev/null;"
                            "status=$?; rm -f \"$file\"; exit $status",
                            "we");
    cr_assert_not_null(assembler);
    (void)fputs(text, assembler);
    cr_assert_eq(pclose(assembler), 0, "%s", text);
    free(text);
}

static void need_assembler(void)
{
    if (system("command -v ptxas >/dev/null") != 0)
        cr_skip_test("there is no ptxas");
}
/* NOLINTEND(bugprone-command-processor) */

static IrModule *all_math(const char *type)
{
    char body[8192] = "";
    int length = 0;
    for (IrMath math = 0; math < IR_MATH_COUNT; math++)
        length += snprintf(body + length, sizeof body - length, "%%v%d:%s = math[%s] %%v%d%.*s\n",
                           math + 1, type, ir_math_info[math].text, math,
                           5 * (ir_math_info[math].operand_count - 1), ", %v0, %v0");
    return parse_kernel("module \"math\" i32\nparameter $data buffer\nfunction @kernel {\n%%v0:%s "
                        "= load[8] $data\n%s"
                        "store[8] $data, %%v%d\nreturn\n}",
                        type, body, IR_MATH_COUNT);
}

Test(ptx, all_of_math_is_linked_in_and_assembles)
{
    need_assembler();
    static const char *const types[] = {"f32", "f64"};
    for (size_t index = 0; index < COUNT_OF(types); index++) {
        IrModule *module = all_math(types[index]);
        assert_assembles_without_stack(module, 60);
        assert_assembles_without_stack(module, 90);
        ir_module_destroy(module);
    }
}
