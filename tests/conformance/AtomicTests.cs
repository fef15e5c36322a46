// The targets and corner cases of GpuAtomic and Interlocked. Each numeric type's own tests cover its overloads.
using System;
using System.Linq;
using System.Threading;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class AtomicTests
    {
        // The other tests take the host's bodies as their oracle.
        // Those of .NET, for a target of an iteration's own, one in a local, and one that many share.
        public static void FloatingExtremesAreThoseOfMath()
        {
            float nan = BitConverter.Int32BitsToSingle(0x7FC00123);
            float[] edges = { float.NaN, nan, float.NegativeInfinity, -1, -float.Epsilon, -0f, 0f, float.Epsilon, 1, float.PositiveInfinity };
            float[] held = edges.SelectMany(edge => edges.Select(other => edge)).ToArray(), given = edges.SelectMany(edge => edges).ToArray();
            float[] least = held.ToArray(), local = new float[held.Length], binned = held.ToArray();
            double[] greatest = held.Select(value => (double)value).ToArray();
            var before = new float[held.Length];
            Device.Gpu.For(0, held.Length, i =>
            {
                before[i] = GpuAtomic.Min(ref least[i], given[i]);
                GpuAtomic.Max(ref greatest[i], given[i]);
                float own = held[i];
                GpuAtomic.Max(ref own, given[i]);
                local[i] = own;
            });
            Device.Gpu.For(0, 7 * held.Length, i => GpuAtomic.Max(ref binned[i % given.Length], given[i % given.Length]));
            Check.Equal(held, before);
            for (int i = 0; i < held.Length; i++)
            {
                bool hasNan = float.IsNaN(held[i]) || float.IsNaN(given[i]), ascends = held[i] < given[i] || (held[i] == given[i] && 1 / held[i] < 0);
                float low = hasNan ? float.NaN : ascends ? held[i] : given[i], high = hasNan ? float.NaN : ascends ? given[i] : held[i];
                Check.About($"{held[i]} and {given[i]}", () => Check.Equal(new[] { low, high, high, high },
                    new[] { least[i], (float)greatest[i], local[i], binned[i] }.Select(value => float.IsNaN(value) ? float.NaN : value).ToArray()));
            }
        }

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

        public static object ALockGuardsPlainData(Loop loop)
        {
            int[] locks = new int[1], counts = new int[2];
            loop(0, 1009, i =>
            {
                for (int left = 20; left > 0;)
                    if (Interlocked.CompareExchange(ref locks[0], 1, 0) == 0)
                    {
                        counts[0]++;
                        counts[1] += left--;
                        Interlocked.Exchange(ref locks[0], 0);
                    }
            });
            return counts;
        }

        public static object TheLastToArriveReadsWhatTheOthersWrote(Loop loop)
        {
            const int Teams = 3001, Members = 7;
            int[] parts = new int[Teams * Members], arrived = new int[Teams], totals = new int[Teams];
            loop(0, parts.Length, i =>
            {
                int team = i % Teams;
                parts[i] = i;
                if (Interlocked.Increment(ref arrived[team]) < Members) return;
                for (int member = 0; member < Members; member++) totals[team] += parts[member * Teams + team];
            });
            return totals;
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

        // The CPU counts in private bins, of which it has more than the short array has elements.
        public static void AHistogramChecksItsKeys()
        {
            foreach (int length in new[] { 10, 5000 })
                foreach (int bad in new[] { -1, length, length + 100, int.MinValue, 1 << 30 })
                {
                    int[] keys = Fill(20001, i => i == 12345 ? bad : i % length), bins = new int[length];
                    Action count = () => Device.For(0, keys.Length, i => GpuAtomic.Add(ref bins[keys[i]], 1));
                    Check.Mentions(Check.Throws<IndexOutOfRangeException>(count), 12345, bad);
                    Check.Equal(new int[length], bins);
                    keys[12345] = 12345 % length;
                    count();
                    Check.Equal(Fill(length, k => 20000 / length + (k == 0 ? 1 : 0)), bins);
                }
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

        public static void ACapturedScalarIsUpdated()
        {
            int total = 0;
            Device.For(0, N, i => GpuAtomic.Add(ref total, 1));
            Check.Equal(N, total);
        }
    }
}
