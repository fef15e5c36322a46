/* Code for this machine's processor: one call runs a range of iterations. */
#include "codegen/compile.h"
#include "codegen/processor.h"

#include <string.h>

enum { ENTRY_FIRST, ENTRY_COUNT, ENTRY_FAULT_RECORD, ENTRY_BLOCK, ENTRY_ARGUMENT_COUNT };

static LLVMValueRef library_math(Lowering *lowering, IrMath math, LLVMValueRef *operands)
{
    bool is_single = LLVMGetTypeKind(LLVMTypeOf(operands[0])) == LLVMFloatTypeKind;
    const char *name =
        arena_format(lowering->arena, "%s%s", ir_math_info[math].text, is_single ? "f" : "");
    return lower_pure_call(lowering, name, operands, ir_math_info[math].operand_count);
}

static LLVMValueRef *read_parameters(Lowering *lowering, LLVMValueRef entry)
{
    uint32_t count = lowering->source->parameters.count;
    LLVMValueRef *arguments =
        ARENA_NEW(lowering->arena, LLVMValueRef, LOWER_FIRST_PARAMETER + count);
    arguments[LOWER_FAULT_RECORD] = LLVMGetParam(entry, ENTRY_FAULT_RECORD);
    for (uint32_t index = 0; index < count; index++) {
        LLVMValueRef address = lower_offset(lowering, LLVMGetParam(entry, ENTRY_BLOCK),
                                            (int64_t)sizeof(uint64_t) * index);
        LLVMValueRef word =
            LLVMBuildLoad2(lowering->builder, lower_word_type(lowering, index), address, "");
        arguments[LOWER_FIRST_PARAMETER + index] = lower_parameter(lowering, index, word);
    }
    return arguments;
}

static void build_entry(Lowering *lowering)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMTypeRef word = lower_type(lowering, IR_I64), pointer = lower_type(lowering, IR_POINTER);
    LLVMValueRef entry = codegen_begin_entry(
        lowering, (LLVMTypeRef[]){word, word, pointer, pointer}, ENTRY_ARGUMENT_COUNT);
    LLVMValueRef *arguments = read_parameters(lowering, entry);

    IrType index_type = lowering->source->index_type;
    LLVMTypeRef type = lower_type(lowering, index_type);
    LLVMValueRef first = LLVMBuildTrunc(builder, LLVMGetParam(entry, ENTRY_FIRST), type, "");
    LLVMValueRef count = LLVMBuildTrunc(builder, LLVMGetParam(entry, ENTRY_COUNT), type, "");
    LLVMValueRef end = LLVMBuildAdd(builder, first, count, "");
    LLVMBasicBlockRef start = LLVMGetInsertBlock(builder), loop = lower_add_block(lowering);
    LLVMBasicBlockRef done = lower_add_block(lowering);
    LLVMBuildBr(builder, loop);

    LLVMPositionBuilderAtEnd(builder, loop);
    LLVMValueRef iteration = arguments[LOWER_ITERATION] = LLVMBuildPhi(builder, type, "");
    lower_expect(lowering, LLVMBuildICmp(builder, LLVMIntNE, iteration, end, ""), done);
    LLVMValueRef call = lower_call(lowering, 0, arguments);
    lower_expect(lowering, LLVMBuildExtractValue(builder, call, 0, ""), done);
    LLVMValueRef next =
        LLVMBuildAdd(builder, iteration, lower_integer(lowering, index_type, 1), "");
    LLVMAddIncoming(iteration, (LLVMValueRef[]){first, next},
                    (LLVMBasicBlockRef[]){start, LLVMGetInsertBlock(builder)}, 2);
    LLVMBuildBr(builder, loop);

    LLVMPositionBuilderAtEnd(builder, done);
    LLVMBuildRetVoid(builder);
}

static void set_attribute(const Lowering *lowering, const char *key, const char *value)
{
    LLVMAttributeRef attribute =
        LLVMCreateStringAttribute(lowering->context, key, strlen(key), value, strlen(value));
    for (LLVMValueRef function = LLVMGetFirstFunction(lowering->module); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute);
}

static bool build(Lowering *lowering, Diag *diag)
{
    (void)diag;
    lower_functions(lowering);
    build_entry(lowering);
    /* A large frame must not step over the stack's guard page. */
    set_attribute(lowering, "probe-stack", "inline-asm");
    return true;
}

static bool compile_for_host(CompileOutput output, const IrModule *module,
                             const CodegenOptions *options, CodegenImage *image, Diag *diag)
{
    const Processor *host = processor_host();
    CompileTarget target = {
        .lower = {.atomic_scope = "", .library_math = library_math},
        .triple = host->triple,
        .processor = host->name,
        .features = host->features,
        .passes = COMPILE_PASSES("div-rem-pairs"),
        .build = build,
    };
    return codegen_compile(&target, output, module, options, image, diag);
}

bool codegen_object(const IrModule *module, const CodegenOptions *options, CodegenImage *image,
                    Diag *diag)
{
    return compile_for_host(COMPILE_OBJECT, module, options, image, diag);
}

bool codegen_assembly(const IrModule *module, const CodegenOptions *options, CodegenImage *image,
                      Diag *diag)
{
    return compile_for_host(COMPILE_ASSEMBLY, module, options, image, diag);
}
