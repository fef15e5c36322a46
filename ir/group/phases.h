/* Loop fission at barriers, for a CPU. The kernel is cut wherever items wait for each other, and
 * each piece, a phase, is a plain loop over items. A phase ends by storing, in columns with an
 * entry for each item, what is still live and the phase that the item goes on with. */
#ifndef CILGPU_IR_GROUP_PHASES_H
#define CILGPU_IR_GROUP_PHASES_H

#include "ir/group/group.h"

enum { IR_PHASE_UNIFORM_LIMIT = 8, IR_PHASE_DONE = -1 };

/* The parameters that follow the kernel's own. */
enum {
    IR_PHASE_SHARED,
    IR_PHASE_COLUMNS, /* the first holds each item's next phase, an i32, if there are several */
    IR_PHASE_SLOTS,
    IR_PHASE_SENT,     /* columns of i32, which the phase fills for the warp operation it ends at */
    IR_PHASE_RECEIVED, /* the same columns, with the results of the operation it starts at */
    IR_PHASE_GROUP_X,
    IR_PHASE_GROUP_START = IR_PHASE_GROUP_X + IR_GROUP_AXES, /* the iteration of its item 0 */
    IR_PHASE_ROW_START,
    IR_PHASE_ROW_Y,
    IR_PHASE_ROW_Z,
    IR_PHASE_NUMBER, /* keeps every phase reachable in the cut module; no phase reads it */
    IR_PHASE_UNIFORMS,
    IR_PHASE_PARAMETER_COUNT = IR_PHASE_UNIFORMS + IR_PHASE_UNIFORM_LIMIT
};

typedef struct IrColumn {
    uint64_t offset_bytes;
    uint32_t entry_bytes;
} IrColumn;

/* What comes before a phase. For a ballot an item sends 0 or 1. For a shuffle it sends the words,
 * and then the lane that it wants them from. */
typedef enum IrWait {
    IR_WAIT_FOR_GROUP,
    IR_WAIT_FOR_WARP,
    IR_WAIT_FOR_BALLOT,
    IR_WAIT_FOR_SHUFFLE
} IrWait;

/* Values that are likely to be equal in all items, such as the counter of a loop around a barrier,
 * arrive as parameters. The items of one call must agree on them. */
typedef struct IrPhase {
    IrWait wait;
    IrBlockRef start;    /* in the cut module; none if it is the only phase */
    uint32_t word_count; /* that it receives */
    uint32_t uniform_count;
    IrColumn uniforms[IR_PHASE_UNIFORM_LIMIT];
} IrPhase;

/* Every item starts with phase 0. */
typedef struct IrPhases {
    IrGroupGeometry geometry;
    uint32_t count;
    IrPhase *items;
    uint32_t first_parameter;
    uint32_t row_length; /* if not 0, one call stays within a row of this many items */
    uint32_t sent_words; /* the most for one item */
    uint64_t column_bytes, slot_bytes; /* for one group */
} IrPhases;

/* The entries of a column that is sent or received: those of whole warps. */
static inline uint32_t ir_phase_lanes(const IrPhases *phases)
{
    return (phases->geometry.size + IR_PROCESSOR_WARP_SIZE - 1) & -IR_PROCESSOR_WARP_SIZE;
}

/* Under arena_protect. Afterwards the module, which holds `phases`, serves only ir_group_phase.
 * Refuses phases that are too large together. */
bool ir_group_cut(IrModule *module, IrPhases *phases, Diag *diag);

/* An optimised plain loop, which shares names with the cut module. */
IrModule *ir_group_phase(const IrModule *module, const IrPhases *phases, uint32_t number,
                         Diag *diag);

#endif
