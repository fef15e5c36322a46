// Append buffers and Collect.
using System;
using System.Linq;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class AppendTests
    {
        static Gpu Gpu => Device.Gpu;

        static int[] Sorted(int[] values) => values.OrderBy(value => value).ToArray();

        public static void AccumulatesUntilReset()
        {
            using (GpuAppendBuffer<int> buffer = Gpu.CreateAppendBuffer<int>(N))
            {
                GpuAppendView<int> view = buffer.View;
                Gpu.For(0, N, i => { if (i % 2 == 0) view.Add(i); });
                Check.Equal((N + 1) / 2, buffer.Count);
                Gpu.For(0, N, i => { if (i % 2 == 1) view.Add(i); });
                Check.True(!buffer.Overflowed, "filling it exactly is no overflow");
                Check.Equal(Fill(N, i => i), Sorted(buffer.ToArray()));
                buffer.Reset();
                Gpu.For(0, 1, i => view.Add(view.Capacity));
                Check.Equal(new[] { N }, buffer.ToArray());
            }
        }

        public static void TryAddGivesTheSlot()
        {
            var slots = new int[N];
            using (GpuAppendBuffer<int> buffer = Gpu.CreateAppendBuffer<int>(N))
            {
                GpuAppendView<int> view = buffer.View;
                Gpu.For(0, N, i => view.TryAdd(i, out slots[i]));
                int[] values = buffer.ToArray();
                Check.Equal(Fill(N, i => i), Fill(N, i => values[slots[i]]));
            }
        }

        public static void OverflowIsRecordedButDoesNotThrow()
        {
            foreach (int capacity in new[] { 0, 10 })
                using (GpuAppendBuffer<int> buffer = Gpu.CreateAppendBuffer<int>(capacity))
                {
                    GpuAppendView<int> view = buffer.View;
                    int[] slots = new int[N], added = new int[N];
                    Gpu.For(0, N, i => added[i] = view.TryAdd(i, out slots[i]) ? 1 : 0);
                    Check.Equal(new[] { capacity, capacity, N - capacity }, new[] { buffer.Count, added.Sum(), slots.Count(slot => slot == -1) });
                    Check.True(buffer.Overflowed, "it overflowed");
                    Check.Throws<InvalidOperationException>(() => buffer.ToArray());
                    buffer.Reset();
                    Check.True(!buffer.Overflowed && buffer.Count == 0, "it was reset");
                }
        }

        public static void Lifetime()
        {
            Check.Throws<ArgumentOutOfRangeException>(() => Gpu.CreateAppendBuffer<int>(-1), "capacity");
            GpuAppendBuffer<int> buffer = Gpu.CreateAppendBuffer<int>(3);
            GpuAppendView<int> view = buffer.View;
            buffer.Dispose();
            Check.Equal(3, buffer.Capacity);
            Check.Throws<ObjectDisposedException>(() => Gpu.For(0, 1, i => view.Add(i)));
            var output = new int[1];
            Check.Throws<ObjectDisposedException>(() => Gpu.For(0, 1, i => output[i] = view.Capacity));
            Check.Throws<ObjectDisposedException>(() => buffer.Count.ToString());
            Check.Throws<ObjectDisposedException>(() => buffer.Overflowed.ToString());
            Check.Throws<ObjectDisposedException>(() => view = buffer.View);
            Check.Throws<ObjectDisposedException>(() => buffer.ToArray());
            Check.Throws<ObjectDisposedException>(buffer.Reset);
        }

        struct Divisors : IGpuCollectKernel<int>
        {
            public int Number;

            public void Execute(int index, GpuAppendView<int> output)
            {
                if (Number % index != 0) return;
                output.Add(index);
                output.Add(-index);
            }
        }

        struct Crowded : IGpuCollectKernel<int>
        {
            public int Step, CrowdEnd;
            public int[] Slots;

            public void Execute(int index, GpuAppendView<int> output)
            {
                if (index < CrowdEnd || index % Step == 0) output.Add(index);
                if (index >= 0 && index < Slots.Length) output.TryAdd(int.MinValue + index, out Slots[index]);
            }
        }

        public static void CollectsALongRangeWhereverItsValuesLie()
        {
            const int From = -70001, To = 230003;
            foreach (int crowdEnd in new[] { From, From + 40000, To })
            {
                var kernel = new Crowded { Step = 61, CrowdEnd = crowdEnd, Slots = new int[100] };
                int[] expected = Enumerable.Range(int.MinValue, kernel.Slots.Length)
                    .Concat(Enumerable.Range(From, To - From).Where(index => index < crowdEnd || index % 61 == 0)).ToArray();
                foreach (int capacity in new[] { expected.Length, 3 * expected.Length })
                {
                    int[] found = Gpu.Collect<int, Crowded>(From, To, capacity, kernel);
                    Check.Equal(expected, Sorted(found));
                    Check.Equal(expected.Take(kernel.Slots.Length).ToArray(), Array.ConvertAll(kernel.Slots, slot => found[slot]));
                    Check.True(Gpu.LastRun.GuardHeld, Gpu.LastRun.ToString());
                }
                Check.Throws<InvalidOperationException>(() => Gpu.Collect<int, Crowded>(From, To, expected.Length - 1, kernel));
            }
        }

        public static void Collects()
        {
            var kernel = new Divisors { Number = 10 };
            Check.Equal(new[] { -10, -5, -2, -1, 1, 2, 5, 10 }, Sorted(Gpu.Collect<int, Divisors>(1, N, 8, kernel)));
            Check.Equal(new int[0], Gpu.Collect<int, Divisors>(3, 1, 0, kernel));
            Check.Throws<InvalidOperationException>(() => Gpu.Collect<int, Divisors>(1, N, 7, kernel));
            Check.Throws<ArgumentOutOfRangeException>(() => Gpu.Collect<int, Divisors>(0, 0, -1, kernel), "capacity");
        }
    }
}
