/* Strength reduction of addresses. An i32 index may wrap, so a back end must extend it and multiply
 * in every iteration of a loop. But take an index into a buffer that is used in every iteration,
 * and grows by a fixed step. Two values in a row are both in bounds, so neither is negative, and
 * the step cannot have wrapped between them. Such an index becomes a pointer that moves. */
#include "ir/analysis/trip_count.h"
#include "ir/optimize.h"

enum { ANCHOR_LIMIT = 32 };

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

/* An element whose pointer moves already. */
typedef struct Anchor {
    uint32_t loop;
    IrRef element, pointer;
} Anchor;

typedef struct Reduction {
    IrFunction *function;
    IrNest nest;
    LIST(Anchor) anchors;
} Reduction;

/* Two indices in bounds that differ by a constant have not wrapped either, so they share a pointer.
 * LLVM can then load a struct's fields together. None if the index has no fixed step. */
static IrRef find_pointer(Reduction *job, uint32_t loop, IrRef element, int64_t *offset_bytes)
{
    IrFunction *function = job->function;
    IrForm index = ir_form_of(&job->nest, ir_operand(function, element, 1));
    int64_t stride_bytes = ir_value(function, element)->immediate;
    uint32_t count = job->anchors.count;
    for (uint32_t at = count > ANCHOR_LIMIT ? count - ANCHOR_LIMIT : 0; at < count; at++) {
        Anchor anchor = job->anchors.items[at];
        IrForm other = ir_form_of(&job->nest, ir_operand(function, anchor.element, 1));
        if (anchor.loop != loop || ir_value(function, anchor.element)->immediate != stride_bytes ||
            ir_operand(function, anchor.element, 0) != ir_operand(function, element, 0) ||
            !ir_forms_differ_by_constant(index, other))
            continue;
        uint64_t distance = (uint64_t)ir_form_constant_term(index) - ir_form_constant_term(other);
        *offset_bytes += ir_signed_bits(distance, 32) * stride_bytes;
        return anchor.pointer;
    }
    IrRef pointer = add_pointer(function, &job->nest, loop, element);
    if (pointer && function->lanes)
        LIST_PUSH(job->nest.arena, job->anchors, (Anchor){loop, element, pointer});
    return pointer;
}

/* Gives the access an address of its own: other users of the old one may not run every time. */
static bool step_access(Reduction *job, uint32_t loop, IrRef access)
{
    IrFunction *function = job->function;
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
    IrRef pointer = find_pointer(job, loop, element, &offset_bytes);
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
    Reduction job = {function, nest};
    bool progress = false;
    for (uint32_t position = 0; !nest.loops.irreducible && position < nest.cfg.count; position++) {
        IrBlockRef block = nest.cfg.order[position];
        uint32_t number = nest.loops.innermost[block];
        const IrLoop *loop = &nest.loops.loops[number];
        if (!loop->preheader || !loop->latch || !ir_dominates(&nest.cfg, block, loop->latch) ||
            (function->lanes == 1 && !ir_has_one_exit(&nest, number))) /* see simd/search.h */
            continue;
        IR_EACH_VALUE (function, block, ref)
            progress |= always_accesses(function, ref) && step_access(&job, number, ref);
    }
    arena_release(scratch);
    return progress;
}
