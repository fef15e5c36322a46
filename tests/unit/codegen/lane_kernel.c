#include "tests/unit/codegen/lane_kernel.h"

#include "ir/build.h"
#include "ir/optimize.h"
#include "tests/unit/codegen/kernel.h"
#include "tests/unit/op_classes.h"

enum { VARIABLES = 4, ARRAY_WORDS = 8, NESTING_LIMIT = 3, STATEMENT_LIMIT = 14, FAULTS = 2 };
enum { WALKED_OUTPUT = LANE_OUTPUT_COUNT - 1, PRIME_ABOVE_COUNT = 1009 };

typedef struct Layout {
    IrType type;
    uint32_t fields;
    bool reversed, shuffled;
} Layout;

typedef struct Loop {
    IrBlockRef next, exit;
    IrRef counter;
} Loop;

typedef struct Generator {
    uint64_t state;
    IrBuilder builder;
    IrRef variables[VARIABLES], array;
    Layout outputs[LANE_OUTPUT_COUNT];
    Loop loops[NESTING_LIMIT];
    uint32_t loop_count, nesting, statement_count;
    IrBlockRef finish;
    IrAtomic atomic; /* one kind, so that their order does not matter */
} Generator;

static uint32_t below(Generator *generator, uint32_t bound)
{
    return (uint32_t)(next_random(&generator->state) % bound);
}

static IrRef number(const Generator *generator, int64_t value)
{
    return ir_constant(generator->builder.function, IR_I32, value);
}

static IrRef parameter(const Generator *generator, uint32_t index)
{
    return ir_parameter(generator->builder.function, index);
}

static IrRef iteration(const Generator *generator)
{
    return ir_blockless(generator->builder.function, IR_ITERATION, IR_I32, 0);
}

static IrRef with(Generator *generator, IrOp op, IrRef left, int64_t right)
{
    return ir_binary(&generator->builder, op, left, number(generator, right));
}

static IrBlockRef new_block(const Generator *generator)
{
    return ir_add_block(generator->builder.function);
}

static IrRef read_slot(Generator *generator, IrRef slot)
{
    return ir_load(&generator->builder, IR_I32, slot, 4);
}

static void mix_into(Generator *generator, IrRef slot, IrRef value)
{
    IrBuilder *builder = &generator->builder;
    if (ir_type_of(builder->function, value) == IR_I64)
        value = ir_binary(builder, IR_SMULHIGH, value,
                          ir_constant(builder->function, IR_I64, INT64_MAX / 3));
    IrRef before =
        with(generator, IR_MUL, read_slot(generator, slot), below(generator, 4) ? 31 : 0);
    ir_store(builder, slot,
             ir_binary(builder, IR_ADD, before, ir_resize(builder, value, IR_I32, true)), 4);
}

static IrRef any_variable(Generator *generator)
{
    return generator->variables[below(generator, VARIABLES)];
}

static IrRef uniform(Generator *generator)
{
    static const int constants[] = {0, 1, 2, -1, -3, 7, 40, 100, 1000, INT32_MAX - 20, INT32_MIN};
    uint32_t kind = below(generator, 5);
    if (kind == 0 && generator->loop_count)
        return read_slot(generator,
                         generator->loops[below(generator, generator->loop_count)].counter);
    if (kind < 3)
        return parameter(generator, LANE_SCALARS + below(generator, LANE_SCALAR_COUNT));
    return number(generator, constants[below(generator, COUNT_OF(constants))]);
}

static IrRef integer(Generator *generator, uint32_t depth);

static IrRef mostly_uniform(Generator *generator, uint32_t depth)
{
    return below(generator, 4) ? uniform(generator) : integer(generator, depth);
}

static IrRef either_way(Generator *generator, IrOp op, IrRef left, uint32_t depth)
{
    IrRef right = mostly_uniform(generator, depth);
    return below(generator, 3) ? ir_binary(&generator->builder, op, left, right)
                               : ir_binary(&generator->builder, op, right, left);
}

