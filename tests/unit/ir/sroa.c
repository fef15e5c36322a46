#include "tests/unit/ir/expect.h"

Test(sroa, fields_start_as_zero_and_meet_in_phis)
{
    expect_pass(ir_sroa,
                "entry:\n"
                "    %pair:ptr = slot[8]\n"
                "    %field:ptr = offset[4] %pair\n"
                "    store[4] %pair, $x\n"
                "    jump head\n"
                "head:\n"
                "    %count:i32 = load[4] %field\n"
                "    %next:i32 = add %count, 1:i32\n"
                "    store[4] %field, %next\n"
                "    %more:bool = slt %next, $a\n"
                "    branch %more, head, done\n"
                "done:\n"
                "    %kept:f32 = load[4] %pair\n"
                "    store[4] $out, %kept\n"
                "    clear %pair\n"
                "    %cleared:f32 = load[4] %pair\n"
                "    store[4] $out, %cleared\n"
                "    return\n",
                "entry:\n"
                "    jump head\n"
                "head:\n"
                "    %count:i32 = phi entry 0:i32, head %next\n"
                "    %next:i32 = add %count, 1:i32\n"
                "    %more:bool = slt %next, $a\n"
                "    branch %more, head, done\n"
                "done:\n"
                "    store[4] $out, $x\n"
                "    store[4] $out, 0:f32\n"
                "    return\n");
}

Test(sroa, one_call_peels_slots_that_hold_addresses)
{
    expect_pass(ir_sroa,
                "    %value:ptr = slot[8]\n"
                "    %this:ptr = slot[8]\n"
                "    %outer:ptr = slot[8]\n"
                "    store[8] %this, %value\n"
                "    store[8] %outer, %this\n"
                "    %first:ptr = load[8] %outer\n"
                "    %second:ptr = load[8] %first\n"
                "    store[8] %second, capture[3]:object\n"
                "    %object:object = load[8] %value\n"
                "    invoke[0] %object\n"
                "    return\n",
                "    invoke[0] capture[3]:object\n"
                "    return\n");
}

Test(sroa, a_union_becomes_bit_operations)
{
    expect_optimized("    %union:ptr = slot[4]\n"
                     "    store[4] %union, $x\n"
                     "    %high:ptr = offset[2] %union\n"
                     "    %half:i16 = load[2] %high\n"
                     "    store[2] $out, %half\n"
                     "    return\n",
                     "    %bits:i32 = bitcast $x\n"
                     "    %high:i32 = lshr %bits, 16:i32\n"
                     "    %half:i16 = truncate %high\n"
                     "    store[2] $out, %half\n"
                     "    return\n");
}

Test(sroa, a_choice_of_slots_becomes_a_choice_of_values)
{
    expect_optimized("entry:\n"
                     "    %first:ptr = slot[4]\n"
                     "    %second:ptr = slot[4]\n"
                     "    store[4] %first, $a\n"
                     "    store[4] %second, $b\n"
                     "    %less:bool = slt $a, $b\n"
                     "    branch %less, then, join\n"
                     "then:\n"
                     "    jump join\n"
                     "join:\n"
                     "    %chosen:ptr = phi then %first, entry %second\n"
                     "    %least:i32 = load[4] %chosen\n"
                     "    store[4] $out, %least\n"
                     "    return\n",
                     "    %least:i32 = smin $a, $b\n"
                     "    store[4] $out, %least\n"
                     "    return\n");
}

Test(sroa, slots_stay_that_escape_overrun_or_mix_pointers_with_bits)
{
    const char *body = "    %escaping:ptr = slot[4]\n"
                       "    %overrun:ptr = slot[4]\n"
                       "    %mixed:ptr = slot[8]\n"
                       "    store[4] %escaping, $a\n"
                       "    invoke[0] %escaping\n"
                       "    %long:i64 = load[8] %overrun\n"
                       "    store[8] $out, %long\n"
                       "    store[8] %mixed, $in\n"
                       "    %bits:i64 = load[8] %mixed\n"
                       "    store[8] $out, %bits\n"
                       "    return\n";
    expect_pass(ir_sroa, body, body);
}
