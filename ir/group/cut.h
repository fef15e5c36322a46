/* What the passes on grouped kernels share. They allocate from the module's own arena. */
#ifndef CILGPU_IR_GROUP_CUT_H
#define CILGPU_IR_GROUP_CUT_H

#include "ir/counted_loop.h"
#include "ir/group/group.h"
#include "ir/lower/spills.h"

#define GROUP_NEW(function, Type, count) ARENA_NEW(&(function)->module->arena, Type, count)
#define GROUP_PUSH(function, ...) LIST_PUSH(&(function)->module->arena, __VA_ARGS__)

/* A place where items wait: the edge from `leave` to `resume`, which is the only one of either. */
typedef struct GroupPoint {
    IrBlockRef leave, resume;
    IrRefList operations; /* at the start of `resume`: one, or the shuffles of a struct's words */
    IrRefList live;       /* on the edge, apart from what the entry block computes */
    IrBlockRef landing;   /* the way to `resume` once the edge is cut */
    IrRef *restored;      /* there, for each live value */
} GroupPoint;

typedef struct GroupCut {
    IrFunction *function;
    IrBlockRef start; /* all that the entry block held but its slots; the entry jumps here */
    LIST(GroupPoint) points;
    bool *is_live; /* by value: at some point */
} GroupCut;

/* cut.c */
uint32_t group_count_waits(const IrFunction *function);
GroupCut group_find_points(IrFunction *function);
bool group_waits_for_all(const GroupCut *cut, const GroupPoint *point); /* not only for its warp */
void group_find_live(GroupCut *cut);

/* Removes the point's edge and adds an empty landing block. The caller ends both blocks. */
void group_cut_edge(const GroupCut *cut, GroupPoint *point);

/* Goes to the landing of point `number` - 1, or to `first` for 0, and else carries on. */
void group_dispatch(const GroupCut *cut, IrBuilder *builder, IrRef number, IrBlockRef first);

/* Makes each use of a live value see its definition or its restored copy, whichever came last. */
void group_mend_uses(const GroupCut *cut);

/* divergence.c */
typedef struct GroupDivergence {
    bool *varies;      /* by value; exact only among items that are at the same point */
    bool points_split; /* items may part ways before a point */
} GroupDivergence;

/* With `trusts_loads`, a load from a uniform address is uniform, which a race can make untrue. */
GroupDivergence group_find_divergence(const GroupCut *cut, bool trusts_loads);

/* Whether all the lanes of a warp surely reach each shuffle and ballot together, and all items each
 * barrier. A warp's barrier counts too, and must be made the group's: Intel's CPU runtime gives
 * wrong results or crashes if only some sub-groups run theirs. */
bool group_suits_sub_groups(const GroupCut *cut);

/* warps.c: leaves only barriers to wait at, and the points in need of finding again. Returns
 * whether it changed anything. */
bool group_emulate_warps(IrFunction *function);

/* The shared memory that this adds. */
uint32_t group_exchange_bytes(const IrFunction *function);

/* specialise.c */
void group_set_shared_bytes(IrFunction *function, uint64_t shared_bytes, uint64_t zeroed_bytes);

/* rematerialise.c: leaves only numbers live, and of those none that is cheap to compute again. */
void group_reduce_live(GroupCut *cut);

/* lockstep.c */
void group_run_in_lockstep(GroupCut *cut);

/* pocl.c: both need the flags to be zeroed. The first stands for a barrier. */
void group_wait_in_a_loop(IrBuilder *builder);
void group_hide_delayed_values(IrFunction *function);

/* build.c */
IrRefList group_values_of(const IrFunction *function, IrOp op);
IrRef group_integer(const IrBuilder *builder, int64_t number);
IrRef group_memory(IrBuilder *builder);

/* indices.c: the coordinates of a flat index within the three extents that start at a LAUNCH
 * operand. */
void group_split_index(IrBuilder *builder, IrRef flat, uint32_t first_extent, IrRef *coordinates);

/* Replaces each GROUP that has an entry in `values`. */
void group_replace_values(IrFunction *function, const IrRef *values);

/* Computes the indices from the iteration, at the builder. */
void group_index_by_iteration(IrBuilder *builder);

#endif
