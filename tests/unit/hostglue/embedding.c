/* cilgpu.h, in a process that embeds Mono. */
#include "hostglue/mono/metadata_reflection.h"
#include "tests/unit/hostglue/embedded.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { REFUSED_BOXING = 1001, REFUSED_DELEGATE = 1010 };

static CilgpuExecutor *executor;

static void expect_error(CilgpuError *error, int code, const char *text)
{
    cr_assert_eq(cilgpu_error_code(error), code, "%s", cilgpu_error_message(error));
    cr_assert_not_null(strstr(cilgpu_error_message(error), text), "%s",
                       cilgpu_error_message(error));
    cilgpu_error_free(error);
}

static void start(void)
{
    embedded_start();
    expect_success(cilgpu_executor_open(&(CilgpuOptions){.backend = CILGPU_CPU}, &executor));
}

static void stop(void)
{
    cilgpu_executor_close(executor);
}

static CilgpuKernel *compile_lambda(void)
{
    CilgpuKernel *kernel = NULL;
    expect_success(cilgpu_compile_delegate(embedded_call("NewLambda"), &kernel));
    return kernel;
}

TestSuite(embedding, .init = start, .fini = stop, .timeout = 120);

static uintptr_t number_of(MonoDomain *domain)
{
    Diag diag;
    MonoRegion region;
    mono_bool (*enter)(MonoDomain *, mono_bool) = dlsym(RTLD_DEFAULT, "mono_domain_set");
    mono_api_enter(&region);
    enter(domain, false);
    uintptr_t number = reflect_domain_number(&diag);
    enter(mono.get_root_domain(), false);
    mono_api_leave(&region);
    return number;
}

/* Mono 6.8's collector aborts in one process of a hundred that merely create and unload domains.
 * These settings, and a collection before each unload, avoid it. */
static void start_with_serial_collector(void)
{
    setenv("MONO_GC_PARAMS", "major=marksweep,no-concurrent-sweep,no-lazy-sweep", 1);
    setenv("MONO_GC_DEBUG", "clear-at-gc", 1);
    start();
}

TestSuite(domains, .init = start_with_serial_collector, .fini = stop, .timeout = 120);

Test(domains, a_new_domain_shares_no_kernels_with_an_unloaded_one)
{
    MonoDomain *(*create)(char *, char *) = dlsym(RTLD_DEFAULT, "mono_domain_create_appdomain");
    void (*unload)(MonoDomain *) = dlsym(RTLD_DEFAULT, "mono_domain_unload");
    void (*collect)(int) = dlsym(RTLD_DEFAULT, "mono_gc_collect");
    void (*configure)(MonoDomain *, const char *, const char *) =
        dlsym(RTLD_DEFAULT, "mono_domain_set_config");
    configure(mono.get_root_domain(), ".", "test.config");
    uintptr_t root = number_of(mono.get_root_domain());
    for (uintptr_t round = 1; round <= 3; round++) {
        MonoDomain *domain = create((char[]){"plugin"}, NULL);
        cr_assert_eq(number_of(domain), root + round);
        cr_assert_eq(number_of(domain), root + round);
        collect(1);
        MonoRegion region;
        mono_api_enter(&region);
        unload(domain);
        mono_api_leave(&region);
    }
    cr_assert_eq(number_of(mono.get_root_domain()), root);
}

Test(embedding, runs_the_override_of_a_virtual_method)
{
    CilgpuKernel *kernel = NULL;
    expect_success(
        cilgpu_compile_method(embedded_method("Add"), embedded_call("NewTripler"), &kernel));
    expect_success(cilgpu_launch(executor, kernel, 0, LENGTH));
    expect_success(cilgpu_launch(executor, kernel, LENGTH, 0));
    cr_assert_eq(embedded_total(), 3 * INDEX_SUM);
    cr_assert_eq(cilgpu_executor_device(executor)->backend, CILGPU_CPU);
    cilgpu_kernel_free(kernel);
}

Test(embedding, runs_a_static_method_over_long_indices)
{
    int64_t first = INT64_C(1) << 40;
    CilgpuKernel *kernel = NULL;
    expect_success(cilgpu_compile_method(embedded_method("AddLong"), NULL, &kernel));
    expect_success(cilgpu_launch(executor, kernel, first, first + LENGTH));
    cr_assert_eq(embedded_total(), LENGTH);
    expect_error(cilgpu_launch(executor, kernel, INT64_MIN, 1), CILGPU_ERROR_RANGE, "iterations");
    cilgpu_kernel_free(kernel);
}

