#include "codegen/llvm/sandbox.h"

#include "ir/os/memory.h"
#include "ir/os/threads.h"
#include "ir/support/arena.h"

#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <setjmp.h>

/* Only the pages that are touched cost anything. */
#define STACK_BYTES ((size_t)128 << 20)

/* To give a thread a heap, or to extend one, the C library maps 128 MiB for a moment. */
#define LEAST_ROOM_BYTES ((size_t)160 << 20)

typedef struct Sandbox {
    bool (*work)(void *state);
    void *state;
    Diag *diag;
    bool succeeded;
    jmp_buf escape;
} Sandbox;

static _Thread_local Sandbox *current;

/* LLVM's fatal error handler. It jumps out, because LLVM exits the process if it returns. */
static void escape_fatal_error(const char *reason)
{
    diag_fail(current->diag, DIAG_INTERNAL, NULL, "LLVM gave up: %s", reason);
    longjmp(current->escape, 1);
}

/* Our copy of LLVM is hidden, so this touches no other in the process. */
static void start_llvm(void)
{
    LLVMInstallFatalErrorHandler(escape_fatal_error);
    /* This pass of NVPTX's finds a[i + n] from a[i] as if i + n could not wrap. */
    LLVMParseCommandLineOptions(2, (const char *[]){"cilgpu", "-opt-disable=slsr"}, NULL);
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
}

bool codegen_start(size_t size_bytes, Diag *diag)
{
    static OsOnce started = OS_ONCE;

    size_bytes += LEAST_ROOM_BYTES;
    if (!os_has_room(size_bytes))
        return diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL,
                         "out of memory for the compiler, which may need %zu MiB",
                         size_bytes >> 20);
    os_once(&started, start_llvm);
    return true;
}

static void *run(void *argument)
{
    current = argument;
    if (!setjmp(current->escape))
        current->succeeded = arena_protect(current->work, current->state, current->diag);
    return NULL;
}

bool codegen_sandbox(bool (*work)(void *state), void *state, Diag *diag)
{
    Sandbox sandbox = {.work = work, .state = state, .diag = diag};
    if (!os_run_thread((OsThread){"cilgpu compiler", STACK_BYTES, run, &sandbox}))
        return diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL,
                         "cannot start a thread for the compiler: out of memory or of threads");
    return sandbox.succeeded;
}

bool codegen_succeeded(LLVMErrorRef error, const char *action, Diag *diag)
{
    if (!error)
        return true;
    char *message = LLVMGetErrorMessage(error);
    diag_fail(diag, DIAG_INTERNAL, NULL, "cannot %s: %s", action, message);
    LLVMDisposeErrorMessage(message);
    return false;
}
