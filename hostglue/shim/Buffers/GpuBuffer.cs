using System;

namespace ParallelGpu
{
    /// <summary>Elements that stay on a device from one loop to the next.</summary>
    public sealed partial class GpuBuffer<T> : IDisposable, IOnDevice where T : struct
    {
        internal GpuBuffer(DeviceMemory memory)
        {
            Memory = memory;
        }

        /// <summary>The number of elements; still readable after disposal.</summary>
        public int Length => Memory.Length;

        /// <summary>What a loop captures to reach the elements. It expires with the buffer.</summary>
        public GpuView<T> DeviceView
        {
            get
            {
                Memory.RequireLive();
                return new GpuView<T>(Memory);
            }
        }

        /// <summary>The same as <see cref="DeviceView"/>.</summary>
        public GpuView<T> View => DeviceView;

        internal DeviceMemory Memory { get; }

        DeviceMemory IOnDevice.Memory => Memory;

        /// <summary>Downloads all elements.</summary>
        public T[] ToArray()
        {
            Memory.RequireLive();
            return Memory.ReadFirst<T>(Length);
        }

        /// <summary>Uploads an array of the same length.</summary>
        public void CopyFrom(T[] source)
        {
            RequireSameLength(source, nameof(source));
            Memory.Write(0, new ReadOnlySpan<T>(source));
        }

        /// <summary>Uploads a whole array to a position in the buffer.</summary>
        public void CopyFrom(int destinationOffset, T[] source)
        {
            RequireArray(source, nameof(source));
            CopyFrom(destinationOffset, new ReadOnlySpan<T>(source));
        }

        /// <summary>Uploads a part of an array to a position in the buffer.</summary>
        public void CopyFrom(int destinationOffset, T[] source, int sourceOffset, int count)
        {
            RequireArray(source, nameof(source));
            RequireParts(destinationOffset, nameof(destinationOffset), source, sourceOffset, nameof(sourceOffset), count);
            Memory.Write(destinationOffset, new ReadOnlySpan<T>(source, sourceOffset, count));
        }

        /// <summary>Uploads a whole span to a position in the buffer.</summary>
        public void CopyFrom(int destinationOffset, ReadOnlySpan<T> source)
        {
            Memory.RequireLive();
            Require.Within(destinationOffset, Length - source.Length, nameof(destinationOffset));
            Memory.Write(destinationOffset, source);
        }

        /// <summary>Downloads to an array of the same length.</summary>
        public void CopyTo(T[] destination)
        {
            RequireSameLength(destination, nameof(destination));
            Memory.Read(0, new Span<T>(destination));
        }

        /// <summary>Fills a whole array from a position in the buffer.</summary>
        public void CopyTo(int sourceOffset, T[] destination)
        {
            RequireArray(destination, nameof(destination));
            CopyTo(sourceOffset, new Span<T>(destination));
        }

        /// <summary>Fills a part of an array from a position in the buffer.</summary>
        public void CopyTo(int sourceOffset, T[] destination, int destinationOffset, int count)
        {
            RequireArray(destination, nameof(destination));
            RequireParts(sourceOffset, nameof(sourceOffset), destination, destinationOffset, nameof(destinationOffset), count);
            Memory.Read(sourceOffset, new Span<T>(destination, destinationOffset, count));
        }

        /// <summary>Fills a whole span from a position in the buffer.</summary>
        public void CopyTo(int sourceOffset, Span<T> destination)
        {
            Memory.RequireLive();
            Require.Within(sourceOffset, Length - destination.Length, nameof(sourceOffset));
            Memory.Read(sourceOffset, destination);
        }

        /// <summary>Frees the device memory.</summary>
        public void Dispose() => Memory.Dispose();

        private void RequireArray(T[] array, string name)
        {
            Memory.RequireLive();
            Require.NotNull(array, name);
        }

        private void RequireSameLength(T[] array, string name)
        {
            RequireArray(array, name);
            if (array.Length != Length)
                throw new ArgumentException($"The array has {array.Length} elements and the buffer {Length}; pass an offset to copy a part.", name);
        }

        private void RequireParts(int offset, string name, T[] array, int arrayOffset, string arrayName, int count)
        {
            Require.Within(offset, Length, name);
            Require.Within(arrayOffset, array.Length, arrayName);
            Require.Within(count, Math.Min(Length - offset, array.Length - arrayOffset), nameof(count));
        }
    }
}
