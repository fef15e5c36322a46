// Seeded loops of many shapes own random stretches of an array, and fail at a random iteration, while another
// thread counts in the elements between the stretches. Only its counts may remain.
using System;
using System.Linq;
using System.Threading;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class UndoPropertyTests
    {
        const int Count = 600;

        static Gpu Gpu => Device.Gpu;

        delegate Action<int> Shape(int[] data, int[] starts, int[] ends, int[] failing);

        static void Fail(bool fails)
        {
            if (fails) throw new InvalidOperationException();
        }

        static void CountInBoth(int[] data, int[] expected, int index)
        {
            data[index]++;
            expected[index]++;
        }

        static void Undoes(Shape shape)
        {
            for (uint seed = 0; seed < (Gpu.IsGpu ? 2 : 8); seed++)
            {
                int[] starts = new int[Count], ends = new int[Count], others = new int[Count], failing = { -1 };
                for (int i = 0, at = 0; i < Count; i++)
                {
                    others[i] = at;
                    starts[i] = at + 1;
                    ends[i] = at = starts[i] + 1 + (int)(Hash(i, seed) % (seed % 2 == 0 ? 5 : 150));
                }
                int[] data = Noise(seed, bits => (int)(bits % 3), ends[Count - 1]), expected = (int[])data.Clone();
                Action<int> body = shape(data, starts, ends, failing);
                using (new Background(() => Array.ForEach(others, k => CountInBoth(data, expected, k))))
                    for (int launch = 0; launch < (Gpu.IsGpu ? 2 : 12); launch++)
                    {
                        failing[0] = (int)(Hash(launch, seed) % Count);
                        Check.Throws<InvalidOperationException>(() => Gpu.For(0, Count, body));
                    }
                Check.About("seed " + seed, () => Check.Equal(expected, data));
            }
        }

        public static void RunsUpwards() => Undoes((data, starts, ends, failing) => i =>
        {
            for (int k = starts[i], end = ends[i]; k < end; k++) data[k] += k;
            Fail(i == failing[0]);
        });

        public static void RunsDownwardsThatAFaultCuts() => Undoes((data, starts, ends, failing) => i =>
        {
            for (int k = ends[i] - 1, start = starts[i]; k >= start; k--)
            {
                data[k] = -1;
                Fail(i == failing[0] && k <= start + 2);
            }
        });

        public static void RunsThatAreReadAndPartlyWritten() => Undoes((data, starts, ends, failing) => i =>
        {
            for (int k = starts[i], end = ends[i]; k < end; k++)
                if (data[k] == 1 && k > 3) data[k] = 7;
            Fail(i == failing[0]);
        });

        public static void LoopsThatSkipOrLeaveBeforeTheOthersElements() => Undoes((data, starts, ends, failing) => i =>
        {
            int start = starts[i], end = ends[i];
            for (int k = start; k < end + 1; k++)
                if (k < end) data[k]++;
            for (int k = start; k < end + 1; k++)
            {
                if (k == end) break;
                data[k] *= 3;
            }
            for (int k = start; k < start; k++) data[start - 1] = 0;
            Fail(i == failing[0]);
        });

        public static void RunsWithTheOthersElementsInTheirGaps()
        {
            const int Length = 300;
            int[] data = new int[3 * Length * 20], expected = new int[data.Length], failing = { 0 };
            using (new Background(() => { for (int k = 2; k < data.Length; k += 3) CountInBoth(data, expected, k); }))
                for (int launch = 0; launch < (Gpu.IsGpu ? 2 : 100); launch++)
                {
                    failing[0] = launch * 7 % 20;
                    Check.Throws<InvalidOperationException>(() => Gpu.For(0, 20, i =>
                    {
                        for (int x = 0; x < Length; x++)
                            for (int c = 0; c < 2; c++) data[(i * Length + x) * 3 + c] += x + 1;
                        for (int x = Length - 1; x >= i; x--) data[(i * Length + x) * 3]--;
                        Fail(i == failing[0]);
                    }));
                }
            Check.Equal(expected, data);
        }

        public static void ARunWhoseTestNeverFails()
        {
            int[] data = new int[Count], limits = { int.MaxValue - 3, int.MaxValue };
            Check.Throws<IndexOutOfRangeException>(() => Gpu.For(0, 1, i =>
            {
                for (int start = limits[0], k = start, last = limits[1]; k <= last; k++) data[k - start] = 1;
            }));
            Check.Equal(new int[Count], data);
        }

        public static void TimeSteps() => Undoes((data, starts, ends, failing) => i =>
        {
            int start = starts[i], end = ends[i];
            for (int step = 0; step < end - start; step++) data[start] = data[start] * 3 + 1;
            for (int step = 0; step < 20; step++)
                for (int k = start + 1; k < end; k++) data[k] += data[k - 1];
            Fail(i == failing[0]);
        });

        public static void Flags() => Undoes((data, starts, ends, failing) => i =>
        {
            data[starts[i % 7]] = 5;
            Fail(i == failing[0]);
        });

        public static void ARaceThatAlsoStoresTheOldValue() => Undoes((data, starts, ends, failing) => i =>
        {
            for (int k = 0; k < 50; k++) data[starts[(i + k) % 11]] = (i + k) % 3;
            Fail(i == failing[0]);
        });

        public static void ALockAndWhatItGuards() => Undoes((data, starts, ends, failing) => i =>
        {
            for (bool isDone = i % 8 != 0; !isDone;)
            {
                int free = Interlocked.Exchange(ref data[starts[0]], -1);
                if (free == -1) continue;
                data[starts[1]] += i % 16 == 0 ? 1 : -1;
                Interlocked.Exchange(ref data[starts[0]], free);
                isDone = true;
            }
            Fail(i == failing[0]);
        });

        public static void Counters() => Undoes((data, starts, ends, failing) => i =>
        {
            Interlocked.Add(ref data[starts[i % 40]], i % 2 == 0 ? 1 : -1);
            Fail(i == failing[0]);
        });

        public static void ALoopThatRunsOffItsSliceLeavesWhatFollows()
        {
            int half = Gpu.IsGpu ? Count : 1 << 20;
            int[] data = new int[2 * half], expected = new int[2 * half], length = { 2 * half };
            using (new Background(() => CountInBoth(data, expected, half)))
                for (int launch = 0; launch < (Gpu.IsGpu ? 2 : 40); launch++)
                    Check.Throws<IndexOutOfRangeException>(() => Gpu.For(0, 2, i =>
                    {
                        Span<int> slice = data.AsSpan(i * (half + 1), half - i);
                        for (int k = 0, end = length[0]; k < end; k++) slice[k] = -1;
                    }));
            Check.Equal(expected, data);
        }

        public static void RowsOfBytes()
        {
            byte[][] rows = Fill(Count, i => Noise((uint)i, bits => (byte)bits, 1 + i % 90)), expected = rows.Select(row => row.ToArray()).ToArray();
            for (int launch = 0; launch < 3; launch++)
                Check.Throws<InvalidOperationException>(() => Gpu.For(0, Count, i =>
                {
                    for (int k = 0; k < rows[i].Length; k++) rows[i][k]++;
                    Fail(i == Count - 1 - launch);
                }));
            Check.Equal(expected, rows);
        }

        static void SavesAtMost(long bytes) => Check.True(!Gpu.LastRun.GuardHeld && Gpu.LastRun.SavedBytes <= bytes, $"{Gpu.LastRun}; saved {Gpu.LastRun.SavedBytes}");

        public static void TheLogDoesNotGrowWithRepeatedWrites()
        {
            int[] bins = new int[256], state = new int[4096];
            for (int launch = 0; launch < 2; launch++)
            {
                Gpu.For(0, Gpu.IsGpu ? 1 << 12 : 1 << 20, i => Interlocked.Increment(ref bins[(int)Math.Sqrt(i) / 4]));
                SavesAtMost(4096 * Environment.ProcessorCount);
                Gpu.For(0, 64, i =>
                {
                    for (int step = 0; step < 2000; step++) state[64 * i + step * 7 % 64] += checked(state[64 * i] + 1) & 1;
                });
                SavesAtMost(3 * sizeof(int) * state.Length);
            }
        }
    }
}
