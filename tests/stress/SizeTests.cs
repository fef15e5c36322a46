// Offsets past 32 bits, and indices at the ends of int.
using System;
using System.Collections.Generic;
using System.Threading;
using ParallelGpu;

namespace Conformance
{
    static class SizeTests
    {
        public static object RangesAtTheEndsOfInt(Loop loop)
        {
            var ends = new List<int[]>();
            foreach (int count in new[] { 1, 63, 1001, 70000 })
            {
                int[] top = new int[count], bottom = new int[count];
                int first = int.MaxValue - count;
                loop(first, int.MaxValue, i => top[i - first] += i);
                loop(int.MinValue, int.MinValue + count, i => bottom[i - int.MinValue] += i);
                ends.AddRange(new[] { top, bottom });
            }
            return ends;
        }

        public static void TheLongestRangeRunsEveryIterationOnce()
        {
            var hits = new int[8];
            Device.For(-1, int.MaxValue - 1, i =>
            {
                if ((i + 2 & 0x3FFFFFFF) < 2) Interlocked.Increment(ref hits[(i + 2 >> 30) * 2 + (i & 1)]);
                if (i >= int.MaxValue - 2) Interlocked.Increment(ref hits[7]);
            });
            Check.Equal(new[] { 0, 1, 1, 1, 0, 0, 0, 1 }, hits);
        }

        public static void TheLongestRangeIsReduced()
        {
            Check.Equal(int.MaxValue, Device.Gpu.Sum(0, int.MaxValue, i => 1));
            Check.Equal(int.MaxValue, Device.Gpu.Reduce(0, int.MaxValue, i => 1, 0, (a, b) => a + b));
        }

        public static void AGridMayHaveMoreThanInt32MaxValuePoints()
        {
            const int Side = 46341;
            var corner = new int[1];
            Device.Gpu.For2D(Side, Side, (x, y) => { if (x == Side - 2 && y == Side - 1) corner[0] = y - x; });
            Check.Equal(1, corner[0]);
        }

        // Nothing of it may stay, in an executor's pool or on a stack: PoCL forks the process for each later kernel.
        static void WithHugeArray<T>(int length, Action<Loop, T[]> test)
        {
            Effort.RequireFull();
            if (Effort.Status("MemAvailable", "/proc/meminfo") * 1024 < 16384 * Effort.MiB)
                throw new SkipException("it needs 16 GiB of free memory");
            Check.KeepsNothingAlive(() =>
            {
                var values = new T[length];
                using (var gpu = new Gpu(Device.Options)) test(gpu.For, values);
                return values;
            });
        }

        public static void AnArrayOverFourGiB() => WithHugeArray<long>((1 << 29) + 1001, (loop, values) =>
        {
            int length = values.Length;
            loop(0, length, i => values[i] = 3L * i);
            int[] places = { 0, 1 << 28, 1 << 29, length - 1 };
            loop(0, 4, i => values[places[i]] += 1);
            places[1] = length;
            Check.Throws<IndexOutOfRangeException>(() => loop(0, 4, i => values[places[i]] += 1));
            for (int k = 0; k < length; k++)
                if (values[k] != 3L * k + (k % (1 << 28) == 0 || k == length - 1 ? 1 : 0))
                    throw new CheckException($"element {k} is {values[k]}");
        });

        public static void TheLongestArray() => WithHugeArray<byte>(0x7FFFFFC7, (loop, values) =>
        {
            int length = values.Length;
            var sevens = new int[1];
            loop(0, length, i => values[length - 1 - i] = (byte)i);
            loop(0, length, i => { if (values[i] == 7) Interlocked.Increment(ref sevens[0]); });
            Check.Equal(new[] { 1 << 23, 0, (length - 1) & 255 }, new[] { sevens[0], values[length - 1], values[0] });
        });
    }
}
