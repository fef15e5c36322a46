/* The capture plan: how to read a kernel's parameters from the live objects of each call.
 *
 * Sources form a tree of routes from the delegate's target, statics and linked objects. In one call
 * a source has a sequence of instances: exactly one, unless it is `many`. An instance is a place
 * with fields: an object (offsets start after its header, so a boxed struct is one too), a static's
 * value, or an array element. An instance may be null; all that is read from it is then zero, and
 * the instances of its children are null. */
#ifndef CILGPU_CIL_CAPTURES_H
#define CILGPU_CIL_CAPTURES_H

#include "cil/host.h"
#include "ir/ir.h"

/* The shim's object that holds a kernel struct. */
#define CIL_STRUCT_LOOP "ParallelGpu.StructLoop`1"

typedef enum CilSourceKind {
    CIL_SOURCE_ROOT,      /* the `this` of the kernel's method */
    CIL_SOURCE_STATIC,    /* the value of `field`, at offset 0, once its type is initialised */
    CIL_SOURCE_REFERENCE, /* for each parent, the object it refers to at `offset_bytes` */
    CIL_SOURCE_DETACHED,  /* for each parent, the value of its detached `field`, at offset 0 */
    CIL_SOURCE_TARGET,    /* for each parent, a delegate, its target */
    CIL_SOURCE_CASES,     /* for each parent, itself if its case is in `case_mask`, else null */
    CIL_SOURCE_ADAPTED,   /* for each parent, the ordinary object that its adapter makes of it */
    CIL_SOURCE_NEW_ROWS,  /* an array like the one parent, of rows that the host makes for it */
    CIL_SOURCE_LINKED,    /* null, then once each instance of the sources that are `linked` to it */
    CIL_SOURCE_ELEMENTS   /* all elements of all parents, in order; arrays that hold references */
} CilSourceKind;

/* What a kernel was specialised on. */
typedef struct CilCase {
    CilTypeId type;      /* the object's exact type */
    CilMethodId method;  /* a delegate's exact method, or NULL */
    bool has_target;     /* a delegate whose target is not null */
    bool is_collectible; /* the type or the method may be unloaded once no object needs it */
} CilCase;

enum { CIL_CASE_LIMIT = 16 };

/* What each call of a kernel that follows references must show of a source's objects. */
typedef enum CilSharing {
    CIL_SHARED_FREELY,
    CIL_SHARED_TO_READ,  /* none is among those of the next kind */
    CIL_SHARED_WITH_NONE /* nor is any there twice */
} CilSharing;

typedef struct CilSource {
    CilSourceKind kind;
    uint32_t parent; /* an earlier source; see cil_has_parent */
    uint32_t linked; /* of a REFERENCE, 0 or a LINKED source; see resolve/links.h */
    bool many;       /* it is, or lies below, an ELEMENTS or a LINKED source */
    uint32_t offset_bytes;
    uint32_t element_bytes; /* of an ELEMENTS source */
    uint32_t case_mask; /* of a CASES source: a bit for each of its specialised parent's cases */
    CilFieldId field;
    CilTypeId declared; /* its static type; NULL for a root or a target */
    CilTypeId
        adapted; /* of an ADAPTED source: its accessors' class; a struct is at `offset_bytes` */
    const char *name; /* "rows[]", "this.scale" */

    /* If set, the kernel serves a call only when each instance is null or one of the cases, and
     * each collectible case has an instance, which keeps its code loaded. */
    bool specialised;
    uint32_t case_count;
    CilCase cases[CIL_CASE_LIMIT];
    const void *headers[CIL_CASE_LIMIT]; /* the first word of each case's objects */
    bool is_cast; /* so its cases may matter where the kernel looks nothing up */

    CilSharing sharing;
    uint32_t data_offset_bytes; /* of elements that are followed, from their array's address */
} CilSource;

/* A storage is an array of any rank, a string, or an object that the host can open as one: a
 * MemoryManager, device memory or an adapted collection. */
