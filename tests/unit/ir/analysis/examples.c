/* The loops that people write, and what the analysis must see in each. */
#include "ir/analysis/trip_count.h"
#include "tests/unit/ir/guard/judge.h"

#include <criterion/criterion.h>

/* clang-format off */

#define AT(name, index) "%" #name "_at:ptr = element[4] $b, " index "\n"
#define GET(name, index) AT(name, index) "%" #name ":i32 = load[4] %" #name "_at\n"
#define SET(name, index) AT(name, index) "store[4] %" #name "_at, 1:i32\n"
#define IF(test, body) "%c:bool = " test "\nbranch %c, then, end\nthen:\n" body "jump end\nend:\n"
#define EACH(start, end, body) FOR(x, "entry", start, "slt %x, " end) body NEXT(x, "add %x, 1:i32")
#define ROW_MAJOR(row, column) "%row:i32 = mul " row ", $m\n%k:i32 = add %row, " column "\n"
#define PLANE "%x:i32 = srem iteration, $n\n%y:i32 = sdiv iteration, $n\n"
#define VOLUME "%x:i32 = srem iteration, $n\n%q:i32 = sdiv iteration, $n\n%y:i32 = srem %q, 5:i32\n" \
               "%z:i32 = sdiv %q, 5:i32\n%zh:i32 = mul %z, 6:i32\n%r:i32 = add %zh, %y\n"
#define JAGGED(row, index) "%o:i64 = lookup $offsets, " row "\n%base:ptr = element[1] $rows, %o\n" \
                           "%at:ptr = element[4] %base, " index "\nstore[4] %at, 1:i32\n"

enum { MANY = 1000000, BIG = 1 << 29 };

typedef struct Example {
    const char *body; /* the question is about its last access, and the one before if it has one */
    Launch launch;
    IrDependenceKind when_compiling;
    IrMeetingKind at_launch;
    int64_t distance;
} Example;

