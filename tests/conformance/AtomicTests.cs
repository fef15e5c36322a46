// Every overload of GpuAtomic, and Interlocked. Shared targets use operations that commute, so the
// host's order gives the same result as any other.
using System;
using System.Linq;
using System.Threading;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class AtomicTests
    {
        public static object OfInt32(Loop loop)
        {
            int[] values = Noise(1, bits => (int)bits), own = Noise(2, bits => (int)bits, 8 * N);
            int[] shared = own.Take(6).ToArray(), before = new int[own.Length];
            loop(0, N, i =>
            {
                int k = 8 * i;
                before[k] = GpuAtomic.Add(ref own[k], values[i]);
                before[k + 1] = GpuAtomic.Min(ref own[k + 1], values[i]);
                before[k + 2] = GpuAtomic.Max(ref own[k + 2], values[i]);
                before[k + 3] = GpuAtomic.Exchange(ref own[k + 3], values[i]);
                before[k + 4] = GpuAtomic.CompareExchange(ref own[k + 4], values[i], i % 2 == 0 ? own[k + 4] : 1);
                before[k + 5] = GpuAtomic.And(ref own[k + 5], values[i]);
                before[k + 6] = GpuAtomic.Or(ref own[k + 6], values[i]);
                before[k + 7] = GpuAtomic.Xor(ref own[k + 7], values[i]);
                GpuAtomic.And(ref shared[3], values[i] | 0xFF00);
                GpuAtomic.Or(ref shared[4], values[i] & 0xFF00);
                GpuAtomic.Xor(ref shared[5], values[i]);
                GpuAtomic.Add(ref shared[0], values[i]);
                GpuAtomic.Min(ref shared[1], values[i]);
                GpuAtomic.Max(ref shared[2], values[i]);
            });
            return new[] { own, before, shared };
        }

        public static object OfUInt32(Loop loop)
        {
            uint[] values = Noise(1, bits => bits), own = Noise(2, bits => bits, 8 * N);
            uint[] shared = own.Take(6).ToArray(), before = new uint[own.Length];
            loop(0, N, i =>
            {
                int k = 8 * i;
                before[k] = GpuAtomic.Add(ref own[k], values[i]);
                before[k + 1] = GpuAtomic.Min(ref own[k + 1], values[i]);
                before[k + 2] = GpuAtomic.Max(ref own[k + 2], values[i]);
                before[k + 3] = GpuAtomic.Exchange(ref own[k + 3], values[i]);
                before[k + 4] = GpuAtomic.CompareExchange(ref own[k + 4], values[i], i % 2 == 0 ? own[k + 4] : 1);
                before[k + 5] = GpuAtomic.And(ref own[k + 5], values[i]);
                before[k + 6] = GpuAtomic.Or(ref own[k + 6], values[i]);
                before[k + 7] = GpuAtomic.Xor(ref own[k + 7], values[i]);
                GpuAtomic.And(ref shared[3], values[i] | 0xFF00);
                GpuAtomic.Or(ref shared[4], values[i] & 0xFF00);
                GpuAtomic.Xor(ref shared[5], values[i]);
                GpuAtomic.Add(ref shared[0], values[i]);
                GpuAtomic.Min(ref shared[1], values[i]);
                GpuAtomic.Max(ref shared[2], values[i]);
            });
            return new[] { own, before, shared };
        }

        public static object OfInt64(Loop loop)
        {
            long[] values = Noise(1, bits => (long)(bits * 0x100000001UL)), own = Noise(2, bits => (long)(bits * 0x100000001UL), 8 * N);
            long[] shared = own.Take(6).ToArray(), before = new long[own.Length];
            loop(0, N, i =>
            {
                int k = 8 * i;
                before[k] = GpuAtomic.Add(ref own[k], values[i]);
                before[k + 1] = GpuAtomic.Min(ref own[k + 1], values[i]);
                before[k + 2] = GpuAtomic.Max(ref own[k + 2], values[i]);
                before[k + 3] = GpuAtomic.Exchange(ref own[k + 3], values[i]);
                before[k + 4] = GpuAtomic.CompareExchange(ref own[k + 4], values[i], i % 2 == 0 ? own[k + 4] : 1);
                before[k + 5] = GpuAtomic.And(ref own[k + 5], values[i]);
                before[k + 6] = GpuAtomic.Or(ref own[k + 6], values[i]);
                before[k + 7] = GpuAtomic.Xor(ref own[k + 7], values[i]);
                GpuAtomic.And(ref shared[3], values[i] | 0xFF00);
                GpuAtomic.Or(ref shared[4], values[i] & 0xFF00);
                GpuAtomic.Xor(ref shared[5], values[i]);
                GpuAtomic.Add(ref shared[0], values[i]);
                GpuAtomic.Min(ref shared[1], values[i]);
                GpuAtomic.Max(ref shared[2], values[i]);
            });
            return new[] { own, before, shared };
        }

        public static object OfUInt64(Loop loop)
        {
            ulong[] values = Noise(1, bits => (ulong)(bits * 0x100000001UL)), own = Noise(2, bits => (ulong)(bits * 0x100000001UL), 8 * N);
            ulong[] shared = own.Take(6).ToArray(), before = new ulong[own.Length];
            loop(0, N, i =>
            {
                int k = 8 * i;
                before[k] = GpuAtomic.Add(ref own[k], values[i]);
                before[k + 1] = GpuAtomic.Min(ref own[k + 1], values[i]);
                before[k + 2] = GpuAtomic.Max(ref own[k + 2], values[i]);
                before[k + 3] = GpuAtomic.Exchange(ref own[k + 3], values[i]);
                before[k + 4] = GpuAtomic.CompareExchange(ref own[k + 4], values[i], i % 2 == 0 ? own[k + 4] : 1);
                before[k + 5] = GpuAtomic.And(ref own[k + 5], values[i]);
                before[k + 6] = GpuAtomic.Or(ref own[k + 6], values[i]);
                before[k + 7] = GpuAtomic.Xor(ref own[k + 7], values[i]);
                GpuAtomic.And(ref shared[3], values[i] | 0xFF00);
                GpuAtomic.Or(ref shared[4], values[i] & 0xFF00);
                GpuAtomic.Xor(ref shared[5], values[i]);
                GpuAtomic.Add(ref shared[0], values[i]);
                GpuAtomic.Min(ref shared[1], values[i]);
                GpuAtomic.Max(ref shared[2], values[i]);
            });
            return new[] { own, before, shared };
        }

        public static object OfSingle(Loop loop)
        {
            float[] values = Noise(1, bits => (float)((int)bits >> 20)), own = Noise(2, bits => (float)((int)bits >> 20), 5 * N);
            float[] shared = own.Take(6).ToArray(), before = new float[own.Length];
            loop(0, N, i =>
            {
                int k = 5 * i;
                before[k] = GpuAtomic.Add(ref own[k], values[i]);
                before[k + 1] = GpuAtomic.Min(ref own[k + 1], values[i]);
                before[k + 2] = GpuAtomic.Max(ref own[k + 2], values[i]);
                before[k + 3] = GpuAtomic.Exchange(ref own[k + 3], values[i]);
                before[k + 4] = GpuAtomic.CompareExchange(ref own[k + 4], values[i], i % 2 == 0 ? own[k + 4] : 1);
                GpuAtomic.Add(ref shared[0], values[i]);
                GpuAtomic.Min(ref shared[1], values[i]);
                GpuAtomic.Max(ref shared[2], values[i]);
            });
            return new[] { own, before, shared };
        }

        public static object OfDouble(Loop loop)
        {
            double[] values = Noise(1, bits => (double)((int)bits >> 20)), own = Noise(2, bits => (double)((int)bits >> 20), 5 * N);
            double[] shared = own.Take(6).ToArray(), before = new double[own.Length];
            loop(0, N, i =>
            {
                int k = 5 * i;
                before[k] = GpuAtomic.Add(ref own[k], values[i]);
                before[k + 1] = GpuAtomic.Min(ref own[k + 1], values[i]);
                before[k + 2] = GpuAtomic.Max(ref own[k + 2], values[i]);
                before[k + 3] = GpuAtomic.Exchange(ref own[k + 3], values[i]);
                before[k + 4] = GpuAtomic.CompareExchange(ref own[k + 4], values[i], i % 2 == 0 ? own[k + 4] : 1);
                GpuAtomic.Add(ref shared[0], values[i]);
                GpuAtomic.Min(ref shared[1], values[i]);
                GpuAtomic.Max(ref shared[2], values[i]);
            });
            return new[] { own, before, shared };
        }

        // The tests above take the host's bodies as their oracle.
        public static void TheHostsBodiesAreRight()
        {
            uint word = 0x80000005;
            double real = 1.5;
            Check.Equal(new uint[] { 0x80000005, 5, 7, 6, 0xE, 0xB, 9, 9, 1 }, new[]
            {
                GpuAtomic.Min(ref word, 5), GpuAtomic.Add(ref word, 2), GpuAtomic.And(ref word, 6), GpuAtomic.Or(ref word, 8), GpuAtomic.Xor(ref word, 5),
                GpuAtomic.Exchange(ref word, 9), GpuAtomic.CompareExchange(ref word, 2, 8), GpuAtomic.CompareExchange(ref word, 1, 9), word,
            });
            Check.Equal(new[] { 1.5, 3.5, 4 }, new[] { GpuAtomic.Add(ref real, 2), GpuAtomic.Max(ref real, 4), real });
        }

        public static void EveryIterationGetsItsOwnTicket()
        {
            const int Count = 100003;
            int[] next = new int[1], tickets = new int[Count];
            Device.For(0, Count, i => tickets[i] = GpuAtomic.Add(ref next[0], 1));
            Array.Sort(tickets);
            Check.Equal(Fill(Count, k => k), tickets);
        }

        struct Bin
        {
            public int Count;
            public long Total;
        }

        public static object TargetsFieldsAndSpans(Loop loop)
        {
            uint[] keys = Noise(3, 50021);
            var bins = new Bin[7];
            var counts = new int[12];
            loop(0, keys.Length, i =>
            {
                GpuAtomic.Add(ref bins[keys[i] % 7].Count, 1);
                GpuAtomic.Add(ref bins[keys[i] % 7].Total, (long)keys[i]);
                Span<int> part = counts.AsSpan(2, 8);
                GpuAtomic.Add(ref part[(int)(keys[i] & 7)], 1);
            });
            return new object[] { bins, counts };
        }

        public static void TargetsViews()
        {
            using (GpuBuffer<float> buffer = Device.Gpu.Allocate<float>(2))
            {
                GpuView<float> view = buffer.View;
                Device.For(0, 10001, i => GpuAtomic.Add(ref view[i & 1], 1f));
                Check.Equal(new[] { 5001f, 5000f }, buffer.ToArray());
            }
        }

        public static object InterlockedWorksToo(Loop loop)
        {
            int[] counts = new int[3], own = Ints(4), seen = new int[N];
            var wide = new long[1];
            loop(0, N, i =>
            {
                Interlocked.Increment(ref counts[0]);
                Interlocked.Decrement(ref counts[1]);
                Interlocked.Add(ref wide[0], (long)i << 32);
                seen[i] = Interlocked.Add(ref own[i], 5) + Interlocked.Increment(ref own[i]) + Interlocked.Exchange(ref own[i], i);
                seen[i] += Interlocked.CompareExchange(ref own[i], -1, i & ~1);
            });
            return new object[] { counts, own, seen, wide };
        }

        public static void FloatsAreComparedAsBits()
        {
            double nan = BitConverter.Int64BitsToDouble(0x7FF8000000001234), minusZero = BitConverter.Int64BitsToDouble(long.MinValue);
            double[] targets = { nan, minusZero, nan, nan }, before = new double[4];
            Device.For(0, 1, i =>
            {
                before[0] = GpuAtomic.CompareExchange(ref targets[0], 1.0, nan);
                before[1] = GpuAtomic.CompareExchange(ref targets[1], 1.0, 0.0);
                before[2] = GpuAtomic.Add(ref targets[2], 1.0);
                before[3] = GpuAtomic.Max(ref targets[3], 1.0);
            });
            Check.Equal(new[] { nan, minusZero, nan, nan }.Select(BitConverter.DoubleToInt64Bits).ToArray(), before.Select(BitConverter.DoubleToInt64Bits).ToArray());
            Check.Equal(new[] { 1.0, minusZero }, targets.Take(2).ToArray());
        }

        public static void AFaultUndoesThem()
        {
            var counts = new int[4];
            Check.Throws<IndexOutOfRangeException>(() => Device.For(0, N, i => GpuAtomic.Add(ref counts[i == N - 1 ? 4 : i & 3], 1)));
            Check.Equal(new int[4], counts);
        }

        public static void ACapturedScalarIsRefused()
        {
            int total = 0;
            Check.Throws<NotSupportedException>(() => Device.For(0, N, i => GpuAtomic.Add(ref total, 1)));
            Check.Equal(0, total);
        }
    }
}
