using System;

namespace ParallelGpu
{
    /// <summary>
    /// Where one <c>Collect</c> puts its values. Cores that share a counter spend their time passing it
    /// around, so on the CPU each stretch of the range has a shard, with a counter and room of its own.
    /// Shards lie after the common room, which takes what they cannot, and is first in the result.
    /// </summary>
    internal readonly struct AppendList<T> : IDisposable where T : struct
    {
        private const int ShardsPerCore = 16, LeastSharedIterations = 1 << 14, MostShardBytes = 256 << 20;

        /// <summary>An iteration's position in the range, shifted by this, is its shard.</summary>
        public readonly int Shift;

        private readonly SpareMemory spares;
        private readonly DeviceMemory values, attempts;
        private readonly int capacity, shards, shardRoom;

        public AppendList(Executor executor, int capacity, int iterations) : this()
        {
            this.capacity = capacity;
            spares = executor.Spares;
            if (executor.Backend == GpuBackend.Cpu && iterations >= LeastSharedIterations)
            {
                while ((iterations - 1) >> Shift >= executor.ComputeUnits * ShardsPerCore)
                    Shift++;
                shards = ((iterations - 1) >> Shift) + 1;
                shardRoom = Math.Min(Math.Min(capacity, int.MaxValue - capacity), MostShardBytes / Element<T>.Bytes) / shards;
            }
            values = spares.Take<T>(capacity + shards * shardRoom);
            attempts = spares.Take<long>(CounterCount);
            attempts.Write(0, new ReadOnlySpan<long>(new long[CounterCount]));
        }

        public GpuAppendView<T> View => new GpuAppendView<T>(new GpuView<T>(values), new GpuView<long>(attempts), capacity, shardRoom);

        private int CounterCount => GpuAppendView<T>.CounterOf(shards - 1) + 1;

        public T[] ToArray()
        {
            long[] counters = attempts.ReadFirst<long>(CounterCount);
            long total = counters[0];
            for (int shard = 0; shard < shards; shard++)
                total += HeldBy(shard, counters);
            GpuAppendBuffer<T>.RequireRoom(total, capacity);

            var result = new T[total];
            int filled = (int)counters[0];
            values.Read(0, new Span<T>(result, 0, filled));
            for (int shard = 0; shard < shards; filled += HeldBy(shard++, counters))
                values.Read(capacity + shard * shardRoom, new Span<T>(result, filled, HeldBy(shard, counters)));
            return result;
        }

        public void Dispose()
        {
            spares.GiveBack(values);
            spares.GiveBack(attempts);
        }

        private int HeldBy(int shard, long[] counters) => (int)Math.Min(counters[GpuAppendView<T>.CounterOf(shard)], shardRoom);
    }
}
