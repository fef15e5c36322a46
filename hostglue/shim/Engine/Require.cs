using System;

namespace ParallelGpu
{
    /// <summary>Argument checks.</summary>
    internal static class Require
    {
        public static void NotNull(object value, string name)
        {
            if (value == null)
                throw new ArgumentNullException(name);
        }

        public static void NotNegative(int value, string name) => Within(value, int.MaxValue, name);

        /// <summary>From zero to <paramref name="greatest"/>, inclusive.</summary>
        public static void Within(int value, int greatest, string name)
        {
            if (value < 0)
                throw new ArgumentOutOfRangeException(name, value, "It must not be negative.");
            if (value > greatest)
                throw new ArgumentOutOfRangeException(name, value, "The elements do not fit.");
        }

        /// <summary>The length of a range; zero when it is empty or reversed.</summary>
        public static long Iterations(long from, long to, string name)
        {
            if (to > from && unchecked(to - from) < 0)
                throw new ArgumentOutOfRangeException(name, to, "A loop has at most Int64.MaxValue iterations.");
            return to > from ? to - from : 0;
        }

        /// <summary>The length of a range; zero when it is empty or reversed.</summary>
        public static int Iterations(int from, int to, string name)
        {
            long count = (long)to - from;
            if (count > int.MaxValue)
                throw new ArgumentOutOfRangeException(name, to, "A range of int has at most Int32.MaxValue iterations; use long.");
            return count > 0 ? (int)count : 0;
        }
    }
}
