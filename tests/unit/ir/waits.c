#include "ir/analysis/waits.h"
#include "ir/text/text.h"
#include "tests/unit/ir/expect.h"

/* clang-format off */
#define KERNEL(body) \
    "module \"test\" i32\nparameter $gate buffer\nparameter $data buffer\nparameter $n scalar i32\n" \
    "fault !thrown \"System.Exception\" \"Thrown.\"\nfunction @kernel {\nentry:\n" body "return\n}\n"
/* Goes round again unless %stop. */
#define LOOP(body) "jump again\nagain:\n" body "branch %stop, done, again\ndone:\n"
#define SWAP(expected, desired) "%old:i32 = compare_exchange $gate, " expected ", " desired "\n"
#define ATOMIC(kind, operand) "%old:i32 = atomic[" kind "] $gate, " operand "\n"
#define STOP_IF(test, right) "%stop:bool = " test " %old, " right "\n"
#define RELEASE(target) "%held:i32 = atomic[exchange] " target ", 0:i32\n"
#define CARRY(name, next) "%" name ":i32 = phi entry 0:i32, again %" next "\n"
#define COUNT CARRY("k", "later") "%later:i32 = add %k, 1:i32\n"
#define TAKE SWAP("0:i32", "1:i32") STOP_IF("eq", "0:i32")

static void expect_waits(const char *text, bool distinct, bool expected)
{
    Diag diag;
    bool waits = !expected;
    IrModule *module = ir_parse(text, &diag);
    cr_assert(module && ir_optimize(module, &diag) && ir_find_waits(module, distinct, &waits, &diag),
              "%s\n%s", diag.message, text);
    cr_expect_eq(waits, expected, "%s", text);
    ir_module_destroy(module);
}

Test(waits, locks_and_flags_wait)
{
    expect_waits(KERNEL(LOOP(TAKE) RELEASE("$gate")), true, true);
    expect_waits(KERNEL(LOOP(ATOMIC("exchange", "1:i32") STOP_IF("eq", "0:i32"))), true, true);
    expect_waits(KERNEL(LOOP(ATOMIC("add", "0:i32") STOP_IF("eq", "$n"))), true, true);
    expect_waits(KERNEL(LOOP(SWAP("0:i32", "0:i32") STOP_IF("ne", "0:i32"))), true, true);
    expect_waits(KERNEL(LOOP(ATOMIC("add", "1:i32") STOP_IF("slt", "$n"))
                        "%left:i32 = atomic[add] $gate, -1:i32\n"), true, true);
    /* The only way out is a fault. */
    expect_waits(KERNEL(LOOP(TAKE) "fault[!thrown] 0:i32, 0:i32\nnever:\n" RELEASE("$gate")), false, true);
    /* It goes round when the exchange succeeds. */
    expect_waits(KERNEL(LOOP(CARRY("seen", "old") SWAP("%seen", "%seen") STOP_IF("ne", "%seen"))), true, true);
}

Test(waits, the_release_may_come_through_an_alias)
{
    expect_waits(KERNEL(LOOP(TAKE) RELEASE("$data")), true, false);
    expect_waits(KERNEL(LOOP(TAKE) RELEASE("$data")), false, true);
}

Test(waits, a_result_is_followed_through_memory_helpers_and_tangled_loops)
{
    expect_waits(KERNEL(LOOP(ATOMIC("exchange", "1:i32") "store[4] $data, %old\n%kept:i32 = load[4] $data\n"
                             "%stop:bool = eq %kept, 0:i32\n")), true, true);
    expect_waits(KERNEL(LOOP("%call = call[@take]\n%old:i32 = result[0] %call\n" STOP_IF("eq", "0:i32")))
                 "function @take returns (i32) {\nentry:\n" ATOMIC("exchange", "1:i32") "return %old\n}", true, true);
    expect_waits(KERNEL("%odd:bool = slt iteration, $n\nbranch %odd, one, two\none:\nstore[4] $data, 1:i32\njump two\n"
                        "two:\n" ATOMIC("exchange", "1:i32") STOP_IF("eq", "0:i32") "branch %stop, done, one\ndone:\n"), true, true);
}

Test(waits, ordinary_atomics_do_not)
{
    expect_waits(KERNEL(ATOMIC("exchange", "1:i32") "store[4] $data, %old\n"), true, false);
    /* A counted loop, a queue of work, a hash table's probe, and an update that retries. */
    expect_waits(KERNEL(LOOP(COUNT ATOMIC("exchange", "%k") "store[4] $data, %old\n%stop:bool = eq %later, $n\n")), true, false);
    expect_waits(KERNEL(LOOP(ATOMIC("add", "1:i32") STOP_IF("eq", "$n"))), true, false);
    expect_waits(KERNEL(LOOP(COUNT "%cell:ptr = element[4] $gate, %k\n"
                             "%old:i32 = compare_exchange %cell, 0:i32, iteration\n" STOP_IF("eq", "0:i32"))), true, false);
    expect_waits(KERNEL(LOOP(CARRY("seen", "old") "%new:i32 = mul %seen, $n\n" SWAP("%seen", "%new") STOP_IF("eq", "%seen"))), false, false);
    expect_waits(KERNEL(LOOP("%seen:i32 = load[4] $gate\n%new:i32 = mul %seen, $n\n" SWAP("%seen", "%new") STOP_IF("eq", "%seen"))), false, false);
}
/* clang-format on */
