/* Results that the PTX ISA fixes at the edges, which C compilers rarely reach. */
#include "tests/unit/ptxsim/card.h"

#include <stdio.h>

/* What lane 5 of a whole warp leaves in %r0. */
static uint32_t result_of(const char *instructions)
{
    char body[1024];
    (void)snprintf(body, sizeof body, "%s\nst.b32 [%%own], %%r0;", instructions);
    require(card_run(body, 32));
    return card_cell(5);
}

#define HIGH "mov.b64 {%r1, %r0}, %d0;"
#define TRUTH "selp.b32 %r0, 1, 0, %p0;"

Test(instructions, edges_are_as_the_isa_has_them)
{
    static const struct {
        const char *instructions;
        uint32_t expected;
    } cases[] = {
        {"shl.b32 %r0, 1, 32;", 0},
        {"shr.u32 %r0, -1, 200;", 0},
        {"shr.s32 %r0, -8, 200;", UINT32_MAX},
        {"shl.b64 %d0, -1, 64;" HIGH, 0},
        {"mul.hi.s32 %r0, -2, 0x40000000;", UINT32_MAX},
        {"mul.hi.u32 %r0, -1, -1;", 0xfffffffe},
        {"mul.hi.u64 %d0, -1, 0x500000001;" HIGH, 5},
        {"mul.hi.s64 %d0, -2, 0x500000001;" HIGH, UINT32_MAX},
        {"mul.wide.s16 %r0, -2, 3;", (uint32_t)-6},
        {"div.s32 %r0, 0x80000000, -1;", 0x80000000},
        {"rem.s32 %r0, -7, 2;", UINT32_MAX},
        {"min.s32 %r0, -1, 1;", UINT32_MAX},
        {"min.u32 %r0, -1, 1;", 1},
        {"max.s32.relu %r0, -1, -2;", 0},
        {"add.sat.s32 %r0, 0x7fffffff, 1;", INT32_MAX},
        {"add.cc.u32 %r1, -1, 1; addc.u32 %r0, 2, 3;", 6},
        {"sub.cc.u32 %r1, 0, 1; subc.u32 %r0, 5, 3;", 1},
        {"add.s16x2 %r0, 0x0001ffff, 0x00010001;", 0x00020000},
        {"sad.s32 %r0, -3, 4, 10;", 17},
        {"dp4a.s32.u32 %r0, 0x02ff, 0x03ff, 1;", (uint32_t)-248},
        {"bfe.s32 %r0, 0x80, 4, 4;", 0xfffffff8},
        {"bfe.u32 %r0, -1, 28, 8;", 15},
        {"bfi.b32 %r0, 0, -1, 4, 8;", 0xfffff00f},
        {"bfind.s32 %r0, -5;", 2},
        {"bfind.shiftamt.u32 %r0, 1;", 31},
        {"clz.b64 %r0, 0;", 64},
        {"brev.b32 %r0, 6;", 0x60000000},
        {"bmsk.clamp.b32 %r0, 28, 40;", 0xf0000000},
        {"szext.wrap.s32 %r0, 0x80, 40;", 0xffffff80},
        {"szext.clamp.s32 %r0, 0x80, 40;", 0x80},
        {"shf.l.wrap.b32 %r0, 0x80000000, 1, 33;", 3},
        {"shf.r.clamp.b32 %r0, 1, 2, 33;", 2},
        {"prmt.b32 %r0, 0x33228000, 0x77665544, 0x9740;", 0xff774400},
        {"lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0x1a;", 0x1a},
        {"cvt.sat.u8.s32 %r0, 300;", 255},
        {"cvt.s8.u32 %r0, 0x180;", 0xffffff80},
        {"st.local.b8 [local], 0x80; ld.local.s8 %r0, [local];", 0xffffff80},

        {"add.f32 %r0, 0fffc00001, 0f3f800000;", 0x7fffffff},
        {"add.rp.f32 %r0, 0f3f800000, 0f00000001;", 0x3f800001},
        {"add.rz.f32 %r0, 0f3f800000, 0f80000001;", 0x3f7fffff},
        {"add.f32 %r0, 0f00000001, 0f00000001;", 2},
        {"add.ftz.f32 %r0, 0f00000001, 0f00000001;", 0},
        {"add.sat.f32 %r0, 0f3f800000, 0f3f800000;", 0x3f800000},
        {"min.f32 %r0, 0f7fc00000, 0f3f800000;", 0x3f800000},
        {"min.NaN.f32 %r0, 0f7fc00000, 0f3f800000;", 0x7fffffff},
        {"min.f32 %r0, 0f00000000, 0f80000000;", 0x80000000},
        {"neg.f32 %r0, 0f7fc00000;", 0x7fffffff},
        {"copysign.f32 %r0, 0f80000000, 0f3f800000;", 0xbf800000},
        {"cvt.rni.s32.f32 %r0, 0f40200000;", 2},
        {"cvt.rzi.s32.f32 %r0, 0f7f800000;", INT32_MAX},
        {"cvt.rzi.u32.f32 %r0, 0fbf800000;", 0},
        {"cvt.rzi.s32.f32 %r0, 0f7fc00000;", 0},
        {"cvt.rzi.s64.f32 %d0, 0f7fc00000;" HIGH, 0x80000000},
        {"cvt.rz.f32.u32 %r0, -1;", 0x4f7fffff},
        {"cvt.rn.f16.f32 %h0, 0f3fc00000; cvt.u32.u16 %r0, %h0;", 0x3e00},
        {"setp.ne.f32 %p0, 0f7fc00000, 0f00000000;" TRUTH, 0},
        {"setp.neu.f32 %p0, 0f7fc00000, 0f00000000;" TRUTH, 1},
        {"setp.lt.and.s32 %p1|%p0, 1, -1, %odd;" TRUTH, 1},
        {"testp.subnormal.f32 %p0, 0f00000001;" TRUTH, 1},

        {"atom.add.f32 %r1, [%own+512], 0f00000001; ld.b32 %r0, [%own+512];", 0},
        {"st.b32 [%own], 7; atom.inc.u32 %r1, [%own], 7; atom.dec.u32 %r1, [%own], 9;"
         "ld.b32 %r0, [%own];",
         9},
        {"mov.u32 %r0, %lanemask_le;", 63},
        {"shfl.sync.up.b32 %r0, %tid.x, 2, 0, -1;", 3},
        {"shfl.sync.down.b32 %r0, %tid.x, 3, 0x181f, -1;", 5},
        {"shfl.sync.idx.b32 %r0, %tid.x, 2, 0x1c1f, -1;", 6},
        {"vote.sync.ballot.b32 %r0, !%odd, -1;", 0x55555555},
        {"vote.sync.uni.pred %p0, %odd, -1;" TRUTH, 0},
        {"match.any.sync.b32 %r0, %r7, -1;", 0xaaaaaaaa},
        {"redux.sync.add.s32 %r0, %tid.x, -1;", 496},
        {"bar.red.popc.u32 %r0, 0, %odd;", 16},
    };
    card_open(90);
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        uint32_t actual = result_of(cases[index].instructions);
        cr_expect_eq(actual, cases[index].expected, "%s gives 0x%x", cases[index].instructions,
                     actual);
    }
}

Test(instructions, approximations_are_close_but_not_exact)
{
    enum { THREADS = 256 };
    card_open(90);
    require(card_run("cvt.rn.f32.u32 %r0, %tid.x; div.full.f32 %r0, %r0, 0f40e00000;"
                     "st.b32 [%own], %r0;",
                     THREADS));
    size_t inexact = 0;
    for (size_t thread = 0; thread < THREADS; thread++) {
        int64_t error =
            (int64_t)card_cell(thread) - __builtin_bit_cast(uint32_t, (float)thread / 7);
        cr_assert(error >= -2 && error <= 2);
        inexact += error != 0;
    }
    cr_assert_gt(inexact, THREADS / 4);
}
