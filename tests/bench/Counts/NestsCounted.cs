// Loops with a row to an iteration, each beside the same loop flattened by hand.
using System;
using static Bench.Workload;

namespace Bench
{
    static class NestsCounted
    {
        const int Height = 384, Width = 640;

        static CountTable.Line AddBothForms(CountTable table, string name, long neededBytes, Output output, Action<int> row, Action<int> element, long extraBytes = 0)
        {
            Counts flat = table.AddLoop(name + ", flat", neededBytes, output, Height * Width, element).Counts;
            CountTable.Line rows = table.AddLoop(name + ", by rows", neededBytes, output, Height, row);
            return rows.Threads(flat.Threads).AtMost(rows.Counts.Sectors, flat.Sectors + extraBytes / Counts.SectorBytes, "sectors");
        }

        public static void Image(CountTable table)
        {
            int width = Width;
            byte[] source = Bytes(3 * Height * Width, 1), result = new byte[source.Length];
            Action<int> swap = pixel =>
            {
                result[3 * pixel] = source[3 * pixel + 2];
                result[3 * pixel + 1] = source[3 * pixel + 1];
                result[3 * pixel + 2] = source[3 * pixel];
            };
            AddBothForms(table, "swap RGB24", 2 * source.Length, Output.Of(result), y =>
            {
                for (int x = 0; x < width; x++) swap(y * width + x);
            }, swap).Threads(Height * Width);
        }

        public static void Stencil(CountTable table)
        {
            int width = Width;
            float[] source = Floats((Height + 2) * (Width + 2), 2), result = new float[Height * Width];
            Action<int, int> average = (y, x) =>
            {
                int centre = (y + 1) * (width + 2) + x + 1;
                result[y * width + x] = 0.25f * (source[centre - 1] + source[centre + 1] + source[centre - width - 2] + source[centre + width + 2]);
            };
            AddBothForms(table, "stencil", 4 * (source.Length + result.Length), Output.Of(result), y =>
            {
                for (int x = 0; x < width; x++) average(y, x);
            }, i => average(i / width, i % width)).Threads(Height * Width);
        }

        /// <summary>By rows it also writes zeros first.</summary>
        public static void Product(CountTable table)
        {
            int width = Width, depth = table.IsTest ? 32 : 96;
            float[] a = Floats(Height * depth, 3), b = Floats(depth * Width, 4), c = new float[Height * Width];
            AddBothForms(table, "product", 4 * (a.Length + b.Length + c.Length), Output.Of(c), y =>
            {
                for (int x = 0; x < width; x++) c[y * width + x] = 0;
                for (int k = 0; k < depth; k++)
                    for (int x = 0; x < width; x++) c[y * width + x] += a[y * depth + k] * b[k * width + x];
            }, i =>
            {
                float sum = 0;
                for (int k = 0; k < depth; k++) sum += a[i / width * depth + k] * b[k * width + i % width];
                c[i] = sum;
            }, 4 * c.Length).Sectors(6).Threads(60000);
        }

        /// <summary>Large enough for each thread to keep 64 sums.</summary>
        public static void LargeProduct(CountTable table)
        {
            int n = 1536, depth = table.IsTest ? 16 : 64;
            float[] a = Floats(n * depth, 6), b = Floats(depth * n, 7), c = new float[n * n];
            CountTable.Line line = table.AddLoop("product, 1536 square", 4 * (a.Length + b.Length + c.Length), Output.Of(c), n, i =>
            {
                for (int j = 0; j < n; j++)
                {
                    float sum = 0;
                    for (int k = 0; k < depth; k++) sum += a[i * depth + k] * b[k * n + j];
                    c[i * n + j] = sum;
                }
            });
            line.Sectors(2).AtMost(line.Counts.Instructions, (3L * depth + 20) * c.Length, "instructions");
        }

        public static void RowSums(CountTable table)
        {
            int width = Width;
            float[] source = Floats(Height * Width, 5), sums = new float[Height];
            table.AddLoop("sum along each row", 4 * (source.Length + sums.Length), Output.Of(sums), Height, y =>
            {
                float sum = 0;
                for (int x = 0; x < width; x++) sum += source[y * width + x];
                sums[y] = sum;
            }).Sectors(1.1);
        }
    }
}
