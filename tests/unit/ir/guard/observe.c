/* A plain interpreter. A pointer is its parameter's number times 2^40, plus its offset. */
#include "tests/unit/ir/guard/random.h"

#include "ir/evaluate.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { POINTER_SHIFT = 40, BLOCK_BUDGET = 300, PHI_LIMIT = 32 };

typedef struct Machine {
    const IrModule *module;
    Launch launch;
    unsigned short *seed;
    Observed *observed;
    int64_t iteration;
    int blocks_left;
} Machine;

typedef struct Frame {
    const IrFunction *function;
    const int64_t *arguments;
    int64_t *values;
} Frame;

static int64_t operand(const Machine *machine, const Frame *frame, IrRef user, uint32_t position)
{
    IrRef ref = ir_operand(frame->function, user, position);
    const IrValue *value = ir_value(frame->function, ref);
    const int64_t parameters[TABLE + 1] = {[B] = (int64_t)B << POINTER_SHIFT,
                                           [LENGTH] = machine->launch.length,
                                           [N] = machine->launch.n,
                                           [M] = machine->launch.m};
    switch (value->op) {
    case IR_CONSTANT:
        return value->immediate;
    case IR_PARAMETER:
        return parameters[value->immediate];
    case IR_ARGUMENT:
        return frame->arguments[value->immediate];
    case IR_ITERATION:
        return machine->iteration;
    default:
        return frame->values[ref];
    }
}

static void touch(const Machine *machine, int64_t pointer, uint8_t how)
{
    int64_t offset = pointer & (((int64_t)1 << POINTER_SHIFT) - 1);
    if (offset + 4 > machine->launch.length * 4)
        cr_assert_fail("a checked access left its buffer");
    for (int64_t i = 0; i < 4; i++)
        machine->observed->touched[pointer >> POINTER_SHIFT][offset + i] |= how;
}

static bool run_function(Machine *machine, int64_t index, const int64_t *arguments);

/* False if the iteration ends. */
static bool run_value(Machine *machine, const Frame *frame, IrRef ref)
{
    const IrFunction *function = frame->function;
    const IrValue *value = ir_value(function, ref);
    int64_t *result = &frame->values[ref];
    int64_t in[3] = {0};
    for (uint32_t i = 0; i < value->operand_count; i++)
        in[i] = operand(machine, frame, ref, i);
    switch (value->op) {
    case IR_CHECK:
    case IR_FAULT:
        if (value->op == IR_CHECK && in[0])
            return true;
        machine->observed->faulted[value->immediate] = true;
        return false;
    case IR_CALL:
        return run_function(machine, value->immediate, in);
    case IR_LOAD:
        touch(machine, in[0], TOUCH_READ);
        *result =
            nrand48(machine->seed) % 4 ? (nrand48(machine->seed) % 24) - 4 : jrand48(machine->seed);
        return true;
    case IR_STORE:
        touch(machine, in[0], TOUCH_WRITTEN);
        return true;
    case IR_LOOKUP:
        *result = in[1] ? machine->launch.table.high : machine->launch.table.low;
        return true;
    case IR_OFFSET:
    case IR_ELEMENT:
        *result = in[0] + (value->immediate * (value->op == IR_OFFSET ? 1 : in[1]));
        return true;
    case IR_SELECT:
        *result = in[0] ? in[1] : in[2];
        return true;
    default:
        if (!ir_evaluate(value->op, value->type, value->immediate,
                         ir_type_of(function, ir_operand(function, ref, 0)), in, result))
            cr_assert_fail("%s is undefined", ir_op_info[value->op].text);
        return true;
    }
}

/* Sets the phis, all at once, and returns the first value after them. */
static IrRef cross(const Machine *machine, const Frame *frame, IrBlockRef from, IrBlockRef to)
{
    const IrBlock *block = ir_block(frame->function, to);
    uint32_t position = 0;
    while (block->predecessors.items[position] != from)
        position++;
    IrRef phis[PHI_LIMIT];
    int64_t arriving[PHI_LIMIT];
    uint32_t count = 0;
    IrRef ref = block->first;
    for (; ir_value(frame->function, ref)->op == IR_PHI; count++) {
        phis[count] = ref;
        arriving[count] = operand(machine, frame, ref, position);
        ref = ir_value(frame->function, ref)->next;
    }
    for (uint32_t i = 0; i < count; i++)
        frame->values[phis[i]] = arriving[i];
    return ref;
}

static bool run_frame(Machine *machine, const Frame *frame)
{
    IrRef ref = ir_block(frame->function, IR_ENTRY_BLOCK)->first;
    while (machine->blocks_left > 0) {
        const IrValue *value = ir_value(frame->function, ref);
        if (value->op == IR_RETURN)
            return true;
        if (value->op == IR_JUMP || value->op == IR_BRANCH) {
            bool side = value->op == IR_BRANCH && !operand(machine, frame, ref, 0);
            ref = cross(machine, frame, value->block,
                        ir_block(frame->function, value->block)->successors[side]);
            machine->blocks_left--;
        } else if (run_value(machine, frame, ref)) {
            ref = value->next;
        } else {
            return false;
        }
    }
    return false;
}

static bool run_function(Machine *machine, int64_t index, const int64_t *arguments)
{
    const IrFunction *function = machine->module->functions.items[index];
    Frame frame = {function, arguments, calloc(function->values.count, sizeof(int64_t))};
    bool returned = frame.values && run_frame(machine, &frame);
    free(frame.values);
    return returned;
}

Observed observe(const IrModule *module, Launch launch, unsigned short *seed)
{
    Observed observed = {.all_returned = true};
    Machine machine = {module, launch, NULL, &observed};
    machine.seed = seed;
    for (machine.iteration = launch.first; machine.iteration <= launch.last; machine.iteration++) {
        machine.blocks_left = BLOCK_BUDGET;
        observed.all_returned &= run_function(&machine, 0, (int64_t[2]){0});
    }
    return observed;
}
