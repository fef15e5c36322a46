// Local arrays too large for a GPU thread's stack.
using System;
using System.Runtime.InteropServices;
using ParallelGpu;
using ParallelGpu.Kernels;
using static Conformance.Inputs;

namespace Conformance
{
    static class LargeLocalArrayTests
    {
        [StructLayout(LayoutKind.Sequential, Pack = 1)]
        struct Packed { public byte Tag; public double Total; public short Count; public float Last; }

        public static object ElementsOfEverySizeAndAlignment(Loop loop)
        {
            uint[] input = Noise(1);
            var results = new double[N];
            loop(0, N, i =>
            {
                var bytes = new byte[301];
                var shorts = new short[33];
                var longs = new long[50];
                var records = new Packed[41];
                for (int k = 0; k < 60; k++)
                {
                    uint bits = Hash(k, input[i]);
                    bytes[bits % 301] += (byte)bits;
                    shorts[bits % 33] -= (short)bits;
                    longs[bits % 50] += (long)bits << 20;
                    records[bits % 41].Tag++;
                    records[bits % 41].Total += bits / 3.0;
                    records[bits % 41].Count += (short)k;
                    records[bits % 41].Last = bits;
                }
                double sum = 0;
                for (int k = 0; k < 301; k++) sum = sum / 2 + bytes[k] + shorts[k % 33] + longs[k % 50];
                foreach (Packed record in records) sum = sum / 2 + record.Tag + record.Total + record.Count + record.Last;
                results[i] = sum;
            });
            return results;
        }

        public static object AreZeroedForEachOfManyIterations(Loop loop)
        {
            const int Count = 9001;
            int[] results = new int[Count], histogram = new int[4];
            loop(0, Count, i =>
            {
                var marks = new int[260];
                marks[i % 260] = i;
                results[i] = marks[i * 7 % 260] + marks[(i + 128) % 260] + 1;
                GpuAtomic.Add(ref histogram[marks[i * 3 % 260] & 3], 1);
            });
            return new[] { results, histogram };
        }

        public static void LastAcrossABarrier()
        {
            const int Groups = 200, Items = 45;
            var results = new int[Groups * Items];
            Device.Gpu.Launch(Groups, Items, () =>
            {
                int item = Grid.GlobalIndexX;
                Span<int> shared = Group.Shared<int>(Items);
                var marks = new int[260];
                marks[item % 260] = item;
                shared[Group.Index] = item;
                Group.Barrier();
                results[item] = marks[item * 3 % 260] + shared[Items - 1 - Group.Index];
            });
            Check.Equal(Fill(results.Length, item => (item * 3 % 260 == item % 260 ? item : 0) + item + Items - 1 - 2 * (item % Items)), results);
        }
    }
}
