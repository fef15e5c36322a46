/* Keeps a launch from racing, by the plans of ir/races. */
#ifndef CILGPU_RUNTIME_RACES_RACES_H
#define CILGPU_RUNTIME_RACES_RACES_H

#include "ir/races/races.h"
#include "runtime/launch/launch.h"

/* A plan, and the program that follows it. */
typedef struct Remedy Remedy;

/* For a launch whose layout says whether it is distinct and aligned. `remedy` stays NULL if the
 * loop can run as it is, and otherwise holds until the next call. The guard is left as it was. */
bool races_choose(const Launch *launch, Remedy **remedy, Diag *diag);

/* In place of the rest of the launch. */
bool races_launch(const Launch *launch, Remedy *remedy, Diag *diag);

void races_destroy(struct Races *races);

#endif
