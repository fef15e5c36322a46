#include "tests/unit/ir/expect.h"

#include <stdio.h>
#include <stdlib.h>

Test(optimize, a_clamp_becomes_a_maximum_and_a_select)
{
    expect_optimized("entry:\n"
                     "    %high:bool = sle $b, $a\n"
                     "    branch %high, last, rest\n"
                     "last:\n"
                     "    %end:i32 = add $b, -1:i32\n"
                     "    jump join\n"
                     "rest:\n"
                     "    %low:bool = slt $a, 0:i32\n"
                     "    branch %low, first, join\n"
                     "first:\n"
                     "    jump join\n"
                     "join:\n"
                     "    %index:i32 = phi last %end, first 0:i32, rest $a\n"
                     "    store[4] $out, %index\n"
                     "    return\n",
                     "    %inside:bool = slt $a, $b\n"
                     "    %natural:i32 = smax $a, 0:i32\n"
                     "    %end:i32 = add $b, -1:i32\n"
                     "    %index:i32 = select %inside, %natural, %end\n"
                     "    store[4] $out, %index\n"
                     "    return\n");
}

Test(optimize, a_division_stays_behind_its_branch)
{
    const char *body = "entry:\n"
                       "    %zero:bool = eq $b, 0:i32\n"
                       "    branch %zero, join, divide\n"
                       "divide:\n"
                       "    %quotient:i32 = udiv $a, $b\n"
                       "    jump join\n"
                       "join:\n"
                       "    %result:i32 = phi entry 0:i32, divide %quotient\n"
                       "    store[4] $out, %result\n"
                       "    return\n";
    expect_optimized(body, body);
}

Test(optimize, an_indexed_slot_is_private_and_its_atomics_are_plain)
{
    expect_optimized("    %bins:ptr = slot[64]\n"
                     "    %bin:ptr = element[4] %bins, $a\n"
                     "    %old:i32 = atomic[umax] %bin, $b\n"
                     "    store[4] $out, %old\n"
                     "    return\n",
                     "    %bins:private = slot[64]\n"
                     "    %bin:private = element[4] %bins, $a\n"
                     "    %old:i32 = load[4] %bin\n"
                     "    %new:i32 = umax %old, $b\n"
                     "    store[4] %bin, %new\n"
                     "    store[4] $out, %old\n"
                     "    return\n");
}

Test(optimize, a_reference_to_a_local_or_an_array_needs_no_private_memory)
{
    expect_optimized("    %local:ptr = slot[4]\n"
                     "    store[4] %local, $b\n"
                     "    %negative:bool = slt $a, 0:i32\n"
                     "    %either:ptr = select %negative, %local, $in\n"
                     "    %value:i32 = load[4] %either\n"
                     "    store[4] $out, %value\n"
                     "    return\n",
                     "entry:\n"
                     "    %negative:bool = slt $a, 0:i32\n"
                     "    %device:ptr = select %negative, 0:ptr, $in\n"
                     "    branch %negative, join, array\n"
                     "array:\n"
                     "    %element:i32 = load[4] %device\n"
                     "    jump join\n"
                     "join:\n"
                     "    %value:i32 = phi entry $b, array %element\n"
                     "    store[4] $out, %value\n"
                     "    return\n");
}

Test(optimize, a_pointer_kept_in_memory_is_refused)
{
    Diag diag;
    IrModule *module = parse_body("store[8] $out, $in\nreturn\n");
    cr_expect_not(ir_optimize(module, &diag));
    cr_expect_eq(diag.code, DIAG_REFERENCE);
    ir_module_destroy(module);
}

Test(optimize, uncalled_functions_go_and_the_rest_are_renumbered)
{
    expect_optimized("entry:\n"
                     "    %slot:ptr = slot[4]\n"
                     "    branch false, never, always\n"
                     "never:\n"
                     "    call[@unused]\n"
                     "    return\n"
                     "always:\n"
                     "    %call = call[@read] %slot\n"
                     "    %value:i32 = result[0] %call\n"
                     "    store[4] $out, %value\n"
                     "    return\n"
                     "}\n"
                     "function @unused {\n"
                     "    return\n"
                     "}\n"
                     "function @read (private) returns (i32) {\n"
                     "    %value:i32 = load[4] argument[0]\n"
                     "    return %value\n",
                     "    %slot:private = slot[4]\n"
                     "    %call = call[@read] %slot\n"
                     "    %value:i32 = result[0] %call\n"
                     "    store[4] $out, %value\n"
                     "    return\n"
                     "}\n"
                     "function @read (private) returns (i32) {\n"
                     "    %value:i32 = load[4] argument[0]\n"
                     "    return %value\n");
}

static bool keep_second_fault(void *module)
{
    ir_remove_checks(module, (bool[]){false, true});
    return true;
}

Test(optimize, removed_checks_take_along_what_only_they_needed)
{
    Diag diag;
    IrModule *module = parse_body("entry:\n"
                                  "    %length:i32 = load[4] $in\n"
                                  "    %inside:bool = ult $a, %length\n"
                                  "    check[!first] %inside, $a, %length\n"
                                  "    %small:bool = ult $b, 9:i32\n"
                                  "    check[!second] %small, $b, 9:i32\n"
                                  "    %zero:bool = eq $a, 0:i32\n"
                                  "    branch %zero, bad, good\n"
                                  "bad:\n"
                                  "    store[4] $out, $a\n"
                                  "    fault[!first] 0:i32, 0:i32\n"
                                  "good:\n"
                                  "    return\n");
    cr_assert(arena_protect(keep_second_fault, module, &diag));
    expect_body(module, "    %small:bool = ult $b, 9:i32\n"
                        "    check[!second] %small, $b, 9:i32\n"
                        "    return\n");
}

/* Each step has its own slot, a test that only the last step's result decides, and a way to a
 * shared fault: a pass that recursed, or took a round for each step, would not get through. */
Test(optimize, a_long_cascade_folds_to_its_result, .timeout = 120)
{
    enum { STEPS = 5000 };
    char *body = NULL;
    size_t size_bytes = 0;
    FILE *text = open_memstream(&body, &size_bytes);
    cr_assert_not_null(text);
    for (int step = 0; step <= STEPS; step++)
        (void)fprintf(text, "%%slot%d:ptr = slot[4]\n", step);
    (void)fprintf(text, "jump step0\n");
    for (int step = 0; step < STEPS; step++)
        (void)fprintf(text,
                      "step%1$d:\n"
                      "%%count%1$d:i32 = load[4] %%slot%1$d\n"
                      "%%right%1$d:bool = eq %%count%1$d, %1$d:i32\n"
                      "branch %%right%1$d, yes%1$d, no%1$d\n"
                      "yes%1$d:\n"
                      "%%next%1$d:i32 = add %%count%1$d, 1:i32\n"
                      "store[4] %%slot%2$d, %%next%1$d\n"
                      "jump step%2$d\n"
                      "no%1$d:\n"
                      "store[4] %%slot%2$d, $a\n"
                      "%%low%1$d:bool = slt $b, %1$d:i32\n"
                      "branch %%low%1$d, bad, step%2$d\n",
                      step, step + 1);
    (void)fprintf(text,
                  "step%1$d:\n%%total:i32 = load[4] %%slot%1$d\nstore[4] $out, %%total\nreturn\n"
                  "bad:\nfault[!first] $a, $b\n",
                  STEPS);
    cr_assert_eq(fclose(text), 0);
    expect_optimized(body, "store[4] $out, 5000:i32\nreturn\n");
    free(body);
}
