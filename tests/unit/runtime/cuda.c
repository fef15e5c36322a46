/* The CUDA back end's use of its driver. */
#include "runtime/cuda/cuda_driver.h"
#include "tests/unit/runtime/kernels.h"

#include <pthread.h>
#include <stdlib.h>

#if __has_include(<cuda.h>)
#include <cuda.h>

#define CHECK_CONSTANT(name, official, value) _Static_assert((int)(official) == (value), #official);
CUDA_CONSTANTS(CHECK_CONSTANT)
#if CUDA_VERSION >= 13000 /* older headers lack some */
CUDA_FATAL_RESULTS(CHECK_CONSTANT)
#endif

#define CHECK_TYPE(field, official, version, parameters)                                          \
    _Static_assert(__builtin_types_compatible_p(__typeof__(&(official)), __typeof__(cuda.field)), \
                   #official);
CUDA_FUNCTIONS(CHECK_TYPE)

#define TEXT(word) #word
#define CHECK_SYMBOL(field, official, version, parameters) \
    cr_expect_str_eq(#official version, TEXT(official));

Test(cuda, declarations_match_the_toolkit){CUDA_FUNCTIONS(CHECK_SYMBOL)}
#else
Test(cuda, declarations_match_the_toolkit)
{
    cr_skip_test("cuda.h is not installed");
}
#endif

enum {
    ILLEGAL_ADDRESS = 700
};

static bool try_increment(size_t count)
{
    int32_t *y = rig_numbers(count, 0);
    bool ran = rig_try((RuntimeArgument[]){ARRAY(rig_numbers(count, 0), count), ARRAY(y, count)}, 0,
                       (int64_t)count);
    expect_series(y, count, ran, 1);
    return ran;
}

static void open_increment(void)
{
    rig_open(ON_SIMULATOR);
    rig_load(INCREMENT);
}

Test(cuda, every_card_gets_a_target_it_can_run)
{
    static const uint32_t cards[] = {60, 86, 90};
    unsetenv("CILGPU_DUMP"); /* the installed assembler may not know the newest target */
    for (size_t index = 0; index < sizeof cards / sizeof *cards; index++) {
        rig_load_simulator()->sm = cards[index];
        open_increment();
        cr_assert(try_increment(10));
        cr_assert_eq(rig.driver->target, cards[index]);
        rig_close();
    }
    rig.driver->sm = 305;
    open_increment();
    cr_assert(try_increment(10), "%s", rig.diag.message);
    rig_close();

    rig.driver->sm = 52;
    cr_assert_null(runtime_open(RUNTIME_CUDA, 0, &rig.diag));
    expect_failure(DIAG_NO_DEVICE, "compute capability 5.2");
    cr_assert_null(runtime_open(RUNTIME_CUDA, 1, &rig.diag));
    expect_failure(DIAG_ARGUMENT_RANGE, "no CUDA device 1");
    rig_close();
}

Test(cuda, a_build_error_has_the_log)
{
    open_increment();
    rig.driver->rejects_modules = true;
    cr_assert_not(try_increment(10));
    expect_failure(DIAG_DEVICE, SIMULATOR_REJECTION);
    rig_close();
}

Test(cuda, a_lost_context_is_named)
{
    open_increment();
    cr_assert(try_increment(10));
    rig.driver->failure = ILLEGAL_ADDRESS;
    rig.driver->outage = (Outage){.start = 4, .lasts = true};
    cr_assert_not(try_increment(10));
    expect_failure(DIAG_DEVICE, "context is lost");
    cr_assert_not(try_increment(10));
    expect_failure(DIAG_DEVICE, "the process must restart");
    rig_close();
}

Test(cuda, a_warm_launch_allocates_nothing_and_waits_once)
{
    open_increment();
    cr_assert(try_increment(1000));
    Simulator before = *rig.driver;
    cr_assert(try_increment(1000));
    cr_assert_eq(rig.driver->allocations, before.allocations);
    cr_assert_eq(rig.driver->waits, before.waits + 1);
    cr_assert_eq(rig.driver->copies, before.copies + 2);
    rig_close();
}

Test(cuda, spare_memory_makes_way)
{
    open_increment();
    rig.driver->free_bytes = 1000000;
    cr_assert(try_increment(80000));
    cr_assert(try_increment(120000), "%s", rig.diag.message);
    cr_assert_not(try_increment(200000));
    expect_failure(DIAG_OUT_OF_MEMORY, "bytes of device memory: out of memory");
    cr_assert(try_increment(120000));
    rig_close();
}

static void *increment_elsewhere(void *ran)
{
    *(bool *)ran = try_increment(100);
    return NULL;
}

Test(cuda, any_thread_may_launch)
{
    open_increment();
    bool ran = false;
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, increment_elsewhere, &ran), 0);
    pthread_join(thread, NULL);
    cr_assert(ran && try_increment(100));
    rig_close();
}
