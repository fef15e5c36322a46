#include "tests/unit/ir/expect.h"

Test(simplify, a_condition_kept_in_a_byte_is_the_condition)
{
    expect_pass(ir_simplify,
                "    %greater:bool = slt $b, $a\n"
                "    %wide:i32 = zext %greater\n"
                "    %not:bool = eq %wide, 0:i32\n"
                "    %flag:i32 = zext %not\n"
                "    %byte:i8 = truncate %flag\n"
                "    %read:i32 = zext %byte\n"
                "    %set:bool = ult 0:i32, %read\n"
                "    check[!first] %set, $a, $b\n"
                "    return\n",
                "    %holds:bool = sle $a, $b\n"
                "    check[!first] %holds, $a, $b\n"
                "    return\n");
}

Test(simplify, constants_gather_on_the_right_and_in_addresses)
{
    expect_pass(ir_simplify,
                "    %more:i32 = add 5:i32, $a\n"
                "    %less:i32 = sub %more, 2:i32\n"
                "    %count:i32 = and $b, 15:i32\n"
                "    %masked:i32 = and %count, 31:i32\n"
                "    %shifted:i32 = shl %less, %masked\n"
                "    %field:ptr = offset[4] $out\n"
                "    %item:ptr = element[8] %field, 3:i32\n"
                "    store[4] %item, %shifted\n"
                "    return\n",
                "    %less:i32 = add $a, 3:i32\n"
                "    %count:i32 = and $b, 15:i32\n"
                "    %shifted:i32 = shl %less, %count\n"
                "    %item:ptr = offset[28] $out\n"
                "    store[4] %item, %shifted\n"
                "    return\n");
}

Test(simplify, floats_fold_only_where_every_device_agrees)
{
    expect_pass(ir_simplify,
                "    %root:f32 = math[sqrt] 2.25:f32\n"
                "    %sine:f32 = math[sin] %root\n"
                "    %zero:f32 = fadd %sine, 0:f32\n"
                "    %wide:f64 = fconvert %zero\n"
                "    %half:f64 = fmul %wide, 0.5:f64\n"
                "    %narrow:f32 = fconvert %half\n"
                "    %again:f64 = fconvert %narrow\n"
                "    %tenth:f64 = fmul %again, 0.1:f64\n"
                "    %result:f32 = fconvert %tenth\n"
                "    store[4] $out, %result\n"
                "    return\n",
                "    %sine:f32 = math[sin] 1.5:f32\n"
                "    %zero:f32 = fadd %sine, 0:f32\n"
                "    %narrow:f32 = fmul %zero, 0.5:f32\n"
                "    %again:f64 = fconvert %narrow\n"
                "    %tenth:f64 = fmul %again, 0.1:f64\n"
                "    %result:f32 = fconvert %tenth\n"
                "    store[4] $out, %result\n"
                "    return\n");
}

Test(simplify, a_repeated_check_is_dropped_and_its_opposite_faults)
{
    expect_pass(ir_simplify,
                "    %inside:bool = ult $a, $b\n"
                "    check[!first] %inside, $a, $b\n"
                "    %again:bool = ult $a, $b\n"
                "    check[!second] %again, $a, $b\n"
                "    store[4] $out, $a\n"
                "    %outside:bool = ule $b, $a\n"
                "    check[!second] %outside, $b, 0:i32\n"
                "    store[4] $out, $b\n"
                "    return\n",
                "    %inside:bool = ult $a, $b\n"
                "    check[!first] %inside, $a, $b\n"
                "    store[4] $out, $a\n"
                "    fault[!second] $b, 0:i32\n");
}

Test(simplify, branches_around_a_shared_fault_become_checks)
{
    expect_pass(ir_simplify,
                "entry:\n"
                "    %negative:bool = slt $a, 0:i32\n"
                "    branch %negative, bad, next\n"
                "next:\n"
                "    %small:bool = slt $b, 9:i32\n"
                "    branch %small, good, bad\n"
                "bad:\n"
                "    %culprit:i32 = phi entry $a, next $b\n"
                "    %wide:i64 = sext %culprit\n"
                "    fault[!first] %wide, 0:i32\n"
                "good:\n"
                "    return\n",
                "    %natural:bool = sle 0:i32, $a\n"
                "    %first:i64 = sext $a\n"
                "    check[!first] %natural, %first, 0:i32\n"
                "    %small:bool = slt $b, 9:i32\n"
                "    %second:i64 = sext $b\n"
                "    check[!first] %small, %second, 0:i32\n"
                "    return\n");
}

