#include "tests/unit/ir/slot_kernel.h"

#include "ir/build.h"
#include "ir/text/text.h"
#include "tests/unit/op_classes.h"

#include <criterion/criterion.h>

enum { VARIABLES = 4, SLOT_BYTES = 16, BLOCK_LIMIT = 12, FUEL = 6, FAULTS = 3, RECENT = 8 };

typedef struct Generator {
    uint64_t state;
    IrFunction *function;
    IrBuilder builder;
    IrRef variables[VARIABLES], flags[VARIABLES];
    IrRef reference, outer_reference; /* slots that lead to a variable, and to `reference` */
    IrRef fuel;
    IrRef recent[RECENT]; /* values of the present block, so that some are used twice */
    uint32_t output_count;
} Generator;

uint64_t random_next(uint64_t *state)
{
    *state = (*state * UINT64_C(6364136223846793005)) + 1;
    uint64_t mixed = (*state ^ (*state >> 31)) * UINT64_C(0x9e3779b97f4a7c15);
    return mixed ^ (mixed >> 32);
}

int64_t random_edge_value(uint64_t *state)
{
    uint64_t bits = random_next(state);
    uint64_t nudge = ((bits >> 8) % 3) - 1;
    switch (bits % 4) {
    case 0:
        return (int64_t)random_next(state);
    case 1:
        return (int64_t)((UINT64_C(1) << ((8 << ((bits >> 16) % 4)) - 1) << (bits >> 63)) + nudge);
    default:
        return (int64_t)(nudge + (bits >> 63));
    }
}

static uint32_t below(Generator *generator, uint32_t bound)
{
    return (uint32_t)(random_next(&generator->state) % bound);
}

static IrRef constant(const Generator *generator, IrType type, int64_t bits)
{
    return ir_constant(generator->function, type, bits);
}

static IrRef raw(Generator *generator, IrOp op, IrType type, int64_t immediate, IrRef first,
                 IrRef second)
{
    return ir_insert(&generator->builder, op, type, immediate, second ? 2 : 1,
                     (IrRef[]){first, second});
}

static IrType any_integer(Generator *generator)
{
    return below(generator, 2) ? IR_I32 : (IrType)(IR_I8 + below(generator, 4));
}

static IrRef resize(Generator *generator, IrRef value, IrType type)
{
    IrType from = ir_type_of(generator->function, value);
    if (from == type)
        return value;
    IrOp widening = from != IR_BOOL && below(generator, 2) ? IR_SEXT : IR_ZEXT;
    return raw(generator, from > type ? IR_TRUNCATE : widening, type, 0, value, IR_NONE);
}

static IrRef reference_slot(Generator *generator)
{
    return below(generator, 2)
               ? generator->reference
               : ir_load(&generator->builder, IR_POINTER, generator->outer_reference, 8);
}

static IrRef any_storage(Generator *generator)
{
    uint32_t kind = below(generator, 10);
    if (kind == 0)
        return ir_parameter(generator->function, 0);
    if (kind == 1)
        return ir_load(&generator->builder, IR_POINTER, reference_slot(generator), 8);
    return generator->variables[below(generator, VARIABLES)];
}

/* Of at least eight bytes. */
static IrRef any_place(Generator *generator)
{
    IrRef storage = any_storage(generator);
    if (below(generator, 60) == 0) {
        IrRef index = raw(generator, IR_AND, IR_I64, 0, ir_parameter(generator->function, 1),
                          constant(generator, IR_I64, 1));
        return raw(generator, IR_ELEMENT, IR_POINTER, 8, storage, index);
    }
    return raw(generator, IR_OFFSET, IR_POINTER, below(generator, 4) ? 0 : below(generator, 9),
               storage, IR_NONE);
}

static IrRef integer(Generator *generator, IrType type, uint32_t depth);

static IrRef read_flag(Generator *generator)
{
    IrRef flag =
        ir_load(&generator->builder, IR_I8, generator->flags[below(generator, VARIABLES)], 1);
    return raw(generator, IR_NE, IR_BOOL, 0, raw(generator, IR_ZEXT, IR_I32, 0, flag, IR_NONE),
               constant(generator, IR_I32, 0));
}

