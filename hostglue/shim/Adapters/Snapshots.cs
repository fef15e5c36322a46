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
        public IntPtr Take(object collection, IntPtr place, Type declared)
        {
            Adapter adapter = Adapter.Choose(declared, collection.GetType());
            var key = Tuple.Create(adapter, place);
            GCHandle handle;
            if (!taken.TryGetValue(key, out handle))
                taken.Add(key, handle = GCHandle.Alloc(adapter.Capture(collection, this)));
            return GCHandle.ToIntPtr(handle);
        }

        /// <summary>A stand-in over the memory that all snapshots with this one's identity share.</summary>
        public AdaptedCollection<T> Adapt<T>(GpuCollectionSnapshot<T> snapshot)
        {
            Storage known;
            if (!byIdentity.TryGetValue(snapshot.Identity, out known))
            {
                byIdentity.Add(snapshot.Identity, known = new Storage<T>(snapshot));
                inOrder.Add(known);
            }
            var storage = known as Storage<T>;
            if (storage == null || storage.Elements.Length != snapshot.Buffer.Length)
                throw new InvalidOperationException("One identity names storages of different element types or lengths.");
            storage.OnCommit = storage.OnCommit ?? snapshot.Commit;
            return new AdaptedCollection<T>(storage.Elements.Slice(snapshot.Offset, snapshot.Count), snapshot.IsReadOnly, storage.Mark);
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

            public readonly WriteMark[] Mark = new WriteMark[1];

            public abstract void UpdateBuffer();

            public abstract void Commit();
        }

        private sealed class Storage<T> : Storage
        {
            private static readonly FieldInfo listItems = typeof(List<T>).GetField("_items", BindingFlags.NonPublic | BindingFlags.Instance);

            public readonly Memory<T> Elements;
            public Action<T[]> OnCommit;
            private readonly T[] buffer;

            // An identity that a loop can also capture directly is the storage, so that the two alias.
            public Storage(GpuCollectionSnapshot<T> snapshot)
            {
                buffer = snapshot.Buffer;
                var manager = snapshot.Identity as MemoryManager<T>;
                var list = snapshot.Identity as List<T>;
                T[] array = list != null ? (T[])listItems.GetValue(list) : snapshot.Identity as T[] ?? buffer;
                Owner = (object)manager ?? array;
                Elements = manager != null ? manager.Memory : new Memory<T>(array, 0, list?.Count ?? array.Length);
            }

            public override void UpdateBuffer()
            {
                if (Owner != buffer)
                    Elements.CopyTo(buffer);
            }

            public override void Commit() => OnCommit?.Invoke(buffer);
        }
    }
}
