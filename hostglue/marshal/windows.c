/* Ten iterations over a million objects should read ten. A second guard, for a kernel that loads
 * its tables as if they were buffers, says which entries a launch may look up. Only those elements
 * of a captured array are listed, and the kernel is told how many were skipped. */
#include "hostglue/marshal/instances.h"
#include "ir/lower/tables.h"
#include "ir/support/sizes.h"

/* A shorter array is listed in less time than the guard takes. */
enum { LEAST_WINDOWED = 32 };

static IrGuard *create_guard(const IrModule *module, Diag *diag)
{
    IrModule *copy = ir_tables_as_buffers(module, diag);
    /* It serves every executor, so it must hold under fast math. */
    IrGuard *guard = copy ? ir_guard_create(copy, true, diag) : NULL;
    ir_module_destroy(copy);
    return guard;
}

static const IrAccess *find_lookups(Marshal *marshal)
{
    const IrModule *module = marshal->module;
    MarshalMemo *memo = marshal->memo;
    IrInterval *intervals = MARSHAL_NEW(marshal, IrInterval, module->parameters.count);
    if (!intervals || (!memo->lookups && !(memo->lookups = create_guard(module, marshal->diag))))
        return NULL;
    for (uint32_t k = 0; k < module->parameters.count; k++) {
        intervals[k] = (IrInterval){0, INT64_MAX};
        if (module->parameters.items[k].kind == IR_PARAMETER_SCALAR &&
            marshal->plan->inputs.items[k].query != CIL_QUERY_LEAD)
            intervals[k] = (IrInterval){marshal->arguments[k].low, marshal->arguments[k].high};
    }
    return ir_guard_evaluate(memo->lookups, intervals, marshal->first,
                             marshal->first + (marshal->count - 1))
        .accesses;
}

/* The source of the arrays whose elements number the instances of a `many` source. */
static uint32_t array_of(const CilPlan *plan, uint32_t source)
{
    while (plan->sources.items[source].kind != CIL_SOURCE_ELEMENTS)
        source = plan->sources.items[source].parent;
    return plan->sources.items[source].parent;
}

/* The entries that a launch may look up in the tables that the array numbers. Unless `only` is
 * NULL, just that source's tables count. */
static MarshalWindow find_window(const Marshal *marshal, const IrAccess *lookups, uint32_t array,
                                 const CilSource *only)
{
    const CilPlan *plan = marshal->plan;
    uint64_t begin = UINT64_MAX, end = 0;
    for (uint32_t k = 0; k < plan->inputs.count; k++) {
        const IrParameter *table = &marshal->module->parameters.items[k];
        uint32_t source = plan->inputs.items[k].source;
        IrByteRange read = lookups[k].read;
        if (!ir_is_table(table) || read.begin >= read.end || cil_linked_above(plan, source) ||
            array_of(plan, source) != array || (only && only != &plan->sources.items[source]))
            continue;
        begin = size_min(begin, read.begin / ir_type_info[table->type].size_bytes);
        end = size_max(end, size_divide_up(read.end, ir_type_info[table->type].size_bytes));
    }
    end = size_min(end, marshal->sources[array].items->length);
    return begin < end ? (MarshalWindow){(uint32_t)begin, (uint32_t)(end - begin)}
                       : (MarshalWindow){0};
}

bool marshal_find_window(Marshal *marshal, uint32_t source, MarshalWindow *window)
{
    uint32_t array = array_of(marshal->plan, source);
    const IrAccess *lookups = marshal_instances(marshal, array) ? find_lookups(marshal) : NULL;
    if (lookups)
        *window = find_window(marshal, lookups, array, &marshal->plan->sources.items[source]);
    return lookups != NULL;
}

bool marshal_open_windows(Marshal *marshal)
{
    const CilPlan *plan = marshal->plan;
    const IrAccess *lookups = NULL;
    for (uint32_t k = 0; marshal->count && k < plan->inputs.count; k++) {
        const CilInput *input = &plan->inputs.items[k];
        if (input->query != CIL_QUERY_FIRST_ELEMENT || plan->sources.items[input->source].many)
            continue;
        MarshalInstances *array = &marshal->sources[input->source];
        bool is_made = plan->sources.items[input->source].kind == CIL_SOURCE_NEW_ROWS;
        if (array->is_listed || (array->items->length < LEAST_WINDOWED && !is_made) ||
            array->items->length > INT32_MAX)
            continue;
        if (!lookups && !(lookups = find_lookups(marshal)))
            return false;
        array->window = find_window(marshal, lookups, input->source, NULL);
        array->has_window = true;
        marshal->arguments[k].low = marshal->arguments[k].high = -(int64_t)array->window.first;
    }
    return true;
}

HostObject marshal_listed_part(MarshalInstances *arrays, size_t position, uint32_t element_bytes)
{
    HostObject array = arrays->items[position];
    arrays->is_listed = true;
    if (arrays->has_window) {
        array.data += (size_t)arrays->window.first * element_bytes;
        array.length = arrays->window.count;
    }
    return array;
}
