/* Mono never moves what a conservative root or a thread's stack points to. So pinning an object is
 * one store into a table registered as such a root, where a pinned handle would cost far more. Mono
 * exports no way to drop a root, so spare tables are registered as empty and kept for reuse. */
#include "hostglue/mono/objects.h"

#include "hostglue/mono/api.h"
#include "hostglue/mono/metadata.h"
#include "ir/os/threads.h"

#include <mono/metadata/attrdefs.h>
#include <stdlib.h>
#include <string.h>

enum { TABLE_SLOTS = 1024, SPECIAL_STATIC_OFFSET = -1, ROOT_SOURCE_EXTERNAL = 0 };

typedef struct PinTable {
    struct PinTable *older;
    size_t count;
    MonoObject *volatile slots[TABLE_SLOTS];
} PinTable;

struct HostPins {
    PinTable *newest;
};

/* The API has no call for an array's bounds, and code that called Array.GetLength would end with
 * the domain that compiled it. */
typedef struct ArrayBounds {
    int32_t length, lower_bound;
} ArrayBounds;

typedef struct ArrayHeader {
    MonoObject object;
    const ArrayBounds *bounds; /* NULL in a vector */
} ArrayHeader;

/* The start of a MonoVTable, since the API cannot say whether a type is initialised. */
typedef struct VTableHeader {
    MonoClass *type;
    void *gc_descriptor;
    MonoDomain *domain;
    void *reflected_type, *interface_bitmap;
    uint32_t greatest_interface;
    uint8_t rank;
    volatile uint8_t is_initialised;
} VTableHeader;

static struct {
    MonoClass *string;
    uint32_t target_offset, method_offset, is_virtual_offset, invocation_list_offset;
    MonoMethod *run_class_constructor;
    bool complete;
} corlib;

static PinTable *spare_tables;
static OsMutex spare_lock = OS_MUTEX;

static void scan_slots(PinTable *table, size_t size_bytes)
{
    MonoRegion region;
    mono_api_enter(&region);
    mono.gc_register_root((char *)table->slots, size_bytes, NULL, ROOT_SOURCE_EXTERNAL, NULL,
                          "cilgpu pins");
    mono_api_leave(&region);
}

static bool add_table(HostPins *pins)
{
    os_lock(&spare_lock);
    PinTable *table = spare_tables;
    if (table)
        spare_tables = table->older;
    os_unlock(&spare_lock);
    if (!table)
        table = calloc(1, sizeof *table);
    if (!table)
        return false;
    scan_slots(table, sizeof table->slots);
    table->older = pins->newest;
    pins->newest = table;
    return true;
}

static void clear_table(PinTable *table)
{
    for (size_t i = 0; i < table->count; i++)
        table->slots[i] = NULL;
    table->count = 0;
}

static void remove_table(HostPins *pins)
{
    PinTable *table = pins->newest;
    pins->newest = table->older;
    clear_table(table);
    scan_slots(table, 0);
    os_lock(&spare_lock);
    table->older = spare_tables;
    spare_tables = table;
    os_unlock(&spare_lock);
}

static HostPins *create_pins(void)
{
    HostPins *pins = calloc(1, sizeof *pins);
    if (pins && add_table(pins))
        return pins;
    free(pins);
    return NULL;
}

static void release_pins(HostPins *pins)
{
    while (pins->newest->older)
        remove_table(pins);
    clear_table(pins->newest);
}

static void destroy_pins(HostPins *pins)
{
    while (pins->newest)
        remove_table(pins);
    free(pins);
}

/* Makes sure that one more object can be pinned. */
static bool make_room(HostPins *pins)
{
    return pins->newest->count < TABLE_SLOTS || add_table(pins);
}

/* What was learnt about the type of the previous object, which the next one usually shares. */
typedef struct ObjectLayout {
    const MonoVTable *vtable;
    size_t data_offset;
    uint32_t element_bytes;
    bool is_string;
} ObjectLayout;

