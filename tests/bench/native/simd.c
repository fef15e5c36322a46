/* Runs ceiling.c on every core: the caller and the workers take ever smaller chunks. */
#include "ir/os/processors.h"
#include "tests/bench/native/ceiling.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The spins last about a millisecond: from one call to the next, but not into another turn. */
enum { SHARES_PER_THREAD = 4, SPINS = 1000 };

static struct {
    int threads;
    sem_t start, finish;
    const CeilingKernel *kernel;
    const Job *job;
    atomic_int next;
} pool;

static void take_chunks(void)
{
    for (int count = pool.job->count, from = pool.next; from < count;) {
        int blocks = (count - from) / CEILING_BLOCK / SHARES_PER_THREAD / pool.threads;
        int to = from + CEILING_BLOCK * (blocks ? blocks : 1);
        if (atomic_compare_exchange_weak(&pool.next, &from, to))
            pool.kernel->run(pool.job, from, to);
    }
}

static void await(sem_t *semaphore)
{
    for (int spin = 0; spin < SPINS; spin++, sched_yield())
        if (sem_trywait(semaphore) == 0)
            return;
    while (sem_wait(semaphore) != 0)
        continue;
}

static _Noreturn void *work(void *unused)
{
    (void)unused;
    for (;;) {
        await(&pool.start);
        take_chunks();
        sem_post(&pool.finish);
    }
}

static bool start_pool(Diag *diag)
{
    int wanted = (int)processors_count();
    if (!pool.threads) {
        sem_init(&pool.start, 0, 0);
        sem_init(&pool.finish, 0, 0);
        pool.threads = 1;
    }
    for (pthread_t thread; pool.threads < wanted; pool.threads++)
        if (pthread_create(&thread, NULL, work, NULL) != 0)
            return diag_fail(diag, DIAG_HOST, NULL, "cannot start a thread");
    return true;
}

/* Those of the instruction set that the engine uses, or NULL. */
static const CeilingKernel *choose_kernels(void)
{
    const char *limit = getenv("CILGPU_CPU_ISA");
    if (__builtin_cpu_supports("x86-64-v4") && !(limit && strcmp(limit, "avx2") == 0))
        return ceiling_avx512;
    return __builtin_cpu_supports("x86-64-v3") ? ceiling_avx2 : NULL;
}

static bool open_kernel(Baseline *baseline, const char *name, const char *source, Diag *diag)
{
    (void)source;
    const Job *job = &baseline->job;
    const CeilingKernel *kernel = choose_kernels();
    if (!kernel)
        return diag_fail(diag, DIAG_NO_DEVICE, NULL, "the processor lacks AVX2");
    while (kernel->name && strcmp(kernel->name, name) != 0)
        kernel++;
    if (!kernel->name || job->count % CEILING_BLOCK || job->side % CEILING_SHORTEST_SIDE ||
        job->side > CEILING_LONGEST_SIDE || job->limit % CEILING_STEPS)
        return diag_fail(diag, DIAG_ARGUMENT, NULL, "ceiling.c has no %s of this size", name);
    *(const CeilingKernel **)baseline->state = kernel;
    return start_pool(diag) && baseline_copy_arrays(baseline, diag);
}

static bool run(Baseline *baseline, Diag *diag)
{
    (void)diag;
    pool.kernel = *(const CeilingKernel **)baseline->state;
    pool.job = &baseline->copy;
    pool.next = 0;
    for (int worker = 1; worker < pool.threads; worker++)
        sem_post(&pool.start);
    take_chunks();
    for (int worker = 1; worker < pool.threads; worker++)
        await(&pool.finish);
    return true;
}

static void keep_pool(Baseline *baseline)
{
    (void)baseline;
}

const BaselineKind simd_baseline = {"simd", sizeof(CeilingKernel *), open_kernel,
                                    run,    baseline_fetch_copy,     keep_pool};
