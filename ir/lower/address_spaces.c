/* Address space inference, by forward data flow. GPUs address private and device memory
 * differently, and generic addresses are slow or missing. So each pointer gets the space of the
 * pointers it comes from, and one that comes from both is carried as a pointer for each and a flag.
 * The inner space is private memory; a second run sorts out a group's shared memory in the same
 * way. */
#include "ir/lower/extremes.h"
#include "ir/opt/passes.h"
#include "ir/optimize.h"
#include "ir/typing.h"

typedef enum Space { SPACE_NULL, SPACE_DEVICE, SPACE_INNER, SPACE_EITHER } Space;

enum { PART_DEVICE, PART_INNER, PART_IS_INNER, PART_COUNT };

typedef struct Split {
    IrRef parts[PART_COUNT];
} Split;

typedef struct Assigner {
    IrFunction *function;
    IrType inner;
    Diag *diag;
    uint32_t value_count;
    IrRefList values; /* in reverse postorder */
    Space *spaces;    /* by value, for derived pointers */
    Split *splits;    /* by value, for those in SPACE_EITHER */
} Assigner;

static IrType part_type(const Assigner *assigner, uint32_t part)
{
    return (IrType[PART_COUNT]){IR_POINTER, assigner->inner, IR_BOOL}[part];
}

static bool is_sorted(const Assigner *assigner, IrType type)
{
    return type == IR_POINTER || type == assigner->inner;
}

static bool is_derived(const Assigner *assigner, const IrValue *value)
{
    return is_sorted(assigner, value->type) && ir_op_has(value->op, IR_CHOICE | IR_ADDRESS_STEP);
}

/* A value that is not a pointer counts as SPACE_NULL. */
static Space space_of(const Assigner *assigner, IrRef ref)
{
    const IrValue *value = ir_value(assigner->function, ref);
    if (!is_sorted(assigner, value->type) || value->op == IR_CONSTANT)
        return SPACE_NULL;
    if (ref < assigner->value_count && is_derived(assigner, value))
        return assigner->spaces[ref];
    return value->op == IR_SLOT || value->type == assigner->inner ? SPACE_INNER : SPACE_DEVICE;
}

static Space space_of_operands(const Assigner *assigner, IrRef ref)
{
    unsigned space = SPACE_NULL;
    IR_EACH_OPERAND (assigner->function, ref, operand)
        space |= space_of(assigner, operand);
    return (Space)space;
}

static void infer_spaces(const Assigner *assigner)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t index = 0; index < assigner->values.count; index++) {
            IrRef ref = assigner->values.items[index];
            if (!is_derived(assigner, ir_value(assigner->function, ref)))
                continue;
            Space space = space_of_operands(assigner, ref);
            changed |= space != assigner->spaces[ref];
            assigner->spaces[ref] = space;
        }
    }
}

static IrType type_in(const Assigner *assigner, Space space)
{
    return space == SPACE_INNER ? assigner->inner : IR_POINTER;
}

/* A value that is not a pointer is not split, so it stands for each of its parts. */
static IrRef part_of(const Assigner *assigner, IrRef ref, uint32_t part)
{
    Space space = space_of(assigner, ref);
    if (!is_sorted(assigner, ir_type_of(assigner->function, ref)))
        return ref;
    if (space == SPACE_EITHER)
        return assigner->splits[ref].parts[part];
    if (space == (part == PART_INNER ? SPACE_INNER : SPACE_DEVICE) && part != PART_IS_INNER)
        return ref;
    return ir_constant(assigner->function, part_type(assigner, part),
                       part == PART_IS_INNER && space == SPACE_INNER);
}

/* Makes the operands of `copy` one part of those of `ref`. */
static void take_parts(const Assigner *assigner, IrRef copy, IrRef ref, uint32_t part)
{
    IrValue value = *ir_value(assigner->function, copy);
    for (uint32_t position = 0; position < value.operand_count; position++)
        value.operands[position] =
            part_of(assigner, ir_operand(assigner->function, ref, position), part);
}

static IrRef copy_part(const Assigner *assigner, IrBuilder *builder, IrRef ref, IrType type,
                       uint32_t part)
{
    IrValue value = *ir_value(assigner->function, ref);
    IrRef copy = ir_insert(builder, value.op, type, value.immediate, value.operand_count, NULL);
    take_parts(assigner, copy, ref, part);
    return copy;
}

