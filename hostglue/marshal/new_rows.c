/* The rows that the host makes for a kernel which replaces rows; see cil/resolve/new_rows.h. */
#include "hostglue/marshal/instances.h"

/* What a row costs beside its elements, as a number of them. */
enum { ROW_OVERHEAD = 8 };

/* Zero where there is none, as the kernel then faults before it needs the row. */
static int32_t compute_length(const Marshal *marshal, const CilNewRows *rows, int64_t iteration)
{
    int64_t length = 0;
    return marshal_evaluate(marshal, &rows->length, iteration, &length) &&
                   (uint64_t)length <= INT32_MAX
               ? (int32_t)length
               : 0;
}

static bool varies(const CilFormula *formula)
{
    for (uint32_t k = 0; k < formula->count; k++)
        if (formula->terms[k].op == IR_ITERATION)
            return true;
    return false;
}

/* Complements the length of each row that no iteration will ask for. A missing row costs the kernel
 * a check, and so an undo log, which is not worth while for a few. */
static void skip_unwanted(const Marshal *marshal, const CilNewRows *rows, MarshalWindow window,
                          int32_t *lengths)
{
    for (uint32_t n = 0; n < rows->condition_count; n++) {
        if (marshal_may_change(marshal, &rows->conditions[n], rows->uses))
            continue;
        for (uint32_t k = 0; k < window.count; k++) {
            int64_t holds = 0;
            if (lengths[k] >= 0 &&
                marshal_evaluate(marshal, &rows->conditions[n], window.first + k, &holds) && !holds)
                lengths[k] = ~lengths[k];
        }
    }
    int64_t saving = 0;
    for (uint32_t k = 0; rows->condition_count && k < window.count; k++)
        saving += lengths[k] < 0 ? (int64_t)~lengths[k] + ROW_OVERHEAD
                                 : -((int64_t)lengths[k] + ROW_OVERHEAD) / 4;
    for (uint32_t k = 0; saving < 0 && k < window.count; k++)
        lengths[k] = lengths[k] < 0 ? ~lengths[k] : lengths[k];
}

static MarshalWindow window_of(const MarshalInstances *rows)
{
    return rows->has_window ? rows->window : (MarshalWindow){0, rows->items->length};
}

static void *replaced_array(const Marshal *marshal, uint32_t source)
{
    return marshal->sources[marshal->plan->sources.items[source].parent].items->address;
}

/* The shim makes rows of the array's own class, and a uint[][] may pass for an int[][]. */
static bool check_class(Marshal *marshal, uint32_t array)
{
    const CilSource *source = &marshal->plan->sources.items[array];
    CilCase found;
    if (!marshal_check(marshal,
                       marshal->host->objects.identify(marshal->sources[array].items, 1, &found)))
        return false;
    return found.type == source->declared ||
           diag_fail(marshal->diag, DIAG_SHAPE_CHANGE, NULL,
                     "A kernel cannot replace rows of %s, which was made with another element type",
                     source->name);
}

bool marshal_make_rows(Marshal *marshal, const CilNewRows *plan)
{
    const Host *host = marshal->host;
    MarshalInstances *rows = marshal_instances(marshal, plan->source);
    if (!rows)
        return false;
    if (!host->shim.make_rows)
        return diag_fail(marshal->diag, DIAG_SHAPE_CHANGE, NULL,
                         "%s gets new rows, so only ParallelGpu.Gpu can run the loop",
                         marshal->plan->sources.items[plan->source].name);
    marshal->used_shim = true;
    MarshalWindow window = window_of(rows);
    if (!window.count)
        return true;
    if (!check_class(marshal, marshal->plan->sources.items[plan->source].parent))
        return false;
    int32_t *lengths = MARSHAL_NEW(marshal, int32_t, window.count);
    if (!lengths || !marshal_fetch_loaded(marshal, &plan->length))
        return false;
    for (uint32_t n = 0; n < plan->condition_count; n++)
        if (!marshal_fetch_loaded(marshal, &plan->conditions[n]))
            return false;
    bool do_vary = varies(&plan->length);
    for (uint32_t k = 0; k < window.count; k++)
        lengths[k] =
            k && !do_vary ? lengths[0] : compute_length(marshal, plan, (int64_t)window.first + k);
    skip_unwanted(marshal, plan, window, lengths);

    HostHandle handle = 0;
    HostObject made = {0};
    if (!marshal_check(marshal, host->shim.make_rows(replaced_array(marshal, plan->source), lengths,
                                                     (int32_t)window.count, &handle)) ||
        !marshal_check(marshal, host->objects.pin_handle(marshal->pins, handle, &made)))
        return false;
    /* The source has the indices of the whole array, and the memory of its window alone. */
    rows->items->address = made.address;
    rows->items->data = (uint8_t *)((uintptr_t)made.data - (window.first * sizeof(void *)));
    return true;
}

bool marshal_marks_argument(Marshal *marshal, const CilInput *input, RuntimeArgument *argument)
{
    MarshalInstances *rows = marshal_instances(marshal, input->source);
    if (!rows)
        return false;
    rows->marks = marshal_allocate_zeroed(marshal, rows->items->length, 1);
    argument->storage = (RuntimeStorage){rows->marks, rows->items->length};
    return rows->marks != NULL;
}

static bool holds(const MarshalInstances *instances, const void *address)
{
    for (size_t k = 0; instances->items && k < instances->count; k++)
        if (instances->items[k].address == address)
            return true;
    return false;
}

bool marshal_check_row_routes(Marshal *marshal, const CilNewRows *rows)
{
    const CilSource *sources = marshal->plan->sources.items;
    uint32_t own = sources[rows->source].parent;
    const void *array = replaced_array(marshal, rows->source);
    for (uint32_t k = 0; array && k < marshal->plan->sources.count; k++) {
        uint32_t other = sources[k].parent;
        if ((sources[k].kind == CIL_SOURCE_ELEMENTS || sources[k].kind == CIL_SOURCE_NEW_ROWS) &&
            other != own && other != rows->source && holds(&marshal->sources[other], array))
            return diag_fail(marshal->diag, DIAG_SHAPE_CHANGE, NULL,
                             "A kernel cannot replace rows of %s, which it also reaches as %s",
                             sources[own].name, sources[other].name);
    }
    return true;
}

void marshal_keep_rows(const Marshal *marshal)
{
    for (uint32_t k = 0; k < marshal->plan->new_rows.count; k++) {
        uint32_t source = marshal->plan->new_rows.items[k].source;
        const MarshalInstances *rows = &marshal->sources[source];
        MarshalWindow window = window_of(rows);
        if (rows->marks && window.count)
            marshal->host->shim.keep_rows(replaced_array(marshal, source), (int32_t)window.first,
                                          rows->items->address, rows->marks + window.first);
    }
}
