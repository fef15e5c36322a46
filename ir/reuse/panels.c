/* Both kernels move a cursor through the panel, a line for each shared load. Up to the first branch
 * that depends on the row or the column, every iteration takes the same path, so the two agree.
 * They are compiled apart, so a branch on a value that they may round differently ends it too. */
#include "ir/reuse/panels.h"

#include "ir/analysis/affine.h"
#include "ir/analysis/uniformity.h"
#include "ir/analysis/waits.h"
#include "ir/opt/passes.h"
#include "ir/optimize.h"
#include "ir/reuse/jam.h"
#include "ir/simd/simd.h"

enum { LOAD_LIMIT = 4 };

typedef struct SharedLoad {
    IrRef access;
    uint32_t reference;
    LIST(IrSymbol) counters; /* of the loops around it */
} SharedLoad;

struct IrPanels {
    Arena arena;
    const IrModule *module;
    const IrGuard *guard;
    IrRef row, column;
    IrForm width; /* in parameters */
    LIST(SharedLoad) loads;
    IrRefList forks; /* the branches that iterations may take differently */
};

typedef struct Search {
    IrPanels panels;
    IrPanels *found;
    const IrFunction *kernel;
    bool fast_math;
    IrProvenance provenance;
    IrNest nest;
    IrRef ignored; /* by find_dependants */
} Search;

static bool find_grid(Search *search)
{
    IrPanels *panels = &search->panels;
    const IrNest *nest = &search->nest;
    IrGrid grid = ir_grid(nest);
    if (grid.count != 2 || !grid.indices[0] || !grid.indices[1] ||
        !ir_has(search->kernel, grid.indices[0], IR_DIVISION) ||
        !ir_has(search->kernel, grid.indices[1], IR_DIVISION))
        return false;
    panels->row = grid.indices[0];
    panels->column = grid.indices[1];
    panels->width =
        ir_fixed_form(nest, ir_form_of(nest, ir_part(nest, panels->row).by), &panels->arena);
    return panels->width.bits != 0;
}

static IrVariation from_iteration_or_writes(const IrUniformity *uniformity, IrRef ref)
{
    const Search *search = uniformity->context;
    if (ref == search->ignored)
        return IR_ALWAYS_UNIFORM;
    bool sees_writes = ir_has(search->kernel, ref, IR_READS) &&
                       !ir_acts_pure(&search->provenance, search->kernel, ref);
    if (sees_writes || ir_simd_approximates_value(ir_value(search->kernel, ref), search->fast_math))
        return IR_ALWAYS_VARYING;
    return ir_from_iteration(uniformity, ref);
}

/* By value: whether it may differ between iterations that agree on `ignored`. */
static const bool *find_dependants(Search *search, IrRef ignored)
{
    search->ignored = ignored;
    IrUniformity uniformity = {search->kernel, from_iteration_or_writes, search,
                               .ignores_branches = true};
    ir_find_uniformity(&uniformity, search->nest.arena);
    return uniformity.varies;
}

/* Returns the blocks that follow a fork. */
static const bool *find_forks(Search *search, const bool *varies)
{
    const IrFunction *kernel = search->kernel;
    bool *follows = ARENA_NEW(search->nest.arena, bool, kernel->blocks.count);
    IrBlockList waiting = {0};
    IR_EACH_OP (kernel, IR_BRANCH, branch) {
        if (!varies[branch])
            continue;
        LIST_PUSH(&search->panels.arena, search->panels.forks, branch);
        LIST_PUSH(search->nest.arena, waiting, ir_value(kernel, branch)->block);
    }
    for (uint32_t at = 0; at < waiting.count; at++)
        IR_EACH_SUCCESSOR (kernel, waiting.items[at], next) {
            if (!follows[next])
                LIST_PUSH(search->nest.arena, waiting, next);
            follows[next] = true;
        }
    return follows;
}

