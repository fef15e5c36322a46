/* Threads that share the workers, the compiler, the disk cache and the drivers. It is meant for
 * ThreadSanitizer, under which Criterion cannot start. */
#include "ir/passes.h"
#include "ir/text.h"
#include "tests/unit/runtime/kernels.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4, EXECUTORS = 3, ROUNDS = 8, LARGE = 200000 };

static IrModule *scatter;

static void require(bool holds, const char *message)
{
    if (holds)
        return;
    (void)fprintf(stderr, "FAIL %s\n", message);
    abort();
}

/* y[x[i]] = i faults at its last iteration and is undone, and then succeeds. */
static void fault_then_succeed(RuntimeProgram *program, int32_t count)
{
    Diag diag;
    int32_t *x = calloc(2 * (size_t)count, sizeof *x);
    require(x, "out of memory");
    int32_t *y = x + count;
    for (int32_t index = 0; index < count; index++)
        x[index] = index + 1;
    RuntimeArgument arguments[] = {ARRAY(x, count), ARRAY(y, count)};
    require(!runtime_launch(program, arguments, 0, count, &diag), "the fault was lost");
    require(diag.code == DIAG_FAULT, diag.message);
    for (int32_t index = 0; index < count; index++)
        require(y[index] == 0, "the fault was not undone");
    require(runtime_launch(program, arguments, 0, count - 1, &diag), diag.message);
    for (int32_t index = 1; index < count; index++)
        require(y[index] == index - 1, "a value is wrong");
    free(x);
}

static void *use_devices(void *unused)
{
    for (int executor = 0; executor < EXECUTORS; executor++) {
        Diag diag;
        bool uses_opencl = executor == 1 && runtime_count_devices(RUNTIME_OPENCL, &diag);
        RuntimeDevice *device = runtime_open(uses_opencl ? RUNTIME_OPENCL : RUNTIME_CPU, 0, &diag);
        require(device, diag.message);
        RuntimeProgram *program = runtime_program_create(device, scatter, false, &diag);
        require(program, diag.message);
        for (int round = 0; round < ROUNDS; round++)
            fault_then_succeed(program, LARGE >> (round % 4 * 4));
        runtime_program_destroy(program);
        runtime_close(device);
    }
    return unused;
}

int main(void)
{
    Diag diag;
    scatter = ir_parse(SCATTER, &diag);
    require(scatter && ir_optimize(scatter, &diag), diag.message);
    pthread_t threads[THREADS];
    for (int index = 0; index < THREADS; index++)
        require(!pthread_create(&threads[index], NULL, use_devices, NULL), "cannot start a thread");
    for (int index = 0; index < THREADS; index++)
        pthread_join(threads[index], NULL);
    ir_module_destroy(scatter);
    puts("no race was seen");
    return 0;
}
