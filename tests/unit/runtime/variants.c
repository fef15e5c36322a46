/* Which kernels a program compiles, keeps on disk and dumps. */
#include "runtime/kernel/disk_cache.h"
#include "runtime/kernel/program.h"
#include "tests/unit/runtime/kernels.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static char found[PATH_MAX];

/* In the rig's folder; the path of the first is left in `found`. */
static size_t count_files(const char *pattern)
{
    glob_t matches = {0};
    (void)snprintf(found, sizeof found, "%s/%s", rig_folder(), pattern);
    size_t count = glob(found, 0, NULL, &matches) == 0 ? matches.gl_pathc : 0;
    if (count)
        (void)snprintf(found, sizeof found, "%s", matches.gl_pathv[0]);
    globfree(&matches);
    return count;
}

static bool compiles(int32_t x_length, int32_t y_length)
{
    RuntimeArgument arguments[] = {ARRAY(rig_numbers(8, 0), x_length),
                                   ARRAY(rig_numbers(8, 0), y_length)};
    cr_assert_eq(rig_try(arguments, 0, 8), x_length == 8 && y_length == 8);
    return rig.run.compile_ns != 0;
}

Test(variants, more_checks_serve_unless_none_is_needed)
{
    rig_open(ON_CPU);
    rig_load(INCREMENT);
    cr_assert(compiles(4, 4));
    cr_assert_not(compiles(4, 8));
    cr_assert(compiles(8, 8));
    cr_assert_not(compiles(8, 8));
    cr_assert_not(compiles(4, 4));
    rig_close();
}

Test(variants, their_number_is_bounded)
{
    enum { FAULTS = 8 };
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *stream = open_memstream(&text, &size_bytes);
    (void)fputs("module \"limits\" i32\n", stream);
    for (int fault = 0; fault < FAULTS; fault++)
        (void)fprintf(stream, "parameter $p%d scalar i32\nfault !f%d \"E%d\" \"m\"\n", fault, fault,
                      fault);
    (void)fputs("function @kernel {\n", stream);
    for (int fault = 0; fault < FAULTS; fault++)
        (void)fprintf(stream, "%%c%d:bool = slt iteration, $p%d\ncheck[!f%d] %%c%d, 0:i32, 0:i32\n",
                      fault, fault, fault, fault);
    (void)fputs("return\n}\n", stream);
    (void)fclose(stream);
    rig_open(ON_CPU);
    rig_load(text);
    free(text);

    for (int failing = 0; failing < FAULTS; failing++) {
        RuntimeArgument arguments[FAULTS];
        for (int fault = 0; fault < FAULTS; fault++)
            arguments[fault] = scalar(fault == failing ? 5 : 10);
        cr_assert_not(rig_try(arguments, 0, 10));
        cr_assert_eq(rig.diag.exception[1], '0' + failing);
        cr_assert_eq(rig.run.compile_ns != 0, failing < CHECKED_VARIANT_LIMIT);
    }
    rig_close();
}

static bool runs_from_cache(void)
{
    rig_load(INCREMENT);
    int32_t *y = rig_numbers(100, 0);
    rig_run((RuntimeArgument[]){ARRAY(rig_numbers(100, 0), 100), ARRAY(y, 100)}, 0, 100);
    expect_series(y, 100, 1, 1);
    return rig.run.from_cache;
}

static void kernels_come_back_from_disk(void)
{
    setenv("CILGPU_CACHE_DIR", rig_folder(), 1);
    cr_assert_not(runs_from_cache());
    cr_assert(runs_from_cache());
    cr_assert_eq(count_files("*/*"), 1);
    cr_assert_eq(truncate(found, 100), 0);
    cr_assert_not(runs_from_cache());
    cr_assert(runs_from_cache());

    setenv("CILGPU_CACHE_DIR", "", 1);
    cr_assert_not(runs_from_cache());
    setenv("CILGPU_CACHE_DIR", found, 1); /* a file, so nothing can be made in it */
    cr_assert_not(runs_from_cache());
}
ON_TARGET(cache, kernels_come_back_from_disk, cpu, ON_CPU)
ON_COPYING_DEVICES(cache, kernels_come_back_from_disk)

