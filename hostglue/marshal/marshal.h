/* Reads a kernel's arguments from the live objects of one call, by its capture plan. */
#ifndef CILGPU_HOSTGLUE_MARSHAL_MARSHAL_H
#define CILGPU_HOSTGLUE_MARSHAL_MARSHAL_H

#include "cil/cil.h"
#include "hostglue/host.h"
#include "ir/guard/guard.h"
#include "runtime/support/scratch.h"

typedef struct MarshalInstances MarshalInstances;
typedef struct MarshalBlock MarshalBlock;
typedef struct MarshalRows MarshalRows;

/* What one call at a time reuses, so that a warm call allocates nothing. Zero is empty. */
typedef struct MarshalWorkspace {
    HostPins *pins;
    Scratch scratch;
    MarshalRows *rows;
} MarshalWorkspace;

/* What the calls of one kernel on one executor reuse. Zero is empty. */
typedef struct MarshalMemo {
    IrGuard *lookups;       /* see windows.c; owned */
    uint64_t distinct_hash; /* of the addresses that were last found to be distinct */
    size_t distinct_count;
} MarshalMemo;

/* A type whose static constructor this call has had the host run. */
typedef struct MarshalStarted {
    CilTypeId type;
    const struct MarshalStarted *earlier;
} MarshalStarted;

/* A call of a lazy getter that this call has had the host make. */
typedef struct MarshalFilled {
    CilMethodId getter;
    const void *object;
    int64_t arguments;
    HostResult result;
    const struct MarshalFilled *earlier;
} MarshalFilled;

typedef struct Marshal {
    const Host *host;
    HostPins *pins;
    Diag *diag;
    RuntimeDevice *device; /* of the launch */
    HostObject root;

    int64_t first, count; /* of the launch; without a count, whole arrays are read */
    bool follows;         /* it takes kernels that follow references */

    const CilPlan *plan;
    const IrModule *module;
    MarshalMemo *memo;
    RuntimeArgument *arguments; /* NULL until those of the sources that are not `many` are read */
    RuntimeHold hold;
    MarshalInstances *sources;
    bool mismatched;    /* the call is not what the plan was specialised on */
    CilCase difference; /* if so, the first case that one has and the other lacks */
    bool is_observing;  /* so the cases of linked objects may grow, which is a mismatch too */
    bool is_in_round;   /* of links.c, so only some of the linked objects are in view */
    const MarshalStarted *started;
    const MarshalFilled *filled;
    bool assumes_initialised; /* nothing will run, so the kernel is wanted whole, without stops */
    bool is_strict;           /* it takes strict kernels; see cil/import/throws/strict.h */
    bool postpones;           /* it fails with DIAG_CANCELLED rather than compile one */
    bool used_shim;
    uint64_t import_ns; /* spent compiling kernels */

    Scratch scratch;
    MarshalBlock *blocks; /* for what the scratch cannot hold yet */
    size_t used_bytes;

    MarshalRows *rows,
        **unused_rows; /* a list, and the link to those that this call has not used */
} Marshal;

/* Takes the workspace, leaving it empty for a nested call. The root is null. What the call pins and
 * allocates holds until marshal_end, which puts the workspace back. */
bool marshal_begin(Marshal *marshal, const Host *host, MarshalWorkspace *workspace, Diag *diag);
void marshal_end(Marshal *marshal, MarshalWorkspace *workspace);
void marshal_release(const Host *host, MarshalWorkspace *workspace);

/* True for HOST_OK; anything else becomes the diagnostic. */
bool marshal_check(Marshal *marshal, HostResult result);

/* Refuses a delegate that binds the first argument of a static method. */
bool marshal_check_binding(Marshal *marshal, const CilCase *identity);

CilObserver marshal_observer(Marshal *marshal);

const CilObjectLayout *marshal_layout(const Host *host);

typedef enum MarshalFit {
    MARSHAL_FAILED,
    MARSHAL_FITS,
    MARSHAL_DIFFERS, /* it is for other calls: see `difference` */
    MARSHAL_OUTDATED /* it is for none: a method was edited, or a static constructor has run */
} MarshalFit;

/* Starts afresh on the kernel's plan, and compares the call with what the plan was compiled for. */
MarshalFit marshal_select(Marshal *marshal, const CilKernel *kernel, MarshalMemo *memo);

/* Has the host run the static constructor or the lazy getter that `stop` waits for, whose fault
 * the diagnostic holds. The call must then select a plan again. */
bool marshal_initialise(Marshal *marshal, const IrFault *stop);

/* The arguments of the kernel whose plan is selected; NULL on failure. */
RuntimeArgument *marshal_arguments(Marshal *marshal);

/* After a launch that succeeded, tells the shim which storages it may have written. An adapted
 * collection marks its own writes. New rows are stored. */
void marshal_report_writes(Marshal *marshal, const RuntimeArgument *arguments);

/* After one that failed, gives the shim the captured objects that its exception is made of. */
void marshal_report_thrown(Marshal *marshal);

/* Whether the type, which may be NULL, has that name. */
bool marshal_is_named(const Host *host, CilTypeId type, const char *name);

#define MARSHAL_DEVICE_MEMORY "ParallelGpu.DeviceMemory"
#define MARSHAL_WRITE_MARK "ParallelGpu.WriteMark"

#endif
