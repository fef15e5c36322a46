/* A job's pieces are dealt into one contiguous share for each thread, so that a repeated loop
 * finds its data in the same core's cache; a thread that finishes its share takes from the others.
 * The caller works too and waits only for threads that joined, so a sleeping or busy worker never
 * delays it. Threads are started and woken in a tree, which stops growing when the job ends. */
#include "runtime/support/thread_pool.h"

#include "ir/os/clock.h"
#include "ir/os/processors.h"
#include "ir/os/threads.h"
#include "ir/support/sizes.h"

#include <stdalign.h>
#include <stdatomic.h>

enum {
    SHARE_LIMIT = 64,
    WAKES_PER_THREAD = 2,
    SPIN_NS = 50000, /* about what sleeping and being woken cost */
};

/* Address space only: far more than a kernel's private memory and the values that it spills. */
#define STACK_BYTES MIB(32)

typedef struct Share {
    alignas(64) _Atomic uint64_t next;
    uint64_t end;
} Share;

typedef struct Job {
    Share shares[SHARE_LIMIT];
    const Work *work;
    struct Job *next;
    uint32_t share_count;
    uint32_t free_slots;   /* workers that may still join */
    uint32_t worker_limit; /* threads that it may cause to exist */
    atomic_bool listed, stopped;
    atomic_uint helpers;
    _Atomic uint64_t busy_ns;
} Job;

static struct {
    OsMutex lock;
    OsCondition woken, left;
    Job *jobs; /* those with a free slot, oldest first */
    uint32_t started, sleeping, pending_wakes;
    atomic_uint numbered;
    atomic_uint seeking; /* workers that will look at `jobs` before they sleep */
    atomic_uint waiting; /* callers asleep on `left` */
    atomic_uint job_count;
} pool = {.lock = OS_SPINNING_MUTEX, .woken = OS_CONDITION, .left = OS_CONDITION};

static _Thread_local uint32_t thread_limit;

void thread_pool_limit(uint32_t thread_count)
{
    thread_limit = thread_count;
}

static void relax(void)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("yield");
#endif
}

/* Whether the counter came to be zero, or not zero, within the time worth spinning. */
static bool spin_until(atomic_uint *counter, bool zero)
{
    uint64_t deadline_ns = clock_now_ns() + SPIN_NS;
    while ((atomic_load(counter) == 0) != zero) {
        if (clock_now_ns() > deadline_ns)
            return false;
        relax();
    }
    return true;
}

static void work_on(Job *job, uint32_t home)
{
    const Work *work = job->work;
    uint64_t start_ns = clock_now_ns();
    for (uint32_t visited = 0; visited < job->share_count; visited++) {
        Share *share = &job->shares[(home + visited) % job->share_count];
        while (!atomic_load(&job->stopped) && atomic_load(&share->next) < share->end) {
            uint64_t piece = atomic_fetch_add(&share->next, 1);
            uint64_t begin = piece * work->grain;
            if (piece < share->end &&
                !work->task(work->state, begin, size_min(work->grain, work->count - begin)))
                atomic_store(&job->stopped, true);
        }
    }
    atomic_fetch_add(&job->busy_ns, clock_now_ns() - start_ns);
}

/* With the lock held. */
static void unlist(Job *job)
{
    for (Job **link = &pool.jobs; *link; link = &(*link)->next) {
        if (*link == job) {
            *link = job->next;
            atomic_fetch_sub(&pool.job_count, 1);
            atomic_store(&job->listed, false);
            return;
        }
    }
}

static void close_job(Job *job)
{
    if (!atomic_load(&job->listed))
        return;
    os_lock(&pool.lock);
    unlist(job);
    os_unlock(&pool.lock);
}

static void *serve(void *unused);

