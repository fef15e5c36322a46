/* Runs a loop's iterations one after another. Whatever the device, one core of the host does it: a
 * single thread of a GPU is many times slower, and its launch could outlast the watchdog. */
#ifndef CILGPU_RUNTIME_RACES_IN_ORDER_H
#define CILGPU_RUNTIME_RACES_IN_ORDER_H

#include "runtime/races/races.h"

/* Takes SIMD and threads from a CPU device, whose programs then need no remedy for races. */
void in_order_restrict(RuntimeDevice *processor);

/* The CPU device, without SIMD or threads, that stands in for `device` and is closed with it. */
RuntimeDevice *in_order_device(RuntimeDevice *device, Diag *diag);

/* `program` has the launch's module on that device. `arguments` is a copy of the launch's, which
 * this changes. */
bool in_order_launch(const Launch *launch, RuntimeProgram *program, RuntimeArgument *arguments,
                     Diag *diag);

#endif
