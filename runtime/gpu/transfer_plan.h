/* The transfer plan: where on the device each parameter's host memory goes, and which bytes move
 * each way. The device must be entered. */
#ifndef CILGPU_RUNTIME_GPU_TRANSFER_PLAN_H
#define CILGPU_RUNTIME_GPU_TRANSFER_PLAN_H

#include "runtime/gpu/staging.h"
#include "runtime/launch/footprint.h"
#include "runtime/pool.h"

/* From this size an extent has memory of its own, and may be wrapped or streamed. */
enum { PLAN_LARGE_BYTES = 64 * 1024 };

enum {
    PLAN_HOST_ALIGNMENT = 8, /* the most that a managed heap promises */
    PLAN_ROW_ALIGNMENT = 16  /* a device's widest access */
};

/* WRAP_DENSE leaves out only what is sparsely written. */
typedef enum Wrapping { WRAP_NOTHING, WRAP_READ_ONLY, WRAP_DENSE, WRAP_EVERYTHING } Wrapping;

/* Zero is empty. */
typedef struct Plan {
    MoveList uploads, downloads;
    MoveList publications; /* what is written of wrapped memory */
    MemoryBlock pack;      /* holds small extents, all rows, and their offsets */
    MemoryBlock *blocks;   /* of large extents; wrapped ones have no size */
    uint32_t block_count;
    Scratch move_memory, block_memory, row_offsets;
    Scratch originals, original_pieces; /* sparsely written extents, as they were uploaded */
    bool holds_originals, wraps;
} Plan;

typedef struct PlanRequest {
    Call call;
    const bool *selected; /* the parameters to place */
    Wrapping wrapping;
    Binding *bindings; /* result, by parameter; those of untouched storages are left alone */
} PlanRequest;

/* Whether it fails or not, it holds device memory until plan_clear. */
bool plan_build(Plan *plan, RuntimeDevice *device, const PlanRequest *request, Diag *diag);
void plan_clear(Plan *plan, RuntimeDevice *device);
void plan_release(Plan *plan);

static inline bool plan_stands_alone(const Extent *extent)
{
    return extent->size_bytes >= PLAN_LARGE_BYTES && !(extent->flags & (SPAN_ROW | SPAN_SPILLED));
}

#endif
