/* The function passes that ir/optimize.c puts in order. Each expects every block to be reachable.
 * Run them through ir_run_pass. */
#ifndef CILGPU_IR_OPT_PASSES_H
#define CILGPU_IR_OPT_PASSES_H

#include "ir/analysis/cfg.h"
#include "ir/build.h"
#include "ir/pass.h"

IrPass ir_remove_unreachable;
IrPass ir_dce;
IrPass ir_remove_redundant_phis;
IrPass ir_promote_slots_once;
IrPass ir_resolve_slot_choices;
IrPass ir_join_blocks;

/* These may strand blocks, even without a terminator, so ir_remove_unreachable must follow. */
IrPass ir_gvn;
IrPass ir_skip_empty_blocks;
IrPass ir_form_checks;
IrPass ir_thread_jumps;
IrPass ir_if_convert;
IrPass ir_unroll_loops;
IrPass ir_unroll_tiny_loops; /* as over the channels of a pixel, whatever they index */

static inline Arena *ir_scratch(const IrFunction *function)
{
    return &function->module->scratch;
}

/* Zeroed scratch tables, for the values or the blocks there are now. */
#define IR_BY_VALUE(function, Type) ARENA_NEW(ir_scratch(function), Type, (function)->values.count)
#define IR_BY_BLOCK(function, Type) ARENA_NEW(ir_scratch(function), Type, (function)->blocks.count)

/* Which of the outgoing edges of `block` leads to `successor`. */
static inline uint32_t ir_side_toward(const IrFunction *function, IrBlockRef block,
                                      IrBlockRef successor)
{
    return ir_block(function, block)->successors[0] != successor;
}

#endif
