namespace ParallelGpu
{
    /// <summary>
    /// A graph as device code sees it. A bad handle or number does not stop the loop: a read gives the
    /// default, a write is dropped, and the graph can no longer be downloaded.
    /// </summary>
    public readonly struct GpuObjectGraphView<TRecord> where TRecord : struct
    {
        private readonly int id;
        private readonly GpuView<TRecord> values;
        private readonly GpuView<LinkRange> ranges;
        private readonly GpuView<int> links, roots;
        private readonly GpuView<GraphCounters> counters;

        internal GpuObjectGraphView(GraphStorage<TRecord> storage)
        {
            id = storage.Id;
            values = new GpuView<TRecord>(storage.Values);
            ranges = new GpuView<LinkRange>(storage.Ranges);
            links = new GpuView<int>(storage.Links);
            roots = new GpuView<int>(storage.Roots);
            counters = new GpuView<GraphCounters>(storage.Counters);
        }

        /// <summary>The most records that the graph holds.</summary>
        public int Capacity => values.Length;

        /// <summary>The most references that its records hold together.</summary>
        public int ReferenceCapacity => links.Length;

        /// <summary>The number of roots.</summary>
        public int RootCount => roots.Length;

        /// <summary>A root, which may be null.</summary>
        public GpuObjectHandle GetRoot(int index) => new GpuObjectHandle(id, Check((uint)index < (uint)RootCount) ? roots[index] : 0);

        /// <summary>Replaces a root; the target may be null.</summary>
        public void SetRoot(int index, GpuObjectHandle target)
        {
            if (Check((uint)index < (uint)RootCount && (target.IsNull || Owns(target))))
                roots.Store(index, target.Link);
        }

        /// <summary>A record's value.</summary>
        public TRecord Read(GpuObjectHandle handle) => Check(Owns(handle)) ? values[handle.Index] : default(TRecord);

        /// <summary>Replaces a record's value.</summary>
        public void Write(GpuObjectHandle handle, TRecord value)
        {
            if (Check(Owns(handle)))
                values.Store(handle.Index, value);
        }

        /// <summary>How many references a record has; that never changes.</summary>
        public int GetReferenceCount(GpuObjectHandle handle) => RangeOf(handle).Count;

        /// <summary>One of a record's references, which may be null.</summary>
        public GpuObjectHandle GetReference(GpuObjectHandle handle, int index)
        {
            if (Owns(handle))
            {
                LinkRange range = ranges[handle.Index];
                int place = range.First + index;
                // The second test never fails, but lets the guard hold.
                if ((uint)index < (uint)range.Count && (uint)place < (uint)links.Length)
                    return new GpuObjectHandle(id, links[place]);
            }
            Check(false);
            return new GpuObjectHandle(id, 0);
        }

        /// <summary>Replaces one of a record's references; the target may be null.</summary>
        public void SetReference(GpuObjectHandle handle, int index, GpuObjectHandle target)
        {
            LinkRange range = RangeOf(handle);
            int place = range.First + index;
            if (Check((uint)index < (uint)range.Count && (uint)place < (uint)links.Length && (target.IsNull || Owns(target))))
                links.Store(place, target.Link);
        }

        /// <summary>
        /// Adds a record whose references are null; the handle is null if there is no room. Other
        /// iterations may use the record only in a later loop.
        /// </summary>
        public GpuObjectHandle Create(TRecord value, int referenceCount)
        {
            if (!Check(referenceCount >= 0))
                return default(GpuObjectHandle);
            long index = GpuAtomic.Add(ref counters[0].Records, 1L);
            long firstLink = GpuAtomic.Add(ref counters[0].Links, (long)referenceCount);
            if (!Check(index < Capacity && firstLink + referenceCount <= ReferenceCapacity))
                return default(GpuObjectHandle);
            values.Store((int)index, value);
            ranges.Store((int)index, new LinkRange { First = (int)firstLink, Count = referenceCount });
            return new GpuObjectHandle(id, (int)index + 1);
        }

        /// <summary>The same as <see cref="Create"/>, and says whether there was room.</summary>
        public bool TryCreate(TRecord value, int referenceCount, out GpuObjectHandle handle)
        {
            handle = Create(value, referenceCount);
            return !handle.IsNull;
        }

        private bool Owns(GpuObjectHandle handle) => handle.Graph == id && (uint)handle.Index < (uint)Capacity;

        private LinkRange RangeOf(GpuObjectHandle handle) => Check(Owns(handle)) ? ranges[handle.Index] : default(LinkRange);

        // Iterations may race here, but all store the same value.
        private bool Check(bool condition)
        {
            if (!condition)
                counters[0].Bad = 1;
            return condition;
        }
    }
}