static void find_loads(Search *search)
{
    IrPanels *panels = &search->panels;
    const IrReferences *references = ir_guard_references(panels->guard);
    const bool *varies = find_dependants(search, IR_NONE);
    const bool *varies_by_row = find_dependants(search, panels->column);
    const bool *follows_fork = find_forks(search, varies);
    for (uint32_t at = 0; at < references->list.count; at++) {
        const IrReference *reference = &references->list.items[at];
        SharedLoad load = {reference->access, at};
        if (reference->writes || !reference->loop || !varies[load.access] ||
            varies_by_row[load.access] ||
            follows_fork[ir_value(search->kernel, load.access)->block] ||
            !ir_varies_in(&search->nest, load.access, reference->loop))
            continue;
        for (uint32_t loop = reference->loop; loop; loop = search->nest.loops.loops[loop].parent)
            LIST_PUSH(&panels->arena, load.counters, ir_counter(&search->nest, loop));
        LIST_PUSH(&panels->arena, panels->loads, load);
    }
}

static bool find_panels(void *state, Arena *scratch)
{
    Search *search = state;
    search->provenance = ir_provenance(search->panels.module, scratch);
    search->nest = ir_nest(search->kernel, &search->provenance, scratch);
    /* An iteration that waits for one in a later panel would wait for ever. */
    if (search->nest.loops.irreducible || !find_grid(search) ||
        ir_waiting_polls(search->kernel, true, scratch).count)
        return true;
    find_loads(search);
    if (!search->panels.loads.count || search->panels.loads.count > LOAD_LIMIT)
        return true;
    search->found = ARENA_NEW(&search->panels.arena, IrPanels, 1);
    *search->found = search->panels;
    return true;
}

bool ir_panels_find(const IrModule *module, const IrGuard *guard, bool fast_math, IrPanels **panels,
                    Diag *diag)
{
    Search search = {
        {.module = module, .guard = guard}, NULL, module->functions.items[0], fast_math};
    bool searched = module->functions.count > 1 || arena_lend(find_panels, &search, diag);
    if (!search.found)
        arena_release(&search.panels.arena);
    *panels = search.found;
    return searched;
}

void ir_panels_destroy(IrPanels *panels)
{
    if (!panels)
        return;
    Arena arena = panels->arena; /* it lives there */
    arena_release(&arena);
}

IrPanelSizes ir_panels_measure(const IrPanels *panels, const IrInterval *parameters)
{
    const IrFunction *kernel = panels->module->functions.items[0];
    IrPanelSizes sizes = {ir_evaluate_form(kernel, panels->width, parameters), 0, UINT32_MAX};
    for (uint32_t at = 0; at < panels->loads.count; at++) {
        const SharedLoad *load = &panels->loads.items[at];
        uint64_t size_bytes = (uint64_t)ir_access_bytes(kernel, load->access);
        sizes.least_bytes =
            size_bytes < sizes.least_bytes ? (uint32_t)size_bytes : sizes.least_bytes;
        for (uint32_t loop = 0; loop < load->counters.count; loop++) {
            IrTripCounts counts =
                ir_guard_trip_counts(panels->guard, load->reference, load->counters.items[loop]);
            if (counts.most <= 0 || counts.most > counts.safe ||
                (uint64_t)counts.most > INT32_MAX / size_bytes)
                return (IrPanelSizes){0};
            size_bytes *= (uint64_t)counts.most;
        }
        sizes.column_bytes += size_bytes;
    }
    return sizes;
}

typedef struct Rewrite {
    const IrPanels *panels;
    bool is_packer;
    uint32_t bunch_rows;
    IrFunction *kernel;
    IrRef parameters[IR_PANEL_PARAMETERS];
    /* Until the kernel is renumbered, its iteration stands for the row, and two parameters that it
     * does not need yet stand for these. */
    IrRef panel, column_in_panel;
} Rewrite;