static const Example parallel[] = {
    {GET(v, "iteration") SET(w, "iteration"), {0, MANY, BIG}, IR_INDEPENDENT, IR_NEVER_MEET},
    {"%k:i32 = add iteration, 1:i32\n" GET(v, "iteration") SET(w, "%k"),
     {0, MANY, BIG}, IR_DEPENDENT, IR_SURELY_MEET, -1},
    {"%k:i32 = add iteration, $n\n" GET(v, "%k") SET(w, "iteration"),
     {0, MANY - 1, BIG, MANY}, IR_DECIDED_AT_LAUNCH, IR_NEVER_MEET},
    {"%k:i32 = add iteration, $n\n" GET(v, "%k") SET(w, "iteration"),
     {0, MANY, BIG, MANY}, IR_DECIDED_AT_LAUNCH, IR_SURELY_MEET, MANY},
    {"%e:i32 = mul iteration, 2:i32\n%o:i32 = add %e, 1:i32\n" GET(v, "%o") SET(w, "%e"),
     {0, MANY, BIG}, IR_INDEPENDENT, IR_NEVER_MEET},
    {IF("eq iteration, 0:i32", SET(w, "0:i32")), {0, MANY, BIG}, IR_INDEPENDENT, IR_NEVER_MEET},
    {"%odd:i32 = srem iteration, 2:i32\n%k:i32 = add iteration, 1:i32\n"
     IF("eq %odd, 0:i32", GET(v, "%k") SET(w, "iteration")), {0, MANY, BIG}, IR_DEPENDENT, IR_NEVER_MEET},
    {"%u:i32 = lookup $table, iteration\n" IF("eq %u, 1:i32", SET(w, "0:i32")),
     {0, MANY, BIG, .table = {0, 9}}, IR_DEPENDENT, IR_MEET_IF_RUN},
    {"%u:i32 = lookup $table, iteration\n" SET(w, "%u"),
     {0, MANY, BIG, .table = {0, 9}}, IR_DECIDED_AT_LAUNCH, IR_MAY_MEET},
    {"%k:i32 = ashr iteration, 5:i32\n" SET(w, "%k"), {0, MANY, BIG}, IR_DECIDED_AT_LAUNCH, IR_SURELY_MEET},
    {EACH("0:i32", "$n", ROW_MAJOR("iteration", "%x") SET(w, "%k")),
     {0, 9999, BIG, 5000, 5000}, IR_DECIDED_AT_LAUNCH, IR_NEVER_MEET},
    {EACH("0:i32", "$n", ROW_MAJOR("iteration", "%x") SET(w, "%k")),
     {0, 9999, BIG, 5001, 5000}, IR_DECIDED_AT_LAUNCH, IR_SURELY_MEET},
    /* By columns, and by chunks of which the last is cut short. */
    {EACH("0:i32", "$n", ROW_MAJOR("%x", "iteration") SET(w, "%k")),
     {0, 4999, BIG, 9999, 5000}, IR_DECIDED_AT_LAUNCH, IR_NEVER_MEET},
    {"%from:i32 = mul iteration, $m\n%full:i32 = add %from, $m\n%to:i32 = smin %full, $n\n"
     EACH("%from", "%to", SET(w, "%x")), {0, 999, BIG, MANY - 5, 1000}, IR_DECIDED_AT_LAUNCH, IR_NEVER_MEET},
    /* A step of LU, below the pivot row $n. */
    {"%first:i32 = add $n, 1:i32\n%pivot:i32 = mul $n, $m\n"
     EACH("%first", "$m", ROW_MAJOR("iteration", "%x") "%p:i32 = add %pivot, %x\n" GET(v, "%p") SET(w, "%k")),
     {8, 999, BIG, 7, 1000}, IR_DECIDED_AT_LAUNCH, IR_NEVER_MEET},
    /* A step of Floyd-Warshall, in which the pivot row is read by all and written by one. */
    {"%pivot:i32 = mul $n, $m\n"
     EACH("0:i32", "$m", ROW_MAJOR("iteration", "%x") "%p:i32 = add %pivot, %x\n" GET(v, "%p") SET(w, "%k")),
     {0, 999, BIG, 7, 1000}, IR_DECIDED_AT_LAUNCH, IR_SURELY_MEET},
    {PLANE ROW_MAJOR("%y", "%x") SET(w, "%k"), {0, MANY, BIG, 999, 1024}, IR_DECIDED_AT_LAUNCH, IR_NEVER_MEET},
    {PLANE ROW_MAJOR("%x", "%y") SET(w, "%k"), {0, MANY - 1, BIG, 1000, 1000}, IR_DECIDED_AT_LAUNCH, IR_NEVER_MEET},
    {VOLUME ROW_MAJOR("%r", "%x") SET(w, "%k"), {0, MANY, BIG, 999, 1024}, IR_DECIDED_AT_LAUNCH, IR_NEVER_MEET},
    {"%y:i32 = ashr iteration, $n\n%x:i32 = and iteration, 1023:i32\n" ROW_MAJOR("%y", "%x") SET(w, "%k"),
     {0, MANY, BIG, 10, 1030}, IR_DECIDED_AT_LAUNCH, IR_NEVER_MEET},
    /* A butterfly. */
    {"%r:i32 = srem iteration, $n\n%d:i32 = mul iteration, 2:i32\n%low:i32 = sub %d, %r\n"
     "%high:i32 = add %low, $n\n" GET(v, "%high") SET(w, "%low"),
     {0, MANY, BIG, 4096}, IR_DECIDED_AT_LAUNCH, IR_NEVER_MEET},
    {"%u:i32 = lookup $table, iteration\n" EACH("0:i32", "%u", JAGGED("iteration", "%x")),
     {0, MANY, .table = {0, 99}}, IR_INDEPENDENT, IR_NEVER_MEET},
    {EACH("0:i32", "$n", JAGGED("%x", "iteration")), {0, MANY, 0, 99}, IR_INDEPENDENT, IR_NEVER_MEET},
    {EACH("0:i32", "$n", JAGGED("%x", "0:i32")), {0, MANY, 0, 99}, IR_DEPENDENT, IR_SURELY_MEET},
};

static const Example inner[] = {
    {EACH("0:i32", "$n", ROW_MAJOR("iteration", "%x") SET(w, "%k")),
     {0, 99, BIG, 5001, 7}, IR_INDEPENDENT, IR_NEVER_MEET},
    {EACH("0:i32", "$n", ROW_MAJOR("iteration", "%x") "%l:i32 = add %k, -3:i32\n" SET(w, "%k") GET(v, "%l")),
     {1, 99, BIG, 5000, 5000}, IR_DEPENDENT, IR_SURELY_MEET, 3},
    {EACH("0:i32", "$n", ROW_MAJOR("%x", "iteration") SET(w, "%k")),
     {0, 99, BIG, 5000, 100}, IR_DECIDED_AT_LAUNCH, IR_NEVER_MEET},
    {EACH("0:i32", "$n", SET(w, "iteration")), {0, 99, BIG, 2}, IR_DEPENDENT, IR_SURELY_MEET},
};

/* clang-format on */

static IrNest nest_of(const char *body)
{
    Arena text = {0};
    IrModule *module = module_of(arena_format(&text, "%sreturn", body));
    arena_release(&text);
    return ir_nest(module->functions.items[0], NULL, &module->arena);
}

static IrMeeting ask(const IrNest *nest, IrSymbol index, Launch launch, const int64_t *displacement,
                     IrDependence *dependence)
{
    IrGuard *guard = ir_guard_create(nest->function->module, false, &(Diag){0});
    uint32_t last = ir_guard_references(guard)->list.count - 1;
    IrQuestion question = {last ? last - 1 : last, last, index};
    evaluate(guard, launch);
    IrMeeting meeting = ir_guard_test(guard, question, displacement);
    *dependence = ir_dependence(ir_guard_references(guard), question);
    ir_guard_destroy(guard);
    return meeting;
}

