/* The types and the brief calls of ir/os/threads.h. */
#ifndef CILGPU_IR_OS_LINUX_THREADS_H
#define CILGPU_IR_OS_LINUX_THREADS_H

#include <pthread.h>

typedef pthread_mutex_t OsMutex;
#define OS_MUTEX PTHREAD_MUTEX_INITIALIZER
#define OS_RECURSIVE_MUTEX PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP
#define OS_SPINNING_MUTEX PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP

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

typedef pthread_key_t OsThreadSlot;
#define os_create_slot(slot, clean_up) (pthread_key_create(slot, clean_up) == 0)
#define os_get_slot pthread_getspecific
#define os_set_slot(slot, value) (pthread_setspecific(slot, value) == 0)

#endif
