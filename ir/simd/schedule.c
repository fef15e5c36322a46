/* The passes in order, and the choice between lanes and scalar code. */
#include "ir/passes.h"
#include "ir/simd/step.h"

/* Lanes must promise this fraction of the scalar time, and rows this fraction of that, since rows
 * may turn out short. */
#define WORTHWHILE_COST 0.8
#define WORTHWHILE_ROW_COST 0.9

/* For the slots of all lanes together, on the calling thread's stack. */
enum { PRIVATE_BYTES_LIMIT = 16 << 10, FEWEST_LANES = 4 };

typedef struct Schedule {
    const IrSimdOptions *options;
    IrModule *module;
    Arena arena;
    bool built;
} Schedule;

static uint32_t add_function(IrModule *module, IrFunction *function)
{
    LIST_PUSH(&module->arena, module->functions, function);
    return module->functions.count - 1;
}

/* The range takes the kernel's place as function 0. */
static void finish(IrModule *module, uint32_t full, uint32_t partial, const SimdTallies *tallies)
{
    IrFunction *range = simd_build_range(module, full, partial, tallies);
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

static bool build_scalar(void *state)
{
    Schedule *schedule = state;
    IrModule *module = schedule->module;
    IrFunction *kernel = module->functions.items[0];
    SimdTallies tallies = begin_step(schedule);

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
    finish(module, 0, add_function(module, kernel), &tallies);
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
        if (value->block && value->op == IR_COMPARE_EXCHANGE)
            return true;
        for (uint32_t position = 0; value->block && position < value->operand_count; position++) {
            const IrValue *operand = ir_value(function, ir_operand(function, ref, position));
            if (operand->op == IR_ATOMIC && graph->loop_of[operand->block])
                return true;
        }
    }
    return false;
}

static uint32_t fit_slots(const IrFunction *kernel, uint32_t lanes)
{
    int64_t size_bytes = 0;
    IR_EACH_VALUE (kernel, IR_ENTRY_BLOCK, ref) {
        if (ir_value(kernel, ref)->op == IR_SLOT)
            size_bytes += simd_slot_bytes(ir_value(kernel, ref)->immediate);
    }
    while (lanes * size_bytes > PRIVATE_BYTES_LIMIT)
        lanes /= 2;
    return lanes;
}

static double examine(Schedule *schedule, const SimdGraph *graph, bool by_rows, SimdFacts *facts)
{
    *facts = simd_analyse(graph, by_rows, &schedule->arena);
    simd_plan_accesses(facts, schedule->options->distinct);
    return simd_relative_cost(facts, &schedule->options->machine);
}

/* Returns the lanes of a full step; too few mean scalar code. */
static uint32_t choose_plan(Schedule *schedule, const SimdGraph *graph, SimdFacts *facts)
{
    const IrSimdOptions *options = schedule->options;
    SimdFacts row_facts;
    double cost = examine(schedule, graph, false, facts);
    double row_cost = examine(schedule, graph, true, &row_facts);
    if (row_cost < WORTHWHILE_ROW_COST * cost) {
        *facts = row_facts;
        cost = row_cost;
    }
    if (options->lanes)
        return fit_slots(graph->function, options->lanes);
    return cost < WORTHWHILE_COST
               ? fit_slots(graph->function, simd_best_lanes(facts, &options->machine))
               : 1;
}

static bool streams(const SimdFacts *facts)
{
    for (IrRef ref = 1; ref < facts->graph->function->values.count; ref++)
        if (facts->accesses[ref].may_stream)
            return true;
    return false;
}

static uint32_t add_step(Schedule *schedule, const SimdFacts *facts, uint32_t lanes, bool full)
{
    ir_simplify(simd_widen(facts, &schedule->options->machine, lanes, full));
    return schedule->module->functions.count - 1;
}

/* Leaves `built` false, and the module spoilt, if scalar code is needed. */
static bool build_vector(void *state)
{
    Schedule *schedule = state;
    const IrSimdMachine *machine = &schedule->options->machine;
    IrFunction *kernel = schedule->module->functions.items[0];
    if (kernel->values.count > SIMD_VALUE_LIMIT)
        return true;

    SimdTallies tallies = begin_step(schedule);
    lookups_to_loads(kernel);
    SimdGraph graph;
    if (!simd_build_graph(kernel, &schedule->arena, &graph) || may_wait(&graph))
        return true;
    SimdFacts facts;
    uint32_t lanes = choose_plan(schedule, &graph, &facts), native = simd_native_lanes(machine);
    if (lanes < FEWEST_LANES)
        return true;

    /* Where masks are free, a second copy of the same width would only take time to compile. */
    bool needs_full = lanes != native || !machine->has_masks || streams(&facts);
    uint32_t full = needs_full ? add_step(schedule, &facts, lanes, true) : 0;
    uint32_t partial = add_step(schedule, &facts, lanes < native ? lanes : native, false);
    finish(schedule->module, full, partial, &tallies);
    return schedule->built = true;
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
    if (options->lanes != 1 && module->functions.count == 1 &&
        !attempt(&schedule, build_vector, module, diag))
        return NULL;
    if (!schedule.built)
        attempt(&schedule, build_scalar, module, diag);
    return schedule.module;
}
