#include "runtime/launch/strict.h"

#include "ir/analysis/nest.h"
#include "ir/analysis/waits.h"
#include "ir/simd/simd.h"

enum { CONDITION_DEPTH = 4 };

static bool decline(Diag *diag, const char *text)
{
    return diag_fail(diag, DIAG_HOST, NULL, "%s", text);
}

static bool has_atomics(const IrFunction *function)
{
    for (IrRef ref = 1; ref < function->values.count; ref++)
        if (ir_value(function, ref)->block && ir_is_atomic(ir_value(function, ref)->op))
            return true;
    return false;
}

/* Whether a uniform test for equality, as of `stop` or `state[0] != 0`, takes part in the
 * condition. */
static bool tests_flag(const IrNest *nest, IrRef condition, bool only_bytes, uint32_t depth)
{
    const IrFunction *function = nest->function;
    IrOp op = ir_value(function, condition)->op;
    if (op == IR_AND || op == IR_OR || op == IR_XOR || op == IR_SELECT) {
        IR_EACH_OPERAND (function, condition, operand)
            if (depth && tests_flag(nest, operand, only_bytes, depth - 1))
                return true;
    }
    if ((op != IR_EQ && op != IR_NE) || !ir_is_uniform(nest, condition))
        return false;
    IrRef tested = ir_operand(function, condition, 0);
    if (ir_value(function, tested)->op == IR_ZEXT || ir_value(function, tested)->op == IR_SEXT)
        tested = ir_operand(function, tested, 0);
    return only_bytes ? ir_type_of(function, tested) == IR_I8
                      : ir_value(function, tested)->op == IR_PARAMETER ||
                            ir_value(function, tested)->op == IR_LOAD;
}

/* A kernel reads its captures once, so it would miss the write that such a loop waits for: one
 * that nothing in it can end, as `while (!done)`, or that a flag may end. Most uniform tests before
 * a fault only check an argument, so there only a bool is taken for a flag. */
static bool polls(const IrNest *nest, uint32_t number)
{
    const IrFunction *function = nest->function;
    const IrLoop *loop = &nest->loops.loops[number];
    bool ends = false;
    for (uint32_t k = 0; k < loop->exits.count; k++) {
        IrEdge exit = loop->exits.items[k];
        IrRef condition = ir_operand(function, ir_block(function, exit.from)->last, 0);
        bool faults = ir_terminator_op(function, exit.to) == IR_FAULT;
        if (tests_flag(nest, condition, faults, CONDITION_DEPTH))
            return true;
        ends |= !faults && ir_varies_in(nest, condition, number);
    }
    return !ends;
}

static bool has_polling_loop(const IrNest *nest)
{
    const IrFunction *function = nest->function;
    for (uint32_t number = 1; number < nest->loops.count; number++)
        if (polls(nest, number))
            return true;
    IR_EACH_OP (function, IR_CHECK, check)
        if (nest->loops.innermost[ir_value(function, check)->block] &&
            tests_flag(nest, ir_operand(function, check, 0), true, CONDITION_DEPTH))
            return true;
    return false;
}

static bool has_flag_test(const IrNest *nest)
{
    IR_ALL_VALUES (nest->function, ref) {
        IrOp op = ir_value(nest->function, ref)->op;
        if ((op == IR_BRANCH || op == IR_CHECK) &&
            tests_flag(nest, ir_operand(nest->function, ref, 0), op == IR_CHECK, CONDITION_DEPTH))
            return true;
    }
    return false;
}

typedef struct Search {
    const IrModule *module;
    bool (*matches)(const IrNest *nest);
    bool is_found;
} Search;

static bool search_functions(void *state, Arena *arena)
{
    Search *search = state;
    IrProvenance provenance = ir_provenance(search->module, arena);
    IR_EACH_FUNCTION (search->module, function) {
        IrNest nest = ir_nest(function, &provenance, arena);
        search->is_found |= search->matches(&nest);
    }
    return true;
}

bool strict_may_poll(const RuntimeDevice *device)
{
    if (!device->run.program)
        return true;
    Search search = {device->run.program->module, has_flag_test};
    Diag ignored;
    return !arena_lend(search_functions, &search, &ignored) || search.is_found;
}

static bool may_wait(const RuntimeProgram *program, bool *waits, Diag *diag)
{
    Search search = {program->module, has_polling_loop};
    bool answered = arena_lend(search_functions, &search, diag);
    *waits = search.is_found;
    return answered && (*waits || !program->shares_memory ||
                        ir_find_waits(program->module, false, waits, diag));
}

bool strict_forbids_lanes(const RuntimeProgram *program)
{
    return program->module->is_strict && ir_scatters_updates(ir_guard_references(program->guard));
}

bool strict_admit(RuntimeProgram *program, Diag *diag)
{
    const IrModule *module = program->module;
    if (!module->is_strict)
        return true;
    bool approximates = false, waits = false;
    for (uint32_t index = 0; index < module->functions.count; index++) {
        program->shares_memory |= has_atomics(module->functions.items[index]);
        approximates |= ir_simd_approximates(module->functions.items[index], false);
    }
    if (!may_wait(program, &waits, diag))
        return false;
    if (waits)
        return decline(diag, "An inner loop may wait for another thread, or for a flag.");
    if (!program->device->backend->queue)
        return true;
    if (approximates)
        return decline(diag, "A GPU's transcendental functions differ from the host's in their "
                             "last bits.");
    if (strict_forbids_lanes(program))
        return decline(diag, "It updates elements that its data chooses, and a GPU's threads would "
                             "collide there far more often than the host's.");
    return !program->shares_memory ||
           decline(diag, "A GPU's atomic operations are hidden from the host's other threads.");
}

bool strict_admit_undo(const RuntimeProgram *program, Diag *diag)
{
    return !program->shares_memory ||
           decline(diag, "It has atomic operations and might fault, and undoing it could lose "
                         "another thread's updates.");
}
