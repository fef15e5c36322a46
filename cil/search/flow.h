/* A flow-insensitive, field-based points-to analysis (0-CFA) of the delegates in a set of methods.
 * Each local, argument, result and field is one place, whatever the time or the object, and each
 * assignment is an edge between places. A collection or a reference is the same place as its
 * contents. That covers every way in which compilers cache delegates, and users' wrappers too. */
#ifndef CILGPU_CIL_SEARCH_FLOW_H
#define CILGPU_CIL_SEARCH_FLOW_H

#include "cil/host.h"
#include "cil/search/places.h"

/* A place in a listed method. What happens in another is put at the listed call that leads there.
 */
typedef struct FlowSite {
    CilMethodId caller;
    uint32_t il_offset;
} FlowSite;

/* The address of a method, from which a delegate is made. */
typedef struct FlowPointer {
    CilMethodId method;
    FlowSite site;
    bool is_virtual;
} FlowPointer;

typedef LIST(const FlowPointer *) FlowPointers;

/* A call from a program into the shim, which may be a loop. */
typedef struct FlowCall {
    CilMethodId callee;
    FlowSite site;
    uint32_t parameter_count;
    const CilTypeId *delegate_types; /* by parameter; NULL for other types */
    const FlowPlace *arguments;
} FlowCall;

/* Where values go that are handed to a member that would not load. */
typedef struct FlowGap {
    FlowPlace place;
    const Diag *cause;
} FlowGap;

typedef struct Flow {
    LIST(FlowCall) calls;
    LIST(FlowGap) gaps;
    LIST(CilTypeId) constructed; /* the classes of which objects are made */
    const Diag *unreadable;      /* why a method or a pointer was left out, or NULL */
    bool launches_strictly;      /* through AutoParallel */
    struct FlowGraph *graph;
} Flow;

/* Reads the methods, and those that they call with generic arguments or delegates. It enters the
 * shim only if `enters_shim`; otherwise it lists the calls. All lives in the arena. */
Flow *flow_create(const CilHost *host, Arena *arena, const CilMethodId *methods, uint32_t count,
                  bool enters_shim);

/* The pointers that can reach a place, in the order in which they were read. */
FlowPointers flow_pointers_to(Flow *flow, FlowPlace place);

/* Whether a parameter of a listed method can reach a place. */
bool flow_parameter_reaches(Flow *flow, CilMethodId method, uint32_t parameter, FlowPlace place);

#endif
