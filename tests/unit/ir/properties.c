/* What must hold of every kernel, tried on random ones. */
#include "ir/analysis/frontiers.h"
#include "ir/optimize.h"
#include "ir/text/text.h"
#include "tests/unit/ir/interpreter.h"
#include "tests/unit/ir/slot_kernel.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { KERNELS = 1000, INPUTS = 8, TEXT_KERNELS = 100, MUTATIONS = 60 };

typedef struct Outcome {
    IrFaultRecord record;
    int64_t memory[SLOT_KERNEL_WORDS];
} Outcome;

static Outcome run(const IrModule *module, uint64_t input, bool finished)
{
    Outcome outcome = {0};
    int64_t parameters[3] = {(intptr_t)outcome.memory};
    for (uint32_t index = 0; index < 2; index++) {
        parameters[1 + index] = random_edge_value(&input);
        outcome.memory[index] = random_edge_value(&input);
    }
    outcome.record = interpret(module, parameters, 0, finished);
    return outcome;
}

static bool agree(const Outcome *first, const Outcome *second)
{
    return memcmp(first, second, sizeof *first) == 0;
}

static IrModule *optimized_copy(const IrModule *original, uint32_t seed)
{
    Diag diag;
    IrModule *copy = ir_module_clone(original, &diag);
    cr_assert(copy && ir_optimize(copy, &diag), "seed %u: %s", seed, diag.message);
    return copy;
}

static bool remove_all_checks(void *module)
{
    ir_remove_checks(module, NULL);
    return true;
}

Test(properties, optimizing_and_removing_checks_keep_the_meaning)
{
    for (uint32_t seed = 0; seed < KERNELS; seed++) {
        Diag diag;
        IrModule *original = slot_kernel(seed);
        IrModule *optimized = optimized_copy(original, seed);
        IrModule *unchecked = ir_module_clone(optimized, &diag);
        cr_assert(arena_protect(remove_all_checks, unchecked, &diag) &&
                      ir_verify(unchecked, true, &diag),
                  "seed %u: %s", seed, diag.message);
        for (uint32_t input = seed * INPUTS; input < (seed + 1) * INPUTS; input++) {
            Outcome expected = run(original, input, false);
            Outcome actual = run(optimized, input, true);
            if (agree(&expected, &actual) && !expected.record.fault)
                actual = run(unchecked, input, true);
            if (!agree(&expected, &actual))
                cr_assert_fail("seed %u, input %u", seed, input);
        }
        ir_module_destroy(unchecked);
        ir_module_destroy(optimized);
        ir_module_destroy(original);
    }
}

typedef struct Reduction {
    IrModule *module;
    uint32_t changed_count;
} Reduction;

static bool reduce(void *state)
{
    Reduction *reduction = state;
    IrFunction *function = reduction->module->functions.items[0];
    reduction->changed_count += ir_make_reducible(function);
    return ir_is_reducible(function, &reduction->module->scratch);
}

Test(properties, making_reducible_keeps_the_meaning_and_adds_little)
{
    Reduction reduction = {0};
    for (uint32_t seed = 0; seed < KERNELS; seed++) {
        Diag diag = {0};
        IrModule *original = slot_kernel(seed);
        IrModule *reduced = reduction.module = optimized_copy(original, seed);
        uint64_t before = ir_operation_count(reduced);
        cr_assert(arena_protect(reduce, &reduction, &diag) && ir_verify(reduced, true, &diag),
                  "seed %u: %s", seed, diag.message);
        cr_assert_leq(ir_operation_count(reduced), 3 * before, "seed %u", seed);
        for (uint32_t input = seed * INPUTS; input < (seed + 1) * INPUTS; input++) {
            Outcome expected = run(original, input, false);
            Outcome actual = run(reduced, input, true);
            if (!agree(&expected, &actual))
                cr_assert_fail("seed %u, input %u", seed, input);
        }
        ir_module_destroy(reduced);
        ir_module_destroy(original);
    }
    cr_assert_gt(reduction.changed_count, KERNELS / 10);
}

static void assert_round_trip(const IrModule *module)
{
    Diag diag;
    char *text = ir_print(module, &diag);
    IrModule *parsed = ir_parse(text, &diag);
    cr_assert_not_null(parsed, "%s", diag.message);
    char *again = ir_print(parsed, &diag);
    cr_assert_str_eq(again, text);
    free(again);
    free(text);
    ir_module_destroy(parsed);
}

