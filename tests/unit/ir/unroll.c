#include "tests/unit/ir/expect.h"

#include "ir/text/text.h"

#include <stdlib.h>
#include <string.h>

/* Fills a slot with $a, $a * 3, $a * 9, ..., the last of them swapped for $b, and stores two. */
#define FILLING_LOOP(bound)                                                                        \
    "entry:\n %table:ptr = slot[12]\n jump head\n"                                                 \
    "head:\n %k:i32 = phi entry 0:i32, join %next\n %v:i32 = phi entry $a, join %tripled\n"        \
    " %more:bool = slt %k, " bound "\n branch %more, body, done\n"                                 \
    "body:\n %last:bool = eq %k, 2:i32\n branch %last, swap, join\n"                               \
    "swap:\n store[4] $in, %v\n jump join\n"                                                       \
    "join:\n %w:i32 = phi body %v, swap $b\n %at:ptr = element[4] %table, %k\n store[4] %at, %w\n" \
    " %tripled:i32 = mul %v, 3:i32\n %next:i32 = add %k, 1:i32\n jump head\n"                      \
    "done:\n %second:ptr = offset[4] %table\n %s:i32 = load[4] %second\n"                          \
    " %third:ptr = offset[8] %table\n %t:i32 = load[4] %third\n"                                   \
    " %both:i32 = xor %s, %t\n %all:i32 = xor %both, %v\n store[4] $out, %all\n return\n"

Test(unroll, promotes_a_slot_that_a_counted_loop_indexes)
{
    expect_optimized(FILLING_LOOP("3:i32"),
                     " %one:i32 = mul $a, 3:i32\n %two:i32 = mul $a, 9:i32\n store[4] $in, %two\n"
                     " %three:i32 = mul $a, 27:i32\n %both:i32 = xor %one, $b\n"
                     " %all:i32 = xor %both, %three\n store[4] $out, %all\n return\n");
}

Test(unroll, keeps_loops_that_are_long_or_of_unknown_length)
{
    const char *bodies[] = {FILLING_LOOP("1000:i32"), FILLING_LOOP("$b")};
    for (size_t k = 0; k < sizeof bodies / sizeof *bodies; k++) {
        Diag diag;
        IrModule *module = parse_body(bodies[k]);
        cr_assert(ir_optimize(module, &diag), "%s", diag.message);
        char *text = ir_print(module, &diag);
        cr_assert(strstr(text, "slot[12]") && strstr(text, "phi"), "%s", text);
        free(text);
        ir_module_destroy(module);
    }
}
