/* The twins of Everyday/Simulation.cs. */
#include "twins.h"

void jacobi(int n, const double *start, double *even, double *odd)
{
    memcpy(even, start, sizeof(double) * n * n);
    for (int step = 0; step < 20; step++) {
        const double *before = step % 2 == 0 ? even : odd;
        double *after = step % 2 == 0 ? odd : even;
        PARALLEL_FOR
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++)
                after[y * n + x] = 0.25 * (before[(y - 1) * n + x] + before[(y + 1) * n + x] +
                                           before[y * n + x - 1] + before[y * n + x + 1]);
    }
}

void diffusion(int n, int plane, const float *u, float *next)
{
    const float rate = 0.1f;
    PARALLEL_FOR
    for (int z = 1; z < n - 1; z++)
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++) {
                int at = z * plane + y * n + x;
                next[at] = u[at] + rate * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n] +
                                           u[at - plane] + u[at + plane] - 6 * u[at]);
            }
}

void life(int size, bool **board, bool **next)
{
    PARALLEL_FOR
    for (int y = 0; y < size; y++)
        for (int x = 0; x < size; x++) {
            int neighbours = 0;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++)
                    if ((dx != 0 || dy != 0) &&
                        board[(y + dy + size) % size][(x + dx + size) % size])
                        neighbours++;
            next[y][x] = neighbours == 3 || (neighbours == 2 && board[y][x]);
        }
}

void biquad(int channels, int samples, float **input, float **output)
{
    const float b0 = 0.2f, b1 = 0.4f, b2 = 0.2f, a1 = -0.37f, a2 = 0.2f;
    PARALLEL_FOR
    for (int c = 0; c < channels; c++) {
        float first = 0, second = 0;
        for (int t = 0; t < samples; t++) {
            float x = input[c][t], y = b0 * x + first;
            first = b1 * x - a1 * y + second;
            second = b2 * x - a2 * y;
            output[c][t] = y;
        }
    }
}

void binomial_options(int count, const float *spots, float *prices)
{
    enum { STEPS = 128 };
    const double up = 1.02, strike = 100, chance = 0.505, discount = 0.9996;
    PARALLEL_FOR
    for (int i = 0; i < count; i++) {
        double values[STEPS + 1], price = spots[i];
        for (int k = 0; k < STEPS; k++)
            price /= up;
        for (int k = 0; k <= STEPS; k++, price *= up * up)
            values[k] = fmax(price - strike, 0);
        for (int step = STEPS; step > 0; step--)
            for (int k = 0; k < step; k++)
                values[k] = discount * (chance * values[k + 1] + (1 - chance) * values[k]);
        prices[i] = (float)values[0];
    }
}

void hand_made_chunks(int chunks, int count, const float *x, float *y)
{
    PARALLEL_FOR
    for (int chunk = 0; chunk < chunks; chunk++) {
        int size = (count + chunks - 1) / chunks, end = min(count, (chunk + 1) * size);
        for (int i = chunk * size; i < end; i++)
            y[i] = (float)(1 / (1 + exp((double)-x[i])));
    }
}
