/* Devices, and running a module on one. A device and all that is made from it serve one thread at
 * a time, which may be any thread; separate devices run at once. */
#ifndef CILGPU_RUNTIME_RUNTIME_H
#define CILGPU_RUNTIME_RUNTIME_H

#include "ir/ir.h"

/* The numbers of GpuBackend. */
typedef enum RuntimeBackend { RUNTIME_CUDA = 1, RUNTIME_OPENCL, RUNTIME_CPU } RuntimeBackend;

typedef struct RuntimeDeviceInfo {
    RuntimeBackend backend;
    uint32_t index; /* within its back end */
    char name[DIAG_NAME_BYTES];
    uint64_t memory_bytes;
    uint32_t compute_units;
    uint32_t warp_size;                 /* as kernels see it */
    uint32_t group_items, shared_bytes; /* the most that one group may have */
    bool has_double;
} RuntimeDeviceInfo;

/* Opens none. When there are none, `absence` says why, such as a driver that is not installed. */
uint32_t runtime_count_devices(RuntimeBackend backend, Diag *absence);
bool runtime_describe_device(RuntimeBackend backend, uint32_t index, RuntimeDeviceInfo *info,
                             Diag *diag);

typedef struct RuntimeDevice RuntimeDevice;
RuntimeDevice *runtime_open(RuntimeBackend backend, uint32_t index, Diag *diag);
void runtime_close(RuntimeDevice *device); /* after its programs and buffers */

/* Writes a site's place in the source, as "Physics.cs:12". False if that is not known. */
typedef struct RuntimeLineFinder {
    bool (*find)(const void *context, const Site *site, char place[DIAG_NAME_BYTES]);
    const void *context;
} RuntimeLineFinder;

/* The finder is called during a launch, to write RuntimeRun.order_reason. */
void runtime_set_line_finder(RuntimeDevice *device, RuntimeLineFinder finder);

/* For other libraries: a CUstream or a cl_command_queue; NULL on the CPU. */
void *runtime_stream(const RuntimeDevice *device);

/* Memory that stays on a device between launches; zeroed, and perhaps empty. */
typedef struct RuntimeBuffer RuntimeBuffer;
RuntimeBuffer *runtime_buffer_create(RuntimeDevice *device, size_t size_bytes, Diag *diag);
RuntimeBuffer *runtime_buffer_reserve(RuntimeDevice *device, size_t size_bytes,
                                      Diag *diag); /* not zeroed */
void runtime_buffer_destroy(RuntimeBuffer *buffer);
uint64_t runtime_buffer_handle(const RuntimeBuffer *buffer); /* an address, or a cl_mem */
bool runtime_buffer_write(RuntimeBuffer *buffer, size_t offset_bytes, const void *source,
                          size_t size_bytes, Diag *diag);
bool runtime_buffer_read(RuntimeBuffer *buffer, size_t offset_bytes, void *destination,
                         size_t size_bytes, Diag *diag);

/* A module, its guard, and the kernels compiled from it as launches need them. The module is
 * borrowed and must outlive the program. */
typedef struct RuntimeProgram RuntimeProgram;
RuntimeProgram *runtime_program_create(RuntimeDevice *device, const IrModule *module,
                                       bool fast_math, Diag *diag);
void runtime_program_destroy(RuntimeProgram *program);

/* Pinned host memory. Storages whose addresses overlap are one storage in the kernel. */
typedef struct RuntimeStorage {
    void *address; /* may be NULL when empty */
    size_t size_bytes;
} RuntimeStorage;

typedef struct RuntimeStorages {
    const RuntimeStorage *items;
    size_t count;
} RuntimeStorages;

/* Gives the storages a copy on the device, which launches and a buffer's copies use in their place.
 * Any two that are kept must be the same or not overlap. Rows that one parameter reaches should be
 * kept by one call. Keeping is counted, and does nothing on the CPU.
 *
 * A launch that cannot fault, and writes only what is kept, may return once it is queued. */
bool runtime_keep(RuntimeDevice *device, RuntimeStorages storages, Diag *diag);
void runtime_stop_keeping(RuntimeDevice *device, RuntimeStorages storages); /* fetches nothing */
void runtime_buffer_keep(RuntimeBuffer *buffer, bool is_kept);

