/* What ir_simd_schedule makes of particular kernels, and that it runs rightly. */
#include "ir/simd/simd.h"
#include "ir/text/text.h"
#include "tests/unit/codegen/kernel.h"

#include <stdlib.h>
#include <string.h>

enum { COUNT = 203 };

/* `$in` and `$out` are buffers, `$n` an i32; `%to` is this iteration's i32 of the output. */
static IrModule *kernel_with(const char *body)
{
    return parse_kernel(
        "module \"kernel\" i32\nparameter $in buffer\nparameter $out buffer\n"
        "parameter $n scalar i32\nfault !range \"A\" \"a\" collection \"in\"\n"
        "function @kernel {\nentry:\n%%to:ptr = element[4] $out, iteration\n%s\nreturn\n}",
        body);
}

/* How often `text` is in the schedule for a machine like AVX-512, which must also parse. */
static int occurrences_for(bool few_iterations, const char *body, const char *text)
{
    IrSimdOptions options = {{64, 32, true, true, true, true}, 0, true, few_iterations};
    Diag diag;
    IrModule *module = kernel_with(body), *scheduled = ir_simd_schedule(module, &options, &diag);
    cr_assert_not_null(scheduled, "%s", diag.message);
    char *printed = ir_print(scheduled, &diag);
    ir_module_destroy(parse_kernel("%s", printed));
    int count = 0;
    for (const char *at = printed; (at = strstr(at, text)); at++)
        count++;
    free(printed);
    ir_module_destroy(scheduled);
    ir_module_destroy(module);
    return count;
}

static int occurrences(const char *body, const char *text)
{
    return occurrences_for(false, body, text);
}

static IrFaultRecord run_body(const char *body, uint32_t lanes, const void *input, void *output,
                              int32_t n)
{
    IrModule *module = kernel_with(body);
    IrFaultRecord record =
        run_once(module, lanes, 0, COUNT, (uint64_t[]){(uintptr_t)input, (uintptr_t)output, n});
    ir_module_destroy(module);
    return record;
}

static int32_t *counting_numbers(size_t count)
{
    int32_t *numbers = fenced_memory(count * sizeof *numbers);
    for (size_t index = 0; index < count; index++)
        numbers[index] = (int32_t)index;
    return numbers;
}

/* For each width, with memory that ends after the last element. */
static void assert_computes(const char *body, size_t input_count, int32_t n,
                            int32_t (*expected)(int32_t index, int32_t n))
{
    for (size_t width = 0; width < COUNT_OF(test_widths); width++) {
        int32_t *output = fenced_memory(COUNT * sizeof *output);
        cr_assert_eq(
            run_body(body, test_widths[width], counting_numbers(input_count), output, n).fault, 0);
        for (int32_t index = 0; index < COUNT; index++)
            if (output[index] != expected(index, n))
                cr_assert_fail("%u lanes, element %d: %d, not %d", test_widths[width], index,
                               output[index], expected(index, n));
    }
}

static const char column_sum[] =
    "%column:i32 = srem iteration, $n\njump head\n"
    "head:\n%k:i32 = phi entry 0:i32, body %next\n%sum:i32 = phi entry 0:i32, body %added\n"
    "%more:bool = slt %k, $n\nbranch %more, body, done\n"
    "body:\n%row:i32 = mul %k, $n\n%index:i32 = add %row, %column\n"
    "%at:ptr = element[4] $in, %index\n%x:i32 = load[4] %at\n%added:i32 = add %sum, %x\n"
    "%next:i32 = add %k, 1:i32\njump head\n"
    "done:\nstore[4] %to, %sum";

static int32_t sum_of_column(int32_t index, int32_t n)
{
    return n * (index % n) + n * n * (n - 1) / 2;
}

Test(simd, a_remainder_is_contiguous_and_a_uniform_loop_needs_no_mask)
{
    cr_assert_eq(occurrences(column_sum, "gather"), 0);
    cr_assert_eq(occurrences(column_sum, "any"), 0);
    cr_assert_eq(occurrences(column_sum, "lanes 64"), 1);
    assert_computes(column_sum, 70 * 70, 70, sum_of_column);
    assert_computes(column_sum, 3 * 3, 3, sum_of_column);
}

