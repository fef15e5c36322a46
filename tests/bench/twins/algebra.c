/* The twins of Everyday/Algebra.cs. */
#include "twins.h"

void rectangular_product(int n, const double *a, const double *b, double *c)
{
    PARALLEL_FOR
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

void flat_product(int n, const float *a, const float *b, float *c)
{
    PARALLEL_FOR
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            c[i * n + j] = 0;
        for (int k = 0; k < n; k++) {
            float scale = a[i * n + k];
            for (int j = 0; j < n; j++)
                c[i * n + j] += scale * b[k * n + j];
        }
    }
}

void jagged_product(int n, double **a, double **transposed, double **c)
{
    PARALLEL_FOR
    for (int i = 0; i < n; i++) {
        const double *left = a[i];
        double *result = c[i];
        for (int j = 0; j < n; j++) {
            const double *right = transposed[j];
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += left[k] * right[k];
            result[j] = sum;
        }
    }
}

void quantised_product(int outputs, int inputs, const int8_t *weights, const int8_t *x,
                       const float *scales, float *y)
{
    PARALLEL_FOR
    for (int i = 0; i < outputs; i++) {
        int sum = 0;
        for (int k = 0; k < inputs; k++)
            sum += weights[i * inputs + k] * x[k];
        y[i] = sum * scales[i];
    }
}

void lu_factorisation(int n, double **matrix, double **lu)
{
    for (int i = 0; i < n; i++)
        memcpy(lu[i], matrix[i], n * sizeof(double));
    for (int k = 0; k < n - 1; k++) {
        PARALLEL_FOR
        for (int i = k + 1; i < n; i++) {
            double factor = lu[i][k] /= lu[k][k];
            for (int j = k + 1; j < n; j++)
                lu[i][j] -= factor * lu[k][j];
        }
    }
}

void covariance(int samples, int features, const double *centred, double *result)
{
    PARALLEL_FOR_UNEVEN
    for (int i = 0; i < features; i++)
        for (int j = i; j < features; j++) {
            double sum = 0;
            for (int s = 0; s < samples; s++)
                sum += centred[s * features + i] * centred[s * features + j];
            result[i * features + j] = result[j * features + i] = sum / (samples - 1);
        }
}

void transpose(int rows, int columns, const float *source, float *result)
{
    PARALLEL_FOR
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            result[j * rows + i] = source[i * columns + j];
}
