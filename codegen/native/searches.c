/* After an iteration of a search loop, vector code skips the next ones that would also find
 * nothing.
 *
 * The loop may stop long before its limit, and what lies beyond need not exist. So the vectors stay
 * in the pages that the iteration has just read. The last one overlaps elements that were tested
 * already. The scalar loop still crosses each page, and takes the exit. */
#include "codegen/native/native.h"

#include "ir/simd/facts.h"
#include "ir/simd/search.h"

/* A shorter search takes vectors of half the width, and so on, and at last stays scalar. */
enum { VECTOR_BYTES = 64, WIDTH_COUNT = 2 };

typedef struct Skip {
    Lowering *lowering;
    const IrNest *nest;
    uint32_t loop;
    IrSearch search;
    unsigned lanes;
} Skip;

static LLVMValueRef least(Lowering *lowering, LLVMValueRef left, LLVMValueRef right)
{
    return lower_simple_intrinsic(lowering, "llvm.umin", (LLVMValueRef[]){left, right}, 2);
}

/* `number` in the direction of the search. */
static LLVMValueRef directed(const Skip *skip, LLVMValueRef number)
{
    return skip->search.descends ? LLVMBuildNeg(skip->lowering->builder, number, "") : number;
}

/* An i64. The index gets to `from` no later than to `to`. */
static LLVMValueRef distance(const Skip *skip, LLVMValueRef from, LLVMValueRef to)
{
    LLVMBuilderRef builder = skip->lowering->builder;
    return LLVMBuildZExt(builder, directed(skip, LLVMBuildSub(builder, to, from, "")),
                         lower_type(skip->lowering, IR_I64), "");
}

static LLVMValueRef advance(const Skip *skip, LLVMValueRef index, LLVMValueRef steps)
{
    LLVMBuilderRef builder = skip->lowering->builder;
    steps = LLVMBuildTrunc(builder, steps, LLVMTypeOf(index), "");
    return LLVMBuildAdd(builder, index, directed(skip, steps), "");
}

/* Lowers `room` to the elements that follow in their pages. Sets the lanes. */
static LLVMValueRef room_in_pages(Skip *skip, LLVMValueRef room)
{
    Lowering *lowering = skip->lowering;
    for (uint32_t at = 0; at < skip->search.tests.count; at++) {
        IrRef ref = skip->search.tests.items[at];
        if (ir_value(lowering->frame.source, ref)->op != IR_LOAD)
            continue;
        uint32_t size_bytes = ir_type_info[ir_type_of(lowering->frame.source, ref)].size_bytes;
        bool descends = skip->search.descends;
        LLVMValueRef edge = LLVMBuildPtrToInt(
            lowering->builder,
            lower_offset(lowering, lower_operand(lowering, ref, 0), descends ? 0 : size_bytes - 1),
            LLVMTypeOf(room), "");
        LLVMValueRef rest_bytes = lower_with(
            lowering, LLVMAnd, descends ? edge : LLVMBuildNot(lowering->builder, edge, ""),
            SIMD_PAGE_BYTES - 1);
        room = least(lowering, room, lower_with(lowering, LLVMUDiv, rest_bytes, size_bytes));
        skip->lanes =
            skip->lanes > VECTOR_BYTES / size_bytes ? skip->lanes : VECTOR_BYTES / size_bytes;
    }
    return room;
}

/* A bit for each of a vector of iterations that would leave the loop, in the order of their
 * elements. The lowest of those is `ahead` of the present one's. */
static LLVMValueRef test_vector(const Skip *skip, LLVMValueRef ahead)
{
    Lowering *lowering = skip->lowering;
    LLVMBuilderRef builder = lowering->builder;
    const IrFunction *function = lowering->frame.source;
    LLVMValueRef leaves = LLVMConstNull(LLVMVectorType(lower_type(lowering, IR_BOOL), skip->lanes));
    for (uint32_t at = 0; at < skip->search.tests.count; at++) {
        IrRef ref = skip->search.tests.items[at];
        const IrValue *value = ir_value(function, ref);
        if (value->op == IR_LOAD) {
            LLVMTypeRef type = lower_type(lowering, value->type);
            LLVMValueRef first =
                LLVMBuildGEP2(builder, type, lower_operand(lowering, ref, 0), &ahead, 1, "");
            LLVMValueRef loaded =
                LLVMBuildLoad2(builder, LLVMVectorType(type, skip->lanes), first, "");
            lowering->frame.values[ref] = LLVMBuildFreeze(builder, lower_unaligned(loaded), "");
            continue;
        }
        if (value->op == IR_CHECK) {
            leaves = LLVMBuildOr(builder, leaves,
                                 LLVMBuildNot(builder, lower_operand(lowering, ref, 0), ""), "");
            continue;
        }
        LLVMValueRef operands[3] = {0};
        for (uint32_t position = 0; position < value->operand_count; position++)
            operands[position] =
                lower_splat(lowering, lower_operand(lowering, ref, position), skip->lanes);
        if (value->op != IR_BRANCH) {
            lowering->frame.values[ref] = lower_arithmetic(lowering, value, operands);
            continue;
        }
        bool stays = ir_loop_contains(&skip->nest->loops, skip->loop,
                                      ir_block(function, value->block)->successors[0]);
        leaves = LLVMBuildOr(builder, leaves,
                             stays ? LLVMBuildNot(builder, operands[0], "") : operands[0], "");
    }
    return lower_mask_bits(lowering, leaves);
}

