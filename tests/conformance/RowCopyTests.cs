// Span.CopyTo between places that may overlap in either direction, in each kind of memory.
using System;
using ParallelGpu;
using ParallelGpu.Kernels;
using static Conformance.Inputs;

namespace Conformance
{
    static class RowCopyTests
    {
        const int Rows = 90, Width = 150;

        public static object WithinTheRowsOfAFlatArray(Loop loop)
        {
            int[] values = Ints(1, Rows * Width), alias = values;
            loop(0, Rows, y => values.AsSpan(y * Width + y % 7 * 5, y).CopyTo(alias.AsSpan(y * Width + y % 5 * 7)));
            return values;
        }

        public static object BetweenJaggedRowsThatMayBeOne(Loop loop)
        {
            byte[][] sources = Fill(Rows, y => Noise((uint)y, bits => (byte)bits, Width));
            byte[][] targets = Fill(Rows, y => y % 3 == 0 ? new byte[Width] : sources[y]);
            loop(0, Rows, y => sources[y].AsSpan(y % 7, y).CopyTo(targets[y].AsSpan(y % 5)));
            return targets;
        }

        public static void WithinSharedMemory()
        {
            const int Items = 12, Each = 16;
            int[] input = Ints(2, Items * Each), output = new int[input.Length], expected = (int[])input.Clone();
            for (int item = 0; item < Items; item++) Array.Copy(expected, item * Each + item % 3, expected, item * Each + item % 4, 10);
            Device.Gpu.Launch(1, Items, () =>
            {
                int item = Group.IndexX;
                Span<int> own = Group.Shared<int>(Items * Each).Slice(item * Each, Each);
                input.AsSpan(item * Each, Each).CopyTo(own);
                Span<int> source = item % 5 == 0 ? input.AsSpan(item * Each, Each) : own;
                source.Slice(item % 3, 10).CopyTo(own.Slice(item % 4));
                own.CopyTo(output.AsSpan(item * Each));
            });
            for (int at = 0; at < output.Length; at++) Check.Equal(expected[at], output[at]);
        }
    }
}
