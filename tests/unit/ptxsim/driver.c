/* The rules of the Driver API, and what a test can make of the simulated driver. */
#include "tests/unit/ptxsim/card.h"

#include <string.h>

#define INCREMENT "red.add.u32 [%cells], 1;"

static uint32_t *pinned_cell(void)
{
    void *bytes = NULL;
    require(cuMemHostAlloc(&bytes, sizeof(uint32_t), 0));
    return memset(bytes, 0xff, sizeof(uint32_t));
}

static void expect_warning(const char *words)
{
    cr_expect(ptxsim.warning && strstr(ptxsim.warning, words), "no warning of '%s'", words);
    ptxsim.warning = NULL;
}

Test(driver, bad_calls_are_refused)
{
    card_open(90);
    uint32_t *pinned = pinned_cell();
    uint64_t address = 0;
    expect_complaint(cuDeviceGet(&(int){0}, 1), ERROR_INVALID_DEVICE, "no device 1");
    expect_complaint(cuMemAlloc_v2(&address, 0), ERROR_INVALID_VALUE, "no bytes");
    expect_complaint(cuMemFree_v2(card.cells + 4), ERROR_INVALID_VALUE, "starts no allocation");
    expect_complaint(cuMemFree_v2((uintptr_t)pinned), ERROR_INVALID_VALUE, "starts no allocation");
    expect_complaint(cuMemsetD8Async(card.cells + 1, 0, CELL_BYTES, card.stream),
                     ERROR_INVALID_VALUE, "not within an allocation");
    expect_complaint(cuMemcpyDtoHAsync_v2(pinned, card.cells, 8, card.stream), ERROR_INVALID_VALUE,
                     "overruns pinned memory");

    require(card_load_body(""));
    expect_complaint(card_launch(0, 32), ERROR_INVALID_VALUE, "a grid of (0,1,1)");
    expect_complaint(card_launch(1, 1025), ERROR_INVALID_VALUE, "a block of (1025,1,1)");
    require(cuModuleUnload(card.module));
    expect_complaint(card_launch(1, 32), ERROR_INVALID_HANDLE, "no such function");
    require(card_load(".entry kernel(.param .u64 .ptr .align 512 cells) .reqntid 8 { ret; }"));
    expect_complaint(card_launch(1, 4), ERROR_INVALID_VALUE, "a block of (4,1,1)");
    expect_complaint(card_launch(1, 8), ERROR_MISALIGNED_ADDRESS, "declared aligned to 512");

    require(cuStreamDestroy_v2(card.stream));
    expect_complaint(cuStreamSynchronize(card.stream), ERROR_INVALID_HANDLE, "no such stream");
    require(cuDevicePrimaryCtxRelease_v2(0));
    expect_complaint(cuCtxSynchronize(), ERROR_CONTEXT_IS_DESTROYED, "has been released");
    expect_complaint(cuDevicePrimaryCtxRelease_v2(0), ERROR_INVALID_CONTEXT, "not retained");
    require(cuCtxPopCurrent_v2(NULL));
    expect_complaint(cuMemAlloc_v2(&address, 1), ERROR_INVALID_CONTEXT, "no context is current");
}

Test(driver, what_stalls_is_allowed_with_a_warning)
{
    card_open(90);
    uint32_t pageable = 0, *pinned = pinned_cell();
    require(cuMemcpyDtoHAsync_v2(pinned, card.cells, 4, card.stream));
    cr_expect_null(ptxsim.warning);
    require(cuMemFreeHost(pinned));
    expect_warning("freed under a queued copy");
    require(cuMemcpyHtoDAsync_v2(card.cells, &pageable, 4, card.stream));
    expect_warning("pageable");
    require(card_load_body(""));
    expect_warning("without a log");
    require(card_launch(1, 1));
    require(cuModuleUnload(card.module));
    expect_warning("unloaded under a queued launch");
    require(cuMemsetD8Async(card.cells, 0, 4, card.stream));
    require(cuStreamDestroy_v2(card.stream));
    expect_warning("destroyed with commands");
    require(cuStreamCreate(&card.stream, 0));
    expect_warning("waits for the default stream");
    require(cuDevicePrimaryCtxRelease_v2(0));
    expect_warning("released while it is current");
    cr_expect_eq(ptxsim.live_objects, 2, "the stream and the cells were never freed");
    cr_expect_str_empty(ptxsim.complaint);
}

Test(driver, work_is_done_only_when_it_is_waited_for)
{
    card_open(90);
    uint32_t *result = pinned_cell();
    require(card_load_body(INCREMENT));
    require(card_launch(1, 3));
    require(cuMemcpyDtoHAsync_v2(result, card.cells, 4, card.stream));
    cr_assert_eq(cuStreamQuery(card.stream), ERROR_NOT_READY);
    cr_assert(*result == UINT32_MAX && ptxsim.queued_commands == 1);
    require(cuStreamSynchronize(card.stream));
    cr_assert_eq(*result, 3);
    require(cuStreamQuery(card.stream));

    ptxsim.early = true;
    require(card_launch(1, 3));
    require(cuMemcpyDtoHAsync_v2(result, card.cells, 4, card.stream));
    cr_assert_eq(*result, 6);
}

