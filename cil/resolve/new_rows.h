/* `rows[k] = new T[n]`, where `rows` is captured and the launch can work out `n`.
 *
 * A device cannot allocate on the managed heap, so the host makes a row for each index that the
 * launch may store, unless it can tell that the iteration does not get there. The kernel's array is
 * that row from its creation on, and the store only sets a mark. After a launch that succeeds, the
 * host puts the marked rows in place.
 *
 * By the time that the resolver first meets such a store, the array has private memory and the old
 * rows have been read. So the store is noted, and the kernel is imported again. */
#ifndef CILGPU_CIL_RESOLVE_NEW_ROWS_H
#define CILGPU_CIL_RESOLVE_NEW_ROWS_H

#include "cil/resolve/resolve.h"

/* Takes note of a store of `reference` to an instance of the source, if it is of that form. */
void cil_note_row_store(Compiler *compiler, uint32_t source, IrRef reference);

/* Whether the NEW was noted, and so must wait for its store. */
bool cil_is_new_row(const Compiler *compiler, IrRef made);

/* Whether the reference may be to an array whose rows are replaced. Its elements are then reached
 * only by cil_resolve_row_access. */
bool cil_may_have_new_rows(const Compiler *compiler, const Origins *origins);

/* Works at the builder, and says whether it replaced the load or the store. */
bool cil_resolve_row_access(Resolver *resolver, IrRef access, bool is_last_try);

/* Once the function is resolved: tells the plan under which conditions each row is made. */
void cil_find_row_conditions(Compiler *compiler);

#endif
