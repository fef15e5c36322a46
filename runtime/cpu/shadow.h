/* Variants of a kernel that follow each write into a shadow: other memory that is laid out as the
 * storage written is. See undo.h for their use. */
#ifndef CILGPU_RUNTIME_SHADOW_H
#define CILGPU_RUNTIME_SHADOW_H

#include "ir/ir.h"

/* Such a module has three banks of parameters, each as long as the original's list: the originals;
 * their shadows; and for each storage an i64 mark, one byte repeated, or zero if it has no shadow.
 */
enum { SHADOW_BANK = 1, SHADOW_MARK_BANK, SHADOW_BANK_COUNT };

/* Both keep the checks of the faults marked in `kept`. Each write also sets its bytes of the shadow
 * to the mark. */
IrModule *shadow_marking(const IrModule *module, const bool *kept, Diag *diag);

/* Each write copies its bytes from the shadow instead, or does nothing if there is none. */
IrModule *shadow_restoring(const IrModule *module, const bool *kept, Diag *diag);

#endif
