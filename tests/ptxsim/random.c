/* The one seeded sequence behind schedules and garbage: SplitMix64. */
#include "tests/ptxsim/simulator.h"

#include <string.h>

static uint64_t state;

void seed_random(uint64_t seed)
{
    state = seed;
}

uint64_t next_random(void)
{
    uint64_t mixed = state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

/* Every word is odd, so none is zero. */
void fill_with_garbage(void *bytes, size_t size_bytes)
{
    uint64_t word = next_random() | 1, step = next_random() << 1;
    size_t offset = 0;
    for (; offset + sizeof word <= size_bytes; offset += sizeof word, word += step)
        memcpy((uint8_t *)bytes + offset, &word, sizeof word);
    memcpy((uint8_t *)bytes + offset, &word, size_bytes - offset);
}
