/* The cost model: whether lanes pay, and how many. The unit is one simple scalar instruction, of
 * which a core runs about three in a cycle. The figures are rough, and were chosen on an AMD EPYC.
 * They need only tell a gain from a loss. */
#include "ir/analysis/trip_count.h"
#include "ir/simd/extremes.h"
#include "ir/simd/facts.h"
#include "ir/simd/search.h"

enum {
    VECTOR_OPERATION = 2, /* for each register */
    GATHERED_LANE = 4,
    LOOP_GATHERED_LANE = 7, /* in a loop, where the lanes compete for the cache */
    TILED_LANE = 3,         /* finding its piece of a tile, and loading it */
    TILED_REGISTER = 8,     /* shuffling it into place */
    SCATTERED_LANE = 8,
    LANE_BY_LANE = 6, /* taking one lane out of a vector and putting one back */
    SCALAR_LIBRARY_CALL = 50,
    VECTOR_LIBRARY_CALL = 70,
    SCALAR_DIVISION = 15,
    VECTOR_DIVISION = 25,
    LOCKED_OPERATION = 30,
    UNPREDICTABLE_BRANCH = 4,
    MASKED_BRANCH = 6
};

/* Interleaving multiplies the code, and so the time to compile it. */
enum { STRAIGHT_OPERATION_LIMIT = 200, LOOPING_OPERATION_LIMIT = 480 };
enum { TEMPORARY_REGISTERS = 3 };

/* Lanes that each read a stream of their own compete for the cache. */
enum { SCATTERED_LANE_LIMIT = 16 };

/* Lanes whose addresses are a power of two apart evict each other from the cache. That matters
 * unless each unit-stride access feeds this many operations. */
enum { LIGHT_OPERATION_LIMIT = 20 };

/* The share of the lanes under a mask that is taken to be active. */
#define ACTIVE_SHARE 0.6

/* The share of a scalar loop's time that is left once LLVM has vectorised it. */
#define VECTORISED_SHARE 0.15

static bool calls_library(const IrValue *value)
{
    return value->op == IR_MATH &&
           (!ir_math_info[value->immediate].exact || value->immediate == IR_MATH_FMOD);
}

static bool has_vector_function(const IrSimdMachine *machine, const IrFunction *function, IrRef ref)
{
    return machine->has_vector_math && !function->module->is_strict &&
           ir_is_approximate(ir_value(function, ref));
}

static bool divides_floats(const IrValue *value)
{
    return value->op == IR_FDIV || (value->op == IR_MATH && value->immediate == IR_MATH_SQRT);
}

static bool divides_by_variable(const IrFunction *function, IrRef ref)
{
    int64_t constant;
    return ir_op_has(ir_value(function, ref)->op, IR_DIVISION) &&
           !ir_is_constant(function, ir_operand(function, ref, 1), &constant);
}

static double scalar_cost(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    if (calls_library(value))
        return SCALAR_LIBRARY_CALL;
    if (divides_floats(value) || divides_by_variable(function, ref))
        return SCALAR_DIVISION;
    switch (value->op) {
    case IR_PHI:
    case IR_JUMP:
    case IR_SLOT:
    case IR_OFFSET:
    case IR_ELEMENT:
    case IR_ADDRESS:
    case IR_EXPECT:
        return 0;
    case IR_LOAD:
        return 1;
    case IR_ATOMIC:
        return LOCKED_OPERATION;
    case IR_ACCUMULATE:
    case IR_FTOSI:
    case IR_FTOUI:
        return 4;
    default:
        return ir_op_has(value->op, IR_DIVISION) ? 4 : 1 + ir_is_float(value->type);
    }
}

static double registers_of(IrType type)
{
    return ir_type_info[type].size_bytes > sizeof(int32_t) ? 2 : 1;
}

static bool scatters_in_loop(const SimdFacts *facts, IrRef ref)
{
    const IrFunction *function = facts->graph->function;
    return facts->accesses[ref].first && facts->accesses[ref].pattern == SIMD_SCATTERED &&
           simd_loop_of(facts->graph, ir_value(function, ref)->block) &&
           ir_operand_type(function, ref, 0) == IR_POINTER;
}

