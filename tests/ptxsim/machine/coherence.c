/* What a launch does to each allocation. The cache behind ld.global.nc does not see writes, so no
 * byte may be both read that way and written, in either order. */
#include "tests/ptxsim/machine/machine.h"

enum { WORD_BITS = 64 };

void touch_allocation(Allocation *allocation, Range range, AccessKind kind)
{
    if (allocation->launch_number != machine.launch_number) {
        allocation->launch_number = machine.launch_number;
        allocation->next_touched = machine.launch->touched;
        machine.launch->touched = allocation;
        for (AccessKind each = 0; each < ACCESS_KINDS; each++)
            allocation->touched[each] = (Range){UINT64_MAX, 0};
    }
    Range *touched = &allocation->touched[kind];
    *touched = (Range){lesser(touched->start, range.start), greater(touched->end, range.end)};
}

static uint64_t **marks_of(Allocation *allocation, bool reads)
{
    return reads ? &allocation->cached : &allocation->written;
}

void check_coherence(Culprit culprit, Allocation *allocation, Range range, AccessKind kind)
{
    uint64_t **own = marks_of(allocation, kind == ACCESS_READ);
    const uint64_t *opposite = *marks_of(allocation, kind != ACCESS_READ);
    if (!*own)
        *own = allocate_zeroed((allocation->size_bytes / WORD_BITS) + 1, sizeof **own);
    for (uint64_t offset = range.start; offset < range.end;) {
        uint64_t word = offset / WORD_BITS;
        uint64_t bits = low_bits(range.end - offset) << offset % WORD_BITS;
        if (opposite && (opposite[word] & bits))
            report_undefined(culprit,
                             "byte %lu is both written and read by ld.global.nc in one launch",
                             (word * WORD_BITS) + __builtin_ctzll(opposite[word] & bits));
        (*own)[word] |= bits;
        offset = (word + 1) * WORD_BITS;
    }
}

void forget_coherence(void)
{
    if (!machine.module->has_non_coherent_load)
        return;
    for (Allocation *each = machine.launch->touched; each; each = each->next_touched) {
        for (AccessKind kind = 0; kind < ACCESS_KINDS; kind++) {
            uint64_t *marks = *marks_of(each, kind == ACCESS_READ);
            uint64_t first = each->touched[kind].start / WORD_BITS;
            uint64_t last = each->touched[kind].end / WORD_BITS;
            if (marks && first <= last)
                memset(marks + first, 0, (last - first + 1) * sizeof *marks);
        }
    }
}
