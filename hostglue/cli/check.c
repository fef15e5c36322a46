#include "hostglue/cli/commands.h"

bool cli_check(CliProgram *program)
{
    uint32_t accepted = 0;
    uint32_t refused = 0;
    uint32_t undecided = 0;
    uint32_t left_to_parallel = 0;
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
        if (!cli_report(program, use, &diag, stdout))
            continue;
        told_of_unreadable |= diag.code == program->unreadable.code;
        if (diag.code == DIAG_UNKNOWN_TARGET)
            undecided++;
        else if (use->is_strict)
            left_to_parallel++;
        else
            refused++;
    }
    if (program->unreadable.code && !told_of_unreadable)
        cli_report(program, NULL, &program->unreadable, stdout);

    cli_print(stdout, "%u accepted, %u refused, %u known only at run time", accepted, refused,
              undecided);
    if (left_to_parallel)
        cli_print(stdout, ", %u left to Parallel", left_to_parallel);
    cli_print(stdout, "\n");
    return program->only_warns || (!refused && !program->unreadable.code);
}
