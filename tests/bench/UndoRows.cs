// What it costs to be ready for a fault. Each loop stands beside a twin whose guard holds, because it
// masks its indices or lacks a `throw`.
using System;
using System.Linq;
using System.Threading;
using static Bench.Workload;

namespace Bench
{
    static class UndoRows
    {
        const string Holding = "guard holding";
        const int Count = 1 << 22, Side = 1 << 11, TableSize = 1 << 26;

        static void Add(Table table, string name, Output output, int count, Action<int> failing, Action<int> holding) =>
            table.Add(name, output, row => row.For(count, failing).OnDevices(gpu => gpu.For(0, count, holding), Holding));

        static float Valid(float value) => value < 0 ? throw new ArgumentException("A sample is negative.") : value;

        public static void DenseFlat(Table table)
        {
            float[] x = Floats(Count, 90), result = new float[Count];
            int[] near = Fill(Count, i => i ^ (int)(Hash(i, 91) % 64));
            Add(table, "dense: gather", Output.Of(result), Count,
                i => result[i] = x[near[i]],
                i => result[i] = x[near[i] & (Count - 1)]);
            Add(table, "dense: update, may throw", Output.Of(result), Count,
                i => result[i] += 2 * Valid(x[i]),
                i => result[i] += 2 * x[i]);
            Add(table, "dense: some, may throw", Output.Of(result), Count,
                i => { if (Valid(x[i]) > 0.5f) result[i] = MathF.Sqrt(x[i]); },
                i => { if (x[i] > 0.5f) result[i] = MathF.Sqrt(x[i]); });
        }

        public static void DenseRows(Table table)
        {
            float[] x = Floats(Count, 92), result = new float[Count];
            Add(table, "rows: flat, may throw", Output.Of(result), Side,
                i =>
                {
                    float scale = Valid(x[i]);
                    for (int j = 0; j < Side; j++) result[i * Side + j] += scale * x[i * Side + j];
                },
                i =>
                {
                    float scale = x[i];
                    for (int j = 0; j < Side; j++) result[i * Side + j] += scale * x[i * Side + j];
                });

            float[][] rows = Fill(20000, i => new float[20 + Hash(i, 93) % 400]);
            Add(table, "rows: jagged, may throw", Output.OfRows(rows), rows.Length,
                i =>
                {
                    float[] row = rows[i];
                    float scale = Valid(x[i]);
                    for (int j = 0; j < row.Length; j++) row[j] += scale * j;
                },
                i =>
                {
                    float[] row = rows[i];
                    float scale = x[i];
                    for (int j = 0; j < row.Length; j++) row[j] += scale * j;
                });

            const int Length = 32, Lists = 20000;
            var sorted = new float[Lists * Length];
            Add(table, "rows: sort, may throw", Output.Of(sorted), Lists,
                i => { for (int j = 0; j < Length; j++) Insert(sorted, i * Length, j, Valid(x[i * Length + j])); },
                i => { for (int j = 0; j < Length; j++) Insert(sorted, i * Length, j, x[i * Length + j]); });
        }

        static void Insert(float[] list, int first, int place, float value)
        {
            for (; place > 0 && list[first + place - 1] > value; place--) list[first + place] = list[first + place - 1];
            list[first + place] = value;
        }

        public static void Histogram(Table table)
        {
            int[] keys = Ints(Count, 94, 256), bins = new int[256];
            Add(table, "histogram, 256 bins", Output.Of(bins), Count,
                i => Interlocked.Increment(ref bins[keys[i]]),
                i => Interlocked.Increment(ref bins[keys[i] & 255]));
        }

        // A negative entry is taken. No two iterations reach the same entry.
        public static void Sparse(Table table)
        {
            var entries = new int[TableSize];
            foreach (int count in new[] { 1 << 10, 1 << 17 })
            {
                int[] places = Fill(count, i => (int)(i * 2654435761L % (TableSize / 4)) * 4);
                Output output = Output.Of(
                    () => Array.ForEach(places, place => { entries[place] = place % 3 - 1; entries[place + 1] = 0; }),
                    () => places.Select(place => entries[place] - 2 * entries[place + 1]).ToArray());
                Add(table, $"sparse: {Size(count)} probes", output, count,
                    i =>
                    {
                        int k = places[i];
                        while (entries[k] < 0) k++;
                        entries[k] = i;
                    },
                    i =>
                    {
                        int k = places[i] & (TableSize - 1);
                        while (entries[k] < 0) k = (k + 1) & (TableSize - 1);
                        entries[k] = i;
                    });
                Add(table, $"sparse: {Size(count)} updates", output, count,
                    i => entries[places[i]] += i,
                    i => entries[places[i] & (TableSize - 1)] += i);
            }
        }

        public static void PermutedLu(Table table)
        {
            const int Size = 512;
            int n = Size;
            int[] order = Fill(n, i => i * 77 % n);
            double[] input = Doubles(n * n, 95), a = new double[n * n];
            for (int i = 0; i < n; i++) input[order[i] * n + i] += n;
            Action<Loop, bool> factorise = (loop, masks) =>
            {
                input.CopyTo(a, 0);
                for (int k = 0; k < n - 1; k++)
                    if (masks) loop(k + 1, n, i => Eliminate(a, n, order[i] & (Size - 1), order[k] & (Size - 1), k));
                    else loop(k + 1, n, i => Eliminate(a, n, order[i], order[k], k));
            };
            table.Add("LU, permuted rows", Output.Of(a), row => row
                .Loops(loop => factorise(loop, false))
                .OnDevices(gpu => factorise(gpu.For, true), Holding));
        }

        static void Eliminate(double[] a, int n, int row, int pivot, int k)
        {
            double factor = a[row * n + k] /= a[pivot * n + k];
            for (int j = k + 1; j < n; j++) a[row * n + j] -= factor * a[pivot * n + j];
        }
    }
}
