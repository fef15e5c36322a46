#include "runtime/launch/reach.h"

#include "ir/group/group.h"
#include "ir/guard/interval.h"
#include "ir/native_memory.h"
#include "ir/os/mappings.h"
#include "ir/undo/clamp_indices.h"
#include "runtime/launch/index_scan.h"

#include <stdlib.h>

/* Finding a reach uses separate guards, so that the launch's guard keeps its cached verdict. */
typedef struct PointerReach {
    IrModule *flat; /* of a grouped kernel: the form that a guard can read */
    IrGuard *guard;
    bool is_clamped; /* the next two have been made */
    IrIndexArrays arrays;
    IrGuard *clamped_guard; /* NULL without arrays */
    IrInterval intervals[];
} PointerReach;

void reach_destroy(PointerReach *reach)
{
    if (!reach)
        return;
    ir_guard_destroy(reach->guard);
    ir_guard_destroy(reach->clamped_guard);
    ir_module_destroy(reach->flat);
    free(reach);
}

static const IrModule *guarded_module(const RuntimeProgram *program)
{
    return program->reach->flat ? program->reach->flat : program->module;
}

bool reach_evaluate(RuntimeProgram *program, const RuntimeArgument *arguments,
                    IrInterval iterations, IrVerdict *verdict, Diag *diag)
{
    uint32_t count = program->module->parameters.count;
    size_t size_bytes =
        sizeof(PointerReach) + ((count + (2 * IR_INDEX_ARRAY_LIMIT)) * sizeof(IrInterval));
    if (!program->reach)
        program->reach = host_allocate_zeroed(1, size_bytes, diag);
    PointerReach *reach = program->reach;
    if (reach && program->group_size && !reach->flat &&
        !(reach->flat = ir_group_flatten(program->module, diag)))
        return false;
    if (reach && !reach->guard)
        reach->guard = ir_guard_create(guarded_module(program), program->fast_math, diag);
    if (!reach || !reach->guard || !launch_read_arguments(program, arguments, diag))
        return false;
    const int64_t lead = OS_ADDRESS_END / IR_LEAD_UNIT_BYTES;
    for (uint32_t index = 0; index < count; index++) {
        reach->intervals[index] = program->intervals[index];
        if (arguments[index].memory == RUNTIME_POINTER) {
            reach->intervals[index] = (IrInterval){0, 2 * OS_ADDRESS_END};
            reach->intervals[++index] = (IrInterval){lead, lead};
        }
    }
    *verdict = ir_guard_evaluate(reach->guard, reach->intervals, iterations.low, iterations.high);
    return true;
}

static bool make_clamped_guard(RuntimeProgram *program, const RuntimeArgument *arguments,
                               Diag *diag)
{
    PointerReach *reach = program->reach;
    for (uint32_t index = 0; index < program->module->parameters.count; index++)
        program->selected[index] = arguments[index].memory == RUNTIME_POINTER;
    IrModule *clamped = NULL;
    if (!ir_clamp_addresses(guarded_module(program), program->selected, &reach->arrays, &clamped,
                            diag))
        return false;
    reach->clamped_guard = clamped ? ir_guard_create(clamped, program->fast_math, diag) : NULL;
    reach->is_clamped = !clamped || reach->clamped_guard;
    ir_module_destroy(clamped);
    return reach->is_clamped;
}

/* The host's addresses; none is below zero. */
static IrByteRange addresses_of(const RuntimeArgument *argument, IrByteRange range)
{
    uint64_t start = (uintptr_t)argument->storage.address;
    uint64_t before = argument->memory == RUNTIME_POINTER ? OS_ADDRESS_END : 0;
    return (IrByteRange){size_max(start + range.begin, before) - before,
                         size_max(start + range.end, before) - before};
}

/* False if it cannot be scanned. Native memory is copied first, as some may be missing. */
static bool scan(const RuntimeArgument *argument, IrByteRange read, IrType type, IrInterval *bounds)
{
    if (argument->resident || read.end - read.begin >= REACH_VAST_BYTES)
        return false;
    if (argument->memory != RUNTIME_POINTER) {
        *bounds = index_scan_range(argument->storage.address, read, type);
        return true;
    }
    read.begin -= read.begin % ir_type_info[type].size_bytes;
    IrByteRange source = addresses_of(argument, read);
    size_t size_bytes = read.end - read.begin;
    Diag ignored;
    uint8_t *copy = host_allocate_zeroed(1, size_bytes + 1, &ignored);
    bool copied = copy && source.end - source.begin == size_bytes &&
                  os_copy_readable(copy, (const void *)source.begin, size_bytes);
    if (copied)
        *bounds = index_scan_range(copy, (IrByteRange){0, size_bytes}, type);
    free(copy);
    return copied;
}

static bool may_write(const IrModule *module, const RuntimeArgument *arguments,
                      const IrAccess *accesses, IrByteRange addresses)
{
    for (uint32_t index = 0; index < module->parameters.count; index++) {
        if (range_is_empty(accesses[index].written) || arguments[index].resident)
            continue;
        if (module->parameters.items[index].kind != IR_PARAMETER_BUFFER)
            return true;
        IrByteRange written = addresses_of(&arguments[index], accesses[index].written);
        if (written.begin < addresses.end && addresses.begin < written.end)
            return true;
    }
    return false;
}

static void set_bounds(PointerReach *reach, uint32_t parameter_count, uint32_t place,
                       IrInterval bounds)
{
    IrInterval *pair = &reach->intervals[parameter_count + (2 * place)];
    pair[0] = (IrInterval){bounds.low, bounds.low};
    pair[1] = (IrInterval){bounds.high, bounds.high};
}

/* If the loop cannot write to an array while they all hold what they do now, they always will. One
 * that it may write to, or that cannot be scanned, may hold anything. */
const IrAccess *reach_scan(RuntimeProgram *program, const RuntimeArgument *arguments,
                           IrInterval iterations, const IrAccess *accesses, Diag *diag)
{
    PointerReach *reach = program->reach;
    if (!reach->is_clamped && !make_clamped_guard(program, arguments, diag))
        return NULL;
    if (!reach->clamped_guard)
        return accesses;
    uint32_t parameter_count = program->module->parameters.count;
    bool is_scanned[IR_INDEX_ARRAY_LIMIT];
    for (uint32_t place = 0; place < reach->arrays.count; place++) {
        IrIndexArray array = reach->arrays.items[place];
        IrInterval bounds = interval_full(ir_width(array.type));
        is_scanned[place] =
            scan(&arguments[array.parameter], accesses[array.parameter].read, array.type, &bounds);
        set_bounds(reach, parameter_count, place, bounds);
    }
    for (bool widened = true; widened;) {
        accesses = ir_guard_evaluate(reach->clamped_guard, reach->intervals, iterations.low,
                                     iterations.high)
                       .accesses;
        widened = false;
        for (uint32_t place = 0; place < reach->arrays.count; place++) {
            IrIndexArray array = reach->arrays.items[place];
            IrByteRange read = accesses[array.parameter].read;
            if (!is_scanned[place] || !may_write(program->module, arguments, accesses,
                                                 addresses_of(&arguments[array.parameter], read)))
                continue;
            set_bounds(reach, parameter_count, place, interval_full(ir_width(array.type)));
            is_scanned[place] = false;
            widened = true;
        }
    }
    return accesses;
}
