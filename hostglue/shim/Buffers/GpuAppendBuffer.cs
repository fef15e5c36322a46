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
                return new GpuAppendView<T>(new GpuView<T>(values), new GpuView<long>(attempts));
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
                if (count > Capacity)
                    throw new InvalidOperationException($"{count} values were added, but the capacity is {Capacity}.");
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
    }

    /// <summary>Adds to a <see cref="GpuAppendBuffer{T}"/> from device code.</summary>
    public readonly struct GpuAppendView<T> where T : struct
    {
        private readonly GpuView<T> values;
        private readonly GpuView<long> attempts;

        internal GpuAppendView(GpuView<T> values, GpuView<long> attempts)
        {
            this.values = values;
            this.attempts = attempts;
        }

        /// <summary>The most values that the buffer holds.</summary>
        public int Capacity => values.Length;

        /// <summary>Adds a value; a full buffer drops it and is marked as overflowed.</summary>
        public void Add(T value) => TryAdd(value);

        /// <summary>The same, and says whether there was room.</summary>
        public bool TryAdd(T value)
        {
            int index;
            return TryAdd(value, out index);
        }

        /// <summary>The same, and gives the value's slot, or -1.</summary>
        public bool TryAdd(T value, out int index)
        {
            long slot = GpuAtomic.Add(ref attempts[0], 1L);
            if (slot < 0 || slot >= values.Length)
            {
                index = -1;
                return false;
            }
            index = (int)slot;
            values.Store((int)slot, value);
            return true;
        }
    }
}
