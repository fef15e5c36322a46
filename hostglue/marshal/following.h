/* The arguments of a kernel that follows references in place. It needs no tables, and nothing below
 * a captured array is pinned. */
#ifndef CILGPU_HOSTGLUE_MARSHAL_FOLLOWING_H
#define CILGPU_HOSTGLUE_MARSHAL_FOLLOWING_H

#include "hostglue/marshal/instances.h"

/* The sources that lead from a listed one to another. */
typedef struct MarshalPath {
    const CilSource *sources;
    const CilObjectLayout *layout;
    uint32_t listed, count;
    uint32_t steps[CIL_PATH_LIMIT];
} MarshalPath;

MarshalPath marshal_path(const Marshal *marshal, uint32_t source);

/* Under the hold. Takes the addresses along the path from `step`, and returns the next step that
 * lists elements, or the path's count. An object of a class that the kernel does not know may lack
 * the next field, so it leads to null; the kernel faults on it. */
uint32_t marshal_follow(const MarshalPath *path, uint32_t step, uintptr_t *addresses, size_t count);

/* The references of a listed source, whose array has been pinned. */
const uintptr_t *marshal_listing(const Marshal *marshal, uint32_t listed);

/* distinct.c. Fails if an object that the kernel writes is reached twice. */
bool marshal_check_distinct(Marshal *marshal);

#endif
