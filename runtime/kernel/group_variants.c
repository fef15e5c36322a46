#include "runtime/kernel/group_variants.h"

#include "runtime/kernel/specialised.h"

#include <stdlib.h>

enum { SHAPE_LIMIT = 64 };

typedef struct Shapes {
    SpecialisedList list;
    bool *shaping;     /* by parameter; it follows `wanted` */
    uint64_t wanted[]; /* by parameter: for the launch in progress; zero unless it is shaping */
} Shapes;

void group_variants_destroy(Shapes *shapes)
{
    if (shapes)
        specialised_trim(&shapes->list, 0);
    free(shapes);
}

/* The guard reads the indices as arithmetic on the iteration, and keeps no link to that form. */
static RuntimeProgram *create_program(const RuntimeProgram *general, const uint64_t *values,
                                      Diag *diag)
{
    const RuntimeDeviceInfo *info = &general->device->info;
    IrGroupLimits limits = {info->warp_size, info->group_items, info->shared_bytes,
                            general->device->traits.group_threads != IR_THREADS_MAY_LEAVE};
    IrModule *module =
        ir_group_specialise(general->module, (const int64_t *)values, &limits, info->name, diag);
    RuntimeProgram *program =
        module ? program_derive(general, ir_group_flatten(module, diag), diag) : NULL;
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

static Shapes *create_shapes(const IrModule *module, Diag *diag)
{
    uint32_t count = module->parameters.count;
    Shapes *shapes =
        host_allocate_zeroed(1, sizeof *shapes + (count * (sizeof(uint64_t) + sizeof(bool))), diag);
    if (!shapes)
        return NULL;
    *shapes = (Shapes){{create_program, count, SHAPE_LIMIT}, (bool *)(shapes->wanted + count)};
    if (ir_group_find_shaping(module, shapes->shaping, diag))
        return shapes;
    free(shapes);
    return NULL;
}

RuntimeProgram *group_variants_select(RuntimeProgram *program, const RuntimeArgument *arguments,
                                      Diag *diag)
{
    if (!program->shapes)
        program->shapes = create_shapes(program->module, diag);
    Shapes *shapes = program->shapes;
    if (!shapes)
        return NULL;
    for (uint32_t index = 0; index < shapes->list.key_count; index++)
        shapes->wanted[index] = shapes->shaping[index] ? (uint64_t)arguments[index].low : 0;
    return specialised_select(&shapes->list, program, shapes->wanted, diag);
}
