/* Starting the runtime that an assembly was built for, to read it and never to run it. */
#ifndef CILGPU_HOSTGLUE_CLI_RUNTIMES_H
#define CILGPU_HOSTGLUE_CLI_RUNTIMES_H

#include "cil/host.h"
#include "ir/support/arena.h"

typedef struct CliRuntime {
    const CilHost *host;

    /* Once in a process. The path is absolute; the shims are under `engine_folder`. */
    bool (*open)(Arena *arena, const char *engine_folder, const char *path, Diag *diag);

    /* A method that the open assembly defines; perhaps NULL for one that belongs to no type. */
    bool (*find_method)(uint32_t token, CilMethodId *method, Diag *diag);

    /* Whether a generic parameter of the method or of its type has no argument. */
    bool (*is_open)(CilMethodId method);
} CliRuntime;

extern const CliRuntime cli_mono, cli_dotnet;

/* The folder of the Microsoft.NETCore.App that cli_dotnet would start, or NULL. */
const char *cli_find_dotnet(Arena *arena);

#endif