static void use_own_cache(void)
{
    setenv("CILGPU_CACHE_DIR", rig_folder(), 1);
}

static bool is_cached(CacheKey key)
{
    CodegenImage image = {0};
    bool cached = cache_find(key, &image);
    free(image.bytes);
    return cached;
}

static uint8_t sample_bytes[] = "a sample image";
static const CodegenImage sample = {sample_bytes, sizeof sample_bytes - 1};
static const CacheKey sample_key = {1, 2};

Test(cache, the_key_covers_every_input)
{
    const CacheKey keys[] = {
        cache_key("ir", "CPU", "avx2", &(CodegenOptions){0}),
        cache_key("IR", "CPU", "avx2", &(CodegenOptions){0}),
        cache_key("ir", "CUDA", "avx2", &(CodegenOptions){0}),
        cache_key("ir", "CPU", "neon", &(CodegenOptions){0}),
        cache_key("ir", "CPUa", "vx2", &(CodegenOptions){0}),
        cache_key("ir", "CPU", "avx2", &(CodegenOptions){.distinct = true}),
        cache_key("ir", "CPU", "avx2", &(CodegenOptions){.aligned = true}),
        cache_key("ir", "CPU", "avx2", &(CodegenOptions){.fast_math = true}),
        cache_key("ir", "CPU", "avx2", &(CodegenOptions){.buffer_limit = 1}),
        cache_key("ir", "CPU", "avx2", &(CodegenOptions){.sm = 1}),
        cache_key("ir", "CPU", "avx2", &(CodegenOptions){.lanes = 1}),
    };
    for (size_t left = 0; left < sizeof keys / sizeof *keys; left++)
        for (size_t right = 0; right < left; right++)
            cr_assert_neq(keys[left].high, keys[right].high, "%zu and %zu", left, right);
}

Test(cache, a_changed_byte_is_a_miss, .init = use_own_cache, .fini = rig_close)
{
    for (size_t at = 0; at < sample.size_bytes + sizeof(uint64_t); at++) {
        cache_store(sample_key, &sample);
        cr_assert(is_cached(sample_key) && count_files("*/*") == 1);
        int file = open(found, O_RDWR);
        uint8_t byte = 0;
        cr_assert_eq(pread(file, &byte, 1, (off_t)at), 1);
        byte ^= 1U;
        cr_assert_eq(pwrite(file, &byte, 1, (off_t)at), 1);
        close(file);
        cr_assert_not(is_cached(sample_key));
    }
}

Test(cache, only_private_entries_are_believed, .fini = rig_close)
{
    unsetenv("CILGPU_CACHE_DIR");
    setenv("XDG_CACHE_HOME", rig_folder(), 1);
    cache_store(sample_key, &sample);
    const char *patterns[] = {"cilgpu/kernels/*", "cilgpu/kernels/*/*"};
    for (size_t index = 0; index < 2; index++) {
        struct stat status;
        cr_assert(count_files(patterns[index]) == 1 && stat(found, &status) == 0);
        cr_assert_eq(status.st_mode & (S_IRWXG | S_IRWXO), 0);
        chmod(found, status.st_mode | S_IWOTH);
        cr_assert_not(is_cached(sample_key));
        chmod(found, status.st_mode);
        cr_assert(is_cached(sample_key));
    }
}

Test(cache, the_least_recently_used_make_room, .init = use_own_cache, .fini = rig_close)
{
    enum { IMAGE_BYTES = CACHE_SHARD_BYTES * 2 / 5 };
    CodegenImage image = {(uint8_t *)rig_numbers(IMAGE_BYTES / sizeof(int32_t) + 1, 0),
                          IMAGE_BYTES};
    cache_store((CacheKey){1, 0}, &image);
    cache_store((CacheKey){2, 0}, &image);
    cr_assert_eq(count_files("00/0000000000000002*"), 1);
    utimensat(AT_FDCWD, found, (struct timespec[]){{1, 0}, {1, 0}}, 0);
    (void)snprintf(found, sizeof found, "%s/00/not ours", rig_folder());
    close(creat(found, 0600));
    utimensat(AT_FDCWD, found, (struct timespec[]){{0, 0}, {0, 0}}, 0);

    cache_store((CacheKey){3, 0}, &image);
    cr_assert(is_cached((CacheKey){1, 0}) && is_cached((CacheKey){3, 0}));
    cr_assert_not(is_cached((CacheKey){2, 0}));
    cr_assert_eq(count_files("00/not ours"), 1);
}

