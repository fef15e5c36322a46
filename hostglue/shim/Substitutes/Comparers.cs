#if !NET
using System;
using System.Collections.Generic;

namespace ParallelGpu.Substitutes
{
    // Mono makes each default comparer on first use, which a kernel cannot. Here that happens before the loop.
    internal static class EqualityComparerMethods
    {
        public static EqualityComparer<T> get_Default<T>() => Made<T>.Comparer;

        private static class Made<T>
        {
            public static readonly EqualityComparer<T> Comparer = EqualityComparer<T>.Default;
        }
    }

    internal static class ComparerMethods
    {
        public static Comparer<T> get_Default<T>() => Made<T>.Comparer;

        private static class Made<T>
        {
            public static readonly Comparer<T> Comparer = Comparer<T>.Default;
        }
    }

    /// <summary>Mono searches through the comparer, whose search of bytes depends on their address.</summary>
    internal static partial class ArrayMethods
    {
        public static int IndexOfImpl<T>(T[] array, T value, int start, int count) where T : struct, IEquatable<T>
        {
            for (int k = start; k < start + count; k++)
            {
                if (array[k].Equals(value))
                    return k;
            }
            return -1;
        }

        public static int LastIndexOfImpl<T>(T[] array, T value, int start, int count) where T : struct, IEquatable<T>
        {
            for (int k = start; k > start - count; k--)
            {
                if (array[k].Equals(value))
                    return k;
            }
            return -1;
        }
    }
}
#endif
