#include "tests/unit/ir/guard/judge.h"

#include <criterion/criterion.h>

/* clang-format off */

#define READ_X READ(v, "%x") "return"

Test(guard_checks, follow_the_range_of_the_launch)
{
    IrGuard *guard = guard_of(READ(v, "iteration") "return");
    cr_expect(judge_with(guard, (Launch){0, 99, 100}).holds);
    cr_expect(judge_with(guard, (Launch){0, 99, 100}).holds);
    cr_expect(!judge_with(guard, (Launch){0, 100, 100}).holds);
    cr_expect(!judge_with(guard, (Launch){-1, 99, 100}).holds);
    cr_expect(!judge_with(guard, (Launch){0, 99, 99}).holds);
    cr_expect(judge_with(guard, (Launch){0, 98, 99}).holds);
    ir_guard_destroy(guard);
}

Test(guard_checks, bound_each_kind_of_arithmetic)
{
    static const struct {
        const char *body;
        int64_t length;
    } cases[] = {
        {"%x:i32 = add iteration, $n\n" READ_X, 110},
        {"%x:i32 = sub 99:i32, iteration\n" READ_X, 100},
        {"%x:i32 = mul iteration, $n\n" READ_X, 991},
        {"%x:i32 = sdiv iteration, $n\n" READ_X, 10},
        {"%x:i32 = urem iteration, $n\n" READ_X, 10},
        {"%x:i32 = shl iteration, 2:i32\n" READ_X, 397},
        {"%x:i32 = xor iteration, 1:i32\n" READ_X, 100},
        {READ(u, "0:i32") "%x:i32 = and %u, 63:i32\n" READ_X, 64},
        {READ(u, "0:i32") "%x:i32 = lshr %u, 28:i32\n" READ_X, 16},
        {READ(u, "0:i32") "%x:i32 = umin %u, $n\n" READ_X, 11},
        {READ(u, "0:i32") "%w:i32 = smax %u, 0:i32\n%x:i32 = smin %w, $n\n" READ_X, 11},
        {"%u:i8 = load[1] $a\n%x:i32 = zext %u\n" READ_X, 256},
        {"%x:i32 = lookup $table, iteration\n" READ_X, 8},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_tight(cases[i].body, (Launch){0, 99, cases[i].length, 10, 0, {2, 7}});
}

Test(guard_checks, relate_a_number_to_its_parts)
{
    static const struct {
        const char *body;
        int64_t length;
    } cases[] = {
        {"%k:i32 = srem iteration, $n\n%d:i32 = mul iteration, 2:i32\n%x:i32 = sub %d, %k\n" READ_X,
         184},
        {"%m:i32 = add $n, -1:i32\n%k:i32 = and %m, iteration\n%d:i32 = shl iteration, 1:i32\n"
         "%x:i32 = sub %d, %k\n" READ_X, 184},
        {"%k:i32 = urem iteration, $n\n%r:i32 = sub iteration, %k\n%e:i32 = add %r, 7:i32\n"
         "%x:i32 = sub %e, %k\n" READ_X, 96},
        {"%q:i32 = sdiv iteration, $n\n%x:i32 = sub iteration, %q\n" READ_X, 85},
        {"%q:i32 = ashr iteration, 3:i32\n%r:i32 = shl %q, 3:i32\n%x:i32 = sub iteration, %r\n"
         READ_X, 8},
        {"%p:i32 = mul iteration, $n\n%x:i32 = sub %p, iteration\n" READ_X, 666},
        {"%x:i32 = and iteration, -8:i32\n" READ_X, 89},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_tight(cases[i].body, (Launch){0, 95, cases[i].length, 8});
}

Test(guard_checks, an_index_that_wraps_may_be_anything)
{
    const char *body = "%y:i32 = mul iteration, $n\n%x:i32 = ashr %y, 24:i32\n" READ_X;
    cr_expect(judge(body, (Launch){0, 1, 1000, 1 << 30}).holds);
    cr_expect(!judge(body, (Launch){0, 2, 1000, 1 << 30}).holds);
    cr_expect(!judge(body, (Launch){0, 4, 1000, 1 << 30}).holds);
}

#define THEN_READ(index) "branch %c, yes, no\nno:\nreturn\nyes:\n" READ(v, index) "return"
#define ELSE_READ(index) "branch %c, yes, no\nyes:\nreturn\nno:\n" READ(v, index) "return"

Test(guard_checks, learn_from_conditions)
{
    static const char *const bodies[] = {
        "%c:bool = slt iteration, $n\n" THEN_READ("iteration"),
        "%c:bool = sle $n, iteration\n" ELSE_READ("iteration"),
        "%y:i32 = add iteration, 2:i32\n%c:bool = slt %y, 12:i32\n" THEN_READ("iteration"),
        "%x:i32 = add iteration, 1:i32\n%c:bool = slt iteration, 9:i32\n" THEN_READ("%x"),
        "%y:i32 = sdiv iteration, $n\n%c:bool = eq %y, 0:i32\n" THEN_READ("iteration"),
        "%u:i32 = load[4] $a\n%tested:i32 = add %u, iteration\n%left:i32 = add $m, %u\n"
        "%c:bool = ult %tested, $n\nbranch %c, yes, no\nno:\nreturn\nyes:\n"
        "%x:i32 = add %left, iteration\n" READ_X,
        "%x:i32 = load[4] $a\n%c:bool = ult %x, $n\n" THEN_READ("%x"),
        "%x:i32 = load[4] $a\n%p:bool = sle 0:i32, %x\n%q:bool = slt %x, $n\n"
        "%c:bool = and %p, %q\n" THEN_READ("%x"),
        "%x:i32 = load[4] $a\n%p:bool = slt %x, 0:i32\n%q:bool = sle $n, %x\n"
        "%r:bool = or %p, %q\n%c:bool = xor %r, true\n" THEN_READ("%x"),
        "%u:i32 = load[4] $a\n%c:bool = ult %u, $n\n%x:i32 = select %c, %u, 0:i32\n" READ_X,
        "%x:i32 = load[4] $a\n%p:bool = sle 0:i32, %x\nbranch %p, second, joined\n"
        "second:\n%q:bool = slt %x, $n\n%wide:i32 = zext %q\njump joined\n"
        "joined:\n%kept:i32 = phi entry 0:i32, second %wide\n%c:bool = ne %kept, 0:i32\n"
        THEN_READ("%x"),
    };
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++)
        expect_tight(bodies[i], (Launch){0, 99, 10, 10});
}

Test(guard_checks, a_sum_that_may_wrap_says_nothing_of_its_operand)
{
    const char *body = "%u:i32 = load[4] $a\n%x:i32 = smax %u, 0:i32\n%y:i32 = add %x, 1:i32\n"
                       "%c:bool = slt %y, $n\n" THEN_READ("%x");
    cr_expect(!judge(body, (Launch){0, 0, 100, 10}).holds);
}

Test(guard_checks, a_check_that_stays_protects_later_ones)
{
    Judgement judgement = judge("%x:i32 = load[4] $a\n%c:bool = ult %x, $n\n"
                                "check[!other] %c, 0:i32, 0:i32\n" READ_X,
                                (Launch){0, 0, 10, 10});
    cr_expect(judgement.other && !judgement.range);
}

Test(guard_checks, ignore_code_that_no_iteration_reaches)
{
    const char *body = "%c:bool = ne $n, 0:i32\nbranch %c, yes, no\nno:\nreturn\nyes:\n"
                       WRITE(w, "iteration") "fault[!other] 0:i32, 0:i32";
    Judgement skipped = judge(body, (Launch){0, 99, 10, 0});
    cr_expect(skipped.holds);
    expect_elements(skipped.accesses[B].written, 0, 0);
    Judgement taken = judge(body, (Launch){0, 99, 10, 1});
    cr_expect(taken.range && taken.other);
}

#define HELPER "return\n}\nfunction @at (ptr, i32) returns (ptr) {\n" \
               ADDRESS(e, "argument[0]", "argument[1]") "store[4] %e_at, 0:i32\nreturn %e_at"

Test(guard_checks, count_those_in_helpers)
{
    const char *body = "%call = call[@at] $b, iteration\n%p:ptr = result[0] %call\n"
                       "%v:i32 = load[4] %p\n" HELPER;
    expect_tight(body, (Launch){5, 9, 10});
    Judgement judgement = judge(body, (Launch){5, 9, 20});
    expect_elements(judgement.accesses[B].written, 5, 10);
    cr_expect(judgement.accesses[B].read.begin <= 20 && judgement.accesses[B].read.end >= 40);
    cr_expect(!judgement.accesses[B].overwritten);
    expect_elements(judgement.accesses[A].written, 0, 0);
}

/* clang-format on */
