/* Which iterations each thread runs. The work is cut into shares: first the groups, each of `width`
 * iterations from a multiple of that width, then one share for each iteration before or after them.
 * A thread takes the share with its number or, if the kernel has private copies or frames, every
 * share that is a whole number of grids further on. A block then merges its copies only once, and a
 * frame serves many iterations. */
#include "codegen/llvm/compile.h"
#include "codegen/ptx/ptx.h"
#include "ir/group/group.h"

#include <stdlib.h>
#include <string.h>

/* Comments in the PTX, so that a cached image still says how to launch it. */
#define WIDTH_NOTE "\n// Iterations for each thread: "
#define STRIDE_NOTE "\n// Threads stride over the loop."

enum { ENTRY_FIRST, ENTRY_COUNT, ENTRY_FAULT_RECORD, ENTRY_FIRST_PARAMETER };

typedef struct Entry {
    Lowering *lowering;
    uint32_t width;
    LLVMValueRef *arguments; /* of the kernel function */
    LLVMValueRef first;      /* of the index type; the others are i32 */
    LLVMValueRef head;       /* iterations before the first group */
    LLVMValueRef groups, shares;
} Entry;

CodegenGrid codegen_ptx_grid(const CodegenImage *ptx)
{
    const char *text = (const char *)ptx->bytes, *note = strstr(text, WIDTH_NOTE);
    return (CodegenGrid){.width = note ? strtoul(note + strlen(WIDTH_NOTE), NULL, 10) : 1,
                         .strides = strstr(text, STRIDE_NOTE) != NULL};
}

uint64_t codegen_grid_threads(CodegenGrid grid, int64_t first, uint64_t count)
{
    uint64_t head = -(uint64_t)first & (grid.width - 1);
    return count <= head ? count : count - (count - head) / grid.width * (grid.width - 1);
}

LLVMValueRef ptx_register(Lowering *lowering, const char *name)
{
    const char *intrinsic = arena_format(lowering->arena, "llvm.nvvm.read.ptx.sreg.%s.x", name);
    return lower_intrinsic(lowering, intrinsic, NULL, 0, NULL, 0);
}

