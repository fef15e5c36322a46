/* OpenCL C, for drivers that take no SPIR-V. It is spelled from the SPIR-V, instruction by
 * instruction, so that one emitter decides what a kernel means on both. */
#ifndef CILGPU_CODEGEN_OPENCL_SOURCE_H
#define CILGPU_CODEGEN_OPENCL_SOURCE_H

#include "ir/support/arena.h"

#include <spirv/unified1/spirv.h>

typedef LIST(const char *) SourceLines;

typedef struct SourceInstruction {
    SpvOp op;
    uint32_t count; /* of operands */
    const uint32_t *operands;
} SourceInstruction;

/* What is known of an id. */
typedef struct SourceId {
    const char *text; /* a type's name, or an expression for a value */
    SourceInstruction definition;
    uint32_t type;               /* of a value */
    uint32_t alignment;          /* of a variable */
    uint32_t named_alignments;   /* of a type: a bit for each at which it has a name for accesses */
    bool is_restricted;          /* of a parameter */
    SourceLines phi_assignments; /* of a label: what its block hands to the next ones */
} SourceId;

typedef struct Source {
    Arena *arena;
    SourceId *ids;
    SourceLines preamble, code;
} Source;

#define SOURCE_ADD(source, lines, ...) \
    LIST_PUSH((source)->arena, lines, arena_format((source)->arena, __VA_ARGS__))

/* "__global", "__local" or "__private", for a pointer type. */
const char *source_space(const Source *source, uint32_t type);

/* What a pointer points to, as an lvalue that may alias any other. An alignment of 0 is natural. */
const char *source_access(Source *source, uint32_t pointer, uint32_t alignment, bool is_volatile);

/* The value of an instruction whose operands start with its type and its id; NULL for one that the
 * SPIR-V emitter writes only for devices that take SPIR-V. */
const char *source_expression(Source *source, SourceInstruction instruction);

#endif
