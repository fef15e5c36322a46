#include "codegen/llvm/sandbox.h"

#include "ir/support/arena.h"

#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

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
    static pthread_once_t started = PTHREAD_ONCE_INIT;

    size_bytes += LEAST_ROOM_BYTES;
    void *room = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED)
        return diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL,
                         "out of memory for the compiler, which may need %zu MiB",
                         size_bytes >> 20);
    munmap(room, size_bytes);
    pthread_once(&started, start_llvm);
    return true;
}

static void *run(void *argument)
{
    current = argument;
    if (!setjmp(current->escape))
        current->succeeded = arena_protect(current->work, current->state, current->diag);
    return NULL;
}

/* The host's signals belong on the host's threads. */
static bool start_thread(pthread_t *thread, Sandbox *sandbox)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes))
        return false;

    sigset_t all;
    sigfillset(&all);
    bool started = !pthread_attr_setstacksize(&attributes, STACK_BYTES) &&
                   !pthread_attr_setsigmask_np(&attributes, &all) &&
                   !pthread_create(thread, &attributes, run, sandbox);
    pthread_attr_destroy(&attributes);
    return started;
}

bool codegen_sandbox(bool (*work)(void *state), void *state, Diag *diag)
{
    Sandbox sandbox = {.work = work, .state = state, .diag = diag};
    pthread_t thread;
    if (!start_thread(&thread, &sandbox))
        return diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL,
                         "cannot start a thread for the compiler: out of memory or of threads");
    pthread_join(thread, NULL);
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
