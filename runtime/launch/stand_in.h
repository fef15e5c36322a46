/* Runs one device's launch on a CPU device, with copies of the buffers that it touches. */
#ifndef CILGPU_RUNTIME_LAUNCH_STAND_IN_H
#define CILGPU_RUNTIME_LAUNCH_STAND_IN_H

#include "runtime/launch/launch.h"

/* `program` has the launch's module on that device. `arguments` is a copy of the launch's, which
 * this changes. The run is added to the record of the launch's own device. */
bool stand_in_launch(const Launch *launch, RuntimeProgram *program, RuntimeArgument *arguments,
                     Diag *diag);

#endif
