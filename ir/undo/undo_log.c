#include "ir/undo/undo_log.h"

#include "ir/analysis/provenance.h"
#include "ir/build.h"
#include "ir/opt/loop_simplify.h"
#include "ir/opt/passes.h"
#include "ir/optimize.h"
#include "ir/undo/runs.h"
#include "ir/vectors.h"

static int64_t size_of(const IrFunction *function, IrRef ref)
{
    return ir_type_info[ir_type_of(function, ref)].size_bytes;
}

static uint64_t written_parameters(const IrProvenance *provenance, const IrFunction *function,
                                   IrRef ref)
{
    if (!ir_writes_device(function, ref) || ir_value(function, ref)->op == IR_ACCUMULATE)
        return 0;
    uint64_t set = 0;
    IR_EACH_SOURCE (provenance, function, ir_operand(function, ref, 0), parameter)
        set |= ir_logged_bit(parameter);
    return set;
}

static void save_before(IrFunction *function, IrRef write)
{
    IrValue value = *ir_value(function, write);
    IrRef second = ir_operand(function, write, 1);
    int64_t size_bytes = size_of(function, second);
    IrRef mask = ir_constant(function, IR_BOOL, true);
    if (value.op == IR_SCATTER || value.op == IR_ATOMIC_LANES) {
        mask = ir_operand(function, write, 2);
    } else if (value.op == IR_STORE_TILE) {
        IrTile tile = ir_unpack_tile(value.immediate);
        size_bytes = (int64_t)tile.size_bytes * tile.count;
        mask = second;
    } else if (value.op == IR_STORE_LANES) {
        size_bytes = size_of(function, ir_operand(function, write, IR_STORE_LANES_FIELDS));
        mask = second;
    }
    /* An atomic must call the log, which stops an iteration that waits for a stopped one. */
    if (value.op == IR_STORE && value.immediate >= size_bytes)
        size_bytes = ir_pack_run((IrRun){size_bytes, .element_bytes = size_bytes});
    IrBuilder builder = ir_builder_before(function, write);
    IrRef operands[] = {ir_operand(function, write, 0), ir_constant(function, IR_I64, size_bytes),
                        mask};
    ir_insert(&builder, IR_SAVE, IR_VOID, value.op == IR_STORE_LANES ? value.immediate : 0, 3,
              operands);
}

/* `skipped` is NULL, or by function and value. */
static void log_writes(IrModule *module, uint64_t logged, const IrProvenance *provenance,
                       bool *const *skipped)
{
    for (uint32_t index = 0; index < module->functions.count; index++) {
        IrFunction *function = module->functions.items[index];
        for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
            IR_EACH_VALUE (function, block, ref)
                if (written_parameters(provenance, function, ref) & logged &&
                    !(skipped && skipped[index][ref]))
                    save_before(function, ref);
    }
}

void ir_log_writes(IrModule *module, uint64_t logged)
{
    IrProvenance provenance = ir_provenance(module, &module->scratch);
    log_writes(module, logged, &provenance, NULL);
}

uint64_t ir_log_runs(IrModule *module, uint64_t logged)
{
    Arena *arena = &module->scratch;
    IR_EACH_FUNCTION (module, function) {
        if (ir_run_pass(ir_unroll_tiny_loops, function))
            ir_simplify(function);
        ir_simplify_loops(function, arena);
    }
    IrProvenance provenance = ir_provenance(module, arena);
    bool **in_runs = ARENA_NEW(arena, bool *, module->functions.count);
    uint64_t with_runs = 0;
    for (uint32_t index = 0; index < module->functions.count; index++) {
        IrFunction *function = module->functions.items[index];
        uint32_t count = function->values.count;
        bool *stores = in_runs[index] = ARENA_NEW(arena, bool, count);
        for (IrRef ref = 1; ref < count; ref++)
            stores[ref] = ir_value(function, ref)->op == IR_STORE &&
                          written_parameters(&provenance, function, ref) & logged;
        ir_save_runs(function, stores, arena);
        for (IrRef ref = 1; ref < count; ref++)
            with_runs |= stores[ref] ? written_parameters(&provenance, function, ref) & logged : 0;
    }
    log_writes(module, with_runs, &provenance, in_runs);
    for (uint32_t index = 0; index < module->functions.count; index++)
        ir_simplify(module->functions.items[index]);
    return logged & ~with_runs;
}
