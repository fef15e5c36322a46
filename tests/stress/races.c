/* Threads that use every back end at once, each on devices of its own, and so share the workers,
 * the compiler, the disk cache, the dump folder, the signal handlers and the drivers. It is meant
 * for ThreadSanitizer, under which Criterion cannot start. */
#include "ir/optimize.h"
#include "ir/text/text.h"
#include "tests/unit/runtime/cuda_rules.h"
#include "tests/unit/runtime/kernels.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4, BACKENDS = 3, LARGE = 200000, MOST_LAUNCHES = 100000 };

#define MEMORY_LIMIT "4000000" /* twice LARGE elements of two arrays must be streamed */

/* y[i] = x[i] + 1, by way of a local array too large for the stack of a caller. */
/* clang-format off */
#define DEEP_INCREMENT KERNEL_OVER_X_Y("deep", "", \
    "%local:ptr = slot[32768]\n" \
    AT("x", "iteration") AT("y", "iteration") \
    "%value:i32 = load[4] %x\n" \
    "%next:i32 = add %value, 1:i32\n" \
    "%from_value:i32 = and %value, 8191:i32\n" \
    "%from_index:i32 = and iteration, 8191:i32\n" \
    "%written:ptr = element[4] %local, %from_value\n" \
    "%read:ptr = element[4] %local, %from_index\n" \
    "store[4] %written, %next\n" \
    "%result:i32 = load[4] %read\n" \
    "store[4] %y, %result\n")
/* clang-format on */

typedef struct Session {
    RuntimeBackend backend;
    RuntimeDevice *device;
    RuntimeProgram *program;
    int32_t *x, *y; /* 2 * LARGE each, which start as 0, 1, 2... */
    RuntimeRun run;
    Diag diag;
} Session;

static void require(bool holds, const char *message)
{
    if (holds)
        return;
    (void)fprintf(stderr, "FAIL %s\n", message);
    abort();
}

static void require_series(const int32_t *values, int32_t count, int32_t start, int32_t step)
{
    for (int32_t index = 0; index < count; index++)
        require(values[index] == start + (step * index), "a value is wrong");
}

static bool launch(Session *session, RuntimeArgument *arguments, int32_t count, RuntimeWatch *watch)
{
    bool ran = runtime_launch_watched(session->program, arguments, 0, count, watch, &session->diag);
    runtime_last_run(session->device, &session->run);
    return ran;
}

static void increment(Session *session, int32_t count)
{
    RuntimeArgument arguments[] = {ARRAY(session->x, count), ARRAY(session->y, count)};
    require(launch(session, arguments, count, NULL), session->diag.message);
    require_series(session->y, count, 1, 1);
}

/* At sizes that run alone and on the workers, a loop faults and is undone, and then succeeds. */
static void fault_then_succeed(Session *session)
{
    for (int32_t count = 48; count <= LARGE; count *= 16) {
        RuntimeArgument arguments[] = {ARRAY(session->x + 1, count), ARRAY(session->y, count)};
        require(!launch(session, arguments, count, NULL), "the fault was lost");
        require(session->diag.code == DIAG_FAULT, session->diag.message);
        require_series(session->y, count, 0, 1);
        require(launch(session, arguments, count - 1, NULL), session->diag.message);
        require_series(session->y + 1, count - 1, 0, 1);
        for (int32_t index = 1; index < count; index++)
            session->y[index]++;
    }
}

static void stream(Session *session)
{
    increment(session, 2 * LARGE);
    require(session->backend == RUNTIME_CPU || session->run.launches > 1, "nothing was streamed");
}

/* Buffers come from the pool and go back to it. */
static void use_buffers(Session *session)
{
    for (int32_t count = LARGE; count > LARGE - 3; count--) {
        size_t size_bytes = count * sizeof *session->y;
        RuntimeBuffer *buffer = runtime_buffer_create(session->device, size_bytes, &session->diag);
        RuntimeArgument arguments[] = {
            ARRAY(session->x, count), {.resident = buffer}, scalar(count)};
        require(buffer && launch(session, arguments, count, NULL) &&
                    runtime_buffer_read(buffer, 0, session->y, size_bytes, &session->diag),
                session->diag.message);
        require_series(session->y, count, 1, 1);
        runtime_buffer_destroy(buffer);
    }
}

static void *cancel_once_begun(void *state)
{
    RuntimeWatch *watch = state;
    while (!watch->done)
        sched_yield();
    watch->cancelled = true;
    return NULL;
}

static void cancel(Session *session)
{
    RuntimeWatch watch = {0};
    pthread_t canceller;
    require(!pthread_create(&canceller, NULL, cancel_once_begun, &watch), "cannot start a thread");
    RuntimeArgument arguments[] = {ARRAY(session->x, LARGE), ARRAY(session->y, LARGE)};
    bool ran = launch(session, arguments, LARGE, &watch);
    require(ran || session->diag.code == DIAG_CANCELLED, session->diag.message);
    pthread_join(canceller, NULL);
    require_series(session->y, LARGE, ran, 1);
}

