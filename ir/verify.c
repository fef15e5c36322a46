/* Checks the module, then each function's edges, then its values. Messages hold no semicolon before
 * the remedy, where the parser cuts them. */
#include "ir/analysis/cfg.h"
#include "ir/optimize.h"
#include "ir/typing.h"

typedef struct Verifier {
    const IrModule *module;
    bool finished;
    Diag *diag;
    Arena arena;
    uint32_t function_index;
    const IrFunction *function;
    IrCfg cfg;
    bool *seen; /* by value */
} Verifier;

static bool fail_module(const Verifier *verifier, const char *problem)
{
    return diag_fail(verifier->diag, DIAG_INTERNAL, NULL, "invalid IR: %s", problem);
}

static bool fail_block(const Verifier *verifier, IrBlockRef block, const char *problem)
{
    const IrFunction *function = verifier->function;
    return diag_fail(
        verifier->diag, DIAG_INTERNAL, ir_value(function, ir_block(function, block)->last)->site,
        "invalid IR: block %u of function %u %s", block, verifier->function_index, problem);
}

static bool fail_value(Verifier *verifier, IrRef ref, const char *problem)
{
    const IrFunction *function = verifier->function;
    const IrValue *value = ir_value(function, ref);
    const char *types = "";
    for (uint32_t position = 0; position < value->operand_count && position < 4; position++) {
        IrRef operand = value->operands[position];
        IrType type = operand < function->values.count
                          ? ir_type_of(function, ir_current(function, operand))
                          : IR_VOID;
        types = arena_format(&verifier->arena, "%s%s%s", types, position ? ", " : "",
                             ir_type_info[type].text);
    }
    return diag_fail(verifier->diag, DIAG_INTERNAL, value->site,
                     "invalid IR: value %u of function %u, %s = %s(%s), %s", ref,
                     verifier->function_index, ir_type_info[value->type].text,
                     ir_op_info[value->op].text, types, problem);
}

static bool verify_list(Verifier *verifier, IrBlockRef block)
{
    const IrFunction *function = verifier->function;
    IrRef previous = IR_NONE;
    IR_EACH_VALUE (function, block, ref) {
        const IrValue *value = ir_value(function, ref);
        if (value->block != block || value->previous != previous || value->replacement ||
            ir_op_has(value->op, IR_BLOCKLESS))
            return fail_value(verifier, ref, "does not belong in its block");
        if (value->op == IR_PHI && previous && ir_value(function, previous)->op != IR_PHI)
            return fail_value(verifier, ref, "is not at the start of its block");
        if (value->op == IR_SLOT && block != IR_ENTRY_BLOCK)
            return fail_value(verifier, ref, "is not in the entry block");
        if (ir_op_has(value->op, IR_ENDS_BLOCK) != (value->next == IR_NONE))
            return fail_block(verifier, block, "does not end with its only terminator");
        previous = ref;
    }
    return previous == ir_block(function, block)->last ||
           fail_block(verifier, block, "has a broken list of values");
}

static bool verify_successors(const Verifier *verifier, IrBlockRef ref)
{
    const IrFunction *function = verifier->function;
    const IrBlock *block = ir_block(function, ref);
    IrOp op = ir_value(function, block->last)->op;
    if (block->successor_count != (op == IR_BRANCH ? 2U : op == IR_JUMP) ||
        (op == IR_BRANCH && block->successors[0] == block->successors[1]))
        return fail_block(verifier, ref, "has the wrong successors for its terminator");
    IR_EACH_SUCCESSOR (function, ref, target)
        if (target <= IR_ENTRY_BLOCK || target >= function->blocks.count ||
            !ir_block(function, target)->first)
            return fail_block(verifier, ref, "leads to the entry block or to an empty one");
    return true;
}

/* `unclaimed` has, by block, a bit for each outgoing edge that no predecessor list has named. */
static bool verify_predecessors(const Verifier *verifier, IrBlockRef block, uint8_t *unclaimed)
{
    const IrFunction *function = verifier->function;
    IR_EACH_PREDECESSOR (function, block, from) {
        if (from >= function->blocks.count)
            return fail_block(verifier, block, "lists a predecessor that does not exist");
        const IrBlockRef *successors = ir_block(function, from)->successors;
        uint32_t side = successors[0] != block;
        if (successors[side] != block || !(unclaimed[from] & 1U << side))
            return fail_block(verifier, block, "lists a predecessor that has no such edge");
        unclaimed[from] ^= (uint8_t)(1U << side);
    }
    return true;
}

static bool verify_blocks(Verifier *verifier)
{
    const IrFunction *function = verifier->function;
    uint32_t count = function->blocks.count;
    if (!ir_block(function, IR_ENTRY_BLOCK)->first)
        return fail_block(verifier, IR_ENTRY_BLOCK, "is empty");
    uint8_t *unclaimed = ARENA_NEW(&verifier->arena, uint8_t, count);
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < count; block++) {
        if (!verify_list(verifier, block) || !verify_successors(verifier, block))
            return false;
        unclaimed[block] = (uint8_t)((1U << ir_block(function, block)->successor_count) - 1);
    }
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < count; block++)
        if (!verify_predecessors(verifier, block, unclaimed))
            return false;
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < count; block++)
        if (unclaimed[block])
            return fail_block(verifier, block, "is missing from a successor's predecessors");
    return true;
}

