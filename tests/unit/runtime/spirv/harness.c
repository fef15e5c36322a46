#include "tests/unit/runtime/spirv/harness.h"

#include "ir/text/text.h"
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

CodegenImage valid_spirv_of(const IrModule *module, CodegenOptions options)
{
    Diag diag = {0};
    CodegenImage image = {0};
    cr_assert(codegen_spirv(module, &options, &image, &diag), "%s", diag.message);
    /* NOLINTNEXTLINE(bugprone-command-processor,cert-env33-c): a fixed command */
    FILE *validator = popen("spirv-val --target-env spv1.3 -", "w");
    cr_assert(validator);
    cr_assert_eq(fwrite(image.bytes, 1, image.size_bytes, validator), image.size_bytes);
    cr_assert_eq(pclose(validator), 0, "spirv-val refuses\n%s", ir_print(module, &diag));
    cr_assert(has_reducible_flow(&image), "irreducible flow from\n%s", ir_print(module, &diag));
    return image;
}

CodegenImage valid_spirv(const char *text, CodegenOptions options)
{
    IrModule *module = parse(text);
    CodegenImage image = valid_spirv_of(module, options);
    ir_module_destroy(module);
    cr_assert_eq(spirv_version(&image), SPIRV_1_0);
    return image;
}

uint32_t spirv_version(const CodegenImage *image)
{
    return ((const uint32_t *)image->bytes)[1];
}

const uint32_t *next_instruction(const CodegenImage *image, const uint32_t *after, SpvOp op)
{
    enum { HEADER_WORDS = 5 };
    const uint32_t *words = (const uint32_t *)image->bytes;
    const uint32_t *end = words + (image->size_bytes / sizeof *words);
    const uint32_t *at = after ? after + (*after >> SpvWordCountShift) : words + HEADER_WORDS;
    while (at < end && op != SpvOpMax && (*at & SpvOpCodeMask) != op)
        at += *at >> SpvWordCountShift;
    return at < end ? at : NULL;
}

bool run_spirv(const char *text, RuntimeArgument *arguments, int64_t first, int64_t count,
               Diag *diag)
{
    free(valid_spirv(text, (CodegenOptions){.forbids_reassociation = true}).bytes);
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
