// Floating-point values outside the range of an integer type, for which Mono is no oracle.
using System;

namespace Conformance
{
    static class SaturationTests
    {
        // After inlining, the compiler evaluates these itself.
        public static void Constants()
        {
            var results = new long[Targets * 4];
            Device.For(0, Targets, i =>
            {
                results[i * 4] = DoubleTests.Convert(i, double.NaN);
                results[i * 4 + 1] = DoubleTests.Convert(i, -3e9);
                results[i * 4 + 2] = SingleTests.Convert(i, 1e19f);
                results[i * 4 + 3] = SingleTests.Convert(i, -200.7f);
            });
            double[] values = { double.NaN, -3e9, 1e19f, -200.7f };
            Check.Equal(Inputs.Fill(results.Length, k => Saturate(k / 4, values[k % 4])), results);
        }
#if NET && !NET8_0

        public static void TheSaturatingOracleIsWhatDotNetDoes()
        {
            foreach (double value in Edges.Conversions)
                for (int operation = 0; operation < Targets; operation++)
                    Check.Equal(DoubleTests.Convert(operation, value), Saturate(operation, value));
        }
#endif

        // The first operations of each floating-point table convert, unchecked, to the integer types.
        internal const int Targets = 8;

        // The rule of .NET 9 and later, which devices follow on Mono too: clamp to 32 or 64 bits, then cut.
        internal static long Saturate(int operation, double value)
        {
            if (double.IsNaN(value)) return 0;
            if (operation == 7) return value < 0 ? 0 : value >= 18446744073709551616d ? -1 : (long)(ulong)value;
            if (operation == 6) return value >= 9223372036854775808d ? long.MaxValue : (long)Math.Max(value, long.MinValue);
            if (operation == 5) return (long)Math.Clamp(value, 0, uint.MaxValue);
            return Int32Tests.Convert(operation, (int)Math.Clamp(value, int.MinValue, int.MaxValue));
        }
    }
}
