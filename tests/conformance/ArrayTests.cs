// Arrays of any rank and lower bound, jagged and mixed.
using System;
using System.Collections.Generic;
using static Conformance.Inputs;

namespace Conformance
{
    static class ArrayTests
    {
        static void Bump(ref short value, int by) => value += (short)by;

        public static object SeveralRanks(Loop loop)
        {
            var plane = new float[7, 11];
            var cube = new short[3, 7, 11];
            var deep = new byte[1, 2, 1, 7, 11];
            var empty = new int[3, 0];
            for (int k = 0; k < 77; k++) plane[k / 11, k % 11] = k * 0.5f;
            loop(0, plane.Length, i =>
            {
                int row = i / plane.GetLength(1), column = i % plane.GetLength(1);
                for (int layer = 0; layer < cube.GetLength(0); layer++) Bump(ref cube[layer, row, column], layer + i);
                plane[row, column] += cube[2, row, column] + empty.Length + empty.GetLength(0);
                deep[0, i % 2, 0, row, column] = (byte)(deep.Rank + cube.LongLength + deep.GetLongLength(i % 5));
            });
            return new object[] { plane, cube, deep };
        }

        public static object LowerBounds(Loop loop)
        {
            var grids = new List<int[,]>();
            foreach (int[] lower in new[] { new[] { -3, 10 }, new[] { 0, 0 }, new[] { int.MaxValue - 6, int.MinValue } })
            {
                var grid = (int[,])Array.CreateInstance(typeof(int), new[] { 6, 4 }, lower);
                int[,] weights = { { 0, 5 }, { 7, -1 } };
                loop(lower[0], lower[0] + 6, row =>
                {
                    for (int column = grid.GetLowerBound(1); column <= grid.GetUpperBound(1); column++)
                        foreach (int weight in weights)
                            grid[row, column] = grid[row, column] * 3 + weight + row - column + grid.GetUpperBound(row & 1);
                });
                grids.Add(grid);
            }
            return grids;
        }

        static int[] Longer(int[] a, int[] b) => a == null || b != null && b.Length > a.Length ? b : a;

        public static object MembersComparisonsAndChoices(Loop loop)
        {
            int[] first = Ints(1), second = Ints(2, N + 5), same = first, empty = { }, missing = null, results = new int[N];
            loop(0, N, i =>
            {
                int[] chosen = i % 3 == 0 ? first : i % 3 == 1 ? second : Longer(missing, i % 2 == 0 ? empty : null);
                results[i] = Table.Pack(chosen == same, chosen != second, chosen == null, missing == null, first == same, empty == missing);
                if (chosen == null) return;
                results[i] += chosen.Rank + (int)chosen.LongLength + chosen.GetLength(0) + chosen.GetLowerBound(0) + chosen.GetUpperBound(0);
                if (chosen.Length > 0) chosen[(long)i] += chosen[(uint)i] + (missing ?? second)[(ulong)N];
            });
            return new[] { first, second, results };
        }

        public static object JaggedRows(Loop loop)
        {
            int[] shared = { 1, 2, 3 };
            int[][] inputs = Fill(N, k => k % 7 == 0 ? null : k % 5 == 0 ? shared : Ints((uint)k, k % 9));
            long[][] outputs = Fill(N, k => k % 11 == 0 ? null : Fill(k % 6, column => (long)column));
            var before = (long[][])outputs.Clone();
            loop(0, inputs.Length, i =>
            {
                long[] row = outputs[i];
                if (row == null || inputs[i] == null) return;
                for (int k = 0; k < row.Length; k += 2)
                    foreach (int value in inputs[i]) row[k] = row[k] * 3 + value + (inputs[i] == shared ? 1 : 0) + (inputs[i] == inputs[5] ? 2 : 0);
            });
            return new object[] { inputs, outputs, before };
        }

        struct Cell { public byte Age; public double Mass; }

        public static object DeepAndMixed(Loop loop)
        {
            Cell[][][] deep = Fill(40, k => k == 3 ? null : Fill(k % 4, j => j == 1 ? null : Fill(j + k % 3, c => new Cell { Mass = c + k })));
            float[][,] planes = Fill(40, k => new float[1 + k % 3, 1 + k % 5]);
            var grid = new short[8, 5][];
            for (int k = 0; k < 40; k += 3) grid[k / 5, k % 5] = new short[1 + k % 4];
            loop(0, 40, i =>
            {
                if (deep[i] != null)
                    foreach (Cell[] cells in deep[i])
                        for (int k = 0; cells != null && k < cells.Length; k++) planes[i][i % 3, i % 5] += (float)cells[k].Mass * ++cells[k].Age;
                short[] row = grid[i / 5, i % 5];
                if (row != null) row[row.Length - 1] = (short)planes[i].GetLength(1);
            });
            return new object[] { deep, planes, grid };
        }

        public static object RowsThatChangeBetweenCalls(Loop loop)
        {
            var history = new List<int[]>();
            var rows = new int[6][];
            for (int round = 0; round < 8; round++)
            {
                loop(0, rows.Length, i =>
                {
                    for (int k = 0; rows[i] != null && k < rows[i].Length; k++) rows[i][k] += i + k;
                });
                history.Add(rows[round * 5 % 6] = new int[round * 3]);
            }
            return history;
        }

        // The runtime lets an int[] be seen as a uint[], and an enum array as its underlying type.
        public static object ArraysSeenAsAnotherType(Loop loop)
        {
            int[] signed = Ints(3);
            DayOfWeek[] days = Fill(N, k => (DayOfWeek)(k % 7));
            var unsigned = (uint[])(object)signed;
            var numbers = (int[])(object)days;
            loop(0, N, i =>
            {
                unsigned[i] >>= numbers[i];
                numbers[i] = signed[i] & 3;
            });
            return new object[] { signed, days };
        }

        public static object UnwrittenElementsSurvive(Loop loop)
        {
            int[] conditional = Ints(4), strided = Ints(5, N * 2), offset = Ints(6, N + 40), early = Ints(7);
            Cell[] cells = Noise(8, v => new Cell { Age = (byte)v, Mass = v });
            loop(10, N - 10, i =>
            {
                if (i % 3 == 0) conditional[i] = 1;
                strided[i * 2] = 2;
                offset[i + 20] = 3;
                cells[i].Mass = 4;
                if (i % 5 == 0) return;
                early[i] = 5;
            });
            return new object[] { conditional, strided, offset, early, cells };
        }

        public static void EveryLengthAndALargeOne()
        {
            foreach (int length in Fill(70, k => k == 0 ? 3000017 : k))
            {
                int[] values = Fill(length + 2, k => k);
                Device.For(1, length + 1, i => values[i] = ~values[i]);
                for (int k = 0; k < values.Length; k++)
                    if (values[k] != (k == 0 || k > length ? k : ~k)) throw new CheckException($"element {k} of {length} is {values[k]}");
            }
        }
    }
}
