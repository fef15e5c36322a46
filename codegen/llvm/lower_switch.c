/* The IR writes a switch as a chain of blocks that each compare one value with a constant. LLVM can
 * find the switch in that, but in time quadratic in the number of cases, as is its time for one
 * large switch. So a long chain becomes a binary search that ends in switches of a modest size. */
#include "codegen/llvm/lower.h"

#include <stdlib.h>

/* Shorter chains are left to LLVM, which may see something better in them. */
enum { SHORTEST_CHAIN = 64, LARGEST_SWITCH = 512 };

typedef struct Case {
    IrBlockRef block;
    IrRef test, subject;
    int64_t label;
} Case;

typedef LIST(Case) Chain;

/* Zero unless the block branches on a scalar integer's equality with a constant. */
static Case case_of(const LowerFrame *frame, IrBlockRef block)
{
    const IrFunction *function = frame->source;
    if (ir_block(function, block)->successor_count != 2)
        return (Case){0};
    IrRef test = ir_operand(function, ir_block(function, block)->last, 0);
    if (ir_value(function, test)->op != IR_EQ || frame->vectors[test])
        return (Case){0};
    const IrValue *label = ir_value(function, ir_operand(function, test, 1));
    if (label->op != IR_CONSTANT || !ir_is_integer(label->type))
        return (Case){0};
    return (Case){block, test, ir_operand(function, test, 0), label->immediate};
}

/* The case of the block on the false side, if that does nothing but test the same subject; else
 * zero. */
static Case next_case(const LowerFrame *frame, Case previous)
{
    const IrFunction *function = frame->source;
    IrBlockRef block = ir_block(function, previous.block)->successors[1];
    const IrBlock *links = ir_block(function, block);
    Case next = case_of(frame, block);
    bool continues = next.subject == previous.subject && links->predecessors.count == 1 &&
                     links->first == next.test &&
                     ir_value(function, next.test)->next == links->last;
    return continues ? next : (Case){0};
}

/* The chain of tests that starts at `head`, up to the first label that is repeated. */
static Chain find_chain(const Lowering *lowering, IrBlockRef head)
{
    const LowerFrame *frame = &lowering->frame;
    Case link = case_of(frame, head);
    Chain chain = {0};
    ArenaMap labels = {0};
    if (!link.block || !next_case(frame, link).block)
        return chain;
    for (; link.block; link = next_case(frame, link)) {
        if ((*arena_map_at(lowering->arena, &labels, &link.label, sizeof link.label))++)
            break;
        LIST_PUSH(lowering->arena, chain, link);
    }
    return chain;
}

static int compare_labels(const void *left, const void *right)
{
    int64_t first = ((const Case *)left)->label, second = ((const Case *)right)->label;
    return (first > second) - (first < second);
}

/* Ends the current block. The cases are sorted. */
static void search(Lowering *lowering, const Case *cases, uint32_t count, LLVMBasicBlockRef other)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef subject = lower_operand(lowering, cases->test, 0);
    if (count <= LARGEST_SWITCH) {
        LLVMValueRef choice = LLVMBuildSwitch(builder, subject, other, count);
        for (uint32_t index = 0; index < count; index++)
            LLVMAddCase(choice, lower_operand(lowering, cases[index].test, 1),
                        lowering->frame.ends[cases[index].block]);
        return;
    }
    uint32_t half = count / 2;
    LLVMBasicBlockRef below = lower_add_block(lowering), above = lower_add_block(lowering);
    LLVMValueRef middle = lower_operand(lowering, cases[half].test, 1);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntSLT, subject, middle, ""), below, above);
    LLVMPositionBuilderAtEnd(builder, below);
    search(lowering, cases, half, other);
    LLVMPositionBuilderAtEnd(builder, above);
    search(lowering, cases + half, count - half, other);
}

/* Makes `way` the predecessor of the block's case, so that phis still tell the cases apart. */
static void lead_to_case(Lowering *lowering, IrBlockRef block, LLVMBasicBlockRef way)
{
    const LowerFrame *frame = &lowering->frame;
    frame->ends[block] = way;
    LLVMPositionBuilderAtEnd(lowering->builder, way);
    LLVMBuildBr(lowering->builder, frame->starts[ir_block(frame->source, block)->successors[0]]);
}

bool lower_switch(Lowering *lowering, IrBlockRef head)
{
    const LowerFrame *frame = &lowering->frame;
    LLVMBuilderRef builder = lowering->builder;
    Chain chain = find_chain(lowering, head);
    if (chain.count < SHORTEST_CHAIN)
        return false;

    /* The last link is the default, and is lowered as any other block. */
    LLVMBasicBlockRef other = frame->starts[chain.items[--chain.count].block];
    LLVMBasicBlockRef start = LLVMGetInsertBlock(builder);
    lead_to_case(lowering, head, lower_add_block(lowering));
    for (const Case *link = chain.items + 1; link < chain.items + chain.count; link++) {
        lead_to_case(lowering, link->block, frame->starts[link->block]);
        LLVMPositionBuilderAtEnd(builder, start); /* the test may have other uses */
        frame->values[link->test] =
            LLVMBuildICmp(builder, LLVMIntEQ, lower_operand(lowering, link->test, 0),
                          lower_operand(lowering, link->test, 1), "");
    }
    qsort(chain.items, chain.count, sizeof *chain.items, compare_labels);
    search(lowering, chain.items, chain.count, other);
    return true;
}
