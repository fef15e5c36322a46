// Jobs written with a row to an iteration, each beside its flat form, which has an element to an iteration.
using System;
using static Bench.Workload;

namespace Bench
{
    static class FormRows
    {
        internal const string Flat = "the flat form";

        static void Add(Table table, string name, Output output, int rows, Action<int> byRow, int elements, Action<int> byElement) =>
            table.Add(name, output, row => row.For(rows, byRow).OnDevices(gpu => gpu.For(0, elements, byElement), Flat));

        public static void Image(Table table)
        {
            int width = 1920, height = 1080;
            byte[] source = Bytes(width * height * 3, 1), grey = new byte[width * height];
            Add(table, "grey from RGB24", Output.Of(grey), height, y =>
            {
                for (int x = 0; x < width; x++)
                {
                    int at = (y * width + x) * 3;
                    grey[y * width + x] = (byte)(0.299f * source[at] + 0.587f * source[at + 1] + 0.114f * source[at + 2]);
                }
            }, grey.Length, i => grey[i] = (byte)(0.299f * source[i * 3] + 0.587f * source[i * 3 + 1] + 0.114f * source[i * 3 + 2]));
        }

        public static void Pixel(Table table)
        {
            int width = 1920, height = 1080;
            Rgba[] image = Pixels(width * height, 2), result = new Rgba[image.Length];
            Add(table, "invert RGBA", Output.Of(result), height, y =>
            {
                for (int x = 0; x < width; x++) result[y * width + x] = KernelRows.Invert(image[y * width + x]);
            }, image.Length, i => result[i] = KernelRows.Invert(image[i]));
        }

        public static void Stencil(Table table)
        {
            int n = 1000, inner = n - 2;
            double[,] before = Grid(n, n, 3), after = new double[n, n];
            Add(table, "5-point stencil, double[,]", Output.OfGrid(after), inner, row =>
            {
                for (int y = row + 1, x = 1; x <= inner; x++)
                    after[y, x] = 0.25 * (before[y - 1, x] + before[y + 1, x] + before[y, x - 1] + before[y, x + 1]);
            }, inner * inner, i =>
            {
                int y = i / inner + 1, x = i % inner + 1;
                after[y, x] = 0.25 * (before[y - 1, x] + before[y + 1, x] + before[y, x - 1] + before[y, x + 1]);
            });
        }

        static float Dot(float[] a, float[] b, int n, int i, int j)
        {
            float sum = 0;
            for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
            return sum;
        }

        public static void Matrices(Table table)
        {
            int n = 400;
            float[] a = Floats(n * n, 4), b = Floats(n * n, 5), c = new float[n * n];
            Add(table, "product, float[]", Output.Of(c), n, i =>
            {
                for (int j = 0; j < n; j++) c[i * n + j] = Dot(a, b, n, i, j);
            }, c.Length, i => c[i] = Dot(a, b, n, i / n, i % n));
        }
    }
}
