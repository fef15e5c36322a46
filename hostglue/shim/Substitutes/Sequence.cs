using System.Collections.Generic;

namespace ParallelGpu.Substitutes
{
    /// <summary>Reads an array, a list or a string by index, where the host would allocate an enumerator.</summary>
    internal static class Sequence
    {
        public static int Length<T>(IEnumerable<T> source) =>
            Is<T[]>(source) ? As<T[]>(source).Length : Is<string>(source) ? As<string>(source).Length : As<List<T>>(source).Count;

        public static T At<T>(IEnumerable<T> source, int index) =>
            Is<T[]>(source) ? As<T[]>(source)[index] : Is<string>(source) ? (T)(object)As<string>(source)[index] : As<List<T>>(source)[index];

        /// <summary>Whether .NET reads it as a span, and so may add its elements in another order.</summary>
        public static bool IsSpan<T>(IEnumerable<T> source) =>
#if NET
            !Is<string>(source);
#else
            false;
#endif

        // The engine answers these two when it compiles, since it has found out the class of each sequence.
        private static bool Is<TClass>(object source) => source is TClass;

        public static TClass As<TClass>(object source) => (TClass)source;
    }
}
