#include "codegen/processor.h"

#include "codegen/codegen.h"

#include <gnu/libc-version.h>
#include <llvm-c/TargetMachine.h>
#include <pthread.h>
#include <stdio.h>

static Processor host;
static char description[8192];

static void examine_host(void)
{
    host.triple = LLVMGetDefaultTargetTriple();
    host.name = LLVMGetHostCPUName();
    host.features = LLVMGetHostCPUFeatures();
    /* Which vector functions there are depends on the C library's version. */
    (void)snprintf(description, sizeof description, "%s %s glibc-%s %s", host.triple, host.name,
                   gnu_get_libc_version(), host.features);
}

const Processor *processor_host(void)
{
    static pthread_once_t examined = PTHREAD_ONCE_INIT;
    pthread_once(&examined, examine_host);
    return &host;
}

const char *codegen_processor(void)
{
    processor_host();
    return description;
}
