using System;
using System.Collections.Generic;

namespace ParallelGpu.Substitutes
{
    /// <summary>Of two overloads with one signature, the one for keys with an order of their own comes first.</summary>
    internal static partial class ArrayMethods
    {
        public static void Sort<T>(T[] array) where T : struct, IComparable<T> => Sort(array, 0, Given(array).Length, null);

        public static void Sort<T>(T[] array, int index, int length, IComparer<T> comparer) where T : struct, IComparable<T> =>
            Sorting.Sort(Range(array, index, length), default(Span<byte>), comparer);

        public static void Sort<T, TComparer>(T[] array, int index, int length, TComparer comparer) where TComparer : IComparer<T> =>
            Sorting.SortBy(Range(array, index, length), default(Span<byte>), comparer);

        public static void Sort<TKey, TValue>(TKey[] keys, TValue[] items, int index, int length, IComparer<TKey> comparer)
            where TKey : struct, IComparable<TKey> =>
            Sorting.Sort(Range(keys, index, length), items == null ? default(Span<TValue>) : Range(items, index, length), comparer);

        public static void Sort<TKey, TValue, TComparer>(TKey[] keys, TValue[] items, int index, int length, TComparer comparer)
            where TComparer : IComparer<TKey> =>
            Sorting.SortBy(Range(keys, index, length), items == null ? default(Span<TValue>) : Range(items, index, length), comparer);

        public static void Reverse<T>(T[] array) => Reverse(array, 0, Given(array).Length);

        public static void Reverse<T>(T[] array, int index, int length) => Range(array, index, length).Reverse();

        public static void Resize<T>(ref T[] array, int newSize)
        {
            if (newSize < 0)
                throw new ArgumentOutOfRangeException(nameof(newSize));
            T[] old = array;
            if (old != null && old.Length == newSize)
                return;
            var resized = new T[newSize];
            for (int k = 0, count = old == null ? 0 : Math.Min(old.Length, newSize); k < count; k++)
                resized[k] = old[k];
            array = resized;
        }

        private static T[] Given<T>(T[] array)
        {
            if (array == null)
                throw new ArgumentNullException(nameof(array));
            return array;
        }

        private static Span<T> Range<T>(T[] array, int index, int length)
        {
            int available = Given(array).Length;
            if (index < 0)
                throw new ArgumentOutOfRangeException(nameof(index));
            if (length < 0)
                throw new ArgumentOutOfRangeException(nameof(length));
            if (available - index < length)
                throw new ArgumentException("The range ends past the array.");
            return Sorting.SpanOf(array).Slice(index, length);
        }
    }

    internal static partial class MemoryExtensionsMethods
    {
        public static void Sort<T>(Span<T> span) where T : struct, IComparable<T> => Sorting.Sort(span, default(Span<byte>), null);

        public static void Sort<TKey, TValue>(Span<TKey> keys, Span<TValue> items) where TKey : struct, IComparable<TKey>
        {
            if (keys.Length != items.Length)
                throw new ArgumentException("The spans must have the same length.");
            Sorting.Sort(keys, items, null);
        }

        public static void Sort<T, TComparer>(Span<T> span, TComparer comparer) where TComparer : struct, IComparer<T> =>
            Sorting.SortBy(span, default(Span<byte>), comparer);
    }

    /// <summary>Every sort by a delegate comes here.</summary>
    internal static class ArraySortHelperMethods
    {
        public static void Sort<T>(Span<T> keys, Comparison<T> comparer) =>
            Introsort<T, byte, ComparisonOrder<T>>.Sort(keys, default(Span<byte>), new ComparisonOrder<T> { Compare = comparer });

        public static void Sort<T>(T[] keys, int index, int length, Comparison<T> comparer) =>
            Sort(Sorting.SpanOf(keys).Slice(index, length), comparer);
    }

    internal static class Sorting
    {
        /// <summary>The engine knows this by name. Unlike a constructor, it does not ask for the array's exact type.</summary>
        public static Span<T> SpanOf<T>(T[] array) => array;

        public static void Sort<TKey, TValue>(Span<TKey> keys, Span<TValue> values, IComparer<TKey> comparer)
            where TKey : struct, IComparable<TKey>
        {
            if (comparer != null && comparer != Comparer<TKey>.Default)
            {
                SortBy(keys, values, comparer);
                return;
            }
#if NET
            int count = 0;
            for (int k = 0; k < keys.Length; k++)
            {
                if (IsNaN(keys[k]))
                    Introsort<TKey, TValue, NaturalOrder<TKey>>.Swap(keys, values, count++, k);
            }
            keys = keys.Slice(count);
            values = values.Length == 0 ? values : values.Slice(count);
#endif
            var order = new NaturalOrder<TKey> { AvoidsBranches = values.Length == 0 && TiesAreAlike(keys) && LooksShuffled(keys) };
            Introsort<TKey, TValue, NaturalOrder<TKey>>.Sort(keys, values, order);
        }

        public static void SortBy<TKey, TValue, TComparer>(Span<TKey> keys, Span<TValue> values, TComparer comparer)
            where TComparer : IComparer<TKey>
        {
            if (comparer == null)
                throw new NotSupportedException("A kernel cannot sort without a comparison, unless the keys are structs that implement IComparable<T>.");
            var order = new ComparerOrder<TKey, TComparer> { Comparer = comparer };
            Introsort<TKey, TValue, ComparerOrder<TKey, TComparer>>.Sort(keys, values, order);
        }

        /// <summary>Of numbers, only NaNs and the two zeros can be equal and yet differ.</summary>
        private static bool TiesAreAlike<T>(Span<T> keys)
        {
            if (typeof(T) != typeof(float) && typeof(T) != typeof(double))
                return typeof(T) == typeof(int) || typeof(T) == typeof(uint) || typeof(T) == typeof(long) || typeof(T) == typeof(ulong)
                    || typeof(T) == typeof(short) || typeof(T) == typeof(ushort) || typeof(T) == typeof(byte) || typeof(T) == typeof(sbyte);
            bool areAlike = true;
            for (int k = 0; k < keys.Length; k++)
            {
                double key = typeof(T) == typeof(float) ? (float)(object)keys[k] : (double)(object)keys[k];
                areAlike &= !double.IsNaN(key) & BitConverter.DoubleToInt64Bits(key) != long.MinValue;
            }
            return areAlike;
        }

        /// <summary>Keys that mostly rise or mostly fall make branches easy to predict, as do many copies of a few.</summary>
        private static bool LooksShuffled<T>(Span<T> keys) where T : struct, IComparable<T>
        {
            var order = new NaturalOrder<T> { AvoidsBranches = true };
            int distance = keys.Length / 16 + 1, pairs = keys.Length - distance, falls = 0;
            for (int k = 0; k < pairs; k++)
                falls += order.Precedes(keys[k + distance], keys[k]) ? 1 : 0;
            return Math.Min(falls, pairs - falls) > (pairs < 256 ? pairs / 5 : pairs / 8 * 3);
        }

#if NET
        private static bool IsNaN<T>(T key) =>
            typeof(T) == typeof(float) ? float.IsNaN((float)(object)key)
            : typeof(T) == typeof(double) ? double.IsNaN((double)(object)key)
            : typeof(T) == typeof(Half) && Half.IsNaN((Half)(object)key);
#endif
    }
}