typedef enum CilQuery {
    CIL_QUERY_FIELD,         /* the parameter's type, at `offset_bytes` */
    CIL_QUERY_BYTES,         /* a buffer: `size_bytes` at `offset_bytes` */
    CIL_QUERY_IS_NULL,       /* i32: 1 or 0 */
    CIL_QUERY_IDENTITY,      /* i64: equal for the same object within a call, and 0 only for null */
    CIL_QUERY_CASE,          /* i32: its position in `cases` */
    CIL_QUERY_SOURCE,        /* i32, and no input: its source plus one; 0 if that is `many` */
    CIL_QUERY_LINK,          /* i32: its position among the instances of its `linked` source */
    CIL_QUERY_LENGTH,        /* i32: all the elements of a storage */
    CIL_QUERY_EXTENT,        /* i32: the length of an array's `dimension` */
    CIL_QUERY_LOWER_BOUND,   /* i32: of an array's `dimension` */
    CIL_QUERY_FIRST_ELEMENT, /* i32: the elements of the instances before it; of a source that is
                                not `many`, minus those that the call leaves out of its tables */
    CIL_QUERY_DATA,          /* a buffer: a storage's elements, of `element`, without references;
                                then `size_bytes` more, for a string's terminator */
    CIL_QUERY_MARKS,    /* a buffer: a zero byte for each of the NEW_ROWS, to set if it is stored */
    CIL_QUERY_ELEMENTS, /* i64: the address of an array's elements; if it has none, of zeros */
    CIL_QUERY_ZEROS,    /* i64: the address of CIL_ZERO_BYTES zeros; no source */
    CIL_QUERY_CASE_HEADER, /* i64: `headers[dimension]`, once for all instances */
    CIL_QUERY_ROW_OFFSETS, /* the runtime's own */
    CIL_QUERY_POINTER,     /* a buffer: the memory around the address at `offset_bytes` */
    CIL_QUERY_ALL_MEMORY,  /* the same around address 0; no source */
    CIL_QUERY_LEAD,        /* follows either; the runtime's own */
    CIL_QUERY_CONSTANT     /* a buffer, never written: `size_bytes` at `constant`; no source */
} CilQuery;

enum { CIL_ZERO_BYTES = 4096 };

/* Where a parameter comes from. For a `many` source a scalar becomes a table with an entry for
 * each instance (one zero if there are none), and a buffer becomes rows, one for each instance. */
typedef struct CilInput {
    CilQuery query;
    uint32_t source;
    uint32_t offset_bytes, size_bytes;
    uint32_t dimension;
    CilTypeId element; /* what For<T> checks; NULL if unknown, and for the framework's own tables */
    uint32_t element_bytes;
    const void *constant;
    bool is_written; /* BYTES that must be the object's own, and no copy */
} CilInput;

/* What would make the host run a type's static constructor (ECMA-335 II.10.5.3.1). */
typedef enum CilTrigger {
    CIL_TRIGGER_NONE,  /* nothing: there is none, or it has completed */
    CIL_TRIGGER_FIELD, /* using a static field, as the type is marked beforefieldinit */
    CIL_TRIGGER_CALL   /* that, or calling a constructor, a static method or a struct's method */
} CilTrigger;

/* A static constructor that the kernel can trigger, and that had not completed when it was
 * compiled. Unless it had started, the kernel stops there with a fault that is retried, whose
 * origin is `type` and whose message names the member that was used. */
typedef struct CilInitialiser {
    CilTypeId type;
    bool has_started;
} CilInitialiser;

/* A lazy getter takes `this`, or not, and up to so many ints. Where its cache is empty the kernel
 * stops with a fault that is retried, whose origin is the getter. Its index is the CIL_QUERY_SOURCE
 * of `this` or 0, and its length holds the ints, the first in the low half. See import/lazy.h. */
enum { CIL_GETTER_ARGUMENT_LIMIT = 2 };

/* The IL that an editable method had when the kernel was compiled. */
typedef struct CilEditable {
    CilMethodId method;
    const uint8_t *code;
    uint32_t code_bytes;
} CilEditable;

enum { CIL_TERM_LIMIT = 32, CIL_TERM_OPERAND_LIMIT = 3, CIL_CONDITION_LIMIT = 4 };

/* A pure operation on earlier terms, or a load from a buffer. The immediate of a CAPTURE is the
 * number of a parameter. */
typedef struct CilTerm {
    IrOp op;
    IrType type;
    int64_t immediate;
    uint8_t operands[CIL_TERM_OPERAND_LIMIT];
} CilTerm;

/* What the host computes for each iteration before the launch: the value of the last term. */
typedef struct CilFormula {
    uint32_t count;
    CilTerm terms[CIL_TERM_LIMIT];
} CilFormula;

/* Rows that the kernel stores; see resolve/new_rows.h. The formulas take a row's index for the
 * iteration, and may look up the rows of an earlier CilNewRows. */
typedef struct CilNewRows {
    uint32_t source;
    CilFormula length;
    uint32_t condition_count;
    CilFormula conditions[CIL_CONDITION_LIMIT]; /* no row is made where one is false */
    const uint8_t *uses;                        /* the kernel's IrUse of each parameter */
} CilNewRows;

/* Inputs match the module's parameters one to one. A source is evaluated only if it is
 * specialised, or an input or another such source needs it. */
