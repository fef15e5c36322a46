#include "tests/unit/ir/guard/random.h"

#include "ir/build.h"
#include "ir/optimize.h"
#include "tests/unit/op_classes.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { VARIABLES = 4, LABEL_LIMIT = 16 };

typedef struct Maker {
    unsigned short *seed;
    IrModule *module;
    IrBuilder at;
    IrRef variables[VARIABLES]; /* slots */
    IrRef buffer;               /* a slot with a pointer */
    IrRef index;                /* the iteration, or a helper's argument */
    IrBlockRef labels[LABEL_LIMIT];
    uint32_t label_count;
    int statements_left;
    Diag diag;
} Maker;

static uint32_t pick(const Maker *maker, uint32_t count)
{
    return (uint32_t)nrand48(maker->seed) % count;
}

static IrRef number(const Maker *maker, int64_t value)
{
    return ir_constant(maker->at.function, IR_I32, value);
}

static IrRef parameter(const Maker *maker, uint32_t index)
{
    return ir_parameter(maker->at.function, index);
}

static void check(Maker *maker, IrRef condition)
{
    IrModule *module = maker->module;
    if (module->faults.count < RANDOM_FAULT_LIMIT)
        LIST_PUSH(&module->arena, module->faults, (IrFault){"Fault", NULL, "fault"});
    ir_check(&maker->at, condition, module->faults.count - 1, IR_NONE, IR_NONE);
}

static IrRef address(Maker *maker, IrRef index)
{
    check(maker, ir_binary(&maker->at, IR_ULT, index, parameter(maker, LENGTH)));
    IrRef buffer = pick(maker, 4) ? parameter(maker, pick(maker, 4) ? B : A)
                                  : ir_load(&maker->at, IR_POINTER, maker->buffer, 8);
    return ir_element(&maker->at, buffer, index, 4);
}

static IrRef leaf(Maker *maker)
{
    static const int64_t rare[] = {INT32_MAX, INT32_MIN, INT32_MAX - 1, 1 << 30, -1, 255};
    switch (pick(maker, 12)) {
    case 0:
    case 1:
        return maker->index;
    case 2:
    case 3:
        return parameter(maker, LENGTH + pick(maker, 3));
    case 4:
    case 5:
        return number(maker, pick(maker, 8) ? pick(maker, 5) : rare[pick(maker, 6)]);
    case 6:
        return ir_emit(&maker->at, IR_LOOKUP, IR_I32, 0, 2,
                       (IrRef[]){parameter(maker, TABLE), number(maker, pick(maker, 2))});
    default:
        return ir_load(&maker->at, IR_I32, maker->variables[pick(maker, VARIABLES)], 4);
    }
}

static IrRef condition(Maker *maker, unsigned depth);

/* With what a division or a shift needs of its second operand. */
static IrRef operate(Maker *maker, IrOp op, IrRef left, IrRef right)
{
    IrBuilder *at = &maker->at;
    if (ir_op_has(op, IR_DIVISION))
        check(maker, pick(maker, 4) ? ir_binary(at, IR_SLT, number(maker, 0), right)
                                    : ir_binary(at, IR_SLT, right, number(maker, -1)));
    if (ir_op_has(op, IR_SHIFT))
        right = ir_binary(at, IR_AND, right, number(maker, 31));
    return ir_binary(at, op, left, right);
}

static IrRef maybe_scaled(Maker *maker, IrRef term)
{
    return pick(maker, 2) ? term
                          : operate(maker, pick(maker, 4) ? IR_MUL : IR_SHL, term, leaf(maker));
}

/* A number beside its own parts, as in `2 * i - i % n`. */
static IrRef sum_of_parts(Maker *maker, IrRef whole)
{
    static const IrOp cuts[] = {IR_SDIV, IR_SREM, IR_UDIV, IR_UREM,
                                IR_AND,  IR_LSHR, IR_ASHR, IR_ADD};
    IrRef sum = maybe_scaled(maker, whole);
    for (uint32_t count = 1 + pick(maker, 2); count; count--) {
        IrOp cut = cuts[pick(maker, sizeof cuts / sizeof *cuts)];
        IrRef part = maybe_scaled(maker, operate(maker, cut, whole, leaf(maker)));
        sum = ir_binary(&maker->at, pick(maker, 3) ? IR_SUB : IR_ADD, sum, part);
    }
    return sum;
}

