/* The engine's own calls for memory and threads fail on request. Those of LLVM, Mono, the drivers
 * and the tests do not. */
#ifndef CILGPU_TESTS_UNIT_FAILING_ALLOCATOR_H
#define CILGPU_TESTS_UNIT_FAILING_ALLOCATOR_H

#include "tests/unit/outage.h"

extern Outage allocator_outage;

#endif
