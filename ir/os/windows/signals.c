/* Exception handlers on Windows are chained, so a driver's never replaces the host's. */
#include "ir/os/signals.h"

SignalStack signals_save(void)
{
    return 0;
}

void signals_restore(const SignalStack *stack)
{
    (void)stack;
}
