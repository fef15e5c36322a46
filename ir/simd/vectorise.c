/* Whole-function vectorisation of the parallel loop, after Karrenberg and Hack (CGO 2011). This
 * file runs the passes in order, and chooses between lanes and scalar code. It assumes that the
 * iterations are independent. */
#include "ir/analysis/waits.h"
#include "ir/lower/extremes.h"
#include "ir/opt/loop_simplify.h"
#include "ir/optimize.h"
#include "ir/reuse/promotion.h"
#include "ir/simd/body.h"
#include "ir/simd/grid_rows.h"
#include "ir/simd/resets.h"

#include <math.h>

/* Lanes are used if their estimate is below this fraction of the scalar time. Bodies stop at the
 * ends of rows if that costs less than the second fraction of not stopping: the margin pays for
 * each row's masked tail. */
#define WORTHWHILE_COST 0.8
#define WORTHWHILE_ROW_COST 0.9

/* Lanes for short rows are masked, and add more to the time of compiling than scalar code does. */
#define WORTHWHILE_FALLBACK_COST 0.6

/* Finding where a row ends takes about as long as this many of its iterations. */
enum { ROW_OVERHEAD = 2 };

/* Between these fractions, only a measurement can tell. */
#define SURE_GAIN 0.2
#define SURE_LOSS 2.0

/* The limit is on the slots of all lanes together, which lie on the calling thread's stack. */
enum { PRIVATE_BYTES_LIMIT = 16 << 10, FEWEST_LANES = 4 };

enum { LONG_KERNEL_VALUES = 300, HOISTED_LOAD_LIMIT = 8 };

typedef struct Vectoriser {
    const IrSimdOptions *options;
    IrModule *module;
    Arena arena;
    bool built;
    IrScalarReason reason; /* if lanes were not */
    /* The plan for lanes: */
    IrPrivateCopies copies;
    SimdGraph graph;
    SimdFacts facts;
    double cost;           /* as a fraction of the scalar time */
    double best_cost;      /* of an iteration, with lanes or without */
    uint32_t lanes;        /* of the unmasked body */
    SimdFacts short_facts; /* for rows that prove short, unless scalar code is better for those */
    bool has_short_facts;
} Vectoriser;

static uint32_t add_function(IrModule *module, IrFunction *function)
{
    LIST_PUSH(&module->arena, module->functions, function);
    return module->functions.count - 1;
}

/* The range takes the kernel's place as function 0. */
static void finish(IrModule *module, SimdBodies bodies, const IrPrivateCopies *copies)
{
    IrFunction *range = simd_build_range(module, bodies, copies);
    module->functions.items[0] = range;
    module->functions.count--;
}

static IrPrivateCopies begin_body(Vectoriser *vectoriser)
{
    IrModule *module = vectoriser->module;
    IrFunction *kernel = module->functions.items[0];
    LIST_PUSH(&module->arena, kernel->arguments, IR_I32);
    LIST_PUSH(&module->arena, kernel->arguments, IR_I64);
    if (!vectoriser->options->distinct || module->functions.count > 1)
        return (IrPrivateCopies){0};
    return simd_privatise_atomics(kernel, &vectoriser->arena);
}

/* The kernel itself becomes the body. */
static uint32_t add_scalar_body(IrModule *module)
{
    for (uint32_t index = 0; index < module->functions.count; index++)
        if (!module->functions.items[index]->lanes)
            ir_simplify_loops(module->functions.items[index], &module->scratch); /* for search.h */
    IrFunction *kernel = module->functions.items[0];
    simd_predict_resets(kernel, &module->scratch);
    kernel->lanes = 1;
    LIST_PUSH(&module->arena, kernel->results, IR_I32);
    IrRef one = ir_constant(kernel, IR_I32, 1);
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < kernel->blocks.count; block++) {
        IrRef last = ir_block(kernel, block)->last;
        if (!last || ir_value(kernel, last)->op != IR_RETURN)
            continue;
        ir_remove(kernel, last);
        ir_emit(&(IrBuilder){kernel, block}, IR_RETURN, IR_VOID, 0, 1, &one);
    }
    return add_function(module, kernel);
}

static bool finish_scalar(Vectoriser *vectoriser)
{
    IrModule *module = vectoriser->module;
    finish(module, (SimdBodies){.tail = add_scalar_body(module)}, &vectoriser->copies);
    module->scalar_reason = vectoriser->reason;
    return vectoriser->built = true;
}

static bool build_scalar(void *state)
{
    Vectoriser *vectoriser = state;
    vectoriser->copies = begin_body(vectoriser);
    return finish_scalar(vectoriser);
}

