using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace ParallelGpu
{
    /// <summary>Identity, whatever Equals a type defines.</summary>
    internal sealed class ByReference<T> : IEqualityComparer<T> where T : class
    {
        public static readonly ByReference<T> Comparer = new ByReference<T>();

        public bool Equals(T left, T right) => ReferenceEquals(left, right);

        public int GetHashCode(T value) => RuntimeHelpers.GetHashCode(value);
    }
}
