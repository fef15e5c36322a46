#include "runtime/cpu/warps.h"

#include "ir/group/group.h"

#include <stddef.h>

enum { LANES = IR_PROCESSOR_WARP_SIZE };

#ifdef __x86_64__
#include <immintrin.h>

_Static_assert(LANES * sizeof(uint32_t) == sizeof(__m512i), "a warp is one register");

__attribute__((target("avx512f"))) static void
shuffle_registers(uint32_t *received, const uint32_t *words, const uint32_t *sources, size_t end)
{
    for (size_t first = 0; first < end; first += LANES)
        _mm512_storeu_si512(received + first,
                            _mm512_permutexvar_epi32(_mm512_loadu_si512(sources + first),
                                                     _mm512_loadu_si512(words + first)));
}
#endif

void warps_shuffle(uint32_t *received, const uint32_t *words, const uint32_t *sources,
                   uint32_t count)
{
    size_t end = (size_t)count * LANES;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) {
        shuffle_registers(received, words, sources, end);
        return;
    }
#endif
    for (size_t first = 0; first < end; first += LANES)
        for (size_t item = first; item < first + LANES; item++)
            received[item] = words[first + (sources[item] % LANES)];
}
