/* The twins of HeldOut/Algebra.cs. */
#include "twins.h"

void cholesky(int n, const double *a, double *lower)
{
    for (int j = 0; j < n; j++) {
        double diagonal = a[j * n + j];
        for (int k = 0; k < j; k++)
            diagonal -= lower[j * n + k] * lower[j * n + k];
        lower[j * n + j] = sqrt(diagonal);
        PARALLEL_FOR
        for (int i = j + 1; i < n; i++) {
            double sum = a[i * n + j];
            for (int k = 0; k < j; k++)
                sum -= lower[i * n + k] * lower[j * n + k];
            lower[i * n + j] = sum / lower[j * n + j];
        }
    }
}

void gram_schmidt(int count, int length, double **vectors, double **q, double **r)
{
    for (int k = 0; k < count; k++)
        memcpy(q[k], vectors[k], length * sizeof(double));
    for (int k = 0; k < count; k++) {
        double *unit = q[k], squares = 0;
        for (int i = 0; i < length; i++)
            squares += unit[i] * unit[i];
        r[k][k] = sqrt(squares);
        for (int i = 0; i < length; i++)
            unit[i] /= r[k][k];
        PARALLEL_FOR
        for (int j = k + 1; j < count; j++) {
            double *other = q[j], dot = 0;
            for (int i = 0; i < length; i++)
                dot += unit[i] * other[i];
            r[k][j] = dot;
            for (int i = 0; i < length; i++)
                other[i] -= dot * unit[i];
        }
    }
}

void byte_matrices(int batch, int inputs, int outputs, int input_zero, int output_zero,
                   const uint8_t *x, const int8_t *weights, const int *biases, const float *scales,
                   uint8_t *y)
{
    PARALLEL_FOR
    for (int i = 0; i < batch; i++)
        for (int j = 0; j < outputs; j++) {
            int sum = biases[j];
            for (int k = 0; k < inputs; k++)
                sum += (x[i * inputs + k] - input_zero) * weights[k * outputs + j];
            y[i * outputs + j] = min(max((int)rintf(sum * scales[j]) + output_zero, 0), 255);
        }
}

void four_bit_weights(int outputs, int blocks, const uint8_t *weights, const float *scales,
                      const float *input, float *output)
{
    PARALLEL_FOR
    for (int i = 0; i < outputs; i++) {
        float total = 0;
        for (int block = 0; block < blocks; block++) {
            const uint8_t *pairs = weights + (i * blocks + block) * 16;
            const float *values = input + block * 32;
            float sum = 0;
            for (int k = 0; k < 16; k++)
                sum += ((pairs[k] & 15) - 8) * values[k] + ((pairs[k] >> 4) - 8) * values[k + 16];
            total += sum * scales[i * blocks + block];
        }
        output[i] = total;
    }
}