/* Each size is a kernel of its own. */
static void run_groups(Session *session)
{
    for (int32_t size = 100; size <= 200; size += 100) {
        RuntimeArgument arguments[] = {array(session->y, LARGE), scalar(size)};
        require(launch(session, arguments, 1000 * size, NULL), session->diag.message);
        for (int32_t first = 0; first < 1000 * size; first += size)
            require_series(session->y + first, size, first + size - 1, -1);
    }
}

static void run_on_workers_only(Session *session)
{
    increment(session, 5000);
}

/* A kernel that has been busy for long is compiled again, and the workers time both. */
static void autotune(Session *session)
{
    RuntimeArgument arguments[] = {ARRAY(session->x, 2 * LARGE), ARRAY(session->y, 2 * LARGE)};
    int compilations = 0;
    for (int turn = 0; compilations < 2; turn++) {
        require(turn < MOST_LAUNCHES, "no candidate was compiled");
        require(launch(session, arguments, 2 * LARGE, NULL), session->diag.message);
        compilations += session->run.compile_ns != 0;
    }
    for (int turn = 0; turn < 4; turn++)
        increment(session, 2 * LARGE);
}

enum { CPU = 1U << RUNTIME_CPU, OPENCL = 1U << RUNTIME_OPENCL, CUDA = 1U << RUNTIME_CUDA };

static struct Exercise {
    void (*run)(Session *session);
    const char *text;
    unsigned backends;
    IrModule *module; /* shared by all threads */
} exercises[] = {
    {fault_then_succeed, CAUTIOUS_SCATTER, CPU | OPENCL | CUDA},
    {stream, INCREMENT, CPU | OPENCL | CUDA},
    {use_buffers, INCREMENT, CPU | OPENCL | CUDA},
    {cancel, INCREMENT, CPU | OPENCL | CUDA},
    {run_groups, REVERSAL, CPU | OPENCL | CUDA},
    {run_on_workers_only, DEEP_INCREMENT, CPU},
    {autotune, INCREMENT, CPU},
};

static void run_exercise(Session *session, const struct Exercise *exercise)
{
    for (int32_t index = 0; index < 2 * LARGE; index++)
        session->x[index] = session->y[index] = index;
    session->program =
        runtime_program_create(session->device, exercise->module, false, &session->diag);
    require(session->program, session->diag.message);
    exercise->run(session);
    runtime_program_destroy(session->program);
}

static void use_backend(RuntimeBackend backend)
{
    Session session = {.backend = backend, .x = calloc((size_t)4 * LARGE, sizeof(int32_t))};
    require(session.x, "out of memory");
    session.y = session.x + ((size_t)2 * LARGE);
    session.device = runtime_open(backend, 0, &session.diag);
    require(session.device, session.diag.message);
    for (size_t index = 0; index < sizeof exercises / sizeof *exercises; index++)
        if (exercises[index].backends & 1U << backend)
            run_exercise(&session, &exercises[index]);
    runtime_close(session.device);
    free(session.x);
}

/* Threads go in pairs, so that a back end meets both itself and the others. */
static void *use_backends(void *number)
{
    static const RuntimeBackend backends[BACKENDS] = {RUNTIME_CPU, RUNTIME_CUDA, RUNTIME_OPENCL};
    for (size_t turn = 0; turn < BACKENDS; turn++) {
        RuntimeBackend backend = backends[(turn + (*(size_t *)number / 2)) % BACKENDS];
        Diag absence;
        if (backend != RUNTIME_OPENCL || runtime_count_devices(backend, &absence))
            use_backend(backend);
        else
            printf("SKIP OpenCL: %s\n", absence.message);
    }
    return NULL;
}

int main(void)
{
    setenv("CILGPU_MEMORY_LIMIT", MEMORY_LIMIT, 1);
    for (size_t index = 0; index < sizeof exercises / sizeof *exercises; index++) {
        Diag diag;
        IrModule *module = exercises[index].module = ir_parse(exercises[index].text, &diag);
        require(module && ir_optimize(module, &diag), diag.message);
    }
    cuda_rules_watch(&ptxsim);

    pthread_t threads[THREADS];
    size_t numbers[THREADS];
    for (size_t index = 0; index < THREADS; index++) {
        numbers[index] = index;
        require(!pthread_create(&threads[index], NULL, use_backends, &numbers[index]),
                "cannot start a thread");
    }
    for (size_t index = 0; index < THREADS; index++)
        pthread_join(threads[index], NULL);

    require(!cuda_rules_breach(&ptxsim), cuda_rules_breach(&ptxsim));
    for (size_t index = 0; index < sizeof exercises / sizeof *exercises; index++)
        ir_module_destroy(exercises[index].module);
    puts("no race was seen");
    return 0;
}
