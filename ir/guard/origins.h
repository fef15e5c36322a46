/* Which parameters each pointer may have been made from, through phis, selects and calls. */
#ifndef CILGPU_IR_GUARD_ORIGINS_H
#define CILGPU_IR_GUARD_ORIGINS_H

#include "ir/ir.h"

typedef struct GuardOrigins {
    const IrModule *module;
    uint32_t words;                  /* in a set, which has a bit for each parameter */
    uint64_t **arguments, **results; /* by function: a set for each */
    uint64_t **values;
} GuardOrigins;

GuardOrigins guard_find_origins(const IrModule *module, Arena *arena);

/* The first parameter from `from` on that the pointer may come from; else the parameter count. */
uint32_t guard_next_origin(const GuardOrigins *origins, uint32_t function, IrRef pointer,
                           uint32_t from);

#endif
