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

        // Rows go to a device all at once, and these take 400,000 bytes.
        static readonly int[][] Ones = Fill(100, row => Fill(1000, k => 1));

        static void AddOnes(GpuGroup group, int[] data) => group.For(0, data.Length, i => data[i] += Ones[i % 100][i % 1000]);

        static Type[] FailuresOf(GpuGroup group) => group.LastFailures.Select(failure => failure?.GetType()).ToArray();

        public static void OthersFinishForMembersThatFail()
        {
            using (Gpu first = Device.WithMemory(300000), last = Device.WithMemory(300000), cpu = new Gpu(new GpuOptions { Backend = GpuBackend.Cpu }))
            {
                var group = new GpuGroup(first, cpu, last);
                var data = new int[Count];
                AddOnes(group, data);
                Check.Equal(new[] { 0, Count, 0 }, group.LastShares.ToArray());
                Check.True(FailuresOf(group).SequenceEqual(new[] { typeof(OutOfMemoryException), null, typeof(OutOfMemoryException) }), "the failures are not reported");
                AddOnes(group, data);
                Check.True(data.All(value => value == 2), "some iteration did not run once in each call");

                Check.Equal((3, Count - 1), group.Reduce(3, Count, i => (i, i * Ones[i % 100][0]), (0, 0), (left, right) => (left.Item1, right.Item2)));
                Check.Equal(new[] { 0, Count - 3, 0 }, group.LastShares.ToArray());
            }
        }

        // The second has room for the quarter of the table that its own part reads, but not for the rest.
        public static void TheHostFinishesWhatNoMemberCan()
        {
            using (Gpu first = Device.WithMemory(1000), second = Device.WithMemory(1000 + 100 * 64 * sizeof(int)))
            {
                var group = new GpuGroup(first, second);
                int[] data = new int[128], table = Fill(128 * 128, k => k);
                group.For(0, 128, i => data[i] += 1 + table[(127 - i) * (127 - i)]);
                Check.Equal(Fill(128, i => 1 + (127 - i) * (127 - i)), data);
                Check.Equal(new[] { 0, 64 }, group.LastShares.ToArray());
            }
        }

        // The loop is streamed, and its last iterations read so far apart that their chunk does not fit.
        public static void AMemberFailsAfterDeliveringResults()
        {
            const int Tail = 1000, Stride = 300;
            using (Gpu small = Device.WithMemory(300000), cpu = new Gpu(new GpuOptions { Backend = GpuBackend.Cpu }))
            {
                int[] data = new int[Count], table = Fill(Tail * Stride, k => 1);
                Action<int> add = i => data[i] += table[Math.Max(0, i - (Count - Tail)) * Stride];
                Check.Throws<OutOfMemoryException>(() => new GpuGroup(small).For(0, Count, add));
                Check.True(small.LastRun.Launches > 10, "it failed too early");
                Check.True(data.All(value => value == 0), "the array has changed");

                new GpuGroup(cpu, small).For(0, Count, add);
                Check.True(small.LastRun.Launches > 10, "it failed too early");
                Check.True(data.All(value => value == 1), "some iteration did not run once");

                using (Gpu tiny = Device.WithMemory(1))
                {
                    var group = new GpuGroup(tiny, small);
                    group.For(0, Count, i => data[i] = 1 + table[Math.Max(0, i - (Count - Tail)) * Stride]);
                    Check.Equal(new[] { 0, 0 }, group.LastShares.ToArray());
                    Check.True(data.All(value => value == 2), "the host did not finish the loop");
                }
            }
        }

        public static void NothingChangesIfEveryMemberFails()
        {
            using (Gpu first = Device.WithMemory(300000), second = Device.WithMemory(300000))
            {
                var data = new int[Count];
                Check.Throws<OutOfMemoryException>(() => AddOnes(new GpuGroup(first, second), data));
                Check.True(data.All(value => value == 0), "the array has changed");
            }
        }

        public static void AFaultInOnePartOfAReductionIsThrown() => With(2, group =>
            Check.Throws<DivideByZeroException>(() => group.Reduce(0, Count, i => 1 / (Count - 1 - i), 0, (left, right) => left + right)));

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
