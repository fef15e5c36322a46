#include "tests/unit/runtime/spirv/harness.h"

#include "ir/text.h"
#include "tests/unit/runtime/spirv/flow.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

static IrModule *parse(const char *text)
{
    Diag diag = {0};
    IrModule *module = ir_parse(text, &diag);
    cr_assert(module, "%s\n%s", diag.message, text);
    return module;
}

CodegenImage valid_spirv(const char *text, CodegenOptions options)
{
    Diag diag = {0};
    IrModule *module = parse(text);
    CodegenImage image = {0};
    cr_assert(codegen_spirv(module, &options, &image, &diag), "%s", diag.message);
    ir_module_destroy(module);
    /* NOLINTNEXTLINE(bugprone-command-processor,cert-env33-c): a fixed command */
    FILE *validator = popen("spirv-val --target-env spv1.0 -", "w");
    cr_assert(validator);
    cr_assert_eq(fwrite(image.bytes, 1, image.size_bytes, validator), image.size_bytes);
    cr_assert_eq(pclose(validator), 0, "spirv-val refuses\n%s", text);
    cr_assert(has_reducible_flow(&image), "irreducible flow from\n%s", text);
    return image;
}

bool run_spirv(const char *text, RuntimeArgument *arguments, int64_t first, int64_t count,
               Diag *diag)
{
    free(valid_spirv(text, (CodegenOptions){.hides_sums = true}).bytes);
    free(valid_spirv(text, (CodegenOptions){.distinct = true, .fast_math = true}).bytes);
    if (!runtime_count_devices(RUNTIME_OPENCL, diag))
        cr_skip_test("%s", diag->message);
    RuntimeDevice *device = runtime_open(RUNTIME_OPENCL, 0, diag);
    cr_assert(device, "%s", diag->message);
    IrModule *module = parse(text);
    RuntimeProgram *program = runtime_program_create(device, module, false, diag);
    cr_assert(program, "%s", diag->message);
    bool finished = runtime_launch(program, arguments, first, count, diag);
    cr_assert(finished || diag->code == DIAG_FAULT, "%s", diag->message);
    runtime_program_destroy(program);
    ir_module_destroy(module);
    runtime_close(device);
    return finished;
}

void run_spirv_without_fault(const char *text, RuntimeArgument *arguments, int64_t first,
                             int64_t count)
{
    Diag diag = {0};
    cr_assert(run_spirv(text, arguments, first, count, &diag), "%s", diag.message);
}
