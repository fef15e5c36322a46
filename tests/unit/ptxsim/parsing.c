/* PTX that the simulator must refuse to load. */
#include "tests/unit/ptxsim/card.h"

Test(parsing, bad_instructions_are_named)
{
    static const struct {
        const char *body, *words;
    } cases[] = {
        {"pmevent 1;", "line 10: unknown instruction 'pmevent'"},
        {"add.fancy.s32 %r0, 1, 2;", "(.fancy)"},
        {"sqrt.s32 %r0, 1;", "unknown instruction 'sqrt.s32'"},
        {"add.f16 %h0, %h1, %h2;", "unknown instruction 'add.f16'"},
        {"shfl.idx.b32 %r0, %r1, 0, 31;", "unknown instruction 'shfl.idx.b32'"},
        {"add.s32 %r0, 1, 2, 3;", "unknown form of 'add.s32'"},
        {"add.s32 %r0, %d0, 2;", "'%d0' has 64 bits where 32 are needed"},
        {"add.s32 %r8, 1, 2;", "unknown operand '%r8'"},
        {"{ .reg .b32 %inner; } mov.b32 %r0, %inner;", "unknown operand '%inner'"},
        {"add.f32 %r0, %r1, 2;", "where a real is needed"},
        {"ld.global.v4.b32 {%r0, %r1}, [%cells];", "wrong length"},
        {"ld.global.b32 %r0, [shared];", "'shared' is in another state space"},
        {"ld.global.b32 %r0, [%cells+4294967296];", "more than 32 bits"},
        {"st.param.b64 [cells], 0;", "cannot be written"},
        {"bra nowhere;", "unknown label 'nowhere'"},
        {"twice: twice:", "'twice' is defined twice"},
        {"call absent;", "unknown function 'absent'"},
        {".shared .b8 large[49000];", "bytes of static shared memory"},
        {"mov.b32 %r0, \xc3\xa9;", "not ASCII"},
        {"{", "unknown instruction ''"},
    };
    card_open(90);
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        expect_complaint(card_load_body(cases[index].body), ERROR_INVALID_PTX, cases[index].words);
}

Test(parsing, bad_modules_are_named)
{
    static const struct {
        const char *ptx, *words;
    } cases[] = {
        {".entry kernel(.param .b8 large[4097]) { ret; }", "4097 bytes of parameters"},
        {".global .b32 counter;", "global variables such as 'counter'"},
        {".const .b8 table[65537];", "over 64 KiB of constants"},
        {".const .b8 table[1] = {1, 2};", "too many initial values"},
        {".func again() { call again; ret; } .entry kernel() { call again; ret; }", "recursion"},
        {".extern .func absent(); .entry kernel() { call absent; ret; }", "unresolved"},
        {".func one(.param .b32 x) { ret; } .entry kernel() { call one; ret; }", "does not match"},
    };
    card_open(90);
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        expect_complaint(card_load(cases[index].ptx), ERROR_INVALID_PTX, cases[index].words);
    expect_complaint(cuModuleLoadData(&card.module, ".version 8.7 .target sm_120"),
                     ERROR_INVALID_PTX, "sm_120 is not a target for this card");
    expect_complaint(card_load(".entry other() { ret; }"), ERROR_NOT_FOUND, "no kernel 'kernel'");
}

Test(parsing, an_instruction_needs_its_target)
{
    static const struct {
        const char *body;
        uint32_t too_old, least;
    } cases[] = {
        {"dp4a.u32.u32 %r0, 1, 2, 3;", 60, 61},
        {"ld.relaxed.gpu.b32 %r0, [%cells];", 62, 70},
        {"fence.sc.gpu;", 62, 70},
        {"tanh.approx.f32 %r0, %r1;", 72, 75},
        {"redux.sync.add.s32 %r0, 1, -1;", 75, 80},
        {"min.NaN.f32 %r0, %r1, %r2;", 75, 80},
        {"add.s16x2 %r0, %r1, %r2;", 89, 90},
        {"add.f32x2 %d0, %d1, %d2;", 90, 100},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        card_open(cases[index].too_old);
        expect_complaint(card_load_body(cases[index].body), ERROR_INVALID_PTX, "needs sm_");
        card_open(cases[index].least);
        require(card_run(cases[index].body, 32));
    }
}
