/* The blocks of a launch run one at a time, in a seeded order. */
#include "tests/ptxsim/machine/machine.h"

#include <stdlib.h>

enum { CACHE_LINE_BYTES = 64, DYNAMIC_SHARED_ALIGNMENT = 16, BATCH_BYTES = 1 << 20 };

Machine machine;

static Warp warps[BLOCK_THREAD_LIMIT / WARP_LANES];

static uint32_t block_threads(void)
{
    const uint32_t *size = machine.launch->block;
    return size[0] * size[1] * size[2];
}

/* Of a special register that is the same in all lanes. */
static uint64_t uniform_value(const Warp *warp, uint32_t special)
{
    if (special < REGISTER_BLOCK)
        return machine.launch->block[special - REGISTER_BLOCK_SIZE];
    if (special < REGISTER_GRID_SIZE)
        return machine.block[special - REGISTER_BLOCK];
    if (special < REGISTER_LANE)
        return machine.launch->grid[special - REGISTER_GRID_SIZE];
    if (special == REGISTER_WARP)
        return warp->first_thread / WARP_LANES;
    return SPACE_START + machine.shared_bytes - machine.launch->dynamic_shared_bytes;
}

ROW_HELPER void set_special_register(Warp *warp, uint32_t special)
{
    const uint32_t *size = machine.launch->block;
    HalfWords lane = LANE_NUMBERS, thread = lane + warp->first_thread;
    HalfWords own = (HalfWords)1 << lane, below = own - 1, value;
    switch (special) {
    case REGISTER_THREAD:
        value = size[1] * size[2] == 1 ? thread : thread % size[0];
        break;
    case REGISTER_THREAD + 1:
        value = thread / size[0] % size[1];
        break;
    case REGISTER_THREAD + 2:
        value = thread / (size[0] * size[1]);
        break;
    case REGISTER_LANE:
        value = lane;
        break;
    case REGISTER_LANES_EQUAL:
        value = own;
        break;
    case REGISTER_LANES_BELOW:
        value = below;
        break;
    case REGISTER_LANES_UP_TO:
        value = below | own;
        break;
    case REGISTER_LANES_ABOVE:
        value = ~(below | own);
        break;
    case REGISTER_LANES_FROM:
        value = ~below;
        break;
    default:
        value = (uint32_t)uniform_value(warp, special);
    }
    warp->registers[special].all = __builtin_convertvector(value, Words);
}

ROW_FUNCTION static void start_warp(Warp *warp, uint32_t first_thread)
{
    uint32_t threads = lesser(block_threads() - first_thread, WARP_LANES);
    warp->first_thread = first_thread;
    warp->started = warp->alive = (uint32_t)low_bits(threads);
    warp->at_barrier = warp->at_meeting = 0;
    warp->has_polled = warp->yields = false;
    warp->places.all = machine.launch->function->start;
    for (uint32_t left = machine.module->special_registers; left; left &= left - 1)
        set_special_register(warp, __builtin_ctz(left));
    if (machine.module->frame_bytes)
        memset(warp->frames, 0x80 | (uint8_t)next_random(),
               (size_t)machine.module->frame_bytes * threads);
}

/* Registers are never cleared: they hold garbage, and then what an earlier thread left. */
static uint8_t *memory_for_warps(size_t size_bytes)
{
    static uint8_t *memory;
    static size_t capacity_bytes;
    if (capacity_bytes < size_bytes) {
        free(memory);
        capacity_bytes = size_bytes;
        memory = allocate_zeroed(size_bytes + CACHE_LINE_BYTES, 1);
        fill_with_garbage(memory, size_bytes + CACHE_LINE_BYTES);
    }
    return memory + (-(uintptr_t)memory % CACHE_LINE_BYTES);
}

/* Returns how many warps run together. Without barriers a few will do, and stay in the cache. */
static uint32_t prepare_warps(void)
{
    const Module *module = machine.module;
    size_t register_bytes = module->register_count * sizeof(Row);
    size_t warp_bytes = register_bytes + ((size_t)module->frame_bytes * WARP_LANES);
    uint32_t count = (block_threads() + WARP_LANES - 1) / WARP_LANES;
    if (!module->has_barrier)
        count = lesser(count, greater(2, BATCH_BYTES / warp_bytes));
    uint8_t *memory = memory_for_warps(count * warp_bytes);
    for (uint32_t index = 0; index < count; index++, memory += warp_bytes) {
        warps[index].registers = (void *)memory;
        warps[index].constants = module->constants;
        warps[index].frames = memory + register_bytes;
    }
    return count;
}

static void run_block(uint64_t number, uint32_t batch_warps)
{
    const uint32_t *grid = machine.launch->grid;
    machine.block[0] = number % grid[0];
    machine.block[1] = number / grid[0] % grid[1];
    machine.block[2] = number / grid[0] / grid[1];
    machine.epoch++;
    if (machine.shared_bytes) {
        fill_with_garbage(machine.shared, machine.shared_bytes);
        forget_shared_accesses();
    }
    for (uint32_t thread = 0; thread < block_threads();) {
        uint32_t count = 0;
        for (; count < batch_warps && thread < block_threads(); thread += WARP_LANES)
            start_warp(&warps[count++], thread);
        run_warps(warps, count);
    }
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
    return b ? greatest_common_divisor(b, a % b) : a;
}

/* A stride that has no factor in common with the count reaches each block once. */
static void run_blocks(void)
{
    const uint32_t *grid = machine.launch->grid;
    uint64_t count = (uint64_t)grid[0] * grid[1] * grid[2];
    uint64_t number = next_random() % count, stride = next_random() % count;
    while (greatest_common_divisor(stride, count) != 1)
        stride++;
    uint32_t batch_warps = prepare_warps();
    for (uint64_t done = 0; done < count; done++, number = (number + stride) % count)
        run_block(number, batch_warps);
}

Result run_launch(Launch *launch)
{
    machine.launch = launch;
    machine.module = launch->function->module;
    machine.launch_number++;
    machine.has_complained = false;
    machine.shared_bytes = launch->function->shared_bytes;
    if (launch->dynamic_shared_bytes)
        machine.shared_bytes =
            round_up(machine.shared_bytes, DYNAMIC_SHARED_ALIGNMENT) + launch->dynamic_shared_bytes;
    /* Scattering would spoil the counts of sectors and of busy lanes. */
    machine.scatter_steps = has_independent_lanes() && !counts_traffic() ? ptxsim.scatter_steps : 0;
    int result = setjmp(machine.escape);
    if (!result)
        run_blocks();
    forget_coherence();
    return (Result)result;
}
