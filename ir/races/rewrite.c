/* Rewrites a kernel as its race plan says: updates become atomic operations, stores to a fixed
 * element are deferred, and checks watch the rest. Claims and traps come before the access that
 * they stand for, so a kernel that raises neither fault has had no race there. */
#include "ir/lower/privatisation.h"
#include "ir/optimize.h"
#include "ir/pass.h"
#include "ir/races/accesses.h"

typedef struct Rewriting {
    const IrRaces *races;
    const IrRacePlan *plan;
    IrFunction *kernel;
    IrRef *copies; /* by value of the original */
} Rewriting;

void races_check(IrBuilder *builder, IrRef is_safe, const IrRace *race)
{
    IrModule *module = builder->function->module;
    LIST_PUSH(&module->arena, module->faults,
              (IrFault){.exception = IR_RACE_FAULT,
                        .message = "Two iterations reached the same element.",
                        .site = builder->site,
                        .origin = race,
                        .is_retried = true});
    ir_check(builder, is_safe, module->faults.count - 1, IR_NONE, IR_NONE);
}

/* An iteration's mark is never zero, since no loop reaches the greatest index. */
static void claim(IrBuilder *builder, const IrRaceAction *action)
{
    IrFunction *kernel = builder->function;
    IrType type = kernel->module->index_type;
    IrRef cell = ir_offset(
        builder, ir_parameter(kernel, kernel->module->parameters.count - IR_RACE_PARAMETERS),
        (int64_t)(action->claim - 1) * ir_type_info[type].size_bytes);
    IrRef mark = ir_binary(builder, IR_XOR, ir_blockless(kernel, IR_ITERATION, type, 0),
                           ir_constant(kernel, type, type == IR_I32 ? INT32_MAX : INT64_MAX));
    IrRef holder = ir_emit(builder, IR_ATOMIC, type, IR_ATOMIC_EXCHANGE, 2, (IrRef[]){cell, mark});
    IrRef was_free = ir_binary(builder, IR_EQ, holder, ir_constant(kernel, type, 0));
    races_check(builder,
                ir_binary(builder, IR_OR, was_free, ir_binary(builder, IR_EQ, holder, mark)),
                &action->race);
}

/* Replaces the store that the builder stands before with maxima, which are privatised. */
static void defer(IrBuilder *builder, uint32_t number)
{
    IrFunction *kernel = builder->function;
    IrRef value = ir_operand(kernel, builder->before, 1);
    IrType type = ir_type_of(kernel, value);
    if (ir_is_float(type))
        value = ir_unary(builder, IR_BITCAST, ir_bits_type(type), value);
    value = ir_resize(builder, value, IR_I64, false);
    IrRef half_bits = ir_constant(kernel, IR_I64, 32);
    IrRef halves[] = {ir_binary(builder, IR_AND, value, ir_constant(kernel, IR_I64, UINT32_MAX)),
                      ir_binary(builder, IR_LSHR, value, half_bits)};
    IrRef rank = ir_binary(builder, IR_ADD, ir_blockless(kernel, IR_ITERATION, IR_I32, 0),
                           ir_constant(kernel, IR_I32, INT32_MIN + 1));
    rank = ir_binary(builder, IR_SHL, ir_resize(builder, rank, IR_I64, false), half_bits);
    for (uint32_t half = 0; half < (ir_width(type) > 32 ? 2 : 1); half++) {
        IrRef cell =
            ir_offset(builder, ir_parameter(kernel, kernel->module->parameters.count - 1),
                      (int64_t)((number * sizeof(IrLatestStore)) + (half * sizeof(uint64_t))));
        ir_emit(builder, IR_ATOMIC, IR_I64, IR_ATOMIC_UMAX, 2,
                (IrRef[]){cell, ir_binary(builder, IR_OR, rank, halves[half])});
    }
    ir_remove(kernel, builder->before);
}

/* With the identity in place of the old value, the chain computes the atomic operation's operand;
 * and the test of a running extreme passes for every value that could change it. */
static void make_atomic(const Rewriting *rewriting, const RaceAccess *access)
{
    IrFunction *kernel = rewriting->kernel;
    IrRef store = rewriting->copies[access->reference->access];
    IrRef load = rewriting->copies[access->update.load];
    IrType type = ir_type_of(kernel, load);
    IrBuilder builder = ir_builder_before(kernel, store);
    int64_t identity =
        ir_private_copy_identity(&(IrPrivateCopy){.kind = access->update.kind, .type = type});
    ir_replace(kernel, load, ir_constant(kernel, type, identity));
    ir_emit(&builder, IR_ATOMIC, type, access->update.kind, 2,
            (IrRef[]){ir_operand(kernel, store, 0), ir_operand(kernel, store, 1)});
    ir_remove(kernel, store);
}

static bool rewrite_races(IrModule *module, void *state, Diag *diag)
{
    Rewriting *rewriting = state;
    const IrRaces *races = rewriting->races;
    const IrRaceAction *actions = rewriting->plan->actions;
    IrFunction *kernel = rewriting->kernel = module->functions.items[0];
    ir_add_parameter(module, IR_PARAMETER_BUFFER, IR_VOID, "claims");
    ir_add_parameter(module, IR_PARAMETER_BUFFER, IR_VOID, "latest stores");
    rewriting->copies = ir_find_copies(races->module->functions.items[0], kernel, &module->scratch);
    for (uint32_t at = 0; at < races->access_count; at++) {
        IrBuilder builder =
            ir_builder_before(kernel, rewriting->copies[races->accesses[at].reference->access]);
        if (actions[at].traps)
            races_check(&builder, ir_constant(kernel, IR_BOOL, false), &actions[at].race);
        else if (actions[at].claim)
            claim(&builder, &actions[at]);
        else if (actions[at].latest)
            defer(&builder, actions[at].latest - 1);
    }
    for (uint32_t at = 0; at < races->access_count; at++)
        if (actions[at].is_atomic)
            make_atomic(rewriting, &races->accesses[at]);
    return ir_optimize(module, diag);
}

IrModule *ir_races_rewrite(const IrRaces *races, const IrRacePlan *plan, Diag *diag)
{
    Rewriting rewriting = {races, plan};
    return ir_transform(ir_module_clone(races->module, diag), rewrite_races, &rewriting, diag);
}