/* The first number from the iteration's on that is `$n`. The loop's own limit is far beyond. */
static const char search[] =
    "jump head\nhead:\n%k:i32 = phi entry iteration, body %next\n"
    "%more:bool = slt %k, 1000000:i32\nbranch %more, body, done\n"
    "body:\n%at:ptr = element[4] $in, %k\n%x:i32 = load[4] %at\n%next:i32 = add %k, 1:i32\n"
    "%found:bool = eq %x, $n\nbranch %found, done, head\n"
    "done:\nstore[4] %to, %k";

static int32_t wanted_number(int32_t index, int32_t n)
{
    (void)index;
    return n;
}

Test(simd, a_search_runs_in_vectors_of_its_own_but_not_past_the_end_of_memory)
{
    cr_assert_eq(occurrences(search, "load_tile") + occurrences(search, "gather"), 0);
    for (int32_t n = COUNT; n < 3000; n += 1031)
        assert_computes(search, n + 1, n, wanted_number);
}

static const char clamped[] =
    "%next:i32 = add iteration, 2:i32\n%index:i32 = smin %next, $n\n"
    "%at:ptr = element[4] $in, %index\n%x:i32 = load[4] %at\nstore[4] %to, %x";

static int32_t next_but_one(int32_t index, int32_t n)
{
    return index + 2 < n ? index + 2 : n;
}

Test(simd, a_clamped_index_is_contiguous_away_from_the_edge)
{
    cr_assert_eq(occurrences(clamped, "load_lanes"), 2);
    cr_assert_eq(occurrences(clamped, "gather"), 2);
    assert_computes(clamped, COUNT, COUNT - 1, next_but_one);
}

/* The last struct is cut short after its second field. */
static const char two_of_three[] =
    "%first:ptr = element[12] $in, iteration\n%second:ptr = offset[4] %first\n"
    "%y:i32 = load[4] %second\n%x:i32 = load[4] %first\n%sum:i32 = add %x, %y\nstore[4] %to, %sum";

static int32_t sum_of_fields(int32_t index, int32_t n)
{
    return 6 * index + 1 + n;
}

Test(simd, structs_are_loaded_whole_but_no_further_than_their_last_field)
{
    cr_assert_eq(occurrences(two_of_three, "gather"), 0);
    assert_computes(two_of_three, 3 * COUNT - 1, 0, sum_of_fields);
}

static const char masked_index[] =
    "%mask:i32 = add $n, -1:i32\n%low:i32 = and %mask, iteration\n%index:i32 = xor %low, $n\n"
    "%at:ptr = element[4] $in, %index\n%x:i32 = load[4] %at\nstore[4] %to, %x";

static int32_t masked_number(int32_t index, int32_t n)
{
    return (index & (n - 1)) ^ n;
}

Test(simd, a_mask_makes_rows_and_other_code_takes_over_if_they_are_short)
{
    cr_assert_eq(occurrences(masked_index, "load_lanes"), 2);
    cr_assert_eq(occurrences(masked_index, "iterate"), 3);
    for (int32_t n = 1; n < 200; n = 2 * n + (n == 64 ? -25 : 0))
        assert_computes(masked_index, 256, n, masked_number);
}

static const char transposed[] =
    "%column:i32 = srem iteration, $n\n%row:i32 = sdiv iteration, $n\n"
    "%down:i32 = mul %column, 1024:i32\n%index:i32 = add %down, %row\n"
    "%at:ptr = element[4] $in, %index\n%x:i32 = load[4] %at\n%old:i32 = load[4] %to\n"
    "%new:i32 = add %old, %x\nstore[4] %to, %new";

static int32_t transposed_number(int32_t index, int32_t n)
{
    return index % n * 1024 + index / n;
}

Test(simd, strips_of_columns_run_each_iteration_once)
{
    cr_assert_gt(occurrences(transposed, "phi"), occurrences(masked_index, "phi") + 2);
    for (int32_t n = 3; n < 140; n += 32)
        assert_computes(transposed, 140 * 1024, n, transposed_number);
}