LLVMValueRef ptx_begin_inlined(Lowering *lowering, const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMAddFunction(lowering->module, name, type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    lower_attribute(lowering, function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    lowering->frame = (LowerFrame){.function = function};
    LLVMPositionBuilderAtEnd(lowering->builder, lower_add_block(lowering));
    return function;
}

PtxLoop ptx_begin_loop(Lowering *lowering, LLVMValueRef start, LLVMValueRef end)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
    PtxLoop loop = {.header = lower_add_block(lowering), .exit = lower_add_block(lowering)};
    LLVMBuildBr(builder, loop.header);
    LLVMPositionBuilderAtEnd(builder, loop.header);
    loop.counter = LLVMBuildPhi(builder, LLVMTypeOf(start), "");
    LLVMAddIncoming(loop.counter, &start, &before, 1);
    lower_expect(lowering, LLVMBuildICmp(builder, LLVMIntULT, loop.counter, end, ""), loop.exit);
    return loop;
}

void ptx_end_loop(Lowering *lowering, PtxLoop loop, LLVMValueRef stride)
{
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(lowering->builder);
    LLVMValueRef next = LLVMBuildAdd(lowering->builder, loop.counter, stride, "");
    LLVMAddIncoming(loop.counter, &next, &latch, 1);
    LLVMBuildBr(lowering->builder, loop.header);
    LLVMPositionBuilderAtEnd(lowering->builder, loop.exit);
}

/* The driver copies only the low bytes. An i32 cut from an i64 would make slower addresses. */
static LLVMTypeRef word_type(const Lowering *lowering, uint32_t index)
{
    const IrParameter *parameter = &lowering->source->parameters.items[index];
    bool is_narrow = parameter->kind == IR_PARAMETER_SCALAR && ir_width(parameter->type) <= 32;
    return is_narrow ? lower_type(lowering, IR_I32) : lower_word_type(lowering, index);
}

static LLVMValueRef declare(Lowering *lowering)
{
    uint32_t count = lowering->source->parameters.count;
    LLVMTypeRef *types = ARENA_NEW(lowering->arena, LLVMTypeRef, ENTRY_FIRST_PARAMETER + count);
    types[ENTRY_FIRST] = types[ENTRY_COUNT] = lower_type(lowering, IR_I64);
    types[ENTRY_FAULT_RECORD] = lower_type(lowering, IR_POINTER);
    for (uint32_t index = 0; index < count; index++)
        types[ENTRY_FIRST_PARAMETER + index] = word_type(lowering, index);

    LLVMValueRef function = codegen_begin_entry(lowering, types, ENTRY_FIRST_PARAMETER + count);
    LLVMSetFunctionCallConv(function, LLVMPTXKernelCallConv);
    bool shares_writes = codegen_shares_writes(lowering->source);
    for (uint32_t index = 0; index < count; index++) {
        if (lowering->source->parameters.items[index].kind != IR_PARAMETER_BUFFER)
            continue;
        unsigned position = 1 + ENTRY_FIRST_PARAMETER + index;
        if (lowering->options->aligned)
            lower_attribute(lowering, function, position, "align", CODEGEN_ALIGNMENT);
        /* `noalias` holds across all a thread's iterations, so a written buffer gets it only if
         * iterations share no writes. */
        if (lowering->options->distinct &&
            (lowering->provenance.uses[index] == IR_USE_LOAD || !shares_writes))
            lower_attribute(lowering, function, position, "noalias", 0);
    }
    return function;
}

static LLVMValueRef thread_number(Lowering *lowering)
{
    LLVMValueRef block = ptx_register(lowering, "ctaid");
    LLVMValueRef start = LLVMBuildMul(lowering->builder, block, ptx_register(lowering, "ntid"), "");
    return LLVMBuildAdd(lowering->builder, start, ptx_register(lowering, "tid"), "");
}

static LLVMValueRef *read_arguments(Lowering *lowering, LLVMValueRef function)
{
    uint32_t count = lowering->source->parameters.count;
    LLVMValueRef *arguments =
        ARENA_NEW(lowering->arena, LLVMValueRef, LOWER_FIRST_PARAMETER + count);
    arguments[LOWER_FAULT_RECORD] = LLVMGetParam(function, ENTRY_FAULT_RECORD);
    for (uint32_t index = 0; index < count; index++)
        arguments[LOWER_FIRST_PARAMETER + index] =
            lower_parameter(lowering, index, LLVMGetParam(function, ENTRY_FIRST_PARAMETER + index));
    LLVMValueRef *last = &arguments[LOWER_FIRST_PARAMETER + count - 1];
    if (lowering->target->private_memory)
        *last = ptx_find_frame(lowering, *last, thread_number(lowering));
    return arguments;
}

/* Cuts the work into shares, in the same way as codegen_grid_threads. */
static void cut_shares(Entry *entry, LLVMValueRef function)
{
    Lowering *lowering = entry->lowering;
    LLVMBuilderRef builder = lowering->builder;
    LLVMTypeRef narrow = lower_type(lowering, IR_I32);
    entry->first = LLVMBuildTrunc(builder, LLVMGetParam(function, ENTRY_FIRST),
                                  lower_type(lowering, lowering->source->index_type), "");
    LLVMValueRef count = LLVMBuildTrunc(builder, LLVMGetParam(function, ENTRY_COUNT), narrow, "");
    LLVMValueRef negated =
        LLVMBuildNeg(builder, LLVMBuildTrunc(builder, entry->first, narrow, ""), "");
    entry->head = lower_with(entry->lowering, LLVMAnd, negated, entry->width - 1);
    LLVMValueRef rest =
        lower_simple_intrinsic(lowering, "llvm.usub.sat", (LLVMValueRef[]){count, entry->head}, 2);
    entry->groups = lower_with(entry->lowering, LLVMUDiv, rest, entry->width);
    entry->shares = LLVMBuildSub(
        builder, count, lower_with(entry->lowering, LLVMMul, entry->groups, entry->width - 1), "");
}

static LLVMValueRef iteration_after(const Entry *entry, LLVMValueRef start, LLVMValueRef skipped)
{
    LLVMBuilderRef builder = entry->lowering->builder;
    return LLVMBuildAdd(builder, start, LLVMBuildZExt(builder, skipped, LLVMTypeOf(start), ""), "");
}

static void run_iteration(const Entry *entry, LLVMValueRef iteration)
{
    entry->arguments[LOWER_ITERATION] = iteration;
    lower_call(entry->lowering, 0, entry->arguments);
}

/* Rounded with a mask, which shows LLVM that the accesses are aligned and adjacent. */
static void run_group(const Entry *entry, LLVMValueRef group)
{
    LLVMValueRef beyond = lower_with(entry->lowering, LLVMAdd, entry->first, entry->width - 1);
    LLVMValueRef start =
        iteration_after(entry, lower_with(entry->lowering, LLVMAnd, beyond, -(int64_t)entry->width),
                        lower_with(entry->lowering, LLVMMul, group, entry->width));
    for (uint32_t step = 0; step < entry->width; step++)
        run_iteration(entry, lower_with(entry->lowering, LLVMOr, start, step));
}

static void run_leftover(const Entry *entry, LLVMValueRef number)
{
    LLVMBuilderRef builder = entry->lowering->builder;
    LLVMValueRef grouped = lower_with(entry->lowering, LLVMMul, entry->groups, entry->width);
    LLVMValueRef skipped =
        LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULT, number, entry->head, ""),
                        number, LLVMBuildAdd(builder, number, grouped, ""), "");
    run_iteration(entry, iteration_after(entry, entry->first, skipped));
}

