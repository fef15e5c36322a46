using System;

namespace ParallelGpu
{
    /// <summary>
    /// A part of a <see cref="GpuView{T}"/>, used in the same way. It is a type of its own so that a whole
    /// view stays known to be aligned, and needs no offset.
    /// </summary>
    public readonly struct GpuSlice<T> where T : struct
    {
        private readonly GpuView<T> view;
        private readonly int offset;

        private GpuSlice(GpuView<T> view, int offset, int length)
        {
            this.view = view;
            this.offset = offset;
            Length = length;
        }

        /// <summary>The number of elements.</summary>
        public int Length { get; }

        /// <summary>An element, by reference; for device code only. The index is checked against the slice.</summary>
        public ref T this[int index]
        {
            get
            {
                if ((uint)index >= (uint)Length)
                    throw new IndexOutOfRangeException("The index is outside the slice.");
                return ref Intrinsics.Element<T>(view.Memory, offset + index);
            }
        }

        /// <summary>The whole view.</summary>
        public static implicit operator GpuSlice<T>(GpuView<T> view) => new GpuSlice<T>(view, 0, view.Length);

        /// <summary>The same as <see cref="AsSpan"/>.</summary>
        public static implicit operator Span<T>(GpuSlice<T> slice) => slice.AsSpan();

        /// <summary>The same as <see cref="AsSpan"/>.</summary>
        public static implicit operator ReadOnlySpan<T>(GpuSlice<T> slice) => slice.AsSpan();

        /// <summary>All the elements; for device code only.</summary>
        public Span<T> AsSpan() => view.AsSpan().Slice(offset, Length);

        /// <summary>The elements from <paramref name="start"/> on.</summary>
        public GpuSlice<T> Slice(int start) => Slice(start, Length - start);

        /// <summary>A part of the elements. It may be taken on the host or in a loop.</summary>
        public GpuSlice<T> Slice(int start, int length)
        {
            if (start < 0 || start > Length)
                throw new ArgumentOutOfRangeException(nameof(start), "The slice starts outside the view.");
            if (length < 0 || length > Length - start)
                throw new ArgumentOutOfRangeException(nameof(length), "The slice ends outside the view.");
            return new GpuSlice<T>(view, offset + start, length);
        }
    }
}
