/* A poll is an atomic operation whose result is used. A loop with one waits, unless its iterations
 * are settled without it, or it repeats only when another iteration has made progress. */
#include "ir/analysis/waits.h"

#include "ir/analysis/nest.h"
#include "ir/build.h"

typedef enum Judgement { UNJUDGED, ENDS_ALONE, WAITS } Judgement;

typedef struct Scan {
    const IrModule *module;
    bool distinct;
    Arena *arena;
    IrProvenance provenance;
    const IrFunction **writers; /* by parameter, with `first_writes`: one write to it */
    IrRef *first_writes;
    bool *is_one_way; /* by parameter */
    bool helper_polls;

    const IrFunction *function;
    IrCfg cfg;
    IrLoops loops;
    uint32_t *visited; /* by value: the last loop that asked about it */
} Scan;

static bool constant_operand(const IrFunction *function, IrRef write, int64_t *bits)
{
    return ir_is_constant(function, ir_operand(function, write, 1), bits);
}

/* A counter that only rises, or only falls, or a place that is claimed once and for all, never
 * comes back to a value that an iteration could be waiting for. */
static bool go_one_way(const IrFunction *function, IrRef write, const IrFunction *other_function,
                       IrRef other)
{
    const IrValue *value = ir_value(function, write), *twin = ir_value(other_function, other);
    int64_t bits, other_bits;
    if (value->op != twin->op || value->immediate != twin->immediate ||
        !constant_operand(function, write, &bits) ||
        !constant_operand(other_function, other, &other_bits))
        return false;
    if (value->op == IR_COMPARE_EXCHANGE)
        return bits == other_bits &&
               ir_operand(function, write, 1) != ir_operand(function, write, 2);
    return value->op == IR_ATOMIC && value->immediate == IR_ATOMIC_ADD && bits &&
           (bits < 0) == (other_bits < 0);
}

static void note_write(const Scan *scan, const IrFunction *function, IrRef write)
{
    IR_EACH_SOURCE (&scan->provenance, function, ir_operand(function, write, 0), source) {
        if (!scan->writers[source]) {
            scan->writers[source] = function;
            scan->first_writes[source] = write;
            scan->is_one_way[source] = scan->distinct;
        }
        scan->is_one_way[source] &=
            go_one_way(function, write, scan->writers[source], scan->first_writes[source]);
    }
}

static void find_one_way_parameters(Scan *scan)
{
    uint32_t count = scan->module->parameters.count;
    scan->writers = ARENA_NEW(scan->arena, const IrFunction *, count);
    scan->first_writes = ARENA_NEW(scan->arena, IrRef, count);
    scan->is_one_way = ARENA_NEW(scan->arena, bool, count);
    IR_EACH_FUNCTION (scan->module, function)
        IR_ALL_VALUES (function, ref)
            if (ir_writes_device(function, ref))
                note_write(scan, function, ref);
}

static IrRefList find_polls(Scan *scan, const IrFunction *function)
{
    IrRefList polls = {0};
    const uint32_t *use_counts = ir_count_uses(function, scan->arena);
    IR_ALL_VALUES (function, ref) {
        const IrValue *value = ir_value(function, ref);
        bool is_poll = value->op == IR_CALL && scan->helper_polls;
        if (ir_is_atomic(value->op) && use_counts[ref]) {
            uint32_t root =
                ir_sole_source(&scan->provenance, function, ir_operand(function, ref, 0));
            is_poll = root == IR_NO_ROOT || !scan->is_one_way[root];
        }
        if (is_poll)
            LIST_PUSH(scan->arena, polls, ref);
    }
    return polls;
}

static bool is_inside(const Scan *scan, uint32_t loop, IrBlockRef block)
{
    return block && ir_loop_contains(&scan->loops, loop, block);
}

/* What a phi of the header is in the next iteration; none if that depends on the path taken. */
static IrRef next_value(const Scan *scan, uint32_t loop, IrRef phi)
{
    IrBlockRef header = scan->loops.loops[loop].header;
    if (ir_value(scan->function, phi)->block != header)
        return IR_NONE;
    IrRef next = IR_NONE;
    IR_EACH_PREDECESSOR (scan->function, header, from) {
        if (!is_inside(scan, loop, from))
            continue;
        if (next && next != ir_incoming(scan->function, phi, from))
            return IR_NONE;
        next = ir_incoming(scan->function, phi, from);
    }
    return next;
}

/* Whether what the value is in each iteration is settled when the loop starts. */
static bool is_settled(Scan *scan, uint32_t loop, IrRef start)
{
    const IrFunction *function = scan->function;
    IrRefList pending = {0};
    LIST_PUSH(scan->arena, pending, start);
    while (pending.count) {
        IrRef ref = pending.items[--pending.count];
        const IrValue *value = ir_value(function, ref);
        if (!ref)
            return false;
        if (scan->visited[ref] == loop || !is_inside(scan, loop, value->block))
            continue;
        scan->visited[ref] = loop;
        if (!ir_acts_pure(&scan->provenance, function, ref))
            return false;
        if (value->op == IR_PHI)
            LIST_PUSH(scan->arena, pending, next_value(scan, loop, ref));
        else
            IR_EACH_OPERAND (function, ref, operand)
                LIST_PUSH(scan->arena, pending, operand);
    }
    return true;
}

static bool is_in_every_iteration(const Scan *scan, uint32_t loop, IrBlockRef block)
{
    IR_EACH_PREDECESSOR (scan->function, scan->loops.loops[loop].header, from)
        if (is_inside(scan, loop, from) && !ir_dominates(&scan->cfg, block, from))
            return false;
    return true;
}

