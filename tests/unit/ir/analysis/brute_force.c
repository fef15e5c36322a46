/* Random loop nests, whose dependences are found by running them and comparing every pair of
 * accesses. The nests are run as they were drawn, not as IR, so nothing is shared with the
 * analysis. */
#include "ir/counted_loop.h"
#include "ir/guard/guard.h"
#include "ir/optimize.h"
#include "ir/text/text.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { NESTS = 2500, LAUNCHES = 4, DEPTH = 2, TERMS = 3, EVENT_LIMIT = 600, TRIP_LIMIT = 24 };

/* What an expression is made of. ROW and COLUMN are the parts of the iteration. */
enum { ONE, N, M, I, ROW, COLUMN, J, K, RUNNING, ATOM_COUNT };
enum { BUFFER, SCALAR_N, SCALAR_M, PARAMETER_COUNT };

typedef struct Expression {
    struct {
        int32_t coefficient;
        int atom, scale;
    } terms[TERMS];
    /* The first `wrapped` terms go through `op`, with `operand`, before the rest are added. */
    int wrapped;
    IrOp op;
    int32_t operand;
} Expression;

typedef struct Loop {
    Expression start, end, advance; /* the running offset gains `advance` in each iteration */
    int32_t step;
    bool is_inclusive;
} Loop;

typedef struct Access {
    int depth;
    Expression index, left, right;
    IrOp test; /* of `left` and `right`; IR_CONSTANT if it always runs */
    int stride_bytes;
    IrType type;
} Access;

typedef struct Nest {
    Loop loops[DEPTH];
    Access accesses[2];
    bool divides_by_shift;
} Nest;

static int pick(unsigned short *seed, int count)
{
    return (int)(nrand48(seed) % count);
}

static Expression draw_expression(unsigned short *seed, int atom_count, int term_count)
{
    static const int32_t coefficients[] = {1, 1, 1, 1, 1, 2, 3, -1, -2, 4};
    Expression expression = {0};
    for (int at = 0; at < term_count; at++) {
        expression.terms[at].coefficient = pick(seed, 60) ? coefficients[pick(seed, 10)] : 1 << 30;
        expression.terms[at].atom = pick(seed, atom_count);
        expression.terms[at].scale = pick(seed, 3) ? ONE : N + pick(seed, 2);
    }
    return expression;
}

static Access draw_access(unsigned short *seed)
{
    static const IrOp tests[] = {IR_SLT, IR_SLE, IR_EQ, IR_NE, IR_ULT};
    Access access = {.depth = pick(seed, DEPTH + 1), .stride_bytes = 4, .type = IR_I32};
    int atom_count = access.depth == DEPTH ? ATOM_COUNT : J + access.depth;
    access.index = draw_expression(seed, atom_count, 1 + pick(seed, TERMS));
    access.test = pick(seed, 3) ? IR_CONSTANT : tests[pick(seed, 5)];
    access.left = draw_expression(seed, atom_count, 1);
    access.right = draw_expression(seed, atom_count, pick(seed, 3));
    if (!pick(seed, 6)) {
        access.stride_bytes = 1 << pick(seed, 4);
        access.type = ir_integer_of_size((uint32_t)access.stride_bytes);
    }
    return access;
}

static Nest draw_nest(unsigned short *seed)
{
    static const int32_t steps[] = {1, 1, 1, 1, 2, 3, -1, -2};
    Nest nest = {.divides_by_shift = !pick(seed, 4)};
    for (int depth = 0; depth < DEPTH; depth++) {
        int atom_count = pick(seed, 4) ? I : J + depth;
        Expression low = draw_expression(seed, atom_count, pick(seed, 2));
        Expression high = low;
        high.terms[1].coefficient = 1;
        high.terms[1].atom = N + pick(seed, pick(seed, 5) ? 2 : 3);
        int32_t step = steps[pick(seed, 8)];
        nest.loops[depth] = (Loop){step > 0 ? low : high, step > 0 ? high : low,
                                   draw_expression(seed, I, 1), step, !pick(seed, 4)};
    }
    nest.accesses[0] = nest.accesses[1] = draw_access(seed);
    if (pick(seed, 2))
        nest.accesses[1] = draw_access(seed);
    else
        nest.accesses[1].index.terms[TERMS - 1] = draw_expression(seed, I, 1).terms[0];
    return nest;
}

