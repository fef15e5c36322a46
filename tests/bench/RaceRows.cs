// Loops whose iterations meet, or might. Parallel.For would race, so each stands beside a plain loop,
// and beside the form that needs no help from the engine.
using System;
using ParallelGpu;
using static Bench.Workload;

namespace Bench
{
    static class RaceRows
    {
        const int Count = 1 << 22;

        static Row Plain(Row row, Action<int> body) => row
            .OnHost("for", () => { for (int i = 0; i < Count; i++) body(i); })
            .OnDevices(gpu => gpu.For(0, Count, body));

        public static void SharedCells(Table table)
        {
            int[] x = Ints(Count, 120, 10), cell = new int[1];
            table.Add("count[0]++", Output.Of(cell), row => Plain(row, i => { if (x[i] == 1) cell[0]++; })
                .OnDevices(gpu => gpu.For(0, Count, i => { if (x[i] == 1) GpuAtomic.Add(ref cell[0], 1); }), "GpuAtomic"));

            x[Count / 3] = -1;
            table.Add("found[0] = i, once", Output.Of(cell), row => Plain(row, i => { if (x[i] < 0) cell[0] = i; })
                .OnDevices(gpu => gpu.For(0, Count, i => { if (x[i] < 0) GpuAtomic.Max(ref cell[0], i); }), "GpuAtomic"));
        }

        public static void Recurrence(Table table)
        {
            int[] x = Ints(Count, 121, 10), sums = new int[Count + 1];
            table.Add("a[i + 1] = a[i] + x[i]", Output.Of(sums), row => Plain(row, i => sums[i + 1] = sums[i] + x[i]));
        }
    }
}