static void add_parameters(Rewrite *job)
{
    static const char *const names[IR_PANEL_PARAMETERS] = {
        "panels",    "panel width", "column bytes", "first column",
        "first row", "last row",    "bunches"};
    IrModule *module = job->kernel->module;
    for (uint32_t at = 0; at < IR_PANEL_PARAMETERS; at++) {
        bool is_buffer = at == IR_PANEL_BUFFER;
        uint32_t number =
            ir_add_parameter(module, is_buffer ? IR_PARAMETER_BUFFER : IR_PARAMETER_SCALAR,
                             is_buffer ? IR_VOID : module->index_type, names[at]);
        job->parameters[at] = ir_parameter(job->kernel, number);
    }
    job->panel = job->parameters[IR_PANEL_FIRST_ROW];
    job->column_in_panel = job->parameters[IR_PANEL_BUNCHES];
}

/* The packer ends at the first fork, and has no effects of its own. */
static void cut_to_loads(const Rewrite *job, const IrRef *copies)
{
    IrFunction *kernel = job->kernel;
    for (uint32_t at = 0; at < job->panels->forks.count; at++) {
        IrRef branch = copies[job->panels->forks.items[at]];
        IrBuilder builder = {kernel, ir_value(kernel, branch)->block};
        ir_remove(kernel, branch);
        ir_emit(&builder, IR_RETURN, IR_VOID, 0, 0, NULL);
    }
    IR_ALL_VALUES (kernel, ref) {
        IrType type = ir_type_of(kernel, ref);
        if (ir_has(kernel, ref, IR_WRITES) && type == IR_VOID)
            ir_remove(kernel, ref);
        else if (ir_has(kernel, ref, IR_WRITES))
            ir_replace(kernel, ref, ir_constant(kernel, type, 0));
    }
}

/* `cursor` is a slot with the offset of the next line. */
static void go_through_panel(const Rewrite *job, IrRef load, IrRef start, IrRef cursor)
{
    IrFunction *kernel = job->kernel;
    IrBuilder builder = ir_builder_before(kernel, ir_value(kernel, load)->next);
    int64_t size_bytes = ir_access_bytes(kernel, load);
    IrRef offset = ir_load(&builder, IR_I64, cursor, sizeof(int64_t));
    IrRef width = ir_resize(&builder, job->parameters[IR_PANEL_WIDTH], IR_I64, true);
    IrRef line_bytes = ir_with_constant(&builder, IR_MUL, width, size_bytes);
    ir_store(&builder, cursor, ir_binary(&builder, IR_ADD, offset, line_bytes), sizeof(int64_t));
    IrRef cell = ir_element(&builder, ir_element(&builder, start, offset, 1), job->column_in_panel,
                            size_bytes);
    if (job->is_packer)
        ir_store(&builder, cell, load, 1);
    else
        ir_replace(kernel, load, ir_load(&builder, ir_type_of(kernel, load), cell, 1));
}

/* The quotient and the remainder are wider than the iteration if the divisor is. */
static void replace_index(IrFunction *kernel, IrRef index, IrRef value)
{
    IrBuilder builder = ir_builder_before(kernel, index);
    ir_replace(kernel, index, ir_resize(&builder, value, ir_type_of(kernel, index), true));
}

