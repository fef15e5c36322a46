// Neural-network layers and clustering, for the everyday table.
using System;
using static Bench.Workload;

namespace Bench
{
    static partial class EverydayRows
    {
        public static void Convolution(Table table)
        {
            int inputs = 16, filters = 32, side = 56, inner = side - 2;
            float[] image = Floats(inputs * side * side, 40), weights = Floats(filters * inputs * 9, 41, -1, 1), biases = Floats(filters, 42);
            var result = new float[filters * inner * inner];
            table.Add("convolution with channels", Output.Of(result), row => row.Loops(loop => loop(0, filters, f =>
            {
                for (int y = 0; y < inner; y++)
                    for (int x = 0; x < inner; x++)
                    {
                        float sum = biases[f];
                        for (int c = 0; c < inputs; c++)
                            for (int dy = 0; dy < 3; dy++)
                                for (int dx = 0; dx < 3; dx++)
                                    sum += image[(c * side + y + dy) * side + x + dx] * weights[((f * inputs + c) * 3 + dy) * 3 + dx];
                        result[(f * inner + y) * inner + x] = Math.Max(sum, 0);
                    }
            })).InC("convolution", inputs, filters, side, inner, image, weights, biases, result).WithFastMath());
        }

        public static void Softmax(Table table)
        {
            int batch = 1024, classes = 1000;
            float[] logits = Floats(batch * classes, 43, -5, 5), result = new float[logits.Length];
            table.Add("softmax", Output.Near(result, 1e-7f), row => row.Loops(loop => loop(0, batch, i =>
            {
                int start = i * classes;
                float greatest = float.MinValue, sum = 0;
                for (int k = 0; k < classes; k++) greatest = Math.Max(greatest, logits[start + k]);
                for (int k = 0; k < classes; k++) sum += result[start + k] = MathF.Exp(logits[start + k] - greatest);
                for (int k = 0; k < classes; k++) result[start + k] /= sum;
            })).InC("softmax", batch, classes, logits, result).WithFastMath());
        }

        public static void LayerNorm(Table table)
        {
            int tokens = 2048, width = 768;
            float[] x = Floats(tokens * width, 44), gains = Floats(width, 45), biases = Floats(width, 46), y = new float[x.Length];
            table.Add("layer norm, spans", Output.Of(y), row => row.Loops(loop => loop(0, tokens, t =>
            {
                Span<float> input = x.AsSpan(t * width, width), output = y.AsSpan(t * width, width);
                float mean = 0, variance = 0;
                foreach (float value in input) mean += value;
                mean /= width;
                foreach (float value in input) variance += (value - mean) * (value - mean);
                float scale = 1 / MathF.Sqrt(variance / width + 1e-5f);
                for (int k = 0; k < width; k++) output[k] = (input[k] - mean) * scale * gains[k] + biases[k];
            })).InC("layer_norm", tokens, width, x, gains, biases, y).WithFastMath());
        }

        public static void Attention(Table table)
        {
            int tokens = 384, width = 64;
            float[] queries = Floats(tokens * width, 47, -1, 1), keys = Floats(tokens * width, 48, -1, 1), values = Floats(tokens * width, 49);
            float[] scores = new float[tokens * tokens], result = new float[tokens * width];
            table.Add("causal attention", Output.Near(result, 1e-5f), row => row.Loops(loop => loop(0, tokens, i =>
            {
                float total = 0;
                for (int j = 0; j <= i; j++)
                {
                    float dot = 0;
                    for (int k = 0; k < width; k++) dot += queries[i * width + k] * keys[j * width + k];
                    total += scores[i * tokens + j] = MathF.Exp(dot / MathF.Sqrt(width));
                }
                for (int k = 0; k < width; k++) result[i * width + k] = 0;
                for (int j = 0; j <= i; j++)
                {
                    float weight = scores[i * tokens + j] / total;
                    for (int k = 0; k < width; k++) result[i * width + k] += weight * values[j * width + k];
                }
            })).InC("attention", tokens, width, queries, keys, values, scores, result).WithFastMath());
        }

        static double SquaredDistance(double[] left, double[] right)
        {
            double sum = 0;
            for (int k = 0; k < left.Length; k++) sum += (left[k] - right[k]) * (left[k] - right[k]);
            return sum;
        }

        public static void KMeans(Table table)
        {
            double[][] points = Jagged(40000, 16, 50), centres = Jagged(20, 16, 51);
            var clusters = new int[points.Length];
            table.Add("k-means step, double[][]", Output.Of(clusters), row => row.Loops(loop => loop(0, points.Length, i =>
            {
                double least = double.MaxValue;
                for (int c = 0; c < centres.Length; c++)
                {
                    double distance = SquaredDistance(points[i], centres[c]);
                    if (distance >= least) continue;
                    least = distance;
                    clusters[i] = c;
                }
            })).InC("k_means", points.Length, centres.Length, points, centres, clusters).WithFastMath());
        }

        public static void NearestNeighbours(Table table)
        {
            int count = 2000, width = 64;
            var nearest = new int[200];
            float[] items = Floats(count * width, 52), queries = Floats(nearest.Length * width, 53);
            table.Add("nearest neighbours", Output.Of(nearest), row => row.Loops(loop => loop(0, nearest.Length, q =>
            {
                int best = -1;
                float least = float.MaxValue;
                for (int i = 0; i < count; i++)
                {
                    float distance = 0;
                    for (int k = 0; k < width; k++)
                    {
                        float difference = queries[q * width + k] - items[i * width + k];
                        distance += difference * difference;
                    }
                    if (distance < least)
                    {
                        least = distance;
                        best = i;
                    }
                }
                nearest[q] = best;
            })).InC("nearest_neighbours", nearest.Length, count, width, queries, items, nearest).WithFastMath());
        }
    }
}
