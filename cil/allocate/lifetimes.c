/* Finds the allocations whose earlier instances may still be in use when they run again. */
#include "cil/allocate/allocate.h"
#include "ir/analysis/cfg.h"
#include "ir/support/sizes.h"

#include <stdlib.h>

typedef struct Target Target;

typedef struct Walk {
    Arena *arena;
    LIST(Target) waiting; /* any values, with the offset that is added to them */
    ArenaMap positions;   /* in `waiting`, plus one */
    Targets targets;
} Walk;

static void visit(Walk *walk, IrRef ref, int64_t offset_bytes)
{
    uint64_t *position = arena_map_at(walk->arena, &walk->positions, &ref, sizeof ref);
    if (*position) {
        int64_t difference = offset_bytes - walk->waiting.items[*position - 1].offset_bytes;
        walk->targets.modulus = size_common_divisor(walk->targets.modulus, llabs(difference));
        return;
    }
    *position = walk->waiting.count + 1;
    LIST_PUSH(walk->arena, walk->waiting, (Target){ref, offset_bytes});
}

static void step(const Compiler *compiler, Walk *walk, Target at)
{
    const IrFunction *function = compiler->builder.function;
    const IrValue *value = ir_value(function, at.slot);
    const Creation *creation = cil_as_creation(compiler, at.slot);
    uint64_t stride_bytes = value->op == IR_ELEMENT ? llabs(value->immediate) : 0;
    if (creation && creation->kind == CREATION_PLACE)
        stride_bytes = creation->pool->unit_bytes;
    walk->targets.modulus = size_common_divisor(walk->targets.modulus, stride_bytes);

    if (value->op == IR_SLOT) {
        LIST_PUSH(walk->arena, walk->targets, at);
    } else if (ir_op_has(value->op, IR_CHOICE)) {
        IR_EACH_ALTERNATIVE (function, at.slot, k)
            visit(walk, ir_operand(function, at.slot, k), at.offset_bytes);
    } else if (ir_op_has(value->op, IR_ADDRESS_STEP) ||
               (creation && creation->kind != CREATION_UNSIZED && !creation->literal)) {
        visit(walk, ir_operand(function, at.slot, 0),
              at.offset_bytes + (value->op == IR_OFFSET ? value->immediate : 0));
    } else if (value->op != IR_CONSTANT) {
        walk->targets.is_whole = false;
    }
}

Targets cil_targets(const Compiler *compiler, IrRef pointer, Arena *arena)
{
    Walk walk = {arena, .targets = {.is_whole = true}};
    visit(&walk, pointer, 0);
    for (uint32_t k = 0; k < walk.waiting.count; k++)
        step(compiler, &walk, walk.waiting.items[k]);
    return walk.targets;
}

IrRef *cil_find_allocations(const Compiler *compiler, Arena *arena)
{
    const IrFunction *function = compiler->builder.function;
    IrRef *allocations = ARENA_NEW(arena, IrRef, function->values.count);
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
        IR_EACH_VALUE (function, block, ref) {
            const IrValue *value = ir_value(function, ref);
            if (value->op == IR_CLEAR || value->op == IR_RESERVE ||
                (value->op == IR_NEW && value->type == IR_POINTER))
                allocations[ir_operand(function, ref, 0)] = ref;
        }
    return allocations;
}

/* Two places that share a hash are both pooled, which is never wrong. */
static uint64_t *number_of(const Compiler *compiler, const Site *site)
{
    uint64_t hash = cil_hash_site(site);
    return arena_map_at(&compiler->pooled->arena, &compiler->pooled->numbers, &hash, sizeof hash);
}

bool cil_is_pooled(const Compiler *compiler, const Site *site)
{
    uint64_t number = compiler->pooled->settled_count ? *number_of(compiler, site) : 0;
    return number && number <= compiler->pooled->settled_count;
}

static void refuse_lifetime(Compiler *compiler, void *state)
{
    (void)state;
    cil_refuse(compiler, DIAG_ALLOCATION, "keep a reference to a variable that has ended");
}

void cil_ask_for_pool(Compiler *compiler, IrRef allocation)
{
    compiler->builder = ir_builder_before(compiler->builder.function, allocation);
    uint64_t *number = number_of(compiler, compiler->builder.site);
    if (!*number)
        *number = ++compiler->pooled->count;
    if (*number <= compiler->pooled->settled_count)
        cil_attempt(compiler, refuse_lifetime, NULL);
}

/* An old instance is in use only if a value from before the allocation leads to it. Such a value
 * comes from a phi that dominates the allocation. */
void cil_check_lifetimes(Compiler *compiler)
{
    IrFunction *function = compiler->builder.function;
    Arena *arena = &compiler->resolver_arena;
    IrCfg cfg = ir_cfg(function, arena);
    IrRef *allocations = cil_find_allocations(compiler, arena);
    IrRefList survivors = {0};
    for (uint32_t position = 0; position < cfg.count; position++)
        IR_EACH_PHI (function, cfg.order[position], phi) {
            if (ir_type_of(function, phi) != IR_OBJECT && ir_type_of(function, phi) != IR_POINTER)
                continue;
            Arena scratch = {0};
            Targets targets = cil_targets(compiler, phi, &scratch);
            for (uint32_t k = 0; k < targets.count; k++) {
                IrRef *allocation = &allocations[targets.items[k].slot];
                if (!*allocation || ir_value(function, *allocation)->op == IR_NEW ||
                    !ir_dominates(&cfg, cfg.order[position],
                                  ir_value(function, *allocation)->block))
                    continue;
                LIST_PUSH(arena, survivors, *allocation);
                *allocation = IR_NONE;
            }
            arena_release(&scratch);
        }
    for (uint32_t k = 0; k < survivors.count; k++)
        cil_ask_for_pool(compiler, survivors.items[k]);
    arena_release(arena);
}
