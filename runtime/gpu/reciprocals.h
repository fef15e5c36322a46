/* A GPU has no instruction that divides integers. Where the divisor is the same for a whole launch,
 * the host works out a multiplier and a shift, and passes them as two more scalars. */
#ifndef CILGPU_RUNTIME_GPU_RECIPROCALS_H
#define CILGPU_RUNTIME_GPU_RECIPROCALS_H

#include "runtime/backend.h"

enum { RECIPROCAL_LIMIT = 8, RECIPROCAL_PARAMETERS = 2 };

typedef struct Divisor {
    const IrFunction *function;
    IrRef value;
    bool is_signed;
} Divisor;

/* Zero is empty. */
typedef struct Reciprocals {
    IrModule *module; /* a copy that multiplies instead; its new parameters come last */
    Divisor divisors[RECIPROCAL_LIMIT];
    uint32_t count;
} Reciprocals;

bool reciprocals_create(Reciprocals *reciprocals, const IrModule *module, Diag *diag);
void reciprocals_release(Reciprocals *reciprocals);

/* Sets the bindings of the new parameters. */
void reciprocals_bind(const Reciprocals *reciprocals, const RuntimeArgument *arguments,
                      Binding *bindings);

#endif
