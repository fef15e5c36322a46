/* The types and the brief calls of ir/os/threads.h. Each `word` is a Win32 object of that size, so
 * that this needs no windows.h. */
#ifndef CILGPU_IR_OS_WINDOWS_THREADS_H
#define CILGPU_IR_OS_WINDOWS_THREADS_H

#include <stdbool.h>

typedef struct OsMutex {
    void *word;
    bool is_recursive;
    _Atomic unsigned long owner; /* these two are kept only if it is recursive */
    unsigned depth;
} OsMutex;
#define OS_MUTEX {.word = 0}
#define OS_RECURSIVE_MUTEX {.is_recursive = true}
#define OS_SPINNING_MUTEX OS_MUTEX

typedef struct OsCondition {
    void *word;
} OsCondition;
#define OS_CONDITION {0}

typedef struct OsOnce {
    void *word;
} OsOnce;
#define OS_ONCE {0}

void os_lock(OsMutex *mutex);
bool os_try_lock(OsMutex *mutex);
void os_unlock(OsMutex *mutex);
void os_wait(OsCondition *condition, OsMutex *mutex);
void os_wake_one(OsCondition *condition);
void os_wake_all(OsCondition *condition);
void os_once(OsOnce *once, void (*work)(void));

typedef unsigned long OsThreadSlot;
bool os_create_slot(OsThreadSlot *slot, void (*clean_up)(void *value));
void *os_get_slot(OsThreadSlot slot);
bool os_set_slot(OsThreadSlot slot, void *value);

#endif
