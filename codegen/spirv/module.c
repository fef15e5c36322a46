/* SPIR-V for OpenCL, written straight from the IR; the driver optimises. It is version 1.0, or 1.3
 * if the kernel uses sub-groups. */
#include "codegen/spirv/emitter.h"
#include "codegen/targets.h"

#include <stdlib.h>
#include <string.h>

/* The specification's universal limits. */
enum { ARGUMENT_LIMIT = 255, INSTRUCTION_WORD_LIMIT = 65535 };

typedef struct Job {
    SpirvWriter writer;
    SpirvEmitter emitter;
    CodegenImage *image;
    Diag *diag;
} Job;

static void find_shared_buffers(SpirvEmitter *emitter)
{
    const IrModule *module = emitter->module;
    Arena *arena = &emitter->writer->arena;
    bool *is_shared = ARENA_NEW(arena, bool, module->parameters.count);
    for (uint32_t index = 1; index < module->functions.count; index++) {
        const IrFunction *function = module->functions.items[index];
        for (IrRef ref = 1; ref < function->values.count; ref++) {
            const IrValue *value = ir_value(function, ref);
            if (value->op != IR_PARAMETER || value->type != IR_POINTER ||
                is_shared[value->immediate])
                continue;
            is_shared[value->immediate] = true;
            LIST_PUSH(arena, emitter->shared, (uint32_t)value->immediate);
        }
    }
}

static uint32_t count_buffers(const IrModule *module, uint32_t limit)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->parameters.count; i++)
        count += module->parameters.items[i].kind != IR_PARAMETER_SCALAR;
    return limit && limit < count ? limit : count;
}

static bool check_limits(const SpirvEmitter *emitter, Diag *diag)
{
    const IrModule *module = emitter->module;
    uint32_t buffers = emitter->buffer_count;
    if (buffers > CODEGEN_SPIRV_BUFFER_LIMIT)
        return diag_fail(diag, DIAG_LIMIT, NULL,
                         "the kernel needs %u buffers, and SPIR-V allows %d", buffers,
                         CODEGEN_SPIRV_BUFFER_LIMIT);
    IR_EACH_FUNCTION (module, function) {
        if (SPIRV_CONTEXT_COUNT + emitter->shared.count + function->arguments.count >
            ARGUMENT_LIMIT)
            return diag_fail(diag, DIAG_LIMIT, NULL, "%s needs more than SPIR-V's %d arguments",
                             function->name, ARGUMENT_LIMIT);
        for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
            if ((ir_block(function, block)->predecessors.count * 2) + 3 > INSTRUCTION_WORD_LIMIT)
                return diag_fail(diag, DIAG_LIMIT, NULL, "%s has too many branches for SPIR-V",
                                 function->name);
    }
    return true;
}

static void write_preamble(SpirvEmitter *emitter)
{
    SpirvWriter *writer = emitter->writer;
    SpirvWords *preamble = &writer->sections[SPIRV_PREAMBLE];
    uint32_t kernel = emitter->functions[0];
    spirv_put_named(writer, SpvOpExtInstImport, 1, &writer->library, "OpenCL.std", 0, NULL);
    spirv_put(writer, preamble, SpvOpMemoryModel,
              SPIRV_LIST(SpvAddressingModelPhysical64, SpvMemoryModelOpenCL));
    spirv_put_named(writer, SpvOpEntryPoint, SPIRV_LIST(SpvExecutionModelKernel, kernel),
                    CODEGEN_ENTRY, 1, &emitter->work_item);
    if (!emitter->options->fast_math)
        spirv_put(writer, preamble, SpvOpExecutionMode,
                  SPIRV_LIST(kernel, SpvExecutionModeContractionOff));
    /* Told nothing, a driver may compile for smaller groups than its device can run. */
    uint32_t items = ir_group_geometry(emitter->module).size;
    if (items)
        spirv_put(writer, preamble, SpvOpExecutionMode,
                  SPIRV_LIST(kernel, SpvExecutionModeLocalSize, items, 1, 1));
    if (emitter->uses_sub_groups)
        spirv_put(writer, preamble, SpvOpExecutionMode,
                  SPIRV_LIST(kernel, SpvExecutionModeSubgroupSize, IR_GPU_WARP_SIZE));
}

static bool assemble(const SpirvEmitter *emitter, CodegenImage *image, Diag *diag)
{
    enum { VERSION_1_0 = 0x10000, VERSION_1_3 = 0x10300 };
    SpirvWriter *writer = emitter->writer;
    uint32_t version = emitter->uses_sub_groups ? VERSION_1_3 : VERSION_1_0;
    SpirvWords all = {0};
    spirv_append(writer, &all, SPIRV_LIST(SpvMagicNumber, version, 0, writer->last_id + 1, 0));
    for (uint32_t i = 0; i < SPIRV_SECTION_COUNT; i++)
        spirv_append(writer, &all, writer->sections[i].count, writer->sections[i].items);
    size_t size_bytes = all.count * sizeof *all.items;
    uint8_t *bytes = malloc(size_bytes);
    if (!bytes)
        return diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL, "no memory for %zu bytes of SPIR-V",
                         size_bytes);
    *image = (CodegenImage){memcpy(bytes, all.items, size_bytes), size_bytes};
    return true;
}

static bool write_module(void *state)
{
    Job *job = state;
    SpirvWriter *writer = &job->writer;
    SpirvEmitter *emitter = &job->emitter;
    const IrModule *module = emitter->module;
    find_shared_buffers(emitter);
    emitter->buffer_count = count_buffers(module, emitter->options->buffer_limit);
    if (!check_limits(emitter, job->diag))
        return false;
    spirv_require(writer, SpvCapabilityAddresses);
    spirv_require(writer, SpvCapabilityKernel);
    spirv_require(writer, SpvCapabilityInt8);
    spirv_require(writer, SpvCapabilityInt64);
    writer->library = spirv_new_id(writer);
    emitter->buffers = ARENA_NEW(&writer->arena, uint32_t, module->parameters.count);
    emitter->functions = ARENA_NEW(&writer->arena, uint32_t, module->functions.count);
    for (uint32_t index = 0; index < module->functions.count; index++)
        emitter->functions[index] = spirv_new_id(writer);
    for (uint32_t index = 0; index < module->functions.count; index++)
        spirv_write_function(emitter, index);
    spirv_write_routines(emitter);
    write_preamble(emitter);
    return assemble(emitter, job->image, job->diag);
}

bool spirv_write_binary(const IrModule *module, const CodegenOptions *options, CodegenImage *image,
                        Diag *diag)
{
    Job job = {.emitter = {&job.writer, module, options}, .image = image, .diag = diag};
    bool written = arena_protect(write_module, &job, diag);
    arena_release(&job.writer.arena);
    return written;
}
