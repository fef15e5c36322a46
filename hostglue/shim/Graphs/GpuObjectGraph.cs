using System;
using System.Collections.Generic;

namespace ParallelGpu
{
    public sealed partial class Gpu
    {
        /// <summary>
        /// Copies all that the roots reach to the device, breadth first; nulls, sharing and cycles survive.
        /// Capacities leave room for new records and references; -1 leaves none.
        /// </summary>
        public GpuObjectGraph<TObject, TRecord> UploadObjectGraph<TObject, TRecord>(
#if NET
            IReadOnlyList<TObject?> roots,
#else
            IReadOnlyList<TObject> roots,
#endif
            IGpuObjectGraphAdapter<TObject, TRecord> adapter, int capacity = -1, int referenceCapacity = -1)
            where TObject : class where TRecord : struct
        {
            Require.NotNull(roots, nameof(roots));
            Require.NotNull(adapter, nameof(adapter));
            if (capacity != -1)
                Require.NotNegative(capacity, nameof(capacity));
            if (referenceCapacity != -1)
                Require.NotNegative(referenceCapacity, nameof(referenceCapacity));
            Element<TRecord>.Require();
            executor.RequireOpen();
            return new GpuObjectGraph<TObject, TRecord>(executor, roots, adapter, capacity, referenceCapacity);
        }
    }

    /// <summary>Objects and the references between them, kept on a device as records.</summary>
    public sealed class GpuObjectGraph<TObject, TRecord> : IDisposable where TObject : class where TRecord : struct
    {
        private readonly IGpuObjectGraphAdapter<TObject, TRecord> adapter;
        private readonly List<TObject> objects = new List<TObject>();
        private readonly Dictionary<TObject, int> links = new Dictionary<TObject, int>(ByReference<TObject>.Comparer);
        private readonly GraphStorage<TRecord> storage;
        private bool copying;

        internal GpuObjectGraph(Executor executor, IReadOnlyList<TObject> roots, IGpuObjectGraphAdapter<TObject, TRecord> adapter,
            int capacity, int referenceCapacity)
        {
            this.adapter = adapter;
            FlatGraph<TRecord> graph = Flatten(roots, capacity, referenceCapacity);
            storage = new GraphStorage<TRecord>(executor, graph,
                Math.Max(capacity, graph.Values.Length), Math.Max(referenceCapacity, graph.Links.Length));
        }

        /// <summary>The most records that it holds; still readable after disposal.</summary>
        public int Capacity => storage.Values.Length;

        /// <summary>The most references that it holds; still readable after disposal.</summary>
        public int ReferenceCapacity => storage.Links.Length;

        /// <summary>The number of roots; still readable after disposal.</summary>
        public int RootCount => storage.Roots.Length;

        /// <summary>What a loop captures to work on the graph.</summary>
        public GpuObjectGraphView<TRecord> View
        {
            get
            {
                storage.Values.RequireLive();
                return new GpuObjectGraphView<TRecord>(storage);
            }
        }

        /// <summary>The handle of an object in the graph; null gives the null handle.</summary>
#if NET
        public GpuObjectHandle GetHandle(TObject? value)
#else
        public GpuObjectHandle GetHandle(TObject value)
#endif
        {
            lock (storage.Values.Lock)
            {
                storage.Values.RequireLive();
                int link = 0;
                if (value != null && !links.TryGetValue(value, out link))
                    throw new ArgumentException("The object is not in this graph.", nameof(value));
                return new GpuObjectHandle(storage.Id, link);
            }
        }

        /// <summary>Reads the records, and touches no host object.</summary>
        /// <exception cref="InvalidOperationException">A loop misused the graph or ran out of room.</exception>
        public GpuObjectGraphSnapshot<TRecord> Download() => new GpuObjectGraphSnapshot<TRecord>(storage.Id, storage.Download());

        /// <summary>Creates objects for new records, writes all values, then all references, and gives the roots.</summary>
        /// <exception cref="InvalidOperationException">A loop misused the graph or ran out of room.</exception>
#if NET
        public TObject?[] CopyToHost()
#else
        public TObject[] CopyToHost()
#endif
        {
            lock (storage.Values.Lock)
            {
                if (copying)
                    throw new InvalidOperationException("CopyToHost was called from one of its own callbacks.");
                copying = true;
                try
                {
                    return Apply(storage.Download());
                }
                finally
                {
                    copying = false;
                }
            }
        }

        /// <summary>Frees the device memory.</summary>
        public void Dispose() => storage.Dispose();

        private static void RequireRoom(int needed, int capacity, string name)
        {
            if (capacity != -1 && needed > capacity)
                throw new ArgumentOutOfRangeException(name, capacity, "It is too small for what the roots reach.");
        }

        private FlatGraph<TRecord> Flatten(IReadOnlyList<TObject> roots, int capacity, int referenceCapacity)
        {
            var rootLinks = new List<int>();
            var allLinks = new List<int>();
            var values = new List<TRecord>();
            var ranges = new List<LinkRange>();
            Discover(roots, rootLinks);
            for (int index = 0; index < objects.Count; index++)
            {
                RequireRoom(objects.Count, capacity, nameof(capacity));
                values.Add(adapter.ReadValue(objects[index]));
                IReadOnlyList<TObject> references = adapter.ReadReferences(objects[index]);
                if (references == null)
                    throw new InvalidOperationException("ReadReferences returned null; return an empty list instead.");
                int first = allLinks.Count;
                Discover(references, allLinks);
                ranges.Add(new LinkRange { First = first, Count = allLinks.Count - first });
                RequireRoom(allLinks.Count, referenceCapacity, nameof(referenceCapacity));
            }
            return new FlatGraph<TRecord> { Values = values.ToArray(), Ranges = ranges.ToArray(), Links = allLinks.ToArray(), Roots = rootLinks.ToArray() };
        }

        private void Discover(IReadOnlyList<TObject> targets, List<int> found)
        {
            for (int i = 0, count = targets.Count; i < count; i++)
            {
                TObject target = targets[i];
                int link = 0;
                if (target != null && !links.TryGetValue(target, out link))
                    link = Adopt(target);
                found.Add(link);
            }
        }

        private int Adopt(TObject target)
        {
            objects.Add(target);
            links.Add(target, objects.Count);
            return objects.Count;
        }

        private TObject[] Apply(FlatGraph<TRecord> graph)
        {
            while (objects.Count < graph.Values.Length)
            {
                TObject created = adapter.CreateObject(graph.Values[objects.Count]);
                if (created == null || links.ContainsKey(created))
                    throw new InvalidOperationException("CreateObject must return a new object.");
                Adopt(created);
            }
            for (int index = 0; index < objects.Count; index++)
                adapter.WriteValue(objects[index], graph.Values[index]);
            for (int index = 0; index < objects.Count; index++)
                adapter.WriteReferences(objects[index], Resolve(graph.Links, graph.Ranges[index]));
            return Resolve(graph.Roots, new LinkRange { Count = graph.Roots.Length });
        }

        private TObject[] Resolve(int[] allLinks, LinkRange range)
        {
            var targets = new TObject[range.Count];
            for (int i = 0; i < targets.Length; i++)
            {
                int link = allLinks[range.First + i];
                targets[i] = link == 0 ? null : objects[link - 1];
            }
            return targets;
        }
    }
}
