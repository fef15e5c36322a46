#include "ir/typing.h"

#include "ir/group/group.h"
#include "ir/lower/extremes.h"
#include "ir/opt/fold/fold.h"
#include "ir/vectors.h"

typedef struct Subject {
    const IrFunction *function;
    IrRef ref;
    bool finished;
    IrExpression value;
    IrType types[IR_EXPRESSION_OPERANDS]; /* of the operands; void beyond the last */
} Subject;

static bool agrees(const Subject *subject, IrType actual, IrType expected)
{
    return actual == expected ||
           (!subject->finished && ir_is_pointer(actual) && ir_is_pointer(expected));
}

static IrType operand_type(const Subject *subject, uint32_t position)
{
    return ir_type_of(subject->function, ir_operand(subject->function, subject->ref, position));
}

static bool operands_are(const Subject *subject, uint32_t first, IrType type)
{
    for (uint32_t position = first; position < subject->value.operand_count; position++)
        if (!agrees(subject, operand_type(subject, position), type))
            return false;
    return type != IR_VOID;
}

static bool operands_match(const Subject *subject, uint32_t first, const IrTypeList *types)
{
    if (subject->value.operand_count != first + types->count)
        return false;
    for (uint32_t position = 0; position < types->count; position++)
        if (!agrees(subject, operand_type(subject, first + position), types->items[position]))
            return false;
    return true;
}

static bool is_below(int64_t immediate, uint32_t count)
{
    return (uint64_t)immediate < count;
}

static bool check_blockless(const Subject *subject)
{
    const IrFunction *function = subject->function;
    const IrModule *module = function->module;
    IrType type = subject->value.type;
    int64_t immediate = subject->value.immediate;
    switch (subject->value.op) {
    case IR_CONSTANT:
        return ir_is_number(type) || type == IR_BOOL
                   ? immediate == ir_cut_to_type(type, (uint64_t)immediate)
                   : type != IR_VOID && immediate == 0;
    case IR_PARAMETER: {
        if (!is_below(immediate, module->parameters.count))
            return false;
        const IrParameter *parameter = &module->parameters.items[immediate];
        return type == (parameter->kind == IR_PARAMETER_SCALAR ? parameter->type : IR_POINTER);
    }
    case IR_ARGUMENT:
        return is_below(immediate, function->arguments.count) &&
               type == function->arguments.items[immediate];
    case IR_LANE:
        return function->lanes && type == IR_I32;
    default:
        return (function == module->functions.items[0] || function->lanes) &&
               type == module->index_type;
    }
}

static bool check_arithmetic(const Subject *subject)
{
    IrOp op = subject->value.op;
    IrType type = subject->types[0];
    if (!operands_are(subject, 0, type) ||
        subject->value.type != (ir_is_comparison(op) ? IR_BOOL : type))
        return false;
    if (op == IR_MATH || op == IR_LANE_MATH)
        return ir_is_float(type) && is_below(subject->value.immediate, IR_MATH_COUNT) &&
               (int)subject->value.operand_count ==
                   ir_math_info[subject->value.immediate].operand_count;
    if (ir_op_has(op, IR_FLOAT_OP))
        return ir_is_float(type);
    if (op == IR_EQ || op == IR_NE)
        return !ir_is_float(type);
    return ir_is_integer(type) || (type == IR_BOOL && ir_op_has(op, IR_BITWISE));
}

static bool check_conversion(IrOp op, IrType from, IrType to)
{
    switch (op) {
    case IR_TRUNCATE:
        return ir_is_integer(from) && ir_is_integer(to) && ir_width(to) < ir_width(from);
    case IR_SEXT:
    case IR_ZEXT:
        return (ir_is_integer(from) || (from == IR_BOOL && op == IR_ZEXT)) && ir_is_integer(to) &&
               ir_width(to) > ir_width(from);
    case IR_SITOF:
    case IR_UITOF:
        return ir_is_index(from) && ir_is_float(to);
    case IR_FTOSI:
    case IR_FTOUI:
        return ir_is_float(from) && ir_is_index(to);
    case IR_FCONVERT:
        return ir_is_float(from) && ir_is_float(to) && from != to;
    default:
        return ir_is_number(from) && ir_is_number(to) && from != to &&
               ir_width(from) == ir_width(to);
    }
}

static bool check_access(const Subject *subject, IrType type)
{
    int64_t alignment = subject->value.immediate;
    int64_t least = subject->finished ? 1 : 0; /* the front end marks volatile accesses with 0 */
    bool fits_memory = subject->finished ? ir_is_number(type) : ir_type_info[type].size_bytes != 0;
    return ir_is_pointer(subject->types[0]) && fits_memory && alignment >= least &&
           (alignment & (alignment - 1)) == 0;
}

