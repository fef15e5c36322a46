// Index shapes that a launch guard reasons about, swept across the edge between fitting and faulting.
// A guard that holds wrongly writes out of bounds; a range that is too narrow loses data.
using System;
using System.Linq;
using static Conformance.Inputs;

namespace Conformance
{
    static class GuardTests
    {
        static readonly int[] Awkward = { 0, 1, -1, 2, -2, 3, 5, 8, 24, 25, 1 << 30, int.MaxValue, int.MinValue };
        static readonly int[][] Ranges = { new[] { 0, 24 }, new[] { 0, 8 }, new[] { 3, 25 }, new[] { -2, 5 } };

        delegate Action<int> Shape(int[] source, int[] target, int a, int b);

        // Each iteration owns target[i + 2]; source has 24 elements.
        static void Sweep(Shape shape)
        {
            int faulted = 0, total = 0;
            foreach (int[] range in Ranges)
                foreach (int a in Awkward)
                    foreach (int b in Awkward)
                        Check.About($"range {range[0]}..{range[1]}, a = {a}, b = {b}", () =>
                        {
                            total++;
                            faulted += Oracle.Compare(Device.For, () =>
                            {
                                int[] source = Ints(1, 24), target = Ints(2, 27);
                                return new Trial(range[0], range[1], shape(source, target, a, b), source, target);
                            }) ? 1 : 0;
                        });
            Check.True(faulted > 0 && faulted < total, "the sweep must have both outcomes");
        }

        public static void Affine() => Sweep((source, target, a, b) => i => target[i + 2] = source[i * a + b]);

#if NET
        static long Wide(long index) => index;
#else
        // Mono ignores the upper half of an index, so it is no oracle beyond int.
        static long Wide(long index) => Math.Clamp(index, int.MinValue, int.MaxValue);
#endif

        public static void WrappingAndWide() => Sweep((source, target, a, b) => i => target[i + 2] = source[Wide((long)(i + a) - b)] + source[(i + a + a) & 15]);

        public static void ScatteredWrites() => Sweep((source, target, a, b) => i => source[b - i * (a | 1)] = target[i + 2]);

        public static void QuotientAndRemainder() => Sweep((source, target, a, b) => i => target[i + 2] = source[i / a * b + i % a]);

        public static void MasksAndShifts() => Sweep((source, target, a, b) => i => target[i + 2] = source[(i & a) + (i >> b)] + source[(byte)(i - b) >> 3]);

        public static void Clamps() => Sweep((source, target, a, b) => i => target[i + 2] = source[Math.Min(Math.Max(i - 1, a), b)]);

        public static void Conditions() => Sweep((source, target, a, b) => i =>
        {
            if (i >= a && i < b) target[i + 2] = source[i - 1];
            else if ((uint)(i + b) < (uint)a) target[i + 2] += source[i + b];
        });

        public static void InnerLoops() => Sweep((source, target, a, b) => i =>
        {
            for (int k = a; k <= b; k++) target[i + 2] += source[i + k];
        });

        public static void InnerLoopsThatCountDown() => Sweep((source, target, a, b) => i =>
        {
            int k = a;
            while (k > b && source[k] < 900) k -= 2;
            target[i + 2] = source[k + 1];
        });

        public static void CheckedArithmetic() => Sweep((source, target, a, b) => i => target[i + 2] = checked(i * a + b) / (i - b));

        public static void RangesAtTheEndsOfInt()
        {
            foreach (int from in new[] { int.MaxValue - 37, int.MinValue, -20 })
                foreach (int length in Enumerable.Range(36, 3))
                    Oracle.Compare(Device.For, () =>
                    {
                        var seen = new long[length];
                        return new Trial(from, from + 37, i => seen[i - from] += i, seen);
                    });
        }
    }
}