/* Leaves a kernel whose iteration stands for the row. */
static void use_panels(const Rewrite *job, Arena *arena)
{
    const IrPanels *panels = job->panels;
    IrFunction *kernel = job->kernel;
    const IrRef *copies = ir_find_copies(panels->module->functions.items[0], kernel, arena);
    IrType type = kernel->module->index_type;
    IrRef iteration = ir_blockless(kernel, IR_ITERATION, type, 0), end = kernel->values.count;
    IrNest nest = ir_nest(kernel, NULL, arena);
    IrForm width = ir_form_of(&nest, ir_operand(kernel, copies[panels->row], 1));
    if (job->is_packer)
        cut_to_loads(job, copies);
    IrRef cursor = ir_slot(kernel, sizeof(int64_t));
    IrBuilder builder = ir_builder_after_slots(kernel);
    IrRef skipped = ir_binary(&builder, IR_MUL, job->panel, job->parameters[IR_PANEL_WIDTH]);
    IrRef column =
        ir_binary(&builder, IR_ADD, job->column_in_panel,
                  ir_binary(&builder, IR_ADD, job->parameters[IR_PANEL_FIRST_COLUMN], skipped));
    IrRef row_start =
        ir_binary(&builder, IR_MUL, iteration, ir_build_form(&nest, &builder, width, type));
    IrRef element = ir_binary(&builder, IR_ADD, row_start, column);
    IrRef start =
        ir_element(&builder, job->parameters[IR_PANEL_BUFFER],
                   ir_binary(&builder, IR_MUL, skipped, job->parameters[IR_PANEL_COLUMN_BYTES]), 1);
    ir_store(&builder, cursor, ir_constant(kernel, IR_I64, 0), sizeof(int64_t));
    for (IrRef ref = 1; ref < end; ref++)
        if (ir_value(kernel, ref)->block)
            ir_substitute(kernel, ref, iteration, element);
    replace_index(kernel, copies[panels->row], iteration);
    replace_index(kernel, copies[panels->column], column);
    for (uint32_t at = 0; at < panels->loads.count; at++)
        go_through_panel(job, copies[panels->loads.items[at].access], start, cursor);
}

static void renumber(Rewrite *job, Arena *arena)
{
    IrFunction *kernel = job->kernel;
    const IrRef *parameters = job->parameters;
    const bool *varies = job->is_packer ? NULL : ir_find_jammed_values(kernel, arena);
    IrRef iteration = ir_blockless(kernel, IR_ITERATION, kernel->module->index_type, 0);
    IrRef end = kernel->values.count;
    job->bunch_rows = varies ? IR_JAMMED_ROWS : 1;
    IrBuilder builder = ir_builder_after_slots(kernel);
    IrRef column = ir_binary(&builder, IR_SREM, iteration, parameters[IR_PANEL_WIDTH]);
    IrRef run = ir_binary(&builder, IR_SDIV, iteration, parameters[IR_PANEL_WIDTH]);
    IrRef panel = ir_binary(&builder, IR_SDIV, run, parameters[IR_PANEL_BUNCHES]);
    IrRef bunch = ir_binary(&builder, IR_SREM, run, parameters[IR_PANEL_BUNCHES]);
    IrRef row = ir_binary(&builder, IR_ADD, parameters[IR_PANEL_FIRST_ROW],
                          ir_with_constant(&builder, IR_MUL, bunch, job->bunch_rows));
    IrRef copies_begin = kernel->values.count;
    if (varies)
        ir_jam_rows(&builder, varies, end, row, parameters[IR_PANEL_LAST_ROW], arena);
    for (IrRef ref = 1; ref < kernel->values.count; ref = ref + 1 == end ? copies_begin : ref + 1) {
        ir_substitute(kernel, ref, iteration, row);
        ir_substitute(kernel, ref, job->panel, panel);
        ir_substitute(kernel, ref, job->column_in_panel, column);
    }
}

static bool rewrite_for_panels(IrModule *module, void *state, Diag *diag)
{
    Rewrite *job = state;
    IrFunction *kernel = job->kernel = module->functions.items[0];
    add_parameters(job);
    use_panels(job, &module->scratch);
    ir_sroa(kernel);
    ir_remove_checks(module, NULL);
    ir_simplify(kernel);
    renumber(job, &module->scratch);
    return ir_optimize(module, diag);
}

IrModule *ir_build_packer(const IrPanels *panels, Diag *diag)
{
    return ir_transform(ir_module_clone(panels->module, diag), rewrite_for_panels,
                        (&(Rewrite){panels, true}), diag);
}

IrModule *ir_build_packed(const IrPanels *panels, uint32_t *bunch_rows, Diag *diag)
{
    Rewrite job = {panels};
    IrModule *module =
        ir_transform(ir_module_clone(panels->module, diag), rewrite_for_panels, &job, diag);
    *bunch_rows = job.bunch_rows;
    return module;
}
