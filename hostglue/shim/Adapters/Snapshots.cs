using System;
using System.Buffers;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;

namespace ParallelGpu
{
    /// <summary>The adapted collections of one launch, and the storages behind them.</summary>
    internal sealed class Snapshots : IDisposable
    {
        private readonly Dictionary<Tuple<Adapter, IntPtr>, GCHandle> taken = new Dictionary<Tuple<Adapter, IntPtr>, GCHandle>();
        private readonly Dictionary<object, Storage> byIdentity = new Dictionary<object, Storage>(ByReference<object>.Comparer);
        private readonly List<Storage> inOrder = new List<Storage>();

        /// <summary>A handle to the collection's stand-in. Its adapter runs once for each pinned place.</summary>
        public IntPtr Take(Adapter adapter, object collection, IntPtr place)
        {
            var key = Tuple.Create(adapter, place);
            GCHandle handle;
            if (!taken.TryGetValue(key, out handle))
                taken.Add(key, handle = GCHandle.Alloc(adapter.Capture(collection, this)));
            return GCHandle.ToIntPtr(handle);
        }

        /// <summary>A stand-in over the memory that all snapshots with this one's identity share.</summary>
        public AdaptedCollection<T> Adapt<T>(GpuCollectionSnapshot<T> snapshot, Type adapted)
        {
            Storage known;
            if (!byIdentity.TryGetValue(snapshot.Identity, out known))
            {
                byIdentity.Add(snapshot.Identity, known = new Storage<T>(snapshot));
                inOrder.Add(known);
            }
            if (known.Element != typeof(T) || known.Length != snapshot.Buffer.Length)
                throw new InvalidOperationException(
                    $"The adapter of {adapted} gave a buffer of {snapshot.Buffer.Length} elements of {typeof(T)}, but its identity stands for " +
                    (known.Element != typeof(T) ? $"elements of {known.Element}" : $"{known.Length} elements") +
                    "; the two need the same element type and length.");
            var storage = (Storage<T>)known;
            storage.OnCommit = storage.OnCommit ?? snapshot.Commit;
            return new AdaptedCollection<T>
            {
                Storage = storage.Owner,
                Offset = storage.Start + snapshot.Offset,
                Count = snapshot.Count,
                IsReadOnly = snapshot.IsReadOnly,
                Mark = storage.Mark,
            };
        }

        /// <summary>The arrays and MemoryManagers that the kernel wrote through a stand-in.</summary>
        public IEnumerable<object> MarkedOwners() => inOrder.Where(storage => storage.Mark[0].IsSet != 0).Select(storage => storage.Owner);

        public void Commit(HashSet<object> written)
        {
            List<Storage> changed = inOrder.FindAll(storage => written.Contains(storage.Owner));
            changed.ForEach(storage => storage.UpdateBuffer());
            changed.ForEach(storage => storage.Commit());
        }

        public void Dispose()
        {
            foreach (GCHandle handle in taken.Values)
                handle.Free();
        }

        private abstract class Storage
        {
            /// <summary>The array or MemoryManager that the kernel works on.</summary>
            public object Owner;

            public Type Element;
            public int Start, Length;

            public readonly WriteMark[] Mark = new WriteMark[1];

            public abstract void UpdateBuffer();

            public abstract void Commit();

            /// <summary>The element type of a List or a MemoryManager; null for any other type.</summary>
            protected static Type ElementOf(Type type)
            {
                for (; type != null; type = type.BaseType)
                {
                    Type generic = type.IsGenericType ? type.GetGenericTypeDefinition() : null;
                    if (generic == typeof(List<>) || generic == typeof(MemoryManager<>))
                        return type.GetGenericArguments()[0];
                }
                return null;
            }
        }

        private sealed class Storage<T> : Storage
        {
            private static readonly FieldInfo listItems = typeof(List<T>).GetField("_items", BindingFlags.NonPublic | BindingFlags.Instance);

            public Action<T[]> OnCommit;
            private readonly T[] buffer;

            // An identity that a loop can also capture directly is the storage, so that the two alias.
            public Storage(GpuCollectionSnapshot<T> snapshot)
            {
                Owner = buffer = snapshot.Buffer;
                Element = typeof(T);
                Length = buffer.Length;
                object identity = snapshot.Identity;
                if (identity == buffer)
                    return;
                if (identity is Array)
                {
                    Owner = identity;
                    Element = identity.GetType().GetElementType();
                    Length = ((Array)identity).Length;
                }
                else if (identity is List<T>)
                {
                    if (listItems == null)
                        throw new PlatformNotSupportedException(
                            "This runtime's List<T> has no field _items, so a list cannot be a snapshot's identity; use an array, or update CilGpu.");
                    Owner = listItems.GetValue(identity);
                    Length = ((List<T>)identity).Count;
                }
                else if (identity is MemoryManager<T>)
                    Locate(((MemoryManager<T>)identity).Memory);
                else
                    Element = ElementOf(identity.GetType()) ?? Element;
            }

            public override unsafe void UpdateBuffer()
            {
                if (Owner == buffer)
                    return;
                var manager = Owner as MemoryManager<T>;
                if (manager != null)
                {
                    manager.GetSpan().Slice(Start, Length).CopyTo(buffer);
                    return;
                }

                // Only a pointer makes a span of an array of any rank.
                GCHandle pin = GCHandle.Alloc(Owner, GCHandleType.Pinned);
                try
                {
                    new Span<T>((void*)pin.AddrOfPinnedObject(), ((Array)Owner).Length).Slice(Start, Length).CopyTo(buffer);
                }
                finally
                {
                    pin.Free();
                }
            }

            public override void Commit() => OnCommit?.Invoke(buffer);

            // A manager may hand out the memory of an array, or of another manager.
            private void Locate(ReadOnlyMemory<T> memory)
            {
                MemoryManager<T> manager;
                ArraySegment<T> segment;
                if (MemoryMarshal.TryGetMemoryManager(memory, out manager, out Start, out Length))
                    Owner = manager;
                else if (MemoryMarshal.TryGetArray(memory, out segment))
                {
                    Owner = segment.Array;
                    Start = segment.Offset;
                }
                Length = memory.Length;
            }
        }
    }
}
