// Floating-point code that a compiler or a device might be tempted to simplify.
using System;
using static Conformance.Inputs;

namespace Conformance
{
    static class FloatOperatorTests
    {
        // Algebra that holds for real numbers, but not for zeros, infinities or NaN.
        public static void WithOneConstantOperand() => Table.Unary(Edges.Double, (operation, wide) =>
        {
            float narrow = (float)wide, zero = 0;
            switch (operation)
            {
                case 0: return wide + zero;
                case 1: return zero - wide;
                case 2: return wide * zero;
                case 3: return wide - wide;
                case 4: return wide / wide;
                case 5: return wide / 3;
                case 6: return wide * 2 / 2;
                case 7: return wide % 1;
                case 8: return narrow + zero;
                case 9: return zero - narrow;
                case 10: return narrow * zero;
                case 11: return narrow / 3;
                case 12: return narrow / 4;
                case 13: return narrow + 0.1f + 0.2f;
                case 14: return narrow % 2;
                case 15: return narrow * 0.1;
                case 16: return Table.Pack(wide < double.NaN, !(wide >= double.NaN), wide <= double.PositiveInfinity, narrow >= float.NegativeInfinity, narrow == wide, narrow > 0.1);
                default: return Table.End<double>();
            }
        });

        static void Everything(double a, double b, double[] results, int at)
        {
            float x = (float)a, y = (float)b;
            results[at] = a * b + a / b;
            results[at + 1] = x * y - x / y;
            results[at + 2] = a % b;
            results[at + 3] = -x + -y;
            results[at + 4] = Table.Pack(a < b, !(a >= b), a == b, x != y, x <= y, !(x > y));
        }

        // After inlining, the compiler evaluates all of this itself.
        public static object WithConstantsOnly(Loop loop)
        {
            var results = new double[30];
            loop(0, 1, i =>
            {
                Everything(0.1, 3, results, 0);
                Everything(0, 0, results, 5);
                Everything(-7.5, double.PositiveInfinity, results, 10);
                Everything(double.NaN, 1, results, 15);
                Everything(1e-40, 1e-3, results, 20);
                Everything(16777217, -1e39, results, 25);
            });
            return results;
        }

        // GPUs divide and take roots approximately unless asked otherwise.
        public static object RoundCorrectlyOnRandomBits(Loop loop)
        {
            const int Count = 4001;
            float[] narrow = Noise(1, bits => BitConverter.Int32BitsToSingle((int)bits), Count + 1);
            double[] wide = Fill(Count + 1, k => BitConverter.Int64BitsToDouble((long)Hash(k, 2) << 32 | Hash(k, 3)));
            var results = new double[Count * 6];
            loop(0, Count, i =>
            {
                results[i * 6] = narrow[i] / narrow[i + 1];
                results[i * 6 + 1] = narrow[i] % narrow[i + 1];
                results[i * 6 + 2] = MathF.Sqrt(narrow[i]);
                results[i * 6 + 3] = wide[i] / wide[i + 1];
                results[i * 6 + 4] = wide[i] % wide[i + 1];
                results[i * 6 + 5] = Math.Sqrt(wide[i]);
            });
            return results;
        }

        public static object SumsKeepTheirOrder(Loop loop)
        {
            float[] values = Floats(4), sums = new float[N];
            loop(0, N, i =>
            {
                float sum = 0;
                for (int k = 0; k < values.Length; k++) sum += values[k] * values[i];
                sums[i] = sum;
            });
            return sums;
        }

        public static object NanEndsAndSkipsLoops(Loop loop)
        {
            double[] limits = Edges.Double;
            var counts = new int[limits.Length];
            loop(0, limits.Length, i =>
            {
                double limit = limits[i];
                int count = 0;
                for (double x = 0; x < limit && count < 5; x++) count++;
                for (float x = 0; !(x >= limit) && count < 50; x++) count += 7;
                do count += 100; while (limit != 1 && !(limit < 0) && count < 400);
                counts[i] = count;
            });
            return counts;
        }
    }
}