static bool has_settled_exits(Scan *scan, uint32_t loop)
{
    const IrFunction *function = scan->function;
    bool ends = false;
    for (uint32_t at = 0; at < scan->loops.loops[loop].exits.count; at++) {
        IrEdge exit = scan->loops.loops[loop].exits.items[at];
        if (ir_terminator_op(function, exit.to) == IR_FAULT)
            continue;
        if (!is_in_every_iteration(scan, loop, exit.from) ||
            !is_settled(scan, loop, ir_operand(function, ir_block(function, exit.from)->last, 0)))
            return false;
        ends = true;
    }
    return ends;
}

static IrRef without_casts(const IrFunction *function, IrRef ref)
{
    while (ir_value(function, ref)->op == IR_BITCAST)
        ref = ir_operand(function, ref, 0);
    return ref;
}

/* Whether `swap` is a compare-and-exchange that expects what the loop last saw in its target. */
static bool expects_last_seen(const Scan *scan, uint32_t loop, IrRef swap, IrRef expected)
{
    const IrFunction *function = scan->function;
    if (ir_value(function, swap)->op != IR_COMPARE_EXCHANGE ||
        without_casts(function, ir_operand(function, swap, 1)) != expected)
        return false;
    IrRef seen = ir_value(function, expected)->op == IR_PHI
                     ? without_casts(function, next_value(scan, loop, expected))
                     : expected;
    const IrValue *read = ir_value(function, seen);
    return (read->op == IR_LOAD || ir_is_atomic(read->op)) && is_inside(scan, loop, read->block) &&
           ir_operand(function, seen, 0) == ir_operand(function, swap, 0);
}

/* Whether the edge is taken only when such an exchange has failed. */
static bool is_retry(const Scan *scan, uint32_t loop, IrBlockRef from, IrBlockRef to)
{
    const IrFunction *function = scan->function;
    while (ir_terminator_op(function, from) == IR_JUMP &&
           ir_block(function, from)->predecessors.count == 1) {
        to = from;
        from = ir_block(function, from)->predecessors.items[0];
    }
    if (ir_terminator_op(function, from) != IR_BRANCH)
        return false;
    IrRef test = ir_operand(function, ir_block(function, from)->last, 0);
    IrOp op = ir_value(function, test)->op;
    if ((op != IR_EQ && op != IR_FEQ && op != IR_NE) ||
        ir_block(function, from)->successors[op != IR_NE] != to)
        return false;
    IrRef left = without_casts(function, ir_operand(function, test, 0));
    IrRef right = without_casts(function, ir_operand(function, test, 1));
    return expects_last_seen(scan, loop, left, right) || expects_last_seen(scan, loop, right, left);
}

static bool is_lock_free(const Scan *scan, uint32_t loop)
{
    IrBlockRef header = scan->loops.loops[loop].header;
    IR_EACH_PREDECESSOR (scan->function, header, from)
        if (is_inside(scan, loop, from) && !is_retry(scan, loop, from, header))
            return false;
    return true;
}

static bool is_in_waiting_loop(Scan *scan, IrBlockRef block, Judgement *judgements)
{
    for (uint32_t loop = scan->loops.innermost[block]; loop;
         loop = scan->loops.loops[loop].parent) {
        if (!judgements[loop])
            judgements[loop] =
                is_lock_free(scan, loop) || has_settled_exits(scan, loop) ? ENDS_ALONE : WAITS;
        if (judgements[loop] == WAITS)
            return true;
    }
    return scan->loops.irreducible;
}

static IrRefList find_waiting_polls(Scan *scan, const IrFunction *function)
{
    IrRefList polls = find_polls(scan, function), waiting = {0};
    if (!polls.count)
        return waiting;
    scan->function = function;
    scan->cfg = ir_cfg(function, scan->arena);
    IrLoops loops = ir_loops(function, &scan->cfg, scan->arena);
    scan->loops = loops;
    scan->visited = ARENA_NEW(scan->arena, uint32_t, function->values.count);
    Judgement *judgements = ARENA_NEW(scan->arena, Judgement, scan->loops.count);
    for (uint32_t index = 0; index < polls.count; index++)
        if (is_in_waiting_loop(scan, ir_value(function, polls.items[index])->block, judgements))
            LIST_PUSH(scan->arena, waiting, polls.items[index]);
    return waiting;
}

static Scan begin_scan(const IrModule *module, bool distinct, Arena *arena)
{
    Scan scan = {module, distinct, arena, ir_provenance(module, arena)};
    if (!distinct)
        ir_share_uses(&scan.provenance);
    find_one_way_parameters(&scan);
    for (uint32_t index = 1; index < module->functions.count; index++)
        scan.helper_polls |= find_polls(&scan, module->functions.items[index]).count != 0;
    return scan;
}

IrRefList ir_waiting_polls(const IrFunction *function, bool distinct, Arena *arena)
{
    Scan scan = begin_scan(function->module, distinct, arena);
    return find_waiting_polls(&scan, function);
}

typedef struct Question {
    const IrModule *module;
    bool distinct;
    bool *answer;
} Question;

static bool find_waits(void *state, Arena *arena)
{
    const Question *question = state;
    Scan scan = begin_scan(question->module, question->distinct, arena);
    IR_EACH_FUNCTION (question->module, function)
        *question->answer |= find_waiting_polls(&scan, function).count != 0;
    return true;
}

bool ir_find_waits(const IrModule *module, bool distinct, bool *waits, Diag *diag)
{
    *waits = false;
    return arena_lend(find_waits, &(Question){module, distinct, waits}, diag);
}