Test(embedding, a_fault_changes_nothing)
{
    CilgpuKernel *kernel = compile_lambda();
    CilgpuError *error = cilgpu_launch(executor, kernel, 0, LENGTH + 1);
    cr_assert_str_eq(cilgpu_error_exception(error), "System.IndexOutOfRangeException");
    expect_error(error, CILGPU_ERROR_FAULT, "100");
    expect_error(cilgpu_launch(executor, kernel, 0, INT64_C(1) << 32), CILGPU_ERROR_RANGE, "int");
    cr_assert_eq(embedded_total(), 0);
    expect_success(cilgpu_launch(executor, kernel, 0, LENGTH));
    cr_assert_eq(embedded_total(), INDEX_SUM);
    cilgpu_kernel_free(kernel);
}

Test(embedding, a_type_initialiser_may_throw)
{
    CilgpuKernel *kernel = NULL;
    expect_success(cilgpu_compile_method(embedded_method("UseBroken"), NULL, &kernel));
    expect_error(cilgpu_launch(executor, kernel, 0, 1), CILGPU_ERROR_HOST, "Table");
    cilgpu_kernel_free(kernel);
}

Test(embedding, refuses_what_it_cannot_compile)
{
    CilgpuKernel *kernel = NULL;
    expect_error(cilgpu_compile_method(embedded_method("Box"), NULL, &kernel), REFUSED_BOXING,
                 "Embedded.Box");
    expect_error(cilgpu_compile_delegate(embedded_call("NewMulticast"), &kernel), REFUSED_DELEGATE,
                 "multicast");
    expect_error(cilgpu_compile_delegate(embedded_call("Total"), &kernel), CILGPU_ERROR_ARGUMENT,
                 "no delegate");
    expect_error(cilgpu_compile_method(embedded_method("Add"), NULL, &kernel),
                 CILGPU_ERROR_ARGUMENT, "target");
    expect_error(cilgpu_compile_method(embedded_method("Add"), embedded_call("Total"), &kernel),
                 CILGPU_ERROR_ARGUMENT, "target");
    expect_error(cilgpu_compile_method(embedded_method("Box"), embedded_call("Total"), &kernel),
                 CILGPU_ERROR_ARGUMENT, "static");
    expect_error(cilgpu_compile_method(embedded_method("Total"), NULL, &kernel), REFUSED_DELEGATE,
                 "int");
    expect_error(cilgpu_compile_method(NULL, NULL, &kernel), CILGPU_ERROR_ARGUMENT, "NULL");
    cr_assert_null(kernel);
}

Test(embedding, gives_ptx_and_spirv)
{
    CilgpuKernel *kernel = compile_lambda();
    CilgpuCode code;
    expect_success(cilgpu_kernel_ptx(kernel, 80, &code));
    cr_assert_not_null(strstr((const char *)code.bytes, ".target sm_80"));
    free(code.bytes);
    expect_success(cilgpu_kernel_spirv(kernel, &code));
    cr_assert_arr_eq(code.bytes, "\x03\x02\x23\x07", 4);
    free(code.bytes);
    CilgpuError *error = cilgpu_kernel_ptx(kernel, 1, &code);
    cr_assert(error && !code.bytes);
    cilgpu_error_free(error);
    cilgpu_kernel_free(kernel);
}

Test(embedding, gives_the_ptx_that_a_card_gets)
{
    CilgpuKernel *kernel = NULL;
    CilgpuCode code;
    expect_success(cilgpu_compile_method(embedded_method("Divide"), NULL, &kernel));
    expect_success(cilgpu_kernel_ptx(kernel, 80, &code));
    cr_assert_not_null(strstr((const char *)code.bytes, "mul."));
    cr_assert_null(strstr((const char *)code.bytes, "div."));
    free(code.bytes);
    cilgpu_kernel_free(kernel);
}

enum { THREAD_COUNT = 3, LAUNCHES = 100 };

static void *launch_often(void *unused)
{
    (void)unused;
    MonoThread *thread = mono.thread_attach(mono.get_root_domain());
    CilgpuError *error = NULL;
    for (int i = 0; i < LAUNCHES && !error; i++) {
        CilgpuKernel *kernel = NULL;
        error = cilgpu_compile_delegate(embedded_call("NewLambda"), &kernel);
        if (!error)
            error = cilgpu_launch(executor, kernel, 0, LENGTH);
        cilgpu_kernel_free(kernel);
    }
    mono.thread_detach(thread);
    return error;
}

