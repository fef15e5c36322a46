#include "cil/resolve/volatile.h"

#include "cil/resolve/resolve.h"
#include "ir/typing.h"

/* Marks a volatile access, in place of the alignment that cil_finish_accesses sets later. */
enum { VOLATILE_MARK = 0 };

static void fence(Compiler *compiler)
{
    ir_insert(&compiler->builder, IR_FENCE, IR_VOID, 0, 0, NULL);
}

Operand cil_load_volatile(Compiler *compiler, IrRef pointer, Type *type)
{
    if (!ir_is_number(type->ir_type))
        return cil_load(compiler, pointer, type);
    fence(compiler);
    IrRef value = ir_load(&compiler->builder, type->ir_type, pointer, VOLATILE_MARK);
    fence(compiler);
    return cil_assemble(compiler, &value, type);
}

void cil_store_volatile(Compiler *compiler, IrRef pointer, Operand operand, Type *type)
{
    if (!ir_is_number(type->ir_type)) {
        cil_store(compiler, pointer, operand, type);
        return;
    }
    fence(compiler);
    ir_store(&compiler->builder, pointer, cil_flatten(compiler, operand, type)[0], VOLATILE_MARK);
    fence(compiler);
}

static void make_atomic_if_shared(Compiler *compiler, void *state)
{
    IrBuilder *builder = &compiler->builder;
    IrFunction *function = builder->function;
    IrRef access = *(const IrRef *)state, pointer = ir_operand(function, access, 0);
    Pointee pointee = cil_pointee(compiler, pointer);
    bool stores = ir_value(function, access)->op == IR_STORE;
    if (!pointee.in_device || (!stores && pointee.read_only && pointee.root))
        return;
    IrType type = ir_type_of(function, stores ? ir_operand(function, access, 1) : access);
    if (ir_width(type) < ir_width(IR_I32))
        cil_refuse(compiler, DIAG_INSTRUCTION,
                   "make a volatile access of %u bits to shared data, as devices have atomics "
                   "only for 32 and 64",
                   ir_width(type));
    IrType bits = ir_bits_type(type);
    IrRef operands[] = {
        pointer, stores ? ir_unary(builder, IR_BITCAST, bits, ir_operand(function, access, 1))
                        : ir_constant(function, bits, 0)};
    IrRef old = ir_insert(builder, IR_ATOMIC, bits, stores ? IR_ATOMIC_EXCHANGE : IR_ATOMIC_OR, 2,
                          operands);
    if (stores)
        ir_remove(function, access);
    else
        ir_replace(function, access, ir_unary(builder, IR_BITCAST, type, old));
}

void cil_finish_volatile_accesses(Compiler *compiler)
{
    IrFunction *function = compiler->builder.function;
    for (IrRef ref = function->values.count - 1; ref; ref--) {
        const IrValue *value = ir_value(function, ref);
        if (!value->block || (value->op != IR_LOAD && value->op != IR_STORE) ||
            value->immediate != VOLATILE_MARK)
            continue;
        compiler->builder = ir_builder_before(function, ref);
        cil_attempt(compiler, make_atomic_if_shared, &ref);
    }
}
