using ParallelGpu.Kernels;

namespace ParallelGpu
{
    /// <summary>
    /// Finishes a sum on a GPU. Each group adds a tile of partial results through shuffles, so two passes
    /// serve for millions. No code of the user's runs here, so the limits of grouped kernels refuse none.
    /// </summary>
    internal struct GroupSum<T, TOperation> : IGpuForKernel where T : struct where TOperation : struct, IGpuReduction<T>
    {
        private const int Items = 128, ItemElements = 32, TileLength = Items * ItemElements;

        private GpuView<T> values, totals;
        private int count, tiles;

        public static T Run(Executor executor, GpuView<T> values, int count)
        {
            int tiles = (count - 1) / TileLength + 1;
            DeviceMemory totals = executor.Spares.Take<T>(tiles);
            try
            {
                var pass = new GroupSum<T, TOperation> { values = values, totals = new GpuView<T>(totals), count = count, tiles = tiles };
                StructLoop<GroupSum<T, TOperation>>.Run(executor, 0, tiles * Items, pass);
                return tiles == 1 ? totals.ReadFirst<T>() : Run(executor, pass.totals, tiles);
            }
            finally
            {
                executor.Spares.GiveBack(totals);
            }
        }

        public void Execute(int item)
        {
            Item.Begin(tiles, 1, 1, Items, 1, 1);
            T total = default(T);
            for (int own = 0; own < ItemElements; own++)
            {
                int index = Grid.IndexX * TileLength + own * Items + Group.Index;
                if ((uint)index < (uint)count)
                    total = default(TOperation).Combine(total, values[index]);
            }
            total = Group.Reduce(total, default(TOperation));
            if (Group.Index == 0)
                totals.Store(Grid.IndexX, total);
        }
    }
}