static void expect_example(const Example *example, uint32_t loop)
{
    IrNest nest = nest_of(example->body);
    IrDependence dependence;
    IrMeeting meeting =
        ask(&nest, loop ? ir_counter(&nest, loop) : IR_NONE, example->launch, NULL, &dependence);
    cr_expect(dependence.kind == example->when_compiling && meeting.kind == example->at_launch &&
                  meeting.distance == example->distance,
              "%d, then %d at distance %ld:\n%s", dependence.kind, meeting.kind, meeting.distance,
              example->body);
    if (dependence.kind == IR_DEPENDENT && dependence.distance && meeting.kind)
        cr_expect_eq(dependence.distance, example->distance);
    ir_module_destroy(nest.function->module);
}

Test(dependence, of_the_parallel_loop)
{
    for (size_t at = 0; at < sizeof parallel / sizeof *parallel; at++)
        expect_example(&parallel[at], IR_PARALLEL_LOOP);
}

Test(dependence, of_an_inner_loop)
{
    for (size_t at = 0; at < sizeof inner / sizeof *inner; at++)
        expect_example(&inner[at], 1);
}

Test(dependence, of_one_dimension_of_a_grid)
{
    IrNest nest = nest_of(PLANE SET(w, "%y"));
    IrGrid grid = ir_grid(&nest);
    Launch launch = {0, MANY, BIG, 1000};
    IrDependence ignored;
    cr_assert_eq(grid.count, 2);
    cr_expect_eq(ask(&nest, grid.indices[0], launch, NULL, &ignored).kind, IR_NEVER_MEET);
    cr_expect_eq(ask(&nest, grid.indices[1], launch, NULL, &ignored).kind, IR_SURELY_MEET);
    ir_module_destroy(nest.function->module);
}

Test(dependence, of_buffers_that_overlap)
{
    IrNest nest = nest_of(READ(v, "iteration") WRITE(w, "iteration"));
    Launch launch = {0, 99, 100};
    IrDependence ignored;
    cr_expect_eq(ask(&nest, IR_NONE, launch, NULL, &ignored).kind, IR_NEVER_MEET);
    cr_expect_eq(ask(&nest, IR_NONE, launch, &(int64_t){0}, &ignored).kind, IR_NEVER_MEET);
    cr_expect_eq(ask(&nest, IR_NONE, launch, &(int64_t){400}, &ignored).kind, IR_NEVER_MEET);
    IrMeeting meeting = ask(&nest, IR_NONE, launch, &(int64_t){8}, &ignored);
    cr_expect(meeting.kind == IR_SURELY_MEET && meeting.distance == -2 &&
              meeting.iterations[0] == meeting.iterations[1] + 2);
    ir_module_destroy(nest.function->module);
}

Test(nest, a_volume_has_three_dimensions)
{
    IrNest nest = nest_of(VOLUME);
    IrGrid grid = ir_grid(&nest);
    const IrFunction *function = nest.function;
    cr_assert_eq(grid.count, 3);
    cr_expect_eq(ir_value(function, grid.indices[0])->op, IR_SDIV);
    cr_expect_eq(ir_operand(function, grid.indices[1], 0),
                 ir_operand(function, grid.indices[0], 0));
    cr_expect_eq(ir_operand(function, grid.indices[2], 0), nest.iteration);
    cr_expect_eq(ir_value(function, ir_part(&nest, grid.indices[1]).by)->immediate, 5);
    cr_expect_eq(ir_value(function, ir_part(&nest, grid.indices[2]).by)->op, IR_PARAMETER);
    ir_module_destroy(function->module);
}

/* Whether the form is `coefficient * parameter + constant`. */
static bool is_form(const IrNest *nest, IrForm form, int64_t coefficient, uint32_t parameter,
                    int64_t constant)
{
    IrRef symbol = ir_parameter(nest->function->module->functions.items[0], parameter);
    int64_t rest = 0;
    return ir_form_is_constant(
               ir_form_add(nest->arena, form, -coefficient, ir_form_of(nest, symbol)), &rest) &&
           rest == constant;
}

Test(nest, an_address_moves_by_a_symbolic_step_in_each_loop)
{
    IrNest nest =
        nest_of(FOR(x, "entry", "2:i32", "sle %x, $n") "%x3:i32 = mul %x, 3:i32\n" ROW_MAJOR(
            "iteration", "%x3") SET(w, "%k") NEXT(x, "add %x, 1:i32"));
    IrRef store = ir_references(&nest, nest.arena).list.items[0].access;
    IrAddress address = ir_address(&nest, ir_operand(nest.function, store, 0));
    cr_expect_eq(address.offset.bits, 34);
    cr_expect(is_form(&nest, ir_recurrence(&nest, address.offset, 1).step, 0, M, 12));
    cr_expect(is_form(&nest, ir_recurrence(&nest, address.offset, IR_PARALLEL_LOOP).step, 4, M, 0));
    cr_expect(is_form(&nest, ir_trip_count(&nest, 1), 1, N, -1));
    ir_module_destroy(nest.function->module);
}