static Result read_in_another_stream(bool waits_for_event)
{
    card_open(90);
    Stream *other = NULL;
    Event *event = NULL;
    require(cuStreamCreate(&other, STREAM_NON_BLOCKING));
    require(cuEventCreate(&event, 0));
    require(card_load_body(INCREMENT));
    require(card_launch(1, 1));
    require(cuEventRecord(event, card.stream));
    if (waits_for_event)
        require(cuStreamWaitEvent(other, event, 0));
    require(cuMemcpyDtoHAsync_v2(pinned_cell(), card.cells, 4, other));
    return cuCtxSynchronize();
}

Test(driver, a_copy_may_not_race_with_another_stream)
{
    require(read_in_another_stream(true));
    expect_complaint(read_in_another_stream(false), ERROR_LAUNCH_FAILED, "may race");
}

Test(driver, a_frame_is_reserved_for_every_thread_and_kept)
{
    enum { FRAME_BYTES = 64000, THREADS = 4 * 1536 };
    card_open(89);
    require(card_load(".func deep() { .local .b8 inner[4000]; ret; }\n"
                      ".entry kernel() { .local .b8 outer[60000]; call deep; ret; }"));
    int local_bytes = 0;
    require(cuFuncGetAttribute(&local_bytes, FUNCTION_LOCAL_BYTES, card.kernel));
    cr_assert_eq(local_bytes, FRAME_BYTES);

    ptxsim.free_bytes = 100 << 20;
    cr_assert_eq(card_launch(1, 4), ERROR_OUT_OF_MEMORY);
    ptxsim.free_bytes = UINT64_MAX;
    size_t before_bytes = 0, after_bytes = 0, total_bytes = 0, stack_bytes = 0;
    require(cuMemGetInfo_v2(&before_bytes, &total_bytes));
    require(card_launch(1, 4));
    require(cuModuleUnload(card.module));
    require(cuMemGetInfo_v2(&after_bytes, &total_bytes));
    require(cuCtxGetLimit(&stack_bytes, LIMIT_STACK_SIZE));
    cr_assert_eq(stack_bytes, FRAME_BYTES);
    cr_assert_eq(before_bytes - after_bytes, (size_t)(FRAME_BYTES - 1024) * THREADS);

    require(cuCtxSetLimit(LIMIT_STACK_SIZE, 1024));
    cr_assert_eq(ptxsim.reserved_bytes, 0);
    expect_complaint(cuCtxSetLimit(LIMIT_STACK_SIZE, 1 << 20), ERROR_INVALID_VALUE, "local memory");
}

Test(driver, waits_spin_unless_a_flag_says_otherwise)
{
    card_open(90);
    ptxsim.spinning_waits = 0;
    Event *event = NULL;
    require(cuEventCreate(&event, EVENT_BLOCKING_SYNC));
    require(cuEventRecord(event, card.stream));
    require(cuEventSynchronize(event));
    cr_assert(ptxsim.spinning_waits == 0 && ptxsim.blocking_waits == 1);
    require(cuStreamSynchronize(card.stream));
    cr_assert(ptxsim.spinning_waits == 1 && ptxsim.blocking_waits == 1);
    require(cuDevicePrimaryCtxSetFlags_v2(0, SCHEDULE_BLOCKING_SYNC));
    require(cuStreamSynchronize(card.stream));
    cr_assert(ptxsim.spinning_waits == 1 && ptxsim.blocking_waits == 2);
    cr_assert_eq(ptxsim.context_flags, SCHEDULE_BLOCKING_SYNC);
}

Test(driver, only_some_failures_ruin_the_context)
{
    static const unsigned ruinous[] = {214, 226, 700, 702, 709, 710, 714, 715,
                                       716, 717, 718, 719, 721, 810, 911};
    for (size_t index = 0; index <= COUNT_OF(ruinous); index++) {
        bool ruins = index < COUNT_OF(ruinous);
        card_open(90);
        ptxsim.failure = ruins ? ruinous[index] : ERROR_OUT_OF_MEMORY;
        ptxsim.outage = (Outage){.start = 2};
        require(cuCtxSynchronize());
        cr_assert_eq(cuCtxSynchronize(), ptxsim.failure);
        cr_assert_eq(cuCtxSynchronize(), ruins ? ptxsim.failure : SUCCESS);
        const char *name = NULL;
        require(cuGetErrorName((Result)ptxsim.failure, &name));
    }
}

Test(driver, freeing_works_even_when_it_is_made_to_fail)
{
    card_open(90);
    int live_objects = ptxsim.live_objects;
    ptxsim.outage = (Outage){.start = 1, .lasts = true};
    cr_assert_eq(cuMemFree_v2(card.cells), ptxsim.failure);
    cr_assert(ptxsim.ending_failed && ptxsim.live_objects == live_objects - 1);
}

Test(driver, a_chosen_launch_fails_when_it_runs)
{
    ptxsim.failing_launch = 2;
    ptxsim.failure = ERROR_CONTAINED;
    card_open(90);
    require(card_run(INCREMENT, 1));
    require(card_launch(1, 1));
    cr_assert_eq(cuStreamQuery(card.stream), ERROR_CONTAINED);
    cr_assert_eq(card_launch(1, 1), ERROR_CONTAINED);
}
