/* The columns run in blocks. Each is packed into several panels, and then all the rows run over it.
 */
#include "ir/os/clock.h"
#include "ir/reuse/jam.h"
#include "ir/reuse/panels.h"
#include "ir/support/sizes.h"
#include "runtime/nests/forms.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINE_BYTES = 256,          /* of a panel, at least: the widest that lanes load at once */
    PANEL_BYTES = 256 << 10,   /* stays in a core's second-level cache */
    BLOCK_BYTES = 4 << 20,     /* stays in the cache that cores share */
    LIMIT_BYTES = 64 << 20,    /* of the narrowest panel */
    LEAST_ROWS = 48,           /* that repay the copy */
    LEAST_WIDTH = 16,          /* narrower rows leave lanes idle */
    LEAST_COLUMN_BYTES = 64,   /* shorter loops are mostly overhead */
    LEAST_WORK_BYTES = 4 << 20 /* that all iterations load; less does not repay a second kernel */
};

struct Packing {
    IrPanels *panels;                /* or NULL */
    RuntimeProgram *packer, *packed; /* NULL until they are needed */
    uint32_t bunch_rows;
    RuntimeArgument arguments[];
};

void packing_destroy(Packing *packing)
{
    if (!packing)
        return;
    runtime_program_destroy(packing->packer);
    runtime_program_destroy(packing->packed);
    ir_panels_destroy(packing->panels);
    free(packing);
}

/* NULL on failure. */
static Packing *find_panels(RuntimeProgram *program, Diag *diag)
{
    if (!nests_of(program, diag))
        return NULL;
    if (program->nests->packing)
        return program->nests->packing;
    size_t count = program->module->parameters.count + IR_PANEL_PARAMETERS;
    Packing *packing =
        host_allocate_zeroed(1, sizeof *packing + (count * sizeof(RuntimeArgument)), diag);
    if (packing &&
        (count > IR_PARAMETER_LIMIT || ir_panels_find(program->module, program->guard,
                                                      program->fast_math, &packing->panels, diag)))
        return program->nests->packing = packing;
    free(packing);
    return NULL;
}

static uint64_t least_panel_width(IrPanelSizes sizes)
{
    return LINE_BYTES / size_max(sizes.least_bytes, sizeof(float));
}

static bool is_whole_rows(const Launch *launch, IrPanelSizes sizes)
{
    return sizes.width > 0 && launch->first >= 0 && launch->first % sizes.width == 0 &&
           launch->count % (uint64_t)sizes.width == 0 &&
           launch->first + (int64_t)launch->count <= INT32_MAX;
}

static bool is_worthwhile(const Launch *launch, IrPanelSizes sizes)
{
    uint64_t count = launch->count * (launch->program->module->is_jammed ? IR_JAMMED_ROWS : 1);
    return launch->program->device->collapses == COLLAPSE_ALWAYS ||
           (sizes.width >= LEAST_WIDTH && count / (uint64_t)sizes.width >= LEAST_ROWS &&
            sizes.column_bytes >= LEAST_COLUMN_BYTES &&
            count * sizes.column_bytes >= LEAST_WORK_BYTES);
}

static Launch launch_of(const Launch *launch, RuntimeProgram *program)
{
    Launch own = {program, launch->call, {.holds = true}, launch->layout};
    own.call.module = program->module;
    own.call.arguments = launch->program->nests->packing->arguments;
    return own;
}

/* Both are compiled before either runs, so that a failure changes nothing. */
static bool prepare(const Launch *launch, Packing *packing, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    if (!packing->packer)
        packing->packer = program_derive(program, ir_build_packer(packing->panels, diag), diag);
    if (packing->packer && !packing->packed)
        packing->packed = program_derive(
            program, ir_build_packed(packing->panels, &packing->bunch_rows, diag), diag);
    IrVerdict holds = {.holds = true};
    return packing->packed && program_kernel(packing->packer, &holds, launch->layout, diag) &&
           program_kernel(packing->packed, &holds, launch->layout, diag);
}

static void set_scalar(RuntimeArgument *argument, uint64_t value)
{
    *argument = (RuntimeArgument){(int64_t)value, (int64_t)value};
}

