#include "ir/support/arena.h"

#include <assert.h>
#include <setjmp.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 16, SMALLEST_CHUNK_BYTES = 8 << 10, LARGEST_CHUNK_BYTES = 256 << 10 };

/* AddressSanitizer sees an overrun only at the end of a chunk. */
#ifdef __SANITIZE_ADDRESS__
enum { SHARES_CHUNKS = false };
#else
enum { SHARES_CHUNKS = true };
#endif

struct ArenaChunk {
    ArenaChunk *older;
    size_t size_bytes;
    alignas(ALIGNMENT) unsigned char bytes[];
};

typedef struct Protection {
    jmp_buf landing;
    Diag *diag;
} Protection;

static _Thread_local Protection *innermost;

bool arena_protect(bool (*work)(void *state), void *state, Diag *diag)
{
    Protection *outer = innermost;
    Protection protection = {.diag = diag};
    if (setjmp(protection.landing)) {
        innermost = outer;
        return false;
    }
    innermost = &protection;
    bool succeeded = work(state);
    innermost = outer;
    return succeeded;
}

typedef struct Loan {
    bool (*work)(void *state, Arena *arena);
    void *state;
    Arena arena;
} Loan;

static bool work_on_loan(void *state)
{
    Loan *loan = state;
    return loan->work(loan->state, &loan->arena);
}

bool arena_lend(bool (*work)(void *state, Arena *arena), void *state, Diag *diag)
{
    Loan loan = {work, state};
    bool succeeded = arena_protect(work_on_loan, &loan, diag);
    arena_release(&loan.arena);
    return succeeded;
}

void arena_unwind(const Diag *diag)
{
    assert(innermost && "arenas grow only under arena_protect");
    *innermost->diag = *diag;
    longjmp(innermost->landing, 1);
}

static _Noreturn void unwind(DiagCode code, const char *message)
{
    Diag diag;
    diag_fail(&diag, code, NULL, "%s", message);
    arena_unwind(&diag);
}

static _Noreturn void exceed_limit(void)
{
    unwind(DIAG_LIMIT, "compiling this kernel needs more than 1 GiB of memory");
}

static ArenaChunk *new_chunk(Arena *arena, size_t size_bytes)
{
    if (size_bytes > ARENA_LIMIT_BYTES - arena->total_bytes)
        exceed_limit();
    ArenaChunk *chunk = calloc(1, sizeof *chunk + size_bytes);
    if (!chunk)
        unwind(DIAG_OUT_OF_MEMORY, "out of memory while compiling a kernel");
    chunk->size_bytes = size_bytes;
    arena->total_bytes += size_bytes;
    return chunk;
}

static void *allocate_in_new_chunk(Arena *arena, size_t size_bytes)
{
    size_t usual_bytes = arena->total_bytes + SMALLEST_CHUNK_BYTES;
    if (usual_bytes > LARGEST_CHUNK_BYTES)
        usual_bytes = LARGEST_CHUNK_BYTES;
    bool is_large = !SHARES_CHUNKS || size_bytes > usual_bytes / 2;
    ArenaChunk *chunk = new_chunk(arena, is_large ? size_bytes : usual_bytes);
    if (is_large && arena->newest) { /* the newest chunk keeps serving small requests */
        chunk->older = arena->newest->older;
        arena->newest->older = chunk;
    } else {
        chunk->older = arena->newest;
        arena->newest = chunk;
        arena->used_bytes = size_bytes;
    }
    return chunk->bytes;
}

void *arena_allocate(Arena *arena, size_t count, size_t size_bytes)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size_bytes, &bytes) || bytes > ARENA_LIMIT_BYTES)
        exceed_limit();
    if (!SHARES_CHUNKS)
        return allocate_in_new_chunk(arena, bytes);
    bytes = (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->newest || bytes > arena->newest->size_bytes - arena->used_bytes)
        return allocate_in_new_chunk(arena, bytes);
    void *memory = arena->newest->bytes + arena->used_bytes;
    arena->used_bytes += bytes;
    return memory;
}

void *arena_copy(Arena *arena, const void *source, size_t size_bytes)
{
    void *copy = arena_allocate(arena, 1, size_bytes);
    return size_bytes ? memcpy(copy, source, size_bytes) : copy;
}

char *arena_string(Arena *arena, const char *text)
{
    return text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0)
        exceed_limit();
    char *text = ARENA_NEW(arena, char, (size_t)length + 1);
    va_start(arguments, format);
    (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

void arena_release(Arena *arena)
{
    ArenaChunk *chunk = arena->newest;
    *arena = (Arena){0}; /* first, because an arena may live in one of its own chunks */
    while (chunk) {
        ArenaChunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}

void *arena_make_room(Arena *arena, void *items, uint32_t count, uint32_t *capacity,
                      size_t item_bytes)
{
    if (count < *capacity)
        return items;
    size_t larger = count < 2 ? 4 : (size_t)count * 2;
    void *moved = arena_allocate(arena, larger, item_bytes);
    *capacity = (uint32_t)larger;
    return count ? memcpy(moved, items, count * item_bytes) : moved;
}