static ObjectLayout layout_of(MonoObject *object)
{
    MonoClass *type = mono.object_get_class(object);
    ObjectLayout layout = {.vtable = object->vtable, .is_string = type == corlib.string};
    char *data = (char *)(object + 1);
    if (layout.is_string) {
        layout.element_bytes = sizeof(mono_unichar2);
        data = (char *)mono.string_chars((MonoString *)object);
    } else if (mono.class_get_rank(type) > 0) {
        layout.element_bytes = (uint32_t)mono.array_element_size(type);
        data = mono.array_addr_with_size((MonoArray *)object, 1, 0);
    }
    layout.data_offset = (size_t)(data - (char *)object);
    return layout;
}

/* Inside a region, after make_room. */
static HostObject pin(HostPins *pins, MonoObject *object, ObjectLayout *layout)
{
    if (!object)
        return (HostObject){0};
    pins->newest->slots[pins->newest->count++] = object;
    if (object->vtable != layout->vtable)
        *layout = layout_of(object);

    HostObject pinned = {.address = object,
                         .data = (uint8_t *)object + layout->data_offset,
                         .element_bytes = layout->element_bytes};
    if (layout->is_string)
        pinned.length = (uint32_t)mono.string_length((MonoString *)object);
    else if (layout->element_bytes)
        pinned.length = (uint32_t)mono.array_length((MonoArray *)object);
    return pinned;
}

static void *word_at(const void *place, size_t offset_bytes)
{
    return *(void *const volatile *)((const char *)place + offset_bytes);
}

static HostResult pin_handle(HostPins *pins, HostHandle handle, HostObject *object)
{
    if (!make_room(pins))
        return HOST_NO_MEMORY;
    MonoRegion region;
    mono_api_enter(&region);
    *object = pin(pins, mono.gchandle_get_target((uint32_t)handle), &(ObjectLayout){0});
    mono_api_leave(&region);
    return HOST_OK;
}

static HostResult pin_references(HostPins *pins, HostObject *objects, size_t count)
{
    ObjectLayout layout = {0};
    size_t i = 0;
    MonoRegion region;
    mono_api_enter(&region);
    for (; i < count && make_room(pins); i++)
        if (objects[i].data)
            objects[i] = pin(pins, word_at(objects[i].data, 0), &layout);
    mono_api_leave(&region);
    return i == count ? HOST_OK : HOST_NO_MEMORY;
}

/* Inside a region, after make_room. */
static HostResult pin_row(HostPins *pins, HostRows *rows, size_t position, ObjectLayout *layout)
{
    HostObject row = pin(pins, word_at(rows->references, position * rows->stride_bytes), layout);
    if (row.address && (row.element_bytes != rows->element_bytes || row.length > INT32_MAX))
        return HOST_OTHER_ROWS;
    rows->addresses[position] = row.data;
    rows->lengths[position] = (int32_t)row.length;
    return HOST_OK;
}

static HostResult pin_rows(HostPins *pins, HostRows *rows)
{
    HostResult result = HOST_OK;
    ObjectLayout layout = {0};
    for (size_t i = 0; i < rows->count && result == HOST_OK;) {
        if (!make_room(pins))
            return HOST_NO_MEMORY;
        /* Leaves the region after each table, so that the collector can run. */
        MonoRegion region;
        mono_api_enter(&region);
        for (; i < rows->count && result == HOST_OK && pins->newest->count < TABLE_SLOTS; i++)
            result = pin_row(pins, rows, i, &layout);
        mono_api_leave(&region);
    }
    return result;
}

static HostResult pin_targets(HostPins *pins, HostObject *objects, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (objects[i].address)
            objects[i].data = (uint8_t *)objects[i].address + corlib.target_offset;
    return pin_references(pins, objects, count);
}

/* Inside a region. Mono's own call for this aborts when the initialiser throws. */
static MonoObject *run_initialiser(MonoClass *type)
{
    MonoType *handle = mono.class_get_type(type);
    void *arguments[] = {(void *)&handle};
    MonoObject *thrown = NULL;
    mono.runtime_invoke(corlib.run_class_constructor, NULL, arguments, &thrown);
    return thrown;
}

static HostResult initialise(HostPins *pins, CilTypeId type, HostObject *thrown)
{
    MonoRegion region;
    mono_api_enter(&region);
    MonoObject *exception = run_initialiser((MonoClass *)type);
    HostResult result = exception ? HOST_THREW : HOST_OK;
    if (exception && make_room(pins))
        *thrown = pin(pins, exception, &(ObjectLayout){0});
    else if (exception)
        result = HOST_NO_MEMORY;
    mono_api_leave(&region);
    return result;
}

