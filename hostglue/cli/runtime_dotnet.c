/* Starts CoreCLR through its hosting exports, which need no program and no configuration file. */
#include "hostglue/cli/runtimes.h"
#include "hostglue/coreclr/metadata.h"
#include "ir/os/files.h"
#include "ir/os/library.h"
#include "ir/os/process.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define PACKAGED_SHIMS "../../../lib" /* from runtimes/linux-x64/native */
enum { OLDEST_MAJOR = 8, USUAL_MAJOR = 10 };

typedef int Initialize(const char *program, const char *domain_name, int property_count,
                       const char **keys, const char **values, void **host, unsigned *domain);
typedef int CreateDelegate(void *host, unsigned domain, const char *assembly, const char *type,
                           const char *method, void **function);
typedef ClrAnswerer *GetAnswerer(void);

/* The last patch of the oldest version that will do, which is what a program itself would get. */
static const char *framework_under(Arena *arena, const char *root, long least_major)
{
    const char *folder = arena_format(arena, "%s/shared/Microsoft.NETCore.App", root);
    FileNames versions = files_list(arena, folder);
    const char *best = NULL;
    long best_major = LONG_MAX;
    for (uint32_t i = 0; i < versions.count; i++) {
        long major = strtol(versions.items[i], NULL, 10);
        const char *candidate = arena_format(arena, "%s/%s", folder, versions.items[i]);
        if (major >= least_major && major <= best_major &&
            files_absolute(arena, arena_format(arena, "%s/" OS_CORECLR_LIBRARY, candidate))) {
            best = candidate;
            best_major = major;
        }
    }
    return best;
}

static const char *framework_of_command(Arena *arena, const char *command, long least_major)
{
    char *root = files_absolute(arena, command);
    if (!root)
        return NULL;
    *strrchr(root, '/') = '\0';
    return framework_under(arena, root, least_major);
}

/* Where `./run` keeps the SDK that it installs. */
static const char *framework_in_cache(Arena *arena, long least_major)
{
    char cache[OS_PATH_BYTES];
    return files_cache_folder(cache, sizeof cache)
               ? framework_under(arena, arena_format(arena, "%s/dotnet/lib/dotnet", cache),
                                 least_major)
               : NULL;
}

static const char *find_framework(Arena *arena, long least_major)
{
    const char *root = os_environment("DOTNET_ROOT");
    const char *found = root ? framework_under(arena, root, least_major) : NULL;
    if (!found)
        found = framework_of_command(arena, os_environment("DOTNET_HOST_PATH"),
                                     least_major); /* set by MSBuild */
    FileNames folders = files_search_path(arena);
    for (uint32_t i = 0; !found && i < folders.count; i++)
        found = framework_of_command(
            arena, arena_format(arena, "%s/dotnet" OS_PROGRAM_SUFFIX, folders.items[i]),
            least_major);
    return found ? found : framework_in_cache(arena, least_major);
}

/* A later version reads what was built for an earlier one, so those before the usual come last. */
const char *cli_find_dotnet(Arena *arena)
{
    const char *found = NULL;
    for (long major = USUAL_MAJOR; !found && major >= OLDEST_MAJOR; major--)
        found = find_framework(arena, major);
    return found;
}

static const char *add_assemblies(Arena *arena, const char *list, const char *folder)
{
    FileNames files = files_list(arena, folder);
    for (uint32_t i = 0; i < files.count; i++) {
        const char *extension = strrchr(files.items[i], '.');
        if (extension && strcmp(extension, ".dll") == 0)
            list = files_add_to_list(arena, list,
                                     arena_format(arena, "%s/%s", folder, files.items[i]));
    }
    return list;
}

static bool start(Arena *arena, const char *framework, const char *shim, Diag *diag)
{
    void *library =
        library_open(arena_format(arena, "%s/" OS_CORECLR_LIBRARY, framework), LIBRARY_PRIVATE);
    if (!library)
        return diag_fail(diag, DIAG_HOST, NULL, "%s", library_error());
    Initialize *initialize = (Initialize *)library_find(library, "coreclr_initialize");
    CreateDelegate *create_delegate =
        (CreateDelegate *)library_find(library, "coreclr_create_delegate");

    const char *web_framework = arena_format(arena, "%s/../../Microsoft.AspNetCore.App%s",
                                             framework, strrchr(framework, '/'));
    const char *keys[] = {"TRUSTED_PLATFORM_ASSEMBLIES", "NATIVE_DLL_SEARCH_DIRECTORIES",
                          "System.Globalization.Invariant"};
    const char *assemblies = add_assemblies(arena, files_add_to_list(arena, "", shim), framework);
    const char *values[] = {add_assemblies(arena, assemblies, web_framework),
                            files_add_to_list(arena, "", framework), "true"};
    os_set_environment("DOTNET_EnableDiagnostics", "0"); /* it would leave sockets behind in /tmp */

    void *host = NULL;
    void *entry = NULL;
    unsigned domain = 0;
    int status =
        initialize && create_delegate
            ? initialize(shim, "cilgpu", sizeof keys / sizeof *keys, keys, values, &host, &domain)
            : -1;
    if (status >= 0)
        status = create_delegate(host, domain, "ParallelGpu", "ParallelGpu.Clr.Metadata",
                                 "GetAnswerer", &entry);
    if (!entry)
        return diag_fail(diag, DIAG_HOST, NULL, "the .NET in %s does not start (0x%08x)", framework,
                         (unsigned)status);
    coreclr_use(((GetAnswerer *)entry)());
    return true;
}

static bool open_assembly(Arena *arena, const char *engine_folder, const char *path, Diag *diag)
{
    const char *framework = files_absolute(arena, cli_find_dotnet(arena));
    if (!framework)
        return diag_fail(diag, DIAG_HOST, NULL,
                         "it is built for .NET, and no .NET %d or later was found; put dotnet on "
                         "PATH, or set DOTNET_ROOT to its folder",
                         OLDEST_MAJOR);
    bool is_old = strtol(files_base_name(framework), NULL, 10) < USUAL_MAJOR;
    const char *name =
        arena_format(arena, "net%d.0/ParallelGpu.dll", is_old ? OLDEST_MAJOR : USUAL_MAJOR);
    const char *shim = arena_format(arena, "%s/%s", engine_folder, name);
    const char *packaged =
        files_absolute(arena, arena_format(arena, "%s/" PACKAGED_SHIMS "/%s", engine_folder, name));
    if (packaged && !files_absolute(arena, shim))
        shim = packaged;
    if (!files_absolute(arena, shim))
        return diag_fail(diag, DIAG_HOST, NULL,
                         "it is built for .NET, and %s is missing; build cilgpu with the .NET SDK",
                         shim);
    if (!start(arena, framework, shim, diag))
        return false;
    return coreclr_ask((ClrQuestion){.topic = CLR_OPEN_ASSEMBLY, .subject = path}, DIAG_HOST, diag);
}

static bool find_method(uint32_t token, CilMethodId *method, Diag *diag)
{
    ClrQuestion question = {.topic = CLR_DEFINITION, .token = token, .info = (void *)method};
    return coreclr_ask(question, DIAG_METADATA, diag);
}

static bool is_open(CilMethodId method)
{
    bool answer = false;
    Diag ignored;
    ClrQuestion question = {.topic = CLR_IS_OPEN, .subject = method, .info = &answer};
    return coreclr_ask(question, DIAG_METADATA, &ignored) && answer;
}

const CliRuntime cli_dotnet = {&coreclr_metadata, open_assembly, find_method, is_open};
