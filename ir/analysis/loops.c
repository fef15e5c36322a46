/* The natural loop forest, as in LLVM's LoopInfo: inner loops are found first, by walking back from
 * their latches, and outer walks step over them. */
#include "ir/analysis/cfg.h"

typedef struct Finder {
    const IrFunction *function;
    const IrCfg *cfg;
    Arena *arena;
    IrLoops found;
    IrBlockList pending;
} Finder;

/* Those that the header dominates: its latches, or else blocks of its body. */
static void push_predecessors(Finder *finder, IrBlockRef block, IrBlockRef header)
{
    IR_EACH_PREDECESSOR (finder->function, block, from)
        if (ir_dominates(finder->cfg, header, from))
            LIST_PUSH(finder->arena, finder->pending, from);
}

static void find_headers(Finder *finder)
{
    const IrCfg *cfg = finder->cfg;
    IrLoops *found = &finder->found;
    for (uint32_t position = 0; position < cfg->count; position++) {
        IrBlockRef block = cfg->order[position];
        IR_EACH_PREDECESSOR (finder->function, block, from) {
            if (cfg->position[from] == IR_UNREACHED || cfg->position[from] < position)
                continue;
            if (!ir_dominates(cfg, block, from)) {
                found->irreducible = true;
            } else if (!found->innermost[block]) {
                found->innermost[block] = found->count;
                found->loops[found->count++].header = block;
            }
        }
    }
}

static void find_body(Finder *finder, uint32_t loop)
{
    const IrLoops *found = &finder->found;
    IrBlockRef header = found->loops[loop].header;
    push_predecessors(finder, header, header);
    while (finder->pending.count) {
        IrBlockRef block = finder->pending.items[--finder->pending.count];
        uint32_t inner = found->innermost[block];
        while (found->loops[inner].parent)
            inner = found->loops[inner].parent;
        if (!inner) {
            found->innermost[block] = loop;
            push_predecessors(finder, block, header);
        } else if (inner != loop) {
            found->loops[inner].parent = loop;
            push_predecessors(finder, found->loops[inner].header, header);
        }
    }
}

static void find_ways_in(const Finder *finder, IrLoop *loop)
{
    uint32_t entry_count = 0, latch_count = 0;
    IR_EACH_PREDECESSOR (finder->function, loop->header, from) {
        if (ir_dominates(finder->cfg, loop->header, from))
            loop->latch = latch_count++ ? IR_NONE : from;
        else
            loop->preheader = entry_count++ ? IR_NONE : from;
    }
}

static void find_exits(const Finder *finder, IrBlockRef from)
{
    const IrLoops *found = &finder->found;
    IR_EACH_SUCCESSOR (finder->function, from, next)
        for (uint32_t loop = found->innermost[from]; !ir_loop_contains(found, loop, next);
             loop = found->loops[loop].parent)
            LIST_PUSH(finder->arena, found->loops[loop].exits, (IrEdge){from, next});
}

IrLoops ir_loops(const IrFunction *function, const IrCfg *cfg, Arena *arena)
{
    Finder finder = {.function = function, .cfg = cfg, .arena = arena};
    finder.found = (IrLoops){
        .count = 1,
        .loops = ARENA_NEW(arena, IrLoop, cfg->count + 1),
        .innermost = ARENA_NEW(arena, uint32_t, function->blocks.count),
    };
    IrLoop *loops = finder.found.loops;
    loops[0].header = IR_ENTRY_BLOCK;
    find_headers(&finder);
    for (uint32_t loop = finder.found.count - 1; loop > 0; loop--)
        find_body(&finder, loop);
    for (uint32_t loop = 1; loop < finder.found.count; loop++) {
        loops[loop].depth = loops[loops[loop].parent].depth + 1;
        find_ways_in(&finder, &loops[loop]);
    }
    for (uint32_t position = 0; position < cfg->count; position++)
        find_exits(&finder, cfg->order[position]);
    return finder.found;
}

bool ir_loop_is_within(const IrLoop *loops, uint32_t loop, uint32_t outer)
{
    while (outer && loop > outer)
        loop = loops[loop].parent;
    return !outer || loop == outer;
}

bool ir_loop_contains(const IrLoops *loops, uint32_t loop, IrBlockRef block)
{
    return ir_loop_is_within(loops->loops, loops->innermost[block], loop);
}
