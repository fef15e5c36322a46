/* Runs ceiling.c on every core: the caller and sleeping workers take chunks from a counter. */
#include "ir/os/processors.h"
#include "tests/bench/native/ceiling.h"

#include <pthread.h>
#include <stdatomic.h>

enum { CHUNKS_PER_THREAD = 32 };

static struct {
    int threads;
    pthread_barrier_t start, finish;
    CeilingKernel *kernel;
    const Job *job;
    atomic_int next;
} pool;

static void take_chunks(void)
{
    int count = pool.job->count, vectors = count / CEILING_LANES / CHUNKS_PER_THREAD / pool.threads;
    int chunk = CEILING_LANES * (vectors ? vectors : 1);
    for (int from; (from = atomic_fetch_add(&pool.next, chunk)) < count;)
        pool.kernel(pool.job, from, count - from < chunk ? count : from + chunk);
}

static _Noreturn void *work(void *unused)
{
    (void)unused;
    for (;;) {
        pthread_barrier_wait(&pool.start);
        take_chunks();
        pthread_barrier_wait(&pool.finish);
    }
}

static bool start_pool(Diag *diag)
{
    int wanted = (int)processors_count();
    if (!pool.threads) {
        pthread_barrier_init(&pool.start, NULL, wanted);
        pthread_barrier_init(&pool.finish, NULL, wanted);
        pool.threads = 1;
    }
    for (pthread_t thread; pool.threads < wanted; pool.threads++)
        if (pthread_create(&thread, NULL, work, NULL) != 0)
            return diag_fail(diag, DIAG_HOST, NULL, "cannot start a thread");
    return true;
}

static bool open_kernel(Baseline *baseline, const char *name, const char *source, Diag *diag)
{
    (void)source;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512vl") ||
        !__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq"))
        return diag_fail(diag, DIAG_NO_DEVICE, NULL, "the processor lacks AVX-512");
    CeilingKernel **kernel = (CeilingKernel **)baseline->state;
    *kernel = ceiling_find(name);
    if (!*kernel || baseline->job.count % CEILING_LANES || baseline->job.side % CEILING_LANES)
        return diag_fail(diag, DIAG_ARGUMENT, NULL, "ceiling.c has no %s of this size", name);
    return start_pool(diag) && baseline_copy_arrays(baseline, diag);
}

static bool run(Baseline *baseline, Diag *diag)
{
    (void)diag;
    pool.kernel = *(CeilingKernel **)baseline->state;
    pool.job = &baseline->copy;
    pool.next = 0;
    pthread_barrier_wait(&pool.start);
    take_chunks();
    pthread_barrier_wait(&pool.finish);
    return true;
}

static void keep_pool(Baseline *baseline)
{
    (void)baseline;
}

const BaselineKind simd_baseline = {"simd", sizeof(CeilingKernel *), open_kernel,
                                    run,    baseline_fetch_copy,     keep_pool};
