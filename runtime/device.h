/* An open device and the working state that its launches share. */
#ifndef CILGPU_RUNTIME_DEVICE_H
#define CILGPU_RUNTIME_DEVICE_H

#include "runtime/cpu/undo_log.h"
#include "runtime/gpu/journal.h"
#include "runtime/gpu/page_table.h"
#include "runtime/gpu/pinning.h"
#include "runtime/gpu/transfer_plan.h"
#include "runtime/gpu/withheld.h"
#include "runtime/keep/mirror.h"
#include "runtime/kernel/postponed.h"

/* RuntimeRun as a launch keeps it: cheap to reset, with the reason not yet put into words. */
typedef struct RunRecord {
    uint64_t compile_ns, upload_ns, kernel_ns, download_ns, total_ns, capture_ns;
    uint64_t uploaded_bytes, downloaded_bytes, saved_bytes, launches, columns;
    const RuntimeProgram *program; /* NULL once it is destroyed, when `reason` is filled */
    uint32_t unproved_fault;
    CodegenLanes lanes;
    bool from_cache, guard_held, ran_in_order, fell_back, followed, is_tiled;
} RunRecord;

/* See undo.h. */
typedef struct UndoMemory {
    Scratch pieces, snapshot, fields;
    UndoLog *log; /* or NULL */
} UndoMemory;

/* The values of CILGPU_COLLAPSE, and its default. */
enum { COLLAPSE_NEVER, COLLAPSE_ALWAYS, COLLAPSE_IF_FASTER };

struct RuntimeDevice {
    const Backend *backend;
    void *driver;
    RuntimeDeviceInfo info;
    DeviceTraits traits;
    MemoryPool memory;
    Footprint footprint;
    RunRecord run;
    char reason[DIAG_PATH_BYTES];
    char order_reason[DIAG_PATH_BYTES];    /* if the run says so */
    RuntimeLineFinder line_finder;         /* or zero */
    RuntimeDevice *in_order;               /* NULL until it is needed; see in_order.h */
    RuntimeDevice *fallback;               /* likewise; see launch/fallback.h */
    char fallback_reason[DIAG_PATH_BYTES]; /* if the run says so */
    uint64_t collapses, tiles;             /* CILGPU_COLLAPSE and CILGPU_TILE */
    uint64_t row_iterations;               /* while a collapsed kernel runs, or else 0 */
    bool postpones;
    Postponed postponed;

    /* On the CPU: */
    UndoMemory undo;
    Scratch panels; /* see ir/reuse/panels.h */

    /* Elsewhere: */
    MemoryBlock faults[QUEUE_COUNT]; /* an IrFaultRecord for each queue */
    uint32_t clear_fault_count;
    bool allows_queueing;
    Queue queues[QUEUE_COUNT];
    Plan whole;               /* what stays on the device for the whole loop */
    Plan chunks[QUEUE_COUNT]; /* what is streamed through each queue */
    Scratch streams, may_fault;
    Withheld withheld;
    Journal journal;
    Mirrors mirrors;
    Pins pins;
    PageTable pages;
};

struct RuntimeBuffer {
    RuntimeDevice *device;
    MemoryBlock block;
    size_t size_bytes;
    uint32_t keepers;
};

/* Makes the device the thread's own for the calls between the two. */
bool device_enter(RuntimeDevice *device, Diag *diag);
void device_leave(RuntimeDevice *device);

/* Destructors call this, since they go on when a lost device cannot be entered. */
void device_clean_up(RuntimeDevice *device, void (*clean_up)(void *object), void *object);

#endif
