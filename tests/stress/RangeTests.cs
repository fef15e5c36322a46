// Indices at the ends of int, and the longest ranges.
using System.Collections.Generic;
using System.Threading;

namespace Conformance
{
    static class RangeTests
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
            if (Device.IsSimulated) Effort.RequireFull();
            const int Side = 46341;
            var corner = new int[1];
            Device.Gpu.For2D(Side, Side, (x, y) => { if (x == Side - 2 && y == Side - 1) corner[0] = y - x; });
            Check.Equal(1, corner[0]);
        }
    }
}
