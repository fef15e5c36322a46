using System;

namespace ParallelGpu
{
    /// <summary>The elements of a <see cref="GpuBuffer{T}"/>, for a loop or a kernel to capture.</summary>
    public readonly struct GpuView<T> where T : struct
    {
        private readonly DeviceMemory memory;

        internal GpuView(DeviceMemory memory)
        {
            this.memory = memory;
        }

        /// <summary>The number of elements.</summary>
        public int Length => Intrinsics.Length(memory);

        internal DeviceMemory Memory => memory;

        /// <summary>An element, by reference; for device code only. The index is checked.</summary>
        public ref T this[int index] => ref Intrinsics.Element<T>(memory, index);

        /// <summary>The same as <see cref="AsSpan"/>, so that one method can serve views and arrays.</summary>
        public static implicit operator Span<T>(GpuView<T> view) => view.AsSpan();

        /// <summary>The same as <see cref="AsSpan"/>, so that one method can serve views and arrays.</summary>
        public static implicit operator ReadOnlySpan<T>(GpuView<T> view) => view.AsSpan();

        /// <summary>All the elements; for device code only.</summary>
        public Span<T> AsSpan() => Intrinsics.Elements<T>(memory);

        /// <summary>The elements from <paramref name="start"/> on.</summary>
        public GpuSlice<T> Slice(int start) => ((GpuSlice<T>)this).Slice(start);

        /// <summary>A part of the elements. It may be taken on the host or in a loop.</summary>
        public GpuSlice<T> Slice(int start, int length) => ((GpuSlice<T>)this).Slice(start, length);

        // mcs does not assign through the indexer of a readonly field.
        internal void Store(int index, T value) => Intrinsics.Element<T>(memory, index) = value;
    }
}