/* Lanes cannot overtake one another, so an iteration must not wait for one beside it. Widening has
 * no form for a compare-exchange or a fence. */
static bool needs_own_thread(const IrFunction *kernel, bool distinct, Arena *arena)
{
    for (IrRef ref = 1; ref < kernel->values.count; ref++) {
        const IrValue *value = ir_value(kernel, ref);
        if (value->block && (value->op == IR_COMPARE_EXCHANGE || value->op == IR_FENCE))
            return true;
    }
    return ir_waiting_polls(kernel, distinct, arena).count != 0;
}

static uint32_t fit_slots(const Vectoriser *vectoriser, uint32_t lanes)
{
    const IrFunction *kernel = vectoriser->graph.function;
    int64_t size_bytes = (int64_t)vectoriser->facts.tile_count * SIMD_TILE_BYTES;
    IR_EACH_VALUE (kernel, IR_ENTRY_BLOCK, ref) {
        if (ir_value(kernel, ref)->op == IR_SLOT)
            size_bytes += simd_slot_bytes(ir_value(kernel, ref)->immediate);
    }
    while (lanes * size_bytes > PRIVATE_BYTES_LIMIT)
        lanes /= 2;
    return lanes;
}

static double examine(Vectoriser *vectoriser, SimdRows rows, SimdFacts *facts)
{
    *facts = simd_analyse(&vectoriser->graph, rows, &vectoriser->arena);
    simd_plan_accesses(facts);
    simd_find_unit_strides(facts);
    SimdCost cost = simd_cost(facts, &vectoriser->options->machine);
    double best = cost.vector < WORTHWHILE_COST * cost.scalar ? cost.vector : cost.scalar;
    if (!vectoriser->best_cost || best < vectoriser->best_cost)
        vectoriser->best_cost = best;
    return cost.vector / cost.scalar;
}

static bool has_unknown_rows(const SimdFacts *facts)
{
    for (IrRef ref = 1; ref < facts->graph->function->values.count; ref++)
        if (simd_cuts_unknown_rows(facts, ref))
            return true;
    return false;
}

/* A body costs the same however few lanes its row fills, so below some length a fallback is faster.
 * The fallback must give the same bits. */
static void plan_short_rows(Vectoriser *vectoriser)
{
    double cost = examine(vectoriser, SIMD_ROWS_SHORT, &vectoriser->short_facts);
    vectoriser->has_short_facts =
        cost < WORTHWHILE_FALLBACK_COST || ir_simd_approximates(vectoriser->graph.function, false);
    uint32_t native = simd_native_lanes(&vectoriser->options->machine);
    double length =
        (native * vectoriser->cost + ROW_OVERHEAD) / (vectoriser->has_short_facts ? cost : 1);
    uint32_t most = native < vectoriser->lanes ? native : vectoriser->lanes;
    vectoriser->facts.shortest_row = length < most ? (uint32_t)length + 1 : most;
}

static bool rule_out_lanes(Vectoriser *vectoriser, IrScalarReason reason)
{
    vectoriser->reason = reason;
    return false;
}

static void hoist_loads(IrFunction *kernel)
{
    for (int count = 0; count < HOISTED_LOAD_LIMIT && ir_run_pass(ir_hoist_load, kernel); count++) {
        ir_sroa(kernel);
        ir_simplify(kernel);
    }
}

/* False if lanes cannot run the kernel. Either way the module is no longer fit for build_scalar. */
static bool plan_lanes(Vectoriser *vectoriser)
{
    const IrSimdOptions *options = vectoriser->options;
    IrFunction *kernel = vectoriser->module->functions.items[0];
    if (vectoriser->module->functions.count > 1)
        return rule_out_lanes(vectoriser, IR_SCALAR_HELPER);
    if (kernel->values.count > SIMD_VALUE_LIMIT)
        return rule_out_lanes(vectoriser, IR_SCALAR_SIZE);
    if (needs_own_thread(kernel, options->distinct, &vectoriser->arena))
        return rule_out_lanes(vectoriser, IR_SCALAR_ORDERING);
    if (options->distinct)
        hoist_loads(kernel);
    vectoriser->copies = begin_body(vectoriser);
    ir_lookups_to_loads(kernel);
    if (!simd_build_graph(kernel, options->distinct, &vectoriser->arena, &vectoriser->graph))
        return rule_out_lanes(vectoriser, IR_SCALAR_CONTROL_FLOW);

    SimdFacts row_facts;
    double row_cost = examine(vectoriser, SIMD_ROWS_CUT, &row_facts);
    vectoriser->cost = examine(vectoriser, SIMD_ROWS_TESTED, &vectoriser->facts);
    if (row_cost < WORTHWHILE_ROW_COST * vectoriser->cost) {
        vectoriser->facts = row_facts;
        vectoriser->cost = row_cost;
    }
    vectoriser->lanes = fit_slots(
        vectoriser,
        options->lanes ? options->lanes : simd_best_lanes(&vectoriser->facts, &options->machine));
    return vectoriser->lanes >= FEWEST_LANES ||
           rule_out_lanes(vectoriser, IR_SCALAR_PRIVATE_MEMORY);
}