static bool run_blocks(const Launch *launch, Packing *packing, IrPanelSizes sizes, Diag *diag)
{
    uint64_t width = (uint64_t)sizes.width, rows = launch->count / width;
    uint64_t least = least_panel_width(sizes);
    uint64_t panel_width = size_max(PANEL_BYTES / sizes.column_bytes / least, 1) * least;
    uint64_t block_width = size_max(BLOCK_BYTES / sizes.column_bytes, panel_width);
    size_t size_bytes = size_min(block_width, width) * sizes.column_bytes;
    Scratch *memory = &launch->program->device->panels;
    if (!scratch_reserve(memory, size_bytes, 0, diag))
        return false;

    uint32_t count = launch->program->module->parameters.count;
    memcpy(packing->arguments, launch->call.arguments, count * sizeof(RuntimeArgument));
    RuntimeArgument *added = packing->arguments + count;
    added[IR_PANEL_BUFFER] = (RuntimeArgument){.storage = {memory->bytes, size_bytes}};
    set_scalar(&added[IR_PANEL_COLUMN_BYTES], sizes.column_bytes);
    set_scalar(&added[IR_PANEL_FIRST_ROW], (uint64_t)launch->first / width);
    set_scalar(&added[IR_PANEL_LAST_ROW], ((uint64_t)launch->first / width) + rows - 1);
    Launch packer = launch_of(launch, packing->packer), packed = launch_of(launch, packing->packed);
    uint64_t bunches = size_divide_up(rows, packing->bunch_rows);
    bool ran = true;
    for (uint64_t done = 0; ran && done < width; done += packer.count) {
        panel_width = size_min(panel_width, width - done);
        packer.count = size_min(block_width, width - done) / panel_width * panel_width;
        packed.count = packer.count * bunches;
        set_scalar(&added[IR_PANEL_WIDTH], panel_width);
        set_scalar(&added[IR_PANEL_FIRST_COLUMN], done);
        set_scalar(&added[IR_PANEL_BUNCHES], 1);
        ran = launch_in_place(&packer, diag);
        set_scalar(&added[IR_PANEL_BUNCHES], bunches);
        ran = ran && launch_in_place(&packed, diag);
    }
    if (size_bytes > BLOCK_BYTES)
        scratch_release(memory);
    return ran;
}

static bool may_be_worthwhile(const Launch *launch)
{
    return launch->program->device->collapses == COLLAPSE_ALWAYS ||
           launch->count >= (uint64_t)LEAST_ROWS / IR_JAMMED_ROWS * LEAST_WIDTH;
}

static bool suits(const Launch *launch, IrPanelSizes sizes)
{
    return sizes.column_bytes && sizes.column_bytes * least_panel_width(sizes) <= LIMIT_BYTES &&
           is_whole_rows(launch, sizes) && is_worthwhile(launch, sizes);
}

bool packing_would_run(Launch *launch, RuntimeArgument *arguments, bool *would_run, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    *would_run = false;
    if (!program->has_loop || !may_be_worthwhile(launch))
        return true;
    const Packing *packing = find_panels(program, diag);
    if (!packing || !packing->panels)
        return packing != NULL;
    if (!launch_judge(launch, program, arguments, diag))
        return false;
    *would_run = suits(launch, ir_panels_measure(packing->panels, program->intervals));
    return true;
}

NestRun packing_launch(const Launch *launch, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    if (!may_be_worthwhile(launch))
        return NEST_DECLINED;
    Packing *packing = find_panels(program, diag);
    if (!packing || !packing->panels)
        return packing ? NEST_DECLINED : NEST_FAILED;
    IrPanelSizes sizes = ir_panels_measure(packing->panels, program->intervals);
    if (!suits(launch, sizes))
        return NEST_DECLINED;
    RunRecord *record = &program->device->run;
    uint64_t start_ns = clock_now_ns();
    bool ran = prepare(launch, packing, diag) && run_blocks(launch, packing, sizes, diag);
    record->kernel_ns = clock_now_ns() - start_ns - record->compile_ns;
    record->launches = ran;
    return ran ? NEST_RAN : NEST_FAILED;
}
