/* Threads, and the ways for them to take turns. */
#ifndef CILGPU_IR_OS_THREADS_H
#define CILGPU_IR_OS_THREADS_H

#include <stdbool.h>
#include <stddef.h>

/* An OsMutex, an OsCondition and an OsOnce each start as a constant, and need no clean-up.
 * OS_SPINNING_MUTEX spins briefly before it sleeps. An OsThreadSlot is a pointer that each thread
 * has its own of; `clean_up` gets it when the thread ends. */
#ifdef _WIN32
#include "ir/os/windows/threads.h"
#else
#include "ir/os/linux/threads.h"
#endif

/* It blocks every signal, since the host's belong on the host's threads. */
typedef struct OsThread {
    const char *name; /* at most 15 characters */
    size_t stack_bytes;
    void *(*run)(void *state);
    void *state;
} OsThread;

/* Both are false if no thread can be started. The first waits for it to end. The second gives it
 * the process's affinity rather than the caller's, and leaves it running. */
bool os_run_thread(OsThread thread);
bool os_start_thread(OsThread thread);

void os_sleep_a_millisecond(void);

#endif