Test(properties, parsing_inverts_printing)
{
    for (uint32_t seed = 0; seed < TEXT_KERNELS; seed++) {
        IrModule *original = slot_kernel(seed);
        IrModule *optimized = optimized_copy(original, seed);
        assert_round_trip(original);
        assert_round_trip(optimized);
        ir_module_destroy(optimized);
        ir_module_destroy(original);
    }
}

Test(properties, damaged_text_is_refused_or_valid)
{
    for (uint32_t seed = 0; seed < TEXT_KERNELS; seed++) {
        Diag diag;
        IrModule *original = slot_kernel(seed);
        IrModule *optimized = optimized_copy(original, seed);
        char *text = ir_print(optimized, &diag);
        size_t length = strlen(text);
        uint64_t state = seed;
        for (uint32_t mutation = 0; mutation < MUTATIONS; mutation++) {
            char *place = text + (random_next(&state) % length);
            char kept = *place;
            *place = text[random_next(&state) % (length + 1)];
            IrModule *parsed = ir_parse(text, &diag);
            if (!parsed && diag.code != DIAG_SYNTAX)
                cr_assert_fail("seed %u: %s", seed, diag.message);
            ir_module_destroy(parsed);
            *place = kept;
        }
        free(text);
        ir_module_destroy(optimized);
        ir_module_destroy(original);
    }
}

static void reach(const IrFunction *function, IrBlockRef block, IrBlockRef avoided, bool *reached)
{
    if (block == avoided || reached[block])
        return;
    reached[block] = true;
    for (uint32_t side = 0; side < ir_block(function, block)->successor_count; side++)
        reach(function, ir_block(function, block)->successors[side], avoided, reached);
}

static bool dominators_match_their_definition(void *state)
{
    IrModule *module = state;
    const IrFunction *function = module->functions.items[0];
    IrCfg cfg = ir_cfg(function, &module->scratch);
    for (uint32_t above = 0; above < cfg.count; above++) {
        bool *reached = ARENA_NEW(&module->scratch, bool, function->blocks.count);
        reach(function, IR_ENTRY_BLOCK, cfg.order[above], reached);
        for (uint32_t below = 0; below < cfg.count; below++)
            if (ir_dominates(&cfg, cfg.order[above], cfg.order[below]) == reached[cfg.order[below]])
                return false;
    }
    return true;
}

static bool is_in_frontier(const IrFunction *function, const IrCfg *cfg, IrBlockRef block,
                           IrBlockRef join)
{
    const IrBlockList *predecessors = &ir_block(function, join)->predecessors;
    for (uint32_t position = 0; position < predecessors->count; position++)
        if (ir_dominates(cfg, block, predecessors->items[position]))
            return !ir_dominates(cfg, block, cfg->dominator[join]);
    return false;
}

static bool frontier_matches(const IrFunction *function, const IrCfg *cfg, IrFrontiers *frontiers,
                             IrBlockRef block, IrBlockRef scope)
{
    IrBlockList found = ir_frontier_within(frontiers, block, scope);
    for (uint32_t position = 1; position < cfg->count; position++) {
        IrBlockRef join = cfg->order[position];
        uint32_t count = 0;
        for (uint32_t index = 0; index < found.count; index++)
            count += found.items[index] == join;
        if (count != (is_in_frontier(function, cfg, block, join) &&
                      ir_dominates(cfg, scope, cfg->dominator[join])))
            return false;
    }
    return true;
}

static bool frontiers_match_their_definition(void *state)
{
    IrModule *module = state;
    const IrFunction *function = module->functions.items[0];
    IrCfg cfg = ir_cfg(function, &module->scratch);
    IrFrontiers *frontiers = ir_frontiers(function, &cfg, &module->scratch);
    for (uint32_t position = 0; position < cfg.count; position++)
        for (IrBlockRef scope = cfg.order[position]; scope; scope = cfg.dominator[scope])
            if (!frontier_matches(function, &cfg, frontiers, cfg.order[position], scope))
                return false;
    return true;
}

Test(properties, dominators_and_frontiers_match_their_definitions)
{
    for (uint32_t seed = 0; seed < KERNELS; seed++) {
        Diag diag;
        IrModule *module = slot_kernel(seed);
        cr_assert(arena_protect(dominators_match_their_definition, module, &diag), "seed %u", seed);
        cr_assert(arena_protect(frontiers_match_their_definition, module, &diag), "seed %u", seed);
        ir_module_destroy(module);
    }
}
