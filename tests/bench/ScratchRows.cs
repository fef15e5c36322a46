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

        public static void Tables(Table table)
        {
            foreach (int size in new[] { 4, 60 })
            {
                int count = 2000000 / (size * size);
                int[] input = Ints(count + size, 5, 4), results = new int[count];
                table.Add($"edit distance in an int[{size}, {size}]", Output.Of(results), row => row.For(count, i =>
                {
                    var cost = new int[size, size];
                    for (int y = 1; y < size; y++)
                        for (int x = 1; x < size; x++)
                            cost[y, x] = Math.Min(cost[y - 1, x - 1] + (input[i + x] == input[y] ? 0 : 1), Math.Min(cost[y - 1, x], cost[y, x - 1]) + 1);
                    results[i] = cost[size - 1, size - 1];
                }));
                table.Add($"paths in an int[{size}][]", Output.Of(results), row => row.For(count, i =>
                {
                    var paths = new int[size][];
                    for (int y = 0; y < size; y++)
                    {
                        paths[y] = new int[size];
                        for (int x = 0; x < size; x++) paths[y][x] = input[i + x] + (y > 0 ? paths[y - 1][size - 1 - x] : 0);
                    }
                    results[i] = paths[size - 1][i % size];
                }));
            }
        }

        public static void Copies(Table table)
        {
            foreach (int length in new[] { 8, 2000 })
            {
                int count = 4000000 / length;
                int[] model = Ints(length, 6, 1000), results = new int[count];
                table.Add($"Clone of {length}", Output.Of(results), row => row.For(count, i =>
                {
                    var copy = (int[])model.Clone();
                    copy[i % length] += i;
                    results[i] = copy[i * 7 % length];
                }));
                table.Add($"ArrayPool, {length}", Output.Of(results), row => row.For(count, i =>
                {
                    int[] rented = System.Buffers.ArrayPool<int>.Shared.Rent(length);
                    for (int k = 0; k < length; k++) rented[k] = model[k] ^ i;
                    results[i] = rented[i * 7 % length];
                    System.Buffers.ArrayPool<int>.Shared.Return(rented);
                }));
            }
        }

        public static void NewRows(Table table)
        {
            foreach (int length in new[] { 8, 1000 })
            {
                double[][] input = Jagged(1000000 / length, length, 8), copies = Jagged(input.Length, length, 9);
                table.Add($"new rows of {length}", Output.OfRows(copies), row => row.For(input.Length, i =>
                {
                    copies[i] = new double[length];
                    for (int k = 0; k < length; k++) copies[i][k] = input[i][k];
                }));
            }
        }

        public static void FewIterations(Table table)
        {
            foreach (int length in new[] { 16, 100000 })
            {
                int[] input = Ints(length + 8, 7, 1000), results = new int[8];
                table.Add($"8 iterations, each sorting {length}", Output.Of(results), row => row.For(results.Length, i =>
                {
                    var sorted = new double[length];
                    for (int k = 0; k < length; k++) sorted[k] = input[i + k] * 0.5;
                    Array.Sort(sorted);
                    results[i] = (int)sorted[length / 3];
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