static void wrap(unsigned short *seed, Expression *expression)
{
    static const struct {
        IrOp op;
        int32_t operand;
    } choices[] = {{IR_SREM, 2}, {IR_SREM, 5}, {IR_SDIV, 3}, {IR_ASHR, 1},  {IR_AND, 3},
                   {IR_AND, 4},  {IR_AND, 6},  {IR_AND, -2}, {IR_AND, 5},   {IR_SMIN, 7},
                   {IR_SMAX, 0}, {IR_SMAX, 4}, {IR_UREM, 3}, {IR_SELECT, 5}};
    int choice = pick(seed, sizeof choices / sizeof *choices);
    expression->wrapped = pick(seed, TERMS + 1);
    expression->op = choices[choice].op;
    expression->operand = choices[choice].operand;
}

static Nest draw_derived_nest(unsigned short *seed)
{
    Nest nest = draw_nest(seed);
    for (int which = 0; which < 2; which++) {
        wrap(seed, &nest.accesses[which].index);
        wrap(seed, &nest.accesses[which].left);
    }
    if (!pick(seed, 3))
        wrap(seed, &nest.loops[pick(seed, DEPTH)].start);
    return nest;
}

typedef struct Writer {
    const Nest *nest;
    IrBuilder at;
    IrRef atoms[ATOM_COUNT], accesses[2];
} Writer;

static IrRef number(const Writer *writer, int64_t value)
{
    return ir_constant(writer->at.function, IR_I32, value);
}

/* A select gives `value < operand ? value + operand : value`. */
static IrRef write_wrapper(Writer *writer, IrOp op, IrRef value, IrRef operand)
{
    if (op != IR_SELECT)
        return ir_binary(&writer->at, op, value, operand);
    IrRef is_below = ir_binary(&writer->at, IR_SLT, value, operand);
    return ir_select(&writer->at, is_below, ir_binary(&writer->at, IR_ADD, value, operand), value);
}

static IrRef write_expression(Writer *writer, Expression expression)
{
    IrRef sum = number(writer, 0);
    for (int at = 0; at < TERMS; at++) {
        IrRef term = ir_binary(&writer->at, IR_MUL, writer->atoms[expression.terms[at].atom],
                               writer->atoms[expression.terms[at].scale]);
        term =
            ir_binary(&writer->at, IR_MUL, term, number(writer, expression.terms[at].coefficient));
        sum = ir_binary(&writer->at, IR_ADD, sum, term);
        if (at + 1 == expression.wrapped)
            sum = write_wrapper(writer, expression.op, sum, number(writer, expression.operand));
    }
    return sum;
}

static IrRef write_access(Writer *writer, const Access *access)
{
    IrFunction *function = writer->at.function;
    IrBlockRef body = ir_add_block(function), join = ir_add_block(function);
    IrRef sides[] = {write_expression(writer, access->left),
                     write_expression(writer, access->right)};
    if (access->test == IR_CONSTANT)
        ir_jump(&writer->at, body);
    else
        ir_branch(&writer->at, ir_insert(&writer->at, access->test, IR_BOOL, 0, 2, sides), body,
                  join);
    writer->at.block = body;
    IrRef pointer = ir_element(&writer->at, ir_parameter(function, BUFFER),
                               write_expression(writer, access->index), access->stride_bytes);
    IrRef store = ir_insert(&writer->at, IR_STORE, IR_VOID, 1, 2,
                            (IrRef[]){pointer, ir_constant(function, access->type, 1)});
    ir_jump(&writer->at, join);
    writer->at.block = join;
    return store;
}

