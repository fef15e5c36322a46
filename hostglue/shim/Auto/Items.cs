using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace ParallelGpu
{
    /// <summary>The source of a ForEach, as far as it can be indexed without running any of the user's enumerators.</summary>
    internal struct Items<T>
    {
        private const BindingFlags OwnFields = BindingFlags.Instance | BindingFlags.NonPublic | BindingFlags.Public | BindingFlags.DeclaredOnly;

        private static readonly ConditionalWeakTable<Type, FieldInfo> sourceFields = new ConditionalWeakTable<Type, FieldInfo>();

        private IList<T> list;
        private IEnumerable<T> ranges;

        /// <summary>A measure of the work: the number of items, or the length of the first range.</summary>
        public long Size { get; private set; }

        public string Obstacle => list == null && ranges == null ? "Its source is no array, list or range." : null;

        public static Items<T> Of(IEnumerable<T> source)
        {
            var list = source as IList<T>;
            return new Items<T> { list = list, Size = list?.Count ?? 1 };
        }

        public static Items<T> Of(Partitioner<T> partitioner)
        {
            // Those that Partitioner.Create makes keep their source in a field. Parallel rejects static ones.
            bool isKnown = partitioner?.GetType().DeclaringType == typeof(Partitioner) && partitioner.SupportsDynamicPartitions;
            var source = isKnown ? (IEnumerable<T>)sourceFields.GetValue(partitioner.GetType(), FindSourceField)?.GetValue(partitioner) : null;
            if (source?.GetType().DeclaringType != typeof(Partitioner))
                return Of(source is T[] || source is List<T> ? source : null);
            using (IEnumerator<T> first = source.GetEnumerator())
                return first.MoveNext() ? new Items<T> { ranges = source, Size = LengthOf(first.Current) } : Of((IEnumerable<T>)null);
        }

        public IList<T> ToList() => list ?? new List<T>(ranges).ToArray();

        private static FieldInfo FindSourceField(Type type) =>
            type == null ? null : Array.Find(type.GetFields(OwnFields), field => typeof(IEnumerable<T>).IsAssignableFrom(field.FieldType)) ?? FindSourceField(type.BaseType);

        private static long LengthOf(T range)
        {
            var narrow = range as Tuple<int, int>;
            var wide = range as Tuple<long, long>;
            return narrow != null ? (long)narrow.Item2 - narrow.Item1 : wide != null ? wide.Item2 - wide.Item1 : 1;
        }
    }
}