/* Nothing, if there is no such share. */
static void run_share(const Entry *entry, LLVMValueRef share)
{
    Lowering *lowering = entry->lowering;
    LLVMBuilderRef builder = lowering->builder;
    LLVMBasicBlockRef other = lower_add_block(lowering), done = lower_add_block(lowering);
    lower_expect(lowering, LLVMBuildICmp(builder, LLVMIntULT, share, entry->groups, ""), other);
    run_group(entry, share);
    LLVMBuildBr(builder, done);

    LLVMPositionBuilderAtEnd(builder, other);
    if (entry->width > 1) {
        lower_expect(lowering, LLVMBuildICmp(builder, LLVMIntULT, share, entry->shares, ""), done);
        run_leftover(entry, LLVMBuildSub(builder, share, entry->groups, ""));
    }
    LLVMBuildBr(builder, done);
    LLVMPositionBuilderAtEnd(builder, done);
}

static void run_in_strides(const Entry *entry, const PtxCopies *copies, LLVMValueRef thread)
{
    Lowering *lowering = entry->lowering;
    if (copies->all.count)
        ptx_clear_copies(lowering, copies);
    PtxLoop loop = ptx_begin_loop(lowering, thread, entry->shares);
    run_share(entry, loop.counter);
    LLVMValueRef blocks = ptx_register(lowering, "nctaid");
    ptx_end_loop(lowering, loop,
                 LLVMBuildMul(lowering->builder, blocks, ptx_register(lowering, "ntid"), ""));
    if (copies->all.count)
        ptx_merge_copies(lowering, copies, entry->arguments + LOWER_FIRST_PARAMETER);
}

static void build_grouped_entry(Lowering *lowering)
{
    LLVMValueRef function = declare(lowering);
    Entry entry = {lowering, 1, read_arguments(lowering, function)};
    run_iteration(&entry, ptx_begin_item(lowering, LLVMGetParam(function, ENTRY_FIRST)));
    LLVMBuildRetVoid(lowering->builder);
}

void ptx_build_entry(Lowering *lowering)
{
    if (ir_group_launch(lowering->source)) {
        build_grouped_entry(lowering);
        return;
    }
    LLVMBuilderRef builder = lowering->builder;
    PtxCopies copies = ptx_privatise_atomics(lowering);
    LLVMValueRef function = declare(lowering);
    Entry entry = {lowering, ptx_coarsening(lowering), read_arguments(lowering, function)};
    cut_shares(&entry, function);

    LLVMValueRef thread = thread_number(lowering);
    bool strides = copies.all.count || lowering->target->private_memory;
    if (strides)
        run_in_strides(&entry, &copies, thread);
    else
        run_share(&entry, thread);
    LLVMBuildRetVoid(builder);

    const char *notes =
        arena_format(lowering->arena, WIDTH_NOTE "%u%s", entry.width, strides ? STRIDE_NOTE : "");
    LLVMSetModuleInlineAsm2(lowering->module, notes, strlen(notes));
}
