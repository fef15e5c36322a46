/* From a module to its interval program. */
#ifndef CILGPU_IR_GUARD_WALK_H
#define CILGPU_IR_GUARD_WALK_H

#include "ir/guard/facts.h"

/* What all the calls of a function together give it. */
typedef struct GuardCallee {
    GuardRef reached;
    GuardRef *arguments;
} GuardCallee;

typedef struct GuardBuild {
    IrGuard *guard;
    const IrModule *module;
    GuardNodes nodes;
    IrProvenance provenance;
    GuardCallee *callees; /* by function */
} GuardBuild;

/* Adds a function's checks and touches to the guard. Its callers must have been walked. */
GuardFacts guard_walk(GuardBuild *build, uint32_t function);

/* Adds the strides of the kernel, which has been walked, and which of them may be skipped. */
void guard_find_strides(GuardBuild *build, const GuardFacts *facts);

/* Adds the references of the kernel, which has been walked. */
void guard_find_references(GuardBuild *build, const GuardFacts *facts);

#endif
