#include "hostglue/cli/commands.h"

/* A loop with several kernels around one body would say the same of each. */
static bool is_news(CliProgram *program, ArenaMap *told, const CilKernelUse *use, const Diag *diag)
{
    uint64_t key[] = {(uintptr_t)use->caller, use->il_offset, diag->code, diag->line};
    return !(*arena_map_at(&program->arena, told, key, sizeof key))++;
}

bool cli_check(CliProgram *program)
{
    ArenaMap told = {0};
    uint32_t accepted = 0;
    uint32_t refused = 0;
    uint32_t undecided = 0;
    bool told_of_unreadable = false;
    for (uint32_t i = 0; i < program->kernels.count; i++) {
        const CilKernelUse *use = &program->kernels.items[i];
        CilKernel kernel;
        Diag diag;
        if (cli_compile(program, use, &kernel, &diag)) {
            ir_module_destroy(kernel.module);
            accepted++;
            continue;
        }
        if (!is_news(program, &told, use, &diag))
            continue;
        cli_report(program, use, &diag, stdout);
        told_of_unreadable |= diag.code == program->unreadable.code;
        if (diag.code == DIAG_UNKNOWN_TARGET)
            undecided++;
        else
            refused++;
    }
    if (program->unreadable.code && !told_of_unreadable)
        cli_report(program, NULL, &program->unreadable, stdout);

    cli_print(stdout, "%u accepted, %u refused, %u known only at run time\n", accepted, refused,
              undecided);
    return !refused && !program->unreadable.code;
}
