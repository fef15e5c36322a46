/* The warps of a block take turns of seeded lengths. A turn runs those lanes of one warp that are
 * at one instruction or, while scattering, any few of them. */
#include "tests/ptxsim/machine/machine.h"

/* The random choices of one turn. */
typedef struct Chance {
    uint32_t length : 10, length_scale : 4; /* so that short and long turns are both common */
    uint32_t overtaking : 10, first_lane : 5;
    uint32_t lanes;
} Chance;

static uint32_t ready_lanes(const Warp *warp)
{
    return warp->alive & ~warp->at_barrier & ~warp->at_meeting;
}

ROW_HELPER uint32_t lanes_at(const Warp *warp, uint32_t place)
{
    return LANES_WHERE(warp->places.all == place);
}

/* UINT32_MAX for no lanes. */
ROW_HELPER uint32_t earliest_place(const Warp *warp, uint32_t lanes)
{
    return __builtin_reduce_min(IS_IN(lanes, HalfWords) ? warp->places.all : (HalfWords)UINT32_MAX);
}

static uint32_t place_of_any(const Warp *warp, uint32_t lanes, Chance chance)
{
    uint32_t skipped = first_lane(__builtin_rotateright32(lanes, chance.first_lane));
    return warp->places.lane[(chance.first_lane + skipped) % WARP_LANES];
}

/* The lanes that are furthest behind go first, so that a warp converges again. From sm_70 the
 * others get a turn now and then, because one lane may wait for another. */
ROW_HELPER uint32_t choose_place(const Warp *warp, uint32_t ready, Chance chance)
{
    if (!has_independent_lanes())
        return earliest_place(warp, ready);
    if (warp->yields) {
        uint32_t others = ready & ~lanes_at(warp, warp->places.lane[warp->polling_lane]);
        if (others)
            return place_of_any(warp, others, chance);
    }
    if (machine.scatter_steps || (!chance.overtaking && !counts_traffic()))
        return place_of_any(warp, ready, chance);
    return earliest_place(warp, ready);
}

ROW_HELPER void take_turn(Warp *warp)
{
    Launch *launch = machine.launch;
    Chance chance = __builtin_bit_cast(Chance, next_random());
    uint32_t ready = ready_lanes(warp), place = choose_place(warp, ready, chance);
    uint32_t lanes = ready & lanes_at(warp, place), stop = UINT32_MAX;
    if (lanes != ready)
        stop = earliest_place(warp, ready & LANES_WHERE(warp->places.all > place));
    if (machine.scatter_steps && (lanes & chance.lanes))
        lanes &= chance.lanes;
    warp->yields = false;

    uint32_t step_limit = 1 + (chance.length & low_bits(chance.length_scale * 2 / 3));
    uint32_t steps = run_lanes(warp, lanes, place, stop, step_limit);
    launch->steps += steps;
    launch->instructions += (uint64_t)steps * __builtin_popcount(lanes);
    machine.scatter_steps -= lesser(machine.scatter_steps, steps);
    if (ptxsim.watchdog_steps && launch->steps > ptxsim.watchdog_steps)
        trap(ERROR_LAUNCH_TIMEOUT,
             blame(&machine.module->code.items[place], warp, first_lane(lanes)),
             "the watchdog ends the launch");
}

ROW_FUNCTION static void run_until_all_wait(Warp *warps, uint32_t count)
{
    Warp *ready[BLOCK_THREAD_LIMIT / WARP_LANES];
    uint32_t ready_count = 0;
    for (uint32_t index = 0; index < count; index++)
        if (warps[index].alive)
            ready[ready_count++] = &warps[index];
    while (ready_count) {
        uint32_t index = (uint32_t)((next_random() >> 32) * ready_count >> 32);
        take_turn(ready[index]);
        if (!ready_lanes(ready[index]))
            ready[index] = ready[--ready_count];
    }
}

void run_warps(Warp *warps, uint32_t count)
{
    do {
        run_until_all_wait(warps, count);
    } while (pass_barrier(warps, count));
}
