/* A SPIR-V module being written: its sections, and types and constants made on first use. */
#ifndef CILGPU_CODEGEN_SPIRV_WRITER_H
#define CILGPU_CODEGEN_SPIRV_WRITER_H

#include "ir/ir.h"

#include <spirv/unified1/spirv.h>

typedef LIST(uint32_t) SpirvWords;

/* In the order of the file. */
typedef enum SpirvSection {
    SPIRV_CAPABILITIES,
    SPIRV_PREAMBLE,
    SPIRV_DECORATIONS,
    SPIRV_GLOBALS,
    SPIRV_FUNCTIONS,
    SPIRV_SECTION_COUNT
} SpirvSection;

typedef struct SpirvWriter {
    Arena arena;
    SpirvWords sections[SPIRV_SECTION_COUNT];
    SpirvWords *code; /* where SPIRV_DO and spirv_value write */
    uint32_t last_id;
    uint32_t library; /* OpenCL.std */
    ArenaMap made;
} SpirvWriter;

/* Expands to a count and an array. */
#define SPIRV_LIST(...)                                                            \
    (uint32_t)(sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)), (uint32_t[]) \
    {                                                                              \
        __VA_ARGS__                                                                \
    }

uint32_t spirv_new_id(SpirvWriter *writer);
void spirv_put(SpirvWriter *writer, SpirvWords *words, SpvOp op, uint32_t count,
               const uint32_t *operands);

/* With a string between two lists of operands. */
void spirv_put_named(SpirvWriter *writer, SpvOp op, uint32_t before_count, const uint32_t *before,
                     const char *text, uint32_t after_count, const uint32_t *after);

void spirv_append(SpirvWriter *writer, SpirvWords *words, uint32_t count, const uint32_t *more);

/* An instruction with a result of `type`, whose id it returns. */
uint32_t spirv_value(SpirvWriter *writer, SpvOp op, uint32_t type, uint32_t count,
                     const uint32_t *operands);

#define SPIRV_DO(writer, op, ...) spirv_put(writer, (writer)->code, op, SPIRV_LIST(__VA_ARGS__))
#define SPIRV_VALUE(writer, op, type, ...) spirv_value(writer, op, type, SPIRV_LIST(__VA_ARGS__))
#define SPIRV_DECORATE(writer, ...)                                          \
    spirv_put(writer, &(writer)->sections[SPIRV_DECORATIONS], SpvOpDecorate, \
              SPIRV_LIST(__VA_ARGS__))

void spirv_require(SpirvWriter *writer, SpvCapability capability);

/* A type, or with a `type` a constant, that is declared once. */
uint32_t spirv_global(SpirvWriter *writer, SpvOp op, uint32_t type, uint32_t count,
                      const uint32_t *operands);

/* The IR's pointers point to bytes. */
uint32_t spirv_type(SpirvWriter *writer, IrType type);
uint32_t spirv_pointer_type(SpirvWriter *writer, IrType space, uint32_t pointee);
uint32_t spirv_constant(SpirvWriter *writer, IrType type, int64_t bits);
uint32_t spirv_null(SpirvWriter *writer, uint32_t type);

/* A byte pointer in `space`, moved by an i64. */
uint32_t spirv_advance(SpirvWriter *writer, IrType space, uint32_t pointer, uint32_t bytes);

/* A byte pointer in `space`, as one to `type`. */
uint32_t spirv_pointer_to(SpirvWriter *writer, IrType space, uint32_t pointer, IrType type);

/* Writes the function's header and gives the ids of its `count` parameters. */
void spirv_begin_function(SpirvWriter *writer, uint32_t id, SpvFunctionControlMask control,
                          uint32_t result_type, uint32_t count, const uint32_t *types,
                          uint32_t *parameters);

#endif
