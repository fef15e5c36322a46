/* Lanes that run together: guards, branches, calls and exits. */
#include "tests/ptxsim/machine/machine.h"

static void copy_slot(const Warp *warp, uint32_t lane, Slot to, Slot from)
{
    uint8_t *frame = warp->frames + ((size_t)lane * machine.module->frame_bytes);
    memcpy(frame + to.offset, frame + from.offset, to.size_bytes);
}

/* These return the lane's next place. */
static uint32_t enter_callee(const Instruction *call, Warp *warp, uint32_t lane)
{
    const Function *callee = machine.module->functions.items[call->target];
    for (uint32_t index = 0; index < callee->parameters.count; index++)
        copy_slot(warp, lane, callee->parameters.items[index], call->slots.items[index + 1]);
    warp->registers[callee->link].lane[lane] = call - machine.module->code.items;
    return callee->start;
}

static uint32_t leave_callee(const Instruction *instruction, Warp *warp, uint32_t lane)
{
    uint32_t place = (uint32_t)read_operand(instruction, warp, 0, lane);
    const Instruction *call = &machine.module->code.items[place];
    copy_slot(warp, lane, call->slots.items[0],
              machine.module->functions.items[call->target]->result);
    return place + 1;
}

static uint32_t follow_table(const Instruction *branch, Warp *warp, uint32_t lane)
{
    uint64_t index = read_operand(branch, warp, 0, lane);
    if (index >= branch->targets.count)
        trap(ERROR_INVALID_PC, blame(branch, warp, lane), "index %lu is beyond the branch targets",
             index);
    return branch->targets.items[index];
}

ROW_HELPER void move_lanes(Warp *warp, uint32_t lanes, uint32_t place)
{
    warp->places.all = IS_IN(lanes, HalfWords) ? (HalfWords)place : warp->places.all;
}

/* For an instruction that ends the turn. Its lanes are at it. */
ROW_HELPER void transfer(const Instruction *instruction, Warp *warp, uint32_t lanes)
{
    Culprit culprit = blame(instruction, warp, first_lane(lanes));
    switch (instruction->opcode) {
    case OP_BRANCH:
        if (instruction->flags & FLAG_UNIFORM)
            report_undefined(culprit, "bra.uni is divergent");
        move_lanes(warp, lanes, instruction->target);
        break;
    case OP_BRANCH_INDEXED:
        EACH_LANE (lane, lanes)
            warp->places.lane[lane] = follow_table(instruction, warp, lane);
        break;
    case OP_CALL:
        EACH_LANE (lane, lanes)
            warp->places.lane[lane] = enter_callee(instruction, warp, lane);
        break;
    case OP_RETURN:
        EACH_LANE (lane, lanes)
            warp->places.lane[lane] = leave_callee(instruction, warp, lane);
        break;
    case OP_EXIT:
        warp->alive &= ~lanes;
        break;
    case OP_TRAP:
        trap(ERROR_LAUNCH_FAILED, culprit, "a trap");
    case OP_END_OF_FUNCTION:
        trap(ERROR_INVALID_PC, culprit, "control runs off the end of a function");
    case OP_BARRIER:
        warp->at_barrier |= lanes;
        break;
    default:
        warp->at_meeting |= lanes;
    }
    if (warp->at_meeting)
        hold_meetings(warp);
}

ROW_HELPER uint32_t guarded_lanes(const Instruction *instruction, const Warp *warp, uint32_t lanes)
{
    if (instruction->guard == REGISTER_SINK)
        return lanes;
    uint32_t true_lanes = LANES_WHERE(row_of(warp, instruction->guard)->all & 1);
    return lanes & (instruction->negates_guard ? ~true_lanes : true_lanes);
}

ROW_FUNCTION static uint32_t run(Warp *warp, uint32_t lanes, uint32_t place, uint32_t stop,
                                 uint32_t step_limit)
{
    const Instruction *code = machine.module->code.items;
    uint32_t steps = 0;
    do {
        const Instruction *instruction = &code[place++];
        uint32_t active = guarded_lanes(instruction, warp, lanes);
        steps++;
        if (!active)
            continue;
        if (instruction->handler) {
            instruction->handler(instruction, warp, active);
            continue;
        }
        bool is_branch = instruction->opcode == OP_BRANCH;
        if (is_branch && warp->has_polled && instruction->target < place) {
            warp->has_polled = false;
            warp->yields = true;
            warp->polling_lane = first_lane(active);
            step_limit = 0;
        }
        if (!is_branch || active != lanes) {
            move_lanes(warp, lanes, place);
            move_lanes(warp, active, place - 1);
            transfer(instruction, warp, active);
            return steps;
        }
        place = instruction->target;
    } while (steps < step_limit && place < stop);
    move_lanes(warp, lanes, place);
    return steps;
}

uint32_t run_lanes(Warp *warp, uint32_t lanes, uint32_t place, uint32_t stop, uint32_t step_limit)
{
    return run(warp, lanes, place, stop, step_limit);
}
