#include "hostglue/cli/grouped.h"

#include "ir/os/text.h"

#include <stdio.h>
#include <stdlib.h>

/* By the number of dimensions. */
static const int64_t usual_sizes[IR_GROUP_AXES][IR_GROUP_AXES] = {{256}, {16, 16}, {8, 8, 4}};

static bool choose_values(const IrModule *module, int64_t *values, Diag *diag)
{
    const IrFunction *function = module->functions.items[0];
    bool sizing[IR_PARAMETER_LIMIT] = {0};
    if (!ir_group_find_sizing(module, sizing, diag))
        return false;
    int64_t extents[IR_GROUP_AXES];
    uint32_t rank = 0;
    for (uint32_t axis = 0; axis < IR_GROUP_AXES; axis++) {
        const IrValue *extent = ir_value(
            function, ir_operand(function, ir_group_launch(module), IR_LAUNCH_ITEMS + axis));
        if (extent->op == IR_PARAMETER)
            extents[rank++] = extent->immediate;
    }
    for (uint32_t axis = 0; axis < rank; axis++) {
        values[extents[axis]] = usual_sizes[rank - 1][axis];
        sizing[extents[axis]] = false;
    }
    for (uint32_t index = 0; index < module->parameters.count; index++)
        if (sizing[index])
            return diag_fail(diag, DIAG_UNKNOWN_TARGET, NULL,
                             "The length of a shared array depends on %s, which is known only at "
                             "run time",
                             module->parameters.items[index].name);
    return true;
}

static bool print_phase(const IrModule *cut, const IrPhases *phases, uint32_t number,
                        const CodegenVariant *variant, FILE *stream, Diag *diag)
{
    IrModule *loop = codegen_lower_phase(cut, phases, number, variant, diag);
    CodegenImage code = {0};
    bool emitted = loop && codegen_assembly(loop, &variant->options, &code, diag);
    if (emitted)
        (void)fprintf(stream, "// Phase %u\n%s", number, (const char *)code.bytes);
    free(code.bytes);
    ir_module_destroy(loop);
    return emitted;
}

static bool emit_phases(const IrModule *module, const CodegenVariant *variant, CodegenImage *image,
                        Diag *diag)
{
    OsText text;
    FILE *stream = os_open_text(&text) ? text.stream : NULL;
    IrPhases phases;
    IrModule *cut = stream ? codegen_lower(module, variant, &phases, diag) : NULL;
    bool emitted = cut != NULL;
    for (uint32_t number = 0; emitted && number < phases.count; number++)
        emitted = print_phase(cut, &phases, number, variant, stream, diag);
    ir_module_destroy(cut);
    if (!stream || !os_close_text(&text))
        emitted = diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL, "out of memory");
    if (emitted)
        *image = (CodegenImage){.bytes = (uint8_t *)text.bytes, .size_bytes = text.size_bytes};
    else
        free(text.bytes);
    return emitted;
}

bool cli_emit_grouped(CodegenEmitter *emit, const IrModule *module, const CodegenVariant *variant,
                      CodegenImage *image, Diag *diag)
{
    bool for_cuda = emit == codegen_ptx || emit == codegen_llvm;
    IrGroupLimits limits = for_cuda ? ir_cuda_group_limits : ir_processor_group_limits;
    if (variant->for_gpu)
        limits.warp_size = IR_GPU_WARP_SIZE;
    limits.emulates_warps = variant->threads != IR_THREADS_MAY_LEAVE;
    int64_t values[IR_PARAMETER_LIMIT];
    if (!choose_values(module, values, diag))
        return false;
    IrModule *specialised =
        ir_group_specialise(module, values, &limits, for_cuda ? "CUDA" : "any device", diag);
    if (!specialised)
        return false;
    bool emitted = codegen_cuts(specialised, variant)
                       ? emit_phases(specialised, variant, image, diag)
                       : codegen_build(specialised, variant, emit, image, diag);
    ir_module_destroy(specialised);
    return emitted;
}
