/* Whatever a random kernel is seen to do, its guard must have allowed for. */
#include "tests/unit/ir/guard/random.h"

#include "ir/text/text.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { KERNELS = 3000, LAUNCHES = 12 };

static int64_t draw_scalar(unsigned short *seed)
{
    static const int64_t rare[] = {INT32_MAX, INT32_MIN, INT32_MAX - 2, 1 << 30, -1, 1 << 16};
    return nrand48(seed) % 8 ? nrand48(seed) % 12 : rare[nrand48(seed) % 6];
}

static Launch draw_launch(unsigned short *seed)
{
    Launch launch = {.first = draw_scalar(seed)};
    launch.last = launch.first + (nrand48(seed) % 6);
    launch.last = launch.last > INT32_MAX ? INT32_MAX : launch.last;
    launch.length = nrand48(seed) % RANDOM_LENGTH_LIMIT;
    launch.n = draw_scalar(seed);
    launch.m = draw_scalar(seed);
    launch.table.low = nrand48(seed) % 4;
    launch.table.high = launch.table.low + (nrand48(seed) % 12);
    return launch;
}

static bool has_byte(IrByteRange range, uint64_t byte)
{
    return range.begin <= byte && byte < range.end;
}

/* What the verdict got wrong, or NULL. */
static const char *contradiction(const IrModule *module, IrVerdict verdict, const Observed *seen)
{
    for (uint32_t fault = 0; fault < module->faults.count; fault++)
        if (seen->faulted[fault] && (verdict.holds || !verdict.may_fault[fault]))
            return "a fault";
    for (int buffer = A; buffer <= B; buffer++) {
        IrAccess access = verdict.accesses[buffer];
        for (uint64_t byte = 0; byte < sizeof seen->touched[buffer]; byte++) {
            uint8_t how = seen->touched[buffer][byte];
            if (how & TOUCH_READ && !has_byte(access.read, byte))
                return "a read";
            if (how & TOUCH_WRITTEN && !has_byte(access.written, byte))
                return "a write";
            if (seen->all_returned && access.overwritten && has_byte(access.written, byte) &&
                !(how & TOUCH_WRITTEN))
                return "a byte left unwritten";
            if (seen->all_returned && access.owned && has_byte(access.written, byte) && !how)
                return "a byte left untouched";
        }
    }
    return NULL;
}

Test(guard_soundness, random_kernels)
{
    unsigned short seed[3] = {7, 11, 13};
    unsigned held = 0;
    unsigned overwritten = 0;
    for (int kernel = 0; kernel < KERNELS; kernel++) {
        Diag diag = {0};
        IrModule *module = random_kernel(seed);
        IrGuard *guard = ir_guard_create(module, false, &diag);
        cr_assert(guard, "%s", diag.message);
        for (int i = 0; i < LAUNCHES; i++) {
            Launch launch = draw_launch(seed);
            IrVerdict verdict = evaluate(guard, launch);
            Observed seen = observe(module, launch, seed);
            const char *missed = contradiction(module, verdict, &seen);
            if (missed)
                cr_assert_fail(
                    "missed %s in %ld..%ld, length %ld, n %ld, m %ld, table %ld..%ld\n%s", missed,
                    launch.first, launch.last, launch.length, launch.n, launch.m, launch.table.low,
                    launch.table.high, ir_print(module, &diag));
            held += verdict.holds;
            overwritten += verdict.accesses[B].overwritten;
        }
        ir_guard_destroy(guard);
        ir_module_destroy(module);
    }
    /* A guard that always doubts would pass the above. */
    cr_expect_gt(held, KERNELS * LAUNCHES / 10);
    cr_expect_gt(overwritten, KERNELS * LAUNCHES / 200);
}
