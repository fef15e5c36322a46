/* Runs a nest as one flat loop, where that is right for the launch and likely to be faster; see
 * ir/collapse/collapse.h. */
#ifndef CILGPU_RUNTIME_LAUNCH_COLLAPSING_H
#define CILGPU_RUNTIME_LAUNCH_COLLAPSING_H

#include "runtime/launch/launch.h"

typedef struct Collapsing Collapsing;

typedef enum CollapsedRun {
    COLLAPSED_RAN,
    COLLAPSED_FAILED,
    COLLAPSED_DECLINED /* nothing has changed, and the loop must run as it was written */
} CollapsedRun;

/* For a launch whose parallel iterations do not race. */
CollapsedRun collapsing_launch(const Launch *launch, Diag *diag);

void collapsing_destroy(Collapsing *collapsing);

#endif
