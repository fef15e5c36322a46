#include "tests/unit/ir/interpreter.h"

#include "ir/opt/fold/fold.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { PRIVATE_BYTES = 4096, STEP_LIMIT = 10000000 };

typedef struct Machine {
    const IrFunction *function;
    const int64_t *parameters;
    int64_t iteration;
    bool finished;
    int64_t *values, *incoming;
    IrFaultRecord record;
    size_t private_bytes;
    uint8_t private_memory[PRIVATE_BYTES];
} Machine;

/* Criterion reports each assertion that passes, which is too slow here. */
static void require(bool holds, const char *what)
{
    if (!holds)
        cr_assert_fail("the interpreter needs %s", what);
}

static int64_t value_of(const Machine *machine, IrRef ref)
{
    const IrValue *value = ir_value(machine->function, ref);
    switch (value->op) {
    case IR_CONSTANT:
        return value->immediate;
    case IR_PARAMETER:
        return ir_cut_to_type(value->type, (uint64_t)machine->parameters[value->immediate]);
    case IR_ITERATION:
        return machine->iteration;
    default:
        return machine->values[ref];
    }
}

static void *address_of(const Machine *machine, IrRef pointer)
{
    uintptr_t address = (uintptr_t)value_of(machine, pointer);
    bool is_private = address - (uintptr_t)machine->private_memory < machine->private_bytes;
    require(!machine->finished ||
                is_private == (ir_type_of(machine->function, pointer) == IR_PRIVATE),
            "a pointer of the right space");
    return (void *)address;
}

static int64_t load(const Machine *machine, IrRef pointer, IrType type)
{
    uint64_t bits = 0;
    memcpy(&bits, address_of(machine, pointer), ir_type_info[type].size_bytes);
    return ir_cut_to_type(type, bits);
}

static void store(const Machine *machine, IrRef pointer, IrType type, int64_t bits)
{
    memcpy(address_of(machine, pointer), &bits, ir_type_info[type].size_bytes);
}

static int64_t run_atomic(const Machine *machine, const IrExpression *value, const int64_t *bits)
{
    int64_t old = load(machine, value->operands[0], value->type);
    require(value->op == IR_COMPARE_EXCHANGE || value->immediate == IR_ATOMIC_ADD,
            "a known atomic");
    if (value->op == IR_ATOMIC)
        store(machine, value->operands[0], value->type, (int64_t)((uint64_t)old + bits[1]));
    else if (old == bits[1])
        store(machine, value->operands[0], value->type, bits[2]);
    return old;
}

static int64_t run_memory(Machine *machine, const IrExpression *value, const int64_t *bits)
{
    const IrFunction *function = machine->function;
    switch (value->op) {
    case IR_SLOT:
        machine->private_bytes += (size_t)value->immediate;
        require(machine->private_bytes <= PRIVATE_BYTES, "less private memory");
        return (intptr_t)(machine->private_memory + machine->private_bytes - value->immediate);
    case IR_OFFSET:
        return bits[0] + value->immediate;
    case IR_ELEMENT:
        return bits[0] + (bits[1] * value->immediate);
    case IR_LOAD:
        return load(machine, value->operands[0], value->type);
    case IR_STORE:
        store(machine, value->operands[0], ir_type_of(function, value->operands[1]), bits[1]);
        return 0;
    case IR_CLEAR:
        memset(address_of(machine, value->operands[0]), 0,
               (size_t)ir_value(function, value->operands[0])->immediate);
        return 0;
    default:
        return run_atomic(machine, value, bits);
    }
}

/* Returns whether the iteration goes on. */
static bool run_value(Machine *machine, IrRef ref)
{
    IrExpression value = ir_expression_of(machine->function, ref);
    int64_t bits[IR_EXPRESSION_OPERANDS];
    for (uint32_t position = 0; position < IR_EXPRESSION_OPERANDS; position++)
        bits[position] = value_of(machine, value.operands[position]);
    if (value.op == IR_FAULT || (value.op == IR_CHECK && !bits[0])) {
        const int64_t *details = bits + (value.op == IR_CHECK);
        machine->record = (IrFaultRecord){(uint32_t)value.immediate + 1, 0, machine->iteration,
                                          details[0], details[1]};
        return false;
    }
    if (value.op == IR_SELECT)
        machine->values[ref] = bits[0] ? bits[1] : bits[2];
    else if (ir_op_has(value.op, IR_MEMORY_OP))
        machine->values[ref] = run_memory(machine, &value, bits);
    else if (value.op != IR_PHI && value.type != IR_VOID)
        require(ir_evaluate(value.op, value.type, value.immediate,
                            ir_type_of(machine->function, value.operands[0]), bits,
                            &machine->values[ref]),
                "defined operands");
    return value.op != IR_RETURN;
}

/* Returns the next block, or none. */
static IrBlockRef run_block(Machine *machine, IrBlockRef from)
{
    const IrFunction *function = machine->function;
    IR_EACH_VALUE (function, from, ref)
        if (!run_value(machine, ref))
            return IR_NONE;
    const IrBlock *block = ir_block(function, from);
    bool takes_second =
        block->successor_count == 2 && !value_of(machine, ir_operand(function, block->last, 0));
    IrBlockRef next = block->successors[takes_second];
    uint32_t position = ir_predecessor_position(function, next, from);
    IR_EACH_PHI (function, next, phi)
        machine->incoming[phi] = value_of(machine, ir_operand(function, phi, position));
    IR_EACH_PHI (function, next, phi)
        machine->values[phi] = machine->incoming[phi];
    return next;
}

IrFaultRecord interpret(const IrModule *module, const int64_t *parameters, int64_t iteration,
                        bool finished)
{
    const IrFunction *function = module->functions.items[0];
    int64_t *values = calloc(2 * (size_t)function->values.count, sizeof *values);
    if (!values)
        abort();
    Machine machine = {function, parameters, iteration,
                       finished, values,     values + function->values.count};
    IrBlockRef block = IR_ENTRY_BLOCK;
    for (uint32_t step = 0; block; step++) {
        require(step < STEP_LIMIT, "a kernel that ends");
        block = run_block(&machine, block);
    }
    free(values);
    return machine.record;
}
