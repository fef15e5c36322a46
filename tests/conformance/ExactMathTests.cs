// The Math and MathF methods whose results and exceptions equal the host's exactly.
using System;
using System.Linq;

namespace Conformance
{
    static class ExactMathTests
    {
        public static void Single() => Table.Binary(Edges.Single, (operation, a, b) =>
        {
            switch (operation)
            {
                case 0: return MathF.Abs(a);
                case 1: return MathF.Sqrt(a);
                case 2: return MathF.Floor(a);
                case 3: return MathF.Ceiling(a);
                case 4: return MathF.Truncate(a);
                case 5: return HostMisrounds(a) ? 0 : MathF.Round(a);
                case 6: return MathF.Sign(a);
                case 7: return MathF.Min(a, b);
                case 8: return MathF.Max(a, b);
                case 9: return MathF.IEEERemainder(a, b);
#if NET
                case 10: return MathF.CopySign(a, float.IsNaN(b) ? 1 : b);
                case 11: return MathF.MinMagnitude(a, b);
                case 12: return MathF.MaxMagnitude(a, b);
                case 13: return MathF.BitIncrement(a);
                case 14: return MathF.BitDecrement(a);
                case 15: return MathF.ILogB(a);
                case 16: return MathF.ScaleB(a, Saturated(b));
                case 17: return MathF.ScaleB(a, Saturated(b * 50));
                case 18: return MathF.FusedMultiplyAdd(a, b, -(a * b));
                case 19: return MathF.FusedMultiplyAdd(a, b, a);
#endif
                default: return Table.End<double>();
            }
        });

        public static void Double() => Table.Binary(Edges.Double, (operation, a, b) =>
        {
            switch (operation)
            {
                case 0: return Math.Abs(a);
                case 1: return Math.Sqrt(a);
                case 2: return Math.Floor(a);
                case 3: return Math.Ceiling(a);
                case 4: return Math.Truncate(a);
                case 5: return HostMisrounds(a) ? 0 : Math.Round(a);
                case 6: return Math.Sign(a);
                case 7: return Math.Min(a, b);
                case 8: return Math.Max(a, b);
                case 9: return Math.IEEERemainder(a, b);
#if NET
                case 10: return Math.CopySign(a, double.IsNaN(b) ? 1 : b);
                case 11: return Math.MinMagnitude(a, b);
                case 12: return Math.MaxMagnitude(a, b);
                case 13: return Math.BitIncrement(a);
                case 14: return Math.BitDecrement(a);
                case 15: return Math.ILogB(a);
                case 16: return Math.ScaleB(a, Saturated(b));
                case 17: return Math.ScaleB(a, Saturated(b * 420));
                case 18: return Math.FusedMultiplyAdd(a, b, -(a * b));
                case 19: return Math.FusedMultiplyAdd(a, b, a);
#endif
                default: return Table.End<double>();
            }
        });

        // .NET 8 does not saturate a cast.
        static int Saturated(double value) => double.IsNaN(value) ? 0 : (int)Math.Max(Math.Min(value, int.MaxValue), int.MinValue);

#if NET
        static bool HostMisrounds(double value) => false;
#else
        // Mono rounds the number just below a half up to 1. The next test gives the right answer.
        static bool HostMisrounds(double value) => value > 0.4999999 && value < 0.5;
#endif

        public static void JustBelowAHalfRoundsToZero()
        {
            double[] values = { 0.49999999999999994, 0.49999997f }, results = { 1, 1, 1, 1 };
            Device.For(0, 2, i =>
            {
                results[i] = Math.Round(values[i]) + Math.Round(values[i], 0);
                results[i + 2] = MathF.Round((float)values[1]);
            });
            Check.Equal(new double[4], results);
        }

        static readonly double[] RoundingValues = Edges.Mirror(
            0, 0.3, 0.5, 1.5, 2.5, 0.49999999999999994, 2.675, 1.005, 0.125, 1234.56789012345, 4503599627370497, 1e16, 1e300, double.PositiveInfinity);

        // The number gives the digits, from -1 to 16, and the mode, from 0 to one past the last.
        public static void RoundWithDigitsAndModes()
        {
            int modes = Enum.GetValues(typeof(MidpointRounding)).Length + 1;
            Table.Unary(RoundingValues, (number, value) =>
            {
                int digits = number / 8 % 18 - 1;
                var mode = (MidpointRounding)(number / 8 / 18);
                if ((int)mode >= modes) return Table.End<double>();
                if (HostMisrounds(value)) return 0;
                switch (number % 8)
                {
                    case 0: return Math.Round(value, digits, mode);
                    case 1: return MathF.Round((float)value, digits, mode);
                    case 2: return digits == 0 ? Math.Round(value, mode) : 0;
                    case 3: return digits == 0 ? MathF.Round((float)value, mode) : 0;
                    case 4: return mode == 0 ? Math.Round(value, digits) : 0;
                    case 5: return mode == 0 ? MathF.Round((float)value, digits) : 0;
                    case 6: return digits == 0 && mode == 0 ? Math.Round(value, MidpointRounding.AwayFromZero) : 0;
                    default: return digits == 0 && mode == 0 ? Math.Round(value, 2) : 0;
                }
            });
        }

