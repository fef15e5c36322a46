#include "ir/lower/frames.h"

#include "ir/counted_loop.h"
#include "ir/support/sizes.h"

static bool is_private_slot(const IrValue *value)
{
    return value->op == IR_SLOT && value->type == IR_PRIVATE;
}

static uint64_t padded_bytes(const IrValue *slot)
{
    return size_round_up((uint64_t)slot->immediate, IR_CACHE_LINE_BYTES);
}

uint64_t ir_frame_bytes(const IrModule *module)
{
    if (ir_private_bytes(module) <= IR_STACK_LIMIT_BYTES)
        return 0;
    uint64_t size_bytes = 0;
    IR_EACH_FUNCTION (module, function)
        IR_EACH_VALUE (function, IR_ENTRY_BLOCK, ref)
            if (is_private_slot(ir_value(function, ref)))
                size_bytes += padded_bytes(ir_value(function, ref));
    return size_bytes;
}

static void retype_list(const IrTypeList *types)
{
    for (uint32_t position = 0; position < types->count; position++)
        if (types->items[position] == IR_PRIVATE)
            types->items[position] = IR_POINTER;
}

void ir_retype_private_pointers(IrFunction *function)
{
    retype_list(&function->arguments);
    retype_list(&function->results);
    for (IrRef ref = 1; ref < function->values.count; ref++) {
        IrValue value = *ir_value(function, ref);
        if (value.type == IR_PRIVATE && ir_op_has(value.op, IR_BLOCKLESS) && !value.replacement)
            ir_replace(function, ref,
                       ir_blockless(function, value.op, IR_POINTER, value.immediate));
        if (value.type == IR_PRIVATE)
            ir_value(function, ref)->type = IR_POINTER;
    }
}

/* `frame` comes before every slot. Gives the bytes that are placed afterwards. */
static uint64_t move_slots(IrFunction *function, IrRef frame, uint64_t placed_bytes)
{
    IrRefList slots = {0};
    IR_EACH_VALUE (function, IR_ENTRY_BLOCK, ref)
        if (is_private_slot(ir_value(function, ref)))
            LIST_PUSH(&function->module->scratch, slots, ref);
    IR_EACH_OP (function, IR_CLEAR, ref)
        if (is_private_slot(ir_value(function, ir_operand(function, ref, 0))))
            ir_clear_by_loop(function, ref);
    ir_retype_private_pointers(function);
    for (uint32_t k = 0; k < slots.count; k++) {
        IrBuilder builder = ir_builder_before(function, slots.items[k]);
        uint64_t size_bytes = padded_bytes(ir_value(function, slots.items[k]));
        ir_replace(function, slots.items[k], ir_offset(&builder, frame, (int64_t)placed_bytes));
        placed_bytes += size_bytes;
    }
    return placed_bytes;
}

void ir_use_thread_frame(IrModule *module)
{
    uint32_t frame = ir_add_parameter(module, IR_PARAMETER_BUFFER, IR_VOID, "frame");
    uint64_t placed_bytes = 0;
    IR_EACH_FUNCTION (module, function)
        placed_bytes = move_slots(function, ir_parameter(function, frame), placed_bytes);
}

static IrRef find_frame(IrFunction *kernel)
{
    IrModule *module = kernel->module;
    uint32_t frames = ir_add_parameter(module, IR_PARAMETER_BUFFER, IR_VOID, "frames");
    uint32_t mask = ir_add_parameter(module, IR_PARAMETER_SCALAR, IR_I64, "last frame");
    IrBuilder builder = ir_builder_before(kernel, ir_block(kernel, IR_ENTRY_BLOCK)->first);
    IrRef iteration = ir_resize(&builder, ir_blockless(kernel, IR_ITERATION, module->index_type, 0),
                                IR_I64, true);
    return ir_element(&builder, ir_parameter(kernel, frames),
                      ir_binary(&builder, IR_AND, iteration, ir_parameter(kernel, mask)),
                      (int64_t)ir_frame_bytes(module));
}

static IrRef take_frame(IrFunction *helper)
{
    LIST_PUSH(&helper->module->arena, helper->arguments, IR_POINTER);
    return ir_blockless(helper, IR_ARGUMENT, IR_POINTER, helper->arguments.count - 1);
}

static void pass_frame(IrFunction *function, IrRef frame)
{
    IR_EACH_OP (function, IR_CALL, ref) {
        IrValue *call = ir_value(function, ref);
        IrRef *operands = ARENA_NEW(&function->module->arena, IrRef, call->operand_count + 1);
        for (uint32_t position = 0; position < call->operand_count; position++)
            operands[position] = call->operands[position];
        operands[call->operand_count++] = frame;
        call->operands = operands;
    }
}

void ir_use_iteration_frames(IrModule *module)
{
    uint64_t placed_bytes = 0;
    for (uint32_t index = 0; index < module->functions.count; index++) {
        IrFunction *function = module->functions.items[index];
        IrRef frame = index ? take_frame(function) : find_frame(function);
        pass_frame(function, frame);
        placed_bytes = move_slots(function, frame, placed_bytes);
    }
}
