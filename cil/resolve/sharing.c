/* A launch learns from its tables which objects are shared, and what values they hold. A kernel
 * that follows references has no tables, so it is accepted only where the race check loses nothing.
 */
#include "cil/resolve/capture_plan.h"
#include "cil/resolve/following.h"
#include "ir/analysis/affine.h"
#include "ir/analysis/cfg.h"
#include "ir/analysis/chains.h"
#include "ir/analysis/provenance.h"

typedef struct Sharing {
    Compiler *compiler;
    CilPlan *plan;
    IrProvenance provenance;
} Sharing;

static IrParameterKind kind_of(const Sharing *sharing, uint32_t parameter)
{
    return sharing->compiler->module->parameters.items[parameter].kind;
}

static bool is_written(const Sharing *sharing, uint32_t parameter)
{
    return sharing->provenance.uses[parameter] & (IR_USE_STORE | IR_USE_ATOMIC);
}

/* `other` is rows or a buffer. A string, which has a terminator, is never written. */
static bool may_overlap(const CilPlan *plan, const CilInput *rows, const CilInput *other)
{
    if (rows->query == CIL_QUERY_BYTES && other->query == CIL_QUERY_DATA)
        return rows->is_written && plan->sources.items[rows->source].kind == CIL_SOURCE_ELEMENTS;
    if (rows->query == CIL_QUERY_BYTES)
        return rows->is_written && other->is_written &&
               (rows->offset_bytes < other->offset_bytes + other->size_bytes) &&
               (other->offset_bytes < rows->offset_bytes + rows->size_bytes);
    return other->query == CIL_QUERY_DATA && other->element_bytes == rows->element_bytes &&
           !rows->size_bytes && !other->size_bytes;
}

/* Structs are compared by the arrays that hold them. */
static bool compare(const Sharing *sharing, uint32_t parameter)
{
    CilSource *sources = sharing->plan->sources.items;
    uint32_t number = sharing->plan->inputs.items[parameter].source, step_count;
    number = sources[number].kind == CIL_SOURCE_ELEMENTS ? sources[number].parent : number;
    CilSharing needed = is_written(sharing, parameter) ? CIL_SHARED_WITH_NONE : CIL_SHARED_TO_READ;
    sources[number].sharing = needed > sources[number].sharing ? needed : sources[number].sharing;
    return !sources[number].many ||
           (cil_is_listed(sharing->plan, cil_listed_ancestor(sharing->plan, number, &step_count)) &&
            step_count <= CIL_PATH_LIMIT);
}

/* Rows that are written must be shown to be distinct. Others may just be taken to overlap. */
static bool plan_comparisons(const Sharing *sharing)
{
    CilPlan *plan = sharing->plan;
    bool writes_rows = false;
    for (uint32_t rows = 0; rows < plan->inputs.count; rows++)
        writes_rows |= kind_of(sharing, rows) == IR_PARAMETER_ROWS && is_written(sharing, rows);
    for (uint32_t rows = 0; rows < plan->inputs.count; rows++) {
        if (kind_of(sharing, rows) != IR_PARAMETER_ROWS)
            continue;
        for (uint32_t other = 0; other < plan->inputs.count; other++) {
            IrParameterKind kind = kind_of(sharing, other);
            if ((kind != IR_PARAMETER_ROWS && kind != IR_PARAMETER_BUFFER) ||
                !(is_written(sharing, rows) || is_written(sharing, other)) ||
                !may_overlap(plan, &plan->inputs.items[rows], &plan->inputs.items[other]))
                continue;
            if (!writes_rows)
                plan->may_overlap = true;
            else if (!compare(sharing, rows) || !compare(sharing, other))
                return false;
        }
    }
    return true;
}

static bool is_access(IrOp op)
{
    return op == IR_LOAD || op == IR_STORE || ir_is_atomic(op);
}

/* The race check knows the rows of a listed source by their positions. Those that lie deeper it
 * cannot tell apart, so each iteration must keep to its own. */