/* `for (v = start; v < end; v += step)`, or with the order reversed if it counts down. */
static void write_level(Writer *writer, int depth)
{
    for (int which = 0; which < 2; which++)
        if (writer->nest->accesses[which].depth == depth)
            writer->accesses[which] = write_access(writer, &writer->nest->accesses[which]);
    if (depth == DEPTH)
        return;
    const Loop *own = &writer->nest->loops[depth];
    IrFunction *function = writer->at.function;
    IrRef start = write_expression(writer, own->start), end = write_expression(writer, own->end);
    IrCountedLoop loop =
        ir_begin_loop(&writer->at, start, own->is_inclusive ? IR_SLE : IR_SLT, end);
    IrRef *sides =
        ir_value(function, ir_operand(function, ir_block(function, loop.header)->last, 0))
            ->operands;
    sides[own->step < 0] = loop.index;
    sides[own->step > 0] = end;
    IrRef running = ir_phi(function, loop.header, IR_I32);
    ir_feed_phi(function, running, writer->atoms[RUNNING]);
    writer->atoms[J + depth] = loop.index;
    writer->atoms[RUNNING] = running;
    write_level(writer, depth + 1);
    IrRef next = ir_binary(&writer->at, IR_ADD, running, write_expression(writer, own->advance));
    ir_end_loop(&writer->at, loop, number(writer, own->step));
    ir_feed_phi(function, running, next);
}

static Writer write_nest(const Nest *nest)
{
    Diag diag = {0};
    IrModule *module = ir_module_create("nest", IR_I32, &diag);
    LIST_PUSH(&module->arena, module->parameters, (IrParameter){IR_PARAMETER_BUFFER, IR_VOID, "a"});
    LIST_PUSH(&module->arena, module->parameters, (IrParameter){IR_PARAMETER_SCALAR, IR_I32, "n"});
    LIST_PUSH(&module->arena, module->parameters, (IrParameter){IR_PARAMETER_SCALAR, IR_I32, "m"});
    IrFunction *function = ir_add_function(module, "kernel");
    Writer writer = {nest, {function, IR_ENTRY_BLOCK}};
    IrRef *atoms = writer.atoms;
    atoms[ONE] = number(&writer, 1);
    atoms[N] = ir_parameter(function, SCALAR_N);
    atoms[M] = ir_parameter(function, SCALAR_M);
    atoms[I] = atoms[RUNNING] = ir_blockless(function, IR_ITERATION, IR_I32, 0);
    bool shifts = nest->divides_by_shift;
    atoms[ROW] = ir_binary(&writer.at, shifts ? IR_ASHR : IR_SDIV, atoms[I],
                           shifts ? number(&writer, 2) : atoms[N]);
    atoms[COLUMN] =
        ir_binary(&writer.at, shifts ? IR_AND : IR_SREM, atoms[I], shifts ? atoms[M] : atoms[N]);
    write_level(&writer, 0);
    ir_emit(&writer.at, IR_RETURN, IR_VOID, 0, 0, NULL);
    cr_assert(ir_verify(module, false, &diag), "%s", diag.message);
    return writer;
}

typedef struct Event {
    int64_t byte, counters[DEPTH + 1]; /* the parallel iteration first */
} Event;

typedef struct Run {
    const Nest *nest;
    int32_t atoms[ATOM_COUNT];
    Event now, events[2][EVENT_LIMIT];
    int counts[2];
    bool is_too_long;
} Run;

static int32_t compute_wrapper(IrOp op, int32_t value, int32_t operand)
{
    switch (op) {
    case IR_SREM:
        return value % operand;
    case IR_UREM:
        return (int32_t)((uint32_t)value % (uint32_t)operand);
    case IR_SDIV:
        return value / operand;
    case IR_ASHR:
        return value >> operand;
    case IR_AND:
        return value & operand;
    case IR_SMIN:
        return value < operand ? value : operand;
    case IR_SMAX:
        return value > operand ? value : operand;
    default:
        return value < operand ? value + operand : value;
    }
}

static int32_t compute(const Run *run, Expression expression)
{
    uint32_t sum = 0;
    for (int at = 0; at < TERMS; at++) {
        sum += (uint32_t)expression.terms[at].coefficient *
               (uint32_t)run->atoms[expression.terms[at].atom] *
               (uint32_t)run->atoms[expression.terms[at].scale];
        if (at + 1 == expression.wrapped)
            sum = (uint32_t)compute_wrapper(expression.op, (int32_t)sum, expression.operand);
    }
    return (int32_t)sum;
}

static bool holds(IrOp test, int32_t left, int32_t right)
{
    const bool answers[IR_OP_COUNT] = {
        [IR_CONSTANT] = true,     [IR_SLT] = left < right,
        [IR_SLE] = left <= right, [IR_EQ] = left == right,
        [IR_NE] = left != right,  [IR_ULT] = (uint32_t)left < (uint32_t)right};
    return answers[test];
}

