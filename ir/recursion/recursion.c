/* Finds the cycles of the call graph, and copies each into the functions that enter it. */
#include "ir/counted_loop.h"
#include "ir/opt/passes.h"
#include "ir/recursion/region.h"

typedef struct CallGraph {
    IrModule *module;
    const IrRecursion *functions;
    Arena *arena;
    bool **reaches; /* by caller and callee: through one call or more */
} CallGraph;

/* One call from outside a cycle, being replaced. */
typedef struct Inlining {
    Region region;
    IrBlockRef *headers; /* by function; its phis are the arguments */
    IrRefList *arguments;
    ArenaMap results; /* a variable for each position and type */
} Inlining;

static void find_reaches(CallGraph *graph)
{
    uint32_t count = graph->module->functions.count;
    IrRefList *callees = ARENA_NEW(graph->arena, IrRefList, count);
    uint32_t *waiting = ARENA_NEW(graph->arena, uint32_t, count + 1);
    for (uint32_t k = 0; k < count; k++)
        IR_EACH_OP (graph->module->functions.items[k], IR_CALL, call)
            LIST_PUSH(graph->arena, callees[k],
                      (uint32_t)ir_value(graph->module->functions.items[k], call)->immediate);
    graph->reaches = ARENA_NEW(graph->arena, bool *, count);
    for (uint32_t start = 0; start < count; start++) {
        bool *reached = graph->reaches[start] = ARENA_NEW(graph->arena, bool, count);
        waiting[0] = start;
        for (uint32_t waiting_count = 1; waiting_count;) {
            uint32_t caller = waiting[--waiting_count];
            for (uint32_t k = 0; k < callees[caller].count; k++) {
                uint32_t callee = callees[caller].items[k];
                if (!reached[callee])
                    waiting[waiting_count++] = callee;
                reached[callee] = true;
            }
        }
    }
}

static bool is_inlined(const CallGraph *graph, int64_t function)
{
    return graph->functions[function].is_inlined || graph->reaches[function][function];
}

static IrRef result_variable(Inlining *inlining, uint32_t position, IrType type)
{
    uint32_t key[] = {position, type};
    uint64_t *slot = arena_map_at(inlining->region.arena, &inlining->results, key, sizeof key);
    if (!*slot)
        *slot = ir_slot(inlining->region.function, ir_type_info[type].size_bytes);
    return (IrRef)*slot;
}

static bool is_resize(IrOp op)
{
    return op == IR_ZEXT || op == IR_SEXT || op == IR_TRUNCATE;
}

/* What `ref` is a copy of, after these jumps. A bool or a byte is widened on its way. */
static IrRef trace_back(const IrFunction *function, IrRef ref, const IrBlockRef *path,
                        uint32_t jumps)
{
    IrType type = ir_type_of(function, ref);
    for (;;) {
        const IrValue *value = ir_value(function, ref);
        if (is_resize(value->op) && ir_width(ir_operand_type(function, ref, 0)) >= ir_width(type)) {
            ref = ir_operand(function, ref, 0);
            continue;
        }
        while (jumps && path[jumps] != value->block)
            jumps--;
        if (!jumps || value->op != IR_PHI)
            return ref;
        ref = ir_incoming(function, ref, path[--jumps]);
    }
}

/* Whether the function only returns the call's results, perhaps through empty blocks. */
static bool is_tail_call(const IrFunction *function, IrRef call)
{
    enum { JUMP_LIMIT = 8 };
    IrBlockRef path[JUMP_LIMIT + 1] = {ir_value(function, call)->block};
    uint32_t jumps = 0;
    IrRef ref = ir_value(function, call)->next;
    for (IrOp op; (op = ir_value(function, ref)->op) != IR_RETURN;) {
        if (op == IR_JUMP && jumps < JUMP_LIMIT) {
            path[jumps + 1] = ir_block(function, path[jumps])->successors[0];
            ref = ir_block(function, path[++jumps])->first;
        } else if (op == IR_PHI || op == IR_RESULT || is_resize(op)) {
            ref = ir_value(function, ref)->next;
        } else {
            return false;
        }
    }
    for (uint32_t k = 0; k < ir_value(function, ref)->operand_count; k++) {
        IrRef result = trace_back(function, ir_operand(function, ref, k), path, jumps);
        const IrValue *value = ir_value(function, result);
        if (value->op != IR_RESULT || value->immediate != k ||
            value->type != ir_operand_type(function, ref, k) ||
            ir_operand(function, result, 0) != call)
            return false;
    }
    return true;
}

