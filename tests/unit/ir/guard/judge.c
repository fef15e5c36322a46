#include "tests/unit/ir/guard/judge.h"

#include "ir/text/text.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char prelude[] = "module \"guarded\" i32\n"
                              "parameter $a buffer\n"
                              "parameter $b buffer\n"
                              "parameter $length scalar i32\n"
                              "parameter $n scalar i32\n"
                              "parameter $m scalar i32\n"
                              "parameter $table table i32\n"
                              "parameter $rows rows\n"
                              "parameter $offsets row_offsets i64\n"
                              "parameter $x scalar f32\n"
                              "parameter $y scalar f32\n"
                              "fault !range \"Range\" \"range\" collection \"a\"\n"
                              "fault !other \"Other\" \"other\"\n"
                              "function @kernel {\n"
                              "entry:\n";

IrModule *module_of(const char *body)
{
    char *text = NULL;
    cr_assert(asprintf(&text, "%s%s\n}\n", prelude, body) > 0);
    Diag diag = {0};
    IrModule *module = ir_parse(text, &diag);
    cr_assert(module, "%s\n%s", diag.message, text);
    free(text);
    return module;
}

IrGuard *guard_of(const char *body)
{
    Diag diag = {0};
    IrModule *module = module_of(body);
    IrGuard *guard = ir_guard_create(module, false, &diag);
    cr_assert(guard, "%s", diag.message);
    ir_module_destroy(module);
    return guard;
}

IrVerdict evaluate(IrGuard *guard, Launch launch)
{
    IrInterval parameters[PARAMETER_COUNT] = {
        [A] = {0, launch.length * 4}, [B] = {0, launch.length * 4},
        [N] = {launch.n, launch.n},   [LENGTH] = {launch.length, launch.length},
        [M] = {launch.m, launch.m},   [TABLE] = launch.table,
        [X] = {launch.x, launch.x},   [Y] = {launch.y, launch.y}};
    return ir_guard_evaluate(guard, parameters, launch.first, launch.last);
}

Judgement judge_with(IrGuard *guard, Launch launch)
{
    IrVerdict verdict = evaluate(guard, launch);
    Judgement judgement = {verdict.holds, verdict.may_fault[0], verdict.may_fault[1]};
    memcpy(judgement.accesses, verdict.accesses, sizeof judgement.accesses);
    cr_assert_eq(judgement.holds, !judgement.range && !judgement.other);
    return judgement;
}

Judgement judge(const char *body, Launch launch)
{
    IrGuard *guard = guard_of(body);
    Judgement judgement = judge_with(guard, launch);
    ir_guard_destroy(guard);
    return judgement;
}

void expect_tight(const char *body, Launch launch)
{
    cr_expect(judge(body, launch).holds, "fails at length %ld:\n%s", launch.length, body);
    launch.length--;
    cr_expect(!judge(body, launch).holds, "holds at length %ld:\n%s", launch.length, body);
}

void expect_elements(IrByteRange range, uint64_t begin, uint64_t end)
{
    if (begin == end)
        cr_expect_geq(range.begin, range.end);
    else
        cr_expect(range.begin == begin * 4 && range.end == end * 4, "bytes %lu..%lu, not %lu..%lu",
                  range.begin, range.end, begin * 4, end * 4);
}
