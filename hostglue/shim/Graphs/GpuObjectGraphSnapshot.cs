using System;
using System.Collections.Generic;

namespace ParallelGpu
{
    /// <summary>The records of a graph at one moment. It never changes, and outlives the graph.</summary>
    public sealed class GpuObjectGraphSnapshot<TRecord> where TRecord : struct
    {
        private readonly int id;

        internal GpuObjectGraphSnapshot(int id, FlatGraph<TRecord> graph)
        {
            this.id = id;
            Values = Array.AsReadOnly(graph.Values);
            Roots = Handles(graph.Roots, new LinkRange { Count = graph.Roots.Length });
            References = Array.AsReadOnly(Array.ConvertAll(graph.Ranges, range => Handles(graph.Links, range)));
        }

        /// <summary>Each record's value, by <see cref="GpuObjectHandle.Index"/>.</summary>
        public IReadOnlyList<TRecord> Values { get; }

        /// <summary>Each record's references, by <see cref="GpuObjectHandle.Index"/>.</summary>
        public IReadOnlyList<IReadOnlyList<GpuObjectHandle>> References { get; }

        /// <summary>The roots.</summary>
        public IReadOnlyList<GpuObjectHandle> Roots { get; }

        /// <summary>A record's value.</summary>
        public TRecord Read(GpuObjectHandle handle) => Values[IndexOf(handle)];

        /// <summary>A record's references.</summary>
        public IReadOnlyList<GpuObjectHandle> GetReferences(GpuObjectHandle handle) => References[IndexOf(handle)];

        private int IndexOf(GpuObjectHandle handle)
        {
            if (handle.Graph != id || (uint)handle.Index >= (uint)Values.Count)
                throw new ArgumentException("The handle is null, belongs to another graph, or is newer than this snapshot.", nameof(handle));
            return handle.Index;
        }

        private IReadOnlyList<GpuObjectHandle> Handles(int[] links, LinkRange range)
        {
            var handles = new GpuObjectHandle[range.Count];
            for (int i = 0; i < handles.Length; i++)
                handles[i] = new GpuObjectHandle(id, links[range.First + i]);
            return Array.AsReadOnly(handles);
        }
    }
}
