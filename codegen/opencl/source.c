/* Declarations and statements. A function declares all its values first, so that `goto` may pass
 * them, and a phi has a second variable, which each predecessor sets. */
#define SPV_ENABLE_UTILITY_CODE
#include "codegen/opencl/source.h"
#include "codegen/targets.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The header defines it inline, so one file must give it a body. */
// NOLINTNEXTLINE(readability-redundant-declaration)
extern void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

enum { HEADER_WORDS = 5, BOUND_WORD = 3 };

typedef struct Job {
    Source source;
    Arena arena;
    CodegenImage binary, *image;
    Diag *diag;
    LIST(SourceInstruction) instructions;
    uint32_t kernel;
    const char *kernel_attribute, *group_memory;
    /* Of the function being written: */
    SourceLines variables, statements;
    uint32_t label;
} Job;

#define STATE(job, ...) SOURCE_ADD(&(job)->source, (job)->statements, "    " __VA_ARGS__)
#define DECLARE(job, ...) SOURCE_ADD(&(job)->source, (job)->variables, "    " __VA_ARGS__)
#define PRECEDE(job, ...) SOURCE_ADD(&(job)->source, (job)->source.preamble, __VA_ARGS__)

static const char *text_of(const Job *job, uint32_t id)
{
    return job->source.ids[id].text;
}

static const char *name_struct(Job *job, SourceInstruction type)
{
    PRECEDE(job, "typedef struct {");
    for (uint32_t at = 1; at < type.count; at++)
        PRECEDE(job, " %s s%u;", text_of(job, type.operands[at]), at - 1);
    PRECEDE(job, " } t%u;\n", type.operands[0]);
    return arena_format(&job->arena, "t%u", type.operands[0]);
}

/* NULL for an instruction that is no type. An array goes by the name of its element. */
static const char *name_type(Job *job, SourceInstruction type)
{
    static const char *const integers[] = {"uchar", "ushort", "uint", "ulong"};
    const uint32_t *operands = type.operands;
    switch (type.op) {
    case SpvOpTypeVoid:
    case SpvOpTypeFunction:
        return "void";
    case SpvOpTypeBool:
        return "bool";
    case SpvOpTypeInt:
        return integers[__builtin_ctz(operands[1] / 8)];
    case SpvOpTypeFloat:
        return operands[1] == 32 ? "float" : "double";
    case SpvOpTypeVector:
        return arena_format(&job->arena, "%s%u", text_of(job, operands[1]), operands[2]);
    case SpvOpTypeArray:
        return text_of(job, operands[1]);
    case SpvOpTypePointer:
        return arena_format(&job->arena, "%s %s *", source_space(&job->source, operands[0]),
                            text_of(job, operands[2]));
    case SpvOpTypeStruct:
        return name_struct(job, type);
    default:
        return NULL;
    }
}

/* NULL for an instruction that is no constant. A float is given by its bits. */
static const char *spell_constant(Job *job, SourceInstruction constant)
{
    if (constant.op == SpvOpConstantTrue || constant.op == SpvOpConstantFalse)
        return constant.op == SpvOpConstantTrue ? "true" : "false";
    if (constant.op != SpvOpConstant && constant.op != SpvOpConstantNull)
        return NULL;
    const SourceId *type = &job->source.ids[constant.operands[0]];
    if (constant.op == SpvOpConstantNull)
        return arena_format(
            &job->arena, type->definition.op == SpvOpTypeStruct ? "(%s){0}" : "(%s)0", type->text);
    bool is_wide = constant.count > 3;
    uint64_t bits = constant.operands[2] | (is_wide ? (uint64_t)constant.operands[3] << 32 : 0);
    if (type->definition.op == SpvOpTypeFloat)
        return arena_format(&job->arena, "as_%s(0x%" PRIx64 "u%s)", type->text, bits,
                            is_wide ? "l" : "");
    return arena_format(&job->arena, "(%s)%" PRIu64 "ul", type->text, bits);
}

static const char *declare_array(Job *job, uint32_t variable)
{
    const SourceId *ids = job->source.ids;
    SourceInstruction array = ids[ids[ids[variable].type].definition.operands[2]].definition;
    return arena_format(&job->arena, "%s %s[%u] __attribute__((aligned(%u)));\n",
                        text_of(job, array.operands[1]), ids[variable].text,
                        ids[array.operands[2]].definition.operands[2], ids[variable].alignment);
}

