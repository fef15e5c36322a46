#include "ir/analysis/cfg.h"
#include "tests/unit/ir/expect.h"

typedef struct Analysis {
    IrModule *module;
    IrLoops loops;
} Analysis;

static bool find_loops(void *state)
{
    Analysis *analysis = state;
    const IrFunction *function = analysis->module->functions.items[0];
    IrCfg cfg = ir_cfg(function, &analysis->module->arena);
    analysis->loops = ir_loops(function, &cfg, &analysis->module->arena);
    return true;
}

static Analysis analyse(const char *body)
{
    Diag diag;
    Analysis analysis = {parse_body(body)};
    cr_assert(arena_protect(find_loops, &analysis, &diag));
    return analysis;
}

Test(loops, nest_and_follow_each_other)
{
    enum { OUTER = 2, INNER, LATCH, LATER, DONE }; /* in the order of their first mention */
    Analysis analysis = analyse("    jump outer\n"
                                "outer:\n"
                                "    jump inner\n"
                                "inner:\n"
                                "    branch true, inner, latch\n"
                                "latch:\n"
                                "    branch true, outer, later\n"
                                "later:\n"
                                "    branch true, later, done\n"
                                "done:\n"
                                "    return\n");
    const IrLoops *found = &analysis.loops;
    uint32_t outer = found->innermost[OUTER];
    uint32_t inner = found->innermost[INNER];
    cr_expect_eq(found->count, 4);
    cr_expect_not(found->irreducible);
    cr_expect_eq(found->loops[inner].header, INNER);
    cr_expect_eq(found->loops[inner].parent, outer);
    cr_expect_eq(found->loops[inner].depth, 2);
    cr_expect_eq(found->loops[found->innermost[LATER]].depth, 1);
    cr_expect_eq(found->innermost[LATCH], outer);
    cr_expect_eq(found->innermost[DONE], 0);
    cr_expect(ir_loop_contains(found, outer, INNER));
    cr_expect_not(ir_loop_contains(found, inner, LATCH));
    cr_expect_not(ir_loop_contains(found, outer, LATER));
    ir_module_destroy(analysis.module);
}

Test(loops, a_cycle_with_two_entries_is_irreducible)
{
    Analysis analysis = analyse("branch true, left, right\nleft:\njump right\nright:\njump left\n");
    cr_expect(analysis.loops.irreducible);
    cr_expect_eq(analysis.loops.count, 1);
    ir_module_destroy(analysis.module);
}
