/* Kernels that follow references in place, for the CPU while the collector is held off.
 *
 * An instance of a `many` source is then known by an i64 and not by its place in tables: an object
 * by its address, an element of a captured array by its position, and any other element by its
 * address. A reference is read once where the program reads it, so a thread that replaces it cannot
 * pair one array's length with another's elements. Whatever has no such form is refused, and the
 * caller keeps to tables. */
#ifndef CILGPU_CIL_RESOLVE_FOLLOWING_H
#define CILGPU_CIL_RESOLVE_FOLLOWING_H

#include "cil/resolve/resolve.h"

static inline bool cil_follows(const Compiler *compiler)
{
    return compiler->request->observer && compiler->request->observer->layout;
}

/* The index of no instance in particular, through which all reads are safe. */
static inline IrRef cil_idle_index(const Compiler *compiler)
{
    return ir_constant(compiler->builder.function, cil_follows(compiler) ? IR_I64 : IR_I32, 0);
}

/* As cil_read_input, for a `many` source. */
IrRef cil_follow_input(Compiler *compiler, CilInput route, IrType type, IrRef index,
                       const char *subject);

/* The index of a `many` source's instance, from that of its parent. Elements take a position. */
IrRef cil_follow_child(Compiler *compiler, uint32_t child, IrRef index, IrRef position);

/* Faults if the object is of a class that its source was not specialised on. */
void cil_check_case(Resolver *resolver, IrRef object);

/* Runs on the optimised module. Says in the plan what a call must check, or fails. */
bool cil_finish_following(Compiler *compiler);

#endif