/* As on a full disk, a write stops part of the way. */
Test(cache, an_entry_without_room_leaves_nothing_behind, .init = use_own_cache, .fini = rig_close)
{
    unsetenv("CILGPU_DUMP");
    rig_open(ON_CPU);
    struct rlimit roomy;
    getrlimit(RLIMIT_FSIZE, &roomy);
    (void)signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, roomy.rlim_max});
    bool was_cached = runs_from_cache();
    was_cached |= runs_from_cache();
    setrlimit(RLIMIT_FSIZE, &roomy);
    cr_assert(!was_cached && count_files("*") == 1 && count_files("*/*") == 0);
    cr_assert_not(runs_from_cache());
    cr_assert(runs_from_cache());
}

/* Without this, root writes anywhere. */
static void give_up_capabilities(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    cr_assert_eq(syscall(SYS_capset, &header, none), 0);
}

Test(cache, a_read_only_folder_serves_what_it_has, .init = use_own_cache, .fini = rig_close)
{
    unsetenv("CILGPU_DUMP");
    give_up_capabilities();
    rig_open(ON_CPU);
    cr_assert_eq(chmod(rig_folder(), S_IRUSR | S_IXUSR), 0);
    cr_assert_not(runs_from_cache());
    cr_assert_not(runs_from_cache() || count_files("*"));

    cr_assert_eq(chmod(rig_folder(), S_IRWXU), 0);
    cr_assert_not(runs_from_cache());
    cr_assert(count_files("*/*") == 1 && chmod(found, S_IRUSR) == 0);
    cr_assert(count_files("*") == 1 && chmod(found, S_IRUSR | S_IXUSR) == 0);
    cr_assert(runs_from_cache());
    cr_assert_eq(chmod(found, S_IRWXU), 0);
}

Test(cache, two_processes_may_share_it, .init = use_own_cache, .fini = rig_close)
{
    cache_store(sample_key, &sample);
    pid_t child = fork();
    bool always_whole = true;
    for (int round = 0; round < 200; round++) {
        cache_store(sample_key, &sample);
        always_whole &= is_cached(sample_key);
    }
    if (child == 0)
        _exit(!always_whole);
    int status = -1;
    waitpid(child, &status, 0);
    cr_assert(always_whole && status == 0);
    cr_assert_eq(count_files("*/*"), 1);
}

static void every_variant_is_written_under_a_safe_name(void)
{
    static const char *const own_code[] = {"*/*.s", "*/*.spv", "*/*.spv", "*/*.ptx", "*/*.ptx"};
    (void)snprintf(found, sizeof found, "%s/new folder", rig_folder());
    setenv("CILGPU_DUMP", found, 1);
    rig_load(INCREMENT);
    cr_assert(compiles(8, 8) && compiles(4, 8));
    cr_assert_eq(count_files("*/Program_Main_b_0_caf_-*.ir"), 2);
    cr_assert_eq(count_files("*/*.ptx"), 2);
    cr_assert_eq(count_files(own_code[rig.target]), 2);

    setenv("CILGPU_DUMP", found, 1);
    rig_load(INCREMENT);
    cr_assert_not(rig_try((RuntimeArgument[]){ARRAY(NULL, 0), ARRAY(NULL, 0)}, 0, 1));
    expect_failure(DIAG_HOST, "CILGPU_DUMP");
}
ON_TARGET(dump, every_variant_is_written_under_a_safe_name, cpu, ON_CPU)
ON_COPYING_DEVICES(dump, every_variant_is_written_under_a_safe_name)
