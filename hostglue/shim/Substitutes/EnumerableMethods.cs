using System;
using System.Collections.Generic;

namespace ParallelGpu.Substitutes
{
    /// <summary>LINQ's aggregates. The engine has checked that the source is not null. Nullable overloads come first.</summary>
    internal static class EnumerableMethods
    {
        private const string NoElements = "Sequence contains no elements";

        public static int Count<T>(IEnumerable<T> source) => Sequence.Length(source);

        public static int Count<T>(IEnumerable<T> source, Func<T, bool> predicate)
        {
            if (predicate == null)
                throw new ArgumentNullException(nameof(predicate));
            int count = 0;
            for (int k = 0; k < Sequence.Length(source); k++)
                count += predicate(Sequence.At(source, k)) ? 1 : 0;
            return count;
        }

        public static long LongCount<T>(IEnumerable<T> source) => Count(source);

        public static long LongCount<T>(IEnumerable<T> source, Func<T, bool> predicate) => Count(source, predicate);

        public static bool Any<T>(IEnumerable<T> source) => Sequence.Length(source) != 0;

        public static bool Any<T>(IEnumerable<T> source, Func<T, bool> predicate) => Finds(source, predicate, true);

        public static bool All<T>(IEnumerable<T> source, Func<T, bool> predicate) => !Finds(source, predicate, false);

        public static bool Contains<T>(IEnumerable<T> source, T value) where T : struct, IEquatable<T>
        {
            for (int k = 0; k < Sequence.Length(source); k++)
            {
                if (Sequence.At(source, k).Equals(value))
                    return true;
            }
            return false;
        }

        public static T First<T>(IEnumerable<T> source)
        {
            RequireAny(Sequence.Length(source));
            return Sequence.At(source, 0);
        }

        public static T Last<T>(IEnumerable<T> source) => Sequence.At(source, RequireAny(Sequence.Length(source)) - 1);

#if NET
        // .NET gathers a sequence of unknown length in pooled segments, which it keeps in spans of references.
        public static T[] ToArray<T>(IEnumerable<T> source) => ToList(source).ToArray();

        public static List<T> ToList<T>(IEnumerable<T> source)
        {
            var list = new List<T>();
            foreach (T item in source)
                list.Add(item);
            return list;
        }
#endif

        public static T? Sum<T>(IEnumerable<T?> source) where T : struct => SumOf(Same<T?>, source);

        public static T Sum<T>(IEnumerable<T> source) => Total<T>.Of(source).Sum;

        public static T? Sum<TSource, T>(IEnumerable<TSource> source, Func<TSource, T?> selector) where T : struct =>
            SumOf(Given(selector), source);

        public static T Sum<TSource, T>(IEnumerable<TSource> source, Func<TSource, T> selector) where T : struct =>
            SumOf(Present(Given(selector)), source);

        public static TMean? Average<T, TMean>(IEnumerable<T?> source) where T : struct where TMean : struct =>
            MeanOf<T?, T, TMean>(Same<T?>, source);

        public static TMean Average<T, TMean>(IEnumerable<T> source) where T : struct where TMean : struct
        {
            if (typeof(T) == typeof(int) || !Sequence.IsSpan(source))
                return Required(MeanOf<T, T, TMean>(Present<T, T>(Same<T>), source));
            return Total<T>.Of(source).Mean<TMean>(RequireAny(Sequence.Length(source)));
        }

        public static TMean? Average<TSource, T, TMean>(IEnumerable<TSource> source, Func<TSource, T?> selector)
            where T : struct where TMean : struct => MeanOf<TSource, T, TMean>(Given(selector), source);

        public static TMean Average<TSource, T, TMean>(IEnumerable<TSource> source, Func<TSource, T> selector)
            where T : struct where TMean : struct => Required(MeanOf<TSource, T, TMean>(Present(Given(selector)), source));

        public static T? Min<T>(IEnumerable<T?> source) where T : struct, IComparable<T> => ExtremeOfSome(Same<T?>, source, true);

        public static T Min<T>(IEnumerable<T> source) where T : struct, IComparable<T> => Extreme(Same<T>, source, true);

        public static T? Min<TSource, T>(IEnumerable<TSource> source, Func<TSource, T?> selector) where T : struct, IComparable<T> =>
            ExtremeOfSome(Given(selector), source, true);

        public static T Min<TSource, T>(IEnumerable<TSource> source, Func<TSource, T> selector) where T : struct, IComparable<T> =>
            Extreme(Given(selector), source, true);

        public static T? Max<T>(IEnumerable<T?> source) where T : struct, IComparable<T> => ExtremeOfSome(Same<T?>, source, false);

