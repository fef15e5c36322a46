#include "tests/unit/ir/guard/judge.h"

#include <criterion/criterion.h>

/* clang-format off */

Test(guard_accesses, are_only_the_slice_that_is_used)
{
    Judgement judgement = judge("%x:i32 = add iteration, $n\n" READ(v, "%x") WRITE(w, "iteration")
                                "return", (Launch){10, 19, 1000, 5});
    expect_elements(judgement.accesses[A].read, 15, 25);
    expect_elements(judgement.accesses[A].written, 0, 0);
    expect_elements(judgement.accesses[B].read, 0, 0);
    expect_elements(judgement.accesses[B].written, 10, 20);
}

Test(guard_accesses, stay_inside_the_buffer_when_checks_may_fail)
{
    Judgement judgement = judge(READ(v, "0:i32") WRITE(w, "%v") "return", (Launch){0, 0, 50});
    cr_expect(!judgement.holds);
    expect_elements(judgement.accesses[B].written, 0, 50);
}

Test(guard_accesses, of_a_chosen_pointer_count_for_each_choice)
{
    Judgement judgement = judge("%c:bool = slt iteration, 5:i32\n%p:ptr = select %c, $a, $b\n"
                                ADDRESS(e, "%p", "iteration") "store[4] %e_at, 0:i32\nreturn",
                                (Launch){0, 9, 50});
    for (int parameter = A; parameter <= B; parameter++) {
        expect_elements(judgement.accesses[parameter].written, 0, 10);
        cr_expect(!judgement.accesses[parameter].overwritten);
    }
}

Test(guard_accesses, atomics_read_and_write)
{
    Judgement judgement = judge(ADDRESS(e, "$b", "iteration")
                                "%old:i32 = atomic[add] %e_at, 1:i32\nreturn", (Launch){2, 4, 50});
    expect_elements(judgement.accesses[B].read, 2, 5);
    expect_elements(judgement.accesses[B].written, 2, 5);
    cr_expect(!judgement.accesses[B].overwritten);
}

Test(guard_accesses, of_rows_say_only_whether)
{
    Judgement judgement = judge("%k:i64 = lookup $offsets, iteration\n"
                                "%row:ptr = element[1] $rows, %k\nstore[4] %row, 1:i32\nreturn",
                                (Launch){0, 9});
    IrAccess rows = judgement.accesses[ROWS];
    cr_expect(rows.written.begin < rows.written.end && !rows.overwritten);
    expect_elements(rows.read, 0, 0);
}

#define TRIPLE "%x:i32 = mul iteration, 3:i32\n%y:i32 = add %x, 1:i32\n%z:i32 = add %x, 2:i32\n"
#define HALVES ADDRESS(e, "$b", "iteration") "%upper:ptr = offset[2] %e_at\nstore[2] %e_at, 1:i16\n"
#define IF_LOADED "%u:i32 = load[4] $a\n%c:bool = eq %u, 0:i32\nbranch %c, yes, no\n"
#define IF_BELOW(bound) "%c:bool = slt iteration, " bound "\nbranch %c, yes, no\n"
#define IF_OWN_IS_SET(index) \
    "%own:ptr = element[4] $b, " index "\n%old:i32 = load[4] %own\n%set:bool = ne %old, 0:i32\n" \
    "branch %set, yes, no\n"
#define ONLY_THEN "yes:\n" WRITE(w, "iteration") "jump no\nno:\n"

Test(guard_accesses, are_overwritten_only_if_no_byte_is_left)
{
    static const struct {
        const char *body;
        bool overwritten;
    } cases[] = {
        {WRITE(w, "iteration") "return", true},
        {"%x:i32 = add iteration, $n\n" WRITE(w, "%x") "return", true},
        {"%x:i32 = sub $n, iteration\n" WRITE(w, "%x") "return", true},
        {TRIPLE WRITE(u, "%z") WRITE(v, "%x") WRITE(w, "%y") "return", true},
        {HALVES "store[2] %upper, 1:i16\nreturn", true},
        {IF_LOADED "yes:\n" WRITE(v, "iteration") "return\nno:\n" WRITE(w, "iteration") "return",
         true},
        {IF_BELOW("$n") ONLY_THEN "return", true},
        {IF_BELOW("5:i32") ONLY_THEN "return", false},
        {IF_LOADED ONLY_THEN "return", false},
        {TRIPLE WRITE(u, "%z") WRITE(v, "%x") "return", false},
        {HALVES "return", false},
        {WRITE(v, "iteration") WRITE(w, "$n") "return", false},
        {READ(v, "0:i32") "%k:i32 = and %v, 1:i32\n%x:i32 = add iteration, %k\n" WRITE(w, "%x")
         "return", false},
        {FOR(k, "entry", "0:i32", "slt %k, $m") WRITE(w, "iteration") NEXT(k, "add %k, 1:i32")
         "return", false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect_eq(judge(cases[i].body, (Launch){0, 9, 100, 20}).accesses[B].overwritten,
                     cases[i].overwritten, "%s", cases[i].body);
}

Test(guard_accesses, are_owned_if_each_byte_is_read_or_written)
{
    static const struct {
        const char *body;
        bool owned;
    } cases[] = {
        {WRITE(w, "iteration") "return", true},
        {IF_OWN_IS_SET("iteration") ONLY_THEN "return", true},
        {IF_OWN_IS_SET("$n") ONLY_THEN "return", false},
        {IF_LOADED ONLY_THEN "return", false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        IrAccess access = judge(cases[i].body, (Launch){0, 9, 100, 20}).accesses[B];
        cr_expect(access.owned == cases[i].owned && access.overwritten == (i == 0), "%s", cases[i].body);
    }
}

/* clang-format on */
