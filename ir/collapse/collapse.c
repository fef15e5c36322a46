/* Collapses a nest. Each induction variable of a column loop gets its value in one column, and the
 * loop's back edges lead to its exit. Last, the row and the column come from dividing the new
 * iteration by the width; until then the iteration is the row, and the width's parameter stands for
 * the column. */
#include "ir/analysis/trip_count.h"
#include "ir/analysis/uniformity.h"
#include "ir/collapse/columns.h"
#include "ir/opt/passes.h"
#include "ir/optimize.h"
#include "ir/reuse/promotion.h"

/* Unrolling multiplies the code. */
enum { UNROLLED_VALUE_LIMIT = 100 };

typedef struct Collapse {
    const IrColumns *columns;
    IrCollapsedForm form;
    IrFunction *kernel;
    IrRef parameters[IR_GRID_PARAMETERS];
    IrForm width; /* in the kernel's own parameters if it can be, so that `row * width` folds */
    bool is_built;
} Collapse;

/* None if its step is not there yet. */
static IrRef build_induction(const IrNest *nest, IrBuilder *builder, IrRef phi, IrRef column)
{
    IrFunction *kernel = builder->function;
    const IrLoop *loop = &nest->loops.loops[nest->loops.innermost[builder->block]];
    IrRef start = ir_incoming(kernel, phi, loop->preheader);
    bool is_pointer = ir_is_pointer(ir_type_of(kernel, phi));
    IrType type = is_pointer ? IR_I64 : ir_type_of(kernel, phi);
    IrBuilder entry = ir_builder_at_end(kernel, loop->preheader);
    IrRef step = ir_build_form(nest, &entry, ir_induction_step(nest, phi), type);
    if (!step)
        return IR_NONE;
    IrRef count = ir_resize(builder, column, type, true);
    int64_t step_bytes = 0;
    if (is_pointer && ir_is_constant(kernel, step, &step_bytes) && step_bytes > 0)
        return ir_element(builder, start, column, step_bytes);
    IrRef advance = ir_binary(builder, IR_MUL, count, step);
    return is_pointer ? ir_element(builder, start, advance, 1)
                      : ir_binary(builder, IR_ADD, start, advance);
}

/* Only the blocks below `block_count` are known to `loops`; a later one may now lead into this
 * loop.
 */
static void run_once(IrFunction *kernel, const IrLoops *loops, uint32_t number,
                     uint32_t block_count, bool always_runs)
{
    IrBlockRef header = loops->loops[number].header;
    uint32_t leaving = ir_loop_contains(loops, number, ir_block(kernel, header)->successors[0]);
    IrBlockRef exit = ir_split_edge(kernel, header, leaving);
    for (uint32_t edge = ir_block(kernel, header)->predecessors.count; edge--;) {
        IrBlockRef from = ir_block(kernel, header)->predecessors.items[edge];
        if (from < block_count && ir_loop_contains(loops, number, from))
            ir_redirect(kernel, from, ir_side_toward(kernel, from, header), exit);
    }
    if (always_runs)
        ir_decide_branch(kernel, header, !leaving);
}

static bool keep_one_column(Collapse *job, Arena *arena)
{
    const IrColumns *columns = job->columns;
    IrFunction *kernel = job->kernel;
    const IrRef *copies = ir_find_copies(columns->module->functions.items[0], kernel, arena);
    IrProvenance provenance = ir_provenance(kernel->module, arena);
    IrNest nest = ir_nest(kernel, &provenance, arena);
    uint32_t *loops = ARENA_NEW(arena, uint32_t, columns->loops.count);
    IrRef *values = ARENA_NEW(arena, IrRef, nest.value_count);
    for (uint32_t at = 0; at < columns->loops.count; at++) {
        IrBlockRef header = ir_value(kernel, copies[columns->loops.items[at].counter])->block;
        IrBuilder builder = ir_builder_after_phis(kernel, header);
        loops[at] = nest.loops.innermost[header];
        IR_EACH_PHI (kernel, header, phi)
            if (!(values[phi] =
                      build_induction(&nest, &builder, phi, job->parameters[IR_GRID_WIDTH])))
                return false;
    }
    if (columns->is_rectangular)
        job->width = ir_fixed_form(&nest, ir_trip_count(&nest, loops[0]), &kernel->module->arena);
    for (IrRef phi = 1; phi < nest.value_count; phi++)
        if (values[phi])
            ir_replace(kernel, phi, values[phi]);
    uint32_t block_count = kernel->blocks.count;
    for (uint32_t at = 0; at < columns->loops.count; at++)
        run_once(kernel, &nest.loops, loops[at], block_count, columns->is_rectangular);
    return true;
}

