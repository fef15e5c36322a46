// A loop that fails takes back its own writes, and no one else's. Each has the even elements of an
// array, while another thread keeps counting in the odd ones.
using System;
using System.Threading;
using ParallelGpu;
using ParallelGpu.Kernels;
using static Conformance.Inputs;

namespace Conformance
{
    static class UndoTests
    {
        const int Count = 40000;

        static Gpu Gpu => Device.Gpu;

        /// <summary>Every even index once, but for two that are out of range.</summary>
        static int[] Targets()
        {
            int[] targets = Fill(Count, i => i * 7 % Count * 2);
            targets[Count / 2 - 3] = targets[Count - 70] = 2 * Count;
            return targets;
        }

        static void Undoes<TException>(Func<int, int> read, Action<int> increment, Action loop)
            where TException : Exception
        {
            const int Spacing = 2 * 101, MostRounds = 200;
            int wantedOverlaps = Gpu.IsGpu ? 4 : 20; // only the CPU writes to the host's memory before it fails
            int passes = 0;
            int[] expected = Fill(2 * Count, read);
            using (new Background(() =>
            {
                for (int k = 1; k < expected.Length; k += Spacing)
                {
                    increment(k);
                    expected[k]++;
                }
                Interlocked.Increment(ref passes);
            }))
                for (int round = 0, overlaps = 0; round < MostRounds && overlaps < wantedOverlaps; round++)
                {
                    int before = Volatile.Read(ref passes);
                    Check.Throws<TException>(loop);
                    if (Volatile.Read(ref passes) != before) overlaps++;
                }
            Check.Equal(expected, Fill(2 * Count, read));
        }

        static void Undoes(Action<int[], int[]> loop)
        {
            int[] data = Fill(2 * Count, k => k), targets = Targets();
            Undoes<IndexOutOfRangeException>(k => data[k], k => data[k]++, () => loop(data, targets));
        }

        public static void AScatter() => Undoes((data, targets) => Gpu.For(0, Count, i => data[targets[i]] += 1 + i));

        public static void MaskedVectorsOfEachElementSize()
        {
            const int Last = 2 * Count - 1;
            int[] divisors = Fill(2 * Count, k => k == Count * 3 / 2 ? 0 : 1);
            byte[] bytes = Fill(2 * Count, k => (byte)(k % 2 == 0 ? 7 : 0));
            var carries = new int[2 * Count];
            Undoes<DivideByZeroException>(k => bytes[k] + 256 * carries[k], k => carries[k] += ++bytes[k] == 0 ? 1 : 0, () =>
                Gpu.For(3, Last, i => { if (i % 2 == 0) bytes[i] = (byte)(9 / (divisors[i] * bytes[i])); }));
            int[] ints = Fill(2 * Count, k => k + 1);
            Undoes<DivideByZeroException>(k => ints[k], k => ints[k]++, () =>
                Gpu.For(3, Last, i => { if (i % 2 == 0) ints[i] = -9 / (divisors[i] * ints[i]); }));
            long[] longs = Fill(2 * Count, k => k + 1L);
            Undoes<DivideByZeroException>(k => (int)longs[k], k => longs[k]++, () =>
                Gpu.For(0, Last, i => { if (i % 2 == 1) longs[Last - i] = -9 / (divisors[Last - i] * (int)longs[Last - i]); }));
        }

        public static void ManyStoresToASmallArrayAreWorthAScan()
        {
            int[] keys = Fill(Count, i => i % 7 * 2);
            var seen = new bool[16];
            Gpu.For(0, Count, i => { if (i % 3 == 0) seen[keys[i]] = true; });
            Check.Equal(Fill(16, k => k % 2 == 0 && k < 14), seen);
            Check.Equal(0L, Gpu.LastRun.SavedBytes);
        }

        public static void ALoopThatSavedMuchIsScannedNextTime()
        {
            const int Rows = 8, Width = Count / Rows;
            int[] numbers = Fill(Count, k => k % 5), triples = new int[Count];
            for (int round = 0; round < 2; round++)
                Gpu.For(0, Rows, y =>
                {
                    for (int k = y * Width; k < (y + 1) * Width; k++)
                        if (k % 9 != 0) triples[k] = checked(numbers[k] * 3);
                });
            Check.Equal(Fill(Count, k => k % 9 != 0 ? k % 5 * 3 : 0), triples);
            Check.Equal(0L, Gpu.LastRun.SavedBytes);
        }

        public static void WritesBeforeTheFault() => Undoes((data, targets) => Gpu.For(0, Count, i =>
        {
            data[2 * i] = -1;
            data[2 * i] = targets[targets[i] / 2] << 8;
        }));

        public static void WritesThatDependOnEarlierOnes() => Undoes((data, targets) => Gpu.For(0, Count, i =>
        {
            while (data[targets[i]] % 5 != 1) data[targets[i]] += 257;
        }));

        public static void AtomicUpdates() =>
            Undoes((data, targets) => Gpu.For(0, Count, i => Interlocked.Add(ref data[targets[i]], 3)));

        // Which iterations write differs from run to run.
        public static void TheWinnersOfARace() => Undoes((data, targets) => Gpu.For(0, Count, i =>
        {
            int prize = 2 * (i % 100);
            if (Interlocked.CompareExchange(ref data[prize], -1, prize) == prize) data[200 + i / 2 * 2] = -1;
            if (targets[i] == data.Length) data[targets[i]] = 0;
        }));

        public static void OneArrayUnderTwoNames() => Undoes((data, targets) =>
        {
            int[] alias = data;
            Gpu.For(0, Count, i =>
            {
                data[targets[i]] = -1;
                if (alias[targets[i]] < 0) alias[targets[i]] = -2;
            });
        });