static bool is_available(const Verifier *verifier, IrRef ref, uint32_t position, IrRef operand)
{
    const IrValue *user = ir_value(verifier->function, ref);
    IrBlockRef home = ir_value(verifier->function, operand)->block;
    IrBlockRef place = ir_use_block(verifier->function, ref, position);
    if (user->op != IR_PHI && home == place)
        return verifier->seen[operand];
    return verifier->cfg.position[place] == IR_UNREACHED ||
           ir_dominates(&verifier->cfg, home, place);
}

static bool verify_operand(Verifier *verifier, IrRef ref, uint32_t position)
{
    const IrFunction *function = verifier->function;
    IrRef written = ir_value(function, ref)->operands[position];
    if (!written || written >= function->values.count)
        return fail_value(verifier, ref, "lacks an operand");
    IrRef operand = ir_current(function, written);
    if (ir_has(function, operand, IR_BLOCKLESS) && !ir_value(function, operand)->block)
        return ir_is_well_typed(function, operand, verifier->finished) ||
               fail_value(verifier, ref, "uses an invalid constant, parameter or capture");
    if (!ir_value(function, operand)->block)
        return fail_value(verifier, ref, "uses a removed value");
    return is_available(verifier, ref, position, operand) ||
           fail_value(verifier, ref, "uses a value that does not dominate it");
}

static bool verify_value(Verifier *verifier, IrRef ref)
{
    const IrFunction *function = verifier->function;
    const IrValue *value = ir_value(function, ref);
    int expected = value->op == IR_PHI ? (int)ir_block(function, value->block)->predecessors.count
                                       : ir_op_info[value->op].operand_count;
    if ((expected != IR_VARIADIC && (int)value->operand_count != expected) ||
        (value->op == IR_PHI && value->block == IR_ENTRY_BLOCK))
        return fail_value(verifier, ref, "has the wrong number of operands");
    for (uint32_t position = 0; position < value->operand_count; position++)
        if (!verify_operand(verifier, ref, position))
            return false;
    if (!ir_is_well_typed(function, ref, verifier->finished))
        return fail_value(verifier, ref, "has a wrong type or immediate");
    verifier->seen[ref] = true;
    return true;
}

static bool verify_function(void *state)
{
    Verifier *verifier = state;
    const IrFunction *function = verifier->function;
    if (!verify_blocks(verifier))
        return false;
    verifier->cfg = ir_cfg(function, &verifier->arena);
    verifier->seen = ARENA_NEW(&verifier->arena, bool, function->values.count);
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++) {
        if (verifier->finished && ir_block(function, block)->first &&
            verifier->cfg.position[block] == IR_UNREACHED)
            return fail_block(verifier, block, "is unreachable");
        IR_EACH_VALUE (function, block, ref)
            if (!verify_value(verifier, ref))
                return false;
    }
    return true;
}

static bool is_valid_parameter(const IrModule *module, uint32_t index)
{
    const IrParameter *parameter = &module->parameters.items[index];
    if (parameter->kind == IR_PARAMETER_SCALAR || parameter->kind == IR_PARAMETER_TABLE)
        return ir_is_number(parameter->type);
    if (parameter->kind == IR_PARAMETER_ROW_OFFSETS)
        return index > 0 && module->parameters.items[index - 1].kind == IR_PARAMETER_ROWS;
    return parameter->type == IR_VOID;
}

static bool verify_module(void *state)
{
    Verifier *verifier = state;
    const IrModule *module = verifier->module;
    if (!ir_is_index(module->index_type))
        return fail_module(verifier, "the index is neither i32 nor i64");
    if (!module->functions.count ||
        (module->functions.items[0]->arguments.count && !module->functions.items[0]->lanes) ||
        module->functions.items[0]->results.count)
        return fail_module(verifier,
                           "the first function must be a kernel, with no arguments or results");
    for (uint32_t index = 0; index < module->parameters.count; index++)
        if (!is_valid_parameter(module, index))
            return fail_module(
                verifier,
                arena_format(&verifier->arena, "parameter %u has a wrong type or place", index));
    for (uint32_t index = 0; index < module->functions.count; index++) {
        verifier->function = module->functions.items[index];
        verifier->function_index = index;
        if (!verify_function(verifier))
            return false;
    }
    return ir_callers_first(module, &verifier->arena).count == module->functions.count ||
           fail_module(verifier, "functions call each other in a cycle");
}

static bool run_verifier(bool (*verify)(void *state), Verifier *verifier)
{
    bool is_valid = arena_protect(verify, verifier, verifier->diag);
    arena_release(&verifier->arena);
    return is_valid;
}

bool ir_verify(const IrModule *module, bool finished, Diag *diag)
{
    return run_verifier(verify_module,
                        &(Verifier){.module = module, .finished = finished, .diag = diag});
}

bool ir_verify_function(const IrFunction *function, Diag *diag)
{
    Verifier verifier = {.module = function->module, .function = function, .diag = diag};
    while (function->module->functions.items[verifier.function_index] != function)
        verifier.function_index++;
    return run_verifier(verify_function, &verifier);
}