Test(embedding, threads_share_an_executor_while_objects_move)
{
    pthread_t threads[THREAD_COUNT];
    embedded_call("StartChurning");
    for (int i = 0; i < THREAD_COUNT; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, launch_often, NULL), 0);
    for (int i = 0; i < THREAD_COUNT; i++) {
        void *error = NULL;
        pthread_join(threads[i], &error);
        expect_success(error);
    }
    embedded_call("StopChurning");
    cr_assert_eq(embedded_total(), THREAD_COUNT * LAUNCHES * INDEX_SUM);
}

static void *launch_unattached(void *kernel)
{
    return cilgpu_launch(executor, kernel, 0, 1);
}

Test(embedding, a_thread_must_be_attached)
{
    CilgpuKernel *kernel = compile_lambda();
    pthread_t thread = 0;
    void *error = NULL;
    cr_assert_eq(pthread_create(&thread, NULL, launch_unattached, kernel), 0);
    pthread_join(thread, &error);
    expect_error(error, CILGPU_ERROR_HOST, "mono_thread_attach");
    cilgpu_kernel_free(kernel);
}

static void *clean_up_unattached(void *kernel)
{
    cilgpu_kernel_free(kernel);
    cilgpu_executor_close(executor);
    executor = NULL;
    return mono.domain_get();
}

Test(embedding, any_thread_may_clean_up)
{
    CilgpuKernel *kernel = compile_lambda();
    expect_success(cilgpu_launch(executor, kernel, 0, 1));
    pthread_t thread = 0;
    cr_assert_eq(pthread_create(&thread, NULL, clean_up_unattached, kernel), 0);
    void *domain = NULL;
    pthread_join(thread, &domain);
    cr_assert_null(domain, "the thread stayed attached");
}

Test(embedding, rejects_bad_options)
{
    CilgpuExecutor *other = NULL;
    expect_error(
        cilgpu_executor_open(&(CilgpuOptions){.backend = CILGPU_CPU, .device_index = 1}, &other),
        CILGPU_ERROR_RANGE, "no device 1");
    expect_error(cilgpu_executor_open(NULL, NULL), CILGPU_ERROR_ARGUMENT, "NULL");
    cr_assert_null(other);
}

Test(without_mono, lists_devices_but_opens_none)
{
    CilgpuDevice device;
    size_t count = 0;
    expect_success(cilgpu_list_devices(CILGPU_CPU, NULL, 0, &count));
    cr_assert_eq(count, 1);
    expect_success(cilgpu_list_devices(CILGPU_CPU, &device, 1, &count));
    cr_assert(device.backend == CILGPU_CPU && device.name[0] && device.compute_units > 0);
    expect_error(cilgpu_list_devices(CILGPU_AUTO, &device, 1, &count), CILGPU_ERROR_ARGUMENT,
                 "backend");
    expect_error(cilgpu_executor_open(NULL, &executor), CILGPU_ERROR_HOST, "Mono");
}

Test(embedding, a_kept_array_comes_back_when_it_is_fetched)
{
    setenv("CILGPU_CACHE_DIR", "", 1);
    cr_assert_not_null(dlopen("$ORIGIN/../ptxsim/libcuda.so.1", RTLD_NOW), "%s", dlerror());
    CilgpuExecutor *card = NULL;
    CilgpuKept *kept = NULL;
    CilgpuKernel *kernel = compile_lambda();
    expect_success(cilgpu_executor_open(&(CilgpuOptions){.backend = CILGPU_CUDA}, &card));
    expect_error(cilgpu_keep(card, embedded_call("NewPairs"), &kept), CILGPU_ERROR_ARGUMENT,
                 "references");
    expect_error(cilgpu_keep(card, embedded_call("NewTripler"), &kept), CILGPU_ERROR_ARGUMENT,
                 "array");
    expect_success(cilgpu_keep(card, embedded_call("Data"), &kept));
    expect_success(cilgpu_launch(card, kernel, 0, LENGTH));
    expect_success(cilgpu_launch(card, kernel, 0, LENGTH));
    cr_assert_eq(embedded_total(), 0);
    expect_error(cilgpu_launch(executor, kernel, 0, LENGTH), CILGPU_ERROR_ARGUMENT, "fetch");
    expect_success(cilgpu_fetch(kept));
    cr_assert_eq(embedded_total(), 2 * INDEX_SUM);
    embedded_call("Clear");
    expect_success(cilgpu_send(kept));
    expect_success(cilgpu_launch(card, kernel, 0, LENGTH));
    expect_success(cilgpu_release(kept));
    cr_assert_eq(embedded_total(), INDEX_SUM);
    cilgpu_kernel_free(kernel);
    cilgpu_executor_close(card);
}
