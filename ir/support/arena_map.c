/* Open addressing with linear probing, at most half full. */
#include "ir/support/arena.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SMALLEST_CAPACITY = 16 };

typedef struct ArenaMapEntry {
    const void *key; /* NULL in a free entry */
    uint32_t key_bytes, hash;
    uint64_t word;
} ArenaMapEntry;

static bool holds(const ArenaMapEntry *entry, const ArenaMapEntry *sought)
{
    return entry->hash == sought->hash && entry->key_bytes == sought->key_bytes &&
           (!sought->key_bytes || memcmp(entry->key, sought->key, sought->key_bytes) == 0);
}

static ArenaMapEntry *probe(const ArenaMap *map, const ArenaMapEntry *sought)
{
    for (uint32_t index = sought->hash;; index++) {
        ArenaMapEntry *entry = &map->entries[index & (map->capacity - 1)];
        if (!entry->key || holds(entry, sought))
            return entry;
    }
}

static void grow(Arena *arena, ArenaMap *map)
{
    uint32_t capacity = map->capacity ? map->capacity * 2 : SMALLEST_CAPACITY;
    ArenaMap larger = {ARENA_NEW(arena, ArenaMapEntry, capacity), map->count, capacity};
    for (uint32_t index = 0; index < map->capacity; index++)
        if (map->entries[index].key)
            *probe(&larger, &map->entries[index]) = map->entries[index];
    *map = larger;
}

uint64_t *arena_map_at(Arena *arena, ArenaMap *map, const void *key, size_t key_bytes)
{
    if (map->count >= map->capacity / 2)
        grow(arena, map);
    ArenaMapEntry sought = {key, (uint32_t)key_bytes, (uint32_t)XXH3_64bits(key, key_bytes), 0};
    ArenaMapEntry *entry = probe(map, &sought);
    if (!entry->key) {
        sought.key = arena_copy(arena, key, key_bytes);
        *entry = sought;
        map->count++;
    }
    return &entry->word;
}
