/* Work-groups: their memory, their barrier and their sub-groups; and the fence. */
#include "ir/group/group.h"
#include "codegen/spirv/emitter.h"

static uint32_t shared_memory(SpirvEmitter *emitter)
{
    SpirvWriter *writer = emitter->writer;
    uint32_t words = ir_group_geometry(emitter->module).shared_bytes / sizeof(int64_t);
    uint32_t array =
        spirv_global(writer, SpvOpTypeArray, 0,
                     SPIRV_LIST(spirv_type(writer, IR_I64), spirv_constant(writer, IR_I32, words)));
    uint32_t type = spirv_pointer_type(writer, IR_SHARED, array);
    uint32_t last_id = writer->last_id;
    uint32_t variable =
        spirv_global(writer, SpvOpVariable, type, SPIRV_LIST(SpvStorageClassWorkgroup));
    if (variable > last_id)
        SPIRV_DECORATE(writer, variable, SpvDecorationAlignment, IR_GROUP_ALIGNMENT);
    return SPIRV_VALUE(writer, SpvOpBitcast, spirv_type(writer, IR_SHARED), variable);
}

static uint32_t full_ordering(SpirvWriter *writer)
{
    return spirv_constant(writer, IR_I32,
                          SpvMemorySemanticsSequentiallyConsistentMask |
                              SpvMemorySemanticsWorkgroupMemoryMask |
                              SpvMemorySemanticsCrossWorkgroupMemoryMask);
}

static uint32_t sub_group_scope(SpirvEmitter *emitter)
{
    emitter->uses_sub_groups = true;
    spirv_require(emitter->writer, SpvCapabilitySubgroupDispatch);
    return spirv_constant(emitter->writer, IR_I32, SpvScopeSubgroup);
}

/* Always a work-group barrier: ir_group_lower leaves no barrier of a warp. */
static void barrier(SpirvWriter *writer)
{
    uint32_t scope = spirv_constant(writer, IR_I32, SpvScopeWorkgroup);
    SPIRV_DO(writer, SpvOpControlBarrier, scope, scope, full_ordering(writer));
}

static uint32_t shuffle(SpirvEmitter *emitter, IrRef ref)
{
    SpirvWriter *writer = emitter->writer;
    spirv_require(writer, SpvCapabilityGroupNonUniformShuffle);
    uint32_t scope = sub_group_scope(emitter);
    uint32_t value = spirv_operand(emitter, ref, 0);
    uint32_t lane = spirv_operand(emitter, ref, 1);
    return SPIRV_VALUE(writer, SpvOpGroupNonUniformShuffle, spirv_type(writer, IR_I32), scope,
                       value, lane);
}

static uint32_t ballot(SpirvEmitter *emitter, IrRef ref)
{
    SpirvWriter *writer = emitter->writer;
    spirv_require(writer, SpvCapabilityGroupNonUniformBallot);
    uint32_t scope = sub_group_scope(emitter);
    uint32_t word = spirv_type(writer, IR_I32);
    uint32_t words = spirv_global(writer, SpvOpTypeVector, 0, SPIRV_LIST(word, 4));
    uint32_t votes = SPIRV_VALUE(writer, SpvOpGroupNonUniformBallot, words, scope,
                                 spirv_operand(emitter, ref, 0));
    return SPIRV_VALUE(writer, SpvOpCompositeExtract, word, votes, 0);
}

static void fence(SpirvWriter *writer)
{
    uint32_t scope = spirv_constant(writer, IR_I32, SpvScopeDevice);
    SPIRV_DO(writer, SpvOpMemoryBarrier, scope, full_ordering(writer));
}

uint32_t spirv_group(SpirvEmitter *emitter, IrRef ref)
{
    const IrValue *value = ir_value(emitter->function, ref);
    switch (value->op) {
    case IR_GROUP:
        return shared_memory(emitter);
    case IR_SHUFFLE:
        return shuffle(emitter, ref);
    case IR_BALLOT:
        return ballot(emitter, ref);
    case IR_BARRIER:
        barrier(emitter->writer);
        return 0;
    case IR_FENCE:
        fence(emitter->writer);
        return 0;
    default:
        return 0;
    }
}
