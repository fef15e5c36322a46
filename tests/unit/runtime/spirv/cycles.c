#include "tests/unit/runtime/spirv/harness.h"

#include <criterion/criterion.h>

/* The harness checks that the flow of every module is reducible. */
#define TWO_ENTRIES(start)                                                      \
    "entry:\n%low:bool = ult " start ", 2:i32\nbranch %low, odd, even\n"        \
    "even:\n%e:i32 = phi entry " start ", odd %o\n%more:i32 = add %e, 10:i32\n" \
    "jump odd\nodd:\n%o:i32 = phi entry " start ", even %more\n"                \
    "%again:bool = ult %o, 22:i32\nbranch %again, even, done\ndone:\n"

#define MODULE "module \"test\" i32\nparameter $out buffer\n"
#define STORE "%to:ptr = element[4] $out, iteration\nstore[4] %to, %o\nreturn\n}\n"

Test(spirv_cycles, get_one_entry_in_kernels_and_in_helpers, .timeout = 120)
{
    static const char *const modules[] = {
        MODULE "function @kernel {\n" TWO_ENTRIES("iteration") STORE, MODULE
        "function @kernel {\n%call = call[@count] iteration\n"
        "%o:i32 = result[0] %call\n" STORE
        "function @count (i32) returns (i32) {\n" TWO_ENTRIES("argument[0]") "return %o\n}\n"};
    for (size_t index = 0; index < sizeof modules / sizeof *modules; index++) {
        int32_t out[4] = {0};
        run_spirv_without_fault(modules[index], (RuntimeArgument[]){WHOLE(out)}, 0, 4);
        cr_expect_arr_eq(out, ((int32_t[]){30, 31, 22, 23}), sizeof out);
    }
}