static IrRef condition(Generator *generator, uint32_t depth)
{
    uint32_t kind = depth ? below(generator, 12) : 0;
    if (kind < 3)
        return read_flag(generator);
    if (kind == 3) {
        IrRef left = any_storage(generator);
        return raw(generator, IR_EQ, IR_BOOL, 0, left, any_storage(generator));
    }
    if (kind < 7) {
        static const IrOp logic[] = {IR_AND, IR_OR, IR_XOR, IR_EQ, IR_NE};
        IrRef left = condition(generator, depth - 1);
        IrRef right = below(generator, 2) ? condition(generator, depth - 1)
                                          : constant(generator, IR_BOOL, below(generator, 2));
        return raw(generator, logic[below(generator, 5)], IR_BOOL, 0, left, right);
    }
    IrType type = any_integer(generator);
    IrRef left = integer(generator, type, depth - 1);
    IrRef right = integer(generator, type, depth - 1);
    return raw(generator, CHOOSE_OP(below, generator, IR_COMPARISON | IR_INTEGER_OP, 0), IR_BOOL, 0,
               left, right);
}

static IrRef leaf(Generator *generator, IrType type)
{
    IrRef recent = generator->recent[below(generator, RECENT)];
    uint32_t kind = below(generator, 8);
    if (kind < 3)
        return constant(generator, type, random_edge_value(&generator->state));
    if (kind < 5)
        return resize(generator,
                      recent ? recent : ir_parameter(generator->function, 1 + below(generator, 2)),
                      type);
    if (kind == 5 && type >= IR_I32) {
        IrRef number =
            ir_load(&generator->builder, type == IR_I32 ? IR_F32 : IR_F64, any_place(generator), 1);
        return raw(generator, IR_BITCAST, type, 0, number, IR_NONE);
    }
    return ir_load(&generator->builder, type, any_place(generator), 1);
}

static IrRef arithmetic(Generator *generator, IrType type, uint32_t depth)
{
    IrOp op = CHOOSE_OP(below, generator, IR_INTEGER_OP, IR_COMPARISON);
    if (below(generator, 3) == 0)
        op = CHOOSE_OP(below, generator, IR_BITWISE, 0);
    IrRef left = integer(generator, type, depth - 1);
    if (ir_op_info[op].operand_count == 1)
        return raw(generator, op, type, 0, left, IR_NONE);
    IrRef right = integer(generator, type, below(generator, depth));
    bool divides = ir_op_has(op, IR_NOT_SPECULATABLE);
    if (divides || ir_op_has(op, IR_SHIFT))
        right =
            raw(generator, IR_AND, type, 0, right, constant(generator, type, ir_width(type) - 1));
    if (divides)
        right = raw(generator, IR_OR, type, 0, right, constant(generator, type, 1));
    return raw(generator, op, type, 0, left, right);
}

/* Half of them choose between the two values that they compare. */
static IrRef choice(Generator *generator, IrType type, uint32_t depth)
{
    IrRef arms[2];
    for (uint32_t arm = 0; arm < 2; arm++)
        arms[arm] = integer(generator, type, below(generator, depth));
    uint32_t first = below(generator, 2);
    IrRef test = below(generator, 2)
                     ? condition(generator, depth - 1)
                     : raw(generator, CHOOSE_OP(below, generator, IR_COMPARISON | IR_INTEGER_OP, 0),
                           IR_BOOL, 0, arms[first], arms[1 - first]);
    return ir_insert(&generator->builder, IR_SELECT, type, 0, 3, (IrRef[]){test, arms[0], arms[1]});
}

static IrRef integer(Generator *generator, IrType type, uint32_t depth)
{
    uint32_t kind = depth ? below(generator, 10) : 0;
    IrRef value = IR_NONE;
    if (kind < 2)
        value = leaf(generator, type);
    else if (kind == 2)
        value = resize(generator, condition(generator, depth - 1), type);
    else if (kind < 5)
        value = resize(generator, integer(generator, any_integer(generator), depth - 1), type);
    else if (kind == 5)
        value = choice(generator, type, depth);
    else
        value = arithmetic(generator, type, depth);
    generator->recent[below(generator, RECENT)] = value;
    return value;
}

