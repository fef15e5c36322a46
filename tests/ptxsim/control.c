/* The settings, and what the simulator says. */
#include "tests/ptxsim/simulator.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Simulator ptxsim;

static uint64_t read_setting(const char *variable, uint64_t usual)
{
    const char *text = getenv(variable);
    if (!text || !*text)
        return usual;
    char *end = NULL;
    uint64_t value = strtoull(text, &end, 0);
    if (!*end)
        return value;
    complain("%s is '%s', which is not a number", variable, text);
    return usual;
}

__attribute__((constructor)) static void read_settings(void)
{
#define AS_READ(field, variable, usual) ptxsim.field = read_setting("PTXSIM_" variable, usual);
    SIMULATOR_SETTINGS(AS_READ)
}

__attribute__((destructor)) static void report_totals(void)
{
    if (ptxsim.totals)
        (void)fprintf(
            stderr, "ptxsim: %lu modules, %lu launches, %lu copies, %lu waits, %lu instructions\n",
            ptxsim.modules, ptxsim.launches, ptxsim.copies, ptxsim.waits, ptxsim.instructions);
}

void ptxsim_take_counts(SimulatorCounts *counts)
{
    *counts = (SimulatorCounts){ptxsim.work, ptxsim.launches, ptxsim.waits, ptxsim.instructions};
    ptxsim.work = (SimulatorWork){0};
    ptxsim.launches = ptxsim.waits = ptxsim.instructions = 0;
}

/* Returns the line, which holds until the next. */
static const char *print_line(const char *format, va_list arguments)
{
    static char line[SIMULATOR_MESSAGE_BYTES];
    (void)vsnprintf(line, sizeof line, format, arguments);
    (void)fprintf(stderr, "ptxsim: %s\n", line);
    return line;
}

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *line = print_line(format, arguments);
    va_end(arguments);
    if (!*ptxsim.complaint)
        memcpy(ptxsim.complaint, line, sizeof ptxsim.complaint);
}

void trace(const char *format, ...)
{
    if (!ptxsim.trace)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void note_warning(const char *warning)
{
    trace("warning: %s", warning);
    if (!ptxsim.warning)
        ptxsim.warning = warning;
}

void *allocate_zeroed(size_t count, size_t size_bytes)
{
    void *memory = calloc(count, size_bytes);
    if (memory)
        return memory;
    complain("the host is out of memory");
    abort();
}
