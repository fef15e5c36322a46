/* The forms that nests_launch tries, in this order. */
#ifndef CILGPU_RUNTIME_NESTS_FORMS_H
#define CILGPU_RUNTIME_NESTS_FORMS_H

#include "runtime/nests/nests.h"

/* The estimates are rough, and the loop as written has less overhead. */
#define NEST_WORTHWHILE_COST 0.8

typedef struct Collapsing Collapsing;
typedef struct Packing Packing;

typedef struct Nests {
    Collapsing *collapsing; /* NULL until it is needed */
    Packing *packing;       /* likewise */
    bool sought_private_rows;
    RuntimeProgram *private_rows; /* NULL unless it is expected to be faster */
} Nests;

/* The program's own; NULL on failure. */
Nests *nests_of(RuntimeProgram *program, Diag *diag);

/* codegen_estimate, for a module of the program or one made from it. It ignores fast math, which
 * then never gets a slower form than exact math does. */
bool nests_estimate(const RuntimeProgram *program, const IrModule *module, double *cost,
                    Diag *diag);

/* One flat loop; see ir/collapse/collapse.h. */
NestRun collapsing_launch(const Launch *launch, Diag *diag);
void collapsing_destroy(Collapsing *collapsing);

/* The others are for the CPU, and for a launch whose guard holds. */

/* See ir/reuse/panels.h. */
NestRun packing_launch(const Launch *launch, Diag *diag);
void packing_destroy(Packing *packing);

/* Whether packing_launch would take a launch of a collapsed program, whose guard holds. */
bool packing_would_run(Launch *launch, RuntimeArgument *arguments, bool *would_run, Diag *diag);

/* See ir_promote_rows. */
NestRun private_rows_launch(const Launch *launch, RuntimeArgument *arguments, Diag *diag);

#endif