static int64_t assumed_trip_count(const SimdGraph *graph, uint32_t loop)
{
    int64_t count = 0;
    bool is_short = ir_form_is_constant(ir_trip_count(&graph->nest, loop), &count) && count > 0 &&
                    count < IR_SIMD_ASSUMED_TRIP_COUNT;
    return is_short ? count : IR_SIMD_ASSUMED_TRIP_COUNT;
}

/* A tile costs as much to fill for a loop that ends before it is used up. */
static double unit_stride_cost(const SimdFacts *facts, double lanes, IrRef ref)
{
    const SimdGraph *graph = facts->graph;
    double words = (double)SIMD_TILE_BYTES / sizeof(int32_t);
    double trips = (double)assumed_trip_count(
        graph, simd_loop_of(graph, ir_value(graph->function, ref)->block));
    return (TILED_REGISTER * words + lanes * TILED_LANE) / (trips < words ? trips : words);
}

static double access_cost(const SimdFacts *facts, const IrSimdMachine *machine, IrRef ref)
{
    const IrFunction *function = facts->graph->function;
    const SimdAccess *access = &facts->accesses[ref];
    IrType type = ir_accessed_type(function, ref);
    bool loads = ir_value(function, ref)->op == IR_LOAD;
    bool is_word = ir_type_info[type].size_bytes >= sizeof(int32_t);
    double lanes = simd_native_lanes(machine);

    if (access->pattern == SIMD_UNIFORM_ADDRESS)
        return 1;
    if (access->pattern == SIMD_TILED_FIELD)
        return TILED_REGISTER * registers_of(type) + (access->first == ref) * lanes * TILED_LANE;
    if (access->pattern == SIMD_UNIT_STRIDE)
        return unit_stride_cost(facts, lanes, ref) * registers_of(type);
    if (access->pattern == SIMD_SCATTERED) {
        bool in_hardware = is_word && (loads ? machine->has_gather : machine->has_scatter);
        double gathered = scatters_in_loop(facts, ref) ? LOOP_GATHERED_LANE : GATHERED_LANE;
        return lanes * (!in_hardware ? 2 + LANE_BY_LANE : loads ? gathered : SCATTERED_LANE);
    }
    if (!access->is_private && !simd_can_mask(machine, type) &&
        facts->own_mask[ir_value(function, ref)->block])
        return lanes * LANE_BY_LANE * (1 - ACTIVE_SHARE);
    int stride = access->group.stride;
    return VECTOR_OPERATION * registers_of(type) * (stride < 0 ? 2 : stride);
}

static double varying_cost(const SimdFacts *facts, const IrSimdMachine *machine, IrRef ref)
{
    const IrFunction *function = facts->graph->function;
    const IrValue *value = ir_value(function, ref);
    double registers = registers_of(value->type);
    double by_lane = simd_native_lanes(machine) * (scalar_cost(function, ref) + LANE_BY_LANE);

    if (calls_library(value))
        return has_vector_function(machine, function, ref) ? VECTOR_LIBRARY_CALL * registers
                                                           : by_lane;
    if (value->op == IR_ATOMIC || value->op == IR_ACCUMULATE)
        return by_lane;
    if (value->type == IR_I64 &&
        (ir_op_has(value->op, IR_DIVISION) || value->op == IR_SMULHIGH || value->op == IR_UMULHIGH))
        return by_lane;
    if (divides_floats(value) || divides_by_variable(function, ref))
        return VECTOR_DIVISION * registers;
    return VECTOR_OPERATION * registers *
           (ir_is_float(value->type) && value->op != IR_PHI ? 1 : scalar_cost(function, ref));
}

static double vector_cost(const SimdFacts *facts, const IrSimdMachine *machine, IrRef ref)
{
    const IrFunction *function = facts->graph->function;
    const IrValue *value = ir_value(function, ref);
    if (value->op == IR_LOAD || value->op == IR_STORE) {
        bool is_tested = simd_operand_shape(facts, ref, 0).kind == SIMD_SPECULATIVE;
        return access_cost(facts, machine, ref) + is_tested * MASKED_BRANCH;
    }
    if (value->op == IR_BRANCH)
        return simd_branch_diverges(facts, value->block) ? MASKED_BRANCH : 1;
    if (facts->shapes[ref].kind == SIMD_VARYING)
        return varying_cost(facts, machine, ref);
    /* A speculative value pays for its test, and for part of its vector form, which LLVM cannot
     * always leave to the rare case. */
    if (facts->shapes[ref].kind == SIMD_SPECULATIVE)
        return 2 * scalar_cost(function, ref) + varying_cost(facts, machine, ref) / 2;
    return scalar_cost(function, ref);
}