static IrRef condition(Generator *generator, uint32_t depth)
{
    IrOp op = CHOOSE_OP(below, generator, IR_COMPARISON | IR_INTEGER_OP, 0);
    IrRef left = below(generator, 4) ? integer(generator, depth) : uniform(generator);
    if (below(generator, 3) == 0)
        return with(generator, op, with(generator, IR_AND, left, 3), 1);
    return either_way(generator, op, left, depth);
}

static IrRef divide(Generator *generator, IrRef dividend, uint32_t depth)
{
    static const int constants[] = {3, 32, 37, -40};
    IrOp op = CHOOSE_OP(below, generator, IR_DIVISION, 0);
    uint32_t kind = below(generator, 6);
    if (kind == 0)
        return with(generator, op, dividend, constants[below(generator, COUNT_OF(constants))]);
    IrRef divisor = kind == 1 ? with(generator, IR_OR,
                                     with(generator, IR_AND, integer(generator, depth), -3), 1)
                              : parameter(generator, LANE_SCALARS + below(generator, 2));
    return ir_binary(&generator->builder, op, dividend, divisor);
}

static IrRef through_long(Generator *generator, IrRef value)
{
    IrBuilder *builder = &generator->builder;
    IrRef wide = ir_resize(builder, value, IR_I64, below(generator, 2));
    IrRef divisor = ir_resize(builder, parameter(generator, LANE_SCALARS), IR_I64, true);
    return ir_resize(builder,
                     ir_binary(builder, below(generator, 2) ? IR_SDIV : IR_SREM, wide, divisor),
                     IR_I32, true);
}

/* A mask in one of the spellings that suggest where its bits are, though they may not be there. */
static IrRef apply_mask(Generator *generator, IrRef number)
{
    IrBuilder *builder = &generator->builder;
    IrRef mask = uniform(generator);
    uint32_t spelling = below(generator, 5);
    if (spelling == 0)
        mask = with(generator, IR_ADD, mask, -1);
    else if (spelling == 1)
        mask = with(generator, IR_XOR, mask, -1);
    else if (spelling == 2)
        mask = ir_constant(builder->function, IR_I32, 32 * ((int)below(generator, 9) - 4));
    IrOp op = CHOOSE_OP(below, generator, IR_BITWISE, 0);
    return below(generator, 3) ? ir_binary(builder, op, number, mask)
                               : ir_binary(builder, op, mask, number);
}

static IrRef go_down_column(Generator *generator)
{
    IrBuilder *builder = &generator->builder;
    IrRef width = parameter(generator, LANE_SCALARS + below(generator, 2));
    IrRef column = ir_binary(builder, IR_SREM, iteration(generator), width);
    return ir_binary(builder, IR_ADD, ir_binary(builder, IR_MUL, column, uniform(generator)),
                     ir_binary(builder, IR_SDIV, iteration(generator), width));
}

static IrRef integer(Generator *generator, uint32_t depth)
{
    if (depth == 0)
        return below(generator, 3) ? iteration(generator)
                                   : read_slot(generator, any_variable(generator));
    IrRef inner = integer(generator, below(generator, depth));
    switch (below(generator, 15)) {
    case 0:
        return with(generator, IR_MUL, inner, (int)below(generator, 7) - 2);
    case 1:
    case 2:
        return either_way(generator, CHOOSE_OP(below, generator, IR_MIN_MAX, 0), inner, depth - 1);
    case 3:
    case 4:
        return divide(generator, inner, depth - 1);
    case 5:
        return below(generator, 2) ? with(generator, IR_AND, inner, 63)
                                   : either_way(generator, IR_AND, inner, depth - 1);
    case 6: {
        IrOp op = CHOOSE_OP(below, generator, IR_SHIFT, 0);
        return ir_binary(&generator->builder, op, inner,
                         with(generator, IR_AND, uniform(generator), 7));
    }
    case 7: {
        IrRef test = condition(generator, depth - 1), other = mostly_uniform(generator, depth - 1);
        return below(generator, 2) ? ir_select(&generator->builder, test, inner, other)
                                   : ir_select(&generator->builder, test, other, inner);
    }
    case 8:
        return through_long(generator, inner);
    case 9:
    case 10:
        return apply_mask(generator, inner);
    case 11:
        return go_down_column(generator);
    default:
        return either_way(generator, below(generator, 3) ? IR_ADD : IR_SUB, inner, depth - 1);
    }
}

