#include "runtime/gpu/tiling.h"

#include "ir/support/sizes.h"
#include "ir/tile/tile.h"
#include "runtime/gpu/reciprocals.h"
#include "runtime/kernel/group_variants.h"

#include <stdlib.h>
#include <string.h>

/* Fewer leave most of a group idle. */
enum { FEWEST_ROWS = 16 };

struct Tiling {
    IrTiling *found; /* or NULL */
    bool is_refused; /* by the driver, for the size of its groups */
    RuntimeProgram *programs[IR_TILE_SIDE_COUNT];
    RuntimeArgument arguments[];
};

void tiling_destroy(Tiling *tiling)
{
    if (!tiling)
        return;
    for (uint32_t at = 0; at < IR_TILE_SIDE_COUNT; at++)
        runtime_program_destroy(tiling->programs[at]);
    ir_tiling_destroy(tiling->found);
    free(tiling);
}

static bool find_tiling(RuntimeProgram *program, Diag *diag)
{
    size_t count = program->module->parameters.count + IR_TILE_PARAMETERS;
    Tiling *tiling =
        host_allocate_zeroed(1, sizeof *tiling + (count * sizeof(RuntimeArgument)), diag);
    if (!tiling || !ir_tiling_find(program->module, &tiling->found, diag)) {
        free(tiling);
        return false;
    }
    program->tiling = tiling;
    return true;
}

static bool may_tile(const Launch *launch)
{
    const RuntimeProgram *program = launch->program;
    return program->has_loop && program->device->tiles && !program->group_size &&
           launch->verdict.holds && launch->layout & LAYOUT_DISTINCT &&
           launch->count >= FEWEST_ROWS && launch->count <= INT32_MAX;
}

static bool has_whole_rows(int64_t width, int64_t first, int64_t count)
{
    return (width == 1 || first >= 0) && first % width == 0 && count % width == 0 &&
           count / width >= FEWEST_ROWS;
}

bool tiling_choose(Launch *launch, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    launch->tiled_width = 0;
    if (!may_tile(launch))
        return true;
    if (!program->tiling && !find_tiling(program, diag))
        return false;
    const IrTiling *found = program->tiling->found;
    if (!found || program->tiling->is_refused)
        return true;
    IrTileLaunch range = {launch->first, launch->first + (int64_t)launch->count - 1,
                          reciprocals_read_argument, launch->call.arguments};
    int64_t width = ir_tiling_width(found, &range);
    if (width && has_whole_rows(width, launch->first, (int64_t)launch->count))
        launch->tiled_width = (uint64_t)width;
    return true;
}

/* A larger square saves loads, as long as each multiprocessor gets a tile that is mostly full. */
static uint32_t choose_side(const Launch *launch, uint64_t count)
{
    const RuntimeProgram *program = launch->program;
    uint64_t width = launch->tiled_width, rows = count / width;
    uint32_t side = ir_tiling_greatest_side(program->tiling->found);
    for (; side > 1; side /= 2) {
        IrTileShape shape = ir_tile_shape(program->tiling->found, side);
        uint64_t tiles = size_divide_up(rows, shape.rows) * size_divide_up(width, shape.columns);
        if (tiles >= program->device->info.compute_units &&
            2 * tiles * shape.rows * shape.columns <= 3 * count)
            break;
    }
    return side;
}

/* NULL on failure. */
static RuntimeProgram *select_program(const Launch *launch, uint32_t side, Diag *diag)
{
    Tiling *tiling = launch->program->tiling;
    RuntimeProgram **general = &tiling->programs[__builtin_ctz(side)];
    if (!*general)
        *general = program_derive(launch->program, ir_tile(tiling->found, side, diag), diag);
    return *general ? group_variants_select(*general, tiling->arguments, diag) : NULL;
}

bool tiling_apply(const Launch *launch, unsigned layout, DeviceLaunch *part, Diag *diag)
{
    Tiling *tiling = launch->program->tiling;
    int64_t width = (int64_t)launch->tiled_width;
    if (!width || tiling->is_refused || !has_whole_rows(width, part->first, part->count))
        return true;
    uint32_t side = choose_side(launch, (uint64_t)part->count);
    uint32_t count = launch->call.module->parameters.count;
    RuntimeProgram *tiled = select_program(launch, side, diag);
    part->kernel = tiled ? program_kernel(tiled, &launch->verdict, layout, diag) : NULL;
    if (!part->kernel)
        return tiling->is_refused = diag->code == DIAG_ARGUMENT_RANGE;

    IrTileShape shape = ir_tile_shape(tiling->found, side);
    int64_t rows = part->count / width;
    int64_t added[IR_TILE_PARAMETERS] = {
        [IR_TILE_WIDTH] = width,
        [IR_TILE_FIRST_ROW] = part->first / width,
        [IR_TILE_ROWS] = rows,
        [IR_TILE_ACROSS] = (int64_t)size_divide_up((uint64_t)width, shape.columns),
        [IR_TILE_DOWN] = (int64_t)size_divide_up((uint64_t)rows, shape.rows)};
    memcpy(tiling->arguments, launch->call.arguments, count * sizeof(RuntimeArgument));
    memcpy(tiled->bindings, part->bindings, count * sizeof(Binding));
    for (uint32_t at = 0; at < IR_TILE_PARAMETERS; at++) {
        tiling->arguments[count + at] = (RuntimeArgument){added[at], added[at]};
        tiled->bindings[count + at] = (Binding){.offset = added[at]};
    }
    reciprocals_bind(tiled, tiling->arguments);
    part->bindings = tiled->bindings;
    part->first = 0;
    part->count = added[IR_TILE_ACROSS] * added[IR_TILE_DOWN] * shape.threads;
    launch->program->device->run.is_tiled = true;
    return true;
}
