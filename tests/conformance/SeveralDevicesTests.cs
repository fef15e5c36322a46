// GpuGroup, over the device under test and the CPU.
using System;
using System.Linq;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class SeveralDevicesTests
    {
        const int Count = 50021;

        // A new group has timed nothing, so it splits whatever it may.
        static void With(int expectedParts, Action<GpuGroup> test)
        {
            using (var cpu = new Gpu(new GpuOptions { Backend = GpuBackend.Cpu }))
            {
                var group = new GpuGroup(cpu, Device.Gpu);
                test(group);
                Check.Equal(expectedParts, group.LastShares.Count(share => share > 0));
            }
        }

        static void Compare(int expectedParts, Func<int[], Action<int>> makeBody) => With(expectedParts, group =>
        {
            int[] expected = Ints(1, 2 * Count), actual = expected.ToArray();
            Action<int> onHost = makeBody(expected);
            for (int i = 5; i < Count; i++) onHost(i);
            group.For(5, Count, makeBody(actual));
            Check.True(expected.SequenceEqual(actual), "the result differs from the host's");
            Check.Equal(Count - 5, group.LastShares.Sum());
        });

        public static void SplitsWritesThatLieApart()
        {
            Compare(2, data => i => data[i] += data[Count + i] * i);
            Compare(2, data => i => data[2 * (Count - 1 - i)] = i);
        }

        public static void DoesNotSplitWritesThatMingle()
        {
            Compare(1, data => i => GpuAtomic.Add(ref data[i & 255], 1));
            Compare(1, data => i => data[i % 2 * Count + i] = i);
        }

        public static void SeesThroughAliases() => Compare(1, data =>
        {
            int[] alias = data;
            return i =>
            {
                data[2 * i] = i;
                alias[2 * (Count - i) + 1] = -i;
            };
        });

        public static void DoesNotSplitRows() => With(1, group =>
        {
            int[][] rows = Fill(N, k => new int[1]);
            group.For(0, N, i => rows[i][0] = i);
            Check.Equal(Fill(N, k => new[] { k }), rows);
        });

        public static void FaultChangesNothing() => With(1, group =>
        {
            var data = new int[Count];
            Check.Throws<IndexOutOfRangeException>(() => group.For(0, Count + 1, i => data[i] = 1));
            Check.True(data.All(value => value == 0), "the array has changed");
        });

        public static void ViewsChooseTheirDevice() => With(1, group =>
        {
            using (GpuBuffer<int> buffer = Device.Gpu.Allocate<int>(N))
            {
                GpuView<int> view = buffer.View;
                group.For(0, N, i => view[i] = i);
                Check.Equal(N * (N - 1) / 2, group.Reduce(0, N, i => view[i], 0, (a, b) => a + b));
                Check.Equal(new[] { 0, N }, group.LastShares.ToArray());
            }
        });

        public static void ReduceKeepsTheOrder() => With(2, group =>
        {
            int[] data = Ints(2, Count);
            Check.Equal(0, group.Reduce(new int[0], new Int32Sum()));
            Check.Equal(data.Sum(), group.Reduce(data, new Int32Sum()));
            Check.Equal((3, Count - 1), group.Reduce(3, Count, i => (i, i), (0, 0), (left, right) => (left.Item1, right.Item2)));
        });

        public static void ReduceThatWritesIsNotSplit() => With(1, group =>
        {
            var calls = new int[1];
            Check.Equal(Count - 1, group.Reduce(0, Count, i => GpuAtomic.Add(ref calls[0], 1), 0, Math.Max));
        });

        public static void StaysRightAsTheSharesMove()
        {
            using (var cpu = new Gpu(new GpuOptions { Backend = GpuBackend.Cpu }))
            {
                var group = new GpuGroup(Device.Gpu, cpu);
                var data = new int[1 << 21];
                for (int round = 0; round < 8; round++) group.For(0, data.Length, i => data[i]++);
                Check.True(data.All(value => value == 8), "some iteration did not run once in each round");
                Check.Throws<ArgumentException>(() => new GpuGroup(cpu, cpu), "members");
                Check.Throws<ArgumentException>(() => new GpuGroup(), "members");
            }
        }
    }
}
