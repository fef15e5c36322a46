#include "runtime/keep/validity.h"

#include "ir/support/sizes.h"

#include <string.h>

bool validity_start(Validity *validity, uint64_t size_bytes, Places places, Diag *diag)
{
    Stretch *stretches = SCRATCH_ARRAY(&validity->stretches, Stretch, 1, diag);
    if (stretches)
        *stretches = (Stretch){{0, size_bytes}, places};
    validity->count = stretches != NULL;
    return stretches != NULL;
}

void validity_release(Validity *validity)
{
    scratch_release(&validity->stretches);
}

bool validity_reserve(Validity *validity, size_t change_count, Diag *diag)
{
    size_t kept_bytes = validity->count * sizeof(Stretch);
    return scratch_reserve(&validity->stretches, kept_bytes + (2 * change_count * sizeof(Stretch)),
                           kept_bytes, diag);
}

static size_t first_ending_after(const Validity *validity, uint64_t offset_bytes)
{
    const Stretch *stretches = validity->stretches.bytes;
    size_t low = 0, high = validity->count;
    while (low < high) {
        size_t middle = low + ((high - low) / 2);
        if (stretches[middle].range.end <= offset_bytes)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Returns the number of stretches before the offset. */
static size_t split_at(Validity *validity, uint64_t offset_bytes)
{
    Stretch *stretches = validity->stretches.bytes;
    size_t index = first_ending_after(validity, offset_bytes);
    if (index == validity->count || stretches[index].range.begin == offset_bytes)
        return index;
    memmove(&stretches[index + 1], &stretches[index],
            (validity->count++ - index) * sizeof(Stretch));
    stretches[index].range.end = stretches[index + 1].range.begin = offset_bytes;
    return index + 1;
}

/* Joins those from `first` to `last`, inclusive, to the equal ones before them. */
static void join_equals(Validity *validity, size_t first, size_t last)
{
    Stretch *stretches = validity->stretches.bytes;
    size_t kept = size_max(first, 1), next = kept;
    for (; next <= last && next < validity->count; next++) {
        if (stretches[next].places == stretches[kept - 1].places)
            stretches[kept - 1].range.end = stretches[next].range.end;
        else
            stretches[kept++] = stretches[next];
    }
    memmove(&stretches[kept], &stretches[next], (validity->count - next) * sizeof(Stretch));
    validity->count -= next - kept;
}

void validity_change(Validity *validity, IrByteRange range, ValidityChange change)
{
    if (range.begin >= range.end)
        return;
    Stretch *stretches = validity->stretches.bytes;
    size_t first = split_at(validity, range.begin), end = split_at(validity, range.end);
    for (Stretch *stretch = &stretches[first]; stretch < &stretches[end]; stretch++)
        if ((stretch->places & change.required) == change.required)
            stretch->places = (stretch->places & ~change.removed) | change.added;
    join_equals(validity, first, end);
}

bool validity_next_missing(const Validity *validity, IrByteRange *rest, Places place,
                           Stretch *missing)
{
    const Stretch *stretches = validity->stretches.bytes;
    for (size_t index = first_ending_after(validity, rest->begin); rest->begin < rest->end;
         index++) {
        *missing = (Stretch){{rest->begin, size_min(rest->end, stretches[index].range.end)},
                             stretches[index].places};
        rest->begin = missing->range.end;
        if (!(missing->places & place))
            return true;
    }
    return false;
}

bool validity_covers(const Validity *validity, IrByteRange range, Places place)
{
    Stretch missing;
    return !validity_next_missing(validity, &range, place, &missing);
}
