using System;

namespace ParallelGpu
{
    /// <summary>Adds to a <see cref="GpuAppendBuffer{T}"/> from device code.</summary>
    public readonly struct GpuAppendView<T> where T : struct
    {
        // Two cache lines, which processors fetch together.
        private const int CounterDistance = 16;

        private readonly GpuView<T> values;
        private readonly GpuView<long> attempts;

        private readonly int capacity;

        // Zero but in an AppendList.
        private readonly int shardRoom, shard;

        internal GpuAppendView(GpuView<T> values, GpuView<long> attempts, int capacity, int shardRoom = 0, int shard = 0)
        {
            this.values = values;
            this.attempts = attempts;
            this.capacity = capacity;
            this.shardRoom = shardRoom;
            this.shard = shard;
        }

        /// <summary>The most values that the buffer holds.</summary>
        public int Capacity => Math.Min(capacity, values.Length); // Asking the memory lets a loop notice its disposal.

        /// <summary>Adds a value; a full buffer drops it and is marked as overflowed.</summary>
        public void Add(T value)
        {
            if (shardRoom == 0 || Put(value, CounterOf(shard), capacity + shard * shardRoom, shardRoom) < 0)
                TryAdd(value);
        }

        /// <summary>The same, and says whether there was room.</summary>
        public bool TryAdd(T value)
        {
            int index;
            return TryAdd(value, out index);
        }

        /// <summary>The same, and gives the value's slot, or -1.</summary>
        public bool TryAdd(T value, out int index) => (index = Put(value, 0, 0, capacity)) >= 0;

        internal static int CounterOf(int shard) => (shard + 1) * CounterDistance;

        internal GpuAppendView<T> ForShard(int number) => new GpuAppendView<T>(values, attempts, capacity, shardRoom, number);

        /// <summary>Gives the value's slot in the room that begins at <paramref name="start"/>, or -1.</summary>
        private int Put(T value, int counter, int start, int room)
        {
            long slot = GpuAtomic.Add(ref attempts[counter], 1L);
            if (slot < 0 || slot >= room)
                return -1;
            values.Store(start + (int)slot, value);
            return (int)slot;
        }
    }
}
