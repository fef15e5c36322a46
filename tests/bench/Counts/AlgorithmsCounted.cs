// Reductions, scans, sorts and atomics, on data that is already on the device.
using System;
using System.Linq;
using ParallelGpu;
using static Bench.Workload;

namespace Bench
{
    static class AlgorithmsCounted
    {
        const int Count = 1 << 20;

        /// <summary>The map x => Scale * x + Shift. Composing two does not commute.</summary>
        struct Affine
        {
            public int Scale, Shift;
        }

        struct Composition : IGpuReduction<Affine>
        {
            public Affine Identity => new Affine { Scale = 1 };

            public Affine Combine(Affine first, Affine second) =>
                new Affine { Scale = first.Scale * second.Scale, Shift = first.Shift * second.Scale + second.Shift };
        }

        struct Tally
        {
            public double Total;
            public int Count;
        }

        public static void Sum(CountTable table)
        {
            var total = new uint[1];
            Func<int, uint> costly = i => Hash((int)Hash(i, 1), 2);
            table.Add("Sum of 1M computed values", 0, Output.Of(total),
                () => { for (int i = 0; i < Count; i++) total[0] += costly(i); }, () => total[0] = table.Gpu.Sum(0, Count, costly))
                .Threads(1 << 18).Waits(1);
        }

        public static void ReduceWithLambda(CountTable table)
        {
            float[] values = Floats(Count, 2), greatest = new float[1];
            using (GpuBuffer<float> buffer = table.Gpu.Upload(values))
            {
                GpuView<float> view = buffer.View;
                table.Add("Reduce 1M floats by a lambda", 4L * Count, Output.Of(greatest), () => greatest[0] = values.Max(),
                    () => greatest[0] = table.Gpu.Reduce(0, Count, i => view[i], 0f, (left, right) => left > right ? left : right)).Sectors(1.2).Waits(1);
            }
        }

        public static void ReduceStructs(CountTable table)
        {
            Affine[] maps = Fill(Count, i => new Affine { Scale = (int)Hash(i, 3) | 1, Shift = i }), whole = new Affine[1];
            using (GpuBuffer<Affine> buffer = table.Gpu.Upload(maps))
                table.Add("Reduce 1M structs", 8L * Count, Output.Of(whole), () => whole[0] = maps.Aggregate(new Composition().Combine),
                    () => whole[0] = table.Gpu.Reduce(buffer, new Composition())).Sectors(1.2).Waits(1);
        }

        public static void ReduceMixedStructs(CountTable table)
        {
            int count = table.IsTest ? Count / 16 : Count;
            Func<Tally, Tally, Tally> add = (left, right) => new Tally { Total = left.Total + right.Total, Count = left.Count + right.Count };
            Tally[] tallies = Fill(count, i => new Tally { Total = Hash(i, 6), Count = i % 5 });
            var mean = new double[1];
            Action<Tally> keep = whole => mean[0] = whole.Total / whole.Count;
            using (GpuBuffer<Tally> buffer = table.Gpu.Upload(tallies))
            {
                GpuView<Tally> view = buffer.View;
                table.Add($"Reduce {Size(count)} mixed structs", 16L * count, Output.Of(mean), () => keep(tallies.Aggregate(add)),
                    () => keep(table.Gpu.Reduce(0, count, i => view[i], default(Tally), add))).Sectors(1.3).Waits(1);
            }
        }

        // The buffer is filled anew whenever the output is cleared.
        static CountTable.Line AddInPlace(CountTable table, string name, long neededBytes, int count, Action<int[]> onHost, Action<GpuBuffer<int>> run)
        {
            int[] input = Fill(count, i => (int)Hash(i, 4)), result = new int[count];
            using (GpuBuffer<int> buffer = table.Gpu.Allocate<int>(count))
            {
                Output output = Output.Of(() => { input.CopyTo(result, 0); buffer.CopyFrom(input); }, () => result);
                return table.Add(name, neededBytes, output, () => onHost(result), () => run(buffer), () => buffer.CopyTo(result));
            }
        }

        public static void Scan(CountTable table) =>
            AddInPlace(table, "scan 1M ints", 8L * Count, Count, data => { for (int i = 1; i < Count; i++) data[i] += data[i - 1]; },
                buffer => table.Gpu.InclusiveScan(buffer, new Int32Sum())).Sectors(1.1).Waits(1);

        /// <summary>Each of its four passes needs to read and write the keys.</summary>
        public static void Sort(CountTable table)
        {
            int count = table.IsTest ? Count / 16 : Count;
            AddInPlace(table, $"Sort {Size(count)} ints", 4 * 8L * count, count, Array.Sort, table.Gpu.Sort).Sectors(2.7).Waits(1);
        }

        public static void FloatMaximum(CountTable table)
        {
            float[] values = Floats(Count, 5), greatest = new float[1];
            using (GpuBuffer<float> buffer = table.Gpu.Upload(values))
            {
                GpuView<float> view = buffer.View;
                CountTable.Line line = table.Add("GpuAtomic.Max of 1M floats", 4L * Count, Output.Of(greatest), () => greatest[0] = values.Max(),
                    () => table.Gpu.For(0, Count, i => GpuAtomic.Max(ref greatest[0], view[i])));
                line.Sectors(1.1).AtMost(line.Counts.GlobalAtomics, line.Counts.Blocks, "global atomics").AtMost(line.Counts.Blocks, Count / 900, "blocks");
            }
        }
    }
}
