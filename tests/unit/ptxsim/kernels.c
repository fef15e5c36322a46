/* Kernels that the simulator must fail, each beside the nearest one that it must not. */
#include "tests/unit/ptxsim/card.h"

#include <criterion/redirect.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 64 };

typedef struct Case {
    const char *wrong, *right;
    Result result;
    const char *words;
} Case;

static void expect_cases(uint32_t sm, const Case *cases, size_t count)
{
    ptxsim.races = true;
    for (const Case *each = cases; each < cases + count; each++) {
        card_open(sm);
        cr_assert_eq(card_run(each->right, THREADS), SUCCESS, "%s: %s", each->right,
                     ptxsim.complaint);
        expect_complaint(card_run(each->wrong, THREADS), each->result, each->words);
        cr_expect_eq(cuCtxSynchronize(), each->result, "the context outlived %s", each->wrong);
    }
}

Test(kernels, bad_accesses_fail)
{
    static const Case cases[] = {
        {"st.global.b32 [%own+3844], 1;", "st.global.b32 [%own+3840], 1;", ERROR_ILLEGAL_ADDRESS,
         "4 bytes at offset 4096 of an allocation of 4096; thread 63"},
        {"ld.b32 %r0, [%own-4];", "@%odd ld.b32 %r0, [%own-4];", ERROR_ILLEGAL_ADDRESS,
         "at offset -4"},
        {"ld.global.b8 %r0, [8];", "", ERROR_ILLEGAL_ADDRESS, "in no allocation"},
        {"cvt.u32.u64 %r0, %cells; cvt.u64.u32 %d0, %r0; ld.global.b8 %r0, [%d0];", "",
         ERROR_ILLEGAL_ADDRESS, "in no allocation"},
        {"ld.shared.b32 %r0, [shared+256];", "ld.shared.b32 %r0, [shared+252];",
         ERROR_ILLEGAL_ADDRESS, "of a state space of 256"},
        {"st.local.b32 [local+256], 1;", "st.local.b32 [local+252], 1;", ERROR_ILLEGAL_ADDRESS,
         "of a state space of 256"},
        {"ld.param.b32 %r0, [cells+8];", "ld.param.b32 %r0, [cells+4];", ERROR_ILLEGAL_ADDRESS,
         "of a state space of 8"},
        {"mov.u64 %d0, shared; ld.b32 %r0, [%d0];",
         "cvta.shared.u64 %d0, shared; ld.b32 %r0, [%d0];", ERROR_ILLEGAL_ADDRESS,
         "in no allocation"},
        {"st.global.b32 [%own+2], 1;", "st.global.b16 [%own+2], 1;", ERROR_MISALIGNED_ADDRESS,
         "misaligned"},
        {"ld.global.v2.b32 {%r0, %r1}, [%own];", "@!%odd ld.global.v2.b32 {%r0, %r1}, [%own];",
         ERROR_MISALIGNED_ADDRESS, "8 bytes at misaligned"},
        {"cvta.local.u64 %d0, local; atom.add.u32 %r0, [%d0], 1;",
         "cvta.shared.u64 %d0, shared; atom.add.u32 %r0, [%d0], 1;", ERROR_INVALID_ADDRESS_SPACE,
         "does not allow this"},
        {"ld.global.nc.b32 %r0, [%own]; st.global.b8 [%own+3], 1;",
         "ld.global.nc.b16 %r0, [%own]; st.global.b8 [%own+3], 1;", ERROR_LAUNCH_FAILED,
         "both written and read by ld.global.nc"},
        {"st.global.b32 [%own], 1; ld.global.nc.b32 %r0, [%own+252];",
         "st.global.b32 [%own], 1; ld.global.nc.b32 %r0, [%own+256];", ERROR_LAUNCH_FAILED,
         "byte 252 is both written and read"},
    };
    expect_cases(90, cases, COUNT_OF(cases));
    ptxsim.scatter_steps = 0; /* so that whole warps are checked at once */
    expect_cases(90, cases, COUNT_OF(cases));
}

