#include "tests/unit/ir/guard/judge.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

/* clang-format off */

#define LOOP(start, test, step) FOR(k, "entry", start, test) READ(v, "%k") NEXT(k, step) "return"

Test(guard_loops, bound_their_counters)
{
    static const char *const bodies[] = {
        LOOP("0:i32", "slt %k, $n", "add %k, 1:i32"),
        LOOP("0:i32", "ult %k, $n", "add %k, 1:i32"),
        LOOP("0:i32", "ne %k, $n", "add %k, 1:i32"),
        LOOP("iteration", "slt %k, $n", "add %k, $m"),
        LOOP("1:i32", "slt %k, $n", "shl %k, 1:i32"),
        LOOP("99:i32", "sle 0:i32, %k", "add %k, -1:i32"),
        LOOP("99:i32", "ne %k, -1:i32", "add %k, -1:i32"),
        LOOP("99:i32", "slt 0:i32, %k", "ashr %k, 1:i32"),
        "jump again\nagain:\n%k:i32 = phi entry 0:i32, again %next\n" READ(v, "%k")
        "%next:i32 = add %k, 1:i32\n%c:bool = slt %next, $n\nbranch %c, again, done\ndone:\nreturn",
    };
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++)
        expect_tight(bodies[i], (Launch){0, 9, 100, 100, 3});
}

Test(guard_loops, a_counter_that_misses_its_bound_runs_on)
{
    cr_expect(!judge(LOOP("0:i32", "ne %k, $n", "add %k, 2:i32"), (Launch){0, 0, 100, 51}).holds);
    cr_expect(!judge(LOOP("5:i32", "ne %k, $n", "add %k, 1:i32"), (Launch){0, 0, 100, 3}).holds);
    cr_expect(!judge(LOOP("1:i32", "slt %k, $n", "add %k, $m"),
                     (Launch){0, 0, 100, 100, INT32_MAX}).holds);
}

Test(guard_loops, a_counter_stops_on_a_multiple_of_its_step)
{
    const char *body = FOR(k, "entry", "0:i32", "slt %k, $n") "%x:i32 = add %k, 3:i32\n"
                       READ(v, "%x") NEXT(k, "add %k, 4:i32") "return";
    expect_tight(body, (Launch){0, 0, 100, 100});
    expect_tight(body, (Launch){0, 0, 104, 101});
}

/* `%r` starts as 0 and takes `update` in each of $n turns, and is then an index. */
#define ACCUMULATING(update)                                                                 \
    "jump head\nhead:\n%k:i32 = phi entry 0:i32, body %next\n"                               \
    "%r:i32 = phi entry 0:i32, body %updated\n%more:bool = slt %k, $n\n"                     \
    "branch %more, body, done\nbody:\n%u:i32 = load[4] $a\n%bit:i32 = and %u, 1:i32\n" update \
    "\n%next:i32 = add %k, 1:i32\njump head\ndone:\n" WRITE(w, "%r") "return"

Test(guard_loops, a_number_built_bit_by_bit_has_as_many_bits_as_turns)
{
    static const char *const bodies[] = {
        ACCUMULATING("%d:i32 = shl %r, 1:i32\n%updated:i32 = or %d, %bit"),
        ACCUMULATING("%d:i32 = mul %r, 2:i32\n%updated:i32 = add %bit, %d"),
        ACCUMULATING("%d:i32 = shl %bit, %k\n%updated:i32 = or %r, %d"),
    };
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++) {
        expect_tight(bodies[i], (Launch){0, 0, 1024, 10});
        cr_expect(!judge(bodies[i], (Launch){0, 0, INT32_MAX, 32}).holds);
    }
}

Test(guard_loops, bits_that_are_already_set_add_nothing)
{
    const char *body = ACCUMULATING("%d:i32 = shl %r, 1:i32\n%updated:i32 = or %d, 3:i32");
    IrByteRange written = judge(body, (Launch){0, 0, 100, 3}).accesses[B].written;
    cr_expect(written.begin <= 15 * 4 && 15 * 4 < written.end);
}