static void read_annotation(Job *job, SourceInstruction instruction)
{
    const uint32_t *operands = instruction.operands;
    if (instruction.op == SpvOpCapability && operands[0] == SpvCapabilityFloat64)
        PRECEDE(job, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    if (instruction.op == SpvOpCapability && operands[0] == SpvCapabilityInt64Atomics)
        PRECEDE(job, "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
                     "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n");
    if (instruction.op == SpvOpEntryPoint)
        job->kernel = operands[1];
    if (instruction.op == SpvOpExecutionMode && operands[1] == SpvExecutionModeContractionOff)
        PRECEDE(job, "#pragma OPENCL FP_CONTRACT OFF\n");
    if (instruction.op == SpvOpExecutionMode && operands[1] == SpvExecutionModeLocalSize)
        job->kernel_attribute = arena_format(
            &job->arena, "__attribute__((reqd_work_group_size(%u, 1, 1))) ", operands[2]);
    if (instruction.op == SpvOpDecorate && operands[1] == SpvDecorationAlignment)
        job->source.ids[operands[0]].alignment = operands[2];
    if (instruction.op == SpvOpDecorate && operands[1] == SpvDecorationFuncParamAttr)
        job->source.ids[operands[0]].is_restricted |=
            operands[2] == SpvFunctionParameterAttributeNoAlias;
}

/* Names every id, so that a phi or a call may come before what it names. */
static void define(Job *job, SourceInstruction instruction)
{
    bool has_result = false, has_type = false;
    SpvHasResultAndType(instruction.op, &has_result, &has_type);
    if (!has_result) {
        read_annotation(job, instruction);
        return;
    }
    uint32_t number = instruction.operands[has_type];
    SourceId *id = &job->source.ids[number];
    id->definition = instruction;
    id->type = has_type ? instruction.operands[0] : 0;
    id->text = has_type ? spell_constant(job, instruction) : name_type(job, instruction);
    if (!id->text)
        id->text = number == job->kernel ? CODEGEN_ENTRY : arena_format(&job->arena, "v%u", number);
    if (instruction.op == SpvOpVariable && instruction.operands[2] == SpvStorageClassWorkgroup)
        job->group_memory = declare_array(job, number);
}

static void hand_to_phi(Job *job, SourceInstruction phi)
{
    for (uint32_t at = 2; at < phi.count; at += 2)
        SOURCE_ADD(&job->source, job->source.ids[phi.operands[at + 1]].phi_assignments,
                   "    %s_in = %s;\n", text_of(job, phi.operands[1]),
                   text_of(job, phi.operands[at]));
}

static void append(Job *job, SourceLines *lines, SourceLines more)
{
    for (uint32_t at = 0; at < more.count; at++)
        LIST_PUSH(&job->arena, *lines, more.items[at]);
}

static void store(Job *job, SourceInstruction instruction)
{
    const uint32_t *operands = instruction.operands;
    const SourceId *ids = job->source.ids;
    const char *target =
        source_access(&job->source, operands[0], instruction.count > 3 ? operands[3] : 0, false);
    SourceInstruction type = ids[ids[operands[1]].type].definition;
    if (type.op == SpvOpTypeArray) /* of zeros */
        STATE(job, "for (uint k = 0; k < %s; k++) (&%s)[k] = 0;\n", text_of(job, type.operands[2]),
              target);
    else
        STATE(job, "%s = %s;\n", target, text_of(job, operands[1]));
}

static bool write_value(Job *job, SourceInstruction instruction)
{
    const uint32_t *operands = instruction.operands;
    const char *type = text_of(job, operands[0]), *name = text_of(job, operands[1]);
    if (instruction.op == SpvOpVariable) {
        DECLARE(job, "%s", declare_array(job, operands[1]));
        return true;
    }
    if (instruction.op == SpvOpPhi)
        DECLARE(job, "%s %s_in;\n", type, name);
    const char *value = instruction.op == SpvOpPhi ? arena_format(&job->arena, "%s_in", name)
                        : instruction.op == SpvOpCompositeInsert
                            ? text_of(job, operands[3])
                            : source_expression(&job->source, instruction);
    if (!value)
        return diag_fail(job->diag, DIAG_INTERNAL, NULL,
                         "OpenCL C has no form for the SPIR-V instruction %u", instruction.op);
    if (job->source.ids[operands[0]].definition.op == SpvOpTypeVoid) {
        STATE(job, "%s;\n", value);
        return true;
    }
    DECLARE(job, "%s %s;\n", type, name);
    STATE(job, "%s = %s;\n", name, value);
    if (instruction.op == SpvOpCompositeInsert)
        STATE(job, "%s.s%u = %s;\n", name, operands[4], text_of(job, operands[2]));
    return true;
}

static bool write_statement(Job *job, SourceInstruction instruction)
{
    const uint32_t *operands = instruction.operands;
    if (instruction.op == SpvOpBranch || instruction.op == SpvOpBranchConditional)
        append(job, &job->statements, job->source.ids[job->label].phi_assignments);
    switch (instruction.op) {
    case SpvOpLabel:
        job->label = operands[0];
        SOURCE_ADD(&job->source, job->statements, "b%u:\n", job->label);
        return true;
    case SpvOpBranch:
        STATE(job, "goto b%u;\n", operands[0]);
        return true;
    case SpvOpBranchConditional:
        STATE(job, "if (%s) goto b%u; else goto b%u;\n", text_of(job, operands[0]), operands[1],
              operands[2]);
        return true;
    case SpvOpReturn:
    case SpvOpReturnValue:
        STATE(job, "return %s;\n", instruction.count ? text_of(job, operands[0]) : "");
        return true;
    case SpvOpStore:
        store(job, instruction);
        return true;
    case SpvOpControlBarrier:
        STATE(job, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n");
        return true;
    case SpvOpMemoryBarrier:
        STATE(job, "atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, "
                   "memory_order_seq_cst, memory_scope_device);\n");
        return true;
    default:
        return instruction.op == SpvOpLifetimeStart || write_value(job, instruction);
    }
}

/* Moves `at` from the function's first instruction past its parameters. */
static const char *spell_signature(Job *job, const SourceInstruction **at)
{
    const uint32_t *function = (*at)++->operands;
    const char *parameters = "";
    for (; (*at)->op == SpvOpFunctionParameter; ++*at) {
        const SourceId *id = &job->source.ids[(*at)->operands[1]];
        parameters =
            arena_format(&job->arena, "%s%s%s %s%s", parameters, *parameters ? ", " : "",
                         text_of(job, id->type), id->is_restricted ? "restrict " : "", id->text);
    }
    const char *kind = function[2] & SpvFunctionControlDontInlineMask
                           ? "static __attribute__((noinline)) "
                           : "static __attribute__((always_inline)) ";
    if (function[1] == job->kernel)
        kind = arena_format(&job->arena, "__kernel %s", job->kernel_attribute);
    return arena_format(&job->arena, "%s%s %s(%s)", kind, text_of(job, function[0]),
                        text_of(job, function[1]), parameters);
}

static bool write_function(Job *job, const SourceInstruction *at)
{
    bool is_kernel = at->operands[1] == job->kernel;
    const char *signature = spell_signature(job, &at);
    job->variables.count = job->statements.count = 0;
    if (!is_kernel)
        PRECEDE(job, "%s;\n", signature);
    else if (job->group_memory)
        DECLARE(job, "__local %s", job->group_memory);
    for (; at->op != SpvOpFunctionEnd; at++)
        if (!write_statement(job, *at))
            return false;
    SOURCE_ADD(&job->source, job->source.code, "\n%s\n{\n", signature);
    append(job, &job->source.code, job->variables);
    append(job, &job->source.code, job->statements);
    SOURCE_ADD(&job->source, job->source.code, "}\n");
    return true;
}

static bool join_lines(Job *job, SourceLines lines)
{
    size_t size_bytes = 0;
    for (uint32_t at = 0; at < lines.count; at++)
        size_bytes += strlen(lines.items[at]);
    uint8_t *bytes = calloc(size_bytes + 1, 1);
    if (!bytes)
        return diag_fail(job->diag, DIAG_OUT_OF_MEMORY, NULL, "no memory for %zu bytes of OpenCL C",
                         size_bytes);
    *job->image = (CodegenImage){bytes, size_bytes};
    for (uint32_t at = 0; at < lines.count; bytes += strlen(lines.items[at++]))
        memcpy(bytes, lines.items[at], strlen(lines.items[at]));
    return true;
}

static bool translate(void *state)
{
    Job *job = state;
    const uint32_t *words = (const uint32_t *)job->binary.bytes;
    job->source = (Source){&job->arena, ARENA_NEW(&job->arena, SourceId, words[BOUND_WORD])};
    for (size_t at = HEADER_WORDS; at < job->binary.size_bytes / sizeof *words;) {
        uint32_t count = words[at] >> SpvWordCountShift;
        SourceInstruction instruction = {words[at] & SpvOpCodeMask, count - 1, words + at + 1};
        LIST_PUSH(&job->arena, job->instructions, instruction);
        define(job, instruction);
        at += count;
    }
    const SourceInstruction *all = job->instructions.items;
    for (uint32_t at = 0; at < job->instructions.count; at++)
        if (all[at].op == SpvOpPhi)
            hand_to_phi(job, all[at]);
    for (uint32_t at = 0; at < job->instructions.count; at++)
        if (all[at].op == SpvOpFunction && !write_function(job, &all[at]))
            return false;
    append(job, &job->source.preamble, job->source.code);
    return join_lines(job, job->source.preamble);
}

bool opencl_write_source(const IrModule *module, const CodegenOptions *options, CodegenImage *image,
                         Diag *diag)
{
    Job job = {.image = image, .diag = diag, .kernel_attribute = ""};
    bool written = spirv_write_binary(module, options, &job.binary, diag) &&
                   arena_protect(translate, &job, diag);
    free(job.binary.bytes);
    arena_release(&job.arena);
    return written;
}
