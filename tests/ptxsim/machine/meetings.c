/* Warp operations: shuffles, votes, matches, reductions and bar.warp.sync. The lanes that meet in
 * one may be at different instructions of the same kind. */
#include "tests/ptxsim/machine/arithmetic.h"
#include "tests/ptxsim/machine/machine.h"

typedef struct Meeting {
    uint32_t present, votes;
    uint64_t values[WARP_LANES];
} Meeting;

typedef struct Answer {
    uint64_t value;
    bool predicate;
} Answer;

uint32_t members_of(const Warp *warp, uint32_t lane)
{
    const Instruction *instruction = instruction_of(warp, lane);
    return (uint32_t)read_operand(instruction, warp, instruction->operand_count - 1, lane);
}

/* A lane that takes no part gives garbage. */
static Answer shuffle(const Meeting *meeting, const Warp *warp, int lane)
{
    const Instruction *instruction = instruction_of(warp, lane);
    int distance = (int)(read_operand(instruction, warp, 2, lane) % WARP_LANES);
    uint64_t limits = read_operand(instruction, warp, 3, lane);
    int clamp = (int)(limits % WARP_LANES), segment = (int)((limits >> 8) % WARP_LANES);
    int bound = (lane & segment) | (clamp & ~segment);
    int source = instruction->mode == MODE_UP     ? lane - distance
                 : instruction->mode == MODE_DOWN ? lane + distance
                 : instruction->mode == MODE_BFLY ? lane ^ distance
                                                  : (lane & segment) | (distance & ~segment);
    bool is_in_range = instruction->mode == MODE_UP ? source >= bound : source <= bound;
    if (!is_in_range)
        source = lane;
    return (Answer){meeting->present >> source & 1 ? meeting->values[source]
                                                   : (uint32_t)next_random(),
                    is_in_range};
}

static uint64_t vote(const Meeting *meeting, Mode mode)
{
    switch (mode) {
    case MODE_BALLOT:
        return meeting->votes;
    case MODE_ANY:
        return meeting->votes != 0;
    case MODE_ALL:
        return meeting->votes == meeting->present;
    default: /* .uni */
        return meeting->votes == meeting->present || !meeting->votes;
    }
}

static Answer match(const Meeting *meeting, Mode mode, uint32_t lane)
{
    uint32_t same = 0;
    EACH_LANE (other, meeting->present)
        same |= (uint32_t)(meeting->values[other] == meeting->values[lane]) << other;
    bool all_agree = same == meeting->present;
    return (Answer){mode == MODE_ALL && !all_agree ? 0 : same, all_agree};
}

static uint64_t reduce(const Meeting *meeting, const Instruction *instruction, uint32_t lane)
{
    uint64_t total = meeting->values[lane];
    EACH_LANE (other, meeting->present & ~(1U << lane))
        total = compute_atomic(instruction, SPACE_SHARED, total, meeting->values[other], 0);
    return total;
}

static Answer answer_for(const Meeting *meeting, const Warp *warp, uint32_t lane)
{
    const Instruction *instruction = instruction_of(warp, lane);
    switch (instruction->opcode) {
    case OP_SHUFFLE:
        return shuffle(meeting, warp, (int)lane);
    case OP_VOTE:
        return (Answer){vote(meeting, instruction->mode)};
    case OP_MATCH:
        return match(meeting, instruction->mode, lane);
    default:
        return (Answer){reduce(meeting, instruction, lane)};
    }
}

static void exchange(Warp *warp, uint32_t present)
{
    Meeting meeting = {present};
    EACH_LANE (lane, present) {
        const Instruction *instruction = instruction_of(warp, lane);
        meeting.values[lane] =
            read_operand(instruction, warp, 1, lane) ^ instruction->negates_predicate;
        meeting.votes |= (uint32_t)(meeting.values[lane] & 1) << lane;
    }
    EACH_LANE (lane, present) {
        const Instruction *instruction = instruction_of(warp, lane);
        Answer answer = answer_for(&meeting, warp, lane);
        warp->registers[instruction->operands[0]].lane[lane] = answer.value;
        warp->registers[instruction->second_result].lane[lane] = answer.predicate;
    }
}

/* Those that wait for the same operation with the same mask. */
static uint32_t lanes_meeting_with(const Warp *warp, uint32_t lane)
{
    const Instruction *own = instruction_of(warp, lane);
    uint32_t members = members_of(warp, lane), present = 0;
    EACH_LANE (other, members & warp->at_meeting) {
        const Instruction *theirs = instruction_of(warp, other);
        if (theirs->opcode == own->opcode && theirs->mode == own->mode &&
            theirs->type == own->type && members_of(warp, other) == members)
            present |= 1U << other;
    }
    return present;
}

/* Before sm_70, every thread of the mask must execute the very same instruction. */
static void check_convergence(Culprit culprit, const Warp *warp, uint32_t members)
{
    uint32_t ended = members & warp->started & ~warp->alive;
    if (ended)
        report_undefined(culprit, "before sm_70 a mask may not name lanes that have ended (0x%x)",
                         ended);
    EACH_LANE (other, members & warp->alive)
        if (instruction_of(warp, other) != culprit.instruction)
            report_undefined(
                culprit, "before sm_70 a warp must be convergent, but some lanes are at line %u",
                instruction_of(warp, other)->line);
}

void hold_meetings(Warp *warp)
{
    for (uint32_t unseen = warp->at_meeting; unseen;) {
        uint32_t lane = first_lane(unseen), members = members_of(warp, lane);
        Culprit first = culprit_of(warp, lane);
        if (!(members >> lane & 1))
            trap(ERROR_ILLEGAL_INSTRUCTION, first, "the thread is not in its member mask 0x%x",
                 members);
        uint32_t present = lanes_meeting_with(warp, lane);
        unseen &= ~present;
        if (present != (members & warp->alive))
            continue;
        if (!has_independent_lanes())
            check_convergence(first, warp, members);
        if (first.instruction->opcode == OP_WARP_BARRIER)
            warp->epoch++;
        else
            exchange(warp, present);
        EACH_LANE (member, present)
            warp->places.lane[member]++;
        warp->at_meeting &= ~present;
    }
}
