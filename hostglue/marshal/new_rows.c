/* The rows that the host makes for a kernel which replaces rows; see cil/resolve/new_rows.h. */
#include "hostglue/marshal/instances.h"
#include "ir/evaluate.h"

#include <string.h>

static int64_t look_up(const RuntimeArgument *table, int64_t index, IrType type)
{
    uint64_t bits = 0;
    size_t size_bytes = ir_type_info[type].size_bytes;
    if ((uint64_t)index < table->storage.size_bytes / size_bytes)
        memcpy(&bits, (const uint8_t *)table->storage.address + (index * size_bytes), size_bytes);
    return ir_cut_to_type(type, bits);
}

/* Zero where there is none, as the kernel then faults before it needs the row. */
static int32_t compute_length(const Marshal *marshal, const CilNewRows *rows, int64_t iteration)
{
    int64_t values[CIL_TERM_LIMIT];
    int64_t length = values[0] = 0;
    for (uint32_t k = 0; k < rows->term_count; k++) {
        const CilTerm *term = &rows->terms[k];
        const CilTerm *first = &rows->terms[term->operands[0]];
        int64_t operands[CIL_TERM_OPERAND_LIMIT];
        for (uint32_t n = 0; n < CIL_TERM_OPERAND_LIMIT; n++)
            operands[n] = values[term->operands[n]];
        if (term->op == IR_CONSTANT)
            values[k] = term->immediate;
        else if (term->op == IR_ITERATION)
            values[k] = iteration;
        else if (term->op == IR_CAPTURE)
            values[k] = marshal->arguments[term->immediate].low;
        else if (term->op == IR_LOOKUP)
            values[k] = look_up(&marshal->arguments[first->immediate], operands[1], term->type);
        else if (!ir_evaluate(term->op, term->type, term->immediate, first->type, operands,
                              &values[k]))
            return 0;
        length = values[k];
    }
    return (uint64_t)length <= INT32_MAX ? (int32_t)length : 0;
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
    if (!lengths)
        return false;
    for (uint32_t k = 0; k < window.count; k++)
        lengths[k] = compute_length(marshal, plan, (int64_t)window.first + k);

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