Test(guard_loops, a_remembered_counter_has_its_range)
{
    expect_tight(ACCUMULATING("%c:bool = eq %bit, 0:i32\n%updated:i32 = select %c, %k, %r"),
                 (Launch){0, 0, 10, 10});
}

Test(guard_loops, matrix_product)
{
    expect_tight("%row:i32 = sdiv iteration, $n\n%column:i32 = srem iteration, $n\n"
                 FOR(k, "entry", "0:i32", "slt %k, $n")
                 "%p:i32 = mul %row, $n\n%x:i32 = add %p, %k\n" READ(u, "%x")
                 "%q:i32 = mul %k, $n\n%y:i32 = add %q, %column\n" READ(v, "%y")
                 NEXT(k, "add %k, 1:i32") "return",
                 (Launch){0, 899, 900, 30});
}

Test(guard_loops, nested_and_triangular)
{
    expect_tight(FOR(j, "entry", "0:i32", "slt %j, $n") FOR(k, "j_body", "0:i32", "sle %k, %j")
                 "%p:i32 = mul %j, $n\n%x:i32 = add %p, %k\n" READ(v, "%x")
                 NEXT(k, "add %k, 1:i32") NEXT(j, "add %j, 1:i32") "return",
                 (Launch){0, 0, 25, 5});
}

Test(guard_loops, a_second_counter_keeps_step_with_the_first)
{
    expect_tight("jump head\nhead:\n%k:i32 = phi entry 0:i32, body %next\n"
                 "%x:i32 = phi entry iteration, body %moved\n"
                 "%c:bool = slt %k, $n\nbranch %c, body, done\nbody:\n" READ(v, "%x")
                 "%next:i32 = add %k, 1:i32\n%moved:i32 = add %x, $m\njump head\ndone:\nreturn",
                 (Launch){0, 9, 50, 5, 10});
}

Test(guard_loops, a_counter_that_wraps_does_not_tell_the_turn)
{
    const char *body = "jump head\nhead:\n%k:i32 = phi entry $n, latch %next\n"
                       "%x:i32 = phi entry 0:i32, latch %moved\n"
                       "%c:bool = ne %k, $m\nbranch %c, body, done\n"
                       "body:\n%wrapped:bool = slt %k, 0:i32\nbranch %wrapped, use, latch\n"
                       "use:\n" READ(v, "%x") "jump latch\nlatch:\n"
                       "%next:i32 = add %k, 1:i32\n%moved:i32 = add %x, 1:i32\njump head\n"
                       "done:\nreturn";
    cr_expect(!judge(body, (Launch){0, 0, 3, INT32_MAX, INT32_MIN + 9}).holds);
}

Test(guard_loops, binary_search)
{
    expect_tight("%top:i32 = add $n, -1:i32\njump head\nhead:\n"
                 "%low:i32 = phi entry 0:i32, up %above, down %low\n"
                 "%high:i32 = phi entry %top, up %high, down %below\n"
                 "%c:bool = sle %low, %high\nbranch %c, body, done\nbody:\n"
                 "%sum:i32 = add %low, %high\n%x:i32 = ashr %sum, 1:i32\n" READ(v, "%x")
                 "%less:bool = slt %v, iteration\nbranch %less, up, down\n"
                 "up:\n%above:i32 = add %x, 1:i32\njump head\n"
                 "down:\n%below:i32 = add %x, -1:i32\njump head\ndone:\nreturn",
                 (Launch){0, 9, 1000, 1000});
}

#define ROW(start, test, index, step) \
    "%size:i32 = lookup $table, iteration\n%last:i32 = add %size, -1:i32\n" \
    FOR(k, "entry", start, test) "%x:i32 = " index "\n" CHECK(c, "%x", "%size") NEXT(k, step) "return"

