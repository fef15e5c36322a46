using System;

namespace ParallelGpu
{
    public sealed partial class Gpu
    {
        /// <summary>Makes a buffer of zeros on the device.</summary>
        /// <exception cref="OutOfMemoryException">The device has no room; the executor stays usable.</exception>
        public GpuBuffer<T> Allocate<T>(int length) where T : struct
        {
            Require.NotNegative(length, nameof(length));
            return new GpuBuffer<T>(DeviceMemory.Allocate<T>(executor, length));
        }

        /// <summary>Makes a buffer that holds a copy of <paramref name="data"/>.</summary>
        public GpuBuffer<T> Upload<T>(T[] data) where T : struct
        {
            Require.NotNull(data, nameof(data));
            return Upload(new ReadOnlySpan<T>(data));
        }

        /// <summary>Makes a buffer that holds a copy of <paramref name="data"/>.</summary>
        public GpuBuffer<T> Upload<T>(Span<T> data) where T : struct => Upload((ReadOnlySpan<T>)data);

        /// <summary>Makes a buffer that holds a copy of <paramref name="data"/>.</summary>
        public GpuBuffer<T> Upload<T>(ReadOnlySpan<T> data) where T : struct
        {
            GpuBuffer<T> buffer = Reserve<T>(data.Length);
            buffer.CopyFrom(0, data);
            return buffer;
        }

        /// <summary>Makes an empty list on the device, to which loops add values.</summary>
        public GpuAppendBuffer<T> CreateAppendBuffer<T>(int capacity) where T : struct
        {
            Require.NotNegative(capacity, nameof(capacity));
            return new GpuAppendBuffer<T>(executor, capacity);
        }

        /// <summary>A buffer of any values, for a caller that fills it.</summary>
        internal GpuBuffer<T> Reserve<T>(int length) where T : struct => new GpuBuffer<T>(DeviceMemory.Allocate<T>(executor, length, isZeroed: false));

        private GpuView<T> ViewOf<T>(GpuBuffer<T> buffer, string name = "buffer") where T : struct
        {
            Require.NotNull(buffer, name);
            executor.RequireOpen();
            buffer.Memory.Open(executor, name);
            return buffer.DeviceView;
        }
    }
}
