/* A strict kernel stands in for a delegate without its caller knowing. Wherever it could differ
 * from the delegate, it has a trap: a fault, after which the launch is undone and the host runs
 * those iterations itself. Each of these does nothing unless the request is strict. */
#ifndef CILGPU_CIL_IMPORT_THROWS_STRICT_H
#define CILGPU_CIL_IMPORT_THROWS_STRICT_H

#include "cil/compiler.h"

/* Traps unless the condition holds, on a host whose arithmetic is not .NET's. The text completes
 * "Mono has a result of its own for ...". */
void cil_check_as_on_mono(Compiler *compiler, IrRef condition, const char *text);

/* The same, where the caller knows that the request is strict and that the host differs. */
void cil_check_as_on_host(Compiler *compiler, IrRef condition, const char *text);

static inline bool cil_mimics_mono(const Compiler *compiler)
{
    return compiler->request->is_strict && compiler->request->is_for_mono;
}

/* Whether the request is strict, and the code at the builder's place is no part of the framework
 * that is known to give one result on every processor and in every thread. */
bool cil_is_strict_here(Compiler *compiler);

/* Before a volatile access, which may be a signal from a thread outside the loop. */
void cil_refuse_signal(Compiler *compiler);

/* Makes a trap of each refusal in the builder's function, unless no path avoids them all. */
void cil_trap_refusals(Compiler *compiler);

/* In the optimised module, traps the second trip of each loop that nothing in it can end, as when
 * two methods hand a value back and forth. Only another thread could, which a kernel would miss.
 * Says whether it found one. */
bool cil_trap_endless_loops(Compiler *compiler);

#endif
