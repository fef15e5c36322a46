/* Ending a launch with a complaint that names the thread and quotes the instruction. */
#include "tests/ptxsim/machine/machine.h"

#include <stdarg.h>
#include <stdio.h>

static void describe(Culprit culprit, const char *format, va_list arguments)
{
    char cause[SIMULATOR_MESSAGE_BYTES];
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    const char *line = machine.module->text;
    for (uint32_t number = 1; number < culprit.instruction->line; number++)
        line = strchr(line, '\n') + 1;
    line += strspn(line, " \t");
    complain("%s; thread %u of block (%u,%u,%u), module %lu line %u: %.*s", cause, culprit.thread,
             machine.block[0], machine.block[1], machine.block[2], machine.module->number,
             culprit.instruction->line, (int)strcspn(line, "\n"), line);
}

void trap(Result result, Culprit culprit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    describe(culprit, format, arguments);
    va_end(arguments);
    longjmp(machine.escape, (int)result);
}

void report_undefined(Culprit culprit, const char *format, ...)
{
    if (machine.has_complained)
        return;
    machine.has_complained = true;
    va_list arguments;
    va_start(arguments, format);
    describe(culprit, format, arguments);
    va_end(arguments);
    if (!ptxsim.go_on)
        longjmp(machine.escape, ERROR_LAUNCH_FAILED);
}
