using System;

namespace ParallelGpu
{
    // Changes to a buffer that need not pass through the host. Each is a small loop.
    public sealed partial class GpuBuffer<T>
    {
        private const int StagingBytes = 16 << 20;

        /// <summary>Sets every element.</summary>
        public void Fill(T value) => Fill(value, 0, Length);

        /// <summary>Sets <paramref name="count"/> elements, from <paramref name="offset"/> on.</summary>
        public void Fill(T value, int offset, int count)
        {
            GpuView<T> view = DeviceView;
            Require.Within(offset, Length, nameof(offset));
            Require.Within(count, Length - offset, nameof(count));
            StructLoop<Filler>.Run(Memory.Owner, offset, offset + count, new Filler { buffer = view, value = value });
        }

        /// <summary>Copies all elements to a buffer of the same length.</summary>
        public void CopyToBuffer(GpuBuffer<T> destination)
        {
            Require.NotNull(destination, nameof(destination));
            if (destination.Length != Length)
                throw new ArgumentException($"The destination has {destination.Length} elements and the source {Length}; pass offsets to copy a part.", nameof(destination));
            CopyToBuffer(0, destination, 0, Length);
        }

        /// <summary>Copies a part to a buffer, which may be this one or belong to another <see cref="Gpu"/>. The parts may overlap.</summary>
        public void CopyToBuffer(int sourceOffset, GpuBuffer<T> destination, int destinationOffset, int count)
        {
            Require.NotNull(destination, nameof(destination));
            Memory.RequireLive();
            destination.Memory.RequireLive();
            Require.Within(sourceOffset, Length, nameof(sourceOffset));
            Require.Within(destinationOffset, destination.Length, nameof(destinationOffset));
            Require.Within(count, Math.Min(Length - sourceOffset, destination.Length - destinationOffset), nameof(count));
            if (destination.Memory.Owner != Memory.Owner)
                CopyThroughHost(sourceOffset, destination, destinationOffset, count);
            else if (destination != this || Math.Abs(sourceOffset - destinationOffset) >= count)
                CopyApart(sourceOffset, destination, destinationOffset, count);
            else
                lock (Memory.Lock)
                    using (var spare = new GpuBuffer<T>(DeviceMemory.Allocate<T>(Memory.Owner, count)))
                    {
                        CopyApart(sourceOffset, spare, 0, count);
                        spare.CopyApart(0, this, destinationOffset, count);
                    }
        }

        private void CopyApart(int sourceOffset, GpuBuffer<T> destination, int destinationOffset, int count) =>
            StructLoop<Copier>.Run(Memory.Owner, destinationOffset, destinationOffset + count,
                new Copier { source = View, destination = destination.View, shift = sourceOffset - destinationOffset });

        private void CopyThroughHost(int sourceOffset, GpuBuffer<T> destination, int destinationOffset, int count)
        {
            var staging = new T[Math.Min(count, StagingBytes / Memory.ElementBytes + 1)];
            for (int done = 0, length; done < count; done += length)
            {
                length = Math.Min(staging.Length, count - done);
                CopyTo(sourceOffset + done, staging, 0, length);
                destination.CopyFrom(destinationOffset + done, staging, 0, length);
            }
        }

        private struct Filler : IGpuForKernel
        {
            public GpuView<T> buffer;
            public T value;

            public void Execute(int index) => buffer.Store(index, value);
        }

        private struct Copier : IGpuForKernel
        {
            public GpuView<T> source, destination;
            public int shift;

            public void Execute(int index) => destination.Store(index, source[index + shift]);
        }
    }
}