typedef struct CilPlan {
    LIST(CilSource) sources;
    LIST(CilInput) inputs;
    LIST(CilInitialiser) initialisers;
    LIST(CilMethodId) lazy_getters;
    LIST(CilEditable) editables;
    LIST(CilNewRows) new_rows;

    /* The kernel follows references in place, and has no tables; see resolve/following.h. */
    bool follows;
    bool may_overlap; /* what it then reads may be what it writes through a buffer */
} CilPlan;

/* Whether the kernel has a fault after which the host does something and launches again. */
static inline bool cil_may_stop(const CilPlan *plan)
{
    return plan->initialisers.count || plan->lazy_getters.count;
}

static inline bool cil_is_lazy_getter(const CilPlan *plan, const void *origin)
{
    for (uint32_t k = 0; k < plan->lazy_getters.count; k++)
        if (plan->lazy_getters.items[k] == origin)
            return true;
    return false;
}

static inline bool cil_has_parent(const CilSource *source)
{
    return source->kind != CIL_SOURCE_ROOT && source->kind != CIL_SOURCE_STATIC &&
           source->kind != CIL_SOURCE_LINKED;
}

/* The LINKED source that this one is or lies below, or 0. */
static inline uint32_t cil_linked_above(const CilPlan *plan, uint32_t source)
{
    while (cil_has_parent(&plan->sources.items[source]))
        source = plan->sources.items[source].parent;
    return plan->sources.items[source].kind == CIL_SOURCE_LINKED ? source : 0;
}

/* Whether the source's instances are the elements of one array of references. */
static inline bool cil_is_listed(const CilPlan *plan, uint32_t source)
{
    const CilSource *object = &plan->sources.items[source];
    const CilSource *elements = &plan->sources.items[object->parent];
    return object->kind == CIL_SOURCE_REFERENCE && elements->kind == CIL_SOURCE_ELEMENTS &&
           elements->element_bytes == sizeof(void *) && !plan->sources.items[elements->parent].many;
}

/* The NEW_ROWS whose rows are the source's instances, or 0. */
static inline uint32_t cil_new_rows_above(const CilPlan *plan, uint32_t source)
{
    const CilSource *sources = plan->sources.items;
    if (!cil_is_listed(plan, source))
        return 0;
    uint32_t array = sources[sources[source].parent].parent;
    return sources[array].kind == CIL_SOURCE_NEW_ROWS ? array : 0;
}

enum { CIL_PATH_LIMIT = 8 };

/* The listed source that leads to a `many` source, and in how many steps. If there is none, the
 * source of the outermost elements. */
static inline uint32_t cil_listed_ancestor(const CilPlan *plan, uint32_t source,
                                           uint32_t *step_count)
{
    const CilSource *sources = plan->sources.items;
    for (*step_count = 0; sources[sources[source].parent].many && !cil_is_listed(plan, source);
         ++*step_count)
        source = sources[source].parent;
    return source;
}

typedef struct CilStorageLayout {
    uint32_t length_offset_bytes, data_offset_bytes; /* from the object's address */
} CilStorageLayout;

typedef struct CilObjectLayout {
    uint32_t header_bytes;
    CilStorageLayout vector, string;

    /* Where an array that is no vector has its bounds. Either the extents lie there, and then the
     * lower bounds and the elements; or else a pointer to the pair of those for each dimension, and
     * the rest is as in a vector. */
    uint32_t bounds_offset_bytes;
    bool has_bounds_apart;
} CilObjectLayout;

/* How the importer looks at the objects of the call that it compiles for. */
typedef struct CilObserver {
    void *state;

    /* Fills in the distinct cases among the instances of the source. Refuses multicast and dynamic
     * delegates, and more than CIL_CASE_LIMIT cases. */
    bool (*observe)(void *state, CilPlan *plan, uint32_t source, Diag *diag);

    /* False if no collection adapter can replace a call of this instance method. */
    bool (*may_adapt)(void *state, CilMethodId method);

    /* What replaces `method` for a variable of the `declared` type, or NULL, that holds an `exact`:
     * NULL, or an `accessor` with the same arguments, to call on the ADAPTED object. */
    bool (*adapt)(void *state, CilTypeId declared, CilTypeId exact, CilMethodId method,
                  CilMethodId *accessor, Diag *diag);

    /* `has_started` is set if the kernel need not stop for the constructor, as when the loop is
     * called from within it. If this is NULL, every type counts as initialised. */
    CilTrigger (*find_trigger)(void *state, CilTypeId type, bool *has_started);

    /* If set, the kernel follows references in place; see resolve/following.h. */
    const CilObjectLayout *layout;
} CilObserver;

#endif
