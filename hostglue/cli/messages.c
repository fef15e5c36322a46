#include "hostglue/cli/program.h"

#include <stdarg.h>

void cli_print(FILE *output, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(output, format, arguments);
    va_end(arguments);
}

bool cli_fail(const char *format, ...)
{
    cli_print(stderr, "cilgpu: ");
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    cli_print(stderr, "\n");
    return false;
}

bool cli_locate(const CliProgram *program, const CilKernelUse *use, CilLine *line)
{
    const CilHost *host = program->runtime->host;
    return (use->caller && host->find_line(use->caller, use->il_offset, line)) ||
           host->find_line(use->kernel, 0, line);
}

bool cli_report(CliProgram *program, const CilKernelUse *use, const Diag *diag, FILE *output)
{
    uint64_t key[] = {use ? (uintptr_t)use->caller : 0, use ? use->il_offset : 0, diag->code,
                      diag->line};
    if (key[0] && (*arena_map_at(&program->arena, &program->reported, key, sizeof key))++)
        return false;

    CilLine line = {diag->file, diag->line};
    if (line.line || (use && cli_locate(program, use, &line)))
        cli_print(output, "%s(%u)", line.file, line.line);
    else
        cli_print(output, "%s", program->path);
    bool is_unknown = diag->code == DIAG_UNKNOWN_TARGET, is_strict = use && use->is_strict;
    const char *severity = is_strict || program->only_warns ? "warning" : "error";
    cli_print(output, ": %s CG%04d: %s%s\n", is_unknown ? "note" : severity, (int)diag->code,
              is_strict && !is_unknown ? "This loop is left to Parallel. " : "", diag->message);
    return true;
}
