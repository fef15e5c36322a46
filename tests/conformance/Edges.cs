// The values at which arithmetic goes wrong.
using System;
using System.Linq;

namespace Conformance
{
    static class Edges
    {
        public static readonly int[] Int32 =
        {
            0, 1, -1, 2, -2, 3, 7, -7, 31, 32, 33, 127, 128, -128, -129, 255, 256, 32767, 32768, -32768, -32769, 46341,
            65535, 65536, 16777217, 0x12345678, int.MaxValue - 1, int.MaxValue, int.MinValue, int.MinValue + 1,
        };

        public static readonly long[] Int64 =
        {
            0, 1, -1, 2, 3, -7, 63, 64, 65, 127, 128, -128, -129, 255, 256, 32768, -32769, 65536, int.MaxValue,
            int.MinValue, 1L << 31, -(1L << 31) - 1, 3037000500, uint.MaxValue, 1L << 32, (1L << 53) + 1,
            0x123456789ABCDEF0, long.MaxValue, long.MinValue, long.MinValue + 1,
        };

        public static readonly uint[] UInt32 = Array.ConvertAll(Int32, value => (uint)value);
        public static readonly ulong[] UInt64 = Array.ConvertAll(Int64, value => (ulong)value);

        public static readonly float[] Single = Mirror(
            0, float.Epsilon, 1.1754942E-38f, 1.17549435E-38f, 1e-20f, 0.1f, 0.49999997f, 0.5f, 1, 1.0000001f, 1.5f, 2,
            2.5f, 3, 7.3f, 8388607.5f, 16777216, 1e20f, float.MaxValue, float.PositiveInfinity)
            .Select(value => (float)value).ToArray();

        public static readonly double[] Double = Mirror(
            0, double.Epsilon, 2.2250738585072009E-308, 2.2250738585072014E-308, 1e-160, 0.1, 0.49999999999999994, 0.5,
            1, 1.0000000000000002, 1.5, 2, 2.5, 3, 7.3, 4503599627370495.5, 9007199254740992, 1e160, double.MaxValue,
            double.PositiveInfinity);

        /// <summary>Each side of the limits of every integer type, and of float.</summary>
        public static readonly double[] Conversions = Mirror(
            0, double.Epsilon, 7e-46, 1e-45, 0.9, 1, 1.5, 2.5, 127.9, 128, 128.9, 129, 255.9, 256, 32767.9, 32768, 32768.9,
            32769, 65535.9, 65536, 16777217, 16777219, 2147483520, 2147483647.9, 2147483648, 2147483648.9, 2147483649,
            4294967040, 4294967295.9, 4294967296, 9223371487098961920d, 9223372036854774784d, 9223372036854775808d,
            9223372036854777856d, 18446742974197923840d, 18446744073709549568d, 18446744073709551616d, float.MaxValue,
            3.4028235677973366E+38, double.MaxValue, double.PositiveInfinity);

        /// <summary>The values with both signs, and NaN.</summary>
        public static double[] Mirror(params double[] values) =>
            values.SelectMany(value => new[] { value, -value }).Concat(new[] { double.NaN }).ToArray();
    }
}
