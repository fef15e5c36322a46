/* The control flow of a SPIR-V module, read from its words. */
#ifndef CILGPU_TESTS_RUNTIME_SPIRV_FLOW_H
#define CILGPU_TESTS_RUNTIME_SPIRV_FLOW_H

#include "codegen/codegen.h"

/* Whether every cycle has one entry. */
bool has_reducible_flow(const CodegenImage *image);

#endif
