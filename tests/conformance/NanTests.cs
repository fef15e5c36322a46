// The operations that give a NaN a definite sign and payload. Results are compared as bits.
using System;
using System.Linq;
using System.Runtime.InteropServices;
using static Conformance.Inputs;

namespace Conformance
{
    static class NanTests
    {
        static readonly uint[] SingleBits = { 0x7FC00000, 0xFFC00000, 0x7FC12345, 0xFFFFFFFF, 0x7FFFFFFF, 0x80000000, 0xFF800000, 0x3FC00000, 1 };

        static readonly ulong[] DoubleBits =
        {
            0x7FF8000000000000, 0xFFF8000000000000, 0x7FF923456789ABCD, 0xFFFFFFFFFFFFFFFF, 0x7FF8000000000001,
            0x8000000000000000, 0xFFF0000000000000, 0x3FF8000000000000, 1,
        };

        static float[] Singles() => Fill(N, k => BitConverter.Int32BitsToSingle((int)SingleBits[k % SingleBits.Length]));
        static double[] Doubles() => Fill(N, k => BitConverter.Int64BitsToDouble((long)DoubleBits[k % DoubleBits.Length]));

        static object Bits(float[] singles, double[] doubles) => new object[]
        {
            MemoryMarshal.Cast<float, int>(singles.AsSpan()).ToArray(), doubles.Select(BitConverter.DoubleToInt64Bits).ToArray(),
        };

        public static object NegationAndAbsTouchOnlyTheSign(Loop loop)
        {
            float[] x = Singles(), singles = new float[4 * N];
            double[] y = Doubles(), doubles = new double[4 * N];
            loop(0, N, i =>
            {
                singles[4 * i] = -x[i];
                singles[4 * i + 1] = Math.Abs(x[i]);
                singles[4 * i + 2] = -Math.Abs(x[i]);
                singles[4 * i + 3] = i % 2 == 0 ? x[i] : -x[i];
                doubles[4 * i] = -y[i];
                doubles[4 * i + 1] = Math.Abs(y[i]);
                doubles[4 * i + 2] = -Math.Abs(y[i]);
                double carried = y[i];
                for (int round = 0; round < i % 4; round++) carried = -carried;
                doubles[4 * i + 3] = carried;
            });
            return Bits(singles, doubles);
        }

        public static object MasksOfTheSignStayMasks(Loop loop)
        {
            float[] x = Singles(), singles = new float[4 * N];
            double[] y = Doubles(), doubles = new double[4 * N];
            loop(0, N, i =>
            {
                int narrow = BitConverter.SingleToInt32Bits(singles[4 * i] = x[i]);
                singles[4 * i + 1] = BitConverter.Int32BitsToSingle(narrow ^ int.MinValue);
                singles[4 * i + 2] = BitConverter.Int32BitsToSingle(narrow & int.MaxValue);
                singles[4 * i + 3] = BitConverter.Int32BitsToSingle(narrow | int.MinValue);
                long wide = BitConverter.DoubleToInt64Bits(doubles[4 * i] = y[i]);
                doubles[4 * i + 1] = BitConverter.Int64BitsToDouble(wide ^ long.MinValue);
                doubles[4 * i + 2] = BitConverter.Int64BitsToDouble(wide & long.MaxValue);
                doubles[4 * i + 3] = BitConverter.Int64BitsToDouble(wide | long.MinValue);
            });
            return Bits(singles, doubles);
        }

        public static object ConversionsKeepSignAndPayload(Loop loop)
        {
            float[] x = Singles(), singles = new float[2 * N];
            double[] y = Doubles(), doubles = new double[2 * N];
            loop(0, N, i =>
            {
                singles[2 * i] = (float)y[i];
                singles[2 * i + 1] = (float)-y[i];
                doubles[2 * i] = x[i];
                doubles[2 * i + 1] = -(double)x[i];
            });
            return Bits(singles, doubles);
        }

        public static object MinAndMaxGiveTheNanItself(Loop loop)
        {
            float[] x = Singles(), others = Floats(1), singles = new float[3 * N];
            double[] y = Doubles(), doubles = new double[3 * N];
            loop(0, N, i =>
            {
                singles[3 * i] = Math.Max(x[i], others[i]);
                singles[3 * i + 1] = Math.Min(1f, x[i]);
                singles[3 * i + 2] = x[i] < 1 ? 1 : x[i];
                doubles[3 * i] = Math.Min(y[i], others[i]);
                doubles[3 * i + 1] = Math.Max(y[i], 1.0);
                doubles[3 * i + 2] = Math.Clamp(y[i], -1.0, 1.0);
            });
            return Bits(singles, doubles);
        }

        public static object TheAbsOfAComputedNanIsPositive(Loop loop)
        {
            float[] x = Singles();
            double[] y = Doubles();
            var signs = new long[N];
            loop(0, N, i => signs[i] = 1 + (BitConverter.SingleToInt32Bits(Math.Abs(x[i] * x[i])) >> 31) +
                2 * (BitConverter.DoubleToInt64Bits(Math.Abs(y[i] * y[i])) >> 63) +
                4 * (BitConverter.DoubleToInt64Bits(Math.Abs(Math.Sqrt(y[i]))) >> 63));
            return signs;
        }

#if NET
        public static object CopySignReadsAndWritesANansSign(Loop loop)
        {
            float[] x = Singles(), singles = new float[4 * N];
            double[] y = Doubles(), doubles = new double[4 * N];
            loop(0, N, i =>
            {
                singles[4 * i] = MathF.CopySign(2, -x[i]);
                singles[4 * i + 1] = MathF.CopySign(x[i], -1);
                singles[4 * i + 2] = MathF.CopySign(x[i], (float)y[N - 1 - i]);
                singles[4 * i + 3] = float.IsNegative(-x[i]) ? 1 : 2;
                doubles[4 * i] = Math.CopySign(2, Math.Abs(y[i]));
                doubles[4 * i + 1] = Math.CopySign(y[i], 1);
                doubles[4 * i + 2] = Math.CopySign(y[i], -x[N - 1 - i]);
                doubles[4 * i + 3] = Math.CopySign(2, x[i]) * 3;
            });
            return Bits(singles, doubles);
        }
#endif
    }
}