static Layout any_layout(Generator *generator)
{
    Layout layout = {below(generator, 2) ? IR_I32 : (IrType)(IR_I8 + below(generator, 4))};
    layout.fields = below(generator, 2) ? 1 : 1 + below(generator, 10);
    layout.reversed = below(generator, 5) == 0;
    layout.shuffled = below(generator, 4) == 0;
    return layout;
}

static IrRef field_address(Generator *generator, uint32_t buffer, Layout layout, IrRef index,
                           uint32_t field)
{
    IrBuilder *builder = &generator->builder;
    int64_t size_bytes = ir_type_info[layout.type].size_bytes;
    IrRef start = parameter(generator, buffer);
    if (generator->statement_count % 2)
        return ir_offset(builder, ir_element(builder, start, index, size_bytes * layout.fields),
                         size_bytes * field);
    index = with(generator, IR_ADD, with(generator, IR_MUL, index, layout.fields), field);
    return ir_element(builder, start, index, size_bytes);
}

/* In range by a branch or by a clamp, so the lanes beside it may not be. */
static void read_input(Generator *generator)
{
    IrBuilder *builder = &generator->builder;
    Layout layout = any_layout(generator);
    uint32_t length = LANE_INPUT_BYTES / ir_type_info[layout.type].size_bytes / layout.fields;
    IrRef index = integer(generator, below(generator, 4));
    IrBlockRef inside = new_block(generator), after = new_block(generator);
    if (below(generator, 2)) {
        index = with(generator, IR_SMIN, with(generator, IR_SMAX, index, 0), length - 1);
        ir_jump(builder, inside);
    } else {
        ir_branch(builder, with(generator, IR_ULT, index, length), inside, after);
    }
    builder->block = inside;
    for (uint32_t count = 1 + below(generator, layout.fields); count; count--) {
        IrRef address =
            field_address(generator, LANE_INPUT, layout, index, below(generator, layout.fields));
        mix_into(generator, generator->variables[0], ir_load(builder, layout.type, address, 1));
    }
    ir_jump(builder, after);
    builder->block = after;
}

static IrRef own_record(Generator *generator)
{
    return ir_binary(&generator->builder, IR_SUB, iteration(generator),
                     parameter(generator, LANE_FIRST));
}

static void touch_output(Generator *generator, uint32_t output)
{
    IrBuilder *builder = &generator->builder;
    Layout layout = generator->outputs[output];
    IrRef index = own_record(generator);
    if (layout.shuffled)
        index = ir_binary(builder, IR_UREM, with(generator, IR_MUL, index, PRIME_ABOVE_COUNT),
                          parameter(generator, LANE_LENGTH));
    if (layout.reversed)
        index = ir_binary(builder, IR_SUB,
                          with(generator, IR_SUB, parameter(generator, LANE_LENGTH), 1), index);
    bool whole = below(generator, 2);
    for (uint32_t step = 0; step < layout.fields; step++) {
        IrRef address = field_address(generator, LANE_OUTPUTS + output, layout, index,
                                      whole ? step : below(generator, layout.fields));
        if (!whole && below(generator, 4) == 0)
            mix_into(generator, generator->variables[0], ir_load(builder, layout.type, address, 1));
        else
            ir_store(builder, address,
                     ir_resize(builder,
                               with(generator, IR_ADD,
                                    read_slot(generator, any_variable(generator)), step),
                               layout.type, true),
                     1);
    }
}