static uint32_t add_body(Vectoriser *vectoriser, const SimdFacts *facts, uint32_t lanes,
                         bool unmasked)
{
    ir_simplify(simd_widen(facts, &vectoriser->options->machine, lanes, unmasked));
    return vectoriser->module->functions.count - 1;
}

/* Where masks are cheap, a second copy of a long kernel would only take time to compile. */
static bool needs_unmasked_body(const Vectoriser *vectoriser)
{
    const IrSimdMachine *machine = &vectoriser->options->machine;
    bool is_long = vectoriser->graph.function->values.count >= LONG_KERNEL_VALUES ||
                   vectoriser->facts.unit_strides.count;
    return vectoriser->lanes > simd_native_lanes(machine) || !machine->has_masks || !is_long;
}

/* `busy` is how many lanes the launch keeps at work. */
static bool is_worthwhile(const Vectoriser *vectoriser, uint32_t busy)
{
    return vectoriser->cost * simd_native_lanes(&vectoriser->options->machine) <
           WORTHWHILE_COST * busy;
}

/* Scalar code takes the library's vector functions in the inner loops that LLVM can then vectorise.
 * If more iterations would get lanes, it takes them wherever those would, so that the bits do not
 * depend on the number of iterations. Returns whether it takes any. */
static bool choose_lane_math(const Vectoriser *vectoriser, bool stands_for_lanes)
{
    const IrSimdMachine *machine = &vectoriser->options->machine;
    const SimdGraph *graph = &vectoriser->graph;
    if (!machine->has_vector_math || vectoriser->module->is_strict)
        return false;
    IrRefList chosen = {0};
    IR_EACH_IN_ORDER (graph->function, *graph, ref) {
        const IrValue *value = ir_value(graph->function, ref);
        uint32_t loop = simd_loop_of(graph, value->block);
        if (ir_is_approximate(value) &&
            (stands_for_lanes ? vectoriser->facts.shapes[ref].kind == SIMD_VARYING
                              : loop && ir_varies_in(&graph->nest, ref, loop) &&
                                    simd_vectorises_alone(&vectoriser->facts, machine, loop)))
            LIST_PUSH(vectoriser->facts.arena, chosen, ref);
    }
    for (uint32_t index = 0; index < chosen.count; index++)
        ir_value(graph->function, chosen.items[index])->op = IR_LANE_MATH;
    return chosen.count > 0;
}

/* Leaves `built` false if plain scalar code is needed, or better. */
static bool build_vector(void *state)
{
    Vectoriser *vectoriser = state;
    const IrSimdOptions *options = vectoriser->options;
    if (!plan_lanes(vectoriser))
        return true;
    uint32_t lanes = vectoriser->lanes, native = simd_native_lanes(&options->machine);
    uint32_t busy = options->few_iterations ? IR_SIMD_FEW_ITERATIONS : native;
    if (!options->lanes && !is_worthwhile(vectoriser, busy))
        return !choose_lane_math(vectoriser, is_worthwhile(vectoriser, native)) ||
               finish_scalar(vectoriser);

    bool needs_unmasked = needs_unmasked_body(vectoriser);
    if (needs_unmasked && vectoriser->options->distinct)
        simd_find_streams(&vectoriser->facts);
    if (has_unknown_rows(&vectoriser->facts))
        plan_short_rows(vectoriser);
    uint32_t tail_lanes = lanes < native ? lanes : native;
    SimdBodies bodies = {
        .unmasked = needs_unmasked ? add_body(vectoriser, &vectoriser->facts, lanes, true) : 0};
    bodies.tail = add_body(vectoriser, &vectoriser->facts, tail_lanes, false);
    if (vectoriser->facts.shortest_row)
        bodies.fallback = vectoriser->has_short_facts
                              ? add_body(vectoriser, &vectoriser->short_facts, tail_lanes, false)
                              : add_scalar_body(vectoriser->module);
    finish(vectoriser->module, bodies, &vectoriser->copies);
    return vectoriser->built = true;
}

