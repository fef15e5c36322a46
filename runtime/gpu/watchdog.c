#include "runtime/gpu/watchdog.h"

#include "ir/support/sizes.h"

enum {
    /* Within every device's grid, and a chance to stop after a fault. */
    LAUNCH_ITERATIONS = 1 << 26,
    ITERATIONS_PER_UNIT = 2048,
    GROWTH_LIMIT = 8,
    TARGET_NS = 50 * 1000 * 1000, /* leaves room for iterations that turn out much heavier */
    LIGHT_VALUES = 512            /* without a loop, so few are quick even in the longest launch */
};

void watchdog_prepare(RuntimeProgram *program)
{
    uint32_t value_count = ir_value_count(program->module->functions.items[0]);
    program->may_be_slow = program_has_loop_or_helpers(program) || value_count > LIGHT_VALUES;
}

uint64_t watchdog_first_count(const RuntimeProgram *program, bool awaits_fault)
{
    if (!program->may_be_slow || !(awaits_fault || program->device->traits.has_watchdog))
        return LAUNCH_ITERATIONS;
    return size_max(program->device->info.compute_units, 1) * ITERATIONS_PER_UNIT;
}

uint64_t watchdog_next_count(uint64_t first_count, uint64_t iterations, uint64_t elapsed_ns)
{
    uint64_t affordable = iterations * TARGET_NS / size_max(elapsed_ns, TARGET_NS / GROWTH_LIMIT);
    return size_max(size_min(affordable, LAUNCH_ITERATIONS), first_count);
}
