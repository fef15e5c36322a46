#include "runtime/replay.h"

#include "ir/roots.h"
#include "ir/simd/simd.h"

typedef struct Survey {
    const IrModule *module;
    bool fast_math;
    Arena *arena;
    const uint8_t *uses;
    bool writes_untraced; /* through a pointer with no root, so to any parameter that escapes */
    bool writes_escaping; /* to a parameter that a pointer with no root may reach */
} Survey;

/* The values of one function that its decisions depend on. */
typedef struct Slice {
    Arena *arena;
    const IrFunction *function;
    bool *reached;
    IrRefList waiting;
} Slice;

static void survey_writes(Survey *survey)
{
    const IrModule *module = survey->module;
    survey->uses = ir_parameter_uses(module, survey->arena);
    for (uint32_t index = 0; index < module->parameters.count; index++)
        survey->writes_escaping |= (survey->uses[index] & IR_USE_UNKNOWN) &&
                                   (survey->uses[index] & (IR_USE_STORE | IR_USE_ATOMIC));
    for (uint32_t index = 0; index < module->functions.count; index++) {
        const IrFunction *function = module->functions.items[index];
        for (IrRef ref = 1; ref < function->values.count; ref++)
            survey->writes_untraced |=
                ir_writes_device(function, ref) &&
                ir_root(function, ir_operand(function, ref, 0)) == IR_NO_ROOT;
    }
}

static bool may_be_written(const Survey *survey, const IrFunction *function, IrRef pointer)
{
    if (ir_type_of(function, pointer) != IR_POINTER)
        return false;
    uint32_t root = ir_root(function, pointer);
    if (root == IR_NO_ROOT)
        return survey->writes_untraced || survey->writes_escaping;
    return (survey->uses[root] & (IR_USE_STORE | IR_USE_ATOMIC)) ||
           (survey->writes_untraced && (survey->uses[root] & IR_USE_UNKNOWN));
}

static void reach_operands(Slice *slice, IrRef ref, uint32_t count)
{
    for (uint32_t position = 0; position < count; position++) {
        IrRef operand = ir_operand(slice->function, ref, position);
        if (!slice->reached[operand])
            LIST_PUSH(slice->arena, slice->waiting, operand);
        slice->reached[operand] = true;
    }
}

/* What goes into private memory or to another function is not followed, so it counts too. */
static void reach_decisions(Slice *slice)
{
    const IrFunction *function = slice->function;
    for (IrRef ref = 1; ref < function->values.count; ref++) {
        const IrValue *value = ir_value(function, ref);
        if (ir_writes_device(function, ref))
            reach_operands(slice, ref, 1);
        else if (value->block && ir_op_has(value->op, IR_WRITES | IR_FAULTS | IR_ENDS_BLOCK))
            reach_operands(slice, ref, value->operand_count);
    }
}

static bool decides_alike(const Survey *survey, const IrFunction *function)
{
    bool approximates = ir_simd_approximates(function, survey->fast_math);
    Slice slice = {survey->arena, function, ARENA_NEW(survey->arena, bool, function->values.count)};
    reach_decisions(&slice);
    while (slice.waiting.count) {
        IrRef ref = slice.waiting.items[--slice.waiting.count];
        const IrValue *value = ir_value(function, ref);
        if (ir_writes_device(function, ref) || (approximates && ir_is_float(value->type)) ||
            (value->op == IR_LOAD &&
             may_be_written(survey, function, ir_operand(function, ref, 0))))
            return false;
        reach_operands(&slice, ref, value->operand_count);
    }
    return true;
}

bool replay_is_faithful(const IrModule *module, bool fast_math, Arena *arena)
{
    Survey survey = {module, fast_math, arena};
    survey_writes(&survey);
    for (uint32_t index = 0; index < module->functions.count; index++)
        if (!decides_alike(&survey, module->functions.items[index]))
            return false;
    return true;
}
