// Arrays of constant size and stackalloc: each iteration's own, and zeroed each time they are made.
using System;
using static Conformance.Inputs;

namespace Conformance
{
    static class PrivateMemoryTests
    {
        struct Bin { public byte Count; public double Total; }

        static void Sort(int[] values)
        {
            for (int k = 1; k < values.Length; k++)
                for (int j = k; j > 0 && values[j] < values[j - 1]; j--)
                {
                    int held = values[j];
                    values[j] = values[j - 1];
                    values[j - 1] = held;
                }
        }

        public static object ArraysInBranchesAndLoops(Loop loop)
        {
            uint[] input = Noise(1);
            var results = new double[N];
            loop(0, N, i =>
            {
                for (int round = 0; round <= i % 4; round++)
                {
                    uint bits = input[i] >> round;
                    if (bits % 3 == 0)
                    {
                        var bins = new Bin[3];
                        for (int k = 0; k < 5; k++) bins[(bits >> k) % 3].Total += ++bins[k % 3].Count;
                        foreach (Bin bin in bins) results[i] = results[i] * 7 + bin.Total;
                    }
                    else if (bits % 3 == 1)
                    {
                        var seen = new bool[200];
                        for (uint k = bits % 200; !seen[k]; k = (k * 7 + 3) % 200, results[i]++) seen[k] = true;
                    }
                }
            });
            return results;
        }

        static int Sum(params int[] values)
        {
            int sum = 0;
            foreach (int value in values) sum = sum * 3 + value;
            return sum;
        }

        public static object InitialisersAndHelpers(Loop loop)
        {
            int[] input = Ints(2), shared = { 4, 5 }, results = new int[N];
            loop(0, N, i =>
            {
                int[] primes = { 2, 3, 5, 7, 11, 13, 17, 19 };
                int[] window = { input[i], input[(i + 1) % N], input[(i + 2) % N], 0, i };
                primes[i % 8] += i;
                Sort(window);
                results[i] = window[2] + Sum(primes) + Sum(i, 2, window[i % 5]) + Sum(i % 2 == 0 ? window : shared);
            });
            return results;
        }

        // The array of one iteration is still in use when the next iteration makes its own.
        public static object AnArrayKeptAcrossIterations(Loop loop)
        {
            var results = new int[N];
            loop(0, N, i =>
            {
                int[] previous = { i, 1 };
                for (int round = 0; round < i % 5; round++)
                {
                    var next = new int[2];
                    next[0] = previous[1];
                    next[1] = previous[0] + previous[1];
                    previous = next;
                }
                results[i] = previous[1];
            });
            return results;
        }

        static unsafe int DigitsReversed(uint value)
        {
            byte* digits = stackalloc byte[10];
            byte* end = digits;
            for (; value != 0; value /= 10) *end++ = (byte)(value % 10);
            int result = (int)(end - digits);
            for (byte* digit = digits; digit < end; digit++) result = result * 10 + *digit;
            return result;
        }

        static int Spread(Span<int> slots, uint bits)
        {
            for (int k = 0; k < 6; k++) slots[(int)(bits >> k * 3) & 7] += k;
            return slots[(int)(bits % 8)] * 100 + slots.Slice(2)[3] + slots.Length;
        }

        static unsafe int SpreadOnStack(uint bits)
        {
            int* memory = stackalloc int[8];
            var slots = new Span<int>(memory, 8);
            return Spread(slots, bits);
        }

        public static object Stackalloc(Loop loop)
        {
            uint[] input = Noise(3);
            int[] results = new int[N], shared = new int[N * 8];
            loop(0, N, i =>
            {
                for (int round = 0; round < 3; round++) results[i] += SpreadOnStack(input[i] >> round);
                results[i] ^= DigitsReversed(input[i] >> i % 32) + Spread(shared.AsSpan(i * 8, 8), input[i]);
            });
            return new[] { results, shared };
        }
    }
}
