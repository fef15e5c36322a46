/* A kernel's control flow in the form that linearisation needs: one exit, simplified loops, and a
 * topological order in which each loop is contiguous. */
#ifndef CILGPU_IR_SIMD_GRAPH_H
#define CILGPU_IR_SIMD_GRAPH_H

#include "ir/analysis/cfg.h"

/* Larger kernels stay scalar: parts of the analysis are quadratic, and vector code takes longer
 * to compile. */
enum { SIMD_BLOCK_LIMIT = 512, SIMD_VALUE_LIMIT = 4096 };

/* The header has two predecessors, and both end in a jump. */
typedef struct SimdLoop {
    IrBlockRef preheader, header, latch;
    uint32_t parent, depth;
    IrBlockList exits; /* the blocks outside that it has an edge to */
} SimdLoop;

/* Every block reaches the one return, which is last. */
typedef struct SimdGraph {
    IrFunction *function;
    IrCfg cfg;
    uint32_t count;
    /* Topological but for back edges. A loop runs from its header to its latch. */
    IrBlockRef *order;
    uint32_t *position;   /* by block */
    uint32_t *loop_of;    /* by block: the innermost */
    LIST(SimdLoop) loops; /* number 0 stands for the whole function; outer ones come first */
} SimdGraph;

/* Rewrites the function. False if it is too large, irreducible, or has a loop with no way out. */
bool simd_build_graph(IrFunction *function, Arena *arena, SimdGraph *graph);

bool simd_loop_holds(const SimdGraph *graph, uint32_t loop, IrBlockRef block);

/* The `counter < limit` with which each iteration starts, if failing it leaves the loop; or none.
 */
IrRef simd_loop_test(const SimdGraph *graph, uint32_t loop);

/* Those of inner loops too. */
#define SIMD_EACH_LOOP_VALUE(graph, loop, ref)                                        \
    for (uint32_t ref##_at = (graph)->position[(graph)->loops.items[loop].header];    \
         ref##_at <= (graph)->position[(graph)->loops.items[loop].latch]; ref##_at++) \
        IR_EACH_VALUE ((graph)->function, (graph)->order[ref##_at], ref)

#endif
