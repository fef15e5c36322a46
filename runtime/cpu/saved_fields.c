#include "runtime/cpu/saved_fields.h"

#include "ir/support/sizes.h"
#include "ir/undo/save_fields.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 64, ITERATIONS_PER_HOLD = 16384 };

struct SavedFields {
    IrSavedFields fields;
    RuntimeProgram *program; /* NULL if there can be none */
    uint32_t *positions[IR_SAVED_FIELD_LIMIT];
    uint8_t *values[IR_SAVED_FIELD_LIMIT];
    uint64_t size_bytes;
    RuntimeArgument arguments[];
};

bool saved_fields_are_possible(const Launch *launch)
{
    RuntimeProgram *program = launch->program;
    if (!footprint_hold(&launch->call)->locate || program->is_large)
        return false;
    if (program->saved_fields)
        return program->saved_fields->program != NULL;
    Diag ignored; /* the caller can still pin the objects */
    size_t count = program->module->parameters.count + (2 * IR_SAVED_FIELD_LIMIT);
    SavedFields *saved =
        host_allocate_zeroed(1, sizeof *saved + (count * sizeof *saved->arguments), &ignored);
    IrModule *module = NULL;
    if (saved && ir_save_fields(program->module, &saved->fields, &module, &ignored))
        saved->program = program_derive(program, module, &ignored);
    program->saved_fields = saved;
    return saved && saved->program;
}

void saved_fields_destroy(SavedFields *saved)
{
    if (!saved)
        return;
    runtime_program_destroy(saved->program);
    free(saved);
}

/* The kernel indexes it by the iteration. It is not marked as written, so nothing undoes it. */
static RuntimeArgument buffer_at(const void *start, int64_t first, uint32_t stride_bytes)
{
    uintptr_t address = (uintptr_t)start - ((uintptr_t)first * stride_bytes);
    return (RuntimeArgument){.storage = {(void *)address}};
}

bool saved_fields_begin(const Launch *launch, Launch *saving, Diag *diag)
{
    SavedFields *saved = launch->program->saved_fields;
    size_t room = size_round_up(launch->count, LINE_BYTES);
    saved->size_bytes = 0;
    for (uint32_t k = 0; k < saved->fields.count; k++)
        saved->size_bytes += room * (sizeof(uint32_t) + saved->fields.items[k].size_bytes);
    uint8_t *next =
        SCRATCH_ARRAY(&launch->program->device->undo.fields, uint8_t, saved->size_bytes, diag);
    if (!next)
        return false;
    uint32_t count = launch->call.module->parameters.count;
    memcpy(saved->arguments, launch->call.arguments, count * sizeof *saved->arguments);
    for (uint32_t k = 0; k < saved->fields.count; k++) {
        uint32_t size_bytes = saved->fields.items[k].size_bytes;
        saved->positions[k] = memset(next, 0, room * sizeof(uint32_t));
        saved->values[k] = next + (room * sizeof(uint32_t));
        next = saved->values[k] + (room * size_bytes);
        saved->arguments[count++] = buffer_at(saved->positions[k], launch->first, sizeof(uint32_t));
        saved->arguments[count++] = buffer_at(saved->values[k], launch->first, size_bytes);
    }
    *saving = *launch;
    saving->program = saved->program;
    saving->call.arguments = saved->arguments;
    return true;
}

typedef struct Restoring {
    const SavedFields *saved;
    const RuntimeHold *hold;
    uint64_t begin, end;
} Restoring;

static void restore(void *state)
{
    const Restoring *part = state;
    const SavedFields *saved = part->saved;
    for (uint64_t iteration = part->begin; iteration < part->end; iteration++)
        for (uint32_t k = saved->fields.count; k-- > 0;) {
            IrSavedField field = saved->fields.items[k];
            uint32_t position = saved->positions[k][iteration];
            uint8_t *object =
                position ? part->hold->locate(part->hold->state, field.parameter, position - 1)
                         : NULL;
            if (object)
                memcpy(object + field.offset_bytes,
                       saved->values[k] + (iteration * field.size_bytes), field.size_bytes);
        }
}

void saved_fields_end(const Launch *launch, bool restores)
{
    RuntimeDevice *device = launch->program->device;
    Restoring part = {launch->program->saved_fields, footprint_hold(&launch->call)};
    for (; restores && part.begin < launch->count; part.begin = part.end) {
        part.end = size_min(part.begin + ITERATIONS_PER_HOLD, launch->count);
        part.hold->run(restore, &part);
    }
    scratch_rest(&device->undo.fields);
    device->run.saved_bytes += part.saved->size_bytes;
}
