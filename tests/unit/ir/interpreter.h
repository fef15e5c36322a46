/* Runs IR as it stands, to show that a pass keeps its meaning. */
#ifndef CILGPU_TESTS_IR_INTERPRETER_H
#define CILGPU_TESTS_IR_INTERPRETER_H

#include "ir/ir.h"

/* One iteration of a kernel without calls or tables. A parameter is a scalar's bits or an address.
 * Undefined behaviour fails the test; so does, once `finished`, an access in the wrong space. */
IrFaultRecord interpret(const IrModule *module, const int64_t *parameters, int64_t iteration,
                        bool finished);

#endif
