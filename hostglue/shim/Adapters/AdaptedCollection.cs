using System;

namespace ParallelGpu
{
    /// <summary>Set by a kernel that writes through an adapter. The marshaller knows it by name.</summary>
    internal struct WriteMark
    {
        public int IsSet;
    }

    /// <summary>What a kernel sees in place of an adapted collection.</summary>
    internal sealed class AdaptedCollection<T>
    {
        /// <summary>An array of any rank, or a MemoryManager.</summary>
        public object Storage;

        public int Offset, Count;
        public bool IsReadOnly;
        public WriteMark[] Mark;

        /// <summary>Only on a device.</summary>
        public Span<T> Elements => Intrinsics.Elements<T>(Storage).Slice(Offset, Count);
    }

    /// <summary>
    /// What a kernel runs in place of the members of a <typeparamref name="TObject"/>, by the adapter of
    /// <typeparamref name="TCollection"/>. They have the names of <see cref="Accessor"/>.
    /// </summary>
    internal static class AdaptedAccessors<TObject, TCollection, T>
    {
        public static int Count(AdaptedCollection<T> collection) => collection.Count;

        public static T Get(AdaptedCollection<T> collection, int index)
        {
            Span<T> elements = collection.Elements;
            return elements[index];
        }

        public static void Set(AdaptedCollection<T> collection, int index, T value)
        {
            if (collection.IsReadOnly)
                throw new InvalidOperationException("The loop wrote to a read-only snapshot.");
            Span<T> elements = collection.Elements;
            elements[index] = value;
            // Iterations race here, but all store the same value; the test keeps the cache line shared.
            if (collection.Mark[0].IsSet == 0)
                collection.Mark[0].IsSet = 1;
        }

        public static T GetAsList(AdaptedCollection<T> collection, int index) => Get(collection, ListIndex(collection, index));

        public static void SetAsList(AdaptedCollection<T> collection, int index, T value) => Set(collection, ListIndex(collection, index), value);

        // A list interface reports a bad index with its own exception, whatever is behind it.
        private static int ListIndex(AdaptedCollection<T> collection, int index)
        {
            if ((uint)index >= (uint)collection.Count)
                throw new ArgumentOutOfRangeException(nameof(index));
            return index;
        }
    }
}
