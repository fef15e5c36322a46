#include "ir/support/arena.h"

#include <criterion/criterion.h>

enum { KEYS = 5000 };

static bool ask_too_much(void *arena)
{
    return arena_allocate(arena, SIZE_MAX / 2, 4) != NULL;
}

static bool fail_inside_and_go_on(void *arena)
{
    Diag inner;
    cr_expect_not(arena_protect(ask_too_much, arena, &inner));
    cr_expect_eq(inner.code, DIAG_LIMIT);
    cr_expect_str_eq(arena_format(arena, "%s %d", "still", 1), "still 1");
    return arena_allocate(arena, 1, ARENA_LIMIT_BYTES) != NULL;
}

Test(arena, running_out_unwinds_to_the_innermost_protection)
{
    Arena arena = {0};
    Diag diag;
    cr_expect_not(arena_protect(fail_inside_and_go_on, &arena, &diag));
    cr_expect_eq(diag.code, DIAG_LIMIT);
    arena_release(&arena);
}

static bool fill_and_read(void *arena)
{
    ArenaMap map = {0};
    LIST(uint32_t) list = {0};
    *arena_map_at(arena, &map, "", 0) = KEYS;
    for (uint32_t key = 0; key < KEYS; key++) {
        *arena_map_at(arena, &map, &key, sizeof key) += key;
        LIST_PUSH(arena, list, key);
    }
    for (uint32_t key = 0; key < KEYS; key++)
        if (*arena_map_at(arena, &map, &key, sizeof key) != key || list.items[key] != key)
            return false;
    return *arena_map_at(arena, &map, "", 0) == KEYS && map.count == KEYS + 1;
}

Test(arena, maps_and_lists_keep_their_contents_as_they_grow)
{
    Arena arena = {0};
    Diag diag;
    cr_expect(arena_protect(fill_and_read, &arena, &diag));
    arena_release(&arena);
}