static const VTableHeader *vtable_of(MonoClass *type)
{
    return (const VTableHeader *)mono.class_vtable(mono.domain_get(), type);
}

static CilTrigger trigger_of(MonoClass *type)
{
    if (mono_is_framework_or_shim(type))
        return CIL_TRIGGER_NONE;
    const VTableHeader *vtable = vtable_of(type);
    if (vtable && vtable->is_initialised)
        return CIL_TRIGGER_NONE;
    if (!mono.class_get_method_from_name(type, ".cctor", 0))
        return run_initialiser(type) ? CIL_TRIGGER_CALL : CIL_TRIGGER_NONE;
    return mono.class_get_flags(type) & MONO_TYPE_ATTR_BEFORE_FIELD_INIT ? CIL_TRIGGER_FIELD
                                                                         : CIL_TRIGGER_CALL;
}

static CilTrigger find_trigger(CilTypeId type)
{
    MonoRegion region;
    mono_api_enter(&region);
    CilTrigger trigger = trigger_of((MonoClass *)type);
    mono_api_leave(&region);
    return trigger;
}

/* Static data never moves, and is a root itself. */
static HostResult pin_static(HostPins *pins, CilFieldId id, HostObject *value)
{
    MonoClassField *field = (MonoClassField *)id;
    MonoRegion region;
    mono_api_enter(&region);
    MonoClass *owner = mono.field_get_parent(field);
    HostResult result = initialise(pins, (CilTypeId)owner, value);
    uint32_t offset_bytes = mono.field_get_offset(field);
    if (result == HOST_OK && offset_bytes == (uint32_t)SPECIAL_STATIC_OFFSET)
        result = HOST_THREAD_STATIC;
    if (result == HOST_OK) {
        MonoVTable *vtable = mono.class_vtable(mono.domain_get(), owner);
        uint8_t *statics = mono.vtable_get_static_field_data(vtable);
        *value = (HostObject){.data = statics + offset_bytes};
    }
    mono_api_leave(&region);
    return result;
}

static HostResult identify_object(MonoObject *object, CilCase *identity)
{
    MonoClass *type = mono.object_get_class(object);
    *identity = (CilCase){.type = (CilTypeId)type};
    if (!mono.class_is_delegate(type))
        return HOST_OK;
    if (word_at(object, corlib.invocation_list_offset))
        return HOST_MULTICAST;

    MonoMethod *method = word_at(object, corlib.method_offset);
    MonoObject *target = word_at(object, corlib.target_offset);
    if (!method || !mono.method_get_token(method))
        return HOST_DYNAMIC_METHOD;
    if (target && ((const uint8_t *)object)[corlib.is_virtual_offset])
        method = mono.object_get_virtual_method(target, method);
    identity->method = (CilMethodId)method;
    identity->has_target = target != NULL;
    return HOST_OK;
}

static HostResult identify(const HostObject *objects, size_t count, CilCase *cases)
{
    HostResult result = HOST_OK;
    MonoRegion region;
    mono_api_enter(&region);
    for (size_t i = 0; i < count && result == HOST_OK; i++)
        if (objects[i].address)
            result = identify_object(objects[i].address, &cases[i]);
    mono_api_leave(&region);
    return result;
}

static HostResult open_delegate(HostPins *pins, HostHandle handle, CilCase *identity,
                                HostObject *target)
{
    if (!make_room(pins))
        return HOST_NO_MEMORY;
    MonoRegion region;
    mono_api_enter(&region);
    MonoObject *delegate = mono.gchandle_get_target((uint32_t)handle);
    HostResult result = identify_object(delegate, identity);
    *target = pin(pins, word_at(delegate, corlib.target_offset), &(ObjectLayout){0});
    mono_api_leave(&region);
    return result;
}

static ArrayBounds measure(void *array, uint32_t dimension)
{
    ArrayBounds result = {0};
    MonoRegion region;
    mono_api_enter(&region);
    if (dimension < (uint32_t)mono.class_get_rank(mono.object_get_class(array))) {
        const ArrayBounds *bounds = ((const ArrayHeader *)array)->bounds;
        result = bounds ? bounds[dimension] : (ArrayBounds){(int32_t)mono.array_length(array), 0};
    }
    mono_api_leave(&region);
    return result;
}