static void output(Generator *generator, IrRef value)
{
    uint32_t word = 2 + (generator->output_count++ % (SLOT_KERNEL_WORDS - 2));
    ir_store(&generator->builder,
             ir_offset(&generator->builder, ir_parameter(generator->function, 0), word * 8), value,
             8);
}

static void enter(Generator *generator, IrBlockRef block)
{
    generator->builder.block = block;
    for (uint32_t index = 0; index < RECENT; index++)
        generator->recent[index] = IR_NONE;
}

static void write_flag(Generator *generator, IrRef flag, IrRef holds)
{
    ir_store(&generator->builder, flag, resize(generator, resize(generator, holds, IR_I32), IR_I8),
             1);
}

static void atomic(Generator *generator)
{
    IrRef operands[3] = {any_storage(generator)};
    operands[1] = integer(generator, IR_I32, 0);
    operands[2] = integer(generator, IR_I32, 0);
    bool adds = below(generator, 2);
    output(generator, ir_insert(&generator->builder, adds ? IR_ATOMIC : IR_COMPARE_EXCHANGE, IR_I32,
                                0, adds ? 2 : 3, operands));
}

static void statement(Generator *generator)
{
    IrBuilder *builder = &generator->builder;
    uint32_t kind = below(generator, 40);
    uint32_t depth = below(generator, 4);
    if (kind == 0) {
        raw(generator, IR_CLEAR, IR_VOID, 0, generator->variables[below(generator, VARIABLES)],
            IR_NONE);
    } else if (kind == 1) {
        atomic(generator);
    } else if (kind == 2) {
        IrRef holds = condition(generator, depth);
        IrRef index = integer(generator, IR_I32, 0);
        ir_check(builder, holds, below(generator, FAULTS), index, IR_NONE);
    } else if (kind < 7) {
        IrRef slot = reference_slot(generator);
        ir_store(builder, slot, any_storage(generator), 8);
    } else if (kind < 14) {
        IrRef flag = generator->flags[below(generator, VARIABLES)];
        write_flag(generator, flag, condition(generator, depth));
    } else if (kind < 22) {
        output(generator, integer(generator, any_integer(generator), depth));
    } else {
        IrRef place = any_place(generator);
        ir_store(builder, place, integer(generator, any_integer(generator), depth), 1);
    }
}

/* `a && b` or `a || b` as a Debug build has it, sometimes with a side effect. */
static IrRef short_circuit(Generator *generator, uint32_t depth)
{
    if (depth == 0)
        return condition(generator, 2);
    IrBuilder *builder = &generator->builder;
    IrRef flag = generator->flags[below(generator, VARIABLES)];
    IrRef first = short_circuit(generator, below(generator, depth));
    IrBlockRef arms[2];
    for (uint32_t arm = 0; arm < 2; arm++)
        arms[arm] = ir_add_block(generator->function);
    IrBlockRef join = ir_add_block(generator->function);
    ir_branch(builder, first, arms[0], arms[1]);
    for (uint32_t arm = 0; arm < 2; arm++) {
        enter(generator, arms[arm]);
        if (below(generator, 3) == 0)
            statement(generator);
        write_flag(generator, flag,
                   below(generator, 2) ? short_circuit(generator, below(generator, depth))
                                       : constant(generator, IR_BOOL, below(generator, 2)));
        ir_jump(builder, join);
    }
    enter(generator, join);
    return raw(generator, IR_NE, IR_BOOL, 0, ir_load(builder, IR_I8, flag, 1),
               constant(generator, IR_I8, 0));
}

