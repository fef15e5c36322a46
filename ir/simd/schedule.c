/* The passes in order, and the choice between lanes and scalar code. */
#include "ir/optimize.h"
#include "ir/simd/rows.h"
#include "ir/simd/step.h"

/* Lanes must promise this fraction of the scalar time, and cutting steps to rows this fraction of
 * that, since a row's last step is seldom full. */
#define WORTHWHILE_COST 0.8
#define WORTHWHILE_ROW_COST 0.9

/* Lanes for short rows are masked, and add more to the time of compiling than scalar code does. */
#define WORTHWHILE_FALLBACK_COST 0.6

/* Finding where a row ends takes about as long as this many of its iterations. */
enum { ROW_OVERHEAD = 2 };

/* Between these fractions, only a measurement can tell. */
#define SURE_GAIN 0.2
#define SURE_LOSS 2.0

/* For the slots of all lanes together, on the calling thread's stack. */
enum { PRIVATE_BYTES_LIMIT = 16 << 10, FEWEST_LANES = 4 };

enum { LONG_KERNEL_VALUES = 300 };

typedef struct Schedule {
    const IrSimdOptions *options;
    IrModule *module;
    Arena arena;
    bool built;
    /* The plan for lanes: */
    SimdTallies tallies;
    SimdGraph graph;
    SimdFacts facts;
    double cost;
    uint32_t lanes;        /* of a full step */
    SimdFacts short_facts; /* for rows that prove short, unless scalar code is better for those */
    bool has_short_facts;
} Schedule;

static uint32_t add_function(IrModule *module, IrFunction *function)
{
    LIST_PUSH(&module->arena, module->functions, function);
    return module->functions.count - 1;
}

/* The range takes the kernel's place as function 0. */
static void finish(IrModule *module, SimdSteps steps, const SimdTallies *tallies)
{
    IrFunction *range = simd_build_range(module, steps, tallies);
    module->functions.items[0] = range;
    module->functions.count--;
}

static SimdTallies begin_step(Schedule *schedule)
{
    IrModule *module = schedule->module;
    IrFunction *kernel = module->functions.items[0];
    LIST_PUSH(&module->arena, kernel->arguments, IR_I32);
    LIST_PUSH(&module->arena, kernel->arguments, IR_I64);
    if (!schedule->options->distinct || module->functions.count > 1)
        return (SimdTallies){0};
    return simd_find_tallies(kernel, &schedule->arena);
}

