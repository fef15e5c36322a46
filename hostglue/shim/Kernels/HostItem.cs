using System;
using System.Collections.Generic;

namespace ParallelGpu.Kernels
{
    /// <summary>The item that a thread of the host is running.</summary>
    internal sealed class HostItem
    {
        [ThreadStatic]
        private static HostItem current;

        private readonly object[] sent;
        private readonly int lane;
        private readonly Dictionary<(int, Type), int> arrayCounts = new Dictionary<(int, Type), int>();

        public HostItem(HostGrid grid, HostGroup group, int index)
        {
            Grid = grid;
            Group = group;
            Warp = group.Warps[index / HostGrid.WarpSize];
            sent = group.Sent[index / HostGrid.WarpSize];
            lane = index % HostGrid.WarpSize;
            Values[Item.Flat] = index;
            Values[Item.WarpSize] = HostGrid.WarpSize;
            Values[Item.NativeWarps] = 1;
        }

        public static bool IsRunning => current != null;

        public static HostItem Current
        {
            get
            {
                if (current == null)
                    throw new InvalidOperationException("Grid, Group and Warp work only inside the body of Gpu.Launch.");
                return current;
            }
        }

        public HostGrid Grid { get; }

        public HostGroup Group { get; }

        public HostBarrier Warp { get; }

        public int[] Values { get; } = new int[Item.NativeWarps + 1];

        public void Run(Action body)
        {
            current = this;
            body();
            Group.Barrier.Leave();
            Warp.Leave();
        }

        /// <summary>The host cannot tell one place in the code from another, so it counts the calls of each length and type.</summary>
        public T[] NextArray<T>(int length)
        {
            int earlier;
            arrayCounts.TryGetValue((length, typeof(T)), out earlier);
            arrayCounts[(length, typeof(T))] = earlier + 1;
            return Group.Shared<T>(earlier, length);
        }

        /// <summary>Gives what each lane passed; null for one that has returned.</summary>
        public object[] Exchange(object value)
        {
            sent[lane] = value;
            Warp.Wait();
            var received = (object[])sent.Clone();
            Warp.Wait();
            sent[lane] = null;
            return received;
        }
    }
}
