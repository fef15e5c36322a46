#include "hostglue/cli/runtimes.h"
#include "hostglue/mono/metadata.h"
#include "hostglue/mono/metadata_reflection.h"
#include "hostglue/reply_buffer.h"
#include "ir/os/process.h"

#include <stdlib.h>

static MonoImage *image;

/* Mono's own warnings would land in the middle of a dump. */
static void on_log(const char *domain, const char *level, const char *message, mono_bool is_fatal,
                   void *state)
{
    (void)domain, (void)level, (void)message, (void)state;
    if (is_fatal)
        abort();
}

static bool open_assembly(Arena *arena, const char *engine_folder, const char *path, Diag *diag)
{
    if (!mono_api_load(diag))
        return false;
    mono.config_parse(NULL);
    mono.jit_init_version("cilgpu", "v4.0.30319");
    mono.trace_set_log_handler(on_log, NULL);

    /* Mono's crash handler starts a debugger and writes a file into the user's folder. */
    os_end_on_crash();

    /* With the shim loaded first, references bind to the one that matches this engine. */
    MonoImageOpenStatus status = MONO_IMAGE_OK;
    mono.assembly_open_full(arena_format(arena, "%s/ParallelGpu.dll", engine_folder), &status, 0);
    MonoAssembly *assembly = mono.assembly_open_full(path, &status, 0);
    if (!assembly)
        return diag_fail(diag, DIAG_HOST, NULL, "Mono refuses it; it may be damaged");
    image = mono.assembly_get_image(assembly);
    return true;
}

static bool find_method(uint32_t token, CilMethodId *method, Diag *diag)
{
    MonoRegion region;
    CilTokenInfo info;
    reply_begin();
    mono_api_enter(&region);
    bool found = reflect_token(image, NULL, token, &info, diag);
    mono_api_leave(&region);
    *method = info.method;
    return found;
}

static bool is_open(CilMethodId method)
{
    MonoRegion region;
    mono_api_enter(&region);
    bool answer = reflect_is_open((MonoMethod *)method);
    mono_api_leave(&region);
    return answer;
}

const CliRuntime cli_mono = {&mono_metadata, open_assembly, find_method, is_open};
