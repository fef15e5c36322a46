/* Turns instances into the scalars, tables, buffers and rows that a launch takes. */
#include "hostglue/marshal/instances.h"
#include "ir/os/mappings.h"

#include <string.h>

typedef struct Query {
    Marshal *marshal;
    const CilInput *input;
    const CilSource *source;
    MarshalInstances *instances;
    uint32_t value_bytes;    /* of a scalar */
    int64_t elements_before; /* the instance at hand */
} Query;

static bool needs_opening(const HostObject *object)
{
    return object->address && !object->element_bytes;
}

static bool open_storages(const Query *query)
{
    Marshal *marshal = query->marshal;
    MarshalInstances *instances = query->instances;
    const HostShim *shim = &marshal->host->shim;
    if (instances->is_opened)
        return true;
    instances->is_opened = true;
    for (size_t i = 0; i < instances->count; i++) {
        if (instances->items[i].length > INT32_MAX)
            return diag_fail(marshal->diag, DIAG_LIMIT, NULL, "%s has more than %d elements",
                             query->source->name, INT32_MAX);
        if (!needs_opening(&instances->items[i]))
            continue;
        if (!shim->open_storage)
            return diag_fail(marshal->diag, DIAG_REFERENCE, NULL,
                             "%s is no array, so only ParallelGpu.Gpu can pass it to a device",
                             query->source->name);
        if (!instances->opened)
            instances->opened =
                marshal_allocate_zeroed(marshal, instances->count, sizeof(HostStorage));
        marshal->used_shim = true;
        if (!instances->opened ||
            !marshal_check(marshal,
                           shim->open_storage(instances->items[i].address, &instances->opened[i])))
            return false;
    }
    return true;
}

static HostStorage storage_of(const MarshalInstances *instances, size_t position)
{
    const HostObject *object = &instances->items[position];
    if (instances->opened && needs_opening(object))
        return instances->opened[position];
    return (HostStorage){.address = object->data, .length = object->length};
}

static int64_t load_signed(const uint8_t *place, uint32_t size_bytes)
{
    union {
        int16_t i16;
        int32_t i32;
        int64_t i64;
    } value;
    switch (size_bytes) {
    case 1:
        return (int8_t)*place;
    case 2:
        memcpy(&value, place, 2);
        return value.i16;
    case 4:
        memcpy(&value, place, 4);
        return value.i32;
    default:
        memcpy(&value, place, 8);
        return value.i64;
    }
}

static inline __attribute__((always_inline)) int64_t read_scalar(Query *query, size_t position)
{
    const CilInput *input = query->input;
    const HostObject *object = &query->instances->items[position];
    const HostObjects *host = &query->marshal->host->objects;
    switch (input->query) {
    case CIL_QUERY_FIELD:
        if (object->element_bytes) /* the one field before the elements */
            return object->length;
        return object->data ? load_signed(object->data + input->offset_bytes, query->value_bytes)
                            : 0;
    case CIL_QUERY_IS_NULL:
        return !object->data;
    case CIL_QUERY_IDENTITY:
        return (int64_t)(intptr_t)(object->address ? object->address : object->data);
    case CIL_QUERY_CASE:
        return query->instances->cases[position];
    case CIL_QUERY_LINK:
        return marshal_link_index(query->marshal, query->source, object);
    case CIL_QUERY_LENGTH:
        return storage_of(query->instances, position).length;
    case CIL_QUERY_EXTENT:
        return object->element_bytes ? host->extent(object->address, input->dimension) : 0;
    case CIL_QUERY_LOWER_BOUND:
        return object->element_bytes ? host->lower_bound(object->address, input->dimension) : 0;
    default:
        query->elements_before += object->length;
        return query->elements_before - object->length;
    }
}