        public static void BadDigitsNameTheirParameter()
        {
            double[] values = { 1.5 };
            int digits = 16;
            Check.Throws<ArgumentOutOfRangeException>(() => Device.For(0, 1, i => values[i] = Math.Round(values[i], digits)), "digits");
        }

        public static void ClampFloats() => Table.Ternary(Edges.Mirror(0, 1.5, double.PositiveInfinity), (operation, value, low, high) =>
            operation == 0 ? Math.Clamp(value, low, high) : operation == 1 ? Math.Clamp((float)value, (float)low, (float)high)
            : operation == 2 ? Math.Min((float)value, Math.Max((float)low, Math.Abs((float)high))) : Table.End<double>());

        public static void ClampIntegers() => Table.Ternary(new[] { 0, -1, 100, 0x80008080, long.MinValue + 7 }, (operation, value, low, high) =>
        {
            switch (operation)
            {
                case 0: return Math.Clamp((sbyte)value, (sbyte)low, (sbyte)high);
                case 1: return Math.Clamp((byte)value, (byte)low, (byte)high);
                case 2: return Math.Clamp((short)value, (short)low, (short)high);
                case 3: return Math.Clamp((ushort)value, (ushort)low, (ushort)high);
                case 4: return Math.Clamp((int)value, (int)low, (int)high);
                case 5: return Math.Clamp((uint)value, (uint)low, (uint)high);
                case 6: return Math.Clamp(value, low, high);
                case 7: return (long)Math.Clamp((ulong)value, (ulong)low, (ulong)high);
                default: return Table.End<long>();
            }
        });

        public static void Integers() => Table.Binary(Edges.Int64.Concat(new long[] { short.MinValue }).ToArray(), (operation, a, b) =>
        {
            int rest;
            long wideRest;
            switch (operation)
            {
                case 0: return Math.Min((sbyte)a, (sbyte)b) * 3L + Math.Max((sbyte)a, (sbyte)b);
                case 1: return Math.Min((byte)a, (byte)b) * 3L + Math.Max((byte)a, (byte)b);
                case 2: return Math.Min((short)a, (short)b) * 3L + Math.Max((short)a, (short)b);
                case 3: return Math.Min((ushort)a, (ushort)b) * 3L + Math.Max((ushort)a, (ushort)b);
                case 4: return Math.Min((int)a, (int)b) * 3L + Math.Max((int)a, (int)b);
                case 5: return Math.Min((uint)a, (uint)b) * 3L + Math.Max((uint)a, (uint)b);
                case 6: return Math.Min(a, b) * 3 + Math.Max(a, b);
                case 7: return (long)(Math.Min((ulong)a, (ulong)b) * 3 + Math.Max((ulong)a, (ulong)b));
                case 8: return Math.Abs((sbyte)a);
                case 9: return Math.Abs((short)a);
                case 10: return Math.Abs((int)a);
                case 11: return Math.Abs(a);
                case 12: return Math.Sign((sbyte)a) + 3 * Math.Sign((short)a) + 9 * Math.Sign((int)a) + 27 * Math.Sign(a);
                case 13: return Math.BigMul((int)a, (int)b);
                case 14: return Math.DivRem((int)a, (int)b, out rest) * 1000003L + rest;
                case 15: return Math.DivRem(a, b, out wideRest) * 1000003 + wideRest;
#if NET
                case 16: return Math.BigMul(a, b, out wideRest) * 1000003 + wideRest;
                case 17: return (long)(Math.BigMul((ulong)a, (ulong)b, out ulong low) * 1000003 + low);
                case 18: return Join(Math.DivRem((sbyte)a, (sbyte)b));
                case 19: return Join(Math.DivRem((byte)a, (byte)b));
                case 20: return Join(Math.DivRem((short)a, (short)b));
                case 21: return Join(Math.DivRem((ushort)a, (ushort)b));
                case 22: return Join(Math.DivRem((int)a, (int)b));
                case 23: return Join(Math.DivRem((uint)a, (uint)b));
                case 24: return Join(Math.DivRem(a, b));
                case 25: return Join(((long, long))Math.DivRem((ulong)a, (ulong)b));
#endif
                default: return Table.End<long>();
            }
        });
#if NET

        static long Join((long Quotient, long Remainder) pair) => pair.Quotient * 1000003 + pair.Remainder;
#endif
    }
}