/* By block: the share of the lanes that are active. */
static double *find_activity(const SimdFacts *facts)
{
    const SimdGraph *graph = facts->graph;
    double *activity = ARENA_NEW(facts->arena, double, graph->function->blocks.count);
    activity[IR_ENTRY_BLOCK] = 1;
    for (uint32_t position = 1; position < graph->count; position++) {
        IrBlockRef block = graph->order[position], source = simd_mask_source(facts, block);
        /* The header of a divergent loop has already paid for the lanes that its test removes. */
        uint32_t loop = simd_loop_of(graph, block);
        bool thins = facts->own_mask[block] && (!loop || simd_loop(graph, loop)->header != source);
        activity[block] = activity[source] * (thins ? ACTIVE_SHARE : 1);
    }
    return activity;
}

static bool leaves_loop(const SimdGraph *graph, IrBlockRef block)
{
    const IrBlockRef *successors = ir_block(graph->function, block)->successors;
    return !simd_loop_holds(graph, simd_loop_of(graph, block), successors[0]) ||
           !simd_loop_holds(graph, simd_loop_of(graph, block), successors[1]);
}

static uint32_t count_uses_in_loop(const SimdGraph *graph, uint32_t loop, IrRef used)
{
    uint32_t count = 0;
    SIMD_EACH_LOOP_VALUE (graph, loop, ref)
        IR_EACH_OPERAND (graph->function, ref, operand)
            count += operand == used;
    return count;
}

/* A total to which the iterations may contribute in any order. */
static bool is_reduction(const SimdGraph *graph, const IrSimdMachine *machine, IrRef phi)
{
    const IrFunction *function = graph->function;
    uint32_t loop = simd_loop_of(graph, ir_value(function, phi)->block);
    IrRef next = ir_operand(function, phi, 1);
    IrOp op = ir_value(function, next)->op;
    if (machine->regroups_floats && ir_find_extreme(function, next).phi == phi)
        return true;
    bool regroups = ir_is_float(ir_type_of(function, phi))
                        ? machine->regroups_floats && count_uses_in_loop(graph, loop, phi) == 1 &&
                              (op == IR_FADD || op == IR_FSUB || op == IR_FMUL)
                        : op == IR_ADD || op == IR_SUB || op == IR_SELECT ||
                              ir_op_has(op, IR_BITWISE | IR_MIN_MAX);
    IR_EACH_OPERAND (function, next, operand)
        if (operand == phi)
            return regroups;
    return false;
}

/* Whether the iterations of its inner loop take consecutive elements, or consecutive structs. */
static bool is_sequential(const SimdFacts *facts, IrRef ref)
{
    if (facts->accesses[ref].pattern != SIMD_TILED_FIELD)
        return facts->accesses[ref].is_consecutive;
    int64_t step_bytes = ir_step_bytes(&facts->graph->nest, ref);
    return step_bytes > 0 && step_bytes <= SIMD_TILE_BYTES;
}

/* Lanes would search as fast only where they all read the same element. */
static bool searches_own_elements(const SimdFacts *facts, uint32_t loop)
{
    IrRefList tests = ir_find_search(&facts->graph->nest, loop).tests;
    for (uint32_t at = 0; at < tests.count; at++)
        if (is_sequential(facts, tests.items[at]) || scatters_in_loop(facts, tests.items[at]))
            return true;
    return false;
}

bool simd_vectorises_alone(const SimdFacts *facts, const IrSimdMachine *machine, uint32_t number)
{
    const SimdGraph *graph = facts->graph;
    const IrFunction *function = graph->function;
    const IrLoop *loop = simd_loop(graph, number);
    if (searches_own_elements(facts, number))
        return true;
    bool has_sequential_access = false;
    SIMD_EACH_LOOP_VALUE (graph, number, ref) {
        const IrValue *value = ir_value(function, ref);
        if (simd_loop_of(graph, value->block) != number || value->op == IR_CHECK ||
            (scatters_in_loop(facts, ref) && !is_sequential(facts, ref)) ||
            (calls_library(value) && !has_vector_function(machine, function, ref)) ||
            (value->op == IR_PHI && value->block == loop->header &&
             !ir_induction_step(&graph->nest, ref).bits && !is_reduction(graph, machine, ref)))
            return false;
        has_sequential_access |= is_sequential(facts, ref);
    }
    return has_sequential_access &&
           assumed_trip_count(graph, number) >= simd_native_lanes(machine) &&
           ir_has_one_exit(&graph->nest, number) && ir_loop_test(&graph->nest, number).op == IR_SLT;
}

