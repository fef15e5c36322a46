/* What follows every pass. A Debug build, or any with CILGPU_VERIFY=1, verifies the IR after
 * each, and fails with the name of the one that broke it. A listener may look at the result. */
#ifndef CILGPU_IR_PASS_H
#define CILGPU_IR_PASS_H

#include "ir/ir.h"

/* A function pass: may use the module's scratch arena, and reports whether it changed anything. */
typedef bool IrPass(IrFunction *function);

/* Under arena_protect, to which a failure unwinds. Releases the scratch arena afterwards. The pass
 * is known by its C name, less any `ir_`. */
#define ir_run_pass(pass, function) ir_run_named_pass(#pass, pass, function)
bool ir_run_named_pass(const char *name, IrPass *pass, IrFunction *function);

/* What ir_run_pass does afterwards, for a pass that takes more arguments. */
void ir_end_function_pass(const char *name, const IrFunction *function, bool changed);

/* Ends a pass over a whole module. `finished` is as for ir_verify. */
bool ir_end_pass(const char *name, const IrModule *module, bool finished, Diag *diag);

/* A pass over a copy of a finished module, which it leaves finished. It is under arena_protect. */
typedef bool IrCopyPass(IrModule *copy, void *state, Diag *diag);

/* Takes over the copy, which may be NULL after a failure. Gives it back, or destroys it and gives
 * NULL. The pass is known as for ir_run_pass. */
#define ir_transform(copy, pass, state, diag) ir_transform_named(#pass, copy, pass, state, diag)
IrModule *ir_transform_named(const char *name, IrModule *copy, IrCopyPass *pass, void *state,
                             Diag *diag);

/* Called after each module pass, and after each function pass that made a change. If it fails,
 * so does the compilation. */
typedef bool IrPassListener(const char *name, const IrModule *module, Diag *diag);

/* The listener serves all threads, so set it before any compiles. NULL for none. */
void ir_set_pass_listener(IrPassListener *listener);

/* Whether `choice`, which is a pass's name or "all", selects that pass. */
bool ir_selects_pass(const char *choice, const char *name);

#endif
