/* The twins of Everyday/Learning.cs. */
#include "twins.h"

void convolution(int inputs, int filters, int side, int inner, const float *image,
                 const float *weights, const float *biases, float *result)
{
    PARALLEL_FOR
    for (int f = 0; f < filters; f++)
        for (int y = 0; y < inner; y++)
            for (int x = 0; x < inner; x++) {
                float sum = biases[f];
                for (int c = 0; c < inputs; c++)
                    for (int dy = 0; dy < 3; dy++)
                        for (int dx = 0; dx < 3; dx++)
                            sum += image[(c * side + y + dy) * side + x + dx] *
                                   weights[((f * inputs + c) * 3 + dy) * 3 + dx];
                result[(f * inner + y) * inner + x] = fmaxf(sum, 0);
            }
}

void softmax(int batch, int classes, const float *logits, float *result)
{
    PARALLEL_FOR
    for (int i = 0; i < batch; i++) {
        int start = i * classes;
        float greatest = -FLT_MAX, sum = 0;
        for (int k = 0; k < classes; k++)
            greatest = fmaxf(greatest, logits[start + k]);
        for (int k = 0; k < classes; k++)
            sum += result[start + k] = expf(logits[start + k] - greatest);
        for (int k = 0; k < classes; k++)
            result[start + k] /= sum;
    }
}

void layer_norm(int tokens, int width, const float *x, const float *gains, const float *biases,
                float *y)
{
    PARALLEL_FOR
    for (int t = 0; t < tokens; t++) {
        const float *input = x + t * width;
        float *output = y + t * width, mean = 0, variance = 0;
        for (int k = 0; k < width; k++)
            mean += input[k];
        mean /= width;
        for (int k = 0; k < width; k++)
            variance += (input[k] - mean) * (input[k] - mean);
        float scale = 1 / sqrtf(variance / width + 1e-5f);
        for (int k = 0; k < width; k++)
            output[k] = (input[k] - mean) * scale * gains[k] + biases[k];
    }
}

void attention(int tokens, int width, const float *queries, const float *keys, const float *values,
               float *scores, float *result)
{
    PARALLEL_FOR_UNEVEN
    for (int i = 0; i < tokens; i++) {
        float total = 0;
        for (int j = 0; j <= i; j++) {
            float dot = 0;
            for (int k = 0; k < width; k++)
                dot += queries[i * width + k] * keys[j * width + k];
            total += scores[i * tokens + j] = expf(dot / sqrtf(width));
        }
        for (int k = 0; k < width; k++)
            result[i * width + k] = 0;
        for (int j = 0; j <= i; j++) {
            float weight = scores[i * tokens + j] / total;
            for (int k = 0; k < width; k++)
                result[i * width + k] += weight * values[j * width + k];
        }
    }
}

static double squared_distance(const double *left, const double *right)
{
    double sum = 0;
    for (int k = 0; k < length_of(left); k++)
        sum += (left[k] - right[k]) * (left[k] - right[k]);
    return sum;
}

void k_means(int count, int centre_count, double **points, double **centres, int *clusters)
{
    PARALLEL_FOR
    for (int i = 0; i < count; i++) {
        double least = DBL_MAX;
        for (int c = 0; c < centre_count; c++) {
            double distance = squared_distance(points[i], centres[c]);
            if (distance >= least)
                continue;
            least = distance;
            clusters[i] = c;
        }
    }
}

void nearest_neighbours(int query_count, int count, int width, const float *queries,
                        const float *items, int *nearest)
{
    PARALLEL_FOR
    for (int q = 0; q < query_count; q++) {
        int best = -1;
        float least = FLT_MAX;
        for (int i = 0; i < count; i++) {
            float distance = 0;
            for (int k = 0; k < width; k++) {
                float difference = queries[q * width + k] - items[i * width + k];
                distance += difference * difference;
            }
            if (distance < least) {
                least = distance;
                best = i;
            }
        }
        nearest[q] = best;
    }
}
