/* Runs a loop that has loops inside in a faster form, where one is right for the launch. Each form
 * is a program of its own, derived on first use. docs/nests.md describes them. */
#ifndef CILGPU_RUNTIME_NESTS_NESTS_H
#define CILGPU_RUNTIME_NESTS_NESTS_H

#include "runtime/launch/launch.h"

typedef enum NestRun {
    NEST_RAN,
    NEST_FAILED,
    NEST_DECLINED /* nothing has changed, and the loop must run as it was written */
} NestRun;

/* For a launch whose parallel iterations do not race. */
NestRun nests_launch(const Launch *launch, RuntimeArgument *arguments, Diag *diag);

void nests_destroy(struct Nests *nests);

#endif