static IrVariation from_column(const IrUniformity *uniformity, IrRef ref)
{
    return ref == *(const IrRef *)uniformity->context ? IR_ALWAYS_VARYING : IR_AS_OPERANDS;
}

/* Whether an inner loop loads something of each column that all the rows need. */
static bool rows_share_loads(const Collapse *job, const bool *varies_by_row, Arena *arena)
{
    IrUniformity by_column = {job->kernel, from_column, &job->parameters[IR_GRID_WIDTH],
                              .ignores_branches = true};
    ir_find_uniformity(&by_column, arena);
    IrNest nest = ir_nest(job->kernel, NULL, arena);
    IR_EACH_OP (job->kernel, IR_LOAD, load)
        if (by_column.varies[load] && !varies_by_row[load] &&
            nest.loops.innermost[ir_value(job->kernel, load)->block])
            return true;
    return false;
}

static bool renumber(const Collapse *job, Arena *arena)
{
    IrFunction *kernel = job->kernel;
    IrType type = kernel->module->index_type;
    IrRef iteration = ir_blockless(kernel, IR_ITERATION, type, 0);
    IrRef end = kernel->values.count;
    const bool *varies = NULL;
    if (job->form == IR_COLLAPSED_JAMMED) {
        varies = ir_find_jammed_values(kernel, arena);
        if (!varies || !rows_share_loads(job, varies, arena))
            return false;
    }
    IrNest nest = ir_nest(kernel, NULL, arena);
    IrBuilder builder = ir_builder_after_slots(kernel);
    IrRef width = ir_build_form(&nest, &builder, job->width, type);
    width = width ? width : job->parameters[IR_GRID_WIDTH];
    IrRef column = ir_binary(&builder, IR_SREM, iteration, width);
    IrRef row = ir_binary(&builder, IR_SDIV, iteration, width);
    if (varies)
        row = ir_binary(&builder, IR_ADD, ir_with_constant(&builder, IR_MUL, row, IR_JAMMED_ROWS),
                        job->parameters[IR_GRID_FIRST_ROW]);
    IrRef copies_begin = kernel->values.count;
    if (varies)
        ir_jam_rows(&builder, varies, end, row, job->parameters[IR_GRID_LAST_ROW], arena);
    for (IrRef ref = 1; ref < kernel->values.count; ref = ref + 1 == end ? copies_begin : ref + 1) {
        ir_substitute(kernel, ref, iteration, row);
        ir_substitute(kernel, ref, job->parameters[IR_GRID_WIDTH], column);
    }
    return true;
}

static bool collapse(IrModule *module, void *state, Diag *diag)
{
    static const char *const names[IR_GRID_PARAMETERS] = {"width", "first row", "last row"};
    Collapse *job = state;
    IrFunction *kernel = job->kernel = module->functions.items[0];
    for (uint32_t at = 0; at < IR_GRID_PARAMETERS; at++)
        job->parameters[at] = ir_parameter(
            kernel, ir_add_parameter(module, IR_PARAMETER_SCALAR, module->index_type, names[at]));
    if (!keep_one_column(job, &module->scratch))
        return true;
    ir_simplify(kernel);
    if (job->form != IR_COLLAPSED_CHECKED)
        ir_remove_checks(module, NULL);
    while (ir_value_count(kernel) <= UNROLLED_VALUE_LIMIT &&
           ir_run_pass(ir_unroll_tiny_loops, kernel))
        ir_simplify(kernel);
    while (ir_run_pass(ir_promote_accumulator, kernel)) {
        ir_sroa(kernel);
        ir_simplify(kernel);
    }
    job->is_built = renumber(job, &module->scratch);
    return ir_optimize(module, diag);
}

bool ir_collapse(const IrColumns *columns, IrCollapsedForm form, IrModule **collapsed, Diag *diag)
{
    Collapse job = {columns, form};
    IrModule *module = ir_transform(ir_module_clone(columns->module, diag), collapse, &job, diag);
    *collapsed = job.is_built ? module : NULL;
    if (!job.is_built)
        ir_module_destroy(module);
    return module != NULL;
}