/* Each iteration replaces its own row of `$n` with running totals, and gives the last. */
static const char row_totals[] =
    "%start:i32 = mul iteration, $n\njump head\n"
    "head:\n%k:i32 = phi entry 0:i32, body %next\n%sum:i32 = phi entry 0:i32, body %added\n"
    "%more:bool = slt %k, $n\nbranch %more, body, done\n"
    "body:\n%index:i32 = add %start, %k\n%at:ptr = element[4] $in, %index\n%x:i32 = load[4] %at\n"
    "%twice:i32 = mul %sum, 2:i32\n%added:i32 = sub %x, %twice\nstore[4] %at, %added\n"
    "%next:i32 = add %k, 1:i32\njump head\n"
    "done:\nstore[4] %to, %sum";

Test(simd, unit_stride_accesses_go_through_tiles_but_not_past_the_end_of_memory)
{
    cr_assert_eq(occurrences(row_totals, "load_tile"), 1);
    cr_assert_eq(occurrences(row_totals, "store_tile"), 1);
    for (size_t width = 0; width < COUNT_OF(test_widths); width++)
        for (int32_t n = 1; n < 30; n += 7) {
            int32_t *rows = counting_numbers((size_t)COUNT * n), totals[COUNT];
            run_body(row_totals, test_widths[width], rows, totals, n);
            uint32_t total = 0;
            for (int32_t index = 0; index < COUNT * n; index++) {
                total = index - (index % n ? 2 * total : 0);
                if (rows[index] != (int32_t)total ||
                    totals[index / n] != rows[index / n * n + n - 1])
                    cr_assert_fail("%u lanes, rows of %d, element %d", test_widths[width], n,
                                   index);
            }
        }
}

/* Each iteration fills its own run of `$n` with the numbers of its elements. */
static const char filled_inclusively[] =
    "%start:i32 = mul iteration, $n\n%last:i32 = add $n, -1:i32\njump head\n"
    "head:\n%k:i32 = phi entry 0:i32, body %next\n%x:f32 = phi entry 0:f32, body %raised\n"
    "%more:bool = sle %k, %last\nbranch %more, body, done\n"
    "body:\n%index:i32 = add %k, %start\n%at:ptr = element[4] $in, %index\nstore[4] %at, %x\n"
    "%raised:f32 = fadd %x, 1:f32\n%next:i32 = add %k, 1:i32\njump head\n"
    "done:";

Test(simd, stores_are_tiled_in_a_loop_whose_limit_is_inclusive)
{
    cr_assert_gt(occurrences(filled_inclusively, "store_tile"), 0);
    for (size_t width = 0; width < COUNT_OF(test_widths); width++)
        for (int32_t n = 7; n < 18; n += 2) {
            float *runs = fenced_memory((size_t)COUNT * n * sizeof *runs);
            run_body(filled_inclusively, test_widths[width], runs, NULL, n);
            for (int32_t index = 0; index < COUNT * n; index++)
                if (runs[index] != (float)(index % n))
                    cr_assert_fail("%u lanes, runs of %d, element %d", test_widths[width], n,
                                   index);
        }
}

/* The index goes from 255 back to 0. */
static const char wrapping_index[] =
    "%start:i32 = mul iteration, 256:i32\njump head\n"
    "head:\n%k:i32 = phi entry 0:i32, body %next\n%x:i32 = phi entry 0:i32, body %loaded\n"
    "%low:i8 = phi entry -4:i8, body %raised\n%more:bool = slt %k, $n\nbranch %more, body, done\n"
    "body:\n%raised:i8 = add %low, 1:i8\n%wide:i32 = zext %raised\n%index:i32 = add %start, %wide\n"
    "%at:ptr = element[4] $in, %index\n%loaded:i32 = load[4] %at\n%next:i32 = add %k, 1:i32\n"
    "jump head\n"
    "done:\nstore[4] %to, %x";

static int32_t last_wrapped(int32_t index, int32_t n)
{
    return 256 * index + (n + 252) % 256;
}