Test(guard_loops, rows_of_different_lengths)
{
    static const struct {
        const char *body;
        bool holds;
    } cases[] = {
        {ROW("0:i32", "slt %k, %size", "add %k, 0:i32", "add %k, 1:i32"), true},
        {ROW("0:i32", "slt %k, %last", "add %k, 1:i32", "add %k, 1:i32"), true},
        {ROW("1:i32", "slt %k, %size", "add %k, -1:i32", "add %k, 1:i32"), true},
        {ROW("%last", "sle 0:i32, %k", "add %k, 0:i32", "add %k, -1:i32"), true},
        {ROW("0:i32", "sle %k, %size", "add %k, 0:i32", "add %k, 1:i32"), false},
        {ROW("0:i32", "slt %k, %size", "add %k, 1:i32", "add %k, 1:i32"), false},
        {ROW("0:i32", "slt %k, %size", "add %k, -1:i32", "add %k, 1:i32"), false},
        {ROW("%size", "sle 0:i32, %k", "add %k, 0:i32", "add %k, -1:i32"), false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect_eq(judge(cases[i].body, (Launch){0, 9, .table = {0, 50}}).holds, cases[i].holds,
                     "%s", cases[i].body);
}

Test(guard_loops, with_two_entries)
{
    expect_tight("%c:bool = eq iteration, 0:i32\nbranch %c, left, right\n"
                 "left:\n%j:i32 = phi entry 0:i32, onward %back\n%across:i32 = add %j, 1:i32\n"
                 "jump right\nright:\n%k:i32 = phi entry 0:i32, left %across\n"
                 "%more:bool = slt %k, $n\nbranch %more, onward, done\n"
                 "onward:\n" READ(v, "%k") "%back:i32 = add %k, 1:i32\njump left\ndone:\nreturn",
                 (Launch){0, 9, 40, 40});
}

/* clang-format on */

/* Loop k is the body of loop k - 1 if `nested`, and otherwise follows it. */
static char *many_loops(unsigned count, bool nested)
{
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *stream = open_memstream(&text, &size_bytes);
    cr_assert(stream && fputs("jump before0\n", stream) >= 0);
    for (unsigned k = 0; k < count; k++)
        cr_assert(fprintf(stream,
                          "before%1$u:\njump head%1$u\nhead%1$u:\n"
                          "%%k%1$u:i32 = phi before%1$u 0:i32, latch%1$u %%next%1$u\n"
                          "%%c%1$u:bool = slt %%k%1$u, $n\nbranch %%c%1$u, body%1$u, %2$s%3$u\n"
                          "body%1$u:\n%%in%1$u:bool = ult %%k%1$u, $length\n"
                          "check[!range] %%in%1$u, 0:i32, 0:i32\njump %4$s%5$u\n"
                          "latch%1$u:\n%%next%1$u:i32 = add %%k%1$u, 1:i32\njump head%1$u\n",
                          k, nested && k ? "latch" : "before",
                          nested ? (k + count) % (count + 1) : k + 1,
                          nested && k + 1 < count ? "before" : "latch",
                          k + (nested && k + 1 < count)) > 0);
    cr_assert(fprintf(stream, "before%u:\nreturn", count) > 0 && fclose(stream) == 0);
    return text;
}

Test(guard_loops, many_in_a_row_or_deeply_nested)
{
    for (int nested = 0; nested < 2; nested++) {
        char *body = many_loops(nested ? 12 : 500, nested);
        IrGuard *guard = guard_of(body);
        cr_expect(judge_with(guard, (Launch){0, 0, 7, 7}).holds);
        cr_expect(!judge_with(guard, (Launch){0, 0, 6, 7}).holds);
        ir_guard_destroy(guard);
        free(body);
    }
}

Test(guard_loops, nested_past_the_budget_stay_sound)
{
    char *body = many_loops(400, true);
    cr_expect(!judge(body, (Launch){0, 0, 6, 7}).holds);
    free(body);
}
