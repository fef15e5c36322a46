#include "ir/collapse/collapse.h"
#include "ir/simd/simd.h"
#include "ir/support/sizes.h"
#include "runtime/nests/forms.h"
#include "runtime/report.h"
#include "runtime/support/backoff.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* On the CPU: */
    LEAST_WIDTH = 16,         /* narrower rows leave lanes idle */
    LEAST_ELEMENTS = 1 << 12, /* a smaller grid does not repay a second guard */
    LEAST_JAMMED_ROWS = 2 * IR_JAMMED_ROWS - 1,
    /* On a GPU: */
    UNIT_THREADS = 2048,
    WARP_WIDTH = 8 /* of rows whose neighbouring threads would touch different sectors */
};

typedef struct Variant {
    bool is_derived;
    RuntimeProgram *program;    /* NULL if the nest cannot be collapsed */
    double own_cost, flat_cost; /* of a row on the CPU; 0 until they are estimated */
} Variant;

struct Collapsing {
    IrColumns *columns; /* or NULL */
    Variant variants[IR_COLLAPSED_FORM_COUNT];
    uint64_t generation; /* of the verdict that `width` is for */
    int64_t width;       /* 0 if that launch is not to be collapsed */
    IrCollapsedForm form;
    Backoff backoff; /* from launches whose columns depend on each other */
    RuntimeArgument arguments[];
};

void collapsing_destroy(Collapsing *collapsing)
{
    if (!collapsing)
        return;
    for (IrCollapsedForm form = 0; form < IR_COLLAPSED_FORM_COUNT; form++)
        runtime_program_destroy(collapsing->variants[form].program);
    ir_columns_destroy(collapsing->columns);
    free(collapsing);
}

static bool find_columns(RuntimeProgram *program, Diag *diag)
{
    if (!nests_of(program, diag))
        return false;
    if (program->nests->collapsing)
        return true;
    size_t count = program->module->parameters.count + IR_GRID_PARAMETERS;
    Collapsing *collapsing =
        host_allocate_zeroed(1, sizeof *collapsing + (count * sizeof(RuntimeArgument)), diag);
    bool may_collapse = program->has_loop && !program->is_large && count <= IR_PARAMETER_LIMIT;
    if (!collapsing || (may_collapse && !ir_columns_find(program->module, program->guard,
                                                         &collapsing->columns, diag))) {
        free(collapsing);
        return false;
    }
    program->nests->collapsing = collapsing;
    return true;
}

/* NULL on failure. */
static Variant *derive(RuntimeProgram *program, IrCollapsedForm form, Diag *diag)
{
    if (!find_columns(program, diag))
        return NULL;
    const IrColumns *columns = program->nests->collapsing->columns;
    Variant *variant = &program->nests->collapsing->variants[form];
    IrModule *module = NULL;
    if (variant->is_derived || !columns)
        return variant;
    if (!ir_collapse(columns, form, &module, diag) ||
        (module && !(variant->program = program_derive(program, module, diag))))
        return NULL;
    if (variant->program)
        variant->program->is_remedy = true;
    variant->is_derived = true;
    return variant;
}

static int rows_of(IrCollapsedForm form)
{
    return form == IR_COLLAPSED_JAMMED ? IR_JAMMED_ROWS : 1;
}

/* A collapsed kernel may be collapsed again, and only the last step may pay. */
static Variant *estimate(RuntimeProgram *program, IrCollapsedForm form, Diag *diag)
{
    Variant *variant = derive(program, form, diag);
    if (!variant || variant->own_cost > 0)
        return variant;
    if (variant->program) {
        const Variant *flat = estimate(
            variant->program, form == IR_COLLAPSED_CHECKED ? form : IR_COLLAPSED_UNCHECKED, diag);
        if (!flat)
            return NULL;
        bool goes_on = flat->program && flat->flat_cost < flat->own_cost;
        variant->flat_cost = IR_SIMD_ASSUMED_TRIP_COUNT *
                             (goes_on ? flat->flat_cost : flat->own_cost) / rows_of(form);
    }
    return nests_estimate(program, program->module, &variant->own_cost, diag) ? variant : NULL;
}

/* NULL on failure. */
static const Variant *choose_form(const Launch *launch, bool estimates, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    IrCollapsedForm *form = &program->nests->collapsing->form;
    *form = launch->verdict.holds ? IR_COLLAPSED_UNCHECKED : IR_COLLAPSED_CHECKED;
    if (launch->verdict.holds && !program->device->backend->queue &&
        launch->count >= LEAST_JAMMED_ROWS) {
        const Variant *jammed = derive(program, IR_COLLAPSED_JAMMED, diag);
        if (!jammed)
            return NULL;
        *form = jammed->program ? IR_COLLAPSED_JAMMED : *form;
    }
    return (estimates ? estimate : derive)(program, *form, diag);
}

/* A few long rows leave cores idle, which is worth a slower kernel. */
static bool is_faster_on_cpu(const Launch *launch, const Variant *variant)
{
    uint64_t cores = launch->program->device->info.compute_units;
    bool has_few_rows = launch->count < (uint64_t)2 * IR_SIMD_FEW_ITERATIONS * cores;
    return variant->flat_cost <
           variant->own_cost * (has_few_rows ? 1 / NEST_WORTHWHILE_COST : NEST_WORTHWHILE_COST);
}

