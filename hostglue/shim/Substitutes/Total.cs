using System.Collections.Generic;

namespace ParallelGpu.Substitutes
{
    /// <summary>A running sum of int, long, float, double or decimal, in the type that LINQ keeps it in.</summary>
    internal struct Total<T>
    {
#if NET
        private static readonly int vectorLanes = System.Numerics.Vector.IsHardwareAccelerated ? System.Numerics.Vector<T>.Count : 0;
#endif
        private int narrow;
        private long wide;
        private double real;
        private decimal money;

        /// <summary>A sum that starts from its first term, not from zero, keeps the sign of -0.0.</summary>
        public static Total<T> Empty => new Total<T> { real = System.BitConverter.Int64BitsToDouble(long.MinValue) };

        public T Sum =>
            typeof(T) == typeof(int) ? (T)(object)narrow
            : typeof(T) == typeof(long) ? (T)(object)wide
            : typeof(T) == typeof(float) ? (T)(object)(float)real
            : typeof(T) == typeof(double) ? (T)(object)real
            : (T)(object)money;

        public void Add(T term)
        {
            if (typeof(T) == typeof(int))
                narrow = checked(narrow + (int)(object)term);
            else
                AddForMean(term);
        }

        public void AddForMean(T term)
        {
            if (typeof(T) == typeof(int))
                wide += (int)(object)term;
            else if (typeof(T) == typeof(long))
                wide = checked(wide + (long)(object)term);
            else if (typeof(T) == typeof(float))
                real += (float)(object)term;
            else if (typeof(T) == typeof(double))
                real += (double)(object)term;
            else
                money += (decimal)(object)term;
        }

        public TMean Mean<TMean>(int count) =>
            IsInteger ? (TMean)(object)((double)wide / count)
            : typeof(T) == typeof(float) ? (TMean)(object)(float)(real / count)
            : typeof(T) == typeof(double) ? (TMean)(object)(real / count)
            : (TMean)(object)(money / count);

        private static bool IsInteger => typeof(T) == typeof(int) || typeof(T) == typeof(long);

        /// <summary>All the elements, added in the host's order, which decides whether integers overflow.</summary>
        public static Total<T> Of(IEnumerable<T> source)
        {
            var total = new Total<T>();
            int length = Sequence.Length(source), start = 0;
            if (IsInteger && total.TryAddSmall(source, length))
                return total;
#if NET
            // .NET sums each lane of its vectors, then the lanes, then the elements that are left.
            if (IsInteger && Sequence.IsSpan(source) && vectorLanes > 2 && length >= 4 * vectorLanes)
            {
                start = System.Math.Max(4 * vectorLanes, (length - 1) & -vectorLanes);
                for (int lane = 0; lane < vectorLanes; lane++)
                {
                    var part = new Total<T>();
                    for (int k = lane; k < start; k += vectorLanes)
                        part.Add(Sequence.At(source, k));
                    total.Add(part.Sum);
                }
            }
#endif
            for (int k = start; k < length; k++)
                total.Add(Sequence.At(source, k));
            return total;
        }

        /// <summary>Integers too small to overflow in any order need no check for each.</summary>
        private bool TryAddSmall(IEnumerable<T> source, int length)
        {
            int narrowSum = 0, narrowBits = 0;
            long wideSum = 0, wideBits = 0;
            for (int k = 0; k < length; k++)
            {
                if (typeof(T) == typeof(int))
                {
                    int term = (int)(object)Sequence.At(source, k);
                    narrowSum += term;
                    narrowBits |= term ^ (term >> 31);
                }
                else
                {
                    long term = (long)(object)Sequence.At(source, k);
                    wideSum += term;
                    wideBits |= term ^ (term >> 63);
                }
            }
            if (wideBits > int.MaxValue || (narrowBits + 1L) * length > int.MaxValue)
                return false;
            narrow = narrowSum;
            wide = wideSum;
            return true;
        }
    }
}
