/* The CPU's threads. */
#include "ir/os/files.h"
#include "ir/os/processors.h"
#include "runtime/support/thread_pool.h"
#include "tests/unit/runtime/kernels.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

TestSuite(workers, .timeout = 60);

static bool count_items(void *counts, uint64_t begin, uint64_t count)
{
    for (uint64_t item = begin; item < begin + count; item++)
        ((uint8_t *)counts)[item]++;
    return true;
}

static void *hand_in_jobs(void *state)
{
    unsigned *seed = state;
    size_t wrong = 0;
    for (int round = 0; round < 2000; round++) {
        uint8_t counts[2000] = {0};
        Work work = {.task = count_items,
                     .state = counts,
                     .count = 1 + ((size_t)rand_r(seed) % sizeof counts),
                     .grain = 1 + ((size_t)rand_r(seed) % 100),
                     .deep = rand_r(seed) % 8 == 0};
        wrong += !thread_pool_run(&work);
        for (size_t item = 0; item < sizeof counts; item++)
            wrong += counts[item] != (item < work.count);
    }
    return wrong ? state : NULL;
}

Test(workers, each_item_runs_once_with_many_callers)
{
    enum { CALLERS = 6 };
    pthread_t threads[CALLERS];
    unsigned seeds[CALLERS];
    for (unsigned index = 0; index < CALLERS; index++) {
        seeds[index] = index;
        cr_assert_eq(pthread_create(&threads[index], NULL, hand_in_jobs, &seeds[index]), 0);
    }
    for (unsigned index = 0; index < CALLERS; index++) {
        void *wrong = NULL;
        pthread_join(threads[index], &wrong);
        cr_assert_null(wrong);
    }
}

enum { PIECES = 1000 };

/* The first piece ends only when all others have, those dealt to its own thread included. */
static bool hold_first_piece(void *done, uint64_t begin, uint64_t count)
{
    while (begin == 0 && atomic_load((atomic_ulong *)done) < PIECES - 1)
        usleep(100);
    atomic_fetch_add((atomic_ulong *)done, count);
    return true;
}

Test(workers, others_take_over_from_a_slow_thread_even_after_sleeping)
{
    if (processors_count() < 2)
        cr_skip_test("there is one processor");
    for (int round = 0; round < 3; round++) {
        atomic_ulong done = 0;
        thread_pool_run(
            &(Work){.task = hold_first_piece, .state = &done, .count = PIECES, .grain = 1});
        cr_assert_eq(done, PIECES);
        usleep(20000);
    }
}

static bool stop_at_once(void *started, uint64_t begin, uint64_t count)
{
    (void)begin;
    atomic_fetch_add((atomic_ulong *)started, count);
    return false;
}

Test(workers, a_failed_piece_stops_the_job)
{
    atomic_ulong started = 0;
    thread_pool_run(
        &(Work){.task = stop_at_once, .state = &started, .count = INT64_MAX, .grain = 1});
    cr_assert(started >= 1 && started <= processors_count());
}

static bool read_signal_mask(void *mask, uint64_t begin, uint64_t count)
{
    (void)begin, (void)count;
    return pthread_sigmask(SIG_BLOCK, NULL, mask) == 0;
}

Test(workers, they_take_no_signals)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    cr_skip_test("a sanitizer gives each thread its creator's signal mask");
#endif
    sigset_t mask;
    cr_assert(thread_pool_run(
        &(Work){.task = read_signal_mask, .state = &mask, .count = 1, .grain = 1, .deep = true}));
    cr_assert(sigismember(&mask, SIGINT) && sigismember(&mask, SIGRTMIN));
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    cr_assert_not(sigismember(&mask, SIGINT));
}

static void write_text(const char *below, const char *name, const char *text)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", rig_folder(), below);
    Folder folder;
    cr_assert(files_open_folder(path, true, &folder));
    cr_assert(files_publish(folder, name, &(Bytes){(const uint8_t *)text, strlen(text)}, 1));
    files_close_folder(folder);
}

static uint32_t quota_of(const char *membership)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/membership", rig_folder());
    write_text("", "membership", membership);
    return processors_quota(path, rig_folder());
}

Test(processors, the_tightest_quota_counts, .fini = rig_close)
{
    write_text("outer/inner", "cpu.max", "max 100000\n");
    cr_assert_eq(quota_of("0::/outer/inner\n"), UINT32_MAX);
    write_text("outer", "cpu.max", "250000 100000\n");
    cr_assert_eq(quota_of("0::/outer/inner\n"), 3);

    write_text("cpu", "cpu.cfs_period_us", "100000\n");
    write_text("cpu", "cpu.cfs_quota_us", "-1\n");
    cr_assert_eq(quota_of("3:cpu,cpuacct:/docker/id\n"), UINT32_MAX);
    write_text("cpu", "cpu.cfs_quota_us", "50000\n");
    cr_assert_eq(quota_of("4:memory:/\n3:cpu,cpuacct:/docker/id\n0::/\n"), 1);
    cr_assert_eq(quota_of("3:cpuset:/docker/id\nnonsense\n"), UINT32_MAX);
}

Test(cpu, a_bad_setting_is_named)
{
    setenv("CILGPU_SIMD_LANES", "2", 1);
    cr_assert_null(runtime_open(RUNTIME_CPU, 0, &rig.diag));
    expect_failure(DIAG_HOST, "CILGPU_SIMD_LANES is 2");
    setenv("CILGPU_MEMORY_LIMIT", "4G", 1);
    cr_assert_null(runtime_open(RUNTIME_CPU, 0, &rig.diag));
    expect_failure(DIAG_HOST, "CILGPU_MEMORY_LIMIT is \"4G\"");
}

static void *launch_eight(void *arguments)
{
    return rig_try(arguments, 0, 8) ? arguments : NULL;
}

Test(cpu, large_local_arrays_do_not_use_the_callers_stack, .timeout = 60)
{
    rig_open(ON_CPU);
    /* clang-format off */
    rig_load(KERNEL_OVER_X_Y("deep", "",
        "%local:ptr = slot[262144]\n"
        "clear %local\n"
        AT("x", "iteration") AT("y", "iteration")
        "%value:i32 = load[4] %x\n"
        "%index:i32 = and %value, 65535:i32\n"
        "%to:ptr = element[4] %local, %index\n"
        "store[4] %to, %value\n"
        "%from:ptr = element[4] %local, iteration\n"
        "%back:i32 = load[4] %from\n"
        "store[4] %y, %back\n"));
    /* clang-format on */
    int32_t *y = rig_numbers(8, 0);
    rig_run((RuntimeArgument[]){ARRAY(rig_numbers(8, 1), 8), ARRAY(y, 8)}, 0, 8);
    expect_series(y, 8, 0, 0);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)128 << 10U);
    RuntimeArgument arguments[] = {ARRAY(rig_numbers(8, 65536), 8), ARRAY(y, 8)};
    pthread_t thread;
    void *ran = NULL;
    cr_assert_eq(pthread_create(&thread, &attributes, launch_eight, arguments), 0);
    pthread_join(thread, &ran);
    cr_assert_not_null(ran, "%s", rig.diag.message);
    expect_series(y, 8, 65536, 1);
    rig_close();
}
