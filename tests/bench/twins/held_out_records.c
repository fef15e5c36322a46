/* The twins of HeldOut/Records.cs. */
#include "twins.h"

#include <limits.h>

void smith_waterman(int count, Char **reads, const Char *gene, int *scores)
{
    int gene_length = length_of(gene);
    PARALLEL_FOR
    for (int r = 0; r < count; r++) {
        const Char *read = reads[r];
        int rows[2][gene_length + 1], *previous = rows[0], *current = rows[1], best = 0;
        memset(rows, 0, sizeof rows);
        for (int i = 0; i < length_of(read); i++) {
            for (int j = 1; j <= gene_length; j++) {
                int aligned = previous[j - 1] + (read[i] == gene[j - 1] ? 2 : -1);
                current[j] = max(max(aligned, 0), max(previous[j], current[j - 1]) - 2);
                best = max(best, current[j]);
            }
            int *swapped = previous;
            previous = current;
            current = swapped;
        }
        scores[r] = best;
    }
}

void measurements(int count, const uint8_t *text, const int *starts, double *values)
{
    PARALLEL_FOR
    for (int line = 0; line < count; line++) {
        int at = starts[line];
        while (text[at] != ';')
            at++;
        bool is_negative = text[++at] == '-';
        if (is_negative)
            at++;
        double value = 0, divisor = 1;
        for (; text[at] >= '0' && text[at] <= '9'; at++)
            value = value * 10 + (text[at] - '0');
        if (text[at] == '.')
            for (at++; text[at] != '\n'; at++) {
                value = value * 10 + (text[at] - '0');
                divisor *= 10;
            }
        values[line] = (is_negative ? -value : value) / divisor;
    }
}

void bellman_ford(int nodes, const int *firsts, const int *sources, const int *lengths, int *result,
                  int *spare)
{
    for (int node = 0; node < nodes; node++)
        result[node] = INT_MAX;
    result[0] = 0;
    for (int round = 0; round < 10; round++) {
        const int *distances = round % 2 == 0 ? result : spare;
        int *next = round % 2 == 0 ? spare : result;
        PARALLEL_FOR
        for (int node = 0; node < nodes; node++) {
            int best = distances[node];
            for (int edge = firsts[node]; edge < firsts[node + 1]; edge++) {
                int distance = distances[sources[edge]];
                if (distance != INT_MAX && distance + lengths[edge] < best)
                    best = distance + lengths[edge];
            }
            next[node] = best;
        }
    }
}
