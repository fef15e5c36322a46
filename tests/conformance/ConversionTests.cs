// Every numeric conversion, plain and checked, over edge values.
using System;
using System.Linq;

namespace Conformance
{
    static class ConversionTests
    {
        public static void Int32() => Table.Unary(Edges.Int32, FromInt32);
        public static void UInt32() => Table.Unary(Edges.UInt32, FromUInt32);
        public static void Int64() => Table.Unary(Edges.Int64, FromInt64);
        public static void UInt64() => Table.Unary(Edges.UInt64, FromUInt64);

        public static void Single() => Table.Unary(
            Edges.Conversions.Select(value => (float)value).ToArray(), FromSingle,
            (operation, value) => operation < Targets ? Saturate(operation, value) : FromSingle(operation, value));

        public static void Double() => Table.Unary(
            Edges.Conversions, FromDouble,
            (operation, value) => operation < Targets ? Saturate(operation, value) : FromDouble(operation, value));

        // After inlining, the compiler evaluates these itself.
        public static void Constants()
        {
            var results = new long[Targets * 4];
            Device.For(0, Targets, i =>
            {
                results[i * 4] = FromDouble(i, double.NaN);
                results[i * 4 + 1] = FromDouble(i, -3e9);
                results[i * 4 + 2] = FromSingle(i, 1e19f);
                results[i * 4 + 3] = FromSingle(i, -200.7f);
            });
            double[] values = { double.NaN, -3e9, 1e19f, -200.7f };
            Check.Equal(Inputs.Fill(results.Length, k => Saturate(k / 4, values[k % 4])), results);
        }
#if NET

        public static void TheSaturatingOracleIsWhatDotNetDoes()
        {
            foreach (double value in Edges.Conversions)
                for (int operation = 0; operation < Targets; operation++)
                    Check.Equal(FromDouble(operation, value), Saturate(operation, value));
        }
#endif

        // The first operations of each floating-point table convert, unchecked, to the integer types.
        const int Targets = 8;

        // The rule of .NET 9 and later, which devices follow on Mono too: clamp to 32 or 64 bits, then cut.
        static long Saturate(int operation, double value)
        {
            if (double.IsNaN(value)) return 0;
            if (operation == 7) return value < 0 ? 0 : value >= 18446744073709551616d ? -1 : (long)(ulong)value;
            if (operation == 6) return value >= 9223372036854775808d ? long.MaxValue : (long)Math.Max(value, long.MinValue);
            if (operation == 5) return (long)Math.Clamp(value, 0, uint.MaxValue);
            int clamped = (int)Math.Clamp(value, int.MinValue, int.MaxValue);
            return operation == 4 ? clamped : FromInt32(operation, clamped);
        }

        static long Bits(double value) => double.IsNaN(value) ? -1 : BitConverter.DoubleToInt64Bits(value);

        static long FromInt32(int operation, int value)
        {
            switch (operation)
            {
                case 0: return (sbyte)value;
                case 1: return (byte)value;
                case 2: return (short)value;
                case 3: return (ushort)value;
                case 4: return (uint)value;
                case 5: return (long)value;
                case 6: return (long)(ulong)value;
                case 7: return checked((sbyte)value);
                case 8: return checked((byte)value);
                case 9: return checked((short)value);
                case 10: return checked((ushort)value);
                case 11: return checked((uint)value);
                case 12: return checked((long)value);
                case 13: return (long)checked((ulong)value);
                case 14: return checked((char)value);
                case 15: return Bits((float)value);
                case 16: return Bits((double)value);
                default: return Table.End<long>();
            }
        }

        static long FromUInt32(int operation, uint value)
        {
            switch (operation)
            {
                case 0: return (sbyte)value;
                case 1: return (byte)value;
                case 2: return (short)value;
                case 3: return (ushort)value;
                case 4: return (int)value;
                case 5: return (long)value;
                case 6: return (long)(ulong)value;
                case 7: return checked((sbyte)value);
                case 8: return checked((byte)value);
                case 9: return checked((short)value);
                case 10: return checked((ushort)value);
                case 11: return checked((int)value);
                case 12: return checked((long)value);
                case 13: return (long)checked((ulong)value);
                case 14: return checked((char)value);
                case 15: return Bits((float)value);
                case 16: return Bits((double)value);
                default: return Table.End<long>();
            }
        }

        static long FromInt64(int operation, long value)
        {
            switch (operation)
            {
                case 0: return (sbyte)value;
                case 1: return (byte)value;
                case 2: return (short)value;
                case 3: return (ushort)value;
                case 4: return (int)value;
                case 5: return (uint)value;
                case 6: return (long)(ulong)value;
                case 7: return checked((sbyte)value);
                case 8: return checked((byte)value);
                case 9: return checked((short)value);
                case 10: return checked((ushort)value);
                case 11: return checked((int)value);
                case 12: return checked((uint)value);
                case 13: return (long)checked((ulong)value);
                case 14: return checked((char)value);
                case 15: return Bits((float)value);
                case 16: return Bits((double)value);
                default: return Table.End<long>();
            }
        }

        static long FromUInt64(int operation, ulong value)
        {
            switch (operation)
            {
                case 0: return (sbyte)value;
                case 1: return (byte)value;
                case 2: return (short)value;
                case 3: return (ushort)value;
                case 4: return (int)value;
                case 5: return (uint)value;
                case 6: return (long)value;
                case 7: return checked((sbyte)value);
                case 8: return checked((byte)value);
                case 9: return checked((short)value);
                case 10: return checked((ushort)value);
                case 11: return checked((int)value);
                case 12: return checked((uint)value);
                case 13: return checked((long)value);
                case 14: return checked((char)value);
                case 15: return Bits((float)value);
                case 16: return Bits((double)value);
                default: return Table.End<long>();
            }
        }

        static long FromSingle(int operation, float value)
        {
            switch (operation)
            {
                case 0: return (sbyte)value;
                case 1: return (byte)value;
                case 2: return (short)value;
                case 3: return (ushort)value;
                case 4: return (int)value;
                case 5: return (uint)value;
                case 6: return (long)value;
                case 7: return (long)(ulong)value;
                case 8: return checked((sbyte)value);
                case 9: return checked((byte)value);
                case 10: return checked((short)value);
                case 11: return checked((ushort)value);
                case 12: return checked((int)value);
                case 13: return checked((uint)value);
                case 14: return checked((long)value);
                case 15: return (long)checked((ulong)value);
                case 16: return checked((char)value);
                case 17: return Bits((double)value);
                default: return Table.End<long>();
            }
        }

        static long FromDouble(int operation, double value)
        {
            switch (operation)
            {
                case 0: return (sbyte)value;
                case 1: return (byte)value;
                case 2: return (short)value;
                case 3: return (ushort)value;
                case 4: return (int)value;
                case 5: return (uint)value;
                case 6: return (long)value;
                case 7: return (long)(ulong)value;
                case 8: return checked((sbyte)value);
                case 9: return checked((byte)value);
                case 10: return checked((short)value);
                case 11: return checked((ushort)value);
                case 12: return checked((int)value);
                case 13: return checked((uint)value);
                case 14: return checked((long)value);
                case 15: return (long)checked((ulong)value);
                case 16: return checked((char)value);
                case 17: return Bits((float)value);
                default: return Table.End<long>();
            }
        }
    }
}