        public static T Max<T>(IEnumerable<T> source) where T : struct, IComparable<T> => Extreme(Same<T>, source, false);

        public static T? Max<TSource, T>(IEnumerable<TSource> source, Func<TSource, T?> selector) where T : struct, IComparable<T> =>
            ExtremeOfSome(Given(selector), source, false);

        public static T Max<TSource, T>(IEnumerable<TSource> source, Func<TSource, T> selector) where T : struct, IComparable<T> =>
            Extreme(Given(selector), source, false);

        // Below, the selector comes first: a source that waits on the stack while a delegate is cached loses its class.
        private static T Same<T>(T value) => value;

        private static Func<TSource, T?> Present<TSource, T>(Func<TSource, T> selector) where T : struct => item => selector(item);

        private static Func<TSource, T> Given<TSource, T>(Func<TSource, T> selector)
        {
            if (selector == null)
                throw new ArgumentNullException(nameof(selector));
            return selector;
        }

        private static int RequireAny(int count)
        {
            if (count == 0)
                throw new InvalidOperationException(NoElements);
            return count;
        }

        private static T Required<T>(T? result) where T : struct
        {
            RequireAny(result.HasValue ? 1 : 0);
            return result.GetValueOrDefault();
        }

        private static bool Finds<T>(IEnumerable<T> source, Func<T, bool> predicate, bool wanted)
        {
            if (predicate == null)
                throw new ArgumentNullException(nameof(predicate));
            for (int k = 0; k < Sequence.Length(source); k++)
            {
                if (predicate(Sequence.At(source, k)) == wanted)
                    return true;
            }
            return false;
        }

        private static T SumOf<TSource, T>(Func<TSource, T?> selector, IEnumerable<TSource> source) where T : struct
        {
            var total = new Total<T>();
            for (int k = 0; k < Sequence.Length(source); k++)
            {
                T? term = selector(Sequence.At(source, k));
                if (term.HasValue)
                    total.Add(term.GetValueOrDefault());
            }
            return total.Sum;
        }

        private static TMean? MeanOf<TSource, T, TMean>(Func<TSource, T?> selector, IEnumerable<TSource> source)
            where T : struct where TMean : struct
        {
            Total<T> total = Total<T>.Empty;
            int count = 0;
            for (int k = 0; k < Sequence.Length(source); k++)
            {
                T? term = selector(Sequence.At(source, k));
                if (term.HasValue)
                {
                    total.AddForMean(term.GetValueOrDefault());
                    count++;
                }
            }
            return count == 0 ? default(TMean?) : total.Mean<TMean>(count);
        }

        private static T Extreme<TSource, T>(Func<TSource, T> selector, IEnumerable<TSource> source, bool least) where T : struct, IComparable<T>
        {
            int length = RequireAny(Sequence.Length(source));
            T best = selector(Sequence.At(source, 0));
            for (int k = 1; k < length && !(least && IsNaN(best)); k++)
                best = Better(selector(Sequence.At(source, k)), best, least);
            return best;
        }

        private static T? ExtremeOfSome<TSource, T>(Func<TSource, T?> selector, IEnumerable<TSource> source, bool least) where T : struct, IComparable<T>
        {
            T? best = null;
            for (int k = 0; k < Sequence.Length(source) && !(least && IsNaN(best.GetValueOrDefault())); k++)
            {
                T? next = selector(Sequence.At(source, k));
                if (next.HasValue)
                    best = best.HasValue ? Better(next.GetValueOrDefault(), best.GetValueOrDefault(), least) : next;
            }
            return best;
        }

        /// <summary>NaN is less than any number, and of two equal values the earlier stays.</summary>
        private static T Better<T>(T next, T best, bool least) where T : struct, IComparable<T>
        {
            if (typeof(T) == typeof(int))
                return (T)(object)(least ? Math.Min((int)(object)next, (int)(object)best) : Math.Max((int)(object)next, (int)(object)best));
            T low = least ? next : best, high = least ? best : next;
            bool isBetter = typeof(T) == typeof(float) ? (float)(object)low < (float)(object)high | IsNaN(low)
                : typeof(T) == typeof(double) ? (double)(object)low < (double)(object)high | IsNaN(low)
                : least ? next.CompareTo(best) < 0 : next.CompareTo(best) > 0;
            return isBetter ? next : best;
        }

        private static bool IsNaN<T>(T value) =>
            typeof(T) == typeof(float) ? float.IsNaN((float)(object)value) : typeof(T) == typeof(double) && double.IsNaN((double)(object)value);
    }
}
