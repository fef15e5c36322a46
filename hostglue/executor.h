/* One device and the programs built for it. It serves one thread at a time; managed code that runs
 * while captures are read may launch on it again. */
#ifndef CILGPU_HOSTGLUE_EXECUTOR_H
#define CILGPU_HOSTGLUE_EXECUTOR_H

#include "hostglue/device_selection.h"
#include "hostglue/kernels/kernel.h"

typedef struct Executor Executor;

Executor *executor_open(const Host *host, const Selection *selection, bool fast_math, Diag *diag);
void executor_close(Executor *executor); /* after its buffers, and outside any launch */

/* Before the first launch. The executor then stands in for the host: its kernels are strict, it
 * runs none of the user's managed code, and only a dry run compiles. Any other call that would have
 * to fails with DIAG_CANCELLED. `in_order` is for the CPU, and runs every loop as `for` would. */
void executor_make_strict(Executor *executor, bool in_order);

RuntimeDevice *executor_device(const Executor *executor);
const RuntimeDeviceInfo *executor_info(const Executor *executor);

typedef struct ExecutorBody {
    HostDomain domain;
    CilMethodId method;     /* NULL: `object` is a delegate */
    HostHandle object;      /* the method's `this`, or 0 */
    CilTypeId element;      /* if set, what every host collection must hold */
    RuntimeWatch *watch;    /* or NULL */
    RuntimeDryRun *dry_run; /* if set, the launch is only checked and analysed */
    bool may_stay_queued;   /* see runtime_allow_queueing */
    bool omits_lines;       /* from a fault's message, as reading symbols is slow */
} ExecutorBody;

/* Runs the iterations first .. first + count - 1, count > 0, and waits. */
bool executor_launch(Executor *executor, const ExecutorBody *body, int64_t first, int64_t count,
                     Diag *diag);

/* Writes where the method begins, as "Physics.cs:12"; false without symbols. */
bool executor_find_line(const Executor *executor, CilMethodId method, char place[DIAG_NAME_BYTES]);

/* The kernel that a launch would run now. Needs no device. The caller releases it. */
Kernel *executor_compile(const Host *host, const ExecutorBody *body, Diag *diag);

#endif