/* The kernel itself becomes the step. */
static uint32_t add_scalar_step(IrModule *module)
{
    IrFunction *kernel = module->functions.items[0];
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

static bool build_scalar(void *state)
{
    Schedule *schedule = state;
    SimdTallies tallies = begin_step(schedule);
    finish(schedule->module, (SimdSteps){.partial = add_scalar_step(schedule->module)}, &tallies);
    return schedule->built = true;
}

static void lookups_to_loads(IrFunction *kernel)
{
    for (IrRef ref = kernel->values.count - 1; ref; ref--) {
        if (ir_value(kernel, ref)->op != IR_LOOKUP || !ir_value(kernel, ref)->block)
            continue;
        IrBuilder builder = ir_builder_before(kernel, ref);
        IrType type = ir_type_of(kernel, ref);
        uint32_t size_bytes = ir_type_info[type].size_bytes;
        IrRef entry = ir_element(&builder, ir_operand(kernel, ref, 0), ir_operand(kernel, ref, 1),
                                 size_bytes);
        ir_replace(kernel, ref, ir_load(&builder, type, entry, size_bytes));
    }
}

/* A loop that reads what its atomics return may be waiting for another iteration, which would never
 * get its turn in a lane beside it. */
static bool may_wait(const SimdGraph *graph)
{
    const IrFunction *function = graph->function;
    for (IrRef ref = 1; ref < function->values.count; ref++) {
        const IrValue *value = ir_value(function, ref);
        if (value->block && (value->op == IR_COMPARE_EXCHANGE || value->op == IR_FENCE))
            return true;
        for (uint32_t position = 0; value->block && position < value->operand_count; position++) {
            const IrValue *operand = ir_value(function, ir_operand(function, ref, position));
            if (operand->op == IR_ATOMIC && graph->loop_of[operand->block])
                return true;
        }
    }
    return false;
}

static uint32_t fit_slots(const Schedule *schedule, uint32_t lanes)
{
    const IrFunction *kernel = schedule->graph.function;
    int64_t size_bytes = (int64_t)schedule->facts.tile_count * SIMD_TILE_BYTES;
    IR_EACH_VALUE (kernel, IR_ENTRY_BLOCK, ref) {
        if (ir_value(kernel, ref)->op == IR_SLOT)
            size_bytes += simd_slot_bytes(ir_value(kernel, ref)->immediate);
    }
    while (lanes * size_bytes > PRIVATE_BYTES_LIMIT)
        lanes /= 2;
    return lanes;
}

static double examine(Schedule *schedule, SimdRows rows, SimdFacts *facts)
{
    *facts = simd_analyse(&schedule->graph, rows, &schedule->arena);
    simd_plan_accesses(facts, schedule->options->distinct);
    simd_find_walks(facts, schedule->options->distinct);
    return simd_relative_cost(facts, &schedule->options->machine);
}

static bool has_unknown_rows(const SimdFacts *facts)
{
    for (IrRef ref = 1; ref < facts->graph->function->values.count; ref++)
        if (simd_cuts_unknown_rows(facts, ref))
            return true;
    return false;
}

/* A step costs the same however few lanes its row has, so below some length other code is better.
 * That must give the same bits. */
static void plan_short_rows(Schedule *schedule)
{
    double cost = examine(schedule, SIMD_ROWS_SHORT, &schedule->short_facts);
    schedule->has_short_facts =
        cost < WORTHWHILE_FALLBACK_COST || ir_simd_approximates(schedule->graph.function, false);
    uint32_t native = simd_native_lanes(&schedule->options->machine);
    double length =
        (native * schedule->cost + ROW_OVERHEAD) / (schedule->has_short_facts ? cost : 1);
    uint32_t most = native < schedule->lanes ? native : schedule->lanes;
    schedule->facts.shortest_row = length < most ? (uint32_t)length + 1 : most;
}

/* False if lanes cannot run the kernel. Either way the module is no longer fit for build_scalar. */
static bool plan_lanes(Schedule *schedule)
{
    const IrSimdOptions *options = schedule->options;
    IrFunction *kernel = schedule->module->functions.items[0];
    if (schedule->module->functions.count > 1 || kernel->values.count > SIMD_VALUE_LIMIT)
        return false;
    schedule->tallies = begin_step(schedule);
    lookups_to_loads(kernel);
    if (!simd_build_graph(kernel, &schedule->arena, &schedule->graph) || may_wait(&schedule->graph))
        return false;

    simd_hoist_loop_tests(&schedule->graph, options->distinct);
    SimdFacts row_facts;
    double row_cost = examine(schedule, SIMD_ROWS_CUT, &row_facts);
    schedule->cost = examine(schedule, SIMD_ROWS_TESTED, &schedule->facts);
    if (row_cost < WORTHWHILE_ROW_COST * schedule->cost) {
        schedule->facts = row_facts;
        schedule->cost = row_cost;
    }
    schedule->lanes =
        fit_slots(schedule, options->lanes ? options->lanes
                                           : simd_best_lanes(&schedule->facts, &options->machine));
    return schedule->lanes >= FEWEST_LANES;
}

static uint32_t add_step(Schedule *schedule, const SimdFacts *facts, uint32_t lanes, bool full)
{
    ir_simplify(simd_widen(facts, &schedule->options->machine, lanes, full));
    return schedule->module->functions.count - 1;
}

/* Where masks are cheap, a second copy of a long kernel would only take time to compile. */
static bool needs_full_step(const Schedule *schedule)
{
    const IrSimdMachine *machine = &schedule->options->machine;
    bool is_long =
        schedule->graph.function->values.count >= LONG_KERNEL_VALUES || schedule->facts.walks.count;
    return schedule->lanes > simd_native_lanes(machine) || !machine->has_masks || !is_long;
}

/* Idle lanes cost as much as busy ones. Results must not depend on the length of a loop, though. */
static bool is_worthwhile(const Schedule *schedule)
{
    bool idles =
        schedule->options->few_iterations && !ir_simd_approximates(schedule->graph.function, false);
    uint32_t native = simd_native_lanes(&schedule->options->machine);
    return schedule->cost * native < WORTHWHILE_COST * (idles ? IR_SIMD_FEW_ITERATIONS : native);
}

/* Leaves `built` false if scalar code is needed, or better. */
static bool build_vector(void *state)
{
    Schedule *schedule = state;
    if (!plan_lanes(schedule) || (!schedule->options->lanes && !is_worthwhile(schedule)))
        return true;

    uint32_t lanes = schedule->lanes, native = simd_native_lanes(&schedule->options->machine);
    bool needs_full = needs_full_step(schedule);
    if (needs_full && schedule->options->distinct)
        simd_find_streams(&schedule->facts);
    if (has_unknown_rows(&schedule->facts))
        plan_short_rows(schedule);
    uint32_t partial_lanes = lanes < native ? lanes : native;
    SimdSteps steps = {.full = needs_full ? add_step(schedule, &schedule->facts, lanes, true) : 0};
    steps.partial = add_step(schedule, &schedule->facts, partial_lanes, false);
    if (schedule->facts.shortest_row)
        steps.fallback = schedule->has_short_facts
                             ? add_step(schedule, &schedule->short_facts, partial_lanes, false)
                             : add_scalar_step(schedule->module);
    finish(schedule->module, steps, &schedule->tallies);
    return schedule->built = true;
}

bool ir_simd_approximates(const IrFunction *kernel, bool fast_math)
{
    for (IrRef ref = 1; ref < kernel->values.count; ref++) {
        const IrValue *value = ir_value(kernel, ref);
        if (value->block && value->op == IR_MATH && !ir_math_info[value->immediate].exact)
            return true;
        if (value->block && fast_math && ir_is_float(value->type) && value->op != IR_LOAD)
            return true;
    }
    return false;
}

static bool choose_rival(void *state)
{
    Schedule *schedule = state;
    if (ir_simd_approximates(schedule->module->functions.items[0], false) ||
        !plan_lanes(schedule) || schedule->cost > SURE_LOSS ||
        (schedule->cost < SURE_GAIN && !simd_cost_is_doubtful(&schedule->facts)))
        schedule->lanes = 0;
    else if (schedule->cost < WORTHWHILE_COST)
        schedule->lanes = 1;
    return true;
}

/* True unless it failed; `schedule->module` is NULL unless it was built. */
static bool attempt(Schedule *schedule, bool (*build)(void *), const IrModule *original, Diag *diag)
{
    schedule->module = ir_module_clone(original, diag);
    if (!schedule->module)
        return false;
    bool succeeded = arena_protect(build, schedule, diag);
    arena_release(&schedule->arena);
    if (!schedule->built) {
        ir_module_destroy(schedule->module);
        schedule->module = NULL;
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
    Schedule schedule = {.options = options};
    if (!check_lanes(options->lanes, diag))
        return NULL;
    if (options->lanes != 1 && !attempt(&schedule, build_vector, module, diag))
        return NULL;
    if (!schedule.built)
        attempt(&schedule, build_scalar, module, diag);
    return schedule.module;
}

bool ir_simd_find_rival(const IrModule *module, const IrSimdOptions *options, uint32_t *lanes,
                        Diag *diag)
{
    Schedule schedule = {.options = options};
    bool succeeded =
        options->lanes || options->few_iterations || attempt(&schedule, choose_rival, module, diag);
    *lanes = schedule.lanes;
    return succeeded;
}
