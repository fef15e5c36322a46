/* The process's worker threads. Any number of threads may hand them work at once. */
#ifndef CILGPU_RUNTIME_SUPPORT_THREAD_POOL_H
#define CILGPU_RUNTIME_SUPPORT_THREAD_POOL_H

#include <stdbool.h>
#include <stdint.h>

/* Does the items begin .. begin + count - 1. After a false, no further piece starts. */
typedef bool WorkTask(void *state, uint64_t begin, uint64_t count);

typedef struct Work {
    WorkTask *task;
    void *state;
    uint64_t count;   /* of items; positive */
    uint64_t grain;   /* items in every piece but the last */
    bool deep;        /* needs a worker's large stack, so the caller only waits */
    uint64_t busy_ns; /* result: the time that all threads together spent on it */
} Work;

/* The most threads that may work at once on what this thread hands over; 0 for no limit. */
void thread_pool_limit(uint32_t thread_count);

/* Returns when every piece is done. Fails only for deep work, if no thread can be started. */
bool thread_pool_run(Work *work);

#endif
