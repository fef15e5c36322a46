#include "ir/lower/fences.h"
#include "ir/text/text.h"
#include "tests/unit/ir/expect.h"

/* clang-format off */
#define KERNEL(body) \
    "module \"test\" i32\nparameter $in buffer\nparameter $out buffer\nparameter $next buffer\n" \
    "parameter $more buffer\nfunction @kernel {\nentry:\n%own:ptr = element[4] $out, iteration\n" \
    body "return\n}"
#define ATOMIC(kind, name, target) "fence\n%" name ":i32 = atomic[" kind "] " target ", 1:i32\nfence\n"
#define COUNT(name, target) ATOMIC("add", name, target)
#define TICKET COUNT("ticket", "$next")
#define READ(name, place) "%" name ":i32 = load[4] " place "\n"
#define WRITE(place, value) "store[4] " place ", " value "\n"
#define KEEP(left, right) "%sum:i32 = add %" left ", %" right "\n" WRITE("%own", "%sum")
#define REPEAT(body, bound) \
    "jump again\nagain:\n" body "%more:bool = slt %ticket, " bound "\nbranch %more, again, done\ndone:\n"

static void expect_fences(const char *text, bool stay)
{
    Diag diag;
    IrModule *module = ir_parse(text, &diag);
    cr_assert(module && ir_optimize(module, &diag), "%s\n%s", diag.message, text);
    cr_expect_eq(ir_has_fences(module), stay, "%s", text);
    ir_module_destroy(module);
}

Test(fences, go_if_no_iteration_could_tell)
{
    expect_fences(KERNEL(TICKET READ("v", "%own") KEEP("v", "v")), false);
    expect_fences(KERNEL(TICKET READ("v", "$in") KEEP("ticket", "v")), false);
    expect_fences(KERNEL(READ("v", "$in") TICKET KEEP("ticket", "v")), false);
    expect_fences(KERNEL(TICKET COUNT("again", "$next") KEEP("ticket", "again")), false);
    expect_fences(KERNEL(TICKET COUNT("unused", "$more") KEEP("ticket", "ticket")), false);
    expect_fences(KERNEL(REPEAT(TICKET, "9:i32")), false);
}

Test(fences, stay_before_a_read_of_what_may_be_written)
{
    expect_fences(KERNEL(TICKET READ("v", "%own") KEEP("ticket", "v")), true);
    expect_fences(KERNEL(TICKET COUNT("other", "$more") KEEP("ticket", "other")), true);
    expect_fences(KERNEL(REPEAT(READ("v", "$next") TICKET, "%v")), true);
    /* The two parameters may be one array. */
    expect_fences(KERNEL(WRITE("%own", "1:i32") TICKET READ("v", "$in") "%w:bool = slt %ticket, %v\n"
                         "branch %w, last, done\nlast:\n" COUNT("unused", "$next") "jump done\ndone:\n"), true);
}

Test(fences, stay_before_a_write_that_could_overtake_an_access)
{
    expect_fences(KERNEL(WRITE("%own", "1:i32") TICKET WRITE("$out", "%ticket")), true);
    expect_fences(KERNEL(READ("v", "$out") TICKET KEEP("ticket", "v")), true);
    expect_fences(KERNEL(COUNT("unused", "$out") TICKET KEEP("ticket", "ticket")), true);
    expect_fences(KERNEL(ATOMIC("exchange", "held", "$next") WRITE("$out", "%held")
                         ATOMIC("exchange", "freed", "$next")), true);
}

static bool restore(void *module)
{
    ir_restore_fences(module);
    return true;
}

static void expect_restored(const char *text, bool return_for_aliases)
{
    Diag diag;
    IrModule *module = ir_parse(text, &diag);
    cr_assert(module && ir_optimize(module, &diag) && !ir_has_fences(module), "%s", text);
    IrModule *variant = ir_module_clone(module, &diag);
    cr_assert(variant && arena_protect(restore, variant, &diag) && ir_verify(variant, true, &diag), "%s", diag.message);
    cr_expect_eq(ir_has_fences(variant), return_for_aliases, "%s", text);
    ir_module_destroy(variant);
    ir_module_destroy(module);
}

Test(fences, return_if_an_order_could_show_through_two_names_of_one_array)
{
    expect_restored(KERNEL(READ("v", "$in") TICKET KEEP("ticket", "v")), true);
    expect_restored(KERNEL(TICKET READ("v", "$in") KEEP("ticket", "v")), true);
    expect_restored(KERNEL(COUNT("unused", "$more") TICKET KEEP("ticket", "ticket")), true);
    expect_restored(KERNEL(READ("v", "$in") TICKET KEEP("v", "v")), false);
    expect_restored(KERNEL(REPEAT(TICKET, "9:i32")), false);
    /* GpuAtomic never had any. */
    expect_restored(KERNEL(READ("v", "$in") "%ticket:i32 = atomic[add] $next, 1:i32\n" KEEP("ticket", "v")), false);
}

Test(fences, stay_if_one_pointer_changes_from_round_to_round)
{
    expect_fences(KERNEL(REPEAT("%at:i32 = phi entry 0:i32, again %ticket\n"
                                "%place:ptr = element[4] $next, %at\n" COUNT("ticket", "%place"), "9:i32")), true);
}
/* clang-format on */
