/* Threads, and the ways for them to take turns. */
#ifndef CILGPU_IR_OS_THREADS_H
#define CILGPU_IR_OS_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* Each starts as one of the constants below it, and needs no clean-up. */
typedef pthread_mutex_t OsMutex;
#define OS_MUTEX PTHREAD_MUTEX_INITIALIZER
#define OS_RECURSIVE_MUTEX PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP
#define OS_SPINNING_MUTEX PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP /* briefly, before it sleeps */

typedef pthread_cond_t OsCondition;
#define OS_CONDITION PTHREAD_COND_INITIALIZER

typedef pthread_once_t OsOnce;
#define OS_ONCE PTHREAD_ONCE_INIT

#define os_lock pthread_mutex_lock
#define os_try_lock(mutex) (pthread_mutex_trylock(mutex) == 0)
#define os_unlock pthread_mutex_unlock
#define os_wait pthread_cond_wait
#define os_wake_one pthread_cond_signal
#define os_wake_all pthread_cond_broadcast
#define os_once pthread_once

/* A pointer that each thread has its own of. `clean_up` gets it when the thread ends. */
typedef pthread_key_t OsThreadSlot;
#define os_create_slot(slot, clean_up) (pthread_key_create(slot, clean_up) == 0)
#define os_get_slot pthread_getspecific
#define os_set_slot(slot, value) (pthread_setspecific(slot, value) == 0)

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