static bool check_lookup(const Subject *subject)
{
    const IrValue *table = ir_value(subject->function, subject->value.operands[0]);
    if (table->op != IR_PARAMETER || subject->types[1] != IR_I32)
        return table->op == IR_CAPTURE && subject->types[1] == IR_I32; /* a parameter to be */
    const IrParameter *parameter = &subject->function->module->parameters.items[table->immediate];
    if (parameter->kind == IR_PARAMETER_ROW_OFFSETS)
        return subject->value.type == IR_I64;
    return parameter->kind == IR_PARAMETER_TABLE && subject->value.type == parameter->type;
}

static bool check_atomic(const Subject *subject)
{
    const IrExpression *value = &subject->value;
    bool is_atomic = value->op == IR_ATOMIC;
    bool takes_floats =
        is_atomic && (value->immediate == IR_ATOMIC_FADD || ir_is_float_extreme(value->immediate));
    return (agrees(subject, subject->types[0], IR_POINTER) || subject->types[0] == IR_SHARED) &&
           operands_are(subject, 1, value->type) &&
           (!is_atomic || is_below(value->immediate, IR_ATOMIC_COUNT)) &&
           (takes_floats ? ir_is_float(value->type) : ir_is_index(value->type));
}

static bool check_result(const Subject *subject)
{
    const IrModule *module = subject->function->module;
    const IrValue *call = ir_value(subject->function, subject->value.operands[0]);
    if (call->op != IR_CALL || !is_below(call->immediate, module->functions.count))
        return call->op == IR_INVOKE;
    const IrTypeList *results = &module->functions.items[call->immediate]->results;
    return is_below(subject->value.immediate, results->count) &&
           agrees(subject, subject->value.type, results->items[subject->value.immediate]);
}

static bool check_fault(const Subject *subject, const IrType *details, uint32_t first_further)
{
    return is_below(subject->value.immediate, subject->function->module->faults.count) &&
           ir_is_index(details[0]) && ir_is_index(details[1]) &&
           subject->value.operand_count - first_further <= IR_DETAIL_LIMIT - 2 &&
           operands_are(subject, first_further, IR_I64);
}

/* The operations that give no value. */
static bool check_statement(const Subject *subject)
{
    const IrModule *module = subject->function->module;
    int64_t immediate = subject->value.immediate;
    switch (subject->value.op) {
    case IR_STORE:
        return check_access(subject, subject->types[1]);
    case IR_CLEAR:
        return ir_value(subject->function, subject->value.operands[0])->op == IR_SLOT;
    case IR_RESERVE:
        return ir_value(subject->function, subject->value.operands[0])->op == IR_SLOT &&
               operands_are(subject, 1, IR_I64) && is_below(immediate, INT32_MAX);
    case IR_SAVE:
        return subject->types[0] == IR_POINTER && subject->types[1] == IR_I64 &&
               subject->types[2] == IR_BOOL;
    case IR_CHECK:
        return subject->types[0] == IR_BOOL && check_fault(subject, subject->types + 1, 3);
    case IR_FAULT:
    case IR_REPORT:
        return check_fault(subject, subject->types, 2);
    case IR_CALL:
        return immediate != 0 && is_below(immediate, module->functions.count) &&
               operands_match(subject, 0, &module->functions.items[immediate]->arguments);
    case IR_BRANCH:
        return subject->types[0] == IR_BOOL;
    case IR_RETURN:
        return operands_match(subject, 0, &subject->function->results);
    default:
        return subject->value.op == IR_JUMP || subject->value.op == IR_FENCE;
    }
}

static bool check_expression(const Subject *subject)
{
    const IrExpression *value = &subject->value;
    const IrType *types = subject->types;
    switch (value->op) {
    case IR_PHI:
        return operands_are(subject, 0, value->type);
    case IR_SELECT:
        return types[0] == IR_BOOL && operands_are(subject, 1, value->type);
    case IR_SLOT:
        return (agrees(subject, value->type, IR_PRIVATE) ||
                (subject->function->lanes && value->type == IR_POINTER)) &&
               is_below(value->immediate, UINT32_MAX);
    case IR_OFFSET:
    case IR_ELEMENT:
        return ir_is_pointer(types[0]) && agrees(subject, value->type, types[0]) &&
               (value->op == IR_OFFSET || ir_is_index(types[1]));
    case IR_ADDRESS:
        return ir_is_pointer(types[0]) && value->type == IR_I64;
    case IR_LOOKUP:
        return check_lookup(subject);
    case IR_LOAD:
        return check_access(subject, value->type);
    case IR_ATOMIC:
    case IR_COMPARE_EXCHANGE:
        return check_atomic(subject);
    case IR_RESULT:
        return check_result(subject);
    default:
        break;
    }
    if (ir_op_has(value->op, IR_CONVERSION))
        return check_conversion(value->op, types[0], value->type);
    return ir_op_has(value->op, IR_INTEGER_OP | IR_FLOAT_OP) && check_arithmetic(subject);
}

