#include "hostglue/cli/program.h"

#include "hostglue/symbols/image.h"
#include "ir/os/files.h"
#include "ir/os/library.h"
#include "ir/os/process.h"

#include <errno.h>
#include <string.h>

enum { REFERENCE_NAME_COLUMN = 6, CODE_ADDRESS_COLUMN = 0 };

typedef LIST(uint32_t) Tokens;

static bool references(const Tables *tables, const char *assembly)
{
    for (uint32_t row = 1; row <= tables->row_counts[TABLE_ASSEMBLY_REFERENCE]; row++) {
        uint32_t name = tables_cell(tables, TABLE_ASSEMBLY_REFERENCE, row, REFERENCE_NAME_COLUMN);
        if (strcmp(tables_string(tables, name), assembly) == 0)
            return true;
    }
    return false;
}

/* A library for .NET Standard runs on either. */
static const CliRuntime *runtime_for(Arena *arena, const Tables *tables)
{
    if (references(tables, "mscorlib"))
        return &cli_mono;
    if (references(tables, "System.Runtime") || references(tables, "System.Private.CoreLib"))
        return &cli_dotnet;
    return references(tables, "netstandard") && cli_find_dotnet(arena) ? &cli_dotnet : &cli_mono;
}

static void list_methods_with_code(Arena *arena, const Tables *tables, Tokens *tokens)
{
    for (uint32_t row = 1; row <= tables->row_counts[TABLE_METHOD]; row++)
        if (tables_cell(tables, TABLE_METHOD, row, CODE_ADDRESS_COLUMN))
            LIST_PUSH(arena, *tokens, TABLE_METHOD << TOKEN_ROW_BITS | row);
}

/* Runtimes are careless with files that are no assembly, so this looks first. */
static bool examine(CliProgram *program, Tokens *methods)
{
    Bytes file;
    if (!files_map(program->path, &file))
        return cli_fail("cannot read %s: %s", program->path, strerror(errno));
    Image image;
    const char *flaw = image_parse(file, &image);
    if (!flaw && !image.tables.row_counts[TABLE_ASSEMBLY])
        flaw = "is a module, not an assembly";
    if (!flaw) {
        program->runtime = runtime_for(&program->arena, &image.tables);
        list_methods_with_code(&program->arena, &image.tables, methods);
    }
    files_unmap(file);
    return !flaw || cli_fail("%s %s", program->path, flaw);
}

static bool start_runtime(CliProgram *program)
{
    char *engine_folder = files_absolute(&program->arena, library_own_path());
    const char *path = files_absolute(&program->arena, program->path);
    if (!engine_folder || !path)
        return cli_fail("cannot read %s: %s", program->path, strerror(errno));
    *strrchr(engine_folder, '/') = '\0';

    Diag diag;
    if (!program->runtime->open(&program->arena, engine_folder, path, &diag))
        return cli_fail("cannot load %s: %s", program->path, diag.message);
    os_end_on_closed_pipe(); /* `| head` should end us quietly */
    return true;
}

static void add_kernel(void *state, const CilKernelUse *use)
{
    CliProgram *program = state;
    LIST_PUSH(&program->arena, program->kernels, *use);
}

bool cli_open(CliProgram *program)
{
    Tokens tokens = {0};
    if (!examine(program, &tokens) || !start_runtime(program))
        return false;

    Diag diag;
    for (uint32_t i = 0; i < tokens.count; i++) {
        CilMethodId method = NULL;
        bool loaded = program->runtime->find_method(tokens.items[i], &method, &diag);
        if (method)
            LIST_PUSH(&program->arena, program->methods, method);
        if (!loaded && !program->unreadable.code)
            program->unreadable = diag;
    }
    CilSearch search = {.host = program->runtime->host,
                        .methods = program->methods.items,
                        .method_count = program->methods.count,
                        .is_open = program->runtime->is_open,
                        .found = add_kernel,
                        .state = program};
    if (!cil_find_kernels(&search, &diag) && !program->unreadable.code)
        program->unreadable = diag;
    return true;
}