static void run_level(Run *run, int depth)
{
    for (int which = 0; which < 2; which++) {
        const Access *access = &run->nest->accesses[which];
        if (access->depth != depth ||
            !holds(access->test, compute(run, access->left), compute(run, access->right)))
            continue;
        run->now.byte = (int64_t)compute(run, access->index) * access->stride_bytes;
        run->is_too_long |= run->counts[which] == EVENT_LIMIT;
        if (!run->is_too_long)
            run->events[which][run->counts[which]++] = run->now;
    }
    if (depth == DEPTH)
        return;
    const Loop *loop = &run->nest->loops[depth];
    int32_t end = compute(run, loop->end), running = run->atoms[RUNNING];
    int32_t *index = &run->atoms[J + depth];
    IrOp test = loop->is_inclusive ? IR_SLE : IR_SLT;
    *index = compute(run, loop->start);
    for (int count = 0; !run->is_too_long &&
                        (loop->step > 0 ? holds(test, *index, end) : holds(test, end, *index));
         count++) {
        run->is_too_long |= count == TRIP_LIMIT;
        run->now.counters[depth + 1] = count;
        run->atoms[RUNNING] = running;
        run_level(run, depth + 1);
        running = (int32_t)((uint32_t)running + (uint32_t)compute(run, loop->advance));
        *index = (int32_t)((uint32_t)*index + (uint32_t)loop->step);
    }
}

static void run_nest(Run *run, int32_t first, int32_t last)
{
    int32_t *atoms = run->atoms;
    for (int64_t i = first; i <= last; i++) {
        atoms[I] = atoms[RUNNING] = (int32_t)i;
        atoms[ROW] = run->nest->divides_by_shift ? atoms[I] >> 2 : atoms[I] / atoms[N];
        atoms[COLUMN] = run->nest->divides_by_shift ? atoms[I] & atoms[M] : atoms[I] % atoms[N];
        run->now.counters[0] = i;
        run_level(run, 0);
    }
}

typedef struct Truth {
    bool meet, has_other_distance, has_witness, has_other_pivot;
    bool leaves_buffer; /* then a meeting is not promised */
} Truth;

enum { BUFFER_BYTES = 1 << 20 };

static bool is_among(IrProgression set, int64_t iteration)
{
    int64_t offset = iteration - set.first;
    return offset >= 0 && offset % set.step == 0 && offset / set.step < set.count;
}

static Truth compare_all(const Run *run, int second, int level, IrMeeting claim)
{
    Truth truth = {0};
    for (int a = 0; a < run->counts[0]; a++)
        for (int b = 0; b < run->counts[second]; b++) {
            const Event *one = &run->events[0][a], *other = &run->events[second][b];
            truth.leaves_buffer |=
                llabs(one->byte) > BUFFER_BYTES || llabs(other->byte) > BUFFER_BYTES;
            int common = 0;
            while (common <= level && one->counters[common] == other->counters[common])
                common++;
            if (common != level ||
                one->byte >= other->byte + run->nest->accesses[second].stride_bytes ||
                other->byte >= one->byte + run->nest->accesses[0].stride_bytes)
                continue;
            truth.meet = true;
            truth.has_other_pivot |=
                claim.pivots.count && !is_among(claim.pivots, one->counters[0]);
            truth.has_other_distance |=
                other->counters[level] - one->counters[level] != claim.distance;
            truth.has_witness |= one->counters[0] == claim.iterations[0] &&
                                 other->counters[0] == claim.iterations[1];
        }
    return truth;
}

typedef struct Tally {
    unsigned apart, proved_apart, proved_when_compiling, met, proved_met, distances, pivots;
} Tally;

static uint32_t position_of(const IrReferences *references, IrRef access)
{
    uint32_t position = 0;
    while (references->list.items[position].access != access)
        position++;
    return position;
}

