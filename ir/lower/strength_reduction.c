/* Strength reduction of addresses. An i32 index may wrap, so a back end must extend it and multiply
 * in every iteration of a loop. But take an index into a buffer that is used in every iteration,
 * and grows by a fixed step. Two values in a row are both in bounds, so neither is negative, and
 * the step cannot have wrapped between them. Such an index becomes a pointer that moves. */
#include "ir/analysis/affine.h"
#include "ir/optimize.h"

/* None if the index has no fixed step. */
static IrRef add_pointer(IrFunction *function, const IrNest *nest, uint32_t number, IrRef element)
{
    const IrLoop *loop = &nest->loops.loops[number];
    int64_t stride_bytes = ir_value(function, element)->immediate;
    IrRecurrence index =
        ir_recurrence(nest, ir_form_of(nest, ir_operand(function, element, 1)), number);
    IrBuilder builder = ir_builder_at_end(function, loop->preheader);
    IrRef step = index.step.count ? ir_build_form(nest, &builder, index.step, IR_I32) : IR_NONE;
    IrRef first = step ? ir_build_form(nest, &builder, index.start, IR_I32) : IR_NONE;
    if (!first)
        return IR_NONE;
    IrRef start = ir_element(&builder, ir_operand(function, element, 0), first, stride_bytes);
    IrRef step_bytes =
        ir_with_constant(&builder, IR_MUL, ir_resize(&builder, step, IR_I64, true), stride_bytes);
    IrRef pointer = ir_phi(function, loop->header, IR_POINTER);
    builder = ir_builder_at_end(function, loop->latch);
    IrRef next = ir_element(&builder, pointer, step_bytes, 1);
    IrRef *operands = ir_value(function, pointer)->operands;
    operands[ir_predecessor_position(function, loop->header, loop->preheader)] = start;
    operands[ir_predecessor_position(function, loop->header, loop->latch)] = next;
    return pointer;
}

/* Gives the access an address of its own: other users of the old one may not run every time. */
static bool step_access(IrFunction *function, const IrNest *nest, uint32_t loop, IrRef access)
{
    int64_t offset_bytes = 0;
    IrRef element = ir_strip_offsets(function, ir_operand(function, access, 0), &offset_bytes);
    if (ir_value(function, element)->op != IR_ELEMENT)
        return false;
    int64_t stride_bytes = ir_value(function, element)->immediate;
    IrRef buffer = ir_operand(function, element, 0), narrow = ir_operand(function, element, 1);
    const IrValue *base = ir_value(function, buffer);
    if (base->op != IR_PARAMETER ||
        function->module->parameters.items[base->immediate].kind != IR_PARAMETER_BUFFER ||
        stride_bytes <= 0 || offset_bytes >= stride_bytes || ir_type_of(function, narrow) != IR_I32)
        return false;

    /* LLVM manages a bare counter, and keeps what it knows of the alignment. */
    if (ir_value(function, narrow)->op == IR_PHI)
        return false;
    IrRef pointer = add_pointer(function, nest, loop, element);
    if (!pointer)
        return false;
    IrBuilder builder = ir_builder_before(function, access);
    IrRef address = ir_offset(&builder, pointer, offset_bytes);
    ir_value(function, access)->operands[0] = address;
    return true;
}

static bool always_accesses(const IrFunction *function, IrRef ref)
{
    IrOp op = ir_value(function, ref)->op;
    int64_t mask = 0;
    if (op == IR_LOAD_LANES || op == IR_STORE_LANES)
        return ir_is_constant(function, ir_operand(function, ref, 1), &mask) && mask;
    return op == IR_LOAD || op == IR_STORE;
}

bool ir_reduce_strength(IrFunction *function)
{
    Arena *scratch = &function->module->scratch;
    IrNest nest = ir_nest(function, NULL, scratch);
    bool progress = false;
    for (uint32_t position = 0; !nest.loops.irreducible && position < nest.cfg.count; position++) {
        IrBlockRef block = nest.cfg.order[position];
        uint32_t number = nest.loops.innermost[block];
        const IrLoop *loop = &nest.loops.loops[number];
        if (!loop->preheader || !loop->latch || !ir_dominates(&nest.cfg, block, loop->latch))
            continue;
        IR_EACH_VALUE (function, block, ref)
            progress |= always_accesses(function, ref) && step_access(function, &nest, number, ref);
    }
    arena_release(scratch);
    return progress;
}