static void touch_array(Generator *generator)
{
    IrBuilder *builder = &generator->builder;
    IrType type = below(generator, 8) ? IR_I32 : IR_I8;
    IrRef index =
        with(generator, IR_AND, below(generator, 2) ? uniform(generator) : integer(generator, 1),
             ARRAY_WORDS - 1);
    IrRef address = ir_element(builder, generator->array, index, 4);
    uint32_t kind = below(generator, 7);
    if (kind == 0)
        ir_emit(builder, IR_CLEAR, IR_VOID, 0, 1, &generator->array);
    else if (kind < 4)
        ir_store(builder, address, ir_resize(builder, integer(generator, 1), type, true), 1);
    else
        mix_into(generator, generator->variables[0], ir_load(builder, type, address, 1));
}

static void count_in_bin(Generator *generator)
{
    IrBuilder *builder = &generator->builder;
    IrRef bin = with(generator, IR_AND, mostly_uniform(generator, 2), LANE_BIN_COUNT - 1);
    IrRef operands[] = {ir_element(builder, parameter(generator, LANE_BINS), bin, 4),
                        integer(generator, 0)};
    ir_emit(builder, IR_ATOMIC, IR_I32, generator->atomic, 2, operands);
}

static void statements(Generator *generator);

static void branch(Generator *generator)
{
    IrBlockRef sides[] = {new_block(generator), new_block(generator)}, join = new_block(generator);
    ir_branch(&generator->builder, condition(generator, below(generator, 3)), sides[0], sides[1]);
    for (int side = 0; side < 2; side++) {
        generator->builder.block = sides[side];
        if (side == 0 || below(generator, 2))
            statements(generator);
        ir_jump(&generator->builder, join);
    }
    generator->builder.block = join;
}

static void loop(Generator *generator)
{
    IrBuilder *builder = &generator->builder;
    Loop made = {new_block(generator), new_block(generator), ir_slot(builder->function, 4)};
    IrRef rounds = with(generator, IR_AND,
                        below(generator, 2) ? uniform(generator) : integer(generator, 1), 3);
    IrBlockRef body = new_block(generator);
    ir_store(builder, made.counter, number(generator, -1), 4);
    ir_jump(builder, made.next);

    builder->block = made.next;
    IrRef counter = with(generator, IR_ADD, read_slot(generator, made.counter), 1);
    ir_store(builder, made.counter, counter, 4);
    ir_branch(builder, ir_binary(builder, IR_SLE, counter, rounds), body, made.exit);
    builder->block = body;
    generator->loops[generator->loop_count++] = made;
    statements(generator);
    generator->loop_count--;
    ir_jump(builder, made.next);
    builder->block = made.exit;
    mix_into(generator, any_variable(generator), read_slot(generator, made.counter));
}

/* Loads the iteration's own element, or its first, before or after a store to it. */
static void update_walked(Generator *generator, IrType type, IrRef counter)
{
    IrBuilder *builder = &generator->builder;
    int64_t size_bytes = ir_type_info[type].size_bytes;
    IrRef buffer = parameter(generator, LANE_OUTPUTS + WALKED_OUTPUT);
    IrRef start = with(generator, IR_MUL, own_record(generator), LANE_RECORD_BYTES / size_bytes);
    IrRef address =
        ir_element(builder, buffer, ir_binary(builder, IR_ADD, start, counter), size_bytes);
    uint32_t kind = below(generator, 6);
    if (kind < 3)
        mix_into(generator, generator->variables[0],
                 ir_load(builder, type,
                         kind ? address : ir_element(builder, buffer, start, size_bytes), 1));
    IrRef stored =
        ir_binary(builder, IR_ADD, read_slot(generator, generator->variables[0]), counter);
    ir_store(builder, address, ir_resize(builder, stored, type, true), 1);
    if (kind == 3)
        mix_into(generator, generator->variables[0], ir_load(builder, type, address, 1));
}

