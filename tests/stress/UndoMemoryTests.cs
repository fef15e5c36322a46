// Being ready to undo a loop takes memory for what it writes, not for what it might.
using System;
using ParallelGpu;

namespace Conformance
{
    static class UndoMemoryTests
    {
        const int Probes = 1000;

        public static void AFewProbesOfALargeTable()
        {
            Gpu gpu = Device.Gpu;
            int length = gpu.Backend == GpuBackend.Cpu ? 100000000 : 100000;
            int[] table = new int[length], places = Inputs.Fill(Probes, i => length / Probes * i);
            foreach (int place in places) table[place] = -1;
            Action<int> probe = i =>
            {
                int k = places[i];
                while (table[k] != 0) k++;
                table[k] = i + 1;
            };
            gpu.For(0, 1, probe);
            long added = Effort.PeakBytes(() =>
            {
                gpu.For(1, Probes, probe);
                Check.Throws<IndexOutOfRangeException>(() => gpu.For(0, Probes + 1, probe));
            });
            Program.Note($"resident memory rose by {added / Effort.MiB} MiB");
            Check.True(added < 48 * Effort.MiB, $"resident memory rose by {added / Effort.MiB} MiB");
            for (int i = 0; i < Probes; i++) Check.True(table[places[i] + 1] == i + 1 && table[places[i] + 2] == 0, "probe " + i);
        }
    }
}
