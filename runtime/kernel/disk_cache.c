/* An entry is an image followed by a checksum of it and its key. Entries hold machine code, so
 * only folders and files that no other user can write are believed. */
#include "runtime/kernel/disk_cache.h"

#include "runtime/os/build_id.h"
#include "runtime/os/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#define SUFFIX ".kernel"

enum { KEY_DIGITS = 32, NAME_BYTES = KEY_DIGITS + sizeof SUFFIX };

CacheKey cache_key(const char *ir_text, const char *backend, const char *target,
                   const CodegenOptions *options)
{
    BuildId build = build_id();
    const uint64_t settings[] = {build.size_bytes,
                                 options->distinct,
                                 options->aligned,
                                 options->fast_math,
                                 options->sm,
                                 options->lanes,
                                 options->buffer_limit,
                                 options->forbids_reassociation,
                                 options->few_iterations,
                                 options->logged};
    const char *texts[] = {backend, target, ir_text};
    XXH3_state_t state;
    XXH3_128bits_reset(&state);
    XXH3_128bits_update(&state, settings, sizeof settings);
    XXH3_128bits_update(&state, build.bytes, build.size_bytes);
    for (size_t index = 0; index < sizeof texts / sizeof *texts; index++)
        XXH3_128bits_update(&state, texts[index], strlen(texts[index]) + 1);
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    return (CacheKey){hash.high64, hash.low64};
}

static uint64_t checksum(CacheKey key, const CodegenImage *image)
{
    return XXH3_64bits_withSeed(image->bytes, image->size_bytes, key.high) ^ key.low;
}

static bool shard_path(CacheKey key, char path[PATH_MAX])
{
    const char *base = getenv("CILGPU_CACHE_DIR");
    const char *below = "";
    if (!base) {
        base = getenv("XDG_CACHE_HOME");
        below = "/cilgpu/kernels";
        if (!base || base[0] != '/') {
            base = getenv("HOME");
            below = "/.cache/cilgpu/kernels";
        }
    }
    return base && *base &&
           snprintf(path, PATH_MAX, "%s%s/%02x", base, below,
                    (unsigned)(key.low % CACHE_SHARD_COUNT)) < PATH_MAX;
}

static bool is_private(int descriptor, struct stat *status)
{
    return fstat(descriptor, status) == 0 && status->st_uid == geteuid() &&
           !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static int open_shard(CacheKey key, char name[NAME_BYTES])
{
    char path[PATH_MAX];
    if (!build_id().size_bytes || !shard_path(key, path))
        return -1;
    (void)snprintf(name, NAME_BYTES, "%016" PRIx64 "%016" PRIx64 SUFFIX, key.high, key.low);
    int folder = files_open_folder(path, S_IRWXU);
    struct stat status;
    if (folder < 0 || is_private(folder, &status))
        return folder;
    close(folder);
    return -1;
}

static bool read_entry(int file, CacheKey key, CodegenImage *image)
{
    struct stat status;
    uint64_t stored = 0;
    if (!is_private(file, &status) || status.st_size <= (off_t)sizeof stored ||
        status.st_size > CACHE_SHARD_BYTES)
        return false;
    CodegenImage entry = {malloc((size_t)status.st_size), (size_t)status.st_size - sizeof stored};
    struct iovec parts[] = {{entry.bytes, entry.size_bytes}, {&stored, sizeof stored}};
    if (!entry.bytes || readv(file, parts, 2) != status.st_size ||
        stored != checksum(key, &entry)) {
        free(entry.bytes);
        return false;
    }
    entry.bytes[entry.size_bytes] = '\0';
    *image = entry;
    futimens(file, NULL); /* the least recently used go first */
    return true;
}

bool cache_find(CacheKey key, CodegenImage *image)
{
    char name[NAME_BYTES];
    int folder = open_shard(key, name);
    if (folder < 0)
        return false;
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    close(folder);
    if (file < 0)
        return false;
    bool found = read_entry(file, key, image);
    close(file);
    return found;
}

/* Also what a killed process left half written; never a file that is not the cache's own. */
static int is_entry(const struct dirent *entry)
{
    return strspn(entry->d_name, "0123456789abcdef") == KEY_DIGITS &&
           strncmp(entry->d_name + KEY_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

typedef struct Tenant {
    const char *name;
    int64_t used_ns;
    int64_t size_bytes;
} Tenant;

static int newest_first(const void *left, const void *right)
{
    int64_t left_ns = ((const Tenant *)left)->used_ns;
    int64_t right_ns = ((const Tenant *)right)->used_ns;
    return (left_ns < right_ns) - (left_ns > right_ns);
}

static void evict(int folder, struct dirent **entries, size_t count, int64_t room_bytes)
{
    Tenant *tenants = calloc(count + 1, sizeof *tenants);
    if (!tenants)
        return;
    for (size_t index = 0; index < count; index++) {
        struct stat status = {0};
        fstatat(folder, entries[index]->d_name, &status, AT_SYMLINK_NOFOLLOW);
        tenants[index] =
            (Tenant){entries[index]->d_name,
                     (status.st_mtim.tv_sec * 1000000000) + status.st_mtim.tv_nsec, status.st_size};
    }
    qsort(tenants, count, sizeof *tenants, newest_first);
    for (size_t index = 0; index < count; index++) {
        room_bytes -= tenants[index].size_bytes;
        if (room_bytes < 0)
            unlinkat(folder, tenants[index].name, 0);
    }
    free(tenants);
}

static void make_room(int folder, size_t size_bytes)
{
    struct dirent **entries = NULL;
    int count = scandirat(folder, ".", &entries, is_entry, NULL);
    if (count < 0)
        return;
    evict(folder, entries, (size_t)count, CACHE_SHARD_BYTES - (int64_t)size_bytes);
    for (int index = 0; index < count; index++)
        free(entries[index]);
    free((void *)entries);
}

void cache_store(CacheKey key, const CodegenImage *image)
{
    uint64_t sum = checksum(key, image);
    size_t size_bytes = image->size_bytes + sizeof sum;
    char name[NAME_BYTES];
    int folder = size_bytes <= CACHE_SHARD_BYTES ? open_shard(key, name) : -1;
    if (folder < 0)
        return;
    make_room(folder, size_bytes);
    const struct iovec parts[] = {{image->bytes, image->size_bytes}, {&sum, sizeof sum}};
    files_publish(folder, name, S_IRUSR | S_IWUSR, parts, 2);
    close(folder);
}
