// Small jobs, where the cost of a call shows, and how marshalling grows with the data.
using System;
using System.Linq;
using static Bench.Workload;

namespace Bench
{
    static class SizeRows
    {
        public static void OneElement(Table table)
        {
            var result = new int[1];
            table.Add("one element", Output.Of(result), row => row.For(1, i => result[i] = 1).Ranges(1, (from, to) => result[from] = 1));
        }

        public static void Small(Table table)
        {
            foreach (int count in new[] { 1 << 10, 1 << 16, 1 << 20 }) KernelRows.AddSaxpy(table, count);
            KernelRows.AddMandelbrot(table, 64);
            KernelRows.AddMatmul(table, 64);
        }

        // The work is slight, so the time is that of gathering the rows and writing them back.
        public static void Jagged(Table table)
        {
            foreach (int count in new[] { 100000, 1000000 })
            {
                float[][] rows = Fill(count, k => new float[1 + Hash(k, 1) % 7]);
                Action<int> fill = i =>
                {
                    float[] cells = rows[i];
                    for (int k = 0; k < cells.Length; k++) cells[k] = i + k;
                };
                Output output = Output.Of(() => Array.ForEach(rows, cells => Array.Clear(cells, 0, cells.Length)), () => rows.SelectMany(cells => cells).ToArray());
                table.Add($"jagged, {count} rows", output, row => row.For(count, fill));
            }
        }
    }
}
