// The framework's public methods, whose IL and private layouts change with each version of a runtime.
using System;
using System.Buffers.Binary;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
#if NET
using System.Collections.Frozen;
using System.Collections.Immutable;
#endif

namespace Conformance
{
    static class SweepTests
    {
        public static void Arrays() => Sweep.Run(180, 125, typeof(Array), typeof(Buffer));

        public static void Spans() => Sweep.Run(335, 320, typeof(Span<>), typeof(ReadOnlySpan<>), typeof(Memory<>), typeof(ReadOnlyMemory<>), typeof(ArraySegment<>), typeof(MemoryMarshal));

        public static void SpanExtensions() => Sweep.Run(850, 180, typeof(MemoryExtensions));

        public static void Text() => Sweep.Run(90, 50, typeof(string), typeof(char), typeof(StringBuilder));

        public static void Conversions() => Sweep.Run(355, 280, typeof(Convert), typeof(BitConverter), typeof(BinaryPrimitives));

        public static void Lists() => Sweep.Run(365, 150, typeof(List<>), typeof(Queue<>), typeof(Stack<>), typeof(LinkedList<>), typeof(ReadOnlyCollection<>),
#if NET
            typeof(ImmutableArray<>), typeof(PriorityQueue<,>), typeof(CollectionsMarshal), typeof(ImmutableCollectionsMarshal),
#endif
            typeof(Collection<>), typeof(BitArray), typeof(ArrayList));

        public static void SetsAndMaps() => Sweep.Run(360, 60, typeof(Dictionary<,>), typeof(HashSet<>), typeof(SortedList<,>), typeof(SortedSet<>), typeof(SortedDictionary<,>),
#if NET
            typeof(OrderedDictionary<,>), typeof(FrozenSet<>), typeof(FrozenDictionary<,>),
#endif
            typeof(ReadOnlyDictionary<,>), typeof(ConcurrentDictionary<,>));

        public static void Interfaces() => Sweep.Run(48, 36, typeof(IList<>), typeof(ICollection<>), typeof(IList), typeof(ICollection), typeof(Comparer<>), typeof(EqualityComparer<>));

        public static void RuntimeServices() => Sweep.Run(150, 18,
#if NET
            typeof(Unsafe),
#endif
            typeof(RuntimeHelpers), typeof(object), typeof(Enum), typeof(ValueType));

        public static void Values() => Sweep.Run(300, 175, typeof(int), typeof(ulong), typeof(decimal), typeof(Guid), typeof(TimeSpan), typeof(DateTime));
#if NET

        public static void Numbers() => Sweep.Run(355, 0, typeof(float), typeof(Math), typeof(Int128), typeof(System.Numerics.BitOperations), typeof(HashCode));

        public static void Encodings() => Sweep.Run(70, 0, typeof(Rune), typeof(Ascii), typeof(System.Text.Unicode.Utf8));
#endif
    }
}
