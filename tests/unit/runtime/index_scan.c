/* Indices that are loaded from an array, and bounded by a scan of it. */
#include "ir/undo/clamp_indices.h"
#include "tests/unit/codegen/kernel.h"
#include "tests/unit/runtime/kernels.h"

enum { COUNT = 100000 };

static void a_scan_clears_a_scatter(void)
{
    int32_t *x = rig_numbers(COUNT, 0);
    int32_t *y = rig_numbers(COUNT, 7);
    RuntimeArgument arguments[] = {ARRAY(x, COUNT), ARRAY(y, COUNT)};
    rig_load(SCATTER);
    x[0] = x[COUNT - 1] = -1; /* which are not read */
    rig_run(arguments, 1, COUNT - 2);
    cr_assert(rig.run.guard_held && !rig.run.saved_bytes && arguments[2].written);
    cr_assert(y[0] == 7 && y[COUNT - 1] == COUNT + 6);
    expect_series(y + 1, COUNT - 2, 1, 1);
}
ON_EVERY_DEVICE(index_scan, a_scan_clears_a_scatter)

static void one_bad_index_anywhere_is_found(void)
{
    static const int32_t places[] = {0, 1, 32767, 32768, COUNT - 1};
    int32_t *x = rig_numbers(COUNT, 0);
    int32_t *y = rig_numbers(COUNT, 7);
    for (size_t index = 0; index < 2 * sizeof places / sizeof *places; index++) {
        int32_t place = places[index / 2];
        x[place] = index % 2 ? -1 : COUNT;
        rig_load(SCATTER);
        cr_assert_not(rig_try((RuntimeArgument[]){ARRAY(x, COUNT), ARRAY(y, COUNT)}, 0, COUNT));
        expect_failure(DIAG_FAULT, index % 2 ? "-1" : "100000");
        expect_series(y, COUNT, 7, 1);
        x[place] = place;
    }
}
ON_TARGET(index_scan, one_bad_index_anywhere_is_found, cpu, ON_CPU)

static void indices_that_another_capture_writes_keep_their_checks(void)
{
    int32_t *x = rig_numbers(COUNT, 0);
    rig_load(SCATTER);
    rig_run((RuntimeArgument[]){ARRAY(x, COUNT), ARRAY(x, COUNT)}, 0, COUNT);
    cr_assert_not(rig.run.guard_held);
}
ON_TARGET(index_scan, indices_that_another_capture_writes_keep_their_checks, cpu, ON_CPU)

/* As when another thread changes an index after the scan. */
Test(index_scan, an_index_beyond_the_bounds_stays_within_them, .fini = rig_close)
{
    rig_load(SCATTER);
    IrIndexArrays arrays;
    IrModule *clamped = NULL;
    Diag diag;
    cr_assert(ir_clamp_indices(rig.module, (bool[]){true, true}, &arrays, &clamped, &diag));
    cr_assert_eq(arrays.count, 1);
    TestKernel kernel = load_plain_kernel(clamped);
    int32_t x[] = {2, INT32_MIN, INT32_MAX};
    int32_t y[] = {9, 9, 9, 9, 9};
    cr_assert_not(
        run_kernel(kernel, 0, 3, (uint64_t[]){(uintptr_t)x, 3, (uintptr_t)y, 5, 1, 3}).fault);
    cr_assert_arr_eq(y, ((int32_t[]){9, 1, 0, 2, 9}), sizeof y);
    codegen_unload(kernel.loaded);
    ir_module_destroy(clamped);
}
