/* Links an object into the process. Each has a JIT of its own, as only disposing of one gives all
 * its memory back. */
#include "codegen/codegen.h"
#include "codegen/llvm/sandbox.h"
#include "codegen/native/host_cpu.h"
#include "ir/os/library.h"

#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>

enum { LINKER_BYTES_PER_BYTE = 16 };

typedef struct Load {
    const CodegenImage *object;
    Diag *diag;
    bool explained; /* the linker's own words are in `diag` */
    LLVMOrcLLJITRef jit;
    LLVMOrcExecutorAddress entry;
} Load;

/* Keeps the linker's errors, which LLVM would otherwise print. */
static void note_error(void *state, LLVMErrorRef error)
{
    Load *load = state;
    if (!load || load->explained)
        LLVMConsumeError(error);
    else
        load->explained = !codegen_succeeded(error, "link the kernel", load->diag);
}

/* Offers a library's symbols to the JIT by its file name, since the host may have loaded the engine
 * and its libraries privately. An absent library is skipped, as no object calls it. */
static void offer_library(LLVMOrcLLJITRef jit, const char *name)
{
    LLVMOrcDefinitionGeneratorRef generator;
    LLVMErrorRef error =
        LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(&generator, name, 0, NULL, NULL);
    if (error)
        LLVMConsumeError(error);
    else
        LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit), generator);
}

static bool link_object(Load *load)
{
    const char *libraries[] = {OS_SCALAR_LIBRARIES, OS_VECTOR_MATH_LIBRARY};
    for (size_t index = 0; index < sizeof libraries / sizeof *libraries; index++)
        offer_library(load->jit, libraries[index]);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(
        (const char *)load->object->bytes, load->object->size_bytes, CODEGEN_ENTRY);
    LLVMErrorRef error =
        LLVMOrcLLJITAddObjectFile(load->jit, LLVMOrcLLJITGetMainJITDylib(load->jit), buffer);
    if (!error)
        error = LLVMOrcLLJITLookup(load->jit, &load->entry, CODEGEN_ENTRY);
    if (error)
        note_error(load, error);
    return !error;
}

static bool dispose(void *jit)
{
    LLVMErrorRef error = LLVMOrcDisposeLLJIT(jit);
    if (error)
        LLVMConsumeError(error);
    return true;
}

static LLVMErrorRef create_jit(LLVMOrcLLJITRef *jit)
{
    LLVMOrcJITTargetMachineBuilderRef machine;
    LLVMErrorRef error = LLVMOrcJITTargetMachineBuilderDetectHost(&machine);
    if (error)
        return error;
    LLVMOrcJITTargetMachineBuilderSetTargetTriple(machine, processor_host()->triple);
    LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
    LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(builder, machine);
    return LLVMOrcCreateLLJIT(jit, builder);
}

static bool load_object(void *state)
{
    Load *load = state;
    if (!codegen_start(LINKER_BYTES_PER_BYTE * load->object->size_bytes, load->diag) ||
        !codegen_succeeded(create_jit(&load->jit), "start the linker", load->diag))
        return false;

    LLVMOrcExecutionSessionRef session = LLVMOrcLLJITGetExecutionSession(load->jit);
    LLVMOrcExecutionSessionSetErrorReporter(session, note_error, load);
    bool linked = link_object(load);
    LLVMOrcExecutionSessionSetErrorReporter(session, note_error, NULL);
    if (!linked)
        dispose(load->jit);
    return linked;
}

CodegenLoaded *codegen_load(const CodegenImage *object, CodegenEntry **entry, Diag *diag)
{
    Load load = {.object = object, .diag = diag};
    if (!codegen_sandbox(load_object, &load, diag))
        return NULL;
    *entry = (CodegenEntry *)(uintptr_t)load.entry;
    return (CodegenLoaded *)load.jit;
}

void codegen_unload(CodegenLoaded *loaded)
{
    /* Unloading needs little stack, so it runs on this thread if no sandbox can start. */
    Diag diag = {0};
    if (!codegen_sandbox(dispose, loaded, &diag) && diag.code == DIAG_OUT_OF_MEMORY)
        dispose(loaded);
}
