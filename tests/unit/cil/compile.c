#include "ir/optimize.h"
#include "ir/text/text.h"
#include "tests/unit/cil/toy_host.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum {
    LDARG_0 = 0x02,
    LDLOC_0 = 0x06,
    STLOC_0 = 0x0A,
    LDLOCA_S = 0x12,
    LDC_0 = 0x16,
    LDC_2 = 0x18,
    POP = 0x26,
    CALL = 0x28,
    RET = 0x2A,
    BR_S = 0x2B,
    BRFALSE_S = 0x2C,
    ADD = 0x58,
    SUB = 0x59,
    MUL = 0x5A,
    LDFLD = 0x7B,
    STFLD = 0x7D,
    LDSFLD = 0x7E,
    STSFLD = 0x80,
    BOX = 0x8C,
    NEWARR = 0x8D,
    LDLEN = 0x8E,
    STELEM_I4 = 0x9E,
    UNBOX_ANY = 0xA5
};

/* Output[i] = the value that the given code pushes. */
#define STORING(...) TOY_CODE(LDSFLD, TOY_OUTPUT, LDARG_0, __VA_ARGS__, STELEM_I4, RET)
#define CALLING_HELPER STORING(LDARG_0, CALL, TOY_HELPER)
#define NO_HELPER ((ToyCode){0})

static char *compiled_text(ToyCode kernel, ToyCode helper)
{
    Diag diag;
    CilKernel compiled;
    cr_assert(toy_compile(kernel, helper, &compiled, &diag), "%s", diag.message);
    cr_assert(ir_verify(compiled.module, true, &diag), "%s", diag.message);
    char *text = ir_print(compiled.module, &diag);
    ir_module_destroy(compiled.module);
    return text;
}

static void assert_refused(ToyCode kernel, ToyCode helper, DiagCode code, const char *words)
{
    Diag diag;
    CilKernel compiled;
    cr_assert_not(toy_compile(kernel, helper, &compiled, &diag));
    cr_assert_eq(diag.code, code, "%s", diag.message);
    cr_assert(strstr(diag.message, words), "%s", diag.message);
}

Test(compile, plans_a_route_to_each_capture)
{
    Diag diag;
    CilKernel kernel;
    cr_assert(toy_compile(STORING(LDSFLD, TOY_SCALE), NO_HELPER, &kernel, &diag), "%s",
              diag.message);
    cr_assert_eq(kernel.plan.inputs.count, kernel.module->parameters.count);
    const char *names[CIL_QUERY_CONSTANT + 1] = {0};
    for (uint32_t k = 0; k < kernel.plan.inputs.count; k++) {
        CilInput input = kernel.plan.inputs.items[k];
        names[input.query] = kernel.plan.sources.items[input.source].name;
    }
    cr_assert_str_eq(names[CIL_QUERY_FIELD], "Program.Scale");
    cr_assert_str_eq(names[CIL_QUERY_DATA], "Program.Output");
    cr_assert_str_eq(names[CIL_QUERY_LENGTH], "Program.Output");
    ir_module_destroy(kernel.module);
}

Test(compile, leaves_no_trace_of_helpers_locals_and_structs)
{
    char *plain = compiled_text(STORING(LDARG_0, LDC_2, MUL), NO_HELPER);
    char *roundabout = compiled_text(
        CALLING_HELPER, TOY_CODE(LDLOCA_S, 2, LDARG_0, STFLD, TOY_SECOND, LDLOCA_S, 2, LDFLD,
                                 TOY_SECOND, LDC_2, MUL, STLOC_0, BR_S, 0, LDLOC_0, RET));
    cr_assert_str_eq(roundabout, plain);
    free(plain);
    free(roundabout);
}

Test(compile, names_construct_method_offset_line_and_chain)
{
    ToyCode boxing = TOY_CODE(LDARG_0, BOX, TOY_INT, UNBOX_ANY, TOY_INT, RET);
    assert_refused(CALLING_HELPER, boxing, DIAG_BOXING, "box Int32");
    assert_refused(CALLING_HELPER, boxing, DIAG_BOXING,
                   "\n  at Program.Helper IL_0001\n  from Program.Kernel IL_0007 (Program.cs:17)");
}

