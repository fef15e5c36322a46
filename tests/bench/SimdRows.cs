// Kernels whose speed on the CPU depends on one technique of the vectoriser. docs/simd.md has each one's gain.
using System;
using static Bench.Workload;

namespace Bench
{
    static class SimdRows
    {
        public static void BlockedRotation(Table table)
        {
            int width = 3840, height = 2160;
            Rgba[] image = Pixels(width * height, 41), result = new Rgba[image.Length];
            table.Add("rotate an image", Output.Of(result), row => row.Loops(loop => loop(0, image.Length, i =>
            {
                int x = i % height, y = i / height;
                result[i] = image[(height - 1 - x) * width + y];
            })));
        }

        public static void BlockedSymmetricPart(Table table)
        {
            int n = 1024;
            double[,] matrix = Grid(n, n, 42), result = new double[n, n];
            table.Add("symmetric part, double[,]", Output.OfGrid(result), row => row.Loops(loop => loop(0, n * n, i =>
            {
                int x = i % n, y = i / n;
                result[y, x] = 0.5 * (matrix[y, x] + matrix[x, y]);
            })));
        }

        public static void TiledSmoothing(Table table)
        {
            int series = 4000, length = 250;
            float[] samples = Floats(series * length, 43), result = new float[samples.Length];
            table.Add("exponential smoothing", Output.Of(result), row => row.Loops(loop => loop(0, series, i =>
            {
                float level = 0;
                for (int k = 0; k < length; k++) result[i * length + k] = level += 0.1f * (samples[i * length + k] - level);
            })));
        }

        public static void TiledHashes(Table table)
        {
            int keys = 50000, length = 60;
            byte[] text = Bytes(keys * length, 44);
            var result = new uint[keys];
            table.Add("FNV-1a of keys", Output.Of(result), row => row.Loops(loop => loop(0, keys, i =>
            {
                uint hash = 2166136261;
                for (int k = 0; k < length; k++) hash = (hash ^ text[i * length + k]) * 16777619;
                result[i] = hash;
            })));
        }

        public static void TiledEdgeLengths(Table table)
        {
            Vec4[] points = Vectors(20000, 45);
            int[] starts = Ints(500000, 46, points.Length), ends = Ints(starts.Length, 47, points.Length);
            var result = new float[starts.Length];
            table.Add("edge lengths of a mesh", Output.Of(result), row => row.Loops(loop => loop(0, result.Length, i =>
            {
                Vec4 a = points[starts[i]], b = points[ends[i]];
                float x = a.X - b.X, y = a.Y - b.Y, z = a.Z - b.Z;
                result[i] = MathF.Sqrt(x * x + y * y + z * z);
            })));
        }
    }
}
