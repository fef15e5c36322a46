/* The barriers of a block. A thread that has exited is not waited for. */
#include "tests/ptxsim/machine/machine.h"

typedef struct Attendance {
    const Instruction *first; /* NULL if no thread waits */
    uint32_t threads, votes;
} Attendance;

static void check_same_barrier(Culprit culprit, const Instruction *first)
{
    if (culprit.instruction->target != first->target)
        trap(ERROR_LAUNCH_TIMEOUT, culprit, "deadlock: others wait for another barrier, at line %u",
             first->line);
    if ((culprit.instruction->flags | first->flags) & FLAG_ALIGNED)
        report_undefined(culprit, "an aligned barrier is divergent: others wait at line %u",
                         first->line);
}

static void count_warp(Attendance *attendance, const Warp *warp)
{
    EACH_LANE (lane, warp->at_meeting)
        trap(ERROR_LAUNCH_TIMEOUT, culprit_of(warp, lane),
             "deadlock: the other members of mask 0x%x never come", members_of(warp, lane));
    EACH_LANE (lane, warp->at_barrier) {
        const Instruction *barrier = instruction_of(warp, lane);
        if (!attendance->first)
            attendance->first = barrier;
        if (barrier != attendance->first)
            check_same_barrier(culprit_of(warp, lane), attendance->first);
        attendance->threads++;
        if (barrier->flags & FLAG_REDUCE)
            attendance->votes +=
                (read_operand(barrier, warp, 1, lane) ^ barrier->negates_predicate) & 1;
    }
}

static void release_warp(const Attendance *attendance, Warp *warp)
{
    EACH_LANE (lane, warp->at_barrier) {
        const Instruction *barrier = instruction_of(warp, lane);
        if (barrier->flags & FLAG_REDUCE)
            warp->registers[barrier->operands[0]].lane[lane] =
                barrier->mode == MODE_POPC  ? attendance->votes
                : barrier->mode == MODE_AND ? attendance->votes == attendance->threads
                                            : attendance->votes != 0;
        warp->places.lane[lane]++;
    }
    warp->at_barrier = 0;
}

bool pass_barrier(Warp *warps, uint32_t count)
{
    Attendance attendance = {0};
    for (uint32_t index = 0; index < count; index++)
        count_warp(&attendance, &warps[index]);
    if (!attendance.first)
        return false;
    for (uint32_t index = 0; index < count; index++)
        release_warp(&attendance, &warps[index]);
    machine.epoch++;
    machine.launch->barriers++;
    return true;
}