/* Such a call cannot take over its caller's slots. */
static bool may_pass_slot(const Region *region, IrRef call)
{
    IR_EACH_OPERAND (region->function, call, operand)
        if (ir_is_pointer(ir_type_of(region->function, operand)))
            return region->slots.count > 0;
    return false;
}

/* Ends the call's block with a jump to the callee. Returns the block that has the rest. */
static IrBlockRef enter(Inlining *inlining, IrRef call, IrBlockRef rest)
{
    IrFunction *function = inlining->region.function;
    IrValue value = *ir_value(function, call);
    IrBuilder builder = {function, value.block, IR_NONE, value.site};
    IrBlockRef tail = ir_split_block(function, call);
    ir_jump(&builder, inlining->headers[value.immediate]);
    for (uint32_t k = 0; k < value.operand_count; k++)
        ir_feed_phi(function, inlining->arguments[value.immediate].items[k],
                    ir_operand(function, call, k));
    ir_remove(function, call);
    if (rest)
        ir_jump(&(IrBuilder){function, rest, IR_NONE, value.site}, tail);
    return tail;
}

static void copy_function(Inlining *inlining, const IrFunction *original, uint32_t number)
{
    Region *region = &inlining->region;
    IrFunction *function = region->function;
    IrBlockRef header = inlining->headers[number] = ir_add_block(function);
    for (uint32_t k = 0; k < original->arguments.count; k++)
        LIST_PUSH(region->arena, inlining->arguments[number],
                  ir_phi(function, header, original->arguments.items[k]));
    ir_append_copy(function, original, IR_NONE, inlining->arguments[number]);
    ir_jump(&(IrBuilder){function, header}, header + 1);
}

static void pass_results(Inlining *inlining, IrRef ref)
{
    IrFunction *function = inlining->region.function;
    IrValue value = *ir_value(function, ref);
    IrBuilder builder = {function, value.block, IR_NONE, value.site};
    ir_remove(function, ref);
    for (uint32_t k = 0; k < value.operand_count; k++) {
        IrRef result = ir_operand(function, ref, k);
        IrType type = ir_type_of(function, result);
        ir_store(&builder, result_variable(inlining, k, type), result,
                 ir_type_info[type].size_bytes);
    }
    ir_jump(&builder, inlining->region.returned);
}

/* Replaces each RESULT of a removed call by a load of its variable. That is safe because each
 * result follows its call directly. */
static void take_results(Inlining *inlining)
{
    IrFunction *function = inlining->region.function;
    IR_EACH_OP (function, IR_RESULT, ref) {
        if (ir_value(function, ir_operand(function, ref, 0))->block)
            continue;
        IrType type = ir_type_of(function, ref);
        IrRef variable =
            result_variable(inlining, (uint32_t)ir_value(function, ref)->immediate, type);
        IrBuilder builder = ir_builder_before(function, ref);
        ir_replace(function, ref, ir_load(&builder, type, variable, ir_type_info[type].size_bytes));
    }
}

static void link_calls(Inlining *inlining)
{
    Region *region = &inlining->region;
    IrFunction *function = region->function;
    IR_EACH_OP (function, IR_CALL, call) {
        if (!region_defines(region, call) ||
            !inlining->headers[ir_value(function, call)->immediate])
            continue;
        bool is_tail = is_tail_call(function, call) && !may_pass_slot(region, call);
        IrEdge suspension = {ir_value(function, call)->block,
                             is_tail ? IR_NONE : ir_add_block(function)};
        enter(inlining, call, suspension.to);
        if (!is_tail)
            LIST_PUSH(region->arena, region->suspensions, suspension);
    }
}

