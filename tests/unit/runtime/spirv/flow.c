/* Hecht and Ullman's test, which owes nothing to the engine's analyses: drop each edge from a block
 * to itself, and merge each block that has one predecessor into it. Reducible flow leaves no edge.
 */
#include "tests/unit/runtime/spirv/flow.h"

#include "tests/unit/runtime/spirv/harness.h"

#include <criterion/criterion.h>

enum { EDGE_LIMIT = 4096 };

typedef struct Graph {
    uint32_t count;
    struct {
        uint32_t from, to;
    } edges[EDGE_LIMIT];
} Graph;

static void add_edge(Graph *graph, uint32_t from, uint32_t to)
{
    cr_assert_lt(graph->count, EDGE_LIMIT);
    graph->edges[graph->count].from = from;
    graph->edges[graph->count++].to = to;
}

static void read_edges(const CodegenImage *image, Graph *graph)
{
    uint32_t label = 0;
    for (const uint32_t *words = NULL; (words = next_instruction(image, words, SpvOpMax));) {
        SpvOp op = *words & SpvOpCodeMask;
        if (op == SpvOpLabel)
            label = words[1];
        if (op == SpvOpBranch)
            add_edge(graph, label, words[1]);
        for (size_t side = 0; op == SpvOpBranchConditional && side < 2; side++)
            add_edge(graph, label, words[2 + side]);
    }
}

static bool merge_if_only_predecessor(Graph *graph, uint32_t from, uint32_t to)
{
    for (uint32_t k = 0; k < graph->count; k++)
        if (graph->edges[k].to == to && graph->edges[k].from != from && graph->edges[k].from != to)
            return false;
    uint32_t count = graph->count;
    graph->count = 0;
    for (uint32_t k = 0; k < count; k++) {
        uint32_t source = graph->edges[k].from == to ? from : graph->edges[k].from;
        if (graph->edges[k].to != to)
            add_edge(graph, source, graph->edges[k].to);
    }
    return true;
}

bool has_reducible_flow(const CodegenImage *image)
{
    Graph graph = {0};
    read_edges(image, &graph);
    for (uint32_t k = 0; k < graph.count;)
        k = merge_if_only_predecessor(&graph, graph.edges[k].from, graph.edges[k].to) ? 0 : k + 1;
    return graph.count == 0;
}
