// Loops that make arrays, lists and objects in each iteration.
using System;
using System.Collections.Generic;
using static Bench.Workload;

namespace Bench
{
    static class ScratchRows
    {
        public static void Arrays(Table table)
        {
            foreach (int length in new[] { 9, 300, 100000 })
            {
                int count = 4000000 / length;
                int[] input = Ints(count + length, 1, 1000), sums = new int[count];
                table.Add($"new int[n], n = {length}", Output.Of(sums), row => row.For(count, i =>
                {
                    var totals = new int[length];
                    for (int k = 1; k < length; k++) totals[k] = totals[k - 1] + input[i + k];
                    sums[i] = totals[i % length];
                }));
            }
        }

        public static void Medians(Table table)
        {
            foreach (int width in new[] { 9, 101 })
            {
                int count = 1000000 / width;
                int[] input = Ints(count + width, 2, 1000), medians = new int[count];
                table.Add($"median of {width} by Array.Sort", Output.Of(medians), row => row.For(count, i =>
                {
                    var window = new int[width];
                    Array.Copy(input, i, window, 0, width);
                    Array.Sort(window);
                    medians[i] = window[width / 2];
                }));
            }
        }

        public static void Lists(Table table)
        {
            int[] input = Ints(50064, 3, 1000), results = new int[50000];
            table.Add("local List<int>", Output.Of(results), row => row.For(results.Length, i =>
            {
                var chosen = new List<int>();
                for (int k = 0; k < 64; k++)
                    if (input[i + k] % 3 == 0) chosen.Add(input[i + k]);
                int sum = 0;
                foreach (int value in chosen) sum += value;
                results[i] = sum;
            }));
        }

        sealed class Pair
        {
            public readonly int X, Y;
            public Pair(int x, int y) { X = x; Y = y; }
            public Pair Plus(Pair other) => new Pair(X + other.Y, Y ^ other.X);
        }

        public static void Objects(Table table)
        {
            int[] input = Ints(100032, 4, 1000), results = new int[100000];
            table.Add("local objects in a sum", Output.Of(results), row => row.For(results.Length, i =>
            {
                var sum = new Pair(0, i);
                for (int k = 0; k < 32; k++) sum = sum.Plus(new Pair(input[i + k], k));
                results[i] = sum.X + sum.Y;
            }));
        }
    }
}
