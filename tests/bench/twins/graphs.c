/* The twins of Everyday/Graphs.cs. */
#include "twins.h"

void floyd_warshall(int n, const int *lengths, int *distances)
{
    memcpy(distances, lengths, sizeof(int) * n * n);
    for (int k = 0; k < n; k++) {
        PARALLEL_FOR
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                if (distances[i * n + k] + distances[k * n + j] < distances[i * n + j])
                    distances[i * n + j] = distances[i * n + k] + distances[k * n + j];
    }
}

void triangles(int nodes, int **neighbours, int *counts)
{
    PARALLEL_FOR
    for (int node = 0; node < nodes; node++) {
        const int *mine = neighbours[node];
        int count = 0;
        for (int k = 0; k < length_of(mine); k++) {
            const int *theirs = neighbours[mine[k]];
            for (int a = 0, b = 0; a < length_of(mine) && b < length_of(theirs);) {
                int difference = mine[a] - theirs[b];
                if (difference == 0)
                    count++;
                if (difference <= 0)
                    a++;
                if (difference >= 0)
                    b++;
            }
        }
        counts[node] = count;
    }
}

void page_rank(int pages, int **links_to, const int *links_out, double *even, double *odd)
{
    for (int page = 0; page < pages; page++)
        even[page] = 1.0 / pages;
    for (int step = 0; step < 6; step++) {
        const double *ranks = step % 2 == 0 ? even : odd;
        double *next = step % 2 == 0 ? odd : even;
        PARALLEL_FOR
        for (int page = 0; page < pages; page++) {
            const int *sources = links_to[page];
            double sum = 0;
            for (int k = 0; k < length_of(sources); k++)
                sum += ranks[sources[k]] / links_out[sources[k]];
            next[page] = 0.15 / pages + 0.85 * sum;
        }
    }
}
