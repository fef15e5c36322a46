/* Grouped kernels, whose iterations are items that share memory and wait for each other. The
 * iteration is the flat number of the item, and a group is a run of consecutive ones. Such a module
 * has one function, whose entry block holds a LAUNCH. docs/grouped-kernels.md explains the method.
 *
 * A module is first specialised on a geometry and a device. It is then lowered to threads for a
 * GPU, or cut into phases for a processor. Those that take a Diag need no arena_protect. */
#ifndef CILGPU_IR_GROUP_GROUP_H
#define CILGPU_IR_GROUP_GROUP_H

#include "ir/ir.h"

enum { IR_GROUP_AXES = 3 };

/* The operands of LAUNCH: each is a constant or a parameter, and positive. */
enum { IR_LAUNCH_GROUPS = 0, IR_LAUNCH_ITEMS = IR_GROUP_AXES };

/* The immediate of GROUP. Kernels.Item in the shim has all the numbers but the last. */
typedef enum IrGroupValue {
    IR_GROUP_ITEM_X,
    IR_GROUP_GROUP_X = IR_GROUP_ITEM_X + IR_GROUP_AXES,
    IR_GROUP_ITEM = IR_GROUP_GROUP_X + IR_GROUP_AXES, /* flat, within its group */
    IR_GROUP_WARP_SIZE,
    IR_GROUP_NATIVE_WARPS, /* 0 where a warp operation may cost as much as a group's barrier */
    IR_GROUP_MEMORY,       /* a pointer to all shared arrays, once they are laid out */
    IR_GROUP_VALUE_COUNT
} IrGroupValue;

/* The immediate of BARRIER. The last is a warp's barrier at which another item's fault does not
 * stop an item. Only yields.c makes one, or a BALLOT with that immediate, and the lowering leaves
 * none. */
enum { IR_BARRIER_GROUP, IR_BARRIER_WARP, IR_BARRIER_YIELD };

/* The SHARED_ARRAY that is not zeroed, and that reductions and broadcasts take turns with. */
enum { IR_SHARED_SCRATCH };

/* Shared memory starts with room for the flags that stop a group. */
enum { IR_GROUP_RESERVED_BYTES = 64 };

/* Shared memory, and each array in it, starts at a multiple of this. */
enum { IR_GROUP_ALIGNMENT = 16 };

typedef struct IrGroupLimits {
    uint32_t warp_size; /* a power of two, up to 32 */
    uint32_t items;
    uint32_t shared_bytes; /* for a kernel's own arrays */
    bool emulates_warps;   /* through that memory, for some kernels or all */
} IrGroupLimits;

/* As many 32-bit lanes as an AVX-512 register has. It is fixed, so that results do not depend on
 * the processor. */
enum { IR_PROCESSOR_WARP_SIZE = 16 };

/* CUDA's, and so OpenCL's too: code written for the one then works on the other. */
enum { IR_GPU_WARP_SIZE = 32 };

extern const IrGroupLimits ir_cuda_group_limits, ir_processor_group_limits;

/* All zero for a plain loop. */
typedef struct IrGroupGeometry {
    uint32_t size, sizes[IR_GROUP_AXES];
    uint32_t shared_bytes;
    uint32_t zeroed_bytes; /* the start of those */
} IrGroupGeometry;

/* The LAUNCH of function 0; none in a plain loop. */
IrRef ir_group_launch(const IrModule *module);

/* Sets, by parameter, whether the group's size or a shared array's length depends on it. Refuses a
 * length that is not known before the launch. */
bool ir_group_find_sizing(const IrModule *module, bool *sizing, Diag *diag);

/* A module with the same parameters and faults, for the `values` of the sizing parameters. Fails
 * if a limit is passed, with a message that names it and the device. */
IrModule *ir_group_specialise(const IrModule *module, const int64_t *values,
                              const IrGroupLimits *limits, const char *device, Diag *diag);

/* The rest take a specialised module. */
IrGroupGeometry ir_group_geometry(const IrModule *module);

/* A copy that computes the indices from the iteration, which is the form that the guard reads. */
IrModule *ir_group_flatten(const IrModule *module, Diag *diag);

typedef enum IrGroupThreads {
    IR_THREADS_MAY_LEAVE,    /* a barrier does not wait for an item that has ended */
    IR_THREADS_MUST_STAY,    /* every item must run every barrier, and there are no warps */
    IR_THREADS_OF_POCL,      /* the same, with workarounds for PoCL */
    IR_THREADS_IN_SUB_GROUPS /* must stay, but there are warps, whose lanes must stay too */
} IrGroupThreads;

/* Lowers the kernel to one thread for each item. Only the memory is left of GROUP, as a SHARED
 * pointer. */
bool ir_group_lower(IrModule *module, IrGroupThreads threads, Diag *diag);

/* Lets items wait for each other, as for a lock (see ir/analysis/waits.h), where a warp's lanes
 * cannot overtake one another. Call it under arena_protect, before lowering for threads that must
 * stay. */
void ir_group_add_yields(IrModule *module, bool distinct);

#endif
