/* The code of a grouped kernel, which has no launch to give it a geometry. */
#ifndef CILGPU_HOSTGLUE_CLI_GROUPED_H
#define CILGPU_HOSTGLUE_CLI_GROUPED_H

#include "codegen/pipeline.h"

/* Emits code for groups of 256 items. Fails with DIAG_UNKNOWN_TARGET if a shared array's length is
 * captured. */
bool cli_emit_grouped(CodegenEmitter *emit, const IrModule *module, const CodegenVariant *variant,
                      CodegenImage *image, Diag *diag);

#endif