#define BRANCH(even, odd) "@%odd bra other;\n" even "\nbra join;\nother: " odd "\njoin:"
#define SHUFFLE(mask) "shfl.sync.idx.b32 %r0, 1, 0, 31, " mask ";"

Test(kernels, bad_control_flow_fails)
{
    static const Case cases[] = {
        {"@%odd trap;", "", ERROR_LAUNCH_FAILED, "a trap"},
        {"@%odd bra.uni done; done:", "@%odd bra done; done:", ERROR_LAUNCH_FAILED,
         "bra.uni is divergent"},
        {"table: .branchtargets done; brx.idx 1, table; done:",
         "table: .branchtargets done; brx.idx 0, table; done:", ERROR_INVALID_PC,
         "beyond the branch targets"},
        {"} .func unused() {", "", ERROR_INVALID_PC, "off the end"},
        {SHUFFLE("0x55555555"), "@!%odd " SHUFFLE("0x55555555"), ERROR_ILLEGAL_INSTRUCTION,
         "not in its member mask"},
        {BRANCH(SHUFFLE("-1"), "barrier.sync 0;"), BRANCH(SHUFFLE("-1"), SHUFFLE("-1")),
         ERROR_LAUNCH_TIMEOUT, "never come"},
        {BRANCH("barrier.sync 0;", "barrier.sync 1;"), BRANCH("barrier.sync 1;", "barrier.sync 1;"),
         ERROR_LAUNCH_TIMEOUT, "another barrier"},
        {BRANCH("bar.sync 0;", "bar.sync 0;"), "@%odd exit; bar.sync 0;", ERROR_LAUNCH_FAILED,
         "an aligned barrier is divergent"},
    };
    expect_cases(90, cases, COUNT_OF(cases));
}

#define STORE_OWN "mad.lo.u32 %r0, %tid.x, 4, shared; st.shared.b32 [%r0], 1;"
#define LOAD_FROM(distance) "xor.b32 %r0, %r0, " distance "; ld.shared.b32 %r1, [%r0];"

Test(kernels, races_in_shared_memory_fail)
{
    static const Case cases[] = {
        {STORE_OWN LOAD_FROM("4"), STORE_OWN "bar.warp.sync -1;" LOAD_FROM("4"),
         ERROR_LAUNCH_FAILED, "race on shared byte"},
        {STORE_OWN "bar.warp.sync -1;" LOAD_FROM("128"), STORE_OWN "bar.sync 0;" LOAD_FROM("128"),
         ERROR_LAUNCH_FAILED, "race on shared byte"},
        {"st.shared.b32 [shared], 1;", "st.volatile.shared.b32 [shared], 1;", ERROR_LAUNCH_FAILED,
         "another thread's write"},
        {"red.shared.add.u32 [shared], 1; ld.shared.b32 %r0, [shared];",
         "red.shared.add.u32 [shared], 1; ld.shared.b32 %r0, [shared+4];", ERROR_LAUNCH_FAILED,
         "race on shared byte 0"},
        {STORE_OWN "ld.shared.b8 %r1, [shared+3];",
         "add.u32 %r0, %tid.x, shared; st.shared.b8 [%r0], 1;", ERROR_LAUNCH_FAILED,
         "race on shared byte 3"},
    };
    expect_cases(90, cases, COUNT_OF(cases));
}

Test(kernels, old_cards_need_whole_and_convergent_masks)
{
    static const Case cases[] = {
        {"@%odd exit;" SHUFFLE("-1"), "@%odd exit;" SHUFFLE("0x55555555"), ERROR_LAUNCH_FAILED,
         "may not name lanes that have ended (0xaaaaaaaa)"},
        {BRANCH(SHUFFLE("-1"), SHUFFLE("-1")), SHUFFLE("-1"), ERROR_LAUNCH_FAILED,
         "must be convergent"},
    };
    expect_cases(61, cases, COUNT_OF(cases));
    card_open(70);
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        require(card_run(cases[index].wrong, THREADS));
}