/* By loop: the share of its scalar cost that LLVM leaves. */
static double *find_scalar_shares(const SimdFacts *facts, const IrSimdMachine *machine)
{
    double *shares = ARENA_NEW(facts->arena, double, facts->graph->nest.loops.count);
    for (uint32_t loop = 0; loop < facts->graph->nest.loops.count; loop++)
        shares[loop] = loop && simd_vectorises_alone(facts, machine, loop) ? VECTORISED_SHARE : 1;
    return shares;
}

/* A conditional exchange on one cell is a claim, which few iterations reach. */
static bool is_rare(const SimdFacts *facts, IrRef ref, double activity)
{
    const IrValue *value = ir_value(facts->graph->function, ref);
    return activity < 1 && value->op == IR_ATOMIC && value->immediate == IR_ATOMIC_EXCHANGE &&
           simd_is_uniform(simd_operand_shape(facts, ref, 0));
}

static double frequency_of(const SimdGraph *graph, uint32_t loop)
{
    double frequency = 1;
    for (; loop; loop = simd_loop(graph, loop)->parent)
        frequency *= (double)assumed_trip_count(graph, loop);
    return frequency;
}

/* The share of a block's runs that compute the value, once LLVM has hoisted it. */
static double hoisted_share(const SimdGraph *graph, IrRef ref)
{
    const IrValue *value = ir_value(graph->function, ref);
    uint32_t level = ir_level(&graph->nest, ref);
    if (!ir_op_has(value->op, IR_PURE) || ir_op_has(value->op, IR_NOT_SPECULATABLE))
        return 1;
    double share = frequency_of(graph, level ? level - 1 : 0) /
                   frequency_of(graph, simd_loop_of(graph, value->block));
    return share < 1 ? share : 1;
}

SimdCost simd_cost(const SimdFacts *facts, const IrSimdMachine *machine)
{
    const SimdGraph *graph = facts->graph;
    const double *activity = find_activity(facts);
    const double *shares = find_scalar_shares(facts, machine);
    double scalar = 1, vector = 1;
    for (uint32_t position = 0; position < graph->count; position++) {
        IrBlockRef block = graph->order[position];
        double frequency = frequency_of(graph, simd_loop_of(graph, block));
        double scalar_frequency = frequency * activity[block] * shares[simd_loop_of(graph, block)];
        if (simd_branch_diverges(facts, block) && !leaves_loop(graph, block))
            scalar += scalar_frequency * UNPREDICTABLE_BRANCH;
        IR_EACH_VALUE (graph->function, block, ref) {
            if (is_rare(facts, ref, activity[block]))
                continue;
            double hoisted = hoisted_share(graph, ref);
            scalar += scalar_frequency * hoisted * scalar_cost(graph->function, ref);
            /* Atomics go lane by lane, through the active ones alone. */
            double share = ir_value(graph->function, ref)->op == IR_ATOMIC ? activity[block] : 1;
            vector += frequency * hoisted * share * vector_cost(facts, machine, ref);
        }
    }
    return (SimdCost){scalar, vector / simd_native_lanes(machine)};
}

/* The registers taken by the vectors that live throughout a loop. */
static double loop_pressure(const SimdFacts *facts, uint32_t number)
{
    const SimdGraph *graph = facts->graph;
    const IrFunction *function = graph->function;
    const IrLoop *loop = simd_loop(graph, number);
    bool *counted = ARENA_NEW(facts->arena, bool, function->values.count);
    double registers = 0;
    SIMD_EACH_LOOP_VALUE (graph, number, ref) {
        /* What a phi starts with dies there. */
        if (ir_value(function, ref)->op == IR_PHI && ir_value(function, ref)->block == loop->header)
            continue;
        IR_EACH_OPERAND (function, ref, operand) {
            const IrValue *value = ir_value(function, operand);
            if (facts->shapes[operand].kind != SIMD_VARYING || counted[operand] ||
                (simd_loop_holds(graph, number, value->block) &&
                 (value->op != IR_PHI || value->block != loop->header)))
                continue;
            counted[operand] = true;
            registers += registers_of(value->type);
        }
    }
    return registers;
}