static IrRef expression(Maker *maker, unsigned depth)
{
    static const IrOp ops[] = {IR_ADD,  IR_ADD,  IR_SUB,  IR_MUL,  IR_AND,  IR_OR,
                               IR_XOR,  IR_SMIN, IR_SMAX, IR_UMIN, IR_SDIV, IR_SREM,
                               IR_UDIV, IR_UREM, IR_SHL,  IR_LSHR, IR_ASHR};
    IrBuilder *at = &maker->at;
    if (depth == 0 || pick(maker, 3) == 0)
        return leaf(maker);
    IrRef left = expression(maker, depth - 1);
    uint32_t kind = pick(maker, 13);
    if (kind == 12)
        return sum_of_parts(maker, left);
    if (kind == 0)
        return ir_load(at, IR_I32, address(maker, left), 4);
    if (kind == 1)
        return ir_resize(at, ir_resize(at, left, IR_I8, true), IR_I32, pick(maker, 2));
    if (kind < 6)
        return ir_binary(at, IR_ADD, left, number(maker, (int64_t)pick(maker, 5) - 2));
    IrRef right = expression(maker, depth - 1);
    if (kind == 6)
        return ir_select(at, condition(maker, depth - 1), left, right);
    return operate(maker, ops[pick(maker, sizeof ops / sizeof *ops)], left, right);
}

static IrRef comparison(Maker *maker, IrRef left, IrRef right)
{
    IrOp op = pick(maker, 2) ? IR_SLT : CHOOSE_OP(pick, maker, IR_COMPARISON | IR_INTEGER_OP, 0);
    return pick(maker, 4) ? ir_binary(&maker->at, op, left, right)
                          : ir_binary(&maker->at, op, right, left);
}

static IrRef condition(Maker *maker, unsigned depth)
{
    if (depth && pick(maker, 4) == 0) {
        IrRef first = condition(maker, depth - 1);
        IrRef joined = ir_binary(&maker->at, CHOOSE_OP(pick, maker, IR_BITWISE, 0), first,
                                 condition(maker, 0));
        return pick(maker, 2) ? joined : ir_not(&maker->at, joined);
    }
    IrRef left = expression(maker, depth);
    return comparison(maker, left, expression(maker, depth));
}

static void enter(Maker *maker, IrBlockRef block)
{
    maker->at.block = block;
    if (maker->label_count < LABEL_LIMIT)
        maker->labels[maker->label_count++] = block;
}

static void statements(Maker *maker, unsigned depth);

/* Each arm may leave a flag, as a Debug build does for `a && b`. */
static void if_else(Maker *maker, IrRef test, unsigned depth)
{
    IrFunction *function = maker->at.function;
    IrBlockRef arms[] = {ir_add_block(function), ir_add_block(function)};
    IrBlockRef after = ir_add_block(function);
    IrRef flag = pick(maker, 3) ? IR_NONE : maker->variables[0];
    ir_branch(&maker->at, test, arms[0], arms[1]);
    for (unsigned i = 0; i < 2; i++) {
        enter(maker, arms[i]);
        statements(maker, depth);
        if (flag)
            ir_store(&maker->at, flag,
                     i ? number(maker, 0)
                       : ir_unary(&maker->at, IR_ZEXT, IR_I32, condition(maker, 1)),
                     4);
        ir_jump(&maker->at, after);
    }
    enter(maker, after);
    if (flag && depth)
        if_else(
            maker,
            ir_binary(&maker->at, IR_NE, ir_load(&maker->at, IR_I32, flag, 4), number(maker, 0)),
            depth - 1);
}

static void add_to(Maker *maker, IrRef variable, IrRef step)
{
    IrRef old = ir_load(&maker->at, IR_I32, variable, 4);
    ir_store(&maker->at, variable, ir_binary(&maker->at, IR_ADD, old, step), 4);
}

/* Doubles the variable and gives it a new low bit, or something worse. */
static void shift_into(Maker *maker, IrRef variable)
{
    IrBuilder *at = &maker->at;
    IrRef old = ir_load(at, IR_I32, variable, 4);
    IrRef doubled = pick(maker, 2) ? ir_binary(at, IR_SHL, old, number(maker, 1))
                                   : ir_binary(at, IR_MUL, old, number(maker, 2));
    IrRef bits = leaf(maker);
    if (pick(maker, 2))
        bits = ir_binary(at, IR_AND, bits, number(maker, 1));
    ir_store(at, variable, ir_binary(at, pick(maker, 2) ? IR_OR : IR_ADD, doubled, bits), 4);
}

static void loop(Maker *maker, unsigned depth)
{
    IrBuilder *at = &maker->at;
    IrRef counter = maker->variables[pick(maker, VARIABLES)];
    IrBlockRef head = ir_add_block(at->function);
    IrBlockRef body = ir_add_block(at->function);
    IrBlockRef after = ir_add_block(at->function);
    ir_store(at, counter, pick(maker, 2) ? number(maker, 0) : expression(maker, 1), 4);
    ir_jump(at, pick(maker, 4) ? head : body);
    enter(maker, head);
    IrRef bound = expression(maker, 1);
    ir_branch(at, comparison(maker, ir_load(at, IR_I32, counter, 4), bound), body, after);
    enter(maker, body);
    statements(maker, depth);
    add_to(maker, counter, number(maker, pick(maker, 2) ? 1 : (int64_t)pick(maker, 7) - 3));
    if (pick(maker, 2))
        add_to(maker, maker->variables[pick(maker, VARIABLES)], leaf(maker));
    if (pick(maker, 3) == 0)
        shift_into(maker, maker->variables[pick(maker, VARIABLES)]);
    ir_jump(at, head);
    enter(maker, after);
}