/* The operands of a phi may not be split yet; finish_value takes them again. */
static void split_pointer(const Assigner *assigner, IrRef ref)
{
    IrFunction *function = assigner->function;
    IrBuilder builder = ir_builder_before(function, ref);
    for (uint32_t part = 0; part < PART_COUNT; part++)
        assigner->splits[ref].parts[part] =
            part == PART_IS_INNER && ir_has(function, ref, IR_ADDRESS_STEP)
                ? part_of(assigner, ir_operand(function, ref, 0), part)
                : copy_part(assigner, &builder, ref, part_type(assigner, part), part);
}

static IrRef parts_equal(const Assigner *assigner, IrBuilder *builder, IrRef left, IrRef right)
{
    IrRef equal[PART_IS_INNER];
    for (uint32_t part = 0; part < PART_IS_INNER; part++)
        equal[part] = ir_binary(builder, IR_EQ, part_of(assigner, left, part),
                                part_of(assigner, right, part));
    return ir_select(builder, part_of(assigner, left, PART_IS_INNER), equal[PART_INNER],
                     equal[PART_DEVICE]);
}

/* Pointers into different spaces are equal only if both are null. */
static void split_comparison(const Assigner *assigner, IrRef ref)
{
    IrFunction *function = assigner->function;
    IrBuilder builder = ir_builder_before(function, ref);
    IrRef left = ir_operand(function, ref, 0);
    IrRef right = ir_operand(function, ref, 1);
    IrRef null = ir_constant(function, IR_POINTER, 0);
    IrRef same_space = ir_binary(&builder, IR_EQ, part_of(assigner, left, PART_IS_INNER),
                                 part_of(assigner, right, PART_IS_INNER));
    IrRef same_place = parts_equal(assigner, &builder, left, right);
    IrRef left_is_null = parts_equal(assigner, &builder, left, null);
    IrRef right_is_null = parts_equal(assigner, &builder, right, null);
    IrRef equal = ir_select(&builder, same_space, same_place,
                            ir_binary(&builder, IR_AND, left_is_null, right_is_null));
    ir_replace(function, ref,
               ir_value(function, ref)->op == IR_EQ ? equal : ir_not(&builder, equal));
}

/* No other iteration sees private memory. Gives the old value. */
static IrRef emit_plain_atomic(IrBuilder *builder, IrRef ref, IrRef pointer)
{
    const IrFunction *function = builder->function;
    IrValue atomic = *ir_value(function, ref);
    uint32_t alignment = ir_type_info[atomic.type].size_bytes;
    IrRef old = ir_load(builder, atomic.type, pointer, alignment);
    IrRef stored = ir_operand(function, ref, 1);
    if (atomic.op == IR_COMPARE_EXCHANGE)
        stored = ir_select(builder, ir_binary(builder, IR_EQ, old, stored),
                           ir_operand(function, ref, 2), old);
    else if (ir_is_float_extreme(atomic.immediate))
        stored = ir_select(
            builder, ir_build_beats(builder, (IrAtomic)atomic.immediate, stored, old), stored, old);
    else if (atomic.immediate != IR_ATOMIC_EXCHANGE)
        stored = ir_binary(builder, ir_atomic_operation[atomic.immediate], old, stored);
    ir_store(builder, pointer, stored, alignment);
    return old;
}

static bool is_needless_atomic(const Assigner *assigner, IrOp op)
{
    return assigner->inner == IR_PRIVATE && ir_is_atomic(op);
}

static IrRef emit_access(const Assigner *assigner, IrBuilder *builder, IrRef ref, uint32_t part)
{
    const IrFunction *function = assigner->function;
    if (part == PART_INNER && is_needless_atomic(assigner, ir_value(function, ref)->op))
        return emit_plain_atomic(builder, ref,
                                 part_of(assigner, ir_operand(function, ref, 0), part));
    return copy_part(assigner, builder, ref, ir_type_of(function, ref), part);
}

static void split_access(const Assigner *assigner, IrRef ref)
{
    IrFunction *function = assigner->function;
    IrValue access = *ir_value(function, ref);
    IrBlockRef tail = ir_split_block(function, ref);
    IrBlockRef arms[PART_IS_INNER];
    IrRef results[PART_IS_INNER];
    for (uint32_t part = 0; part < PART_IS_INNER; part++) {
        arms[part] = ir_add_block(function);
        IrBuilder arm = {function, arms[part], IR_NONE, access.site};
        results[part] = emit_access(assigner, &arm, ref, part);
        ir_jump(&arm, tail);
    }
    IrBuilder head = {function, access.block, IR_NONE, access.site};
    ir_branch(&head, part_of(assigner, ir_operand(function, ref, 0), PART_IS_INNER),
              arms[PART_INNER], arms[PART_DEVICE]);
    IrBuilder join = ir_builder_before(function, ref);
    ir_replace(function, ref,
               access.type == IR_VOID
                   ? IR_NONE
                   : ir_insert(&join, IR_PHI, access.type, 0, PART_IS_INNER, results));
}

