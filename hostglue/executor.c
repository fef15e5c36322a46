#include "hostglue/executor.h"

#include "hostglue/fault_lines.h"

#include <stdlib.h>
#include <string.h>

struct Executor {
    Host host;
    RuntimeDevice *device;
    RuntimeDeviceInfo info;
    bool fast_math;
    MarshalWorkspace workspace;
    RuntimeProgram **programs; /* by kernel number */
    uint32_t program_count;
};

static bool out_of_memory(Diag *diag)
{
    return diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL, "out of host memory");
}

Executor *executor_open(const Host *host, const Selection *selection, bool fast_math, Diag *diag)
{
    Executor *executor = calloc(1, sizeof *executor);
    if (!executor) {
        out_of_memory(diag);
        return NULL;
    }
    executor->host = *host;
    executor->fast_math = fast_math;
    executor->device = selection_open(selection, &executor->info, diag);
    if (!executor->device) {
        free(executor);
        return NULL;
    }
    return executor;
}

void executor_close(Executor *executor)
{
    for (uint32_t i = 0; i < executor->program_count; i++)
        if (executor->programs[i])
            runtime_program_destroy(executor->programs[i]);
    marshal_release(&executor->host, &executor->workspace);
    runtime_close(executor->device);
    free((void *)executor->programs);
    free(executor);
}

RuntimeDevice *executor_device(const Executor *executor)
{
    return executor->device;
}

const RuntimeDeviceInfo *executor_info(const Executor *executor)
{
    return &executor->info;
}

static RuntimeProgram *program_of(Executor *executor, const Kernel *kernel, Diag *diag)
{
    if (kernel->number >= executor->program_count) {
        uint32_t count = 2 * kernel->number + 1;
        RuntimeProgram **programs =
            (RuntimeProgram **)realloc((void *)executor->programs, count * sizeof *programs);
        if (!programs) {
            out_of_memory(diag);
            return NULL;
        }
        executor->programs = programs;
        while (executor->program_count < count)
            programs[executor->program_count++] = NULL;
    }
    RuntimeProgram **program = &executor->programs[kernel->number];
    if (!*program)
        *program = runtime_program_create(executor->device, kernel->compiled.module,
                                          executor->fast_math, diag);
    return *program;
}

static const Kernel *find_kernel(Marshal *marshal, const ExecutorBody *body)
{
    const HostObjects *objects = &marshal->host->objects;
    CilCase identity = {.method = body->method, .has_target = body->object != 0};
    HostResult result = HOST_OK;
    if (!body->method)
        result = objects->open_delegate(marshal->pins, body->object, &identity, &marshal->root);
    else if (body->object)
        result = objects->pin_handle(marshal->pins, body->object, &marshal->root);
    return marshal_check(marshal, result) ? kernels_find(marshal, body->realm, &identity) : NULL;
}

/* What the shim opens, such as a view or a snapshot, cannot be shared among devices. */
static bool survey(const Marshal *marshal, RuntimeProgram *program,
                   const RuntimeArgument *arguments, RuntimeSurvey *request)
{
    if (marshal->used_shim)
        request->part_count = 0;
    return runtime_survey(program, arguments, request, marshal->diag);
}

static bool launch(Executor *executor, Marshal *marshal, const ExecutorBody *body, int64_t first,
                   int64_t count)
{
    Diag *diag = marshal->diag;
    const Kernel *kernel = find_kernel(marshal, body);
    if (!kernel ||
        (body->element && !kernels_check_elements(marshal->host, kernel, body->element, diag)))
        return false;
    if (kernel->compiled.module->index_type == IR_I32 &&
        (first < INT32_MIN || first + count - 1 > INT32_MAX))
        return diag_fail(diag, DIAG_ARGUMENT_RANGE, NULL,
                         "the kernel takes an int, which cannot hold every index of the range");
    RuntimeProgram *program = program_of(executor, kernel, diag);
    RuntimeArgument *arguments = program ? marshal_arguments(marshal, &kernel->compiled) : NULL;
    if (arguments && body->survey)
        return survey(marshal, program, arguments, body->survey);
    if (!arguments || !runtime_launch_watched(program, arguments, first, count, body->watch, diag))
        return false;
    marshal_report_writes(marshal, arguments);
    return true;
}

bool executor_launch(Executor *executor, const ExecutorBody *body, int64_t first, int64_t count,
                     Diag *diag)
{
    Marshal marshal;
    if (!marshal_begin(&marshal, &executor->host, &executor->workspace, diag))
        return false;
    bool launched = launch(executor, &marshal, body, first, count);
    marshal_end(&marshal, &executor->workspace);
    if (!launched)
        fault_lines_add(executor->host.metadata, diag);
    return launched;
}

const Kernel *executor_compile(const Host *host, const ExecutorBody *body, Diag *diag)
{
    Marshal marshal;
    MarshalWorkspace workspace = {0};
    if (!marshal_begin(&marshal, host, &workspace, diag))
        return NULL;
    const Kernel *kernel = find_kernel(&marshal, body);
    marshal_end(&marshal, &workspace);
    marshal_release(host, &workspace);
    return kernel;
}
