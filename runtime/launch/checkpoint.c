#include "runtime/launch/checkpoint.h"

#include "runtime/kernel/group_variants.h"
#include "runtime/launch/launch.h"

#include <stdlib.h>

typedef struct SavedRange {
    struct SavedRange *next;
    RuntimeBuffer *buffer;
    size_t offset_bytes, size_bytes;
    uint8_t bytes[];
} SavedRange;

const IrFault *runtime_find_retried(const IrModule *module, const IrVerdict *verdict)
{
    for (uint32_t fault = 0; !verdict->holds && fault < module->faults.count; fault++)
        if (verdict->may_fault[fault] && module->faults.items[fault].is_retried)
            return &module->faults.items[fault];
    return NULL;
}

static bool save(RuntimeCheckpoint *checkpoint, RuntimeBuffer *buffer, IrByteRange range,
                 Diag *diag)
{
    size_t size_bytes = range.end - range.begin;
    SavedRange *saved = host_allocate(sizeof *saved + size_bytes, diag);
    if (!saved)
        return false;
    *saved = (SavedRange){checkpoint->ranges, buffer, range.begin, size_bytes};
    checkpoint->ranges = saved;
    return runtime_buffer_read(buffer, range.begin, saved->bytes, size_bytes, diag);
}

bool runtime_checkpoint_take(RuntimeCheckpoint *checkpoint, RuntimeProgram *program,
                             const RuntimeArgument *arguments, int64_t first, int64_t count,
                             Diag *diag)
{
    if (program->is_grouped)
        program = group_variants_select(program, arguments, diag);
    if (!program || !launch_read_arguments(program, arguments, diag))
        return false;
    IrVerdict verdict =
        ir_guard_evaluate(program->guard, program->intervals, first, first + (count - 1));
    checkpoint->possible = runtime_find_retried(program->module, &verdict);
    if (!checkpoint->possible)
        return true;
    for (uint32_t index = 0; index < program->module->parameters.count; index++) {
        IrByteRange written = verdict.accesses[index].written;
        if (arguments[index].resident && !range_is_empty(written) &&
            !save(checkpoint, arguments[index].resident, written, diag))
            return false;
    }
    return true;
}

bool runtime_checkpoint_restore(const RuntimeCheckpoint *checkpoint, Diag *diag)
{
    for (const SavedRange *saved = checkpoint->ranges; saved; saved = saved->next)
        if (!runtime_buffer_write(saved->buffer, saved->offset_bytes, saved->bytes,
                                  saved->size_bytes, diag))
            return false;
    return true;
}

void runtime_checkpoint_release(RuntimeCheckpoint *checkpoint)
{
    while (checkpoint->ranges) {
        SavedRange *saved = checkpoint->ranges;
        checkpoint->ranges = saved->next;
        host_release(saved);
    }
}
