#include "ir/os/threads.h"

#include "ir/os/windows/win32.h"

#include <stdlib.h>

static bool enter_again(OsMutex *mutex)
{
    bool is_held = mutex->is_recursive && mutex->owner == GetCurrentThreadId();
    if (is_held)
        mutex->depth++;
    return is_held;
}

static bool note_owner(OsMutex *mutex)
{
    if (mutex->is_recursive) {
        mutex->owner = GetCurrentThreadId();
        mutex->depth = 1;
    }
    return true;
}

void os_lock(OsMutex *mutex)
{
    if (enter_again(mutex))
        return;
    AcquireSRWLockExclusive((SRWLOCK *)&mutex->word);
    note_owner(mutex);
}

bool os_try_lock(OsMutex *mutex)
{
    return enter_again(mutex) ||
           (TryAcquireSRWLockExclusive((SRWLOCK *)&mutex->word) && note_owner(mutex));
}

void os_unlock(OsMutex *mutex)
{
    if (mutex->is_recursive) {
        if (--mutex->depth)
            return;
        mutex->owner = 0;
    }
    ReleaseSRWLockExclusive((SRWLOCK *)&mutex->word);
}

void os_wait(OsCondition *condition, OsMutex *mutex)
{
    SleepConditionVariableSRW((CONDITION_VARIABLE *)&condition->word, (SRWLOCK *)&mutex->word,
                              INFINITE, 0);
}

void os_wake_one(OsCondition *condition)
{
    WakeConditionVariable((CONDITION_VARIABLE *)&condition->word);
}

void os_wake_all(OsCondition *condition)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)&condition->word);
}

void os_once(OsOnce *once, void (*work)(void))
{
    BOOL is_first = FALSE;
    InitOnceBeginInitialize((INIT_ONCE *)&once->word, 0, &is_first, NULL);
    if (!is_first)
        return;
    work();
    InitOnceComplete((INIT_ONCE *)&once->word, 0, NULL);
}

bool os_create_slot(OsThreadSlot *slot, void (*clean_up)(void *value))
{
    *slot = FlsAlloc(clean_up);
    return *slot != FLS_OUT_OF_INDEXES;
}

void *os_get_slot(OsThreadSlot slot)
{
    return FlsGetValue(slot);
}

bool os_set_slot(OsThreadSlot slot, void *value)
{
    return FlsSetValue(slot, value);
}

static DWORD WINAPI run(void *copy)
{
    OsThread thread = *(OsThread *)copy;
    free(copy);
    wchar_t *name = win32_widen(thread.name);
    if (name)
        SetThreadDescription(GetCurrentThread(), name);
    free(name);
    thread.run(thread.state);
    return 0;
}

static HANDLE create(OsThread thread)
{
    OsThread *copy = malloc(sizeof *copy);
    if (!copy)
        return NULL;
    *copy = thread;
    HANDLE handle =
        CreateThread(NULL, thread.stack_bytes, run, copy, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!handle)
        free(copy);
    return handle;
}

bool os_run_thread(OsThread thread)
{
    HANDLE handle = create(thread);
    return handle && WaitForSingleObject(handle, INFINITE) == WAIT_OBJECT_0 && CloseHandle(handle);
}

bool os_start_thread(OsThread thread)
{
    HANDLE handle = create(thread);
    return handle && CloseHandle(handle);
}

void os_sleep_a_millisecond(void)
{
    Sleep(1);
}