/* Builds the count of the iterations that may be skipped, at most `room`. The code ends in a block
 * without a terminator. */
static LLVMValueRef count_skipped(const Skip *skip, LLVMValueRef room)
{
    Lowering *lowering = skip->lowering;
    LLVMBuilderRef builder = lowering->builder;
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder), repeat = lower_add_block(lowering),
                      after = lower_add_block(lowering);
    LLVMBuildBr(builder, repeat);
    LLVMPositionBuilderAtEnd(builder, repeat);
    LLVMValueRef reach = LLVMBuildPhi(builder, LLVMTypeOf(room), "");
    LLVMValueRef clean = lower_with(lowering, LLVMSub, least(lowering, reach, room), skip->lanes);
    LLVMValueRef lowest =
        lower_with(lowering, LLVMAdd, clean, skip->search.descends ? skip->lanes : 1);
    LLVMValueRef leaves = test_vector(skip, directed(skip, lowest));
    LLVMValueRef reaches[] = {lower_integer(lowering, IR_I64, skip->lanes),
                              lower_with(lowering, LLVMAdd, reach, skip->lanes)};
    lower_expect(lowering, LLVMBuildIsNull(builder, leaves, ""), after);
    LLVMAddIncoming(reach, reaches, (LLVMBasicBlockRef[]){before, LLVMGetInsertBlock(builder)}, 2);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, reach, room, ""), repeat, after);

    LLVMPositionBuilderAtEnd(builder, after);
    LLVMValueRef more = lower_simple_intrinsic(
        lowering, skip->search.descends ? "llvm.ctlz" : "llvm.cttz",
        (LLVMValueRef[]){leaves, lower_integer(lowering, IR_BOOL, false)}, 2);
    return LLVMBuildAdd(builder, clean, LLVMBuildZExt(builder, more, LLVMTypeOf(room), ""), "");
}

/* The new code goes before the latch, which is empty. */
static void add_skip(Skip *skip)
{
    Lowering *lowering = skip->lowering;
    LLVMBuilderRef builder = lowering->builder;
    const IrFunction *function = lowering->frame.source;
    LLVMValueRef index = lowering->frame.values[skip->search.index];
    LLVMValueRef start = LLVMGetIncomingValue(index, 0), next = LLVMGetIncomingValue(index, 1);
    LLVMBasicBlockRef latch = LLVMGetIncomingBlock(index, 1), entry = lower_add_block(lowering);
    LLVMValueRef branch = LLVMGetUser(LLVMGetFirstUse(LLVMBasicBlockAsValue(latch)));
    for (unsigned side = 0; side < LLVMGetNumSuccessors(branch); side++)
        if (LLVMGetSuccessor(branch, side) == latch)
            LLVMSetSuccessor(branch, side, entry);

    LLVMPositionBuilderAtEnd(builder, entry);
    IrRef test = ir_operand(
        function, ir_block(function, skip->nest->loops.loops[skip->loop].header)->last, 0);
    LLVMValueRef limit =
        lower_operand(lowering, test, ir_operand(function, test, 0) == skip->search.index);
    LLVMValueRef end =
        advance(skip, limit, lower_integer(lowering, IR_I64, skip->search.reaches_limit));
    LLVMValueRef room = room_in_pages(skip, distance(skip, next, end));
    LLVMValueRef span = LLVMBuildAdd(builder, distance(skip, start, next), room, "");

    LLVMValueRef nexts[WIDTH_COUNT + 1] = {[WIDTH_COUNT] = next};
    LLVMBasicBlockRef blocks[WIDTH_COUNT + 1];
    for (unsigned width = 0; width < WIDTH_COUNT; width++, skip->lanes /= 2) {
        LLVMBasicBlockRef fits = lower_add_block(lowering);
        blocks[WIDTH_COUNT] = lower_add_block(lowering);
        LLVMValueRef lanes = lower_integer(lowering, IR_I64, skip->lanes);
        LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, span, lanes, ""),
                        blocks[WIDTH_COUNT], fits);
        LLVMPositionBuilderAtEnd(builder, fits);
        nexts[width] = advance(skip, next, count_skipped(skip, room));
        blocks[width] = LLVMGetInsertBlock(builder);
        LLVMBuildBr(builder, latch);
        LLVMPositionBuilderAtEnd(builder, blocks[WIDTH_COUNT]);
    }
    LLVMBuildBr(builder, latch);

    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(latch));
    LLVMValueRef merged = LLVMBuildPhi(builder, LLVMTypeOf(next), "");
    LLVMAddIncoming(merged, nexts, blocks, WIDTH_COUNT + 1);
    LLVMSetOperand(index, 1, merged);
}

void codegen_skip_in_searches(Lowering *lowering)
{
    for (uint32_t index = 1; index < lowering->source->functions.count; index++) {
        const IrFunction *function = lowering->source->functions.items[index];
        if (function->lanes > 1)
            continue;
        IrNest nest = ir_nest(function, NULL, lowering->arena);
        for (uint32_t loop = 1; loop < nest.loops.count; loop++) {
            Skip skip = {lowering, &nest, loop, ir_find_search(&nest, loop)};
            if (!skip.search.tests.count)
                continue;
            lowering->frame =
                (LowerFrame){function, lowering->functions[index],
                             arena_copy(lowering->arena, lowering->values[index],
                                        function->values.count * sizeof(LLVMValueRef))};
            add_skip(&skip);
        }
    }
}
