/* An entry is an image followed by a checksum of it and its key. Entries hold machine code, so
 * only folders and files that no other user can write are believed. */
#include "runtime/kernel/disk_cache.h"

#include "ir/os/build_id.h"
#include "ir/os/files.h"
#include "ir/os/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#define SUFFIX ".kernel"

enum { KEY_DIGITS = 32, NAME_BYTES = KEY_DIGITS + sizeof SUFFIX };

CacheKey cache_key(const char *ir_text, const char *backend, const char *target,
                   const CodegenOptions *options)
{
    BuildId build = build_id();
    const uint64_t settings[] = {
        build.size_bytes,        options->distinct,  options->aligned,
        options->fast_math,      options->sm,        options->lanes,
        options->buffer_limit,   options->as_source, options->forbids_reassociation,
        options->few_iterations, options->logged};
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

static bool shard_path(CacheKey key, char path[OS_PATH_BYTES])
{
    const char *base = os_environment("CILGPU_CACHE_DIR");
    const char *below = base ? "" : "/kernels";
    char usual[OS_PATH_BYTES];
    if (!base && files_cache_folder(usual, sizeof usual))
        base = usual;
    return base && *base &&
           snprintf(path, OS_PATH_BYTES, "%s%s/%02x", base, below,
                    (unsigned)(key.low % CACHE_SHARD_COUNT)) < OS_PATH_BYTES;
}

static bool open_shard(CacheKey key, Folder *folder, char name[NAME_BYTES])
{
    char path[OS_PATH_BYTES];
    (void)snprintf(name, NAME_BYTES, "%016" PRIx64 "%016" PRIx64 SUFFIX, key.high, key.low);
    return build_id().size_bytes && shard_path(key, path) && files_open_folder(path, true, folder);
}

/* The image gets a terminator in place of its checksum. */
static bool accept_entry(CacheKey key, CodegenImage *entry)
{
    uint64_t stored = 0;
    if (entry->size_bytes <= sizeof stored)
        return false;
    entry->size_bytes -= sizeof stored;
    memcpy(&stored, entry->bytes + entry->size_bytes, sizeof stored);
    entry->bytes[entry->size_bytes] = '\0';
    return stored == checksum(key, entry);
}

bool cache_find(CacheKey key, CodegenImage *image)
{
    char name[NAME_BYTES];
    Folder folder;
    if (!open_shard(key, &folder, name))
        return false;
    CodegenImage entry = {0};
    entry.bytes = files_read(folder, name, CACHE_SHARD_BYTES, &entry.size_bytes);
    files_close_folder(folder);
    if (entry.bytes && accept_entry(key, &entry)) {
        *image = entry;
        return true;
    }
    free(entry.bytes);
    return false;
}

/* Also what a killed process left half written; never a file that is not the cache's own. */
static bool is_entry(const char *name)
{
    return strspn(name, "0123456789abcdef") == KEY_DIGITS &&
           strncmp(name + KEY_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

void cache_store(CacheKey key, const CodegenImage *image)
{
    uint64_t sum = checksum(key, image);
    size_t size_bytes = image->size_bytes + sizeof sum;
    char name[NAME_BYTES];
    Folder folder;
    if (size_bytes > CACHE_SHARD_BYTES || !open_shard(key, &folder, name))
        return;
    files_trim(folder, is_entry, CACHE_SHARD_BYTES - size_bytes);
    const Bytes parts[] = {{(const uint8_t *)image->bytes, image->size_bytes},
                           {(const uint8_t *)&sum, sizeof sum}};
    files_publish(folder, name, parts, 2);
    files_close_folder(folder);
}
