/* Compiled kernels kept on disk between runs. Whatever goes wrong is a miss, never a failure. */
#ifndef CILGPU_RUNTIME_KERNEL_DISK_CACHE_H
#define CILGPU_RUNTIME_KERNEL_DISK_CACHE_H

#include "codegen/codegen.h"

/* Entries are spread over this many folders by key, and each folder is capped by itself, so that
 * making room looks at few files. */
enum { CACHE_SHARD_COUNT = 64, CACHE_SHARD_BYTES = 4 << 20 };

typedef struct CacheKey {
    uint64_t high, low;
} CacheKey;

/* Hashes everything that an image depends on: these, and the build of the engine. */
CacheKey cache_key(const char *ir_text, const char *backend, const char *target,
                   const CodegenOptions *options);

bool cache_find(CacheKey key, CodegenImage *image);
void cache_store(CacheKey key, const CodegenImage *image);

#endif
