// Neural-network layers and clustering, for the held-out table.
using System;
using System.Linq;
using static Bench.Workload;

namespace Bench
{
    static partial class HeldOutRows
    {
        public static void WeightGradients(Table table)
        {
            int batch = 128, inputs = 784, neurons = 200;
            float[][] activations = AsJagged(Floats(batch * inputs, 120), inputs), errors = AsJagged(Floats(batch * neurons, 121, -1, 1), neurons);
            float[][] outputs = AsJagged(Floats(batch * neurons, 122, -1, 1), neurons), gradients = Fill(neurons, k => new float[inputs]);
            table.Add("ReLU gradients, float[][]", Output.OfRows(gradients), row => row.Loops(loop => loop(0, neurons, neuron =>
            {
                float[] gradient = gradients[neuron];
                Array.Clear(gradient, 0, gradient.Length);
                for (int sample = 0; sample < batch; sample++)
                {
                    if (outputs[sample][neuron] <= 0) continue;
                    float error = errors[sample][neuron] / batch;
                    for (int k = 0; k < gradient.Length; k++) gradient[k] += error * activations[sample][k];
                }
            })).InC("weight_gradients", batch, inputs, neurons, activations, errors, outputs, gradients).WithFastMath());
        }

        public static void MaxPooling(Table table)
        {
            int channels = 64, side = 113, window = 3, step = 2, pooledSide = (side - window) / step + 1;
            float[,,] maps = new float[channels, side, side], pooled = new float[channels, pooledSide, pooledSide];
            Buffer.BlockCopy(Floats(maps.Length, 123, -1, 1), 0, maps, 0, Buffer.ByteLength(maps));
            Output output = Output.Of(() => Array.Clear(pooled, 0, pooled.Length), () => pooled.Cast<float>().ToArray());
            table.Add("max pooling, float[,,]", output, row => row.Loops(loop => loop(0, channels, c =>
            {
                for (int y = 0; y < pooled.GetLength(1); y++)
                    for (int x = 0; x < pooled.GetLength(2); x++)
                    {
                        float greatest = float.MinValue;
                        for (int dy = 0; dy < window; dy++)
                            for (int dx = 0; dx < window; dx++)
                            {
                                float value = maps[c, y * step + dy, x * step + dx];
                                if (value > greatest) greatest = value;
                            }
                        pooled[c, y, x] = greatest;
                    }
            })).InC("max_pooling", channels, side, window, step, pooledSide, maps, pooled).WithFastMath());
        }

        static float Logistic(float x) => 1 / (1 + MathF.Exp(-x));

        // A sample's input and its last hidden state stand side by side. Each unit has four rows of weights, one for each gate.
        public static void LstmCell(Table table)
        {
            int batch = 64, width = 256, units = 128;
            float[] inputs = Floats(batch * width, 124, -1, 1), weights = Floats(4 * units * width, 125, -0.1, 0.1), biases = Floats(4 * units, 126);
            float[] cells = Floats(batch * units, 127, -1, 1), nextCells = new float[cells.Length], hidden = new float[cells.Length];
            table.Add("LSTM cell, float[]", Output.Near(hidden, 1e-5f), row => row.Loops(loop => loop(0, batch, sample =>
            {
                for (int unit = 0; unit < units; unit++)
                {
                    float input = biases[unit], forget = biases[units + unit], candidate = biases[2 * units + unit], output = biases[3 * units + unit];
                    for (int k = 0; k < width; k++)
                    {
                        float value = inputs[sample * width + k];
                        input += weights[unit * width + k] * value;
                        forget += weights[(units + unit) * width + k] * value;
                        candidate += weights[(2 * units + unit) * width + k] * value;
                        output += weights[(3 * units + unit) * width + k] * value;
                    }
                    float cell = Logistic(forget) * cells[sample * units + unit] + Logistic(input) * MathF.Tanh(candidate);
                    nextCells[sample * units + unit] = cell;
                    hidden[sample * units + unit] = Logistic(output) * MathF.Tanh(cell);
                }
            })).InC("lstm_cell", batch, width, units, inputs, weights, biases, cells, nextCells, hidden).WithFastMath());
        }

        public static void Silhouettes(Table table)
        {
            int count = 1200, dimensions = 6, clusters = 8;
            double[,] points = Grid(count, dimensions, 128);
            int[] labels = Ints(count, 129, clusters), sizes = Fill(clusters, cluster => labels.Count(label => label == cluster));
            var scores = new double[count];
            table.Add("cluster silhouettes", Output.Of(scores), row => row.Loops(loop => loop(0, count, i =>
            {
                var totals = new double[clusters];
                for (int j = 0; j < count; j++)
                {
                    double squares = 0;
                    for (int d = 0; d < dimensions; d++)
                    {
                        double difference = points[i, d] - points[j, d];
                        squares += difference * difference;
                    }
                    totals[labels[j]] += Math.Sqrt(squares);
                }
                double own = totals[labels[i]] / (sizes[labels[i]] - 1), nearest = double.MaxValue;
                for (int c = 0; c < clusters; c++)
                    if (c != labels[i]) nearest = Math.Min(nearest, totals[c] / sizes[c]);
                scores[i] = (nearest - own) / Math.Max(own, nearest);
            })).InC("silhouettes", count, dimensions, clusters, points, labels, sizes, scores).WithFastMath());
        }
    }
}