Test(compile, judges_only_what_folding_leaves)
{
    free(compiled_text(CALLING_HELPER,
                       TOY_CODE(LDLOC_0, BRFALSE_S, 6, LDARG_0, STSFLD, TOY_SCALE, LDARG_0, RET)));
    assert_refused(CALLING_HELPER,
                   TOY_CODE(LDARG_0, BRFALSE_S, 6, LDARG_0, STSFLD, TOY_SCALE, LDARG_0, RET),
                   DIAG_CAPTURE_WRITE, "Program.Scale");
}

Test(compile, checks_the_length_of_an_array_that_varies)
{
    free(compiled_text(STORING(LDC_2, NEWARR, TOY_INT, LDLEN), NO_HELPER));
    char *text = compiled_text(STORING(LDARG_0, NEWARR, TOY_INT, LDLEN), NO_HELPER);
    cr_expect(strstr(text, "OverflowException") && strstr(text, "reserve"), "%s", text);
    free(text);
}

Test(compile, turns_a_tail_call_into_a_loop)
{
    char *text = compiled_text(CALLING_HELPER, TOY_CODE(LDARG_0, BRFALSE_S, 9, LDARG_0, LDC_2, SUB,
                                                        CALL, TOY_HELPER, RET, LDARG_0, RET));
    cr_expect(strstr(text, "phi") && !strstr(text, "call ") && !strstr(text, "slot"), "%s", text);
    free(text);
}

Test(compile, refuses_malformed_programs)
{
    assert_refused(TOY_CODE(ADD, RET), NO_HELPER, DIAG_INVALID_IL, "empty stack");
    assert_refused(TOY_CODE(LDC_0, POP), NO_HELPER, DIAG_INVALID_IL, "malformed at IL_0001");
    assert_refused(TOY_CODE(BR_S, 1, LDSFLD, TOY_SCALE, RET), NO_HELPER, DIAG_INVALID_IL,
                   "malformed at IL_0003");
    assert_refused(TOY_CODE(LDSFLD, 0, 0, 0, 0, RET), NO_HELPER, DIAG_METADATA, "Token 0");
    assert_refused(CALLING_HELPER, NO_HELPER, DIAG_RUNTIME_CALL, "has no IL");
}

Test(compile, gives_valid_ir_or_a_diagnostic_for_any_damaged_method)
{
    enum { TRIALS = 20000 };
    ToyCode sound = TOY_CODE(LDLOCA_S, 2, LDARG_0, STFLD, TOY_SECOND, LDSFLD, TOY_OUTPUT, LDARG_0,
                             LDSFLD, TOY_SCALE, LDLOC_0, ADD, STELEM_I4, LDC_2, NEWARR, TOY_INT,
                             LDLEN, STLOC_0, LDARG_0, LDARG_0, BRFALSE_S, 2, LDC_2, MUL, RET);
    unsigned seed = 1;
    int accepted = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint8_t bytes[64];
        memcpy(bytes, sound.bytes, sound.size_bytes);
        for (int change = 0; change <= trial % 3; change++)
            bytes[(size_t)rand_r(&seed) % sound.size_bytes] = (uint8_t)rand_r(&seed);
        Diag diag;
        CilKernel kernel;
        if (!toy_compile(CALLING_HELPER, (ToyCode){bytes, sound.size_bytes}, &kernel, &diag)) {
            cr_assert_neq(diag.code, DIAG_INTERNAL, "trial %d: %s", trial, diag.message);
            continue;
        }
        cr_assert(ir_verify(kernel.module, true, &diag), "trial %d: %s", trial, diag.message);
        ir_module_destroy(kernel.module);
        accepted++;
    }
    cr_assert_gt(accepted, TRIALS / 100);
}
