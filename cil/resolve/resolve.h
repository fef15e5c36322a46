/* Removes every object reference from a function, by points-to analysis and devirtualisation,
 * iterated to a fixed point. SROA and folding show which captures and creations reach each query
 * and postponed call; resolving those may inline more code for the next iteration. */
#ifndef CILGPU_CIL_RESOLVE_RESOLVE_H
#define CILGPU_CIL_RESOLVE_RESOLVE_H

#include "cil/import/operand.h"
#include "ir/lower/shadows.h"

/* Something that a reference may hold. */
typedef struct Origin {
    IrRef creation; /* a NEW, or none for a source */
    uint32_t source;
    int32_t tag; /* tells it from the others at run time; null's is 0 */
} Origin;

typedef struct Origins {
    bool known; /* false while a load or an open question hides one */
    bool may_be_null, has_creation, has_source;
    LIST(Origin) list;
} Origins;

static inline bool cil_is_mixed(const Origins *origins)
{
    return origins->has_creation && origins->has_source;
}

/* The points-to sets found in one iteration. */
typedef struct Resolver {
    Compiler *compiler;
    Arena *arena;
    ArenaMap origins, shadows;
} Resolver;

/* The rule's context is the compiler. */
static inline IrShadows cil_shadows(Resolver *resolver, IrShadowRule *rule, IrType type,
                                    uint32_t detail)
{
    Compiler *compiler = resolver->compiler;
    return (IrShadows){compiler->builder.function,
                       resolver->arena,
                       &resolver->shadows,
                       rule,
                       type,
                       detail,
                       compiler};
}

/* origins.c */
const Origins *cil_origins(Resolver *resolver, IrRef object);
IrRef cil_holds_origin(Resolver *resolver, IrRef object, Origin origin);

/* Which instance of a `many` source the object is; 0 where it holds another origin. */
IrRef cil_instance_index(Resolver *resolver, IrRef object, Origin origin);

/* The operand at `position` of whichever NEW the object is. */
IrRef cil_creation_operand(Resolver *resolver, IrRef object, uint32_t position);

/* Its pointer where it holds that creation. It leads into no other creation, whose fields would
 * otherwise be taken for this one's. */
IrRef cil_origin_pointer(Resolver *resolver, IrRef object, Origin origin);

/* The answer to cil_private_address. */
enum { CIL_SLOT_START = 1 << 30 };
IrRef cil_pointer_address(Resolver *resolver, IrRef pointer);

/* False where a phi or a select has chosen null. */
IrRef cil_points_somewhere(Resolver *resolver, IrRef pointer);

/* members.c. Each works at the builder and says whether it replaced or removed `ref`. */
bool cil_resolve_member(Resolver *resolver, IrRef ref, bool copies_captures);
bool cil_resolve_access(Resolver *resolver, IrRef ref);

/* pointers/addresses.c. Says whether it gave the access a pointer into one object, in place of a
 * choice of pointers. */
bool cil_choose_object(Resolver *resolver, IrRef access);

/* adapted.c. What the adapter with those `accessors` makes of the captured struct that `pointer`
 * points to, or that the `leaves` of a `type` are an unchanged copy of; none if that cannot be
 * seen. */
IrRef cil_adapt_place(Compiler *compiler, Type *accessors, IrRef pointer);
IrRef cil_adapt_copy(Compiler *compiler, Type *accessors, Type *type, const IrRef *leaves);

/* dispatch.c */
bool cil_resolve_invocation(Resolver *resolver, IrRef ref, bool must_inline);

/* outline.c. Replaces the INVOKE by a CALL, if its arguments allow. */
typedef enum Outlining { OUTLINE_DONE, OUTLINE_WAIT, OUTLINE_NEVER } Outlining;
Outlining cil_outline(Resolver *resolver, IrRef ref, Method *method);
void cil_import_outline(Compiler *compiler, void *state); /* of an Outline */
void cil_type_outline_arguments(Compiler *compiler);

/* pointers/pointers.c */
typedef struct Pointee {
    bool unknown, in_private, in_device;
    /* Captured fields that it may point into, as inputs plus one: */
    uint32_t read_only; /* one that is not known to be written */
    uint32_t variable;  /* one that only atomic operations may write */
    uint32_t alignment;
    uint64_t spacing; /* divides its offset in any storage; 0 at the start */
    IrRef root;       /* the slot, capture or argument that it comes from, if only one */
} Pointee;

Pointee cil_pointee(Compiler *compiler, IrRef pointer);

/* Whether it is the capture from which the rows of a jagged array are offset. */
bool cil_is_rows(const Compiler *compiler, IrRef ref);

/* An element is not, as its index has been checked. */
bool cil_may_be_null(const Compiler *compiler, IrRef pointer);

/* The most bytes that are sure to divide the stride, and the pointers' distance if they have one.
 */
uint32_t cil_common_spacing(Pointee left, Pointee right, uint32_t stride);

/* Gives each access its true alignment, and notes or refuses writes to captured fields. */
void cil_finish_accesses(Compiler *compiler);

/* A helper function, specialised on what its references and pointers point to. */
typedef struct Outline {
    Method *method;
    IrFunction *function;
    Site *called_at;
    int64_t *sources;  /* by leaf: a reference's source, or a native pointer's input; else -1 */
    Pointee *pointees; /* by argument of the function */
} Outline;

/* resolve.c. Works on the builder's function; false, with the Diag set, if it is refused. */
bool cil_resolve(Compiler *compiler);

#endif
