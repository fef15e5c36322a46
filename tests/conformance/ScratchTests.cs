// Arrays made in the iteration, whose sizes only the launch or the running loop knows.
using System;
using System.Buffers;
using System.Threading;
using ParallelGpu;
using ParallelGpu.Kernels;
using static Conformance.Inputs;

namespace Conformance
{
    static class ScratchTests
    {
        static int Digest(int[] values)
        {
            int digest = values.Length;
            foreach (int value in values) digest = digest * 31 + value;
            return digest;
        }

        static int[] Counts(uint[] input, int first, int length)
        {
            var counts = new int[length];
            for (int k = 0; k < 9 && length > 0; k++) counts[input[(first + k) % N] % length] += k + 1;
            return counts;
        }

        public static object OfCapturedLengths(Loop loop)
        {
            uint[] input = Noise(1);
            var results = new int[N];
            foreach (int length in new[] { 9, 0, 700, 40000, 10 })
                loop(0, length > 1000 ? 70 : N, i => results[i] += Digest(Counts(input, i, length)));
            return results;
        }

        public static void LetTheGuardProveTheLoop()
        {
            int length = 11;
            var results = new int[N];
            Device.Gpu.For(0, N, i =>
            {
                var terms = new int[length];
                for (int k = 0; k < length; k++) terms[k] = i * k;
                results[i] = terms[i % length];
            });
            Check.Equal(Fill(N, i => i * (i % length)), results);
            Check.True(Device.Gpu.LastRun.GuardHeld, Device.Gpu.LastRun.GuardReason);
        }

        public static object OfLengthsFromTheIterationAndFromData(Loop loop)
        {
            uint[] input = Noise(2);
            int[] lengths = Fill(N, i => i == 300 ? 30000 : i == 7 ? 500 : i % 20), results = Fill(N, i => i);
            loop(0, N, i => results[i] += Digest(Counts(input, i, i)) ^ Digest(Counts(input, i, lengths[i])));
            return results;
        }

        public static void ARepeatedLaunchWritesABufferOnce()
        {
            int[] lengths = Fill(N, i => i == N - 1 ? 5000 : 3);
            using (GpuBuffer<int> buffer = Device.Gpu.Upload(new int[N]))
            {
                GpuView<int> view = buffer.View;
                Device.Gpu.For(0, N, i =>
                {
                    view[i] += 1;
                    var marks = new int[lengths[i]];
                    marks[i % marks.Length] = 2;
                    view[i] += marks[i % lengths[i]];
                });
                Check.Equal(Fill(N, i => 3), buffer.ToArray());
            }
        }

        public static unsafe object OnTheStack(Loop loop)
        {
            int length = N % 13 + 5;
            var results = new double[N];
            loop(0, N, i =>
            {
                double* terms = stackalloc double[length + i % 3];
                for (int k = 0; k < length; k++) terms[k] = i + k / 4.0;
                results[i] = terms[i % length];
            });
            return results;
        }

        public static object InAnInnerLoopAreZeroedOnEachTrip(Loop loop)
        {
            uint[] input = Noise(3);
            var results = new int[N];
            loop(0, N, i =>
            {
                for (int trip = 0; trip < 5; trip++) results[i] += Digest(Counts(input, i + trip, (int)(input[trip] % 400)));
            });
            return results;
        }

        public static object OfALargeConstantLength(Loop loop)
        {
            uint[] input = Noise(4);
            var results = new int[N];
            loop(-3, 40, i =>
            {
                var seen = new short[50000];
                for (int k = 0; k < 200; k++) results[i + 3] += seen[(input[k] >> (i & 31)) % 50000]++;
            });
            return results;
        }

        unsafe struct Table { public int Count; public fixed int Cells[20000]; }

        public static unsafe object InALargeFixedBuffer(Loop loop)
        {
            uint[] input = Noise(5);
            var results = new int[N];
            loop(0, 40, i =>
            {
                Table table = default(Table);
                for (int k = 0; k < 200; k++) table.Count += table.Cells[(input[k] >> (i & 31)) % 20000]++;
                results[i] = table.Count + 1;
            });
            return results;
        }

        public static object Rectangular(Loop loop)
        {
            int rows = N % 5 + 2;
            var results = new long[N];
            loop(0, N, i =>
            {
                var grid = new long[rows, i % 7 + 1];
                for (int k = 0; k < 30; k++) grid[k % rows, k % grid.GetLength(1)] += k * i;
                var copy = (long[,])grid.Clone();
                grid[0, 0] = -1;
                foreach (long cell in copy) results[i] = results[i] * 3 + cell;
            });
            return results;
        }