/* Of `rounds` elements of the input. It often ends where the memory does. */
static IrRef input_row(Generator *generator, int64_t size_bytes, IrRef rounds)
{
    IrBuilder *builder = &generator->builder;
    int64_t skew_bytes = below(generator, 4) == 0;
    IrRef latest = ir_binary(
        builder, IR_SUB, number(generator, (LANE_INPUT_BYTES - skew_bytes) / size_bytes), rounds);
    IrRef wanted = with(generator, IR_MUL, integer(generator, 1), 11);
    IrRef start = ir_binary(builder, IR_UMIN, wanted, latest);
    return ir_element(builder, ir_offset(builder, parameter(generator, LANE_INPUT), skew_bytes),
                      start, size_bytes);
}

/* A loop along a row of the input, and perhaps along the iteration's own row of an output. */
static void walk(Generator *generator)
{
    IrBuilder *builder = &generator->builder;
    IrType type = (IrType)(IR_I8 + below(generator, 4));
    int64_t size_bytes = ir_type_info[type].size_bytes;
    IrRef rounds = with(generator, IR_UREM, mostly_uniform(generator, 1),
                        generator->loop_count ? 4 : 1 + LANE_RECORD_BYTES / size_bytes);
    IrRef row = input_row(generator, size_bytes, rounds);
    Loop made = {new_block(generator), new_block(generator), ir_slot(builder->function, 4)};
    IrBlockRef header = new_block(generator), body = new_block(generator);
    ir_store(builder, made.counter, number(generator, 0), 4);
    ir_jump(builder, header);

    builder->block = header;
    IrRef counter = read_slot(generator, made.counter);
    ir_branch(builder, ir_binary(builder, IR_SLT, counter, rounds), body, made.exit);
    builder->block = body;
    generator->loops[generator->loop_count++] = made;
    if (below(generator, 4) == 0)
        statements(generator);
    IrRef index = below(generator, 4) ? counter : ir_resize(builder, counter, IR_I64, true);
    mix_into(generator, generator->variables[0],
             ir_load(builder, type, ir_element(builder, row, index, size_bytes), 1));
    if (below(generator, 2))
        update_walked(generator, type, counter);
    if (below(generator, 4) == 0)
        statements(generator);
    generator->loop_count--;
    ir_jump(builder, made.next);

    builder->block = made.next;
    ir_store(builder, made.counter, with(generator, IR_ADD, counter, 1), 4);
    ir_jump(builder, header);
    builder->block = made.exit;
}

/* A break or a continue of any loop around, or a jump to the end. */
static void leave(Generator *generator)
{
    IrBlockRef target = generator->finish, stay = new_block(generator);
    if (generator->loop_count && below(generator, 6)) {
        const Loop *around = &generator->loops[below(generator, generator->loop_count)];
        target = below(generator, 2) ? around->exit : around->next;
    }
    ir_branch(&generator->builder, condition(generator, below(generator, 2)), target, stay);
    generator->builder.block = stay;
}

static void check(Generator *generator)
{
    IrRef index = integer(generator, below(generator, 3));
    IrRef holds = below(generator, 2) ? with(generator, IR_SLT, index, 1000)
                                      : either_way(generator, IR_NE, index, 0);
    ir_check(&generator->builder, holds, below(generator, FAULTS), index,
             parameter(generator, LANE_LENGTH));
}

static void assign(Generator *generator)
{
    IrRef value =
        below(generator, 4) ? integer(generator, below(generator, 3)) : uniform(generator);
    ir_store(&generator->builder, generator->variables[1 + below(generator, VARIABLES - 1)], value,
             4);
}