static bool are_rows_told_apart(const Sharing *sharing, uint32_t number)
{
    const IrFunction *function = sharing->compiler->module->functions.items[number];
    Arena *arena = &sharing->compiler->arena;
    IrNest nest = ir_nest(function, &sharing->provenance, arena);
    IrRefList values = ir_values_in_order(function, arena);
    IrRef *positions = ARENA_NEW(arena, IrRef, sharing->plan->inputs.count);
    for (const IrRef *ref = values.items; ref < values.items + values.count; ref++) {
        if (!is_access(ir_value(function, *ref)->op))
            continue;
        IrRef pointer = ir_operand(function, *ref, 0);
        if (ir_type_of(function, pointer) != IR_POINTER)
            continue;
        IR_EACH_SOURCE (&sharing->provenance, function, pointer, rows) {
            if (kind_of(sharing, rows) != IR_PARAMETER_ROWS || !is_written(sharing, rows))
                continue;
            if (number)
                return false;
            if (cil_is_listed(sharing->plan, sharing->plan->inputs.items[rows].source)) {
                if (!ir_address(&nest, pointer).row)
                    return false;
                continue;
            }
            IrChain chain = ir_chain(&nest, pointer);
            if (!chain.is_own || (positions[rows] && positions[rows] != chain.position))
                return false;
            positions[rows] = chain.position;
        }
    }
    return true;
}

/* With `only_tables`, through rows that are read in place of a table. */
static bool is_through_rows(const Sharing *sharing, const IrFunction *function, IrRef pointer,
                            bool only_tables)
{
    IR_EACH_SOURCE (&sharing->provenance, function, pointer, parameter) {
        const CilInput *input = &sharing->plan->inputs.items[parameter];
        if (kind_of(sharing, parameter) == IR_PARAMETER_ROWS &&
            (!only_tables || (input->query == CIL_QUERY_BYTES && !input->size_bytes)))
            return true;
    }
    return false;
}

/* As in `counts[cells[i].Key]++`, where a table's bounds may show that iterations meet. */
static bool stores_by_field(const Sharing *sharing)
{
    const IrFunction *kernel = sharing->compiler->module->functions.items[0];
    Arena *arena = &sharing->compiler->arena;
    IrRefList values = ir_values_in_order(kernel, arena);
    bool *depends = ARENA_NEW(arena, bool, kernel->values.count);
    for (bool grew = true; grew;) {
        grew = false;
        for (const IrRef *ref = values.items; ref < values.items + values.count; ref++) {
            const IrValue *value = ir_value(kernel, *ref);
            bool is_field = value->op == IR_LOAD &&
                            is_through_rows(sharing, kernel, ir_operand(kernel, *ref, 0), true);
            for (uint32_t k = 0; value->op != IR_LOAD && k < value->operand_count; k++)
                is_field |= depends[ir_operand(kernel, *ref, k)];
            grew |= is_field && !depends[*ref];
            depends[*ref] = is_field;
        }
    }
    for (const IrRef *ref = values.items; ref < values.items + values.count; ref++)
        if (ir_value(kernel, *ref)->op == IR_STORE && ir_writes_device(kernel, *ref) &&
            depends[ir_operand(kernel, *ref, 0)] &&
            !is_through_rows(sharing, kernel, ir_operand(kernel, *ref, 0), false))
            return true;
    return false;
}

/* What is written through a pointer cannot always be undone, for the call to be made again. */
static bool has_pointers(const CilPlan *plan)
{
    for (uint32_t k = 0; k < plan->inputs.count; k++)
        if (plan->inputs.items[k].query == CIL_QUERY_LEAD)
            return true;
    return false;
}

static bool has_targets(const CilPlan *plan)
{
    for (uint32_t k = 0; k < plan->sources.count; k++)
        if (plan->sources.items[k].many && plan->sources.items[k].kind == CIL_SOURCE_TARGET)
            return true;
    return false;
}

bool cil_finish_following(Compiler *compiler)
{
    IrModule *module = compiler->module;
    Sharing sharing = {compiler, compiler->plan, ir_provenance(module, &compiler->arena)};
    compiler->plan->follows = true;
    bool is_safe = !compiler->launch && !has_pointers(compiler->plan) &&
                   !has_targets(compiler->plan) && plan_comparisons(&sharing) &&
                   !stores_by_field(&sharing);
    for (uint32_t number = 0; is_safe && number < module->functions.count; number++)
        is_safe = are_rows_told_apart(&sharing, number);
    return is_safe || diag_fail(compiler->diag, DIAG_REFERENCE, NULL,
                                "%s cannot follow references in place", module->name);
}