        public static object ChosenAmongOthers(Loop loop)
        {
            uint[] input = Noise(6);
            int[] shared = { 1, 2, 3 }, results = new int[N];
            loop(0, N, i =>
            {
                int[] chosen = i % 4 == 0 ? shared : i % 4 == 1 ? Counts(input, i, i) : i % 4 == 2 ? Counts(input, i, 5) : null;
                results[i] = chosen == null ? -1 : Digest(chosen);
            });
            return results;
        }

        public static object CarriedRoundALoop(Loop loop)
        {
            int width = N % 9 + 3;
            var results = new int[N];
            loop(0, N, i =>
            {
                int[] older = new int[width], old = new int[width], best = null;
                old[i % width] = i;
                for (int step = 0; step < 20; step++)
                {
                    var next = new int[width + step % 3];
                    for (int k = 0; k < width; k++) next[k] += old[(k + 1) % width] + 2 * older[k] + step;
                    if (step == i % 20) best = next;
                    older = old;
                    old = next;
                }
                results[i] = Digest(old) + 3 * Digest(older) + 5 * Digest(best) + (best == old ? 7 : 0);
            });
            return results;
        }

        // Were each trip's arrays kept, they would need 2 GiB.
        public static void DoNotPileUpOverManyTrips()
        {
            if (Device.Gpu.Device.IsGpu) throw new SkipException("it is for the CPU");
            int length = 1 << 14;
            var results = new int[2];
            Device.Gpu.For(0, 2, i =>
            {
                var old = new int[length];
                for (int trip = 0; trip < 1 << 14; trip++)
                {
                    var rows = new int[2][];
                    for (int r = 0; r < 2; r++) rows[r] = new int[length];
                    rows[trip & 1][trip] = old[0] + 1;
                    old = new int[length];
                    old[0] = rows[trip & 1][trip];
                }
                results[i] = old[0];
            });
            Check.Equal(new[] { 1 << 14, 1 << 14 }, results);
        }

        public static object Jagged(Loop loop)
        {
            int height = N % 4 + 3;
            int[] shared = { 4, 5, 6, 7 }, results = new int[N];
            loop(0, N, i =>
            {
                var rows = new int[height + 1][];
                for (int r = 0; r < height; r++) rows[r] = new int[r + i % 5 + 1];
                for (int k = 0; k < 25; k++) rows[k % height][k % rows[k % height].Length] += i ^ k;
                int[] first = rows[0];
                rows[0] = rows[i % height];
                rows[i % height] = first;
                if (i % 3 == 0) rows[1] = shared;
                foreach (int[] row in rows) results[i] = results[i] * 7 + (row == null ? 1 : Digest(row)) + (row == first ? 2 : 0);
            });
            return results;
        }

        public static object JaggedInThreeLevels(Loop loop)
        {
            int depth = N % 3 + 2;
            var results = new double[N];
            loop(0, N, i =>
            {
                var cube = new double[2][][];
                for (int x = 0; x < 2; x++)
                {
                    cube[x] = new double[3][];
                    for (int y = 0; y < 3; y++) cube[x][y] = new double[depth + 1];
                }
                for (int k = 0; k < 30; k++) cube[k % 2][k % 3][k % depth] += k + i;
                results[i] = cube[i % 2][i % 3][i % depth];
            });
            return results;
        }

        public static object AreClonedCopiedAndResized(Loop loop)
        {
            int[][] rows = Fill(N, i => Fill(i % 9 + 2, k => i * k + 1));
            int[] results = new int[N], pairs = new int[2 * N];
            loop(0, N, i =>
            {
                var copy = (int[])rows[i].Clone();
                copy[0] = -i;
                int[] tail = new Span<int>(copy).Slice(1).ToArray();
                Array.Resize(ref tail, i % 12);
                Array.Reverse(copy);
                new[] { copy[0], rows[i][0] }.CopyTo(pairs, 2 * i);
                results[i] = Digest(copy) + 3 * Digest(tail);
            });
            return new[] { results, pairs };
        }

        public static object AreClonedWithTheirRowsAndReversedWithoutTheirType(Loop loop)
        {
            int[][] rows = Fill(N, k => Ints((uint)k, k % 6)), few = Fill(3, k => Ints((uint)k, 4));
            var results = new int[N];
            loop(0, N, i =>
            {
                var table = (int[][])few.Clone();
                Array.Copy(rows, i, table, 2, 1);
                Array.Copy(table, 0, table, 1, i % 3);
                table[i % 3] = (int[])few[1].Clone();
                Array.Reverse((Array)table[i % 3]);
                Array.Reverse((Array)rows[i]);
                results[i] = Digest(table[0]) - Digest(table[2]);
            });
            return new object[] { rows, results };
        }