/* To any earlier block, so that some cycles have several entries. */
static void go_to(Maker *maker)
{
    IrBlockRef next = ir_add_block(maker->at.function);
    IrRef test = condition(maker, 1);
    ir_branch(&maker->at, test, maker->labels[pick(maker, maker->label_count)], next);
    enter(maker, next);
}

static void statement(Maker *maker, unsigned depth)
{
    IrBuilder *at = &maker->at;
    uint32_t kind = pick(maker, 16);
    if (kind < 3 && depth) {
        if_else(maker, condition(maker, 1), depth - 1);
    } else if (kind < 6 && depth) {
        loop(maker, depth - 1);
    } else if (kind == 6 && maker->label_count) {
        go_to(maker);
    } else if (kind == 7) {
        ir_store(at, maker->buffer, parameter(maker, pick(maker, 2)), 8);
    } else if (kind == 8 && at->function == maker->module->functions.items[0] &&
               maker->module->functions.count > 1) {
        IrRef arguments[] = {ir_load(at, IR_POINTER, maker->buffer, 8), IR_NONE};
        arguments[1] = expression(maker, 1);
        ir_emit(at, IR_CALL, IR_VOID, 1, 2, arguments);
    } else if (kind == 9) {
        IrRef step = leaf(maker);
        add_to(maker, maker->variables[pick(maker, VARIABLES)], step);
    } else if (kind < 11) {
        IrRef value = expression(maker, 2);
        ir_store(at, maker->variables[pick(maker, VARIABLES)], value, 4);
    } else if (kind < 13) {
        IrRef index = expression(maker, 1);
        check(maker, ir_binary(at, IR_ULT, index, leaf(maker)));
    } else {
        IrRef index = pick(maker, 3) ? expression(maker, 2) : maker->index;
        ir_store(at, address(maker, index), number(maker, 1), 4);
    }
}

static void statements(Maker *maker, unsigned depth)
{
    for (uint32_t count = 1 + pick(maker, 3); count && maker->statements_left-- > 0; count--)
        statement(maker, depth);
}

static void fill(Maker *maker, IrFunction *function, IrRef buffer, IrRef index)
{
    maker->at = (IrBuilder){function, IR_ENTRY_BLOCK};
    maker->index = index;
    maker->label_count = 0;
    maker->statements_left = 1 + (int)pick(maker, 14);
    maker->buffer = ir_slot(function, 8);
    ir_store(&maker->at, maker->buffer, buffer, 8);
    for (unsigned i = 0; i < VARIABLES; i++) {
        maker->variables[i] = ir_slot(function, 4);
        ir_store(&maker->at, maker->variables[i], i ? number(maker, i - 1) : index, 4);
    }
    while (maker->statements_left > 0)
        statements(maker, 3);
    ir_emit(&maker->at, IR_RETURN, IR_VOID, 0, 0, NULL);
}

static bool make(void *state)
{
    Maker *maker = state;
    IrModule *module = maker->module;
    for (uint32_t i = 0; i <= TABLE; i++) {
        IrParameterKind kind = i == TABLE ? IR_PARAMETER_TABLE : IR_PARAMETER_SCALAR;
        LIST_PUSH(&module->arena, module->parameters,
                  i <= B ? (IrParameter){IR_PARAMETER_BUFFER, IR_VOID, "buffer"}
                         : (IrParameter){kind, IR_I32, "number"});
    }
    IrFunction *kernel = ir_add_function(module, "kernel");
    if (pick(maker, 4) == 0) {
        IrFunction *helper = ir_add_function(module, "helper");
        LIST_PUSH(&module->arena, helper->arguments, IR_POINTER);
        LIST_PUSH(&module->arena, helper->arguments, IR_I32);
        IrRef buffer = ir_blockless(helper, IR_ARGUMENT, IR_POINTER, 0);
        fill(maker, helper, buffer, ir_blockless(helper, IR_ARGUMENT, IR_I32, 1));
    }
    IrRef buffer = ir_parameter(kernel, A);
    fill(maker, kernel, buffer, ir_blockless(kernel, IR_ITERATION, IR_I32, 0));
    return true;
}

IrModule *random_kernel(unsigned short *seed)
{
    Maker maker = {0};
    Diag *diag = &maker.diag;
    maker.seed = seed;
    maker.module = ir_module_create("random", IR_I32, diag);
    if (!maker.module || !arena_protect(make, &maker, diag) || !ir_optimize(maker.module, diag) ||
        !ir_verify(maker.module, true, diag))
        cr_assert_fail("%s", diag->message);
    return maker.module;
}
