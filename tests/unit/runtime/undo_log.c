/* Threads race to write some bytes of a few ranges, again and again, and the others are written
 * without saving. The log must bring back exactly the former. For a long run, set CILGPU_TEST_SEEDS
 * to FIRST:COUNT. */
#include "runtime/cpu/undo_log.h"
#include "ir/os/processors.h"
#include "ir/undo/runs.h"
#include "runtime/support/thread_pool.h"
#include "tests/unit/codegen/kernel.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>

enum { SIZE_BYTES = 1 << 16, RANGE_LIMIT = 40, MASK_COUNT = 3, WRITES = 400, GRAIN = 10 };

static uint8_t memory[SIZE_BYTES], initial[SIZE_BYTES];
static bool is_ours[SIZE_BYTES], is_written[SIZE_BYTES];
static Piece ranges[RANGE_LIMIT];
static size_t range_count;
static UndoLog *undo_log;

static void choose_ranges(uint64_t *state)
{
    static const size_t longest[] = {3, 70, 900, SIZE_BYTES / RANGE_LIMIT / 2};
    size_t limit = longest[next_random(state) % 4];
    range_count = 1 + (next_random(state) % RANGE_LIMIT);
    memset(is_ours, 0, sizeof is_ours);
    size_t at = (size_t)MASK_COUNT * 64;
    for (size_t index = 0; index < range_count; index++) {
        at += next_random(state) % 2 ? next_random(state) % limit / 2 : 0;
        ranges[index] = (Piece){memory + at, 1 + (next_random(state) % limit)};
        for (size_t end = at + ranges[index].size_bytes; at < end; at++)
            is_ours[at] = limit > 100 ? at / 300 % 4 != 0 : next_random(state) % 4 != 0;
    }
}

/* Of few values, so that a byte often gets its first one again. */
static void write_byte(size_t at, uint64_t *state)
{
    memory[at] = (uint8_t)(next_random(state) % 3);
    is_written[at] = true;
}

static bool write_run(CodegenLogWriter *writer, size_t at, uint64_t *state)
{
    size_t size_bytes = 0;
    for (size_t most = next_random(state) % 2 ? 8 : 700;
         size_bytes < most && is_ours[at + size_bytes];)
        size_bytes++;
    IrRun run = {size_bytes};
    if (next_random(state) % 2) {
        run.step_bytes = 2 + (next_random(state) % (IR_RUN_STEP_LIMIT - 1));
        run.element_bytes = 1 + (next_random(state) % 8 % (run.step_bytes - 1));
    }
    if (!writer->save_run(writer, (uintptr_t)(memory + at), (uint64_t)ir_pack_run(run)))
        return false;
    for (size_t byte = 0; byte < size_bytes; byte++)
        if (!run.step_bytes || byte % run.step_bytes < run.element_bytes)
            write_byte(at + byte, state);
    return true;
}

/* As a vector's first lanes may be idle, it starts before its range. */
static bool write_masked(CodegenLogWriter *writer, const Piece *range, size_t at, uint64_t *state)
{
    uint64_t masks[MASK_COUNT] = {0};
    at -= next_random(state) % (sizeof masks * 8);
    for (size_t bit = 0; bit < sizeof masks * 8; bit++)
        if (is_ours[at + bit] && (size_t)(memory + at + bit - range->host) < range->size_bytes)
            masks[bit / 64] |= next_random(state) % 2 << bit % 64;
    if (!writer->save_masked(writer, (uintptr_t)(memory + at), masks, MASK_COUNT))
        return false;
    for (size_t bit = 0; bit < sizeof masks * 8; bit++)
        if (masks[bit / 64] >> bit % 64 & 1)
            write_byte(at + bit, state);
    return true;
}