/* With the lock held. */
static void wake_workers(const Job *job)
{
    for (int count = 0; count < WAKES_PER_THREAD; count++) {
        if (atomic_load(&pool.seeking) >= job->free_slots)
            return;
        if (pool.sleeping) {
            pool.sleeping--;
            pool.pending_wakes++;
            os_wake_one(&pool.woken);
        } else if (pool.started < job->worker_limit &&
                   os_start_thread((OsThread){"cilgpu worker", STACK_BYTES, serve})) {
            pool.started++;
        } else {
            return;
        }
        atomic_fetch_add(&pool.seeking, 1);
    }
}

/* With the lock held. */
static void sleep_until_woken(void)
{
    atomic_fetch_sub(&pool.seeking, 1);
    pool.sleeping++;
    while (!pool.pending_wakes)
        os_wait(&pool.woken, &pool.lock);
    pool.pending_wakes--;
}

static Job *join_job(void)
{
    Job *job = NULL;
    while (!job) {
        bool seen = spin_until(&pool.job_count, false);
        os_lock(&pool.lock);
        if (!pool.jobs && !seen)
            sleep_until_woken();
        job = pool.jobs;
        if (job) {
            atomic_fetch_sub(&pool.seeking, 1);
            atomic_fetch_add(&job->helpers, 1);
            if (--job->free_slots == 0)
                unlist(job);
            if (pool.jobs)
                wake_workers(pool.jobs);
        }
        os_unlock(&pool.lock);
    }
    return job;
}

static void *serve(void *unused)
{
    uint32_t home = atomic_fetch_add(&pool.numbered, 1) + 1;
    for (;;) {
        Job *job = join_job();
        work_on(job, home);
        close_job(job);
        atomic_fetch_add(&pool.seeking, 1);
        /* The job lives on its caller's stack, and may be gone after this. */
        if (atomic_fetch_sub(&job->helpers, 1) == 1 && atomic_load(&pool.waiting)) {
            os_lock(&pool.lock);
            os_wake_all(&pool.left);
            os_unlock(&pool.lock);
        }
    }
    return unused;
}

static void deal(Job *job, const Work *work)
{
    uint64_t pieces = size_divide_up(work->count, work->grain);
    uint32_t threads = (uint32_t)size_min(processors_count(), pieces);
    if (thread_limit && threads > thread_limit)
        threads = thread_limit;
    job->work = work;
    job->next = NULL;
    job->share_count = (uint32_t)size_min(threads, SHARE_LIMIT);
    job->free_slots = threads - !work->deep;
    job->worker_limit = processors_count() - !work->deep;
    atomic_init(&job->listed, false);
    atomic_init(&job->stopped, false);
    atomic_init(&job->helpers, 0);
    atomic_init(&job->busy_ns, 0);
    uint64_t dealt = 0;
    for (uint32_t index = 0; index < job->share_count; index++) {
        atomic_init(&job->shares[index].next, dealt);
        dealt += (pieces - dealt) / (job->share_count - index);
        job->shares[index].end = dealt;
    }
}

/* False if there is no worker to see it. */
static bool post(Job *job)
{
    os_lock(&pool.lock);
    wake_workers(job);
    bool posted = pool.started > 0;
    if (posted) {
        Job **link = &pool.jobs;
        while (*link)
            link = &(*link)->next;
        *link = job;
        atomic_store(&job->listed, true);
        atomic_fetch_add(&pool.job_count, 1);
    }
    os_unlock(&pool.lock);
    return posted;
}

static void await_helpers(Job *job)
{
    if (!atomic_load(&job->listed) && spin_until(&job->helpers, true))
        return;
    os_lock(&pool.lock);
    atomic_fetch_add(&pool.waiting, 1);
    while (atomic_load(&job->listed) || atomic_load(&job->helpers))
        os_wait(&pool.left, &pool.lock);
    atomic_fetch_sub(&pool.waiting, 1);
    os_unlock(&pool.lock);
}

bool thread_pool_run(Work *work)
{
    Job job;
    deal(&job, work);
    bool posted = job.free_slots && post(&job);
    if (work->deep && !posted)
        return false;
    if (!work->deep) {
        work_on(&job, 0);
        close_job(&job);
    }
    await_helpers(&job);
    work->busy_ns = atomic_load(&job.busy_ns);
    return true;
}
