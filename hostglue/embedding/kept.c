/* The kept arrays of cilgpu.h. */
#include "hostglue/embedding/embedding.h"
#include "hostglue/mono/objects.h"

#include <mono/metadata/attrdefs.h>
#include <stdlib.h>

struct CilgpuKept {
    CilgpuExecutor *executor;
    uint32_t pin;
    RuntimeStorage storage;
};

/* A primitive type has one field, of that same type. */
static bool holds_references(MonoClass *type)
{
    if (!mono.class_is_valuetype(type))
        return true;
    void *position = NULL;
    for (MonoClassField *field; (field = mono.class_get_fields(type, &position));) {
        MonoClass *inner = mono.class_from_mono_type(mono.field_get_type(field));
        if (!(mono.field_get_flags(field) & MONO_FIELD_ATTR_STATIC) && inner != type &&
            holds_references(inner))
            return true;
    }
    return false;
}

static bool pin_array(MonoObject *array, CilgpuKept *kept)
{
    MonoRegion region;
    mono_api_enter(&region);
    MonoClass *type = mono.object_get_class(array);
    bool suits =
        mono.class_get_rank(type) > 0 && !holds_references(mono.class_get_element_class(type));
    if (suits) {
        kept->pin = mono.gchandle_new(array, true);
        kept->storage = (RuntimeStorage){mono.array_addr_with_size((MonoArray *)array, 1, 0),
                                         mono.array_length((MonoArray *)array) *
                                             (size_t)mono.array_element_size(type)};
    }
    mono_api_leave(&region);
    return suits;
}

static void destroy(CilgpuKept *kept)
{
    mono_objects_drop(kept->pin);
    free(kept);
}

typedef bool KeptAction(RuntimeDevice *device, RuntimeStorages storages, Diag *diag);

static CilgpuError *act(const CilgpuKept *kept, KeptAction *action)
{
    Diag diag;
    if (!kept)
        return embedding_bad_argument("kept must not be NULL");
    if (!mono_objects_require_attached(&diag))
        return embedding_outcome(false, &diag);
    CilgpuExecutor *executor = kept->executor;
    Absence absence;
    embedding_begin_absence(&absence);
    os_lock(&executor->lock);
    bool succeeded =
        action(executor_device(executor->executor), (RuntimeStorages){&kept->storage, 1}, &diag);
    os_unlock(&executor->lock);
    embedding_end_absence(&absence);
    return embedding_outcome(succeeded, &diag);
}

CilgpuError *cilgpu_keep(CilgpuExecutor *executor, MonoObject *array, CilgpuKept **kept)
{
    Diag diag;
    if (kept)
        *kept = NULL;
    if (!executor || !array || !kept)
        return embedding_bad_argument("executor, array and kept must not be NULL");
    if (!mono_objects_require_attached(&diag))
        return embedding_outcome(false, &diag);
    CilgpuKept *made = malloc(sizeof *made);
    if (!made)
        return embedding_out_of_memory();
    made->executor = executor;
    if (!pin_array(array, made)) {
        free(made);
        return embedding_bad_argument(
            "only an array whose elements hold no references can be kept");
    }
    CilgpuError *error = act(made, runtime_keep);
    if (error)
        destroy(made);
    else
        *kept = made;
    return error;
}

CilgpuError *cilgpu_fetch(const CilgpuKept *kept)
{
    return act(kept, runtime_fetch);
}

CilgpuError *cilgpu_send(const CilgpuKept *kept)
{
    return act(kept, runtime_send);
}

static bool fetch_and_stop(RuntimeDevice *device, RuntimeStorages storages, Diag *diag)
{
    bool fetched = runtime_fetch(device, storages, diag) && runtime_finish(device, diag);
    runtime_stop_keeping(device, storages);
    return fetched;
}

CilgpuError *cilgpu_release(CilgpuKept *kept)
{
    Diag diag;
    if (!kept)
        return NULL;
    if (!mono_objects_require_attached(&diag))
        return embedding_outcome(false, &diag);
    CilgpuError *error = act(kept, fetch_and_stop);
    destroy(kept);
    return error;
}
