/* Static constructors. A kernel cannot run one, and the host must run it only if an iteration gets
 * that far. So until the host has, the path ends in a fault; the host then undoes the launch, runs
 * the constructor and compiles the kernel again. */
#ifndef CILGPU_CIL_IMPORT_INITIALISERS_H
#define CILGPU_CIL_IMPORT_INITIALISERS_H

#include "cil/compiler.h"

/* Each ends the path if the use would run a static constructor. */
void cil_initialise_for_field(Compiler *compiler, const Field *field);
void cil_initialise_for_call(Compiler *compiler, const Method *method);

/* Adds to the plan the constructors that the optimised kernel can still trigger. */
void cil_list_initialisers(Compiler *compiler);

#endif
