/* An i32 index may wrap, so a back end must extend it and multiply on every trip round a loop. But
 * take an index into a buffer that is used on every trip, and grows by a fixed step. Two values in
 * a row are both in bounds, so neither is negative, and the step cannot have wrapped between them.
 * Such an index becomes a pointer that moves. */
#include "ir/analysis/cfg.h"
#include "ir/build.h"
#include "ir/optimize.h"

enum { DEPTH_LIMIT = 5 };

/* A loop with one way in and one way round. */
typedef struct Stepping {
    IrFunction *function;
    IrLoops loops;
    uint32_t loop;
    IrBlockRef header, before, latch;
    IrBuilder builder; /* at the end of `before` */
} Stepping;

/* A value on the first trip, and what each trip adds. `start` is none if it is not of that form. */
typedef struct Progression {
    IrRef start, step;
} Progression;

static bool is_inside(const Stepping *stepping, IrRef ref)
{
    IrBlockRef block = ir_value(stepping->function, ref)->block;
    return block && ir_loop_contains(&stepping->loops, stepping->loop, block);
}

static IrRef incoming(const Stepping *stepping, IrRef phi, IrBlockRef from)
{
    const IrFunction *function = stepping->function;
    return ir_operand(function, phi, ir_predecessor_position(function, stepping->header, from));
}

static Progression progression_of_phi(const Stepping *stepping, IrRef phi)
{
    const IrFunction *function = stepping->function;
    if (ir_value(function, phi)->block != stepping->header)
        return (Progression){0};
    IrRef next = incoming(stepping, phi, stepping->latch);
    for (uint32_t side = 0; ir_value(function, next)->op == IR_ADD && side < 2; side++) {
        IrRef step = ir_operand(function, next, 1 - side);
        if (ir_operand(function, next, side) == phi && !is_inside(stepping, step))
            return (Progression){incoming(stepping, phi, stepping->before), step};
    }
    return (Progression){0};
}

static Progression progression_of(Stepping *stepping, IrRef ref, int depth)
{
    IrFunction *function = stepping->function;
    IrRef zero = ir_constant(function, IR_I32, 0);
    IrOp op = ir_value(function, ref)->op;
    if (!is_inside(stepping, ref))
        return (Progression){ref, zero};
    if (op == IR_PHI)
        return progression_of_phi(stepping, ref);
    bool scales = op == IR_MUL || op == IR_SHL;
    if (depth == DEPTH_LIMIT || (!scales && op != IR_ADD && op != IR_SUB))
        return (Progression){0};

    Progression left = progression_of(stepping, ir_operand(function, ref, 0), depth + 1);
    Progression right = progression_of(stepping, ir_operand(function, ref, 1), depth + 1);
    if (op == IR_MUL && left.step == zero) {
        Progression factor = left;
        left = right;
        right = factor;
    }
    if (!left.start || !right.start || (scales && right.step != zero))
        return (Progression){0};
    IrRef start = ir_binary(&stepping->builder, op, left.start, right.start);
    return (Progression){
        start, ir_binary(&stepping->builder, op, left.step, scales ? right.start : right.step)};
}

static IrRef add_pointer(Stepping *stepping, IrRef buffer, Progression index, int64_t stride_bytes)
{
    IrFunction *function = stepping->function;
    IrRef start = ir_element(&stepping->builder, buffer, index.start, stride_bytes);
    IrRef step_bytes = ir_binary(&stepping->builder, IR_MUL,
                                 ir_resize(&stepping->builder, index.step, IR_I64, true),
                                 ir_constant(function, IR_I64, stride_bytes));
    IrRef pointer = ir_phi(function, stepping->header, IR_POINTER);
    IrBuilder builder = ir_builder_before(function, ir_block(function, stepping->latch)->last);
    IrRef next = ir_element(&builder, pointer, step_bytes, 1);
    IrRef *operands = ir_value(function, pointer)->operands;
    operands[ir_predecessor_position(function, stepping->header, stepping->before)] = start;
    operands[ir_predecessor_position(function, stepping->header, stepping->latch)] = next;
    return pointer;
}

/* Gives the access an address of its own: other users of the old one may not run on every trip. */
static bool step_access(Stepping *stepping, IrRef access)
{
    IrFunction *function = stepping->function;
    IrRef element = ir_operand(function, access, 0);
    int64_t offset_bytes = 0;
    for (; ir_value(function, element)->op == IR_OFFSET; element = ir_operand(function, element, 0))
        offset_bytes += ir_value(function, element)->immediate;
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
    Progression index = progression_of(stepping, narrow, 0);
    if (!index.start || index.step == ir_constant(function, IR_I32, 0))
        return false;
    IrRef pointer = add_pointer(stepping, buffer, index, stride_bytes);
    IrBuilder builder = ir_builder_before(function, access);
    IrRef address = ir_offset(&builder, pointer, offset_bytes);
    ir_value(function, access)->operands[0] = address;
    return true;
}

static bool enter_loop(Stepping *stepping, uint32_t loop)
{
    IrFunction *function = stepping->function;
    stepping->loop = loop;
    stepping->header = stepping->loops.loops[loop].header;
    IrBlockList entries = ir_block(function, stepping->header)->predecessors;
    if (entries.count != 2)
        return false;
    bool latch_is_first = ir_loop_contains(&stepping->loops, loop, entries.items[0]);
    stepping->before = entries.items[latch_is_first];
    stepping->latch = entries.items[!latch_is_first];
    stepping->builder = ir_builder_before(function, ir_block(function, stepping->before)->last);
    return true;
}

bool ir_reduce_strength(IrFunction *function)
{
    Arena *scratch = &function->module->scratch;
    IrCfg cfg = ir_cfg(function, scratch);
    Stepping stepping = {function, ir_loops(function, &cfg, scratch)};
    bool progress = false;
    for (uint32_t position = 0; !stepping.loops.irreducible && position < cfg.count; position++) {
        IrBlockRef block = cfg.order[position];
        uint32_t loop = stepping.loops.innermost[block];
        if (!loop || !enter_loop(&stepping, loop) || !ir_dominates(&cfg, block, stepping.latch))
            continue;
        IR_EACH_VALUE (function, block, ref) {
            IrOp op = ir_value(function, ref)->op;
            progress |= (op == IR_LOAD || op == IR_STORE) && step_access(&stepping, ref);
        }
    }
    arena_release(scratch);
    return progress;
}
