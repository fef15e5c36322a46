/* Closing waits briefly for the threads inside. The gate opens again after a while, since the
 * host's own exit handlers may be waiting for a thread that it holds. */
#include "runtime/support/exit_gate.h"

#include "ir/os/clock.h"
#include "ir/os/process.h"
#include "ir/os/threads.h"

#include <stdatomic.h>
#include <stdbool.h>

#define SECOND_NS UINT64_C(1000000000)

#define PATIENCE_NS SECOND_NS
#define CLOSED_BEFORE_EXIT_NS SECOND_NS
#define CLOSED_IN_EXIT_NS (10 * SECOND_NS)

static atomic_uint threads_inside;
static _Atomic uint64_t visits;
static _Atomic uint64_t wait_end_ns, reopening_ns; /* zero until it first closes */
static _Thread_local unsigned depth;
static _Thread_local bool is_closer;

static bool is_closed(void)
{
    uint64_t until_ns = atomic_load(&reopening_ns);
    return until_ns && clock_now_ns() < until_ns;
}

/* Returns whether all other threads have left. To close it again does not prolong the wait. */
static bool close_for(uint64_t duration_ns)
{
    is_closer = true;
    if (!is_closed())
        atomic_store(&wait_end_ns, clock_now_ns() + PATIENCE_NS);
    atomic_store(&reopening_ns, atomic_load(&wait_end_ns) + duration_ns);
    while (atomic_load(&threads_inside) > (depth > 0)) {
        if (clock_now_ns() > atomic_load(&wait_end_ns))
            return false;
        os_sleep_a_millisecond();
    }
    return true;
}

/* Nothing can stop a driver in the middle of its work. If that goes on, the only safe end is one
 * without destructors. */
static void close_at_exit(int status, void *unused)
{
    (void)unused;
    if (!close_for(CLOSED_IN_EXIT_NS))
        os_exit_at_once(status);
}

/* Handlers run newest first, so this must be repeated after a driver has registered its own. */
static void register_handler(void)
{
    os_at_exit(close_at_exit);
}

void exit_gate_enter(void)
{
    if (depth++)
        return;
    /* Counted before it looks, so that a closer either sees the thread or is seen by it. */
    atomic_fetch_add(&threads_inside, 1);
    while (!is_closer && is_closed()) {
        atomic_fetch_sub(&threads_inside, 1);
        while (is_closed())
            os_sleep_a_millisecond();
        atomic_fetch_add(&threads_inside, 1);
    }
}

/* Drivers register theirs early, and no handler is ever freed: hence ever more seldom. */
void exit_gate_leave(void)
{
    if (--depth)
        return;
    uint64_t earlier = atomic_fetch_add(&visits, 1);
    if (!(earlier & (earlier + 1)))
        register_handler();
    atomic_fetch_sub(&threads_inside, 1);
}

void exit_gate_expect_exit(void)
{
    close_for(CLOSED_BEFORE_EXIT_NS);
    register_handler();
}