Test(simd, an_index_that_may_wrap_does_not_have_unit_stride)
{
    /* The extra elements keep the wrap away from the end of a page, where tiles are not used. */
    assert_computes(wrapping_index, (size_t)256 * COUNT + 128, 6, last_wrapped);
}

Test(simd, a_few_long_rows_stay_scalar)
{
    cr_assert_eq(occurrences_for(true, row_totals, "_tile"), 0);
    cr_assert_gt(occurrences_for(false, row_totals, "_tile"), 0);
}

static const char chosen_struct[] =
    "%product:i32 = mul iteration, $n\n%index:i32 = urem %product, 203:i32\n"
    "%first:ptr = element[12] $in, %index\n%third:ptr = offset[8] %first\n"
    "%z:i32 = load[4] %third\n%x:i32 = load[4] %first\n%sum:i32 = add %x, %z\nstore[4] %to, %sum";

static int32_t sum_of_chosen_fields(int32_t index, int32_t n)
{
    return 6 * (index * n % COUNT) + 2;
}

Test(simd, the_fields_of_scattered_structs_are_loaded_together)
{
    cr_assert_gt(occurrences(chosen_struct, "load_tile"), 0);
    assert_computes(chosen_struct, 3 * COUNT, 5, sum_of_chosen_fields);
}

static const char guarded[] =
    "%inside:bool = slt iteration, $n\nbranch %inside, divide, done\n"
    "divide:\ncheck[!range] %inside, iteration, $n\n%at:ptr = element[4] $in, iteration\n"
    "%x:i32 = load[4] %at\n%left:i32 = sub $n, %x\n%divisor:i64 = sext %left\n"
    "%wide:i64 = sdiv 1000:i64, %divisor\n%quotient:i32 = truncate %wide\n"
    "store[4] %to, %quotient\njump done\n"
    "done:";

static int32_t guarded_quotient(int32_t index, int32_t n)
{
    return index < n ? 1000 / (n - index) : 0;
}

Test(simd, inactive_lanes_do_not_load_divide_fault_or_store)
{
    assert_computes(guarded, 101, 101, guarded_quotient);
}

static const char swapping[] =
    "%odd:i32 = and iteration, 1:i32\n%swaps:bool = ne %odd, 0:i32\nbranch %swaps, keep, swap\n"
    "keep:\n%own:i32 = load[4] %to\njump done\n"
    "swap:\n%at:ptr = element[4] $in, iteration\n%old:i32 = load[4] %at\nstore[4] %at, $n\n"
    "jump done\n"
    "done:\n%x:i32 = phi keep %own, swap %old\nstore[4] %to, %x";

static int32_t even_numbers(int32_t index, int32_t n)
{
    (void)n;
    return index % 2 ? 0 : index;
}

Test(simd, a_masked_load_stays_before_the_store_that_follows_it)
{
    assert_computes(swapping, COUNT, -1, even_numbers);
}

Test(simd, a_fault_keeps_all_the_details_of_its_lane)
{
    static const char body[] =
        "%bad:bool = eq iteration, $n\nbranch %bad, fail, done\n"
        "fail:\n%wide:i64 = sext iteration\n%twice:i64 = add %wide, %wide\n"
        "fault[!range] 1:i32, iteration, 3:i64, %twice\ndone:\nstore[4] %to, iteration";
    int32_t *output = counting_numbers(COUNT);
    for (uint32_t lanes = 1; lanes <= 16; lanes *= 4) {
        IrFaultRecord record = run_body(body, lanes, NULL, output, 77);
        cr_assert(record.iteration == 77 && record.index == 1 && record.length == 77 &&
                  record.further[0] == 3 && record.further[1] == 154);
    }
}

static const char halving[] =
    "jump head\n"
    "head:\n%x:i32 = phi entry iteration, body %half\n%steps:i32 = phi entry 0:i32, body %next\n"
    "%more:bool = slt $n, %x\nbranch %more, body, done\n"
    "body:\n%half:i32 = ashr %x, 1:i32\n%next:i32 = add %steps, 1:i32\njump head\n"
    "done:\nstore[4] %to, %steps";

static int32_t halvings(int32_t index, int32_t n)
{
    return index > n ? 1 + halvings(index / 2, n) : 0;
}

