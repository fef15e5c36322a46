// rows[i] = new T[n], where the launch can work out n.
using System;
using System.Collections.Generic;
using System.Linq;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class NewRowTests
    {
        const int N = 70;

        static int[][] OldRows() => Fill(N, row => Noise((uint)row, bits => (int)bits >> 9, 1 + row % 9));

        public static object StoredThenFilled(Loop loop)
        {
            var results = new List<double[][]>();
            foreach (int width in new[] { 0, 5, 300 })
            {
                var rows = new double[width * 4 + 3][];
                loop(0, rows.Length, i =>
                {
                    rows[i] = new double[width];
                    for (int k = 1; k < width; k += 2) rows[i][k] = rows[i][k - 1] + i * k;
                });
                results.Add(rows);
            }
            return results.ToArray();
        }

        static float[] Column(float[] matrix, int width, int column)
        {
            var values = new float[matrix.Length / width];
            for (int k = 0; k < values.Length; k++) values[k] = matrix[k * width + column];
            return values;
        }

        public static object FilledThenStored(Loop loop)
        {
            float[] matrix = Noise(1, bits => (int)bits / 7f, N * 9);
            float[][] columns = new float[N][], pairs = new float[N + 2][];
            loop(0, N, i => columns[i] = Column(matrix, N, i));
            loop(0, N, i => pairs[N - i] = new[] { matrix[i], i });
            return new object[] { columns, pairs };
        }

        public static object WrittenThroughAVariableAfterTheStore(Loop loop)
        {
            List<long[]> rows = Fill(N, k => (long[])null).ToList();
            loop(0, N, i =>
            {
                long[] row = rows[i] = new long[4];
                row[i % 4] = i;
                rows[i][0] += row.Sum();
            });
            return rows.ToArray();
        }

        public static object LengthsFollowTheIndexAndOtherRows(Loop loop)
        {
            int[][] input = OldRows(), triangle = new int[N][], copies = new int[N][], twice = new int[N][];
            loop(0, N, i => (triangle[i] = new int[i + 1])[i] = i);
            loop(3, N - 9, i =>
            {
                copies[i] = (int[])input[i].Clone();
                twice[i] = new int[2 * copies[i].Length];
                Array.Copy(copies[i], 0, twice[i], 1, copies[i].Length);
            });
            return new object[] { triangle, copies, twice };
        }

        public static object ARowIsMadeFromTheOldOne(Loop loop)
        {
            int[][] rows = OldRows(), before = (int[][])rows.Clone();
            loop(0, N, i =>
            {
                int[] old = rows[i];
                rows[i] = new int[old.Length + 1];
                for (int k = 0; k < old.Length; k++) rows[i][k + 1] = old[k]++;
            });
            return new object[] { rows, before };
        }

        public static object OnlySomeRowsAreReplaced(Loop loop)
        {
            int[][] rows = OldRows(), before = (int[][])rows.Clone();
            bool[] wanted = Noise(2, bits => bits % 3 == 0, N);
            loop(5, N - 5, i => { if (wanted[i]) rows[i] = new[] { i, -i }; });
            return new object[] { rows, Fill(N, k => rows[k] == before[k]) };
        }

        public static object LengthsComeFromAnArray(Loop loop)
        {
            byte[] sizes = Noise(3, bits => (byte)(bits % 200), 2 * N);
            var rows = new int[N][];
            loop(0, N, i =>
            {
                rows[i] = new int[sizes[2 * i + 1]];
                for (int k = 0; k < rows[i].Length; k++) rows[i][k] = i * k;
            });
            return rows;
        }

        public static void ALengthThatTheLoopHasChangedIsRefused()
        {
            int[][] rows = OldRows();
            int[] sizes = new int[N], same = sizes;
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, N, i => { same[i] = 2; rows[i] = new int[sizes[i]]; })), "length");
            Check.Equal(OldRows(), rows);
        }

        public static object MissingRowsAreFilledIn(Loop loop)
        {
            int[][] rows = OldRows();
            for (int k = 0; k < N; k += 7) rows[k] = null;
            var before = (int[][])rows.Clone();
            for (int pass = 0; pass < 2; pass++)
                loop(0, N, i =>
                {
                    if (rows[i] == null) rows[i] = new int[i + 1];
                    rows[i][0] += rows[i].Length;
                });
#if NET
            rows[5] = null;
            loop(0, N, i => (rows[i] ??= new int[3])[0]++);
#endif
            return new object[] { rows, Fill(N, k => rows[k] == before[k]) };
        }

        public static object AHugeRowThatNoIterationWantsIsNotMade(Loop loop)
        {
            var rows = new double[N][];
            int[] sizes = Fill(N, k => k % 9 == 0 ? k : int.MaxValue - k);
            loop(0, N, i => { if (sizes[i] < N) rows[i] = new double[sizes[i]]; });
#if NET
            // The host cannot follow this condition, and no array may be that long.
            int huge = int.MaxValue;
            loop(0, N, i => { int n = i; while (n > 9) n /= 3; if (n > 20) rows[i] = new double[huge]; });
            Check.Throws<OutOfMemoryException>(() => Device.For(0, N, i => { if (i == 3) rows[i] = new double[huge]; }));
#endif
            return rows;
        }

        public static object TheLoopWritesTheCondition(Loop loop)
        {
            var rows = new int[N][];
            bool[] wanted = new bool[N], same = wanted;
            loop(0, N, i => { same[i] = i % 2 == 0; if (wanted[i]) rows[i] = new[] { i }; });
            return rows;
        }

        public static object AQueryCapturesTheIndex(Loop loop)
        {
            int[][] input = OldRows(), rows = new int[N][];
            loop(0, N, i =>
            {
                int sum = input[i].Where(x => (x + i) % 3 != 0).Select(x => x / 64 * i).Skip(1).Aggregate(0, (a, b) => a ^ b);
                rows[i] = new[] { sum, i };
                rows[i][1]++;
            });
            return rows;
        }

        public static object EachIterationHasARangeOfRows(Loop loop)
        {
            int width = 6;
            var rows = new short[N][];
            loop(0, 9, part =>
            {
                for (int i = part * 8; i < Math.Min(N, part * 8 + 8); i++)
                {
                    var row = new short[width];
                    row[i % width] = (short)i;
                    rows[i] = row;
                }
            });
            return rows;
        }

        public static object TheLastOfSeveralStoresCounts(Loop loop)
        {
            int[][] one = new int[1][], halves = new int[N][];
            loop(0, N, i => (one[0] = new int[4])[i % 4] = i);
            loop(0, N, i => (halves[i / 2] = new int[4])[i % 4] = i);
            return new object[] { one, halves };
        }

        public static object AfterACycleWithTwoEntries(Loop loop)
        {
            var rows = new int[N][];
            loop(0, N, i =>
            {
                int left = i;
                if (i % 2 == 0) goto second;
                first: left -= 3;
                second: left = left * 2 / 3;
                if (left > 4) goto first;
                rows[i] = new[] { left };
            });
            return rows;
        }

        public static void AnArrayOfAnotherElementTypeIsRefused()
        {
            var rows = (int[][])(object)new uint[N][];
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, N, i => rows[i] = new int[2])), "CG1007", "element type");
        }

        public static void AFaultLeavesTheOldRows()
        {
            foreach (int cause in new[] { 0, 1, 2 })
                Oracle.MustFault(Device.For, () =>
                {
                    int[][] rows = OldRows(), target = cause == 0 ? null : rows;
                    int end = cause == 1 ? N + 1 : N, zero = cause == 2 ? 40 : -1;
                    return new Trial(0, end, i => (target[i] = new int[i + 1])[0] = 9 / (i - zero), (object)rows);
                });
        }

        // Mono itself throws OutOfMemoryException.
        public static void ANegativeLengthOverflows()
        {
            int[][] rows = OldRows();
            Check.Throws<OverflowException>(() => Device.For(0, N, i => rows[i] = new int[40 - i]));
            Check.Equal(OldRows(), rows);
        }

        public static void OnlyTheRowsOfTheRangeAreMade()
        {
            int width = 1 << 18;
            var rows = new double[100000][];
            Device.For(500, 503, i => (rows[i] = new double[width])[i] = i);
            Check.Equal(3, rows.Count(row => row != null));
            Check.Equal(501.0, rows[501][501]);
        }

        public static void ALoopThatIsAwaitedStoresItsRows()
        {
            var rows = new int[N][];
            Device.Gpu.ForAsync(0, N, i => rows[i] = new[] { i }).Wait();
            Check.Equal(Fill(N, i => new[] { i }), rows);
        }

        public static void OtherStoresAreRefused()
        {
            int[][] rows = OldRows(), same = rows;
            int[] sizes = Fill(N, k => k % 5);
            Action<string, Action<int>> refused = (words, body) =>
            {
                Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(1, N, body)), "CG1007", "rows", words);
                Check.Equal(OldRows(), rows);
            };
            refused("length", i => { int n = i; while (n > 9) n /= 3; rows[i] = new int[n]; });
            refused("may not store", i => { var row = new int[2]; if (sizes[i] == 0) rows[i] = row; });
            refused("other than its own", i => rows[i] = new[] { rows[i - 1][0] });
            refused("inner loop", i => { for (int k = 0; k < sizes[i]; k++) rows[i] = new int[2]; });
            refused("more than one place", i => { rows[i] = new int[2]; if (sizes[i] == 0) rows[i] = new int[3]; });
            refused("same", i => { rows[i] = new int[2]; same[i][0]++; });
        }
    }
}
