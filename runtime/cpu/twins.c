/* Every pointer to device memory gets a twin, computed in the same way from the shadows, so that
 * accesses which are contiguous stay so. The twins that no write uses are dropped as dead. */
#include "runtime/cpu/twins.h"

#include "ir/analysis/cfg.h"
#include "ir/analysis/roots.h"
#include "ir/build.h"
#include "runtime/cpu/shadow.h"

typedef struct Twinning {
    IrModule *module;
    uint32_t bank_size;
    IrFunction *function;
    Twin *twins; /* by value, for those that the function started with */
} Twinning;

static bool is_parameter(const IrFunction *function, IrRef ref, IrParameterKind kind)
{
    const IrValue *value = ir_value(function, ref);
    return value->op == IR_PARAMETER &&
           function->module->parameters.items[value->immediate].kind == kind;
}

/* An i64 may be the offset of a row. */
static bool has_twin(IrType type)
{
    return type == IR_POINTER || type == IR_I64;
}

/* The twins of a list's pointers follow the list, each with its mark. Returns where one stands. */
static uint32_t twin_position(IrTypeList types, uint32_t position)
{
    uint32_t pointers = 0;
    for (uint32_t before = 0; before < position; before++)
        pointers += types.items[before] == IR_POINTER;
    return types.count + (2 * pointers);
}

static IrTypeList with_twins(Arena *arena, IrTypeList types)
{
    IrTypeList all = {0};
    for (uint32_t position = 0; position < types.count; position++)
        LIST_PUSH(arena, all, types.items[position]);
    for (uint32_t position = 0; position < types.count; position++) {
        if (types.items[position] == IR_POINTER) {
            LIST_PUSH(arena, all, IR_POINTER);
            LIST_PUSH(arena, all, IR_I64);
        }
    }
    return all;
}

static Twin twin_of(const Twinning *twinning, IrRef user, uint32_t position)
{
    IrFunction *function = twinning->function;
    IrRef ref = ir_operand(function, user, position);
    IrValue value = *ir_value(function, ref);
    if (value.block && twinning->twins[ref].value)
        return twinning->twins[ref];
    if (value.type == IR_POINTER && value.op == IR_PARAMETER) {
        uint32_t index = (uint32_t)value.immediate;
        return (Twin){ir_parameter(function, index + (SHADOW_BANK * twinning->bank_size)),
                      ir_parameter(function, index + (SHADOW_MARK_BANK * twinning->bank_size))};
    }
    if (value.type == IR_POINTER && value.op == IR_ARGUMENT) {
        uint32_t place = twin_position(function->arguments, (uint32_t)value.immediate);
        return (Twin){ir_floating(function, IR_ARGUMENT, IR_POINTER, place),
                      ir_floating(function, IR_ARGUMENT, IR_I64, place + 1)};
    }
    return (Twin){ref, ir_constant(function, IR_I64, 0)};
}

static Twin twin_of_element(const Twinning *twinning, IrBuilder *builder, IrRef ref)
{
    IrFunction *function = twinning->function;
    Twin base = twin_of(twinning, ref, 0);
    IrRef index = is_parameter(function, ir_operand(function, ref, 0), IR_PARAMETER_ROWS)
                      ? twin_of(twinning, ref, 1).value
                      : ir_operand(function, ref, 1);
    return (Twin){ir_element(builder, base.value, index, ir_value(function, ref)->immediate),
                  base.mark};
}

static Twin twin_of_select(const Twinning *twinning, IrBuilder *builder, IrRef ref)
{
    IrRef condition = ir_operand(twinning->function, ref, 0);
    Twin if_true = twin_of(twinning, ref, 1);
    Twin if_false = twin_of(twinning, ref, 2);
    IrRef value = ir_select(builder, condition, if_true.value, if_false.value);
    return (Twin){value, ir_select(builder, condition, if_true.mark, if_false.mark)};
}

static Twin twin_of_result(const Twinning *twinning, IrBuilder *builder, IrRef ref)
{
    IrFunction *function = twinning->function;
    IrRef call = ir_operand(function, ref, 0);
    const IrFunction *callee =
        twinning->module->functions.items[ir_value(function, call)->immediate];
    uint32_t place = twin_position(callee->results, (uint32_t)ir_value(function, ref)->immediate);
    IrRef value = ir_insert(builder, IR_RESULT, IR_POINTER, place, 1, &call);
    return (Twin){value, ir_insert(builder, IR_RESULT, IR_I64, place + 1, 1, &call)};
}