/* An argument that every call passes on unchanged need not be saved. */
static void drop_unchanging(IrFunction *function, IrRefList phis)
{
    for (uint32_t k = 0; k < phis.count; k++) {
        IrRef phi = phis.items[k];
        IrRef only = IR_NONE;
        bool changes = false;
        IR_EACH_OPERAND (function, phi, operand) {
            changes |= only && operand != only && operand != phi;
            only = operand == phi ? only : operand;
        }
        if (!changes)
            ir_replace(function, phi, only);
    }
}

static bool inline_call(const CallGraph *graph, IrFunction *function, IrRef call, Arena *arena,
                        Diag *diag)
{
    uint32_t count = graph->module->functions.count;
    int64_t callee = ir_value(function, call)->immediate;
    Inlining inlining = {.region = {function, arena, .entry = ir_value(function, call)->block},
                         .headers = ARENA_NEW(arena, IrBlockRef, count),
                         .arguments = ARENA_NEW(arena, IrRefList, count)};
    Region *region = &inlining.region;

    /* The rest of the caller gets its block first, so that the region does not include it. */
    region->exit = ir_split_block(function, ir_value(function, call)->next);
    ir_jump(&(IrBuilder){function, region->entry}, region->exit);
    region->first_block = region->returned = ir_add_block(function);
    for (uint32_t k = 0; k < count; k++) {
        if (k != callee && !(graph->reaches[callee][k] && graph->reaches[k][callee]))
            continue;
        copy_function(&inlining, graph->module->functions.items[k], k);
        if (graph->functions[k].depth > region->limit.depth)
            region->limit = graph->functions[k];
    }
    IR_EACH_OP (function, IR_SLOT, slot)
        if (region_defines(region, slot))
            LIST_PUSH(arena, region->slots, slot);
    link_calls(&inlining);
    ir_remove(function, ir_block(function, enter(&inlining, call, IR_NONE))->last);
    IR_EACH_OP (function, IR_RETURN, ref)
        if (region_defines(region, ref))
            pass_results(&inlining, ref);
    take_results(&inlining);
    for (uint32_t k = 0; k < count; k++)
        drop_unchanging(function, inlining.arguments[k]);
    return region_build_stack(region, diag);
}

static IrRef find_inlined_call(const CallGraph *graph, const IrFunction *function, IrRef start)
{
    for (IrRef ref = start; ref < function->values.count; ref++) {
        const IrValue *value = ir_value(function, ref);
        if (value->op == IR_CALL && value->block && is_inlined(graph, value->immediate))
            return ref;
    }
    return IR_NONE;
}

static bool inline_calls(const CallGraph *graph, IrFunction *function, uint32_t value_limit,
                         Diag *diag)
{
    IrRef first = find_inlined_call(graph, function, 1);
    for (IrRef call = first; call; call = find_inlined_call(graph, function, call)) {
        if (function->values.count > value_limit)
            return diag_fail(diag, DIAG_LIMIT, ir_value(function, call)->site,
                             "A kernel cannot have more than %u operations", value_limit);
        bool inlined = inline_call(graph, function, call, &graph->module->scratch, diag);
        arena_release(&graph->module->scratch);
        if (!inlined)
            return false;
    }
    if (first)
        ir_remove_unreachable(function);
    return true;
}

bool ir_remove_recursion(IrModule *module, const IrRecursion *functions, uint32_t value_limit,
                         Diag *diag)
{
    CallGraph graph = {module, functions, &module->arena};
    find_reaches(&graph);
    for (uint32_t k = 0; k < module->functions.count; k++)
        if (!is_inlined(&graph, k) &&
            !inline_calls(&graph, module->functions.items[k], value_limit, diag))
            return false;
    for (uint32_t k = 0; k < module->functions.count; k++) {
        if (!is_inlined(&graph, k))
            continue;
        IrFunction *function = module->functions.items[k];
        IrFunction *empty = ir_add_function(module, function->name);
        ir_emit(&(IrBuilder){empty, IR_ENTRY_BLOCK}, IR_RETURN, IR_VOID, 0, 0, NULL);
        module->functions.items[k] = module->functions.items[--module->functions.count];
    }
    return ir_end_pass("remove_recursion", module, false, diag);
}
