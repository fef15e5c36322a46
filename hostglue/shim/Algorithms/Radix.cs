using System;

namespace ParallelGpu
{
    /// <summary>What one pass of a radix sort moves.</summary>
    internal interface IRadixElements<TKey, TValue>
    {
        bool HasValues { get; }

        TKey Key(int index);

        TValue Value(int index);

        int Digit(TKey key);

        /// <summary>These two leave out a place that is negative.</summary>
        void PutKey(int place, TKey key);

        void PutValue(int place, TValue value);
    }

    /// <summary>Keys as unsigned numbers with the order of <see cref="Array.Sort(Array)"/>: NaN first, and the zeros equal.</summary>
    internal static class Radix
    {
        public const int DigitBits = 8, Digits = 1 << DigitBits, TileLength = 8 * Digits;

        /// <summary>Gives the bits of a key from a position upwards.</summary>
        public static Func<TKey, int, uint> BitsOf<TKey>()
        {
            Type type = typeof(TKey);
            if (type == typeof(int))
                return As<TKey, int>((key, shift) => (uint)(key ^ int.MinValue) >> shift);
            if (type == typeof(uint))
                return As<TKey, uint>((key, shift) => key >> shift);
            if (type == typeof(long))
                return As<TKey, long>((key, shift) => (uint)((key ^ long.MinValue) >> shift));
            if (type == typeof(ulong))
                return As<TKey, ulong>((key, shift) => (uint)(key >> shift));
            if (type == typeof(float))
                return As<TKey, float>((key, shift) => Ordered(BitConverter.SingleToInt32Bits(key)) >> shift);
            if (type == typeof(double))
                return As<TKey, double>((key, shift) => (uint)(Ordered(BitConverter.DoubleToInt64Bits(key)) >> shift));
            throw new NotSupportedException($"Sort takes keys of int, uint, long, ulong, float or double, not {type}.");
        }

        private static Func<TKey, int, uint> As<TKey, TExact>(Func<TExact, int, uint> bits) => (Func<TKey, int, uint>)(object)bits;

        private static uint Ordered(int bits)
        {
            const int Infinity = 0x7F800000;
            int magnitude = bits & int.MaxValue, sign = bits >> 31;
            return (uint)(((magnitude ^ sign) - sign ^ int.MinValue) & ~(Infinity - magnitude >> 31));
        }

        private static ulong Ordered(long bits)
        {
            const long Infinity = 0x7FF0000000000000;
            long magnitude = bits & long.MaxValue, sign = bits >> 63;
            return (ulong)(((magnitude ^ sign) - sign ^ long.MinValue) & ~(Infinity - magnitude >> 63));
        }
    }
}
