#include "ir/reuse/panels.h"

#include "tests/unit/ir/guard/judge.h"

#include <criterion/criterion.h>

/* Reads a column of $a, and leaves the address of an element of $b in %flag_at. */
#define COLUMN                                                                  \
    "%row:i32 = sdiv iteration, $n\n"                                           \
    "%column:i32 = srem iteration, $n\n" FOR(                                   \
        k, "entry", "0:i32",                                                    \
        "slt %k, $m") "%start:i32 = mul %k, $n\n"                               \
                      "%index:i32 = add %start, %column\n" READ(term, "%index") \
                          NEXT(k, "add %k, 1:i32") ADDRESS(flag, "$b", "%row")

#define POLL "%seen:i32 = atomic[add] %flag_at, 0:i32\n"

static bool has_panels(const char *body)
{
    Diag diag = {0};
    IrModule *module = module_of(body);
    IrGuard *guard = guard_of(body);
    IrPanels *panels = NULL;
    cr_assert(ir_panels_find(module, guard, false, &panels, &diag), "%s", diag.message);
    bool found = panels != NULL;
    ir_panels_destroy(panels);
    ir_guard_destroy(guard);
    ir_module_destroy(module);
    return found;
}

Test(panels, iterations_that_wait_keep_their_order)
{
    cr_expect(has_panels(COLUMN POLL "return"));
    cr_expect_not(has_panels(COLUMN "jump wait\nwait:\n" POLL "%is_clear:bool = eq %seen, 0:i32\n"
                                    "branch %is_clear, wait, done\ndone:\nreturn"));
}