Test(simd, each_lane_keeps_the_value_with_which_it_left_a_loop)
{
    cr_assert_eq(occurrences(halving, "lanes 32"), 1);
    assert_computes(halving, 1, 3, halvings);
}

Test(simd, a_fault_names_its_own_lane)
{
    static const char body[] =
        "%at:ptr = element[4] $in, iteration\n%x:i32 = load[4] %at\n%triple:i32 = mul %x, 3:i32\n"
        "%differs:bool = ne %triple, $n\ncheck[!range] %differs, %triple, %x";
    for (size_t width = 0; width < COUNT_OF(test_widths); width++)
        for (int32_t culprit = 77; culprit < COUNT; culprit += COUNT - 78) {
            IrFaultRecord record =
                run_body(body, test_widths[width], counting_numbers(COUNT), NULL, 3 * culprit);
            cr_assert(record.fault == 1 && record.iteration == culprit &&
                      record.index == 3 * culprit && record.length == culprit);
        }
}

static const char histogram[] =
    "%at:ptr = element[4] $in, iteration\n%x:i32 = load[4] %at\n%scaled:i32 = mul %x, $n\n"
    "%bin:ptr = element[4] $out, %scaled\n%old:i32 = atomic[add] %bin, 2:i32";

Test(simd, unused_atomics_go_to_private_bins_as_far_as_those_reach)
{
    cr_assert_eq(occurrences(histogram, "accumulate"), 1);
    for (size_t width = 0; width < COUNT_OF(test_widths); width++)
        for (int32_t spacing = 0; spacing <= 50; spacing += 50) {
            size_t count = 1 + (size_t)spacing * (COUNT - 1);
            int32_t *bins = counting_numbers(count);
            run_body(histogram, test_widths[width], counting_numbers(COUNT), bins, spacing);
            for (int32_t bin = 0; bin < (int32_t)count; bin++)
                if (bins[bin] != bin + (spacing ? 2 * (bin % spacing == 0) : 2 * COUNT))
                    cr_assert_fail("%u lanes, bin %d: %d", test_widths[width], bin, bins[bin]);
        }
}

Test(simd, unused_atomics_on_one_place_go_to_a_cell_in_each_lane)
{
    static const char body[] =
        "%inside:bool = slt iteration, $n\nbranch %inside, count, done\n"
        "count:\n%real:f32 = sitof iteration\n%a:f32 = atomic[fadd] $out, %real\n"
        "%second:ptr = offset[4] $out\n%negated:i32 = sub -1:i32, iteration\n"
        "%b:i32 = atomic[smax] %second, %negated\njump done\n"
        "done:";
    cr_assert_eq(occurrences(body, "atomic_lanes") + occurrences(body, "accumulate"), 0);
    for (size_t width = 0; width < COUNT_OF(test_widths); width++) {
        struct {
            float sum;
            int32_t greatest;
        } totals = {0.5F, -9};
        run_body(body, test_widths[width], NULL, &totals, 101);
        cr_assert(totals.sum == 5050.5F && totals.greatest == -1, "%u lanes", test_widths[width]);
        run_body(body, test_widths[width], NULL, NULL, 0); /* a target that is never reached */
    }
}

Test(simd, atomics_that_may_reach_either_of_two_buffers_are_not_privatised)
{
    static const char body[] =
        "%low:bool = slt iteration, $n\n%either:ptr = select %low, $in, $out\n"
        "%a:i32 = atomic[add] %either, 1:i32";
    cr_assert_eq(occurrences(body, "accumulate"), 0);
    int32_t low = 0, high = 0;
    run_body(body, 16, &low, &high, 3);
    cr_assert(low == 3 && high == COUNT - 3);
}

Test(simd, an_atomic_whose_result_is_used_gives_each_lane_its_own)
{
    static const char body[] =
        "%ticket:i32 = atomic[add] $in, 1:i32\n%at:ptr = element[4] $out, %ticket\n"
        "store[4] %at, 1:i32";
    for (size_t width = 0; width < COUNT_OF(test_widths); width++) {
        int32_t counter = 0, *taken = fenced_memory(COUNT * sizeof *taken), sum = 0;
        run_body(body, test_widths[width], &counter, taken, 0);
        for (size_t index = 0; index < COUNT; index++)
            sum += taken[index];
        cr_assert(counter == COUNT && sum == COUNT);
    }
}