Test(simplify, a_debug_conjunction_becomes_two_branches)
{
    expect_pass(ir_simplify,
                "entry:\n"
                "    %low:bool = sle $a, 0:i32\n"
                "    branch %low, no, second\n"
                "second:\n"
                "    %high:bool = slt $a, $b\n"
                "    %wide:i32 = zext %high\n"
                "    jump join\n"
                "no:\n"
                "    jump join\n"
                "join:\n"
                "    %both:i32 = phi second %wide, no 0:i32\n"
                "    %skip:bool = eq %both, 0:i32\n"
                "    branch %skip, done, then\n"
                "then:\n"
                "    store[4] $out, $a\n"
                "    jump done\n"
                "done:\n"
                "    return\n",
                "entry:\n"
                "    %positive:bool = slt 0:i32, $a\n"
                "    branch %positive, second, done\n"
                "second:\n"
                "    %high:bool = slt $a, $b\n"
                "    branch %high, then, done\n"
                "then:\n"
                "    store[4] $out, $a\n"
                "    jump done\n"
                "done:\n"
                "    return\n");
}

Test(simplify, threading_carries_the_values_of_an_enumerator)
{
    expect_pass(ir_simplify,
                "entry:\n"
                "    jump head\n"
                "head:\n"
                "    %index:i32 = phi entry -1:i32, body %current\n"
                "    %next:i32 = add %index, 1:i32\n"
                "    %more:bool = slt %next, $a\n"
                "    branch %more, yes, join\n"
                "yes:\n"
                "    jump join\n"
                "join:\n"
                "    %moved:bool = phi yes true, head false\n"
                "    %current:i32 = phi yes %next, head %index\n"
                "    branch %moved, body, done\n"
                "body:\n"
                "    store[4] $out, %current\n"
                "    jump head\n"
                "done:\n"
                "    return\n",
                "entry:\n"
                "    jump head\n"
                "head:\n"
                "    %index:i32 = phi entry -1:i32, body %next\n"
                "    %next:i32 = add %index, 1:i32\n"
                "    %more:bool = slt %next, $a\n"
                "    branch %more, body, done\n"
                "body:\n"
                "    store[4] $out, %next\n"
                "    jump head\n"
                "done:\n"
                "    return\n");
}

Test(simplify, phis_that_only_feed_each_other_are_their_source)
{
    expect_pass(ir_simplify,
                "entry:\n"
                "    %low:bool = slt $a, 0:i32\n"
                "    branch %low, left, right\n"
                "left:\n"
                "    %first:i32 = phi entry $b, right %second\n"
                "    store[4] $out, %first\n"
                "    jump right\n"
                "right:\n"
                "    %second:i32 = phi entry $b, left %first\n"
                "    store[4] $in, %second\n"
                "    jump left\n",
                "entry:\n"
                "    %low:bool = slt $a, 0:i32\n"
                "    branch %low, left, right\n"
                "left:\n"
                "    store[4] $out, $b\n"
                "    jump right\n"
                "right:\n"
                "    store[4] $in, $b\n"
                "    jump left\n");
}

Test(simplify, loads_merge_until_a_write_and_unread_slots_go)
{
    expect_pass(ir_simplify,
                "    %slot:ptr = slot[64]\n"
                "    clear %slot\n"
                "    %item:ptr = element[4] %slot, $a\n"
                "    store[4] %item, $b\n"
                "    %first:i32 = load[4] $in\n"
                "    %second:i32 = load[4] $in\n"
                "    %sum:i32 = add %first, %second\n"
                "    store[4] $out, %sum\n"
                "    %third:i32 = load[4] $in\n"
                "    store[4] $out, %third\n"
                "    return\n",
                "    %first:i32 = load[4] $in\n"
                "    %sum:i32 = add %first, %first\n"
                "    store[4] $out, %sum\n"
                "    %third:i32 = load[4] $in\n"
                "    store[4] $out, %third\n"
                "    return\n");
}

Test(simplify, a_row_and_a_column_lead_back_to_the_flat_index)
{
    expect_pass(ir_simplify,
                "    %row:i32 = sdiv iteration, $a\n"
                "    %start:i32 = mul $a, %row\n"
                "    %column:i32 = sub iteration, %start\n"
                "    %flat:i32 = add %column, %start\n"
                "    %unsigned:i32 = urem iteration, $a\n"
                "    %other:i32 = add %start, %unsigned\n"
                "    store[4] $out, %column\n"
                "    store[4] $out, %flat\n"
                "    store[4] $out, %other\n"
                "    return\n",
                "    %row:i32 = sdiv iteration, $a\n"
                "    %start:i32 = mul $a, %row\n"
                "    %column:i32 = srem iteration, $a\n"
                "    %unsigned:i32 = urem iteration, $a\n"
                "    %other:i32 = add %start, %unsigned\n"
                "    store[4] $out, %column\n"
                "    store[4] $out, iteration\n"
                "    store[4] $out, %other\n"
                "    return\n");
}