static bool is_wide_enough(const Launch *launch, const Variant *variant, uint64_t width)
{
    const RuntimeProgram *program = launch->program;
    if (!program->device->backend->queue)
        return width >= LEAST_WIDTH &&
               (launch->count * width >= LEAST_ELEMENTS || variant->program->has_loop);
    if (launch->count < (uint64_t)program->device->info.compute_units * UNIT_THREADS)
        return width > 1;
    return width >= WARP_WIDTH && ir_columns_are_neighbours(program->nests->collapsing->columns);
}

static bool fits_index(const Launch *launch, int64_t width)
{
    int64_t greatest = interval_full(ir_width(launch->program->module->index_type)).high;
    return width && launch->first >= 0 &&
           (uint64_t)launch->first + launch->count + IR_JAMMED_ROWS <= (uint64_t)(greatest / width);
}

/* Fills collapsing->arguments, and gives the program and the range. */
static Launch flat_launch(const Launch *launch, int64_t width)
{
    Collapsing *collapsing = launch->program->nests->collapsing;
    uint32_t count = launch->program->module->parameters.count;
    memcpy(collapsing->arguments, launch->call.arguments, count * sizeof(RuntimeArgument));
    int64_t grid[IR_GRID_PARAMETERS] = {width, launch->first,
                                        launch->first + (int64_t)launch->count - 1};
    for (uint32_t at = 0; at < IR_GRID_PARAMETERS; at++)
        collapsing->arguments[count + at] = (RuntimeArgument){grid[at], grid[at]};
    return (Launch){collapsing->variants[collapsing->form].program,
                    .first = collapsing->form == IR_COLLAPSED_JAMMED ? 0 : launch->first * width,
                    .count =
                        size_divide_up(launch->count, rows_of(collapsing->form)) * (uint64_t)width};
}

static bool choose_width(const Launch *launch, Diag *diag)
{
    Collapsing *collapsing = launch->program->nests->collapsing;
    const RuntimeDevice *device = launch->program->device;
    bool is_forced = device->collapses == COLLAPSE_ALWAYS;
    bool estimates = !is_forced && !device->backend->queue;
    const Variant *variant = choose_form(launch, estimates, diag);
    collapsing->width = 0;
    if (!variant || !variant->program)
        return variant != NULL;
    bool pays = !estimates || is_faster_on_cpu(launch, variant);
    int64_t width =
        pays || collapsing->form == IR_COLLAPSED_JAMMED ? ir_columns_width(collapsing->columns) : 0;
    if (!fits_index(launch, width) ||
        (!is_forced && !is_wide_enough(launch, variant, (uint64_t)width)))
        return true;
    /* The estimates know nothing of caches, and panels outweigh what they see. */
    Launch flat = flat_launch(launch, width);
    if (!pays && !packing_would_run(&flat, collapsing->arguments, &pays, diag))
        return false;
    if (!pays)
        return true;
    collapsing->width = ir_columns_are_independent(collapsing->columns) ? width : 0;
    backoff_note(&collapsing->backoff, collapsing->width || is_forced || device->backend->queue);
    return true;
}

/* After a fault the loop runs again as it was written, to raise the first fault of its row. So the
 * columns that ran ahead must leave no trace, and touch no memory that might not be there. */
static bool may_run_ahead(const Launch *launch)
{
    for (uint32_t index = 0; index < launch->call.module->parameters.count; index++) {
        const RuntimeArgument *argument = &launch->call.arguments[index];
        if (argument->memory != RUNTIME_OBJECT || (argument->resident && argument->written))
            return false;
    }
    return true;
}

NestRun collapsing_launch(const Launch *launch, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    if (!find_columns(program, diag))
        return NEST_FAILED;
    Collapsing *collapsing = program->nests->collapsing;
    if (!collapsing->columns || !(launch->verdict.holds || may_run_ahead(launch)))
        return NEST_DECLINED;
    if (collapsing->generation != launch->verdict.generation) {
        if (backoff_skips(&collapsing->backoff))
            return NEST_DECLINED;
        if (!choose_width(launch, diag))
            return NEST_FAILED;
        collapsing->generation = launch->verdict.generation;
    }
    int64_t width = collapsing->width;
    if (!width)
        return NEST_DECLINED;
    Launch flat = flat_launch(launch, width);
    RuntimeDevice *device = program->device;
    uint64_t outer_iterations = device->row_iterations;
    device->row_iterations = (uint64_t)width * size_max(outer_iterations, 1);
    bool ran =
        runtime_launch(flat.program, collapsing->arguments, flat.first, (int64_t)flat.count, diag);
    device->row_iterations = outer_iterations;
    if (ran) {
        device->run.columns = (uint64_t)width * size_max(device->run.columns, 1);
        return NEST_RAN;
    }
    if (diag->code != DIAG_FAULT)
        return NEST_FAILED;
    report_begin(program, &launch->verdict);
    return NEST_DECLINED;
}