static bool check_interleave(const Subject *subject)
{
    const IrExpression *value = &subject->value;
    IrInterleave layout = ir_unpack_interleave(value->immediate);
    int count = layout.stride < 0 ? 1 : layout.stride;
    if (count > IR_RECORD_FIELD_LIMIT || !(layout.fields & 1) || layout.fields >> count ||
        !ir_is_pointer(subject->types[0]) || subject->types[1] != IR_BOOL)
        return false;
    if (value->op == IR_LOAD_LANES)
        return ir_is_number(value->type) && is_below(layout.field, count);
    return value->type == IR_VOID && subject->types[2] == IR_BOOL &&
           value->operand_count ==
               IR_STORE_LANES_FIELDS + (unsigned)__builtin_popcount(layout.fields);
}

static bool check_tile(const Subject *subject)
{
    IrTile tile = ir_unpack_tile(subject->value.immediate);
    return subject->types[0] == IR_POINTER && subject->types[1] == IR_BOOL &&
           subject->types[2] == IR_PRIVATE && subject->value.type == IR_VOID &&
           tile.size_bytes <= sizeof(int64_t) && __builtin_popcount(tile.size_bytes) == 1 &&
           __builtin_popcount(tile.count) == 1;
}

static bool check_iterate(const Subject *subject)
{
    const IrModule *module = subject->function->module;
    if (!is_below(subject->value.immediate, module->functions.count))
        return false;
    const IrFunction *body = module->functions.items[subject->value.immediate];
    return subject->types[0] == IR_I64 && operands_match(subject, 1, &body->arguments) &&
           body->results.count == 1 && body->results.items[0] == subject->value.type;
}

static bool check_lanes(const Subject *subject)
{
    const IrExpression *value = &subject->value;
    const IrType *types = subject->types;
    switch (value->op) {
    case IR_ANY:
    case IR_EXPECT:
        return types[0] == IR_BOOL && value->type == IR_BOOL;
    case IR_LANE_MATH:
        return check_arithmetic(subject);
    case IR_LOAD_LANES:
    case IR_STORE_LANES:
        return check_interleave(subject);
    case IR_LOAD_TILE:
    case IR_STORE_TILE:
        return check_tile(subject);
    case IR_GATHER:
        return ir_is_pointer(types[0]) && types[1] == IR_BOOL && ir_is_number(value->type);
    case IR_CHECK_LANES:
        return types[0] == IR_BOOL && check_fault(subject, types + 1, 4) &&
               operand_type(subject, 3) == IR_BOOL;
    case IR_ITERATE:
        return check_iterate(subject);
    default:
        return ir_is_pointer(types[0]) && ir_is_number(types[1]) && types[2] == IR_BOOL &&
               value->type == (value->op == IR_ATOMIC_LANES ? types[1] : IR_VOID) &&
               is_below(value->immediate, IR_ATOMIC_COUNT);
    }
}

static bool check_group(const Subject *subject)
{
    const IrExpression *value = &subject->value;
    switch (value->op) {
    case IR_GROUP:
        return value->immediate == IR_GROUP_MEMORY
                   ? ir_is_pointer(value->type)
                   : value->type == IR_I32 && is_below(value->immediate, IR_GROUP_VALUE_COUNT);
    case IR_SHARED_ARRAY:
        return value->type == IR_POINTER && operands_are(subject, 0, IR_I32) &&
               is_below(value->immediate, INT32_MAX);
    case IR_SHUFFLE:
        return value->type == IR_I32 && operands_are(subject, 0, IR_I32);
    case IR_BALLOT:
        return value->type == IR_I32 && subject->types[0] == IR_BOOL;
    default:
        return value->type == IR_VOID && operands_are(subject, 0, IR_I32);
    }
}

bool ir_is_well_typed(const IrFunction *function, IrRef ref, bool finished)
{
    Subject subject = {function, ref, finished, ir_expression_of(function, ref), {0}};
    for (uint32_t position = 0; position < IR_EXPRESSION_OPERANDS; position++)
        subject.types[position] = ir_type_of(function, subject.value.operands[position]);
    if (ir_op_has(subject.value.op, IR_FRONT_END))
        return !finished;
    if (finished && subject.value.type == IR_OBJECT)
        return false;
    if (ir_op_has(subject.value.op, IR_BLOCKLESS))
        return check_blockless(&subject);
    if (ir_op_has(subject.value.op, IR_GROUP_OP))
        return check_group(&subject);
    if (ir_op_has(subject.value.op, IR_SIMD_OP))
        return function->lanes && check_lanes(&subject);
    return subject.value.type == IR_VOID ? check_statement(&subject) : check_expression(&subject);
}
