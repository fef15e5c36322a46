/* Host memory that is less aligned than an array would be. */
#include "tests/unit/runtime/kernels.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 50000 };

static int32_t *shifted_numbers(size_t shift_bytes)
{
    uint8_t *bytes = (uint8_t *)rig_numbers(COUNT + 1, 0);
    return memmove(bytes + shift_bytes, bytes, COUNT * sizeof(int32_t));
}

static void misaligned_memory_gets_a_variant_of_its_own(void)
{
    rig_load(INCREMENT);
    for (size_t shift_bytes = 0; shift_bytes < 4; shift_bytes++) {
        int32_t *y = shifted_numbers(shift_bytes);
        rig_run((RuntimeArgument[]){ARRAY(rig_numbers(COUNT, 5), COUNT), ARRAY(y, COUNT)}, 0,
                COUNT);
        cr_assert_eq(rig.run.compile_ns != 0, shift_bytes < 2);
        expect_series(memcpy(rig_numbers(COUNT, 0), (void *)y, COUNT * sizeof *y), COUNT, 6, 1);
    }
}
ON_EVERY_DEVICE(alignment, misaligned_memory_gets_a_variant_of_its_own)

Test(alignment, that_variant_moves_single_bytes_on_cuda)
{
    rig_open(ON_SIMULATOR);
    setenv("CILGPU_DUMP", rig_folder(), 1);
    rig_load(INCREMENT);
    rig_run((RuntimeArgument[]){ARRAY(shifted_numbers(2), COUNT), ARRAY(shifted_numbers(0), COUNT)},
            0, COUNT);
    char text[8192];
    glob_t matches;
    (void)snprintf(text, sizeof text, "%s/*.ptx", rig_folder());
    cr_assert(glob(text, 0, NULL, &matches) == 0 && matches.gl_pathc == 1);
    FILE *file = fopen(matches.gl_pathv[0], "re");
    cr_assert_not_null(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    cr_assert(strstr(text, "ld.global.nc.b8") && !strstr(text, "ld.global.nc.b32"), "%s", text);
    (void)fclose(file);
    globfree(&matches);
    rig_close();
}

Test(alignment, an_atomic_on_misaligned_memory_is_refused)
{
    rig_open(ON_CPU);
    rig_load("module \"count\" i32\nparameter $x buffer\nparameter $y buffer\nfunction @0 {\n"
             "%odd:bool = eq iteration, 1:i32\n%counter:ptr = select %odd, $x, $y\n"
             "%old:i32 = atomic[add] %counter, 1:i32\nreturn\n}\n");
    int32_t *x = rig_numbers(COUNT, 0);
    cr_assert_not(
        rig_try((RuntimeArgument[]){array(x, COUNT), array(shifted_numbers(2), COUNT)}, 0, 2));
    expect_failure(DIAG_ARGUMENT, "multiple of 4 bytes");
    expect_series(x, COUNT, 0, 1);
    rig_close();
}
