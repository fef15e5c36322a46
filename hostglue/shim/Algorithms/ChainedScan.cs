using System;
using System.Threading;
using ParallelGpu.Kernels;

namespace ParallelGpu
{
    /// <summary>
    /// A scan that reads its input once. Each group takes the next tile, posts its total, and waits for those of the
    /// earlier tiles in its window of 256. The last tile of a window posts the fold of all so far instead, which the
    /// next window starts from. So the grouping never depends on timing, and floating results repeat.
    /// </summary>
    internal sealed class ChainedScan<T, TOperation, TSource, TOutput>
        where T : struct where TOperation : struct, IGpuReduction<T> where TSource : struct, ISource<T> where TOutput : struct, IScanOutput<T>
    {
        private const int Window = GroupTeam.Items;

        private TSource source;
        private TOperation operation;
        private TOutput output;
        private int count, tiles;

        // By tile: what the one before it posted, and whether it has. The first flag counts the tiles taken.
        private GpuView<T> posts;
        private GpuView<int> flags;

        /// <summary>Does nothing if a group might fault, and so leave the later ones waiting, or the device cannot wait.</summary>
        public static bool TryRun(Gpu gpu, TSource source, int count, TOperation operation, TOutput output)
        {
            Executor executor = gpu.Executor;
            int tiles = (count - 1) / ScanTile<T>.Length + 1;
            if (tiles < 2 || executor.Backend != GpuBackend.Cuda)
                return false;
            DeviceMemory posts = executor.Spares.Take<T>(tiles + 1), flags = null;
            try
            {
                flags = executor.Spares.Take<int>(tiles + 1);
                var scan = new ChainedScan<T, TOperation, TSource, TOutput>
                {
                    source = source, operation = operation, output = output, count = count, tiles = tiles,
                    posts = new GpuView<T>(posts), flags = new GpuView<int>(flags),
                };
                Action<int> kernel = scan.Execute;
                if (!executor.GroupsMayWait(kernel, (long)tiles * Window))
                    return false;
                gpu.For(0, tiles + 1, new Clearing { flags = scan.flags });
                executor.Launch(0, (long)tiles * Window, kernel, IntPtr.Zero);
                return true;
            }
            finally
            {
                executor.Spares.GiveBack(posts);
                if (flags != null)
                    executor.Spares.GiveBack(flags);
            }
        }

        private void Execute(int item)
        {
            Item.Begin(tiles, 1, 1, Window, 1, 1);
            Span<T> tile = Group.Shared<T>(ScanTile<T>.Length);

            // Groups may start in any order, but one waits only for tiles that have been taken.
            int taken = Group.Broadcast(Group.Index == 0 ? GpuAtomic.Add(ref flags[0], 1) : 0, 0);
            int number = Math.Max(Math.Min(taken, tiles - 1), 0), first = number * tile.Length;
            T total, before = ScanTile.Fold(tile, source, first, count, operation, out total);
            bool endsWindow = number % Window == Window - 1;
            if (!endsWindow)
                Post(number + 1, total);
            int awaited = number / Window * Window + Group.Index;
            T carry = Group.Reduce(awaited > 0 && awaited <= number ? Await(awaited) : operation.Identity, operation);
            if (endsWindow)
                Post(number + 1, operation.Combine(carry, total));
            ScanTile.Write(tile, first, count, carry, before, operation, output);
        }

        private void Post(int number, T value)
        {
            if (Group.Index != 0)
                return;
            posts.Store(number, value);
            Volatile.Write(ref flags[number], 1);
        }

        private T Await(int number)
        {
            while (Volatile.Read(ref flags[number]) == 0)
            {
            }
            return posts[number];
        }

        private struct Clearing : IGpuForKernel
        {
            public GpuView<int> flags;

            public void Execute(int index) => flags.Store(index, 0);
        }
    }
}
