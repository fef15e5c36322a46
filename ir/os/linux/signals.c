#include "ir/os/signals.h"

#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { STANDARD_SIGNAL_END = 32 };

/* Of overlapping saves only the first counts, since a later one might see a runtime's handlers. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned open_brackets;
static struct sigaction saved[STANDARD_SIGNAL_END];

enum { SEARCH_ON, OLDER_THAN_DRIVERS, LOADER_REACHED };

/* Libraries are listed in the order of their loading, and OpenCL's loader loads the drivers. */
static int find_handler(struct dl_phdr_info *library, size_t size_bytes, void *address)
{
    (void)size_bytes;
    if (strstr(library->dlpi_name, "libOpenCL.so"))
        return LOADER_REACHED;
    for (const ElfW(Phdr) *segment = library->dlpi_phdr;
         segment < library->dlpi_phdr + library->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD &&
            *(uintptr_t *)address - library->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return OLDER_THAN_DRIVERS;
    return SEARCH_ON;
}

/* Hosts install some handlers only on first use, for Ctrl-C or a child process, and another thread
 * may do so inside a bracket. Those for faults are in place from the start. */
static bool is_the_hosts(int number, const struct sigaction *action)
{
    uintptr_t address = (uintptr_t)action->sa_handler;
    return number != SIGSEGV && number != SIGBUS && number != SIGFPE && number != SIGILL &&
           dl_iterate_phdr(find_handler, &address) == OLDER_THAN_DRIVERS;
}

SignalStack signals_save(void)
{
    pthread_mutex_lock(&lock);
    if (open_brackets++ == 0)
        for (int number = 1; number < STANDARD_SIGNAL_END; number++)
            sigaction(number, NULL, &saved[number]);
    pthread_mutex_unlock(&lock);
    stack_t stack = {.ss_flags = SS_DISABLE};
    sigaltstack(NULL, &stack);
    return stack;
}

void signals_restore(const SignalStack *stack)
{
    sigaltstack(stack, NULL);
    pthread_mutex_lock(&lock);
    for (int number = 1; number < STANDARD_SIGNAL_END; number++) {
        struct sigaction present;
        if (sigaction(number, NULL, &present) != 0 ||
            present.sa_handler == saved[number].sa_handler)
            continue;
        if (is_the_hosts(number, &present))
            saved[number] = present;
        else
            sigaction(number, &saved[number], NULL);
    }
    open_brackets--;
    pthread_mutex_unlock(&lock);
}
