/* The few functions that SPIR-V lacks and every kernel may call. They ask to be inlined: Mesa keeps
 * one that is called often as a real call, on which its llvmpipe crashes. */
#include "codegen/spirv/emitter.h"

uint32_t spirv_routine(SpirvEmitter *emitter, SpirvRoutine routine)
{
    if (!emitter->routines[routine])
        emitter->routines[routine] = spirv_new_id(emitter->writer);
    return emitter->routines[routine];
}

void spirv_fill_record(SpirvWriter *writer, uint32_t record, uint32_t fault, uint32_t count,
                       const uint32_t *words)
{
    uint32_t none = spirv_constant(writer, IR_I32, 0);
    uint32_t earlier = spirv_compare_exchange(writer, IR_POINTER, IR_I32, record, none, fault);
    uint32_t is_first =
        SPIRV_VALUE(writer, SpvOpIEqual, spirv_type(writer, IR_BOOL), earlier, none);
    uint32_t fill = spirv_new_id(writer);
    uint32_t done = spirv_new_id(writer);
    SPIRV_DO(writer, SpvOpBranchConditional, is_first, fill, done);
    SPIRV_DO(writer, SpvOpLabel, fill);
    for (uint32_t i = 0; i < count; i++) {
        int64_t offset = (int64_t)(offsetof(IrFaultRecord, iteration) + (i * sizeof(int64_t)));
        uint32_t field =
            spirv_advance(writer, IR_POINTER, record, spirv_constant(writer, IR_I64, offset));
        SPIRV_DO(writer, SpvOpStore, spirv_pointer_to(writer, IR_POINTER, field, IR_I64), words[i],
                 SpvMemoryAccessAlignedMask, 8);
    }
    SPIRV_DO(writer, SpvOpBranch, done);
    SPIRV_DO(writer, SpvOpLabel, done);
}

static void write_record_fault(SpirvWriter *writer, uint32_t id)
{
    uint32_t wide = spirv_type(writer, IR_I64);
    uint32_t types[] = {spirv_type(writer, IR_POINTER), spirv_type(writer, IR_I32), wide, wide,
                        wide};
    uint32_t given[5];
    spirv_begin_function(writer, id, SpvFunctionControlInlineMask, spirv_type(writer, IR_VOID), 5,
                         types, given);
    spirv_fill_record(writer, given[0], given[1], 3, given + 2);
    spirv_put(writer, writer->code, SpvOpReturn, 0, NULL);
    spirv_put(writer, writer->code, SpvOpFunctionEnd, 0, NULL);
}

/* Compares bits, not numbers, so that it ends on NaN too. */
static void write_float_add(SpirvWriter *writer, uint32_t id, IrType space, IrType type)
{
    IrType bits_type = ir_bits_type(type);
    uint32_t number = spirv_type(writer, type);
    uint32_t bits = spirv_type(writer, bits_type);
    uint32_t given[2];
    spirv_begin_function(writer, id, SpvFunctionControlInlineMask, number,
                         SPIRV_LIST(spirv_type(writer, space), number), given);
    uint32_t start = spirv_new_id(writer);
    uint32_t again = spirv_new_id(writer);
    uint32_t done = spirv_new_id(writer);
    SPIRV_DO(writer, SpvOpBranch, start);
    SPIRV_DO(writer, SpvOpLabel, start);
    uint32_t guess =
        SPIRV_VALUE(writer, SpvOpLoad, bits, spirv_pointer_to(writer, space, given[0], bits_type),
                    SpvMemoryAccessVolatileMask);
    SPIRV_DO(writer, SpvOpBranch, again);
    SPIRV_DO(writer, SpvOpLabel, again);
    uint32_t expected = SPIRV_VALUE(writer, SpvOpPhi, bits, guess, start, 0, again);
    uint32_t missing = writer->code->count - 2;
    uint32_t old = SPIRV_VALUE(writer, SpvOpBitcast, number, expected);
    uint32_t sum = SPIRV_VALUE(writer, SpvOpFAdd, number, old, given[1]);
    uint32_t seen = spirv_compare_exchange(writer, space, bits_type, given[0], expected,
                                           SPIRV_VALUE(writer, SpvOpBitcast, bits, sum));
    writer->code->items[missing] = seen;
    uint32_t stored = SPIRV_VALUE(writer, SpvOpIEqual, spirv_type(writer, IR_BOOL), seen, expected);
    SPIRV_DO(writer, SpvOpBranchConditional, stored, done, again);
    SPIRV_DO(writer, SpvOpLabel, done);
    SPIRV_DO(writer, SpvOpReturnValue, old);
    spirv_put(writer, writer->code, SpvOpFunctionEnd, 0, NULL);
}

void spirv_write_routines(SpirvEmitter *emitter)
{
    SpirvWriter *writer = emitter->writer;
    const uint32_t *ids = emitter->routines;
    writer->code = &writer->sections[SPIRV_FUNCTIONS];
    if (ids[SPIRV_RECORD_FAULT])
        write_record_fault(writer, ids[SPIRV_RECORD_FAULT]);
    for (uint32_t add = SPIRV_ADD_F32; add <= SPIRV_ADD_SHARED_F64; add++)
        if (ids[add])
            write_float_add(writer, ids[add], add < SPIRV_ADD_SHARED_F32 ? IR_POINTER : IR_SHARED,
                            add == SPIRV_ADD_F32 || add == SPIRV_ADD_SHARED_F32 ? IR_F32 : IR_F64);
}
