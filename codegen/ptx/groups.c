/* Groups as CUDA's blocks. */
#include "codegen/ptx/ptx.h"
#include "ir/group/group.h"

enum { ALL_LANES = -1, LAST_LANE = 31 };

uint32_t codegen_ptx_dynamic_shared_bytes(const IrModule *module)
{
    uint32_t size_bytes = ir_group_geometry(module).shared_bytes;
    return size_bytes > CODEGEN_STATIC_SHARED_BYTES ? size_bytes : 0;
}

static LLVMValueRef declare_dynamic_memory(Lowering *lowering, const char *name)
{
    LLVMValueRef memory = LLVMAddGlobalInAddressSpace(
        lowering->module, LLVMArrayType2(lower_type(lowering, IR_I8), 0), name, PTX_SHARED_SPACE);
    LLVMSetAlignment(memory, IR_GROUP_ALIGNMENT);
    return memory;
}

static LLVMValueRef shared_memory(Lowering *lowering)
{
    static const char name[] = "cilgpu_shared";
    LLVMValueRef memory = LLVMGetNamedGlobal(lowering->module, name);
    if (memory)
        return memory;
    if (codegen_ptx_dynamic_shared_bytes(lowering->source))
        return declare_dynamic_memory(lowering, name);
    LLVMTypeRef type = LLVMArrayType2(lower_type(lowering, IR_I8),
                                      ir_group_geometry(lowering->source).shared_bytes);
    return ptx_add_shared(lowering, name, type, IR_GROUP_ALIGNMENT);
}

LLVMValueRef ptx_wait_for_block(Lowering *lowering)
{
    LLVMValueRef barrier = lower_integer(lowering, IR_I32, 0);
    return lower_intrinsic(lowering, "llvm.nvvm.barrier.cta.sync.aligned.all", NULL, 0, &barrier,
                           1);
}

LLVMValueRef ptx_add_shared(Lowering *lowering, const char *name, LLVMTypeRef type,
                            unsigned alignment)
{
    LLVMValueRef memory =
        LLVMAddGlobalInAddressSpace(lowering->module, type, name, PTX_SHARED_SPACE);
    LLVMSetLinkage(memory, LLVMInternalLinkage);
    LLVMSetInitializer(memory, LLVMGetUndef(type));
    LLVMSetAlignment(memory, alignment);
    return memory;
}

/* From sm_70, a lane that has ended, or that a short warp never had, is not waited for. Before that
 * it must not be named, and the kernel was lowered so that no lane ends before a warp operation. */
static LLVMValueRef member_mask(Lowering *lowering)
{
    LLVMValueRef all = lower_integer(lowering, IR_I32, ALL_LANES);
    uint32_t items = ir_group_geometry(lowering->source).size, rest = items % (LAST_LANE + 1);
    if (lowering->options->sm >= CODEGEN_INDEPENDENT_LANES_SM || !rest)
        return all;
    LLVMValueRef is_whole =
        LLVMBuildICmp(lowering->builder, LLVMIntULT, ptx_register(lowering, "tid"),
                      lower_integer(lowering, IR_I32, items - rest), "");
    return LLVMBuildSelect(lowering->builder, is_whole, all,
                           lower_integer(lowering, IR_I32, (1U << rest) - 1), "");
}

LLVMValueRef ptx_group(Lowering *lowering, IrRef ref)
{
    const IrValue *value = ir_value(lowering->frame.source, ref);
    LLVMValueRef arguments[4] = {0};
    if (value->op == IR_SHUFFLE || value->op == IR_BALLOT ||
        (value->op == IR_BARRIER && value->immediate == IR_BARRIER_WARP))
        arguments[0] = member_mask(lowering);
    switch (value->op) {
    case IR_GROUP:
        return shared_memory(lowering);
    case IR_BARRIER:
        if (value->immediate == IR_BARRIER_WARP)
            return lower_intrinsic(lowering, "llvm.nvvm.bar.warp.sync", NULL, 0, arguments, 1);
        return ptx_wait_for_block(lowering);
    case IR_SHUFFLE:
        arguments[1] = lower_operand(lowering, ref, 0);
        arguments[2] = lower_operand(lowering, ref, 1);
        arguments[3] = lower_integer(lowering, IR_I32, LAST_LANE);
        return lower_intrinsic(lowering, "llvm.nvvm.shfl.sync.idx.i32", NULL, 0, arguments, 4);
    case IR_BALLOT:
        arguments[1] = lower_operand(lowering, ref, 0);
        return lower_intrinsic(lowering, "llvm.nvvm.vote.ballot.sync", NULL, 0, arguments, 2);
    default:
        lower_attribute(lowering, lowering->frame.function, LLVMAttributeFunctionIndex,
                        "convergent", 0);
        return NULL;
    }
}

/* With the size of its blocks stated, the driver gives a thread no more registers than the whole
 * block can have. The sum is built so that LLVM folds the kernel's division by that size away. */
LLVMValueRef ptx_begin_item(Lowering *lowering, LLVMValueRef first)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef entry = lowering->frame.function;
    uint32_t items = ir_group_geometry(lowering->source).size;
    lower_text_attribute(lowering, entry, "nvvm.reqntid",
                         arena_format(lowering->arena, "%u", items));
    lower_attribute(lowering, entry, LLVMAttributeFunctionIndex, "convergent", 0);

    LLVMValueRef size = lower_integer(lowering, IR_I32, items);
    LLVMValueRef item = ptx_register(lowering, "tid");
    LLVMValueRef is_inside = LLVMBuildICmp(builder, LLVMIntULT, item, size, "");
    lower_intrinsic(lowering, "llvm.assume", NULL, 0, &is_inside, 1);
    LLVMValueRef skipped =
        LLVMBuildUDiv(builder, LLVMBuildTrunc(builder, first, LLVMTypeOf(size), ""), size, "");
    LLVMValueRef group = LLVMBuildAdd(builder, skipped, ptx_register(lowering, "ctaid"), "");
    return LLVMBuildNUWAdd(builder, LLVMBuildNUWMul(builder, group, size, ""), item, "");
}
