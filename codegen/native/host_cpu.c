#include "codegen/native/host_cpu.h"

#include "codegen/codegen.h"
#include "ir/os/library.h"
#include "ir/os/process.h"
#include "ir/os/threads.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Processor host;
static char features[8192], scalar_features[sizeof features];
static char description[sizeof features + 256];
static Diag bad_setting;

static bool has_feature(const char *name)
{
    size_t length = strlen(name);
    for (const char *found = strstr(features, name); found; found = strstr(found + length, name))
        if (found[length] == ',' || found[length] == '\0')
            return true;
    return false;
}

static IrSimdMachine describe_vectors(void)
{
    if (has_feature("+avx512bw") && has_feature("+avx512vl") && has_feature("+avx512dq"))
        return (IrSimdMachine){64, 32, .has_masks = true, .has_gather = true, .has_scatter = true};
    if (has_feature("+avx2"))
        return (IrSimdMachine){32, 16, .has_gather = true};
    return (IrSimdMachine){16, host.is_x86 ? 16 : 32};
}

/* `list` names every feature that LLVM knows, each after a plus or a minus. */
static void limit_features(char *list)
{
    static const char *const past_avx2[] = {"+avx512", "+avx10", "+amx"};
    const char *limit = os_environment("CILGPU_CPU_ISA");
    if (!limit || !*limit)
        return;
    if (strcmp(limit, "avx2") != 0) {
        diag_fail(&bad_setting, DIAG_HOST, NULL, "CILGPU_CPU_ISA is \"%s\", not avx2", limit);
        return;
    }
    for (size_t index = 0; index < sizeof past_avx2 / sizeof *past_avx2; index++)
        for (char *found = list; (found = strstr(found, past_avx2[index]));)
            *found = '-';
}

static void examine_host(void)
{
    const char *triple = OS_KERNEL_TRIPLE;
    host.triple = triple ? triple : LLVMGetDefaultTargetTriple();
    host.name = LLVMGetHostCPUName();
    host.is_x86 = strncmp(host.triple, "x86", 3) == 0;

    /* Where LLVM thinks gathers slow, it branches for each of our lanes instead, which is slower
     * still. But in a loop of its own choosing, it thinks them faster than they are. */
    char *found = LLVMGetHostCPUFeatures();
    limit_features(found);
    (void)snprintf(features, sizeof features, "%s%s", found, host.is_x86 ? ",+fast-gather" : "");
    (void)snprintf(scalar_features, sizeof scalar_features, "%s%s", found,
                   host.is_x86 ? ",+prefer-no-gather,+prefer-no-scatter" : "");
    LLVMDisposeMessage(found);
    host.features = features;
    host.scalar_features = scalar_features;

    host.vector_math = library_open(OS_VECTOR_MATH_LIBRARY, LIBRARY_PRIVATE);
    host.machine = describe_vectors();
    host.machine.has_vector_math = host.vector_math != NULL;

    /* Which vector functions there are depends on the C library's version. */
    (void)snprintf(description, sizeof description, "%s %s libc-%s %s", host.triple, host.name,
                   library_c_version(), host.features);
}

const Processor *processor_host(void)
{
    static OsOnce examined = OS_ONCE;
    os_once(&examined, examine_host);
    return &host;
}

const char *codegen_processor(void)
{
    processor_host();
    return description;
}

bool codegen_check_processor(Diag *diag)
{
    processor_host();
    if (bad_setting.code == DIAG_NONE)
        return true;
    *diag = bad_setting;
    return false;
}