static double count_vector_operations(const SimdFacts *facts)
{
    const IrFunction *function = facts->graph->function;
    double count = 0;
    for (IrRef ref = 1; ref < function->values.count; ref++) {
        int shuffles = facts->accesses[ref].group.stride;
        if (facts->shapes[ref].kind == SIMD_VARYING && scalar_cost(function, ref) > 0)
            count += registers_of(ir_type_of(function, ref)) * (shuffles > 1 ? shuffles : 1);
        else if (facts->shapes[ref].kind == SIMD_SPECULATIVE)
            count++;
    }
    return count;
}

static bool any_scatters_in_loop(const SimdFacts *facts)
{
    for (IrRef ref = 1; ref < facts->graph->function->values.count; ref++)
        if (scatters_in_loop(facts, ref))
            return true;
    return false;
}

bool simd_cost_is_doubtful(const SimdFacts *facts)
{
    const SimdGraph *graph = facts->graph;
    for (uint32_t loop = 1; loop < graph->nest.loops.count; loop++)
        if (facts->divergent[loop])
            return true;
    return facts->unit_strides.count > 0;
}

/* The rows of a jagged array have headers between them, so they are seldom a power of two apart. */
static bool lanes_may_collide(const SimdFacts *facts)
{
    const SimdGraph *graph = facts->graph;
    const IrFunction *function = graph->function;
    for (uint32_t index = 0; index < facts->unit_strides.count; index++) {
        IrRef pointer = ir_operand(function, facts->unit_strides.items[index], 0);
        uint32_t source = ir_sole_source(&graph->provenance, function, pointer);
        if (source == IR_NO_ROOT ||
            function->module->parameters.items[source].kind != IR_PARAMETER_ROWS)
            return true;
    }
    return false;
}

/* Whether a tile or a gather is in the deepest loop, where the time goes. */
static bool mostly_scatters(const SimdFacts *facts)
{
    const SimdGraph *graph = facts->graph;
    uint32_t deepest = 0;
    for (uint32_t loop = 1; loop < graph->nest.loops.count; loop++)
        deepest = simd_loop(graph, loop)->depth > deepest ? simd_loop(graph, loop)->depth : deepest;
    IR_ALL_VALUES (graph->function, ref) {
        SimdPattern pattern = facts->accesses[ref].pattern;
        uint32_t loop = simd_loop_of(graph, ir_value(graph->function, ref)->block);
        if (simd_loop(graph, loop)->depth == deepest &&
            (scatters_in_loop(facts, ref) || pattern == SIMD_TILED_FIELD ||
             pattern == SIMD_UNIT_STRIDE))
            return true;
    }
    return false;
}

/* One vector's chain of dependent operations leaves most of a core idle, so several run at once,
 * as far as registers allow. In a divergent loop, more lanes also wait longer for the slowest. */
uint32_t simd_best_lanes(const SimdFacts *facts, const IrSimdMachine *machine)
{
    const SimdGraph *graph = facts->graph;
    if (lanes_may_collide(facts) && !any_scatters_in_loop(facts) &&
        simd_native_lanes(machine) > SIMD_CACHE_WAYS &&
        count_vector_operations(facts) < LIGHT_OPERATION_LIMIT * facts->unit_strides.count)
        return SIMD_CACHE_WAYS;
    uint32_t factor = SIMD_INTERLEAVE_LIMIT;
    if (mostly_scatters(facts))
        factor = graph->nest.loops.count > 1 && simd_native_lanes(machine) < SCATTERED_LANE_LIMIT
                     ? 2
                     : 1;
    for (uint32_t loop = 1; loop < graph->nest.loops.count; loop++) {
        double registers = loop_pressure(facts, loop) + TEMPORARY_REGISTERS;
        while (factor > 1 && (factor * registers > machine->vector_registers ||
                              (facts->divergent[loop] && factor > 2)))
            factor /= 2;
    }
    double operations = count_vector_operations(facts);
    double limit = graph->nest.loops.count > 1 ? LOOPING_OPERATION_LIMIT : STRAIGHT_OPERATION_LIMIT;
    while (factor > 1 && factor * operations > limit)
        factor /= 2;
    return factor * simd_native_lanes(machine);
}
