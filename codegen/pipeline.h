/* The way from an optimised module to code, for the runtime, the command line and the C API. It has
 * two halves: codegen_lower makes a variant's IR, whose text keys the disk cache, and an emitter of
 * codegen.h runs its own target's passes and writes the image. */
#ifndef CILGPU_CODEGEN_PIPELINE_H
#define CILGPU_CODEGEN_PIPELINE_H

#include "codegen/codegen.h"
#include "ir/group/phases.h"
#include "ir/lower/arithmetic.h"

/* All that one compilation of a kernel knows of its device and its launches. */
typedef struct CodegenVariant {
    CodegenOptions options;
    const bool *kept; /* by fault, whether its checks stay; NULL keeps them all */
    bool unaligned;   /* memory may be less aligned than its elements */
    bool for_gpu;
    IrGroupThreads threads; /* on a GPU */
    IrArithmetic arithmetic;
} CodegenVariant;

/* The variant for code that no device has asked for: what nearly every launch gets from that
 * emitter, whose arrays are aligned and do not overlap, but with all its checks. */
CodegenVariant codegen_usual_variant(CodegenEmitter *emit, uint32_t sm);

/* A processor runs a grouped kernel as phases, each with its own image. */
static inline bool codegen_cuts(const IrModule *module, const CodegenVariant *variant)
{
    return !variant->for_gpu && ir_group_launch(module);
}

/* Gives a copy. A grouped module must be specialised. One that is cut fills in `phases`, and is
 * then only for codegen_lower_phase; for any other, `phases` may be NULL. */
IrModule *codegen_lower(const IrModule *module, const CodegenVariant *variant, IrPhases *phases,
                        Diag *diag);
IrModule *codegen_lower_phase(const IrModule *cut, const IrPhases *phases, uint32_t number,
                              const CodegenVariant *variant, Diag *diag);

/* Both halves, for a kernel that is not cut. */
bool codegen_build(const IrModule *module, const CodegenVariant *variant, CodegenEmitter *emit,
                   CodegenImage *image, Diag *diag);

#endif
