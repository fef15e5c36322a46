// Static fields and tables, in the body and in helpers, read afresh on every call.
using System;
using System.Collections.Generic;
using static Conformance.Inputs;

namespace Conformance
{
    static class StaticTests
    {
        static int mutable;
        static volatile int changing;
        static int[] output;

        static class PerType<T>
        {
            public static int Value;
        }

        static int Scaled(int value) => value * mutable + PerType<float>.Value;

        static void Body(int i) => output[i] = Scaled(i) + changing + PerType<int>.Value;

        public static object MutableFieldsAndAStaticBody(Loop loop)
        {
            var outputs = new List<int[]>();
            for (int round = 1; round <= 3; round++)
            {
                mutable = round;
                changing = round * 100;
                PerType<int>.Value = round * 10000;
                PerType<float>.Value = -round;
                outputs.Add(output = new int[N]);
                loop(0, N, Body);
            }
            return outputs;
        }

        struct Step { public sbyte X, Y; public float Cost; }

        static readonly uint[] Remainders = Fill(256, k => Hash(k, 1));
        static readonly Step[] Steps = { new Step { X = -1, Cost = 1 }, new Step { X = 1, Y = -1, Cost = 1.5f } };
        static readonly short[,] Kernel = { { 1, -2, 1 }, { -3, 4, 5 } };
        static readonly byte[][] Rows = { new byte[] { 200 }, new byte[] { 1, 2, 255 } };
        static readonly List<double> Weights = new List<double> { 0.25, 0.75 };
        static readonly Step Home = new Step { Y = -9, Cost = 0.5f };

        static uint Checksum(uint word)
        {
            uint sum = ~0u;
            for (int k = 0; k < 4; k++) sum = Remainders[(byte)(sum ^ word >> k * 8)] ^ sum >> 8;
            return sum;
        }

        static double Walk(int i)
        {
            double total = Home.Y + Kernel[i % 2, i % 3] * Weights[i % Weights.Count];
            foreach (Step step in Steps) total = total * step.Cost + step.X - step.Y;
            return total + Rows[i % 2][i % Rows[i % 2].Length];
        }

        // The field is readonly, but its elements are not.
        public static object TablesInHelpers(Loop loop)
        {
            uint[] input = Noise(2);
            var results = new double[N];
            for (uint round = 0; round < 2; round++)
            {
                for (int k = 0; k < 256; k += 2) Remainders[k] = Hash(k, round);
                loop(0, N, i => results[i] += Checksum(input[i]) + Walk(i));
            }
            return results;
        }

        static class Untouched
        {
            public static readonly int[] Squares;
            public static readonly long Seed;

            static Untouched()
            {
                Squares = Fill(8, k => k * k);
                Seed = 1L << 40;
            }
        }

        // No host code has used the class yet.
        public static void AStaticConstructorRunsFirst()
        {
            var results = new long[8];
            Device.For(0, 8, i => results[i] = Untouched.Squares[i] + Untouched.Seed);
            Check.Equal(Fill(8, k => k * k + (1L << 40)), results);
        }
#if NET

        static ReadOnlySpan<byte> Nibbles => new byte[] { 0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 200 };
        static ReadOnlySpan<double> Coefficients => [1.5, -0.25, 3.125];

        public static object ConstantSpans(Loop loop)
        {
            var results = new double[N];
            loop(0, N, i =>
            {
                double sum = Nibbles[i & 15] + "utf-8"u8[i % 5];
                foreach (double coefficient in Coefficients) sum = sum * i + coefficient;
                results[i] = sum + Coefficients[1..][i % 2];
            });
            return results;
        }
#endif
    }
}
