// Offsets past 32 bits, and indices at the ends of int.
using System;
using System.Collections.Generic;
using System.Threading;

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

        static T[] Huge<T>(int length)
        {
            Effort.RequireFull();
            GC.Collect();
            if (Effort.Status("MemAvailable", "/proc/meminfo") * 1024 < 16384 * Effort.MiB)
                throw new SkipException("it needs 16 GiB of free memory");
            return new T[length];
        }

        public static void AnArrayOverFourGiB()
        {
            const int Length = (1 << 29) + 1001;
            long[] values = Huge<long>(Length);
            Device.For(0, Length, i => values[i] = 3L * i);
            int[] places = { 0, 1 << 28, 1 << 29, Length - 1 };
            Device.For(0, 4, i => values[places[i]] += 1);
            places[1] = Length;
            Check.Throws<IndexOutOfRangeException>(() => Device.For(0, 4, i => values[places[i]] += 1));
            for (int k = 0; k < Length; k++)
                if (values[k] != 3L * k + (k % (1 << 28) == 0 || k == Length - 1 ? 1 : 0))
                    throw new CheckException($"element {k} is {values[k]}");
        }

        public static void TheLongestArray()
        {
            const int Length = 0x7FFFFFC7;
            byte[] values = Huge<byte>(Length);
            var sevens = new int[1];
            Device.For(0, Length, i => values[Length - 1 - i] = (byte)i);
            Device.For(0, Length, i => { if (values[i] == 7) Interlocked.Increment(ref sevens[0]); });
            Check.Equal(new[] { 1 << 23, 0, (Length - 1) & 255 }, new[] { sevens[0], values[Length - 1], values[0] });
        }
    }
}