static bool make_table(Query shared, RuntimeArgument *argument)
{
    /* Copies that no entry can alias, so that the loop keeps them in registers. */
    CilInput input = *shared.input;
    MarshalInstances instances = *shared.instances;
    shared.input = &input;
    shared.instances = &instances;
    Query *query = &shared;

    size_t count = query->instances->count;
    size_t size_bytes = (count ? count : 1) * query->value_bytes;
    /* Entries are written as whole little-endian words, each over the tail of the one before. */
    uint8_t *entries = marshal_allocate(query->marshal, 1, size_bytes + sizeof(int64_t));
    if (!entries)
        return false;
    memset(entries, 0, sizeof(int64_t));

    int64_t low = count ? INT64_MAX : 0;
    int64_t high = count ? INT64_MIN : 0;
    for (size_t i = 0; i < count; i++) {
        int64_t value = read_scalar(query, i);
        memcpy(entries + i * query->value_bytes, &value, sizeof value);
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    /* Exact bounds would change with every allocation, and each call would be analysed anew. */
    if (input.query == CIL_QUERY_IDENTITY && high > 0) {
        low = low > 0 ? 1 : low;
        high = INT64_MAX;
    }
    *argument = (RuntimeArgument){.low = low, .high = high, .storage = {entries, size_bytes}};
    return true;
}

static bool read_data(const Query *query, size_t position, RuntimeStorage *storage)
{
    uint32_t element_bytes = query->input->element_bytes;
    HostStorage opened = storage_of(query->instances, position);
    uint32_t actual_bytes = query->instances->items[position].element_bytes;
    if (opened.resident)
        return diag_fail(query->marshal->diag, DIAG_REFERENCE, NULL,
                         "%s is a device view inside an array or a list", query->source->name);
    if (actual_bytes && actual_bytes != element_bytes)
        return diag_fail(query->marshal->diag, DIAG_REFERENCE, NULL,
                         "%s has elements of %u bytes, but is used as if they had %u",
                         query->source->name, actual_bytes, element_bytes);
    size_t terminator_bytes = opened.address ? query->input->size_bytes : 0;
    *storage = (RuntimeStorage){opened.address,
                                ((size_t)opened.length * element_bytes) + terminator_bytes};
    return true;
}

/* `zeros` stands for the bytes of every null instance, unless they are rows that are written. */
static bool read_bytes(const Query *query, size_t position, void **zeros, RuntimeStorage *storage)
{
    const CilInput *input = query->input;
    uint8_t *place = query->instances->items[position].data;
    if (input->is_written && query->source->kind == CIL_SOURCE_STATIC &&
        query->instances->items->length)
        return diag_fail(query->marshal->diag, DIAG_REFERENCE, NULL,
                         "%s cannot be updated, as the statics of a collectible assembly may move",
                         query->source->name);
    if (!place && input->is_written && query->source->many)
        return true;
    if (!place && !*zeros)
        *zeros = marshal_allocate_zeroed(query->marshal, 1, input->size_bytes);
    *storage = (RuntimeStorage){place ? place + input->offset_bytes : *zeros, input->size_bytes};
    return storage->address != NULL;
}

static bool read_storage(const Query *query, size_t position, void **zeros, RuntimeStorage *storage)
{
    return query->input->query == CIL_QUERY_DATA ? read_data(query, position, storage)
                                                 : read_bytes(query, position, zeros, storage);
}

static bool make_buffer(const Query *query, RuntimeArgument *argument)
{
    const HostStorage *opened = query->instances->opened;
    void *zeros = NULL;
    argument->is_field = query->input->is_written;
    if (!opened || !opened->resident)
        return read_storage(query, 0, &zeros, &argument->storage);
    argument->resident = opened->resident;
    argument->storage.size_bytes = (size_t)opened->length * query->input->element_bytes;
    return true;
}

static bool make_rows(const Query *query, RuntimeArgument *argument)
{
    size_t count = query->instances->count;
    const CilInput *input = query->input;
    size_t element_bytes =
        input->query == CIL_QUERY_DATA ? input->element_bytes : input->size_bytes;
    void **addresses = MARSHAL_NEW(query->marshal, void *, count);
    int32_t *lengths = MARSHAL_NEW(query->marshal, int32_t, count);
    if (!addresses || !lengths)
        return false;
    void *zeros = NULL;
    for (size_t i = 0; i < count; i++) {
        RuntimeStorage row = {0};
        if (!read_storage(query, i, &zeros, &row))
            return false;
        addresses[i] = row.address;
        bool has_terminator = row.address && input->size_bytes;
        lengths[i] = input->query == CIL_QUERY_DATA
                         ? (int32_t)storage_of(query->instances, i).length + has_terminator
                         : row.address != NULL;
    }
    argument->rows =
        (RuntimeRows){addresses, lengths, count, element_bytes, .are_fields = input->is_written};
    return true;
}

/* Address 0 would mean CIL_QUERY_ALL_MEMORY, so a null pointer becomes 1, which is as bad. */
static bool make_pointer(const Query *query, RuntimeArgument *argument)
{
    const uint8_t *place = query->instances->items->data;
    uintptr_t address = 0;
    if (place)
        memcpy(&address, place + query->input->offset_bytes, sizeof address);
    address = address && address < OS_ADDRESS_END ? address : 1;
    *argument = (RuntimeArgument){.storage = {(void *)address}, .memory = RUNTIME_POINTER};
    return true;
}

/* A kernel struct may leave a view that it does not need at its default, which is then empty. */
static bool is_kernel_field(const Marshal *marshal, const CilSource *source)
{
    CilCase root = {0};
    return source->kind == CIL_SOURCE_REFERENCE &&
           marshal->plan->sources.items[source->parent].kind == CIL_SOURCE_ROOT &&
           marshal->host->objects.identify(&marshal->root, 1, &root) == HOST_OK &&
           marshal_is_named(marshal->host, root.type, CIL_STRUCT_LOOP);
}

static bool open_if_storage(const Query *query)
{
    const CilSource *source = query->source;
    if (query->input->query != CIL_QUERY_DATA && query->input->query != CIL_QUERY_LENGTH)
        return true;
    if (!source->many && !query->instances->items->data &&
        marshal_is_named(query->marshal->host, source->declared, MARSHAL_DEVICE_MEMORY) &&
        !is_kernel_field(query->marshal, source))
        return diag_fail(query->marshal->diag, DIAG_DISPOSED, NULL,
                         "%s belongs to a default view; take the view from a buffer", source->name);
    return open_storages(query);
}

static bool make_argument(Marshal *marshal, const CilInput *input, IrType type,
                          RuntimeArgument *argument)
{
    *argument = (RuntimeArgument){0};
    if (input->query == CIL_QUERY_ROW_OFFSETS || input->query == CIL_QUERY_LEAD)
        return true;
    if (input->query == CIL_QUERY_ALL_MEMORY) {
        argument->memory = RUNTIME_POINTER;
        return true;
    }
    if (input->query == CIL_QUERY_MARKS)
        return marshal_marks_argument(marshal, input, argument);
    if (input->query == CIL_QUERY_CONSTANT) {
        argument->storage = (RuntimeStorage){(void *)input->constant, input->size_bytes};
        return true;
    }

    if (marshal->plan->follows &&
        (input->query == CIL_QUERY_ELEMENTS || input->query == CIL_QUERY_ZEROS ||
         marshal->plan->sources.items[input->source].many))
        return marshal_followed_argument(marshal, input, argument);
    if ((input->query == CIL_QUERY_LINK &&
         !marshal_instances(marshal, marshal->plan->sources.items[input->source].linked)) ||
        !marshal_try_rows(marshal, input->source))
        return false;
    if (marshal->sources[input->source].rows)
        return marshal_row_argument(marshal, input, argument);

    Query query = {.marshal = marshal,
                   .input = input,
                   .source = &marshal->plan->sources.items[input->source],
                   .instances = marshal_instances(marshal, input->source),
                   .value_bytes = ir_type_info[type].size_bytes};
    if (!query.instances || !open_if_storage(&query))
        return false;
    if (input->query == CIL_QUERY_POINTER)
        return make_pointer(&query, argument);
    if (input->query == CIL_QUERY_DATA || input->query == CIL_QUERY_BYTES)
        return query.source->many ? make_rows(&query, argument) : make_buffer(&query, argument);
    if (query.source->many)
        return make_table(query, argument);
    argument->low = argument->high = read_scalar(&query, 0);
    return true;
}

/* Those of the rows of a NEW_ROWS source, or with 0, of none. */
static bool make_arguments(Marshal *marshal, bool of_many, uint32_t new_rows)
{
    const CilPlan *plan = marshal->plan;
    for (uint32_t i = 0; i < plan->inputs.count; i++) {
        const CilInput *input = &plan->inputs.items[i];
        const IrParameter *parameter = &marshal->module->parameters.items[i];
        bool is_many =
            parameter->kind != IR_PARAMETER_SCALAR && parameter->kind != IR_PARAMETER_BUFFER;
        if (is_many == of_many &&
            (!is_many || cil_new_rows_above(plan, input->source) == new_rows) &&
            !make_argument(marshal, input, parameter->type, &marshal->arguments[i]))
            return false;
    }
    return true;
}

bool marshal_read_captures(Marshal *marshal)
{
    if (marshal->arguments)
        return true;
    marshal->arguments = MARSHAL_NEW(marshal, RuntimeArgument, marshal->plan->inputs.count);
    return marshal->arguments && make_arguments(marshal, false, 0) && marshal_open_windows(marshal);
}

static bool make_new_rows(Marshal *marshal)
{
    const CilPlan *plan = marshal->plan;

    /* A formula may ask about rows that are yet to be made. */
    for (uint32_t i = 0; plan->new_rows.count && i < plan->inputs.count; i++)
        if (cil_new_rows_above(plan, plan->inputs.items[i].source))
            marshal->arguments[i] = (RuntimeArgument){0};
    for (uint32_t i = 0; i < plan->new_rows.count; i++) {
        const CilNewRows *rows = &plan->new_rows.items[i];
        if (!marshal_make_rows(marshal, rows) || !marshal_check_row_routes(marshal, rows) ||
            !make_arguments(marshal, true, rows->source))
            return false;
    }
    return true;
}

RuntimeArgument *marshal_arguments(Marshal *marshal)
{
    if (!marshal_read_captures(marshal) || !make_arguments(marshal, true, 0) ||
        !make_new_rows(marshal) || (marshal->plan->follows && !marshal_prepare_hold(marshal)))
        return NULL;
    if (marshal->used_shim && !marshal_check(marshal, marshal->host->shim.confirm()))
        return NULL;
    return marshal->arguments;
}

static bool is_adapted(const CilPlan *plan, const CilSource *source)
{
    while (source->kind == CIL_SOURCE_REFERENCE || source->kind == CIL_SOURCE_CASES)
        source = &plan->sources.items[source->parent];
    return source->kind == CIL_SOURCE_ADAPTED;
}

void marshal_report_writes(Marshal *marshal, const RuntimeArgument *arguments)
{
    for (uint32_t i = 0; marshal->used_shim && i < marshal->plan->inputs.count; i++) {
        const CilInput *input = &marshal->plan->inputs.items[i];
        if (input->query != CIL_QUERY_DATA || !arguments[i].written || arguments[i].resident ||
            is_adapted(marshal->plan, &marshal->plan->sources.items[input->source]))
            continue;
        const MarshalInstances *instances = &marshal->sources[input->source];
        for (size_t k = 0; k < instances->count; k++)
            if (instances->items[k].address)
                marshal->host->shim.note_written(instances->items[k].address);
    }
    marshal_keep_rows(marshal);
}
