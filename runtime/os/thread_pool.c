/* A job's pieces are dealt into one contiguous share for each thread, so that a repeated loop
 * finds its data in the same core's cache; a thread that finishes its share takes from the others.
 * The caller works too and waits only for threads that joined, so a sleeping or busy worker never
 * delays it. Threads are started and woken in a tree, which stops growing when the job ends. */
#include "runtime/os/thread_pool.h"

#include "runtime/os/clock.h"
#include "runtime/os/processors.h"
#include "runtime/os/sizes.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    SHARE_LIMIT = 64,
    RECRUITS_PER_THREAD = 2,
    SPIN_NS = 50000, /* about what sleeping and being woken cost */
};

/* Address space only. 256 KiB of private memory in each of 64 lanes is half of it. */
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
    uint32_t seats;        /* workers that may still join */
    uint32_t worker_limit; /* threads that it may cause to exist */
    atomic_bool listed, stopped;
    atomic_uint helpers;
    _Atomic uint64_t busy_ns;
} Job;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t recruited, left;
    Job *jobs; /* those with a free seat, oldest first */
    uint32_t started, sleeping, summoned;
    atomic_uint numbered;
    atomic_uint seeking; /* workers that will look at `jobs` before they sleep */
    atomic_uint waiting; /* callers asleep on `left` */
    atomic_uint job_count;
} pool = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
          .recruited = PTHREAD_COND_INITIALIZER,
          .left = PTHREAD_COND_INITIALIZER};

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
    pthread_mutex_lock(&pool.lock);
    unlist(job);
    pthread_mutex_unlock(&pool.lock);
}

static void *serve(void *unused);

/* The thread blocks every signal, and has the process's affinity rather than its creator's. */
static bool start_worker(void)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    bool started = pthread_create(&thread, &attributes, serve, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);

    cpu_set_t allowed;
    if (started && sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0)
        pthread_setaffinity_np(thread, sizeof allowed, &allowed);
    return started;
}

/* With the lock held. */
static void recruit(const Job *job)
{
    for (int count = 0; count < RECRUITS_PER_THREAD; count++) {
        if (atomic_load(&pool.seeking) >= job->seats)
            return;
        if (pool.sleeping) {
            pool.sleeping--;
            pool.summoned++;
            pthread_cond_signal(&pool.recruited);
        } else if (pool.started < job->worker_limit && start_worker()) {
            pool.started++;
        } else {
            return;
        }
        atomic_fetch_add(&pool.seeking, 1);
    }
}

/* With the lock held. */
static void sleep_until_summoned(void)
{
    atomic_fetch_sub(&pool.seeking, 1);
    pool.sleeping++;
    while (!pool.summoned)
        pthread_cond_wait(&pool.recruited, &pool.lock);
    pool.summoned--;
}

static Job *join_job(void)
{
    Job *job = NULL;
    while (!job) {
        bool seen = spin_until(&pool.job_count, false);
        pthread_mutex_lock(&pool.lock);
        if (!pool.jobs && !seen)
            sleep_until_summoned();
        job = pool.jobs;
        if (job) {
            atomic_fetch_sub(&pool.seeking, 1);
            atomic_fetch_add(&job->helpers, 1);
            if (--job->seats == 0)
                unlist(job);
            if (pool.jobs)
                recruit(pool.jobs);
        }
        pthread_mutex_unlock(&pool.lock);
    }
    return job;
}

static void *serve(void *unused)
{
    pthread_setname_np(pthread_self(), "cilgpu worker");
    uint32_t home = atomic_fetch_add(&pool.numbered, 1) + 1;
    for (;;) {
        Job *job = join_job();
        work_on(job, home);
        close_job(job);
        atomic_fetch_add(&pool.seeking, 1);
        /* The job lives on its caller's stack, and may be gone after this. */
        if (atomic_fetch_sub(&job->helpers, 1) == 1 && atomic_load(&pool.waiting)) {
            pthread_mutex_lock(&pool.lock);
            pthread_cond_broadcast(&pool.left);
            pthread_mutex_unlock(&pool.lock);
        }
    }
    return unused;
}

static void deal(Job *job, const Work *work)
{
    uint64_t pieces = size_divide_up(work->count, work->grain);
    uint32_t threads = (uint32_t)size_min(processors_count(), pieces);
    job->work = work;
    job->next = NULL;
    job->share_count = (uint32_t)size_min(threads, SHARE_LIMIT);
    job->seats = threads - !work->deep;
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
    pthread_mutex_lock(&pool.lock);
    recruit(job);
    bool posted = pool.started > 0;
    if (posted) {
        Job **link = &pool.jobs;
        while (*link)
            link = &(*link)->next;
        *link = job;
        atomic_store(&job->listed, true);
        atomic_fetch_add(&pool.job_count, 1);
    }
    pthread_mutex_unlock(&pool.lock);
    return posted;
}

static void await_helpers(Job *job)
{
    if (!atomic_load(&job->listed) && spin_until(&job->helpers, true))
        return;
    pthread_mutex_lock(&pool.lock);
    atomic_fetch_add(&pool.waiting, 1);
    while (atomic_load(&job->listed) || atomic_load(&job->helpers))
        pthread_cond_wait(&pool.left, &pool.lock);
    atomic_fetch_sub(&pool.waiting, 1);
    pthread_mutex_unlock(&pool.lock);
}

bool thread_pool_run(Work *work)
{
    Job job;
    deal(&job, work);
    bool posted = job.seats && post(&job);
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