bool ir_simd_approximates_value(const IrValue *value, bool fast_math)
{
    return value->block && (ir_is_approximate(value) ||
                            (fast_math && ir_is_float(value->type) && value->op != IR_LOAD));
}

bool ir_simd_approximates(const IrFunction *kernel, bool fast_math)
{
    for (IrRef ref = 1; ref < kernel->values.count; ref++)
        if (ir_simd_approximates_value(ir_value(kernel, ref), fast_math))
            return true;
    return false;
}

/* Where lanes are sure to win, twice as many may hide more latency. That makes too much code to
 * compile before a kernel has shown that it is worth it. */
static uint32_t wider_lanes(const Vectoriser *vectoriser)
{
    uint32_t wider = 2 * vectoriser->lanes;
    uint32_t most = SIMD_INTERLEAVE_LIMIT * simd_native_lanes(&vectoriser->options->machine);
    return wider <= most && fit_slots(vectoriser, wider) == wider ? wider : 0;
}

static bool choose_candidate(void *state)
{
    Vectoriser *vectoriser = state;
    if (ir_simd_approximates(vectoriser->module->functions.items[0],
                             vectoriser->options->machine.regroups_floats) ||
        !plan_lanes(vectoriser) || vectoriser->cost > SURE_LOSS)
        vectoriser->lanes = 0;
    else if (vectoriser->cost < SURE_GAIN && !simd_cost_is_doubtful(&vectoriser->facts))
        vectoriser->lanes = wider_lanes(vectoriser);
    else if (vectoriser->cost < WORTHWHILE_COST)
        vectoriser->lanes = 1;
    return true;
}

static bool estimate(void *state)
{
    Vectoriser *vectoriser = state;
    ir_remove_checks(vectoriser->module, NULL);
    ir_expand_extremes(vectoriser->module);
    plan_lanes(vectoriser);
    return true;
}

/* True unless it failed; `schedule->module` is NULL unless it was built. */
static bool attempt(Vectoriser *vectoriser, bool (*build)(void *), const IrModule *original,
                    Diag *diag)
{
    vectoriser->module = ir_module_clone(original, diag);
    if (!vectoriser->module)
        return false;
    bool succeeded = arena_protect(build, vectoriser, diag);
    arena_release(&vectoriser->arena);
    if (!vectoriser->built) {
        ir_module_destroy(vectoriser->module);
        vectoriser->module = NULL;
    }
    return succeeded;
}

static bool check_lanes(uint32_t lanes, Diag *diag)
{
    if (lanes <= 1 ||
        (lanes >= FEWEST_LANES && lanes <= IR_SIMD_LANE_LIMIT && !(lanes & (lanes - 1))))
        return true;
    return diag_fail(diag, DIAG_ARGUMENT, NULL,
                     "cannot use %u SIMD lanes; choose 1, 4, 8, 16, 32 or 64", lanes);
}

IrModule *ir_simd_schedule(const IrModule *module, const IrSimdOptions *options, Diag *diag)
{
    Vectoriser vectoriser = {.options = options,
                             .reason = options->lanes == 1 ? IR_SCALAR_CHOSEN : IR_SCALAR_COST};
    if (!check_lanes(options->lanes, diag))
        return NULL;
    if (options->lanes != 1 && !attempt(&vectoriser, build_vector, module, diag))
        return NULL;
    if (!vectoriser.built)
        attempt(&vectoriser, build_scalar, module, diag);
    return vectoriser.module;
}

const char *ir_scalar_reason_text(IrScalarReason reason)
{
#define AS_TEXT(name, text) text,
    static const char *const texts[] = {IR_SCALAR_REASONS(AS_TEXT)};
    return texts[reason];
}

bool ir_simd_find_candidate(const IrModule *module, const IrSimdOptions *options, uint32_t *lanes,
                            Diag *diag)
{
    Vectoriser vectoriser = {.options = options};
    bool succeeded = options->lanes || options->few_iterations ||
                     attempt(&vectoriser, choose_candidate, module, diag);
    *lanes = vectoriser.lanes;
    return succeeded;
}

bool ir_simd_estimate(const IrModule *module, const IrSimdOptions *options, double *cost,
                      Diag *diag)
{
    Vectoriser vectoriser = {.options = options};
    bool succeeded = attempt(&vectoriser, estimate, module, diag);
    *cost = vectoriser.best_cost > 0 ? vectoriser.best_cost : HUGE_VAL;
    return succeeded;
}
