/* Races between streams. Two commands may overlap on a card if one was queued before the other was
 * known to be done. A launch is judged by the least and greatest address that it touched, and two
 * launches may interleave their bytes, so those are not compared. */
#include "tests/ptxsim/driver/driver.h"

static bool conflict(const Use *earlier, const Use *later, uint64_t queued_time)
{
    return earlier->stream != later->stream &&
           earlier->finish_time > greater(queued_time, later->stream->awaited_time) &&
           (earlier->kind != ACCESS_READ || later->kind != ACCESS_READ) &&
           !(earlier->is_launch && later->is_launch) && earlier->range.start < later->range.end &&
           later->range.start < earlier->range.end;
}

void record_use(Allocation *allocation, Use use, uint64_t queued_time)
{
    for (size_t index = 0; index < REMEMBERED_USES; index++) {
        if (!conflict(&allocation->uses[index], &use, queued_time))
            continue;
        complain("a copy may race with work in another stream on bytes %lu to %lu of an "
                 "allocation of %lu",
                 use.range.start, use.range.end, allocation->size_bytes);
        if (!ptxsim.go_on)
            ruin_context(use.stream->context, ERROR_LAUNCH_FAILED);
        break;
    }
    allocation->uses[allocation->use_count++ % REMEMBERED_USES] = use;
}
