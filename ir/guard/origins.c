#include "ir/guard/origins.h"

#include "ir/cfg.h"

static uint64_t *set_at(const GuardOrigins *origins, uint64_t *sets, int64_t index)
{
    return sets + (index * origins->words);
}

static uint64_t *set_of(const GuardOrigins *origins, uint32_t function, IrRef pointer)
{
    const IrValue *value = ir_value(origins->module->functions.items[function], pointer);
    if (value->op == IR_ARGUMENT)
        return set_at(origins, origins->arguments[function], value->immediate);
    return set_at(origins, origins->values[function], pointer);
}

static bool include(const GuardOrigins *origins, uint64_t *set, const uint64_t *more)
{
    uint64_t added = 0;
    for (uint32_t i = 0; i < origins->words; i++) {
        added |= more[i] & ~set[i];
        set[i] |= more[i];
    }
    return added != 0;
}

/* True if a set grew. */
static bool propagate(const GuardOrigins *origins, uint32_t index, IrRef ref)
{
    const IrFunction *function = origins->module->functions.items[index];
    const IrValue *value = ir_value(function, ref);
    if (value->op == IR_RESULT) {
        int64_t callee = ir_value(function, ir_operand(function, ref, 0))->immediate;
        return include(origins, set_of(origins, index, ref),
                       set_at(origins, origins->results[callee], value->immediate));
    }
    bool grew = false;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        IrRef operand = ir_operand(function, ref, i);
        if (ir_type_of(function, operand) != IR_POINTER)
            continue;
        const uint64_t *set = set_of(origins, index, operand);
        if (value->op == IR_CALL)
            grew |= include(origins, set_at(origins, origins->arguments[value->immediate], i), set);
        else if (value->op == IR_RETURN)
            grew |= include(origins, set_at(origins, origins->results[index], i), set);
        else if (value->type == IR_POINTER)
            grew |= include(origins, set_of(origins, index, ref), set);
    }
    return grew;
}

static void start_function(GuardOrigins *origins, uint32_t index, Arena *arena)
{
    const IrFunction *function = origins->module->functions.items[index];
    size_t words = origins->words;
    origins->arguments[index] = ARENA_NEW(arena, uint64_t, words * function->arguments.count);
    origins->results[index] = ARENA_NEW(arena, uint64_t, words * function->results.count);
    origins->values[index] = ARENA_NEW(arena, uint64_t, words * function->values.count);
    for (IrRef ref = 1; ref < function->values.count; ref++) {
        const IrValue *value = ir_value(function, ref);
        if (value->op == IR_PARAMETER && value->type == IR_POINTER)
            set_of(origins, index, ref)[value->immediate / 64] = (uint64_t)1
                                                                 << (value->immediate % 64);
    }
}

GuardOrigins guard_find_origins(const IrModule *module, Arena *arena)
{
    uint32_t count = module->functions.count;
    GuardOrigins origins = {
        module, (module->parameters.count / 64) + 1, ARENA_NEW(arena, uint64_t *, count),
        ARENA_NEW(arena, uint64_t *, count), ARENA_NEW(arena, uint64_t *, count)};
    IrCfg *cfgs = ARENA_NEW(arena, IrCfg, count);
    for (uint32_t index = 0; index < count; index++) {
        start_function(&origins, index, arena);
        cfgs[index] = ir_cfg(module->functions.items[index], arena);
    }
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t index = 0; index < count; index++)
            for (uint32_t i = 0; i < cfgs[index].count; i++)
                IR_EACH_VALUE (module->functions.items[index], cfgs[index].order[i], ref)
                    grew |= propagate(&origins, index, ref);
    }
    return origins;
}

uint32_t guard_next_origin(const GuardOrigins *origins, uint32_t function, IrRef pointer,
                           uint32_t from)
{
    const uint64_t *set = set_of(origins, function, pointer);
    while (from < origins->module->parameters.count && !((set[from / 64] >> (from % 64)) & 1))
        from++;
    return from;
}
