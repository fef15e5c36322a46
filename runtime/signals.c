#include "runtime/signals.h"

#include <pthread.h>
#include <stddef.h>

enum { STANDARD_SIGNAL_END = 32 };

/* While brackets overlap only the first saves, since a later one might see a runtime's handlers. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned open_brackets;
static struct sigaction saved[STANDARD_SIGNAL_END];

stack_t signals_save(void)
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

void signals_restore(const stack_t *stack)
{
    sigaltstack(stack, NULL);
    pthread_mutex_lock(&lock);
    for (int number = 1; number < STANDARD_SIGNAL_END; number++) {
        struct sigaction present;
        if (sigaction(number, NULL, &present) == 0 &&
            present.sa_handler != saved[number].sa_handler)
            sigaction(number, &saved[number], NULL);
    }
    open_brackets--;
    pthread_mutex_unlock(&lock);
}
