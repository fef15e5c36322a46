using System;

namespace ParallelGpu
{
    /// <summary>Lets loops index collections whose own accessors cannot run on a device.</summary>
    public static class GpuCollectionAdapters
    {
        /// <summary>
        /// From now on, in the whole process, the indexer and the Count or Length that
        /// <typeparamref name="TCollection"/> declares or inherits mean, in a loop, those of the snapshot that
        /// <paramref name="capture"/> returns. It runs on the host before each loop.
        /// </summary>
        /// <exception cref="InvalidOperationException">
        /// The type is built in, is already registered, or has already been compiled into a loop.
        /// </exception>
        public static void Register<TCollection, T>(Func<TCollection, GpuCollectionSnapshot<T>> capture)
        {
            Require.NotNull(capture, nameof(capture));
            Element<T>.Require();
            Type type = typeof(TCollection);
            if (Adapter.IsBuiltIn(type))
                throw new InvalidOperationException($"Loops already understand {type}; it takes no adapter.");
            var adapter = new Adapter<TCollection, T>();
            if (!adapter.HasIndexer)
                throw new ArgumentException($"{type} has no public indexer that takes an int and gives {typeof(T)}.", nameof(capture));
            Adapter.Add(adapter, capture);
        }
    }

    /// <summary>The elements of an adapted collection for one loop.</summary>
    public readonly struct GpuCollectionSnapshot<T>
    {
        /// <summary>All of <paramref name="buffer"/>.</summary>
#if NET
        public GpuCollectionSnapshot(T[] buffer, bool isReadOnly = false, Action<T[]>? commit = null, object? identity = null)
#else
        public GpuCollectionSnapshot(T[] buffer, bool isReadOnly = false, Action<T[]> commit = null, object identity = null)
#endif
            : this(buffer, 0, buffer?.Length ?? 0, isReadOnly, commit, identity)
        {
        }

        /// <summary>A part of <paramref name="buffer"/>.</summary>
#if NET
        public GpuCollectionSnapshot(T[] buffer, int offset, int count, bool isReadOnly = false, Action<T[]>? commit = null, object? identity = null)
#else
        public GpuCollectionSnapshot(T[] buffer, int offset, int count, bool isReadOnly = false, Action<T[]> commit = null, object identity = null)
#endif
        {
            Require.NotNull(buffer, nameof(buffer));
            Require.Within(offset, buffer.Length, nameof(offset));
            Require.Within(count, buffer.Length - offset, nameof(count));
            Buffer = buffer;
            Offset = offset;
            Count = count;
            IsReadOnly = isReadOnly;
            Commit = commit;
            Identity = identity ?? buffer;
        }

        /// <summary>The array that holds the elements, and receives what the loop writes.</summary>
        public T[] Buffer { get; }

        /// <summary>Where element 0 is in the buffer.</summary>
        public int Offset { get; }

        /// <summary>The number of elements.</summary>
        public int Count { get; }

        /// <summary>Whether a write throws <see cref="InvalidOperationException"/>.</summary>
        public bool IsReadOnly { get; }

        /// <summary>Gets the whole buffer after a loop that writes to it has succeeded.</summary>
#if NET
        public Action<T[]>? Commit { get; }
#else
        public Action<T[]> Commit { get; }
#endif

        /// <summary>
        /// Snapshots with the same identity are one storage. By default it is the buffer. An array of any rank, a List or a
        /// MemoryManager is that storage itself, and must have the buffer's element type and length.
        /// </summary>
        public object Identity { get; }
    }
}
