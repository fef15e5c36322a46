/* A managed runtime as the marshaller sees it. The collector may run on another thread at any
 * moment, so C reads only objects that are pinned, and only the host reads a reference; except
 * under `hold_collector`. shim/Engine/Native.cs mirrors these types. */
#ifndef CILGPU_HOSTGLUE_HOST_H
#define CILGPU_HOSTGLUE_HOST_H

#include "cil/captures.h"
#include "hostglue/coreclr/metadata.h"
#include "runtime/runtime.h"

#define HOST_EXPORT __attribute__((visibility("default")))

typedef enum HostResult {
    HOST_OK,
    HOST_THREW, /* the shim, where there is one, keeps the exception and throws it again */
    HOST_NO_MEMORY,
    HOST_MULTICAST,
    HOST_DYNAMIC_METHOD,
    HOST_THREAD_STATIC,
    HOST_OTHER_ROWS /* see pin_rows; no failure */
} HostResult;

/* A place with fields or elements; all zero is null. */
typedef struct HostObject {
    void *address; /* of a pinned object; NULL for a static's value or an array's element */
    uint8_t *data; /* the first field, element or character */
    uint32_t length;
    uint32_t element_bytes; /* 0 unless it is an array or a string */
} HostObject;

/* References at equal distances in a pinned place, and the arrays that they refer to. */
typedef struct HostRows {
    const uint8_t *references;
    size_t count;
    uint32_t stride_bytes, element_bytes;

    /* Results. A null row has no address and no length. */
    void **addresses;
    int32_t *lengths;

} HostRows;

/* A GCHandle. */
typedef uintptr_t HostHandle;

/* The scope of the host's ids, which Mono reuses after it unloads an AppDomain. It is the address
 * of a shim's table or, under the C API, a small number for each AppDomain. */
typedef uintptr_t HostDomain;

/* The objects that one call keeps in place. */
typedef struct HostPins HostPins;

typedef struct HostObjects {
    HostPins *(*create_pins)(void); /* NULL without memory */
    void (*destroy_pins)(HostPins *pins);
    void (*release_pins)(HostPins *pins);

    HostResult (*pin_handle)(HostPins *pins, HostHandle handle, HostObject *object);

    /* Each `data` is NULL, or points to a reference in a pinned place: its object takes over. */
    HostResult (*pin_references)(HostPins *pins, HostObject *objects, size_t count);

    /* HOST_OTHER_ROWS unless each is null, or an array of up to INT32_MAX such elements. */
    HostResult (*pin_rows)(HostPins *pins, HostRows *rows);

    /* Each is null or a delegate: its target takes over. */
    HostResult (*pin_targets)(HostPins *pins, HostObject *objects, size_t count);

    /* Initialises the field's type first. On HOST_THREW, `value` is null or the exception. Where
     * the static cannot be kept in place, `value` is a copy, and its length is 1. */
    HostResult (*pin_static)(HostPins *pins, CilFieldId field, HostObject *value);

    /* Each is null or an object: a copy of its detached field takes over. NULL on Mono. */
    HostResult (*pin_detached)(HostPins *pins, CilFieldId field, HostObject *objects, size_t count);

    /* Runs no static constructor. A module's initialiser runs, as when the host compiles a caller.
     * The framework's and the shim's types have no trigger, since no program can tell when their
     * constructors run: those run when their fields are read for the call. */
    CilTrigger (*find_trigger)(CilTypeId type);

    /* Runs the static constructor, unless this thread is in it already. `thrown` is as above. */
    HostResult (*initialise)(HostPins *pins, CilTypeId type, HostObject *thrown);

    /* Leaves the cases of null objects alone. */
    HostResult (*identify)(const HostObject *objects, size_t count, CilCase *cases);

    /* Identifies a delegate and pins its target, in one crossing: every call begins here. */
    HostResult (*open_delegate)(HostPins *pins, HostHandle handle, CilCase *identity,
                                HostObject *target);

    /* Gives zero for a dimension that the array lacks. */
    int32_t (*extent)(void *array, uint32_t dimension);
    int32_t (*lower_bound)(void *array, uint32_t dimension);

    /* Every managed thread may be waiting meanwhile, so the work must be short, and must neither
     * call the host nor wait for anything that one of those threads may hold. */
    RuntimeHolder *hold_collector;
} HostObjects;

typedef struct HostStorage {
    void *address;           /* pinned until the call ends */
    RuntimeBuffer *resident; /* instead of `address` */
    uint32_t length;
} HostStorage;

/* What only the shim knows, on either runtime. Objects are given by their pinned addresses. */
typedef struct HostShim {
    /* Device memory or a MemoryManager; anything else is empty. */
    HostResult (*open_storage)(void *object, HostStorage *storage);

    /* As in CilObserver. */
    uint32_t (*may_adapt)(CilMethodId method);
    HostResult (*find_accessor)(CilTypeId declared, CilTypeId exact, CilMethodId method,
                                CilMethodId *accessor);

    /* The object that the methods of `accessors` work on; the handle holds until the call ends.
     * `value` points to the fields of a struct. */
    HostResult (*adapt)(void *object, void *value, CilTypeId accessors, HostHandle *adapted);

    /* Whether all that was opened has survived the user's code that has run since. */
    HostResult (*confirm)(void);

    void (*note_written)(void *object);
    void (*note_thrown)(void *exception);
    void (*note_detail)(int32_t position, void *object); /* of the fault, for a CIL_STEP_OBJECT */

    /* Between the two, other threads may call the executor. Resuming drops the call's snapshots and
     * opened managers unwritten, so that they are read again. */
    void (*suspend)(void);
    HostResult (*resume)(void);

    /* Calls a method with as many of the two ints as it takes. `object` is NULL if it is static. */
    HostResult (*call_getter)(CilMethodId getter, void *object, int32_t first, int32_t second);

    /* An array of the class of `rows`, with a new row of each length; null where that is negative
     * or there is no room. The handle holds until the call ends. The second stores those rows whose
     * marks are set, from index `first` on. */
    HostResult (*make_rows)(void *rows, const int32_t *lengths, int32_t count, HostHandle *made);
    void (*keep_rows)(void *rows, int32_t first, void *made, const uint8_t *marks);
} HostShim;

typedef struct Host {
    const CilHost *metadata;
    HostObjects objects;
    HostShim shim;         /* all NULL under the C API */
    ClrAnswerer *answerer; /* on .NET, for `metadata` */
} Host;

#endif
