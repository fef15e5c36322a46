using System;

namespace ParallelGpu
{
    /// <summary>Takes, for each element, the fold of those before it and the fold with it.</summary>
    internal interface IScanOutput<T>
    {
        bool IsWanted { get; }

        void Write(int index, T exclusive, T inclusive);
    }

    /// <summary>
    /// A scan in two passes: one folds each chunk, and one folds the earlier chunks' totals and goes
    /// through the chunk again. Only the second writes, so a fault changes no array.
    /// </summary>
    internal sealed class Scanner<T, TOperation, TSource, TTeam> : IDisposable
        where T : struct where TOperation : struct, IGpuReduction<T> where TSource : struct, ISource<T> where TTeam : struct, ITeam
    {
        private readonly Gpu gpu;
        private readonly TSource source;
        private readonly Folding folding;
        private readonly Chunks chunks;
        private readonly DeviceMemory totals;
        private readonly ViewStore<T> totalStore;

        public Scanner(Gpu gpu, TSource source, int count, TOperation operation)
        {
            this.gpu = gpu;
            this.source = source;
            folding = new Folding(operation);
            chunks = new Chunks(count, Team.MostChunks(gpu.Executor), Team.TileLength<T>());
            totals = gpu.Executor.Spares.Take<T>(chunks.Count);
            totalStore = new ViewStore<T>(new GpuView<T>(totals));
        }

        private static TTeam Team => default(TTeam);

        /// <summary>Both passes, unless the device can do with one.</summary>
        public static void Scan<TOutput>(Gpu gpu, TSource source, int count, TOperation operation, TOutput output) where TOutput : struct, IScanOutput<T>
        {
            if (typeof(TTeam) == typeof(GroupTeam) && ChainedScan<T, Folding, TSource, TOutput>.TryRun(gpu, source, count, new Folding(operation), output))
                return;
            using (var scanner = new Scanner<T, TOperation, TSource, TTeam>(gpu, source, count, operation))
            {
                // Nothing needs the total of the last chunk.
                Team.Run(gpu, scanner.chunks.Count - 1, scanner.FoldChunk);
                scanner.Write(output);
            }
        }

        public void FoldChunks() => Team.Run(gpu, chunks.Count, FoldChunk);

        public T[] ReadTotals() => totals.ReadFirst<T>(chunks.Count);

        public void Write<TOutput>(TOutput output) where TOutput : struct, IScanOutput<T>
        {
            Team.Run(gpu, chunks.Count, chunk =>
            {
                Span<T> tile = Team.Tile<T>();
                T earlier = Team.Scan(tile, totalStore, 0, chunk, folding.Identity, folding, new NoOutput());
                Team.Scan(tile, source, chunks.First(chunk), chunks.End(chunk), earlier, folding, output);
            });
        }

        public void Dispose() => gpu.Executor.Spares.GiveBack(totals);

        private void FoldChunk(int chunk)
        {
            T total = Team.Scan(Team.Tile<T>(), source, chunks.First(chunk), chunks.End(chunk), folding.Identity, folding, new NoOutput());
            if (Team.Index == 0)
                totalStore.Write(chunk, total);
        }

        /// <summary>The operation, with an identity that the host has evaluated.</summary>
        private readonly struct Folding : IGpuReduction<T>
        {
            private readonly TOperation operation;

            public Folding(TOperation operation)
            {
                this.operation = operation;
                Identity = operation.Identity;
            }

            public T Identity { get; }

            public T Combine(T left, T right) => operation.Combine(left, right);
        }

        private readonly struct NoOutput : IScanOutput<T>
        {
            public bool IsWanted => false;

            public void Write(int index, T exclusive, T inclusive)
            {
            }
        }
    }

    internal readonly struct InclusiveOutput<T, TStore> : IScanOutput<T> where TStore : struct, IStore<T>
    {
        private readonly TStore store;

        public InclusiveOutput(TStore store)
        {
            this.store = store;
        }

        public bool IsWanted => true;

        public void Write(int index, T exclusive, T inclusive) => store.Write(index, inclusive);
    }

    internal readonly struct ExclusiveOutput<T, TStore> : IScanOutput<T> where TStore : struct, IStore<T>
    {
        private readonly TStore store;

        public ExclusiveOutput(TStore store)
        {
            this.store = store;
        }

        public bool IsWanted => true;

        public void Write(int index, T exclusive, T inclusive) => store.Write(index, exclusive);
    }
}