/* Both take any memory, and act on what is kept of it. The first brings results to the host. The
 * second says that the host has written it, and the next launch to need it will upload it. */
bool runtime_fetch(RuntimeDevice *device, RuntimeStorages storages, Diag *diag);
bool runtime_send(RuntimeDevice *device, RuntimeStorages storages, Diag *diag);

#define RUNTIME_ALL_MEMORY ((RuntimeStorages){&(RuntimeStorage){NULL, SIZE_MAX}, 1})

bool runtime_keeps_any(void); /* on any device */

/* Lets the device copy the storages without staging. Any two that are pinned in a process must be
 * the same or not overlap. Pinning is counted, and after a failure none of these is pinned. */
bool runtime_pin(RuntimeDevice *device, RuntimeStorages storages, Diag *diag);
void runtime_unpin(RuntimeDevice *device, RuntimeStorages storages);

/* A summary of the rows that are not empty. */
typedef struct RuntimeOutline {
    RuntimeStorage hull;    /* from the lowest to the highest */
    uintptr_t address_bits; /* that are set in any */
} RuntimeOutline;

/* Calls `work` while the host's collector can move nothing. False, without calling it, if the host
 * cannot promise that. */
typedef bool RuntimeHolder(void (*work)(void *state), void *state);

/* For a kernel that follows the host's references in place, on the CPU. */
typedef struct RuntimeHold {
    RuntimeHolder *run;

    /* Under the hold: the object of a rows parameter at that position, or NULL. Without this
     * function, a write to such an object cannot be undone. */
    void *(*locate)(void *state, uint32_t parameter, uint32_t position);
    void *state;

    bool may_overlap;  /* its rows and its buffers */
    bool left_changes; /* set by a launch that failed and could not be undone */
} RuntimeHold;

/* Storages of `lengths[k] * element_bytes` bytes each. */
typedef struct RuntimeRows {
    void *const *addresses;
    const int32_t *lengths;
    size_t count, element_bytes;
    const RuntimeOutline *outline; /* or NULL; it spares a launch its passes over the rows */
    bool are_fields; /* of objects, which are often shared, so the race check looks for that */

    /* If set, the rows are not pinned and have no lengths, and `addresses` is the host's own array
     * of references. A launch fails if it might stop and could not undo its writes to them. */
    RuntimeHold *hold;
} RuntimeRows;

RuntimeOutline runtime_outline(RuntimeRows rows);

/* What is known of a buffer's host memory; see ir/native_memory.h. */
typedef enum RuntimeMemory {
    RUNTIME_OBJECT,   /* all of it can be read and written */
    RUNTIME_POINTER,  /* only an address; before a launch it becomes one of the others */
    RUNTIME_DECLARED, /* it stays in place, though not every page may be usable */
    RUNTIME_UNSURE    /* it may reach into memory that other threads map and unmap */
} RuntimeMemory;

/* One for each parameter. That of ROW_OFFSETS is ignored: the runtime makes the table. */
typedef struct RuntimeArgument {
    int64_t low, high;       /* scalar: its sign-extended bits, twice; table: least and greatest */
    RuntimeStorage storage;  /* buffer, table */
    RuntimeBuffer *resident; /* a buffer already on the device, instead of `storage` */
    RuntimeRows rows;
    RuntimeMemory memory;
    bool is_field; /* a buffer that is one object's, which all iterations reach */
    bool written;  /* set by the launch: the kernel may have written to it */
} RuntimeArgument;

/* Runs the iterations first .. first + count - 1, count > 0, and waits. After a fault, host memory
 * is as it was, kept or not; writes to resident buffers stay. */
bool runtime_launch(RuntimeProgram *program, RuntimeArgument *arguments, int64_t first,
                    int64_t count, Diag *diag);

/* Holds for later launches: one that cannot fault and downloads nothing may return once it is
 * queued. Later work follows it in order, and runtime_finish waits for it. */
void runtime_allow_queueing(RuntimeDevice *device, bool is_allowed);
bool runtime_finish(RuntimeDevice *device, Diag *diag);

/* Shared with another thread, which reads `done` and may set `cancelled`. */
typedef struct RuntimeWatch {
    _Atomic int64_t done, cancelled;
} RuntimeWatch;