static void write_output(Generator *generator)
{
    touch_output(generator, 1 + below(generator, WALKED_OUTPUT - 1));
}

static void swap_with_output(Generator *generator)
{
    IrBuilder *builder = &generator->builder;
    IrRef address =
        field_address(generator, LANE_OUTPUTS, generator->outputs[0], own_record(generator), 0);
    IrRef variable = any_variable(generator), old = ir_load(builder, IR_I32, address, 1);
    ir_store(builder, address, read_slot(generator, variable), 1);
    ir_store(builder, variable, old, 4);
}

static void statements(Generator *generator)
{
    static void (*const kinds[])(Generator *) = {
        read_input,  read_input,  read_input,   write_output, swap_with_output,
        touch_array, touch_array, count_in_bin, check,        assign,
        assign,      leave,       leave,        branch,       branch,
        branch,      loop,        loop,         loop,         walk,
        walk,        walk};
    enum { NESTING_KINDS = 9 };
    generator->nesting++;
    for (uint32_t count = 1 + below(generator, 4);
         count && generator->statement_count++ < STATEMENT_LIMIT; count--)
        kinds[below(generator,
                    COUNT_OF(kinds) - (generator->nesting > NESTING_LIMIT ? NESTING_KINDS : 0))](
            generator);
    generator->nesting--;
}

static bool generate(void *state)
{
    Generator *generator = state;
    IrBuilder *builder = &generator->builder;
    for (uint32_t index = 0; index < VARIABLES; index++) {
        generator->variables[index] = ir_slot(builder->function, 4);
        ir_store(builder, generator->variables[index],
                 index % 2 ? iteration(generator) : uniform(generator), 4);
    }
    generator->array = ir_slot(builder->function, 4 * ARRAY_WORDS);
    ir_emit(builder, IR_CLEAR, IR_VOID, 0, 1, &generator->array);
    generator->outputs[0] = (Layout){IR_I32, 1 << below(generator, 3)};
    for (uint32_t index = 1; index < WALKED_OUTPUT; index++)
        generator->outputs[index] = any_layout(generator);

    generator->atomic =
        below(generator, 4)
            ? (IrAtomic)(IR_ATOMIC_SMIN + below(generator, IR_ATOMIC_XOR - IR_ATOMIC_SMIN + 1))
            : IR_ATOMIC_ADD;
    generator->finish = new_block(generator);
    statements(generator);
    statements(generator);
    ir_jump(builder, generator->finish);
    builder->block = generator->finish;
    for (uint32_t index = 0; index < VARIABLES; index++)
        mix_into(generator, generator->variables[(index + 1) % VARIABLES],
                 read_slot(generator, generator->variables[index]));
    touch_output(generator, 0);
    ir_emit(builder, IR_RETURN, IR_VOID, 0, 0, NULL);
    return true;
}

IrModule *lane_kernel(uint64_t seed)
{
    IrModule *module =
        parse_kernel("module \"seed %lu\" i32\n"
                     "parameter $input buffer\nparameter $bins buffer\n"
                     "parameter $first scalar i32\nparameter $count scalar i32\n"
                     "parameter $a scalar i32\nparameter $b scalar i32\nparameter $c scalar i32\n"
                     "parameter $x buffer\nparameter $y buffer\nparameter $z buffer\n"
                     "parameter $walked buffer\n"
                     "fault !0 \"A\" \"a\"\nfault !1 \"B\" \"b\"\n"
                     "function @0 {\nreturn\n}",
                     seed);
    IrFunction *function = module->functions.items[0];
    ir_remove(function, ir_block(function, IR_ENTRY_BLOCK)->last);
    Generator generator = {seed, {function, IR_ENTRY_BLOCK}};
    Diag diag;
    cr_assert(arena_protect(generate, &generator, &diag) && ir_optimize(module, &diag),
              "seed %lu: %s", seed, diag.message);
    return module;
}