/* What the analysis got wrong, or NULL. */
static const char *judge(const IrGuard *guard, IrQuestion question, const Run *run, int level,
                         Tally *tally)
{
    IrMeeting meeting = ir_guard_test(guard, question, NULL);
    IrDependence dependence = ir_dependence(ir_guard_references(guard), question);
    Truth truth = compare_all(run, question.first != question.second, level, meeting);
    tally->apart += !truth.meet;
    tally->proved_apart += meeting.kind == IR_NEVER_MEET;
    tally->proved_when_compiling += dependence.kind == IR_INDEPENDENT;
    tally->met += truth.meet;
    tally->proved_met += meeting.kind == IR_SURELY_MEET;
    tally->distances += meeting.kind == IR_SURELY_MEET && meeting.distance;
    tally->pivots += meeting.pivots.count > 1;
    if (truth.has_other_pivot && !truth.leaves_buffer)
        return "a pivot was missed";
    if (truth.meet && (meeting.kind == IR_NEVER_MEET || dependence.kind == IR_INDEPENDENT))
        return "a meeting was missed";
    if (meeting.kind != IR_SURELY_MEET || truth.leaves_buffer)
        return NULL;
    if (!truth.has_witness)
        return "a meeting was made up";
    return meeting.distance && truth.has_other_distance ? "the distance is wrong" : NULL;
}

static void try_launch(const Writer *writer, IrGuard *guard, const IrNest *analysed,
                       unsigned short *seed, Tally *tally)
{
    static Run run;
    const Access *accesses = writer->nest->accesses;
    int32_t first = pick(seed, 3) ? 0 : pick(seed, 9) - 2;
    first = pick(seed, 30) ? first : INT32_MAX - 12;
    int32_t last = first + pick(seed, 12), n = 1 + pick(seed, 6), m = pick(seed, 9) - 1;
    run = (Run){writer->nest, {1, n, m}};
    run_nest(&run, first, last);
    ir_guard_evaluate(guard, (IrInterval[PARAMETER_COUNT]){{0, BUFFER_BYTES}, {n, n}, {m, m}},
                      first, last);
    const IrReferences *references = ir_guard_references(guard);
    for (int second = 0; second < 2 && !run.is_too_long; second++)
        for (int level = 0; level <= accesses[0].depth && level <= accesses[second].depth;
             level++) {
            IrQuestion question = {position_of(references, writer->accesses[0]),
                                   position_of(references, writer->accesses[second]),
                                   level ? ir_counter(analysed, (uint32_t)level) : IR_NONE,
                                   .seeks_pivots = !level};
            const char *error = judge(guard, question, &run, level, tally);
            if (error)
                cr_assert_fail("%s: accesses %u and %u in loop %d, %d..%d, n %d, m %d\n%s", error,
                               question.first, question.second, level, first, last, n, m,
                               ir_print(analysed->function->module, &(Diag){0}));
        }
}

static Tally try_nests(Nest (*draw)(unsigned short *seed))
{
    unsigned short seed[3] = {3, 5, 8};
    Tally tally = {0};
    for (int count = 0; count < NESTS; count++) {
        Nest nest = draw(seed);
        Writer writer = write_nest(&nest);
        IrModule *module = writer.at.function->module;
        IrNest analysed = ir_nest(writer.at.function, NULL, &module->arena);
        IrGuard *guard = ir_guard_create(module, false, &(Diag){0});
        for (int launch = 0; launch < LAUNCHES; launch++)
            try_launch(&writer, guard, &analysed, seed, &tally);
        ir_guard_destroy(guard);
        ir_module_destroy(module);
    }
    return tally;
}

Test(dependence, agrees_with_brute_force)
{
    Tally tally = try_nests(draw_nest);
    /* An analysis that always doubts would pass the above. */
    cr_expect_gt(tally.proved_apart, tally.apart * 97 / 100);
    cr_expect_gt(tally.proved_met, tally.met * 85 / 100);
    cr_expect_gt(tally.proved_when_compiling, tally.apart / 10);
    cr_expect_gt(tally.distances, tally.met / 25);
    cr_expect_gt(tally.pivots, tally.met / 100);
}

Test(dependence, agrees_with_brute_force_on_divisions_masks_and_selects)
{
    Tally tally = try_nests(draw_derived_nest);
    cr_expect_gt(tally.proved_apart, tally.apart * 95 / 100);
    cr_expect_gt(tally.proved_met, tally.met * 75 / 100);
}