Test(kernels, a_lock_within_a_warp_hangs_only_on_old_cards)
{
    static const char body[] = "retry: atom.cas.b32 %r0, [%cells], 0, 1; setp.ne.b32 %p0, %r0, 0;\n"
                               "@%p0 bra retry; ld.b32 %r1, [%cells+4]; add.s32 %r1, %r1, 1;\n"
                               "st.b32 [%cells+4], %r1; atom.exch.b32 %r0, [%cells], 0;";
    ptxsim.watchdog_steps = 100000;
    card_open(70);
    require(card_run(body, THREADS));
    cr_assert_eq(card_cell(1), THREADS);
    card_open(61);
    expect_complaint(card_run(body, THREADS), ERROR_LAUNCH_TIMEOUT, "watchdog");
}

/* The odd lanes wait for the even ones, whose code comes later. */
#define AWAIT(poll)                                                                      \
    "@!%odd bra signal; retry: " poll " setp.eq.b32 %p0, %r0, 0; @%p0 bra retry; ret;\n" \
    "signal: st.volatile.b32 [%cells], 1;"

Test(kernels, a_lane_that_polls_soon_lets_the_others_run)
{
    static const char *const bodies[] = {
        AWAIT("atom.add.u32 %r0, [%cells], 0;"),
        AWAIT("atom.exch.b32 %r0, [%cells+4], 0; ld.b32 %r0, [%cells];"),
        AWAIT("ld.volatile.b32 %r0, [%cells];")};
    ptxsim.scatter_steps = 0;
    ptxsim.watchdog_steps = 100;
    for (size_t index = 0; index < COUNT_OF(bodies); index++) {
        card_open(70);
        cr_expect_eq(card_run(bodies[index], 32), SUCCESS, "%s", bodies[index]);
    }
}

Test(kernels, nothing_starts_as_zero)
{
    static const char *const bodies[] = {"st.b32 [%own], %r0;",
                                         "ld.shared.b32 %r0, [shared]; st.b32 [%own], %r0;",
                                         "ld.local.b32 %r0, [local]; st.b32 [%own], %r0;",
                                         "shfl.sync.idx.b32 %r0, 0, 1, 31, 1; st.b32 [%own], %r0;"};
    for (size_t index = 0; index < COUNT_OF(bodies); index++) {
        card_open(90);
        require(card_run(bodies[index], 1));
        cr_expect_neq(card_cell(0), 0, "%s", bodies[index]);
    }
    require(cuMemAlloc_v2(&card.cells, CELL_BYTES));
    cr_expect_neq(card_cell(0), 0);
}

Test(kernels, each_thread_runs_once_and_out_of_order)
{
    enum { BLOCKS = 12 };
    card_open(90);
    require(card_load_body("atom.add.u32 %r0, [%cells+4092], 1; mad.wide.u32 %d0, %r0, 4, %cells;"
                           "mad.lo.u32 %r1, %ctaid.x, %ntid.x, %tid.x; st.b32 [%d0], %r1;"));
    require(card_launch(BLOCKS, THREADS));
    require(cuStreamSynchronize(card.stream));
    bool ran[BLOCKS * THREADS] = {false};
    size_t in_order = 0;
    for (size_t turn = 0; turn < COUNT_OF(ran); turn++) {
        uint32_t thread = card_cell(turn);
        cr_assert(thread < COUNT_OF(ran) && !ran[thread]);
        ran[thread] = true;
        in_order += thread % THREADS == turn % THREADS;
    }
    cr_assert_lt(in_order, COUNT_OF(ran) / 2);
}

Test(kernels, going_on_prints_what_a_card_would_not_trap)
{
    ptxsim.go_on = true;
    ptxsim.scatter_steps = 0;
    card_open(90);
    expect_complaint(card_run("@%odd bra.uni done; done:", 2), SUCCESS, "bra.uni is divergent");
    char line[SIMULATOR_MESSAGE_BYTES];
    cr_assert_not_null(fgets(line, sizeof line, cr_get_redirected_stderr()));
    cr_assert(strstr(line, "ptxsim: bra.uni") && strstr(line, "line 10: @%odd bra.uni"), "%s",
              line);
    expect_complaint(card_run("trap;", 1), ERROR_LAUNCH_FAILED, "a trap");
}
