#include "ir/os/threads.h"

#include <sched.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

static bool create(OsThread thread, pthread_t *handle)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes))
        return false;
    /* The thread inherits the mask. AddressSanitizer would ignore one among its attributes. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = !pthread_attr_setstacksize(&attributes, thread.stack_bytes) &&
                   !pthread_create(handle, &attributes, thread.run, thread.state);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (started)
        pthread_setname_np(*handle, thread.name);
    return started;
}

bool os_run_thread(OsThread thread)
{
    pthread_t handle;
    return create(thread, &handle) && !pthread_join(handle, NULL);
}

bool os_start_thread(OsThread thread)
{
    pthread_t handle;
    if (!create(thread, &handle))
        return false;
    cpu_set_t allowed;
    if (sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0)
        pthread_setaffinity_np(handle, sizeof allowed, &allowed);
    pthread_detach(handle);
    return true;
}

void os_sleep_a_millisecond(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}
