#include "runtime/kernel/group_variants.h"

#include <stdlib.h>
#include <string.h>

/* Past this, the shape that was used longest ago makes room. */
enum { SHAPE_LIMIT = 64 };

typedef struct Shape {
    RuntimeProgram *program;
    int64_t values[]; /* by parameter */
} Shape;

typedef struct Shapes {
    Shape *items[SHAPE_LIMIT]; /* the latest first */
    uint32_t count;
    bool shaping[]; /* by parameter */
} Shapes;

static void destroy_shape(Shape *shape)
{
    runtime_program_destroy(shape->program);
    free(shape);
}

void group_variants_destroy(Shapes *shapes)
{
    for (uint32_t index = 0; shapes && index < shapes->count; index++)
        destroy_shape(shapes->items[index]);
    free(shapes);
}

static Shapes *create_shapes(const IrModule *module, Diag *diag)
{
    Shapes *shapes = host_allocate_zeroed(1, sizeof *shapes + module->parameters.count, diag);
    if (shapes && ir_group_find_shaping(module, shapes->shaping, diag))
        return shapes;
    free(shapes);
    return NULL;
}

/* Takes the module. The guard reads the indices as arithmetic on the iteration, and keeps no link
 * to that form. */
static RuntimeProgram *create_program(const RuntimeProgram *general, IrModule *module, Diag *diag)
{
    RuntimeProgram *program = program_derive(general, ir_group_flatten(module, diag), diag);
    if (!program) {
        ir_module_destroy(module);
        return NULL;
    }
    ir_module_destroy(program->own_module);
    program->module = program->own_module = module;
    program->divisors = ir_find_divisors(module);
    program->group_size = ir_group_shape(module).size;
    return program;
}

static Shape *create_shape(const RuntimeProgram *general, const RuntimeArgument *arguments,
                           Diag *diag)
{
    uint32_t count = general->module->parameters.count;
    Shape *shape = host_allocate_zeroed(1, sizeof *shape + (count * sizeof *shape->values), diag);
    if (!shape)
        return NULL;
    for (uint32_t index = 0; index < count; index++)
        shape->values[index] = arguments[index].low;
    const RuntimeDeviceInfo *info = &general->device->info;
    IrGroupLimits limits = {info->warp_size, info->group_items, info->shared_bytes,
                            general->device->traits.group_threads != IR_THREADS_MAY_LEAVE};
    IrModule *module =
        ir_group_specialise(general->module, shape->values, &limits, info->name, diag);
    if (module)
        shape->program = create_program(general, module, diag);
    if (shape->program)
        return shape;
    destroy_shape(shape);
    return NULL;
}

static bool fits(const RuntimeProgram *general, const Shape *shape,
                 const RuntimeArgument *arguments)
{
    for (uint32_t index = 0; index < general->module->parameters.count; index++)
        if (general->shapes->shaping[index] && shape->values[index] != arguments[index].low)
            return false;
    return true;
}

RuntimeProgram *group_variants_select(RuntimeProgram *program, const RuntimeArgument *arguments,
                                      Diag *diag)
{
    if (!program->shapes)
        program->shapes = create_shapes(program->module, diag);
    Shapes *shapes = program->shapes;
    if (!shapes)
        return NULL;
    uint32_t place = 0;
    while (place < shapes->count && !fits(program, shapes->items[place], arguments))
        place++;
    Shape *shape =
        place < shapes->count ? shapes->items[place] : create_shape(program, arguments, diag);
    if (!shape)
        return NULL;
    if (place == SHAPE_LIMIT)
        destroy_shape(shapes->items[--place]);
    else if (place == shapes->count)
        shapes->count++;
    memmove((void *)(shapes->items + 1), (const void *)shapes->items, place * sizeof(Shape *));
    shapes->items[0] = shape;
    return shape->program;
}