/* None for a value that is its own twin. */
static Twin make_twin(const Twinning *twinning, IrRef ref)
{
    IrFunction *function = twinning->function;
    IrValue value = *ir_value(function, ref);
    IrBuilder builder = ir_builder_before(function, ref);
    if (value.op == IR_PHI) {
        IrRef phi = ir_phi(function, value.block, value.type);
        return (Twin){phi, ir_phi(function, value.block, IR_I64)};
    }
    if (value.op == IR_OFFSET) {
        Twin base = twin_of(twinning, ref, 0);
        return (Twin){ir_offset(&builder, base.value, value.immediate), base.mark};
    }
    if (value.op == IR_LOOKUP &&
        is_parameter(function, ir_operand(function, ref, 0), IR_PARAMETER_ROW_OFFSETS)) {
        IrRef operands[] = {twin_of(twinning, ref, 0).value, ir_operand(function, ref, 1)};
        IrRef offset = ir_insert(&builder, IR_LOOKUP, IR_I64, value.immediate, 2, operands);
        return (Twin){offset, ir_constant(function, IR_I64, 0)};
    }
    if (value.op == IR_ELEMENT)
        return twin_of_element(twinning, &builder, ref);
    if (value.op == IR_SELECT)
        return twin_of_select(twinning, &builder, ref);
    if (value.op == IR_RESULT && value.type == IR_POINTER)
        return twin_of_result(twinning, &builder, ref);
    return (Twin){0};
}

static void complete_phi(const Twinning *twinning, IrRef phi)
{
    IrFunction *function = twinning->function;
    for (uint32_t position = 0; position < ir_value(function, phi)->operand_count; position++) {
        Twin incoming = twin_of(twinning, phi, position);
        ir_value(function, twinning->twins[phi].value)->operands[position] = incoming.value;
        ir_value(function, twinning->twins[phi].mark)->operands[position] = incoming.mark;
    }
}

/* For a call or a return. */
static void pass_twins(const Twinning *twinning, IrRef ref)
{
    IrFunction *function = twinning->function;
    uint32_t count = ir_value(function, ref)->operand_count;
    IrRef *operands = ARENA_NEW(&twinning->module->arena, IrRef, (size_t)3 * count);
    uint32_t passed = count;
    for (uint32_t position = 0; position < count; position++) {
        operands[position] = ir_operand(function, ref, position);
        if (ir_type_of(function, operands[position]) == IR_POINTER) {
            Twin twin = twin_of(twinning, ref, position);
            operands[passed++] = twin.value;
            operands[passed++] = twin.mark;
        }
    }
    ir_value(function, ref)->operands = operands;
    ir_value(function, ref)->operand_count = passed;
}

static Twin *twin_function(Twinning *twinning)
{
    IrFunction *function = twinning->function;
    Arena *arena = &twinning->module->arena;
    IrRefList values = ir_values_in_order(function, arena);
    twinning->twins = ARENA_NEW(arena, Twin, function->values.count);
    for (uint32_t index = 0; index < values.count; index++)
        if (has_twin(ir_type_of(function, values.items[index])))
            twinning->twins[values.items[index]] = make_twin(twinning, values.items[index]);
    for (uint32_t index = 0; index < values.count; index++) {
        IrRef ref = values.items[index];
        IrOp op = ir_value(function, ref)->op;
        if (op == IR_PHI && has_twin(ir_type_of(function, ref)))
            complete_phi(twinning, ref);
        else if (op == IR_CALL || op == IR_RETURN)
            pass_twins(twinning, ref);
    }
    Twin *targets = ARENA_NEW(arena, Twin, function->values.count);
    for (uint32_t index = 0; index < values.count; index++)
        if (ir_writes_device(function, values.items[index]))
            targets[values.items[index]] = twin_of(twinning, values.items[index], 0);
    return targets;
}

Twin **twins_add(IrModule *module)
{
    Twinning twinning = {module, module->parameters.count};
    for (uint32_t index = 0; index < twinning.bank_size; index++)
        LIST_PUSH(&module->arena, module->parameters, module->parameters.items[index]);
    for (uint32_t index = 0; index < twinning.bank_size; index++)
        LIST_PUSH(&module->arena, module->parameters,
                  (IrParameter){IR_PARAMETER_SCALAR, IR_I64, "mark"});

    Twin **targets = ARENA_NEW(&module->arena, Twin *, module->functions.count);
    for (uint32_t index = 0; index < module->functions.count; index++) {
        twinning.function = module->functions.items[index];
        targets[index] = twin_function(&twinning);
    }
    for (uint32_t index = 0; index < module->functions.count; index++) {
        IrFunction *function = module->functions.items[index];
        function->arguments = with_twins(&module->arena, function->arguments);
        function->results = with_twins(&module->arena, function->results);
    }
    return targets;
}