/* The arguments of a call, or the results of a return, must be in the declared spaces. */
static bool match_signature(const Assigner *assigner, IrRef ref, const IrTypeList *types)
{
    IrValue value = *ir_value(assigner->function, ref);
    for (uint32_t position = 0; position < types->count; position++) {
        IrRef operand = ir_operand(assigner->function, ref, position);
        bool is_inner = types->items[position] == IR_PRIVATE;
        if (space_of(assigner, operand) & (is_inner ? SPACE_DEVICE : SPACE_INNER))
            return diag_fail(assigner->diag, DIAG_REFERENCE, value.site,
                             "a method too large to inline cannot share a reference that may lead "
                             "to either a local or an array");
        value.operands[position] = part_of(assigner, operand, is_inner ? PART_INNER : PART_DEVICE);
    }
    return true;
}

static void retype(const Assigner *assigner, IrRef ref)
{
    const IrFunction *function = assigner->function;
    IrValue *value = ir_value(function, ref);
    if (value->op == IR_RESULT) {
        const IrValue *call = ir_value(function, ir_operand(function, ref, 0));
        value->type =
            function->module->functions.items[call->immediate]->results.items[value->immediate];
    } else if (value->op == IR_SLOT) {
        value->type = IR_PRIVATE;
    }
}

static bool finish_value(const Assigner *assigner, IrRef ref)
{
    IrFunction *function = assigner->function;
    IrValue value = *ir_value(function, ref);
    Space space = space_of_operands(assigner, ref);
    if (value.op == IR_CALL)
        return match_signature(assigner, ref,
                               &function->module->functions.items[value.immediate]->arguments);
    if (value.op == IR_RETURN)
        return match_signature(assigner, ref, &function->results);

    if (space == SPACE_INNER && is_needless_atomic(assigner, value.op)) {
        IrBuilder builder = ir_builder_before(function, ref);
        ir_replace(function, ref, emit_access(assigner, &builder, ref, PART_INNER));
    } else if (space != SPACE_EITHER) {
        take_parts(assigner, ref, ref, space == SPACE_INNER ? PART_INNER : PART_DEVICE);
    } else if (value.op == IR_PHI) {
        for (uint32_t part = 0; part < PART_COUNT; part++)
            take_parts(assigner, assigner->splits[ref].parts[part], ref, part);
    } else if (ir_is_comparison(value.op)) {
        split_comparison(assigner, ref);
    } else if (!is_derived(assigner, &value)) {
        split_access(assigner, ref);
    }
    return true;
}

static bool assign_spaces(Assigner *assigner)
{
    IrFunction *function = assigner->function;
    IrCfg cfg = ir_cfg(function, ir_scratch(function));
    IR_EACH_IN_ORDER (function, cfg, ref) {
        IrType accessed = ir_accessed_type(function, ref);
        if (accessed != IR_VOID && !ir_is_number(accessed))
            return diag_fail(assigner->diag, DIAG_REFERENCE, ir_value(function, ref)->site,
                             "a reference cannot be kept in memory on a device");
        retype(assigner, ref);
        LIST_PUSH(ir_scratch(function), assigner->values, ref);
    }
    infer_spaces(assigner);
    for (uint32_t index = 0; index < assigner->values.count; index++) {
        IrRef ref = assigner->values.items[index];
        if (assigner->spaces[ref] == SPACE_EITHER)
            split_pointer(assigner, ref);
        else if (is_derived(assigner, ir_value(function, ref)))
            ir_value(function, ref)->type = type_in(assigner, assigner->spaces[ref]);
    }
    /* Backwards, so that splitting a block many times moves each value once. */
    for (uint32_t index = assigner->values.count; index > 0; index--)
        if (!finish_value(assigner, assigner->values.items[index - 1]))
            return false;
    return true;
}

bool ir_assign_spaces(IrFunction *function, IrType inner, Diag *diag)
{
    ir_run_pass(ir_remove_unreachable, function);
    ir_run_pass(ir_dce, function);
    Assigner assigner = {
        .function = function,
        .inner = inner,
        .diag = diag,
        .value_count = function->values.count,
        .spaces = IR_BY_VALUE(function, Space),
        .splits = IR_BY_VALUE(function, Split),
    };
    if (!assign_spaces(&assigner))
        return false;
    ir_end_function_pass("assign_spaces", function, true);
    ir_run_pass(ir_dce, function);
    return true;
}
