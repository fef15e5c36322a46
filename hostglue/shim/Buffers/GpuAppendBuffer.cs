using System;

namespace ParallelGpu
{
    /// <summary>A list on a device, of bounded length, to which iterations add values.</summary>
    public sealed class GpuAppendBuffer<T> : IDisposable where T : struct
    {
        private readonly DeviceMemory values, attempts;

        internal GpuAppendBuffer(Executor executor, int capacity)
        {
            values = DeviceMemory.Allocate<T>(executor, capacity);
            attempts = DeviceMemory.Allocate<long>(executor, 1);
        }

        /// <summary>The most values that it holds; still readable after disposal.</summary>
        public int Capacity => values.Length;

        /// <summary>The number of values; it stops at <see cref="Capacity"/>.</summary>
        public int Count => (int)Math.Min(Attempts, Capacity);

        /// <summary>Whether a value has been offered to a full buffer.</summary>
        public bool Overflowed => Attempts > Capacity;

        /// <summary>What a loop captures to add values.</summary>
        public GpuAppendView<T> View
        {
            get
            {
                values.RequireLive();
                return new GpuAppendView<T>(new GpuView<T>(values), new GpuView<long>(attempts), Capacity);
            }
        }

        private long Attempts => attempts.ReadFirst<long>();

        /// <summary>Downloads the values, in the order of their slots.</summary>
        /// <exception cref="InvalidOperationException">The buffer has overflowed.</exception>
        public T[] ToArray()
        {
            lock (values.Lock)
            {
                long count = Attempts;
                RequireRoom(count, Capacity);
                return values.ReadFirst<T>((int)count);
            }
        }

        /// <summary>Empties the buffer and clears <see cref="Overflowed"/>. Views stay valid.</summary>
        public void Reset() => attempts.Write(0, new ReadOnlySpan<long>(new long[1]));

        /// <summary>Frees the device memory.</summary>
        public void Dispose()
        {
            values.Dispose();
            attempts.Dispose();
        }

        internal static void RequireRoom(long count, int capacity)
        {
            if (count > capacity)
                throw new InvalidOperationException($"{count} values were added, but the capacity is {capacity}.");
        }
    }
}
