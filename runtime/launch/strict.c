#include "runtime/launch/strict.h"

#include "ir/analysis/cfg.h"
#include "ir/analysis/provenance.h"
#include "ir/analysis/waits.h"
#include "ir/simd/simd.h"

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

typedef struct LoopSearch {
    const IrModule *module;
    Arena arena;
    IrProvenance provenance;
    bool is_found;
} LoopSearch;

/* By value: the depth of the innermost loop in which it may change; 0 if there is none. */
static uint32_t *find_depths(LoopSearch *search, const IrFunction *function, const IrLoops *loops)
{
    uint32_t *depths = ARENA_NEW(&search->arena, uint32_t, function->values.count);
    IrRefList values = ir_values_in_order(function, &search->arena);
    for (uint32_t k = 0; k < values.count; k++) {
        IrRef ref = values.items[k];
        const IrValue *value = ir_value(function, ref);
        uint32_t own = loops->loops[loops->innermost[value->block]].depth;
        bool follows = value->op == IR_LOAD ? ir_is_read_only(&search->provenance, function,
                                                              ir_operand(function, ref, 0))
                                            : value->op != IR_PHI && ir_has(function, ref, IR_PURE);
        depths[ref] = follows ? 0 : own;
        for (uint32_t position = 0; follows && position < value->operand_count; position++) {
            uint32_t depth = depths[ir_operand(function, ref, position)];
            depths[ref] = depth > depths[ref] ? depth : depths[ref];
        }
    }
    return depths;
}

/* A loop that nothing in it can end, as `while (!done)`, waits for a write that no kernel sees. */
static bool find_endless_loop(void *state)
{
    LoopSearch *search = state;
    search->provenance = ir_provenance(search->module, &search->arena);
    for (uint32_t index = 0; index < search->module->functions.count; index++) {
        const IrFunction *function = search->module->functions.items[index];
        IrCfg cfg = ir_cfg(function, &search->arena);
        IrLoops loops = ir_loops(function, &cfg, &search->arena);
        const uint32_t *depths = find_depths(search, function, &loops);
        for (uint32_t number = 1; number < loops.count; number++) {
            const IrLoop *loop = &loops.loops[number];
            bool ends = false;
            for (uint32_t k = 0; k < loop->exits.count; k++) {
                IrEdge exit = loop->exits.items[k];
                IrRef condition = ir_operand(function, ir_block(function, exit.from)->last, 0);
                ends |= depths[condition] >= loop->depth &&
                        ir_terminator_op(function, exit.to) != IR_FAULT;
            }
            search->is_found |= !ends;
        }
    }
    return true;
}

static bool may_wait(const RuntimeProgram *program, bool *waits, Diag *diag)
{
    LoopSearch search = {program->module};
    bool answered = arena_protect(find_endless_loop, &search, diag);
    arena_release(&search.arena);
    *waits = search.is_found;
    return answered && (*waits || !program->shares_memory ||
                        ir_find_waits(program->module, false, waits, diag));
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
        return decline(diag, "An iteration may wait for another thread.");
    if (!program->device->backend->queue)
        return true;
    if (approximates)
        return decline(diag, "A GPU's transcendental functions differ from the host's in their "
                             "last bits.");
    return !program->shares_memory ||
           decline(diag, "A GPU's atomic operations are hidden from the host's other threads.");
}

bool strict_admit_undo(const RuntimeProgram *program, Diag *diag)
{
    return !program->shares_memory ||
           decline(diag, "It has atomic operations and might fault, and undoing it could lose "
                         "another thread's updates.");
}
