// Parallel's loops inside a kernel.
using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using static Conformance.Inputs;

namespace Conformance
{
    static class NestedLoopTests
    {
        const int Size = 19;

        static float[] Scaled(float[] row, float scale)
        {
            var scaled = new float[row.Length];
            Parallel.For(0, row.Length, k => scaled[k] = row[k] * scale);
            return scaled;
        }

        public static object InAHelper(Loop loop)
        {
            float[][] rows = Fill(Size, k => Floats((uint)k, 1 + k));
            var results = new float[Size];
            loop(0, Size, i => results[i] = Scaled(rows[i], i)[i / 2]);
            return results;
        }

        public static object ThreeDeepWithLongAndEmptyRanges(Loop loop)
        {
            var cube = new long[Size, Size, Size];
            var completed = new bool[Size];
            loop(0, Size, i => completed[i] = Parallel.For(3, i, j => Parallel.For(0L, j, k => cube[i, j, k] = i * j - k)).IsCompleted);
            return (cube, completed);
        }

        public static object ForEachOverArraysAndLists(Loop loop)
        {
            int[] array = Ints(1, Size);
            var list = new List<int>(Ints(2, Size));
            var totals = new int[Size];
            loop(0, Size, i =>
            {
                Parallel.ForEach(array, value => Interlocked.Add(ref totals[i], value * i));
                Parallel.ForEach(list, value => Interlocked.Add(ref totals[i], value));
            });
            return totals;
        }

        public static object WithOptions(Loop loop)
        {
            var options = new ParallelOptions { MaxDegreeOfParallelism = 1 };
            int[] array = Ints(1, Size), hashes = new int[Size];
            loop(0, Size, i =>
            {
                Parallel.For(0, i, options, j => hashes[i] = hashes[i] * 31 + j);
                Parallel.For(0L, i, options, j => hashes[i] = hashes[i] * 37 + (int)j);
                Parallel.ForEach(array, options, value => hashes[i] = hashes[i] * 41 + value);
            });
            return hashes;
        }

        public static void ANullBody() => Oracle.MustFault(Device.For, () =>
        {
            var results = new int[Size];
            return new Trial(0, Size, i => results[i] = Parallel.For(0, i, (Action<int>)null).IsCompleted ? 1 : 2, results);
        });

        static string Nesting(Exception error) => error == null ? "" : error.GetType().Name + " " + Nesting(error.InnerException);

        public static void EachLoopWrapsAFault()
        {
            var grid = new int[Size, Size];
            Action<int>[] bodies =
            {
                i => Parallel.For(0, Size, j => grid[i, j + 1] = 1),
                i => Parallel.For(0, Size, j => Parallel.For(0, 1, k => { if (j == 3) throw new FormatException("three"); grid[i, j] = 1; })),
                i => { Parallel.For(0, Size, j => grid[i, j] = 1); grid[i + 1, Size] = 1; },
            };
            foreach (Action<int> body in bodies)
            {
                string expected = Nesting(Check.Thrown(() => body(0)));
                Array.Clear(grid, 0, grid.Length);
                Check.Equal(expected, Nesting(Check.Thrown(() => Device.For(0, Size, body))));
                Check.Equal(new int[Size, Size], grid);
            }
        }

        public static void OneThatMayStopIsRefused()
        {
            var results = new int[Size];
            var error = Check.Throws<NotSupportedException>(() => Device.For(0, Size, i => Parallel.For(0, i, (j, state) => results[i]++)));
            Check.Mentions(error, "Parallel.For", "inner loop");
            var options = new ParallelOptions { CancellationToken = new CancellationTokenSource().Token };
            error = Check.Throws<NotSupportedException>(() => Device.For(0, Size, i => Parallel.For(0, i, options, j => results[i]++)));
            Check.Mentions(error, "cancelled");
            Check.Equal(new int[Size], results);
        }
    }
}
