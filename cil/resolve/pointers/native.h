/* Pointers that are numbers too: captured ones, IntPtr, and pointers kept in memory.
 *
 * The IR's pointers always come from a slot or a parameter, so a conversion either way is a
 * question. A number that came from a pointer turns back into that pointer. Any other is a host's
 * address, and becomes a pointer into native memory (ir/native_memory.h). Only such a pointer has a
 * number that a device can give. A function pointer is carried as a delegate. */
#ifndef CILGPU_CIL_RESOLVE_POINTERS_NATIVE_H
#define CILGPU_CIL_RESOLVE_POINTERS_NATIVE_H

#include "cil/resolve/resolve.h"

static inline bool cil_is_native_question(MemberKind kind)
{
    return kind == MEMBER_POINTER || kind == MEMBER_NUMBER || kind == MEMBER_FUNCTION ||
           kind == MEMBER_CALLEE || kind == MEMBER_DISTANCE;
}

IrRef cil_to_pointer(Compiler *compiler, IrRef number); /* of an i64 */
IrRef cil_to_number(Compiler *compiler, IrRef pointer);

/* Replaces `ref`, at the builder, if it is such a question or moves such a pointer to or from
 * memory. On the last try, a number of unknown origin counts as a host's address. */
bool cil_resolve_native(Resolver *resolver, IrRef ref, bool is_last_try);

bool cil_may_be_native(Resolver *resolver, IrRef pointer);

/* If the pointer can only come from one cil_native_start, its bytes from there; else none. */
IrRef cil_native_offset(Resolver *resolver, IrRef pointer, uint32_t *buffer);

/* Once nothing more can be resolved: checks accesses for null, compares pointers by their numbers,
 * and refuses the questions that are left. */
void cil_finish_native(Compiler *compiler);

#endif
