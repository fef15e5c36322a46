/* Work-groups: their memory and their barrier; and the fence. */
#include "ir/group/group.h"
#include "codegen/spirv/emitter.h"

static uint32_t shared_memory(SpirvEmitter *emitter)
{
    SpirvWriter *writer = emitter->writer;
    uint32_t words = ir_group_shape(emitter->module).shared_bytes / sizeof(int64_t);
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

static void barrier(SpirvWriter *writer)
{
    uint32_t scope = spirv_constant(writer, IR_I32, SpvScopeWorkgroup);
    SPIRV_DO(writer, SpvOpControlBarrier, scope, scope, full_ordering(writer));
}

static void fence(SpirvWriter *writer)
{
    uint32_t scope = spirv_constant(writer, IR_I32, SpvScopeDevice);
    SPIRV_DO(writer, SpvOpMemoryBarrier, scope, full_ordering(writer));
}

uint32_t spirv_group(SpirvEmitter *emitter, IrRef ref)
{
    IrOp op = ir_value(emitter->function, ref)->op;
    if (op == IR_BARRIER)
        barrier(emitter->writer);
    if (op == IR_FENCE)
        fence(emitter->writer);
    return op == IR_GROUP ? shared_memory(emitter) : 0;
}
