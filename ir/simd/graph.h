/* A kernel's control flow in the form that linearisation needs: one exit, simplified loops, and a
 * topological order in which each loop is contiguous. */
#ifndef CILGPU_IR_SIMD_GRAPH_H
#define CILGPU_IR_SIMD_GRAPH_H

#include "ir/analysis/nest.h"

/* Larger kernels stay scalar: parts of the analysis are quadratic, and vector code takes longer
 * to compile. */
enum { SIMD_BLOCK_LIMIT = 512, SIMD_VALUE_LIMIT = 4096 };

/* Every block reaches the one return, which is last. */
typedef struct SimdGraph {
    IrFunction *function;
    bool distinct; /* no memory written through one parameter is reached through another */
    IrProvenance provenance;
    IrNest nest;
    uint32_t count;
    /* Topological but for back edges. A loop runs from its header to its latch. */
    IrBlockRef *order;
    uint32_t *position; /* by block */
} SimdGraph;

/* Rewrites the function. False if it is too large, irreducible, or has a loop with no way out. */
bool simd_build_graph(IrFunction *function, bool distinct, Arena *arena, SimdGraph *graph);

/* Both operations have a pointer as their first operand, which may point anywhere. */
bool simd_may_share_memory(const SimdGraph *graph, IrRef first, IrRef second);

static inline const IrLoop *simd_loop(const SimdGraph *graph, uint32_t number)
{
    return &graph->nest.loops.loops[number];
}

/* The number of the innermost, or 0. */
static inline uint32_t simd_loop_of(const SimdGraph *graph, IrBlockRef block)
{
    return graph->nest.loops.innermost[block];
}

static inline bool simd_loop_holds(const SimdGraph *graph, uint32_t loop, IrBlockRef block)
{
    return ir_loop_contains(&graph->nest.loops, loop, block);
}

/* Visits the values of inner loops too. */
#define SIMD_EACH_LOOP_VALUE(graph, loop, ref)                                     \
    for (uint32_t ref##_at = (graph)->position[simd_loop(graph, loop)->header];    \
         ref##_at <= (graph)->position[simd_loop(graph, loop)->latch]; ref##_at++) \
        IR_EACH_VALUE ((graph)->function, (graph)->order[ref##_at], ref)

#endif
