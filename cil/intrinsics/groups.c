/* The intrinsics of the shim's Item class, on which Grid, Group and Warp are built. */
#include "cil/import/import.h"
#include "cil/import/throws/faults.h"
#include "cil/intrinsics/intrinsics.h"
#include "ir/group/group.h"

enum { LAUNCH_OPERANDS = 2 * IR_GROUP_AXES, WORD_BITS = 32 };

static bool begin(Compiler *compiler, IntrinsicCall *call)
{
    IrRef extents[LAUNCH_OPERANDS];
    for (uint32_t k = 0; k < LAUNCH_OPERANDS; k++)
        extents[k] = cil_argument(compiler, call, k);
    compiler->launch =
        ir_insert(&compiler->builder, IR_LAUNCH, IR_VOID, 0, LAUNCH_OPERANDS, extents);
    return true;
}

static void require_launch(Compiler *compiler)
{
    if (!compiler->launch)
        cil_refuse(compiler, DIAG_GROUP, "use Grid, Group or Warp in a loop that has no groups");
    if (compiler->outline)
        cil_refuse(compiler, DIAG_RECURSION, "use Grid, Group or Warp in a recursive method");
}

/* The call's first argument, which the shim always passes as a constant. */
static uint32_t selector(Compiler *compiler, const IntrinsicCall *call)
{
    require_launch(compiler);
    return (uint32_t)ir_value(compiler->builder.function, cil_argument(compiler, call, 0))
        ->immediate;
}

static bool extent(Compiler *compiler, IntrinsicCall *call)
{
    uint32_t position = selector(compiler, call);
    return cil_return(compiler, call,
                      ir_operand(compiler->builder.function, compiler->launch, position));
}

static bool value(Compiler *compiler, IntrinsicCall *call)
{
    uint32_t which = selector(compiler, call);
    return cil_return(compiler, call,
                      ir_insert(&compiler->builder, IR_GROUP, IR_I32, which, 0, NULL));
}

static bool barrier(Compiler *compiler, IntrinsicCall *call)
{
    require_launch(compiler);
    ir_insert(&compiler->builder, IR_BARRIER, IR_VOID, call->detail, 0, NULL);
    return true;
}

static Type *shared_type(Compiler *compiler, const IntrinsicCall *call)
{
    require_launch(compiler);
    Type *type = cil_method_argument(compiler, call->method, 0);
    const Layout *layout = cil_layout(compiler, type);
    if (layout->has_objects || layout->has_pointers)
        cil_refuse(compiler, DIAG_REFERENCE, "pass %s between items, since it holds a reference",
                   type->info.name);
    return type;
}

static bool shared_array(Compiler *compiler, IntrinsicCall *call)
{
    IrBuilder *builder = &compiler->builder;
    IrRef stride = cil_int32(compiler, cil_stride(shared_type(compiler, call)));
    IrRef length = cil_argument(compiler, call, 0);
    cil_check(compiler, ir_binary(builder, IR_SLE, cil_int32(compiler, 0), length),
              FAULT_NEGATIVE_ARGUMENT);
    uint32_t number = call->detail ? ++compiler->shared_array_count : IR_SHARED_SCRATCH;
    IrRef array =
        ir_insert(builder, IR_SHARED_ARRAY, IR_POINTER, number, 2, (IrRef[]){length, stride});
    call->result = cil_make_span(compiler, call->method->result, array, length);
    return true;
}

static void add_words(Compiler *compiler, IrRefList *words, IrRef leaf)
{
    IrBuilder *builder = &compiler->builder;
    IrType type = ir_bits_type(cil_ir_type(compiler, leaf));
    IrRef bits = ir_unary(builder, IR_BITCAST, type, leaf);
    LIST_PUSH(&compiler->arena, *words, ir_resize(builder, bits, IR_I32, false));
    if (type != IR_I64)
        return;
    IrRef high = ir_binary(builder, IR_LSHR, bits, ir_constant(builder->function, type, WORD_BITS));
    LIST_PUSH(&compiler->arena, *words, ir_resize(builder, high, IR_I32, false));
}

static IrRef take_words(IrBuilder *builder, const IrRef **word, IrType type)
{
    IrRef bits = ir_resize(builder, *(*word)++, ir_bits_type(type), false);
    if (ir_bits_type(type) == IR_I64) {
        IrRef high = ir_binary(builder, IR_SHL, ir_resize(builder, *(*word)++, IR_I64, false),
                               ir_constant(builder->function, IR_I64, WORD_BITS));
        bits = ir_binary(builder, IR_OR, bits, high);
    }
    return ir_unary(builder, IR_BITCAST, type, bits);
}

/* Emits a struct's shuffles next to each other, so that on a CPU they share one wait. */
static bool shuffle(Compiler *compiler, IntrinsicCall *call)
{
    IrBuilder *builder = &compiler->builder;
    Type *type = shared_type(compiler, call);
    uint32_t leaf_count = cil_layout(compiler, type)->leaves.count;
    const IrRef *leaves = cil_flatten(compiler, call->arguments[0], type);
    IrRef lane = cil_argument(compiler, call, 1);
    IrRefList words = {0};
    for (uint32_t k = 0; k < leaf_count; k++)
        add_words(compiler, &words, leaves[k]);
    for (uint32_t k = 0; k < words.count; k++)
        words.items[k] =
            ir_insert(builder, IR_SHUFFLE, IR_I32, 0, 2, (IrRef[]){words.items[k], lane});
    IrRef *received = ARENA_NEW(&compiler->arena, IrRef, leaf_count);
    const IrRef *word = words.items;
    for (uint32_t k = 0; k < leaf_count; k++)
        received[k] = take_words(builder, &word, cil_ir_type(compiler, leaves[k]));
    call->result = cil_assemble(compiler, received, type);
    return true;
}

static bool ballot(Compiler *compiler, IntrinsicCall *call)
{
    require_launch(compiler);
    IrRef vote = cil_is_true(compiler, call->arguments[0]);
    return cil_return(compiler, call,
                      ir_insert(&compiler->builder, IR_BALLOT, IR_I32, 0, 1, &vote));
}

#define ITEM "ParallelGpu.Kernels.Item"

const Intrinsic cil_group_intrinsics[] = {
    {ITEM, "Begin", LAUNCH_OPERANDS, begin, 0},
    {ITEM, "Extent", 1, extent, 0},
    {ITEM, "Value", 1, value, 0},
    {ITEM, "WaitForGroup", 0, barrier, IR_BARRIER_GROUP},
    {ITEM, "WaitForWarp", 0, barrier, IR_BARRIER_WARP},
    {ITEM, "Shared", 1, shared_array, true},
    {ITEM, "Scratch", 1, shared_array, false},
    {ITEM, "Shuffle", 2, shuffle, 0},
    {ITEM, "Ballot", 1, ballot, 0},
    {0},
};