static IrRef burn_fuel(Generator *generator)
{
    IrBuilder *builder = &generator->builder;
    IrRef burnt = ir_binary(builder, IR_ADD, ir_load(builder, IR_I32, generator->fuel, 4),
                            constant(generator, IR_I32, 1));
    ir_store(builder, generator->fuel, burnt, 4);
    return ir_binary(builder, IR_SLT, burnt, constant(generator, IR_I32, FUEL));
}

/* `blocks` ends with the exit, and after it a block that faults. */
static void fill_block(Generator *generator, const IrBlockRef *blocks, uint32_t index,
                       uint32_t exit)
{
    enter(generator, blocks[index]);
    for (uint32_t count = below(generator, 4); count > 0; count--)
        statement(generator);
    uint32_t kind = below(generator, 12);
    IrBlockRef next = blocks[index + 1];
    IrBlockRef other = blocks[kind == 0 ? exit + 1 : index + 1 + below(generator, exit - index)];
    if (kind > 9) {
        ir_jump(&generator->builder, next);
    } else if (kind > 6) {
        IrRef has_fuel = burn_fuel(generator);
        ir_branch(&generator->builder, has_fuel, blocks[below(generator, index + 1)], next);
    } else {
        IrRef test = short_circuit(generator, below(generator, 3));
        ir_branch(&generator->builder, test, kind % 2 ? next : other, kind % 2 ? other : next);
    }
}

static void declare(Generator *generator)
{
    IrFunction *function = generator->function;
    IrBuilder *builder = &generator->builder;
    for (uint32_t index = 0; index < VARIABLES; index++) {
        generator->variables[index] = ir_slot(function, SLOT_BYTES);
        generator->flags[index] = ir_slot(function, 1);
        IrRef input = ir_parameter(function, 1 + (index % 2));
        ir_store(builder, generator->variables[index], input, 8);
        write_flag(generator, generator->flags[index],
                   ir_binary(builder, IR_SLT, input, constant(generator, IR_I64, index)));
    }
    generator->fuel = ir_slot(function, 4);
    generator->reference = ir_slot(function, 8);
    generator->outer_reference = ir_slot(function, 8);
    ir_store(builder, generator->reference, generator->variables[0], 8);
    ir_store(builder, generator->outer_reference, generator->reference, 8);
}

static bool generate(void *state)
{
    Generator *generator = state;
    IrBuilder *builder = &generator->builder;
    declare(generator);
    uint32_t exit = 1 + below(generator, BLOCK_LIMIT);
    IrBlockRef blocks[BLOCK_LIMIT + 2] = {0};
    for (uint32_t index = 0; index <= exit + 1; index++)
        blocks[index] = ir_add_block(generator->function);
    ir_jump(builder, blocks[0]);
    for (uint32_t index = 0; index < exit; index++)
        fill_block(generator, blocks, index, exit);

    enter(generator, blocks[exit]);
    for (uint32_t index = below(generator, VARIABLES); index < VARIABLES; index++)
        output(generator, ir_load(builder, IR_I64, generator->variables[index], 8));
    ir_insert(builder, IR_RETURN, IR_VOID, 0, 0, NULL);
    enter(generator, blocks[exit + 1]);
    raw(generator, IR_FAULT, IR_VOID, 0, integer(generator, IR_I32, 1),
        constant(generator, IR_I64, 7));
    return true;
}

IrModule *slot_kernel(uint64_t seed)
{
    Diag diag;
    IrModule *module = ir_parse("module \"random\" i32\n"
                                "parameter $0 buffer\n"
                                "parameter $1 scalar i64\n"
                                "parameter $2 scalar i64\n"
                                "fault !0 \"A\" \"a\"\n"
                                "fault !1 \"B\" \"b\"\n"
                                "fault !2 \"C\" \"c\"\n"
                                "function @0 {\nreturn\n}",
                                &diag);
    cr_assert_not_null(module, "%s", diag.message);
    IrFunction *function = module->functions.items[0];
    ir_remove(function, ir_block(function, IR_ENTRY_BLOCK)->last);
    Generator generator = {seed, function, {function, IR_ENTRY_BLOCK}};
    cr_assert(arena_protect(generate, &generator, &diag), "%s", diag.message);
    return module;
}
