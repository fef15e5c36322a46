/* What the immediates of the IR's front-end operations mean.
 *
 * The importer does not know which object a reference holds, so it asks questions of it (MEMBER)
 * and postpones calls through it (INVOKE). Once locals are SSA values the resolver can see which
 * captures and creations (NEW) reach each one, and answers with parameters and private memory. */
#ifndef CILGPU_CIL_RESOLVE_QUERIES_H
#define CILGPU_CIL_RESOLVE_QUERIES_H

#include "cil/captures.h"
#include "cil/metadata/metadata.h"

typedef enum MemberKind {
    MEMBER_QUERY,     /* what `query` gives */
    MEMBER_ADDRESS,   /* a pointer to the `type` at `offset_bytes` */
    MEMBER_REFERENCE, /* the object referred to at `offset_bytes` */
    MEMBER_LINK,      /* the index of that object among the linked ones; see links.h */
    MEMBER_NODE,      /* the index of the object itself among the linked ones of `type` */
    MEMBER_DETACHED,  /* the value of the detached `field`, as an instance */
    MEMBER_ELEMENT,   /* (array, index): an element that holds references, as an instance */
    MEMBER_ADAPTED,   /* what an adapter makes of the object, or of the struct at `offset_bytes` */
    MEMBER_CAST,      /* the object if it is a `type`, else null */
    MEMBER_ASSUMED,   /* the same, where the code takes it for a `type` without a test */
    MEMBER_PRIMITIVE, /* i32: the bytes of an array's element if that is a primitive, else 0 */
    MEMBER_RENTED,    /* i32: whether the kernel had the array from an ArrayPool */
    MEMBER_TYPE,      /* i32: the cil_type_number of what a record's EqualityContract gave */
    MEMBER_ROUTE,     /* i64: where the host finds the object; see CIL_STEP_OBJECT */
    MEMBER_DISTANCE,  /* (pointer, pointer): the bytes by which the first is past the second */
    MEMBER_SPACING,   /* (pointer, pointer): i32, what divides both `number` and their distance;
                         0 if neither is private, so that their addresses tell the distance */
    MEMBER_PRIVATE,   /* (pointer): see cil_private_address */
    MEMBER_POINTER,   /* (i64): the pointer with that number */
    MEMBER_NUMBER,    /* (pointer): its number, an i64 */
    MEMBER_FUNCTION,  /* (delegate): a function pointer to its method */
    MEMBER_CALLEE,    /* (function pointer): the delegate that it carries */
    MEMBER_INSTANCE   /* (index): already resolved, one instance of the `many` source `number` */
} MemberKind;

typedef struct Member {
    MemberKind kind;
    CilQuery query;
    uint32_t offset_bytes;
    uint32_t number;  /* a dimension or a source */
    Type *type;       /* of an ADAPTED member, the class of its accessors */
    CilFieldId field; /* of an ADDRESS, NULL unless it is a class's or a static */
    const char *name; /* of the field, or NULL */
} Member;

typedef enum CreationKind {
    CREATION_UNSIZED,  /* (extents): an array or stackalloc that has no memory yet */
    CREATION_ARRAY,    /* (pointer, extents) */
    CREATION_OBJECT,   /* (pointer) */
    CREATION_DELEGATE, /* (pointer to its target) */
    CREATION_ELEMENT,  /* (pointer): an element that holds references, as an instance */
    CREATION_PLACE,    /* (slot, size, extents): no object, but the pointer of a pooled one */
    CREATION_STRING    /* with a `type`, no text but that System.Type */
} CreationKind;

typedef struct Creation {
    CreationKind kind;
    Type *type; /* of an array, its element */
    uint32_t rank;
    struct Pool *pool; /* or NULL */
    Method *method;
    bool is_virtual, has_target, is_rented;
    const Literal *literal;
} Creation;

/* The operands are the leaves of the arguments, then a slot for the result. */
typedef struct Invocation {
    Method *method;
    bool outlined;    /* a direct call that should not be inlined again; else one to dispatch */
    uint32_t depth;   /* if not 0, a direct call that was too deep to import at once */
    bool is_exact;    /* no override is meant, as in a call on `base` */
    Type *receiver;   /* where an adapter might replace the method, cil_declared_type of `this` */
    Method *accessor; /* of an adapted struct, what replaces the method */
    bool by_value;    /* the struct is a copy, whose leaves stand in place of `this` */
} Invocation;

/* `index` may be none. */
IrRef cil_member(Compiler *compiler, Member member, IrType type, IrRef object, IrRef index);

/* The `dimension` of an IDENTITY that may differ for one object, as a literal's does on the host.
 */
enum { CIL_IDENTITY_HINT = 1 };

/* An i32 that only this type has, in this compilation. */
IrRef cil_type_number(Compiler *compiler, const Type *type);

/* An i32 query, with the dimension where it has one. */
IrRef cil_query(Compiler *compiler, IrRef object, CilQuery query, uint32_t dimension);
IrRef cil_is_null(Compiler *compiler, IrRef object);
IrRef cil_same_object(Compiler *compiler, IrRef left, IrRef right);
IrRef cil_data(Compiler *compiler, IrRef storage, Type *element);
IrRef cil_address(Compiler *compiler, IrRef object, uint32_t offset_bytes, Type *type,
                  const char *name);
IrRef cil_create(Compiler *compiler, Creation creation, uint32_t operand_count,
                 const IrRef *operands);

/* NULL unless `ref` is such a MEMBER, or a NEW. Adding another moves them. */
const Member *cil_as_member(const Compiler *compiler, IrRef ref, MemberKind kind);
const Creation *cil_as_creation(const Compiler *compiler, IrRef ref);

#endif
