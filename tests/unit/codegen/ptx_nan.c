/* The conformance tests check the bits of NaNs; these check that arithmetic does not pay for it. */
#include "codegen/codegen.h"
#include "ir/optimize.h"
#include "ir/text/text.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL(body)                                                                \
    "module \"test\" i32\nparameter $out buffer\nparameter $x scalar f32\n"         \
    "parameter $y scalar f64\nfunction @kernel {\n" body "store[8] $out, %result\n" \
    "return\n}"

static bool works_on_bits(const char *text, bool fast_math)
{
    Diag diag;
    CodegenImage image;
    IrModule *module = ir_parse(text, &diag);
    cr_assert(
        module && ir_optimize(module, &diag) &&
            codegen_ptx(module, &(CodegenOptions){.sm = 90, .fast_math = fast_math}, &image, &diag),
        "%s", diag.message);
    bool found = strstr((char *)image.bytes, "inline asm\n\tmov.") != NULL;
    free(image.bytes);
    ir_module_destroy(module);
    return found;
}

Test(ptx_nan, bits_are_kept_only_where_they_may_show)
{
    cr_expect(works_on_bits(KERNEL("%result:f64 = math[fabs] $y\n"), false));
    cr_expect(works_on_bits(KERNEL("%result:f64 = fconvert $x\n"), false));
    cr_expect_not(works_on_bits(KERNEL("%result:f64 = math[fabs] $y\n"), true));
    cr_expect_not(works_on_bits(KERNEL("%size:f32 = math[fabs] $x\n%wide:f64 = fconvert %size\n"
                                       "%result:f64 = fadd %wide, $y\n"),
                                false));
    cr_expect_not(works_on_bits(
        KERNEL("%square:f32 = fmul $x, $x\n%result:f64 = fconvert %square\n"), false));
}