static int32_t extent(void *array, uint32_t dimension)
{
    return measure(array, dimension).length;
}

static int32_t lower_bound(void *array, uint32_t dimension)
{
    return measure(array, dimension).lower_bound;
}

/* Without a cookie, Mono stops threads by signals, or this one was in a region already. */
static bool hold_collector(void (*work)(void *state), void *state)
{
    MonoRegion region;
    mono_api_enter(&region);
    bool is_held = region.cookie != NULL;
    if (is_held)
        work(state);
    mono_api_leave(&region);
    return is_held;
}

static uint32_t delegate_offset(const char *name)
{
    MonoClass *type = mono.class_from_name(mono.get_corlib(), "System", "MulticastDelegate");
    MonoClassField *field = mono.class_get_field_from_name(type, name);
    corlib.complete &= field != NULL;
    return field ? mono.field_get_offset(field) : 0;
}

static MonoMethod *find_initialiser(void)
{
    MonoClass *type = mono.class_from_name(mono.get_corlib(), "System.Runtime.CompilerServices",
                                           "RuntimeHelpers");
    return type ? mono.class_get_method_from_name(type, "RunClassConstructor", 1) : NULL;
}

static bool bounds_are_where_expected(void)
{
    uintptr_t lengths[] = {1, 2};
    intptr_t lower_bounds[] = {3, 4};
    MonoArray *probe = mono.array_new_full(
        mono.domain_get(), mono.array_class_get(corlib.string, 2), lengths, lower_bounds);
    ArrayBounds last = probe ? measure(probe, 1) : (ArrayBounds){0};
    return last.length == 2 && last.lower_bound == 4;
}

static bool vtables_are_as_expected(void)
{
    MonoClass *grid = mono.array_class_get(corlib.string, 3);
    const VTableHeader *vtable = vtable_of(grid);
    return vtable && vtable->type == grid && vtable->domain == mono.domain_get() &&
           vtable->rank == 3 && !run_initialiser(corlib.string) &&
           vtable_of(corlib.string)->is_initialised == 1;
}

static void study_corlib(void)
{
    MonoRegion region;
    mono_api_enter(&region);
    corlib.complete = true;
    corlib.string = mono.class_from_name(mono.get_corlib(), "System", "String");
    corlib.target_offset = delegate_offset("m_target");
    corlib.method_offset = delegate_offset("method");
    corlib.is_virtual_offset = delegate_offset("method_is_virtual");
    corlib.invocation_list_offset = delegate_offset("delegates");
    corlib.run_class_constructor = find_initialiser();
    corlib.complete &=
        corlib.run_class_constructor && bounds_are_where_expected() && vtables_are_as_expected();
    mono_api_leave(&region);
}

bool mono_objects_require_attached(Diag *diag)
{
    return mono.domain_get() || diag_fail(diag, DIAG_HOST, NULL,
                                          "this thread is not attached to Mono; call mono_jit_init "
                                          "or mono_thread_attach first");
}

bool mono_objects_host(Host *host, Diag *diag)
{
    static OsOnce once = OS_ONCE;
    if (!mono_api_bind(diag) || !mono_objects_require_attached(diag))
        return false;
    os_once(&once, study_corlib);
    *host = (Host){.metadata = &mono_metadata,
                   .objects = {create_pins, destroy_pins, release_pins, pin_handle, pin_references,
                               pin_rows, pin_targets, pin_static, NULL, find_trigger, initialise,
                               identify, open_delegate, extent, lower_bound, hold_collector}};
    return corlib.complete || diag_fail(diag, DIAG_HOST, NULL,
                                        "this class library is not supported; use that of Mono 6");
}

HostHandle mono_objects_hold(void *object)
{
    MonoRegion region;
    mono_api_enter(&region);
    HostHandle handle = mono.gchandle_new(object, false);
    mono_api_leave(&region);
    return handle;
}

void mono_objects_drop(HostHandle handle)
{
    MonoRegion region;
    mono_api_enter(&region);
    mono.gchandle_free((uint32_t)handle);
    mono_api_leave(&region);
}
