using System;
using System.Collections.Generic;

namespace ParallelGpu.Kernels
{
    /// <summary>What the items of a group share on the host.</summary>
    internal sealed class HostGroup
    {
        private const int ScratchNumber = -1;

        private readonly Dictionary<(int, int, Type), Array> arrays = new Dictionary<(int, int, Type), Array>();

        public HostGroup(int number, int size)
        {
            Number = number;
            Barrier = new HostBarrier(size);
            Warps = new HostBarrier[(size + HostGrid.WarpSize - 1) / HostGrid.WarpSize];
            Sent = new object[Warps.Length][];
            for (int warp = 0; warp < Warps.Length; warp++)
            {
                Warps[warp] = new HostBarrier(Math.Min(HostGrid.WarpSize, size - warp * HostGrid.WarpSize));
                Sent[warp] = new object[HostGrid.WarpSize];
            }
        }

        public int Number { get; }

        public HostBarrier Barrier { get; }

        public HostBarrier[] Warps { get; }

        /// <summary>By warp and lane.</summary>
        public object[][] Sent { get; }

        public T[] Scratch<T>(int length) => Shared<T>(ScratchNumber, length);

        public T[] Shared<T>(int number, int length)
        {
            Require.NotNegative(length, nameof(length));
            lock (arrays)
            {
                Array array;
                if (!arrays.TryGetValue((number, length, typeof(T)), out array))
                    arrays.Add((number, length, typeof(T)), array = new T[length]);
                return (T[])array;
            }
        }

        public void Cancel()
        {
            Barrier.Cancel();
            foreach (HostBarrier warp in Warps)
                warp.Cancel();
        }
    }
}
