/* The twins of HeldOut/Learning.cs. */
#include "twins.h"

void weight_gradients(int batch, int inputs, int neurons, float **activations, float **errors,
                      float **outputs, float **gradients)
{
    PARALLEL_FOR
    for (int neuron = 0; neuron < neurons; neuron++) {
        float *gradient = gradients[neuron];
        memset(gradient, 0, inputs * sizeof(float));
        for (int sample = 0; sample < batch; sample++) {
            if (outputs[sample][neuron] <= 0)
                continue;
            float error = errors[sample][neuron] / batch;
            for (int k = 0; k < inputs; k++)
                gradient[k] += error * activations[sample][k];
        }
    }
}

void max_pooling(int channels, int side, int window, int step, int pooled_side, const float *maps,
                 float *pooled)
{
    PARALLEL_FOR
    for (int c = 0; c < channels; c++)
        for (int y = 0; y < pooled_side; y++)
            for (int x = 0; x < pooled_side; x++) {
                float greatest = -FLT_MAX;
                for (int dy = 0; dy < window; dy++)
                    for (int dx = 0; dx < window; dx++) {
                        float value = maps[(c * side + y * step + dy) * side + x * step + dx];
                        if (value > greatest)
                            greatest = value;
                    }
                pooled[(c * pooled_side + y) * pooled_side + x] = greatest;
            }
}

static float logistic(float x)
{
    return 1 / (1 + expf(-x));
}

void lstm_cell(int batch, int width, int units, const float *inputs, const float *weights,
               const float *biases, const float *cells, float *next_cells, float *hidden)
{
    PARALLEL_FOR
    for (int sample = 0; sample < batch; sample++)
        for (int unit = 0; unit < units; unit++) {
            float input = biases[unit], forget = biases[units + unit];
            float candidate = biases[2 * units + unit], output = biases[3 * units + unit];
            for (int k = 0; k < width; k++) {
                float value = inputs[sample * width + k];
                input += weights[unit * width + k] * value;
                forget += weights[(units + unit) * width + k] * value;
                candidate += weights[(2 * units + unit) * width + k] * value;
                output += weights[(3 * units + unit) * width + k] * value;
            }
            float cell = logistic(forget) * cells[sample * units + unit] +
                         logistic(input) * tanhf(candidate);
            next_cells[sample * units + unit] = cell;
            hidden[sample * units + unit] = logistic(output) * tanhf(cell);
        }
}

void silhouettes(int count, int dimensions, int clusters, const double *points, const int *labels,
                 const int *sizes, double *scores)
{
    PARALLEL_FOR
    for (int i = 0; i < count; i++) {
        double totals[clusters];
        memset(totals, 0, sizeof totals);
        for (int j = 0; j < count; j++) {
            double squares = 0;
            for (int d = 0; d < dimensions; d++) {
                double difference = points[i * dimensions + d] - points[j * dimensions + d];
                squares += difference * difference;
            }
            totals[labels[j]] += sqrt(squares);
        }
        double own = totals[labels[i]] / (sizes[labels[i]] - 1), nearest = DBL_MAX;
        for (int c = 0; c < clusters; c++)
            if (c != labels[i])
                nearest = fmin(nearest, totals[c] / sizes[c]);
        scores[i] = (nearest - own) / fmax(own, nearest);
    }
}
