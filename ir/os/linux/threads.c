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
    /* The caller must not block signals to pass the mask on. Mono's collector signals it, and may
     * already have stopped a thread that holds a lock which pthread_create needs. */
    sigset_t all;
    sigfillset(&all);
    bool started = !pthread_attr_setstacksize(&attributes, thread.stack_bytes) &&
                   !pthread_attr_setsigmask_np(&attributes, &all) &&
                   !pthread_create(handle, &attributes, thread.run, thread.state);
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
