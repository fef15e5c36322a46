using System;

namespace ParallelGpu
{
    /// <summary>Names one record of one object graph. The default is null.</summary>
    public readonly struct GpuObjectHandle : IEquatable<GpuObjectHandle>
    {
        /// <summary>It means nothing in a null handle. Clearing it there would add a test to each reference that a loop follows.</summary>
        internal readonly int Graph;

        /// <summary>The index plus one, so that zeroed memory holds nulls.</summary>
        internal readonly int Link;

        internal GpuObjectHandle(int graph, int link)
        {
            Graph = graph;
            Link = link;
        }

        /// <summary>Whether it names no record.</summary>
        public bool IsNull => Link == 0;

        /// <summary>The record's position, from 0; -1 when null.</summary>
        public int Index => Link - 1;

        /// <summary>Whether both name the same record of the same graph, or both are null.</summary>
        public static bool operator ==(GpuObjectHandle left, GpuObjectHandle right) => left.Equals(right);

        /// <summary>The opposite of ==.</summary>
        public static bool operator !=(GpuObjectHandle left, GpuObjectHandle right) => !left.Equals(right);

        /// <summary>The same as ==.</summary>
        public bool Equals(GpuObjectHandle other) => Link == other.Link && (IsNull || Graph == other.Graph);

        /// <inheritdoc/>
#if NET
        public override bool Equals(object? obj) =>
#else
        public override bool Equals(object obj) =>
#endif
            obj is GpuObjectHandle && Equals((GpuObjectHandle)obj);

        /// <inheritdoc/>
        public override int GetHashCode() => Link;
    }
}
