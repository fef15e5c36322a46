/* An assembly as the commands see it: its methods, its kernels, and messages about them. */
#ifndef CILGPU_HOSTGLUE_CLI_PROGRAM_H
#define CILGPU_HOSTGLUE_CLI_PROGRAM_H

#include "cil/cil.h"
#include "hostglue/cli/runtimes.h"

typedef LIST(CilKernelUse) CliKernels;

typedef struct CliProgram {
    Arena arena;
    const char *path; /* as the user gave it */
    bool only_warns;  /* of refusals */
    const CliRuntime *runtime;
    LIST(CilMethodId) methods;
    CliKernels kernels;
    Diag unreadable; /* why kernels may have been missed, or DIAG_NONE */
    ArenaMap reported;
} CliProgram;

/* Starts a runtime and fills in the rest from `path`. Prints any failure. */
bool cli_open(CliProgram *program);

/* The kernels that a user means by a name; with `any_method`, a method that cannot be one will do.
 * Prints any failure. */
bool cli_select(CliProgram *program, const char *name, bool any_method, CliKernels *selected);

/* The first method of the kernel that the user wrote, if the user wrote any. */
CilMethodId cli_written_method(const CilKernelUse *use);

/* DIAG_UNKNOWN_TARGET where only a run would tell what the kernel is. */
bool cli_compile(CliProgram *program, const CilKernelUse *use, CilKernel *kernel, Diag *diag);

/* Where the kernel is used, or else where it starts. */
bool cli_locate(const CliProgram *program, const CilKernelUse *use, CilLine *line);

/* "file(line): error CG1001: message", or "warning", or "note" for an unknown target. `use` may
 * be NULL. False if the same was said of another kernel of that call, and so nothing is printed. */
bool cli_report(CliProgram *program, const CilKernelUse *use, const Diag *diag, FILE *output);

/* Whoever closes the stream learns of a failure. */
void cli_print(FILE *output, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints "cilgpu: message" as an error and returns false. */
bool cli_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
