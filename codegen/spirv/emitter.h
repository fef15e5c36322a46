/* The state of one translation of a module to SPIR-V. */
#ifndef CILGPU_CODEGEN_SPIRV_EMITTER_H
#define CILGPU_CODEGEN_SPIRV_EMITTER_H

#include "codegen/codegen.h"
#include "codegen/spirv/writer.h"

/* Functions of our own, written if they are called. */
typedef enum SpirvRoutine {
    SPIRV_RECORD_FAULT, /* (record, i32 fault, i64 iteration, i64 index, i64 length) */
    SPIRV_ADD_F32,      /* (pointer, value), atomically */
    SPIRV_ADD_F64,
    SPIRV_ADD_SHARED_F32,
    SPIRV_ADD_SHARED_F64,
    SPIRV_ROUTINE_COUNT
} SpirvRoutine;

/* A helper takes these, then the buffers that any helper names, then its own arguments. It
 * returns a struct: whether it finished without a fault, then its results. */
enum { SPIRV_ITERATION, SPIRV_RECORD, SPIRV_BLOCK, SPIRV_CONTEXT_COUNT };

typedef struct SpirvEmitter {
    SpirvWriter *writer;
    const IrModule *module;
    const CodegenOptions *options;
    uint32_t *functions; /* ids, by function */
    uint32_t routines[SPIRV_ROUTINE_COUNT];
    uint32_t work_item;    /* the variable with the global id */
    uint32_t buffer_count; /* among the kernel's arguments */
    SpirvWords shared;     /* the parameters whose buffers helpers take */
    bool uses_sub_groups;

    /* Of the function being written: */
    const IrFunction *function;
    SpirvWords variables, prologue, body;
    uint32_t context[SPIRV_CONTEXT_COUNT];
    uint32_t *buffers;   /* by parameter, before the block's offset is added */
    uint32_t *arguments; /* by position */
    uint32_t *values;    /* by ref; 0 until first needed */
    uint32_t narrow_iteration;
} SpirvEmitter;

/* The id of a value that has been written, or that belongs to no block. */
uint32_t spirv_id_of(SpirvEmitter *emitter, IrRef ref);
uint32_t spirv_operand(SpirvEmitter *emitter, IrRef ref, uint32_t position);

/* An i32 or i64 operand, as an i64. */
uint32_t spirv_wide_operand(SpirvEmitter *emitter, IrRef ref, uint32_t position);

/* The same float, by a path that no optimiser can see through. */
uint32_t spirv_disguise(SpirvEmitter *emitter, IrRef ref);

/* Each writes one value and returns its id, if it has one. */
uint32_t spirv_arithmetic(SpirvEmitter *emitter, IrRef ref);
uint32_t spirv_memory(SpirvEmitter *emitter, IrRef ref);
uint32_t spirv_group(SpirvEmitter *emitter, IrRef ref);

/* Its number in OpenCL.std. */
uint32_t spirv_math_function(IrMath math);

void spirv_write_function(SpirvEmitter *emitter, uint32_t index);

uint32_t spirv_routine(SpirvEmitter *emitter, SpirvRoutine routine);
void spirv_write_routines(SpirvEmitter *emitter);

/* What SPIRV_RECORD_FAULT does, in place. The `words` are the iteration and the details. */
void spirv_fill_record(SpirvWriter *writer, uint32_t record, uint32_t fault, uint32_t count,
                       const uint32_t *words);

/* Relaxed, on a byte pointer to device or shared memory; gives the old value. */
uint32_t spirv_compare_exchange(SpirvWriter *writer, IrType space, IrType type, uint32_t pointer,
                                uint32_t expected, uint32_t desired);

#endif
