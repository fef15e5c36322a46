/* `.loc` directives for profilers, as `nvcc -lineinfo` writes them. They are added to finished
 * functions, so the lowering knows nothing of them. */
#include "codegen/ptx/ptx.h"

#include "ir/os/system.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* DebugDirectivesOnly, which the C API passes on but does not name. The other kinds make the driver
 * compile for a debugger. */
enum { DIRECTIVES_ONLY = 3 };

typedef struct Lines {
    LLVMContextRef context;
    LLVMDIBuilderRef builder;
    LLVMMetadataRef file, type;
} Lines;

/* Framework code has no symbols, and counts as the line that calls it. */
static const Site *nearest_line(const Site *site)
{
    while (site && !site->line)
        site = site->inlined_at;
    return site;
}

static const Site *first_line(const IrModule *module)
{
    IR_EACH_FUNCTION (module, function)
        for (IrRef ref = 0; ref < function->values.count; ref++)
            if (nearest_line(ir_value(function, ref)->site))
                return nearest_line(ir_value(function, ref)->site);
    return NULL;
}

bool codegen_has_lines(const IrModule *module)
{
    return first_line(module) != NULL;
}

/* A string in PTX cannot hold a quotation mark, even an escaped one, and ptxas crashes on a path
 * that ends without a name. */
static LLVMMetadataRef file_of(const Lines *lines, const Site *site)
{
    char path[OS_PATH_BYTES];
    size_t length = strnlen(site->file, sizeof path - 1);
    memcpy(path, site->file, length);
    for (size_t index = 0; index < length; index++)
        if (path[index] == '"')
            path[index] = '?';
    if (!length || strchr("/\\", path[length - 1]))
        path[length++] = '?';
    return LLVMDIBuilderCreateFile(lines->builder, path, length, "", 0);
}

/* Every call needs a place, so all instructions start on line 0, which stands for none. */
static void describe_function(const Lines *lines, LLVMValueRef function)
{
    LLVMMetadataRef scope =
        LLVMDIBuilderCreateFunction(lines->builder, lines->file, "", 0, "", 0, lines->file, 0,
                                    lines->type, false, true, 0, LLVMDIFlagZero, true);
    LLVMSetSubprogram(function, scope);
    LLVMMetadataRef nowhere = LLVMDIBuilderCreateDebugLocation(lines->context, 0, 0, scope, NULL);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;
             instruction = LLVMGetNextInstruction(instruction))
            LLVMInstructionSetDebugLoc(instruction, nowhere);
}

static void place_values(const Lines *lines, const Lowering *lowering, uint32_t index)
{
    const IrFunction *function = lowering->source->functions.items[index];
    for (IrRef ref = 0; ref < function->values.count; ref++) {
        LLVMValueRef value = lowering->values[index][ref];
        const Site *site = nearest_line(ir_value(function, ref)->site);
        if (!site || !value || !LLVMIsAInstruction(value))
            continue;
        LLVMMetadataRef scope = LLVMDIBuilderCreateLexicalBlockFile(
            lines->builder, LLVMGetSubprogram(lowering->functions[index]), file_of(lines, site), 0);
        LLVMInstructionSetDebugLoc(
            value, LLVMDIBuilderCreateDebugLocation(lines->context, site->line, 0, scope, NULL));
    }
}

void ptx_add_lines(const Lowering *lowering)
{
    static const char version_key[] = "Debug Info Version";
    const Site *first = first_line(lowering->source);
    if (!first)
        return;
    Lines lines = {lowering->context, LLVMCreateDIBuilder(lowering->module)};
    lines.file = file_of(&lines, first);
    lines.type = LLVMDIBuilderCreateSubroutineType(lines.builder, NULL, NULL, 0, LLVMDIFlagZero);
    LLVMDIBuilderCreateCompileUnit(lines.builder, LLVMDWARFSourceLanguageC, lines.file, "", 0, true,
                                   "", 0, 0, "", 0, (LLVMDWARFEmissionKind)DIRECTIVES_ONLY, 0,
                                   false, false, "", 0, "", 0);
    LLVMAddModuleFlag(
        lowering->module, LLVMModuleFlagBehaviorWarning, version_key, strlen(version_key),
        LLVMValueAsMetadata(lower_integer(lowering, IR_I32, LLVMDebugMetadataVersion())));

    for (LLVMValueRef function = LLVMGetFirstFunction(lowering->module); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            describe_function(&lines, function);
    for (uint32_t index = 0; index < lowering->source->functions.count; index++)
        place_values(&lines, lowering, index);
    LLVMDIBuilderFinalize(lines.builder);
    LLVMDisposeDIBuilder(lines.builder);
}
