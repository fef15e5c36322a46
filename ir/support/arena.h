/* Zeroed memory that is dropped whole. Allocation never returns NULL: running out unwinds to
 * the thread's innermost arena_protect, so never allocate from inside a foreign frame. */
#ifndef CILGPU_IR_SUPPORT_ARENA_H
#define CILGPU_IR_SUPPORT_ARENA_H

#include "ir/support/diag.h"

#include <stddef.h>

typedef struct ArenaChunk ArenaChunk;

/* Zero is an empty arena. */
typedef struct Arena {
    ArenaChunk *newest;
    size_t used_bytes; /* of the newest chunk */
    size_t total_bytes;
} Arena;

/* An arena that would grow past this fails with DIAG_LIMIT. */
#define ARENA_LIMIT_BYTES ((size_t)1 << 30)

/* Returns work(state), or false with `diag` set if an allocation failed inside it. */
bool arena_protect(bool (*work)(void *state), void *state, Diag *diag);

/* The same, with an arena that lasts until the work ends. */
bool arena_lend(bool (*work)(void *state, Arena *arena), void *state, Diag *diag);

/* Makes the innermost arena_protect fail with this. */
_Noreturn void arena_unwind(const Diag *diag);

void *arena_allocate(Arena *arena, size_t count, size_t size_bytes);
void *arena_copy(Arena *arena, const void *source, size_t size_bytes);
char *arena_string(Arena *arena, const char *text); /* NULL stays NULL */
char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
void arena_release(Arena *arena); /* leaves it empty and usable */

#define ARENA_NEW(arena, Type, count) ((Type *)arena_allocate(arena, count, sizeof(Type)))

/* A growable array; zero is empty. A push may move the items. */
#define LIST(Type)                \
    struct {                      \
        Type *items;              \
        uint32_t count, capacity; \
    }

void *arena_make_room(Arena *arena, void *items, uint32_t count, uint32_t *capacity,
                      size_t item_bytes);

/* The item is evaluated first, so computing it may itself push. */
#define LIST_PUSH(arena, list, ...)                                                                \
    do {                                                                                           \
        __typeof__(*(list).items) pushed_item = __VA_ARGS__;                                       \
        (list).items = (__typeof__((list).items))arena_make_room(arena, (void *)(list).items,      \
                                                                 (list).count, &(list).capacity,   \
                                                                 sizeof(__typeof__(pushed_item))); \
        (list).items[(list).count++] = pushed_item;                                                \
    } while (0)

/* A hash table from byte strings, which it copies, to words; zero is empty. */
typedef struct ArenaMap {
    struct ArenaMapEntry *entries;
    uint32_t count, capacity;
} ArenaMap;

/* The word for `key`, added as 0 if new. The pointer holds until the next call. */
uint64_t *arena_map_at(Arena *arena, ArenaMap *map, const void *key, size_t key_bytes);

#endif
