/* Interlocked, Volatile and GpuAtomic. */
#include "cil/import/import.h"
#include "cil/import/throws/strict.h"
#include "cil/intrinsics/intrinsics.h"
#include "cil/resolve/volatile.h"

#include <string.h>

static IrType target_type(Compiler *compiler, const IntrinsicCall *call)
{
    IrType type = call->method->result->ir_type;
    if (type < IR_I32 || type > IR_F64)
        cil_refuse(compiler, DIAG_RUNTIME_CALL, "call %s on anything but a number of 32 or 64 bits",
                   call->method->display_name);
    return type;
}

#define INTERLOCKED "System.Threading.Interlocked"
#define VOLATILE "System.Threading.Volatile"
#define GPU_ATOMIC "ParallelGpu.GpuAtomic"

static void fence_if_interlocked(Compiler *compiler, const IntrinsicCall *call)
{
    if (!strcmp(call->method->owner->info.name, INTERLOCKED))
        ir_insert(&compiler->builder, IR_FENCE, IR_VOID, 0, 0, NULL);
}

/* Emits an atomic operation on the call's first argument. `second` may be none. */
static IrRef operate(Compiler *compiler, const IntrinsicCall *call, IrOp op, int64_t immediate,
                     IrRef first, IrRef second)
{
    IrRef operands[] = {cil_argument(compiler, call, 0), first, second};
    fence_if_interlocked(compiler, call);
    IrRef old = ir_emit(&compiler->builder, op, cil_ir_type(compiler, first), immediate,
                        second ? 3 : 2, operands);
    fence_if_interlocked(compiler, call);
    return old;
}

static IrRef atomic(Compiler *compiler, const IntrinsicCall *call, IrAtomic kind, IrRef value)
{
    return operate(compiler, call, IR_ATOMIC, kind, value, IR_NONE);
}

static IrRef swap_if_equal(Compiler *compiler, const IntrinsicCall *call, IrRef expected,
                           IrRef desired)
{
    return operate(compiler, call, IR_COMPARE_EXCHANGE, 0, expected, desired);
}

static bool extreme(Compiler *compiler, IntrinsicCall *call)
{
    IrType type = target_type(compiler, call);
    IrAtomic kind = call->detail;
    if (ir_is_float(type))
        kind = kind == IR_ATOMIC_SMIN ? IR_ATOMIC_FMIN : IR_ATOMIC_FMAX;
    else if (!cil_is_signed(call->method->result->info.kind))
        kind = kind == IR_ATOMIC_SMIN ? IR_ATOMIC_UMIN : IR_ATOMIC_UMAX;
    return cil_return(compiler, call,
                      atomic(compiler, call, kind, cil_argument(compiler, call, 1)));
}

static bool update(Compiler *compiler, IntrinsicCall *call)
{
    IrType type = target_type(compiler, call);
    IrRef value = cil_argument(compiler, call, 1);
    if (ir_is_float(type) && call->detail == IR_ATOMIC_ADD)
        return cil_return(compiler, call, atomic(compiler, call, IR_ATOMIC_FADD, value));
    IrRef bits = ir_unary(&compiler->builder, IR_BITCAST, ir_bits_type(type), value);
    IrRef old = atomic(compiler, call, call->detail, bits);
    return cil_return(compiler, call, ir_unary(&compiler->builder, IR_BITCAST, type, old));
}

/* Interlocked's additions give the new value. Without an amount, it is the row's detail. */
static bool add_and_fetch(Compiler *compiler, IntrinsicCall *call)
{
    IrType type = target_type(compiler, call);
    IrRef amount = call->method->parameter_count > 1
                       ? cil_argument(compiler, call, 1)
                       : ir_constant(compiler->builder.function, type, call->detail);
    return cil_return(compiler, call,
                      ir_binary(&compiler->builder, IR_ADD,
                                atomic(compiler, call, IR_ATOMIC_ADD, amount), amount));
}

static bool compare_exchange(Compiler *compiler, IntrinsicCall *call)
{
    IrBuilder *builder = &compiler->builder;
    IrType type = target_type(compiler, call);
    IrType bits = ir_bits_type(type);
    IrRef desired = ir_unary(builder, IR_BITCAST, bits, cil_argument(compiler, call, 1));
    IrRef expected = ir_unary(builder, IR_BITCAST, bits, cil_argument(compiler, call, 2));
    IrRef found = swap_if_equal(compiler, call, expected, desired);
    return cil_return(compiler, call, ir_unary(builder, IR_BITCAST, type, found));
}

static bool read_volatile(Compiler *compiler, IntrinsicCall *call)
{
    cil_refuse_signal(compiler);
    call->result =
        cil_load_volatile(compiler, cil_argument(compiler, call, 0), call->method->result);
    return true;
}

static bool write_volatile(Compiler *compiler, IntrinsicCall *call)
{
    cil_refuse_signal(compiler);
    cil_store_volatile(compiler, cil_argument(compiler, call, 0), call->arguments[1],
                       call->method->parameters[1]);
    return true;
}

const Intrinsic cil_atomic_intrinsics[] = {
    {INTERLOCKED, "Add", 2, add_and_fetch, 0},
    {INTERLOCKED, "Increment", 1, add_and_fetch, 1},
    {INTERLOCKED, "Decrement", 1, add_and_fetch, -1},
    {INTERLOCKED, "Read", 1, add_and_fetch, 0},
    {INTERLOCKED, "And", 2, update, IR_ATOMIC_AND},
    {INTERLOCKED, "Or", 2, update, IR_ATOMIC_OR},
    {INTERLOCKED, "Exchange", 2, update, IR_ATOMIC_EXCHANGE},
    {INTERLOCKED, "CompareExchange", 3, compare_exchange, 0},
    {VOLATILE, "Read", 1, read_volatile, 0},
    {VOLATILE, "Write", 2, write_volatile, 0},
    {GPU_ATOMIC, "Add", 2, update, IR_ATOMIC_ADD},
    {GPU_ATOMIC, "Min", 2, extreme, IR_ATOMIC_SMIN},
    {GPU_ATOMIC, "Max", 2, extreme, IR_ATOMIC_SMAX},
    {GPU_ATOMIC, "And", 2, update, IR_ATOMIC_AND},
    {GPU_ATOMIC, "Or", 2, update, IR_ATOMIC_OR},
    {GPU_ATOMIC, "Xor", 2, update, IR_ATOMIC_XOR},
    {GPU_ATOMIC, "Exchange", 2, update, IR_ATOMIC_EXCHANGE},
    {GPU_ATOMIC, "CompareExchange", 3, compare_exchange, 0},
    {0},
};
