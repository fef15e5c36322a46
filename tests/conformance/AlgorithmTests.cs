// Scans, sorts, filters and histograms, against LINQ and plain loops.
using System;
using System.Linq;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class AlgorithmTests
    {
        static Gpu Gpu => Device.Gpu;

        // Either side of a run, a tile and a chunk.
        static readonly int[] Lengths = { 0, 1, 2, 3, 4, 5, 255, 1791, 1792, 1793, 2049, 4096, 4097, 100003 };

        struct CheckedSum : IGpuReduction<int>
        {
            public int Identity => 0;

            public int Combine(int left, int right) => checked(left + right);
        }

        static T[] InBuffer<T>(T[] data, Action<GpuBuffer<T>> change) where T : struct
        {
            using (GpuBuffer<T> buffer = Gpu.Upload(data))
            {
                change(buffer);
                return buffer.ToArray();
            }
        }

        static T[] InArray<T>(T[] data, Action<T[]> change)
        {
            T[] copy = data.ToArray();
            change(copy);
            return copy;
        }

        public static void ScansKeepTheOrder()
        {
            var compose = new Compose();
            foreach (int length in Lengths)
            {
                Affine[] data = Fill(length, Affine.Of);
                Affine total = compose.Identity;
                Affine[] inclusive = Fill(length, k => total = compose.Combine(total, data[k]));
                Affine[] exclusive = Fill(length, k => k == 0 ? compose.Identity : inclusive[k - 1]);
                Check.True(Affine.AreEqual(inclusive, InArray(data, array => Gpu.InclusiveScan(array, compose))), "inclusive, " + length);
                Check.True(Affine.AreEqual(exclusive, InBuffer(data, buffer => Gpu.ExclusiveScan(buffer, compose))), "exclusive, " + length);
            }
        }

        struct Wide
        {
            public double A, B, F;
        }

        struct WideSum : IGpuReduction<Wide>
        {
            public Wide Identity => default(Wide);

            public Wide Combine(Wide left, Wide right) => new Wide { A = left.A + right.A, B = left.B + right.B, F = left.F + right.F };
        }

        // So large an element makes tiles of 256, and this is more than two windows of those.
        public static void LongFloatingScanRepeats()
        {
            Wide[] data = Fill(2 * 256 * 256 + 300, k => new Wide { A = 1, F = Hash(k, 2) / 7.0 });
            Wide[] first = InBuffer(data, buffer => Gpu.ExclusiveScan(buffer, new WideSum()));
            Check.True(first.Select(each => (int)each.A).SequenceEqual(Enumerable.Range(0, data.Length)), "the counts differ");
            new Snapshot(first).MustMatch(InBuffer(data, buffer => Gpu.ExclusiveScan(buffer, new WideSum())));
        }

        public static void SortMovesLargeValues()
        {
            int[] keys = Fill(2500, k => (int)(Hash(k, 3) % 700));
            Wide[] values = Fill(keys.Length, k => new Wide { A = k, F = -k }), expected = values.OrderBy(value => keys[(int)value.A]).ToArray();
            Gpu.Sort(keys, values);
            new Snapshot(expected).MustMatch(values);
        }

        public static void ScanThatFaultsChangesNothing()
        {
            int[] data = Fill(10000, k => k == 0 || k == 9000 ? int.MaxValue / 2 + 1 : 1), before = data.ToArray();
            Check.Throws<OverflowException>(() => Gpu.InclusiveScan(data, new CheckedSum()));
            Check.Equal(before, data);
        }

        public static void SortOfEveryLength()
        {
            foreach (int length in Lengths)
            {
                int[] keys = Noise(3, bits => (int)bits, length), expected = InArray(keys, Array.Sort);
                Check.True(expected.SequenceEqual(InArray(keys, Gpu.Sort)), "array of " + length);
                Check.True(expected.SequenceEqual(InBuffer(keys, Gpu.Sort)), "buffer of " + length);
            }
        }

        // OrderBy is stable, and compares as Array.Sort does. Keys are compared by their bits.
        static void CheckStable<T>(Func<ulong, T> fromBits, params T[] edges) where T : struct
        {
            const int Length = 5003;
            T[] keys = Fill(Length, k => k % 3 == 0 ? edges[Hash(k, 4) % edges.Length] : fromBits((ulong)Hash(k / 2, 5) << 32 | Hash(k / 4, 6)));
            int[] values = Fill(Length, k => k), order = values.OrderBy(k => keys[k]).ToArray();
            T[] expected = order.Select(k => keys[k]).ToArray();
            Gpu.Sort(keys, values);
            Check.Equal(order, values);
            Check.Equal(expected, keys);
        }

        public static void SortIsStableForInt32() => CheckStable(bits => (int)bits, int.MinValue, -1, 0, int.MaxValue);

        public static void SortIsStableForUInt32() => CheckStable(bits => (uint)bits, 0u, 1u << 31, uint.MaxValue);

        public static void SortIsStableForInt64() => CheckStable(bits => (long)bits, long.MinValue, -1, 0, long.MaxValue);

        public static void SortIsStableForUInt64() => CheckStable(bits => bits, 0ul, 1ul << 63, ulong.MaxValue);

        public static void SortIsStableForSingle() => CheckStable(bits => (int)bits / 1000f,
            float.NaN, BitConverter.Int32BitsToSingle(0x7FC00001), float.NegativeInfinity, -float.Epsilon, -0f, 0f, float.Epsilon, float.PositiveInfinity);

        public static void SortIsStableForDouble() => CheckStable(bits => (long)bits / 1000.0,
            double.NaN, BitConverter.Int64BitsToDouble(0x7FF8000000000001), double.NegativeInfinity, -double.Epsilon, -0.0, 0.0, double.Epsilon, double.PositiveInfinity);

        public static void SortMovesStructsInBuffers()
        {
            const int Length = 9001;
            using (GpuBuffer<int> keys = Gpu.Upload(Fill(Length, k => 2 - k % 3)))
            using (GpuBuffer<Affine> values = Gpu.Upload(Fill(Length, Affine.Of)))
            {
                Gpu.Sort(keys, values);
                Check.Equal(Enumerable.Range(0, Length).OrderBy(k => 2 - k % 3).Select(Affine.Of).ToArray(), values.ToArray());
            }
        }

        public static void FilterKeepsTheOrder()
        {
            foreach (int length in Lengths)
                foreach (int least in new[] { -1000, 300, 2000 })
                {
                    int[] data = Ints(7, length), expected = data.Where(value => value >= least).ToArray();
                    Func<int, bool> keep = value => value >= least;
                    Check.True(expected.SequenceEqual(Gpu.Filter(data, keep)), "array of " + length);
                    using (GpuBuffer<int> buffer = Gpu.Upload(data))
                    using (GpuBuffer<int> kept = Gpu.Filter(buffer, keep))
                        Check.True(expected.SequenceEqual(kept.ToArray()), "buffer of " + length);
                }
        }

        public static void HistogramLeavesOutWhatHasNoBin()
        {
            int[] data = Ints(8, 20011), expected = Fill(50, bin => data.Count(value => value >> 4 == bin));
            Check.Equal(expected, Gpu.Histogram(data, 50, value => value >> 4));
            using (GpuBuffer<int> buffer = Gpu.Upload(data))
                Check.Equal(expected, Gpu.Histogram(buffer, 50, value => value >> 4));
            Check.Equal(new int[3], Gpu.Histogram(new int[0], 3, value => value));
        }

        public static void BadArguments()
        {
            Check.Mentions(Check.Throws<NotSupportedException>(() => Gpu.Sort(new short[0])), "Int16", "float");
            Check.Throws<ArgumentException>(() => Gpu.Sort(new int[2], new int[3]), "values");
            Check.Throws<ArgumentNullException>(() => Gpu.Sort((int[])null), "keys");
            Check.Throws<ArgumentNullException>(() => Gpu.InclusiveScan((int[])null, new Int32Sum()), "data");
            Check.Throws<ArgumentNullException>(() => Gpu.Filter(new int[1], null), "keep");
            Check.Throws<ArgumentOutOfRangeException>(() => Gpu.Histogram(new int[1], -1, value => value), "binCount");
            using (var other = new Gpu(Device.Options))
                Check.Throws<ArgumentException>(() => Gpu.Sort(other.Allocate<int>(3)), "keys");
        }
    }
}