/* The same under a watch, which may be NULL. A cancellation has the effects of a fault. */
bool runtime_launch_watched(RuntimeProgram *program, RuntimeArgument *arguments, int64_t first,
                            int64_t count, RuntimeWatch *watch, Diag *diag);

/* The same; but a kernel that the device refuses with DIAG_DEVICE_FEATURE runs on the CPU. */
bool runtime_launch_or_fall_back(RuntimeProgram *program, RuntimeArgument *arguments, int64_t first,
                                 int64_t count, RuntimeWatch *watch, Diag *diag);

/* A device that fails may have delivered some of a launch's results to host memory. This says
 * which launches take them back, at the cost of a copy. */
typedef enum RuntimeRollback {
    RUNTIME_ROLL_BACK_NONE,
    RUNTIME_ROLL_BACK_UNREPEATABLE, /* those that might read what they write */
    RUNTIME_ROLL_BACK_ALL,
} RuntimeRollback;

/* Holds for later launches. Returns whether one has failed since the last call, and may have left
 * results behind. */
bool runtime_set_rollback(RuntimeDevice *device, RuntimeRollback rollback);

/* Asks about a loop that is cut at `bounds`, which ascend. The answers start as zero, and stay so
 * if there are no parts. */
typedef struct RuntimeDryRun {
    const int64_t *bounds; /* one more than there are parts */
    uint32_t part_count;
    uint32_t written_count; /* the parameters that it might write through */
    bool is_divisible;      /* nothing can fault, and no two parts' written ranges overlap */

    /* The kernel ends at faults that are retried, so the loop may do more than it shows. The caller
     * sets it, and the dry run clears it if no part can come to one. */
    bool is_partial;

    /* Whether a group may spin until one that started earlier has written: none can fault, and the
     * device lets threads overtake each other. The caller sets it to ask about the first part of a
     * grouped kernel, which may use the device's own buffers. */
    bool groups_may_wait;

    const RuntimeDevice *keeper; /* one that keeps some of the arguments, or NULL */
} RuntimeDryRun;

/* Runs nothing, but refuses a group that the device would. With parts, it takes host data only. */
bool runtime_dry_run(RuntimeProgram *program, const RuntimeArgument *arguments,
                     RuntimeDryRun *dry_run, Diag *diag);

/* The times are those the calling thread spent in each phase, so work that overlapped counts
 * once. The bytes are those of the arguments, without padding. */
typedef struct RuntimeRun {
    uint64_t compile_ns, upload_ns, kernel_ns, download_ns;
    uint64_t uploaded_bytes, downloaded_bytes;
    uint64_t saved_bytes;          /* set aside on the CPU, to undo a fault */
    uint64_t launches;             /* the parts that the loop ran in */
    uint64_t columns;              /* that each iteration was cut into; 0 if it ran whole */
    uint64_t total_ns, capture_ns; /* see runtime_note_call */
    const char *scalar_reason;     /* why it had one lane, else empty; never freed */
    const char *fallback_reason;   /* why the CPU ran it for a GPU, else empty; until the next */
    uint32_t lanes;                /* iterations side by side on a core; 0 on a GPU */
    bool from_cache;               /* the kernel was loaded from disk in this run */
    bool guard_held;
    char guard_reason[DIAG_PATH_BYTES]; /* a check that had to stay, else empty */
    char order_reason[DIAG_PATH_BYTES]; /* the race for which it ran in order, else empty */
    bool followed;                      /* references, in place */
    bool tiled;                         /* see ir/tile/tile.h */
} RuntimeRun;

/* What only the caller of a launch knows. */
typedef struct RuntimeCallTimes {
    uint64_t total_ns, capture_ns;
    uint64_t import_ns; /* counts as compiling */
} RuntimeCallTimes;

/* Adds them to the latest launch. */
void runtime_note_call(RuntimeDevice *device, RuntimeCallTimes times);

typedef struct RuntimeTimes {
    uint64_t compile_ns, kernel_ns;
} RuntimeTimes;

/* The times that runtime_last_run gives, but sooner. */
RuntimeTimes runtime_last_times(const RuntimeDevice *device);

/* Describes the device's latest launch, failed or not; all zero before the first. */
void runtime_last_run(const RuntimeDevice *device, RuntimeRun *run);

#endif