        public static object ThatHoldRowsAndAreNeverRead(Loop loop)
        {
            int[][] rows = Fill(N, k => new[] { k });
            var results = new int[N];
            loop(0, N, i =>
            {
                var table = (int[][])rows.Clone();
                table[0] = rows[i];
                results[i] = table[0][0];
            });
            return results;
        }

#if !__MonoCS__
        public static object AsARangeOfAnotherOrUninitialised(Loop loop)
        {
            int[] input = Ints(6, N + 9), results = new int[N];
            loop(0, N, i =>
            {
                int[] part = input[i..(i + i % 9)], copy = GC.AllocateUninitializedArray<int>(part.Length);
                Array.Sort(part);
                part.CopyTo(copy, 0);
                results[i] = Digest(copy);
            });
            return results;
        }
#endif

        public static object AreRentedFromThePool(Loop loop)
        {
            var results = new int[N];
            loop(0, N, i =>
            {
                int[] terms = ArrayPool<int>.Shared.Rent(i);
                try
                {
                    for (int k = 0; k < i; k++) terms[k] = k * k;
                    results[i] = terms.Length + (i > 0 ? terms[i / 2] : 0);
                }
                finally
                {
                    ArrayPool<int>.Shared.Return(terms);
                }
            });
            return results;
        }

        public static void InAGroupedKernel()
        {
            const int Groups = 9, Items = 45;
            foreach (int length in new[] { 7, 17000 })
            {
                var results = new int[Groups * Items];
                Device.Gpu.Launch(Groups, Items, () =>
                {
                    int item = Grid.GlobalIndexX;
                    var marks = new int[length];
                    marks[item % length] = item;
                    Group.Barrier();
                    results[item] = marks[item * 3 % length] + 1;
                });
                Check.Equal(Fill(results.Length, item => item * 3 % length == item % length ? item + 1 : 1), results);
            }
        }

        public static void OfNegativeLength() => Oracle.MustFault(Device.For, () =>
        {
            int[] lengths = Fill(N, i => i == 200 ? -1 : i), results = Fill(N, i => i);
            return new Trial(0, N, i => { results[i]++; results[i] += Digest(new int[lengths[i]]); }, results);
        });

        public static void OfNegativeExtent() => Oracle.MustFault(Device.For, () =>
        {
            int[] results = Fill(N, i => i);
            return new Trial(0, N, i => { results[i]++; results[i] += new int[i % 2, 300 - i].Length; }, results);
        });

        public static void IndexedPastTheLengthButWithinTheSlot() => Oracle.MustFault(Device.For, () =>
        {
            int length = 9;
            int[] results = Fill(N, i => i);
            return new Trial(0, N, i => { results[i]++; var terms = new int[length]; terms[i / 40] = 1; results[i] += terms[0]; }, results);
        });

        public static void WithANullRow() => Oracle.MustFault(Device.For, () =>
        {
            int[] results = Fill(N, i => i);
            return new Trial(0, N, i =>
            {
                var rows = new int[4][];
                for (int r = 0; r < 3; r++) rows[r] = new int[2];
                results[i] += 1 + rows[i / 100][1];
            }, results);
        });

        public static void CopiedPastTheEnd() => Oracle.MustFault(Device.For, () =>
        {
            int[] results = Fill(N, i => i);
            return new Trial(0, N / 2 + 1, i => new[] { -i, 1 }.CopyTo(results, 2 * i), results);
        });

        public static void PastTheLimitAreRefusedAndChangeNothing()
        {
            int[] lengths = Fill(N, i => i == 100 ? int.MaxValue / 2 : 2), results = new int[N];
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.Gpu.For(0, N, i =>
            {
                results[i] = 1;
                results[i] += Digest(new int[lengths[i]]);
            })), "1024 MiB");
            Check.Equal(new int[N], results);
        }

        public static void WithoutABoundAreRefusedInsideALock()
        {
            int[] lengths = Fill(N, i => 3), gate = new int[1], total = new int[1];
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.Gpu.For(0, N, i =>
            {
                while (Interlocked.CompareExchange(ref gate[0], 1, 0) != 0) { }
                total[0] += Digest(new int[lengths[i]]);
                Interlocked.Exchange(ref gate[0], 0);
            })), "wait for each other");
        }
    }
}