static bool write_piece(void *seed, uint64_t begin, uint64_t count)
{
    uint64_t state = (*(const uint64_t *)seed * WRITES) + begin;
    CodegenLogWriter *writer = undo_log_take_writer(undo_log);
    bool is_saved = true;
    while (count-- && is_saved) {
        const Piece *range = &ranges[next_random(&state) % range_count];
        size_t at = (size_t)(range->host - memory) + (next_random(&state) % range->size_bytes);
        is_saved = next_random(&state) % 4 ? write_run(writer, at, &state)
                                           : write_masked(writer, range, at, &state);
    }
    undo_log_give_back(writer);
    return is_saved;
}

Test(undo_log, restores_what_racing_threads_saved_and_nothing_else)
{
    Diag diag;
    undo_log = undo_log_create(&diag);
    SeedRange seeds = test_seeds(300);
    for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
        uint64_t state = seed;
        choose_ranges(&state);
        for (size_t at = 0; at < SIZE_BYTES; at++)
            initial[at] = memory[at] = (uint8_t)(next_random(&state) % 3);
        memset(is_written, 0, sizeof is_written);
        cr_assert(undo_log_begin(undo_log, ranges, range_count, seed % 2, &diag));
        thread_pool_run(
            &(Work){.task = write_piece, .state = &seed, .count = WRITES, .grain = GRAIN});
        for (size_t at = 0; at < SIZE_BYTES; at++)
            if (!is_written[at])
                initial[at] = memory[at] = UINT8_MAX;
        uint64_t saved_bytes = undo_log_end(undo_log, true);
        cr_assert(memcmp(initial, memory, SIZE_BYTES) == 0, "seed %lu", seed);
        cr_assert_leq(saved_bytes, (uint64_t)2 * SIZE_BYTES, "seed %lu", seed);
    }
    undo_log_destroy(undo_log);
}

/* The number of the launch, which empties the directory, runs out on the way. */
Test(undo_log, a_launch_sees_nothing_of_those_before)
{
    Diag diag;
    undo_log = undo_log_create(&diag);
    ranges[0] = (Piece){memory, SIZE_BYTES};
    for (uint32_t launch = 0; launch < 3U << 16U; launch++) {
        uint8_t *byte = memory + (launch % (1U << 16U) ? 0 : IR_CACHE_LINE_BYTES);
        bool is_saved = undo_log_begin(undo_log, ranges, 1, false, &diag);
        CodegenLogWriter *writer = undo_log_take_writer(undo_log);
        is_saved = is_saved && writer->save_run(writer, (uintptr_t)byte, 1);
        undo_log_give_back(writer);
        *byte = 1;
        undo_log_end(undo_log, true);
        if (!is_saved || *byte)
            cr_assert_fail("launch %u", launch);
    }
    undo_log_destroy(undo_log);
}

static uint8_t *page;

/* Another writer's turn, when the first begins to copy the block. */
static void overtake(int signal_number)
{
    (void)signal_number;
    mprotect(page, 1, PROT_READ | PROT_WRITE);
    CodegenLogWriter *writer = undo_log_take_writer(undo_log);
    writer->save_run(writer, (uintptr_t)page, 1);
    *page = 1;
    undo_log_give_back(writer);
}

Test(undo_log, a_copy_that_another_thread_overtakes_is_dropped)
{
    if (processors_count() < 2)
        cr_skip_test("the process has one processor");
    Diag diag;
    undo_log = undo_log_create(&diag);
    page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = overtake}, NULL);
    for (int turn = 0; turn < 4; turn++) {
        ranges[0] = (Piece){page, 1};
        cr_assert(undo_log_begin(undo_log, ranges, 1, turn / 2, &diag));
        mprotect(page, 1, PROT_NONE);
        CodegenLogWriter *writer = undo_log_take_writer(undo_log);
        cr_assert(writer->save_run(writer, (uintptr_t)page, 1));
        cr_assert_eq((*page)++, 1);
        undo_log_give_back(writer);
        undo_log_end(undo_log, true);
        cr_assert_eq(*page, 0);
    }
    undo_log_destroy(undo_log);
}