        public static void AChoiceAmongArraysAndABuffer() => Undoes((data, targets) =>
        {
            var other = new int[data.Length];
            using (GpuBuffer<int> buffer = Gpu.Allocate<int>(data.Length))
            {
                GpuView<int> view = buffer.View;
                Check.Throws<IndexOutOfRangeException>(() => Gpu.For(0, Count, i => Choose(data, other, view, i, targets[i]) = -1));
                Check.Equal(new int[data.Length], other);
                Gpu.For(0, Count, i => Choose(data, other, view, i, targets[i]) |= view[targets[i]] == 0 ? -1 : -2);
            }
        });

        static ref int Choose(int[] first, int[] second, GpuView<int> third, int choice, int index)
        {
            if (choice % 3 == 0) return ref first[index];
            if (choice % 3 == 1) return ref second[index];
            return ref third[index];
        }

        // In SIMD lanes, some write to a range that is logged and some to one that has a snapshot.
        public static void TheLastWriteBeforeAThrow() => Undoes((data, targets) =>
        {
            var whole = new int[Count];
            Gpu.For(0, Count, i =>
            {
                if (whole[i]++ != 0 || targets[i & ~7 | 5] != 2 * Count) return;
                Either(ref whole[i], ref data[2 * i], i % 2 == 0) = -1;
                throw new IndexOutOfRangeException();
            });
        });

        static ref int Either(ref int first, ref int second, bool wantsFirst)
        {
            if (wantsFirst) return ref first;
            return ref second;
        }

        interface IStep
        {
            void Run(ref int value, int turn);
        }

        struct Leaf : IStep
        {
            public void Run(ref int value, int turn) => value += turn | 1;
        }

        struct Thrice<T> : IStep where T : struct, IStep
        {
            public void Run(ref int value, int turn)
            {
                if (turn % 3 == 0) default(T).Run(ref value, turn / 3);
                if (turn % 3 == 1) default(T).Run(ref value, turn / 2);
                if (turn % 3 == 2) default(T).Run(ref value, turn - 7);
            }
        }

        public static void WritesInHelpersThatAreNotInlined() => Undoes((data, targets) => Gpu.For(0, Count,
            i => default(Thrice<Thrice<Thrice<Thrice<Thrice<Thrice<Thrice<Leaf>>>>>>>).Run(ref data[targets[i]], i)));

        public static void AGroupedKernel() => Undoes((data, targets) => Gpu.Launch(Count / 50, 50, () =>
        {
            Span<int> shared = Group.Shared<int>(50);
            data[2 * Grid.GlobalIndexX] = -1;
            shared[Group.IndexX] = targets[Grid.GlobalIndexX];
            Group.Barrier();
            data[shared[49 - Group.IndexX]] = -1;
        }));

        public static void Rows()
        {
            int[][] rows = Fill(Count / 2, row => Fill(4, k => 4 * row + k));
            int[] targets = Targets();
            Action<Action<int>> undoes = body => Undoes<IndexOutOfRangeException>(
                k => rows[k / 4][k % 4], k => rows[k / 4][k % 4]++, () => Gpu.For(0, Count, body));
            undoes(i => rows[targets[i] / 4][targets[i] % 4] = -1);
            undoes(i =>
            {
                int[] row = rows[targets[i] / 4];
                if (row[targets[i] % 4] % 3 == 0) row[targets[i] % 4] = -1;
            });
        }

        struct Mixed
        {
            public byte Small;
            public int Theirs;
            public double Large;
        }

        public static void SomeFieldsOfAStruct()
        {
            var data = new Mixed[2 * Count];
            int[] targets = Targets();
            Action<Action<int>> undoes = body => Undoes<IndexOutOfRangeException>(
                k => data[k].Small + data[k].Theirs + (int)data[k].Large, k => data[k].Theirs++, () => Gpu.For(0, Count, body));
            undoes(i => data[targets[i] + 1].Large = data[targets[i] + 1].Small = 9);
            undoes(i =>
            {
                if (data[targets[i] + 1].Small++ == 0) data[targets[i] + 1].Large = 7;
            });
        }

        sealed class Cancelling : IProgress<long>
        {
            public CancellationTokenSource Source;

            public void Report(long value) => Source.Cancel();
        }

        public static void ACancellation()
        {
            int[] data = Fill(2 * Count, k => k);
            Undoes<OperationCanceledException>(k => data[k], k => data[k]++, () =>
            {
                using (var source = new CancellationTokenSource())
                {
                    var loop = Gpu.ForAsync(0, 1L << 60, i => Interlocked.Increment(ref data[i % Count * 2]),
                        new Cancelling { Source = source }, source.Token);
                    ((IAsyncResult)loop).AsyncWaitHandle.WaitOne();
                    if (loop.IsCanceled) throw new OperationCanceledException();
                }
            });
        }

        public static void AnEarlyFaultInAnEndlessLoop() => Undoes((data, targets) =>
            Gpu.For(0, 1L << 60, i => Interlocked.Increment(ref data[targets[i % Count]])));

        // What earlier launches left in the log must not count.
        public static void AfterManyLoopsThatSucceeded()
        {
            int[] data = new int[64], start = { 1 };
            Action<int> body = i =>
            {
                if (data[2 * i + start[0]] >= 0) data[2 * i + start[0]]++;
            };
            for (int round = 1; round <= 600; round++)
            {
                Gpu.For(0, 32, body);
                if (round % 85 == 0 || round % 128 == 0) Check.Throws<IndexOutOfRangeException>(() => Gpu.For(0, 33, body));
                Check.Equal(Fill(64, k => k % 2 * round), data);
            }
        }
    }
}
