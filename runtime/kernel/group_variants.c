#include "runtime/kernel/group_variants.h"

#include "runtime/kernel/specialised.h"

#include <stdlib.h>

enum { GEOMETRY_LIMIT = 64 };

typedef struct Geometries {
    SpecialisedList list;
    bool *sizing;      /* by parameter; it follows `wanted` */
    uint64_t wanted[]; /* by parameter: for the launch in progress; zero unless it is sizing */
} Geometries;

void group_variants_destroy(Geometries *geometries)
{
    if (geometries)
        specialised_trim(&geometries->list, 0);
    free(geometries);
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
    program->group_size = ir_group_geometry(module).size;
    return program;
}

static Geometries *create_geometries(const IrModule *module, Diag *diag)
{
    uint32_t count = module->parameters.count;
    Geometries *geometries = host_allocate_zeroed(
        1, sizeof *geometries + (count * (sizeof(uint64_t) + sizeof(bool))), diag);
    if (!geometries)
        return NULL;
    *geometries =
        (Geometries){{create_program, count, GEOMETRY_LIMIT}, (bool *)(geometries->wanted + count)};
    if (ir_group_find_sizing(module, geometries->sizing, diag))
        return geometries;
    free(geometries);
    return NULL;
}

RuntimeProgram *group_variants_select(RuntimeProgram *program, const RuntimeArgument *arguments,
                                      Diag *diag)
{
    if (!program->geometries)
        program->geometries = create_geometries(program->module, diag);
    Geometries *geometries = program->geometries;
    if (!geometries)
        return NULL;
    for (uint32_t index = 0; index < geometries->list.key_count; index++)
        geometries->wanted[index] = geometries->sizing[index] ? (uint64_t)arguments[index].low : 0;
    return specialised_select(&geometries->list, program, geometries->wanted, diag);
}