Test(simd, a_loop_that_takes_tickets_without_waiting_runs_in_lanes)
{
    static const char body[] =
        "jump head\n"
        "head:\n%k:i32 = phi entry 0:i32, body %next\n%more:bool = slt %k, $n\n"
        "branch %more, body, done\n"
        "body:\n%ticket:i32 = atomic[add] $in, 1:i32\n%at:ptr = element[4] $out, %ticket\n"
        "store[4] %at, iteration\n%next:i32 = add %k, 1:i32\njump head\n"
        "done:";
    int32_t counter = 0, *owners = fenced_memory((size_t)2 * COUNT * sizeof *owners);
    run_body(body, 16, &counter, owners, 2);
    cr_assert_eq(counter, 2 * COUNT);
    for (int32_t ticket = 0; ticket < 32; ticket++)
        cr_assert_eq(owners[ticket], ticket % 16);
}

Test(simd, a_spin_lock_does_not_wait_for_the_lane_beside_it, .timeout = 60)
{
    static const char body[] =
        "jump wait\n"
        "wait:\n%held:i32 = atomic[exchange] $in, 1:i32\n%busy:bool = ne %held, 0:i32\n"
        "branch %busy, wait, work\n"
        "work:\nstore[4] %to, iteration\n%one:i32 = atomic[exchange] $in, 0:i32";
    int32_t lock = 0, output[COUNT];
    run_body(body, 16, &lock, output, 0);
    cr_assert(lock == 0 && output[COUNT - 1] == COUNT - 1);
}

Test(simd, a_conditional_claim_does_not_keep_a_kernel_scalar)
{
    static const char body[] =
        "%x:i32 = load[4] %to\n%more:i32 = add %x, 1:i32\nstore[4] %to, %more\n"
        "%found:bool = eq %x, $n\nbranch %found, claim, done\n"
        "claim:\n%old:i32 = atomic[exchange] $in, iteration\njump done\n"
        "done:";
    cr_assert_eq(occurrences(body, "masked tail"), 1);
}

Test(simd, chasing_indices_stays_scalar)
{
    static const char body[] =
        "%a:ptr = element[4] $in, iteration\n%x:i32 = load[4] %a\n%b:ptr = element[4] $in, %x\n"
        "%y:i32 = load[4] %b\n%c:ptr = element[4] $out, %y\nstore[4] %c, %x";
    cr_assert_eq(occurrences(body, "masked tail"), 0);
}

Test(simd, a_cycle_with_two_entries_stays_scalar)
{
    static const char body[] =
        "%odd:bool = slt iteration, $n\nbranch %odd, left, right\n"
        "left:\n%a:i32 = phi entry 0:i32, right %d\n%b:i32 = add %a, 3:i32\njump right\n"
        "right:\n%c:i32 = phi entry 0:i32, left %b\n%d:i32 = add %c, 1:i32\n"
        "%more:bool = slt %d, 10:i32\nbranch %more, left, done\n"
        "done:\nstore[4] %to, %d";
    cr_assert_eq(occurrences(body, "masked tail"), 0);
}

Test(simd, a_large_output_is_written_whole_at_any_alignment)
{
    IrModule *module = kernel_with("store[4] %to, iteration");
    TestKernel kernel = load_kernel(module, 0);
    for (size_t shift = 0; shift < 68; shift++) {
        uint8_t *bytes = fenced_memory(COUNT * sizeof(int32_t) + shift);
        IrFaultRecord record = {0};
        kernel.entry(0, COUNT, &record, (uint64_t[]){0, (uintptr_t)bytes, 0}, INT32_MAX);
        cr_assert_arr_eq(bytes, counting_numbers(COUNT), COUNT * sizeof(int32_t));
        cr_assert(!shift || !bytes[COUNT * sizeof(int32_t)]);
    }
    codegen_unload(kernel.loaded);
    ir_module_destroy(module);
}
