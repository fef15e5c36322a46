using System;

namespace ParallelGpu
{
    /// <summary>Takes, for each element, the fold of those before it and the fold with it.</summary>
    internal interface IScanOutput<T>
    {
        void Write(int index, T exclusive, T inclusive);
    }

    /// <summary>
    /// A scan in two passes: one folds each chunk, and one folds the earlier chunks' totals and goes
    /// through the chunk again. Only the second writes, so a fault changes no array.
    /// </summary>
    internal sealed class Scanner<T, TOperation, TSource, TTeam> : IDisposable
        where T : struct where TOperation : struct, IGpuReduction<T> where TSource : struct, ISource<T> where TTeam : struct, ITeam
    {
        // An item takes this many neighbours at once: one load on a GPU, and a shorter chain on the CPU.
        private const int Run = 4;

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
            chunks = new Chunks(count, Team.MostChunks(gpu.Executor), Team.Size * Run);
            totals = gpu.Executor.Spares.Take<T>(chunks.Count);
            totalStore = new ViewStore<T>(new GpuView<T>(totals));
        }

        private static TTeam Team => default(TTeam);

        /// <summary>Both passes.</summary>
        public static void Scan<TOutput>(Gpu gpu, TSource source, int count, TOperation operation, TOutput output) where TOutput : struct, IScanOutput<T>
        {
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
                T earlier = Walk(totalStore, 0, chunk, folding.Identity, new NoOutput());
                Walk(source, chunks.First(chunk), chunks.End(chunk), earlier, output);
            });
        }

        public void Dispose() => gpu.Executor.Spares.GiveBack(totals);

        private void FoldChunk(int chunk)
        {
            T total = Walk(source, chunks.First(chunk), chunks.End(chunk), folding.Identity, new NoOutput());
            if (Team.Index == 0)
                totalStore.Write(chunk, total);
        }

        /// <summary>Scans a range that starts on a tile onto <paramref name="carry"/>, and gives the total.</summary>
        private T Walk<TInput, TOutput>(TInput input, int first, int end, T carry, TOutput output)
            where TInput : struct, ISource<T> where TOutput : struct, IScanOutput<T>
        {
            // Counting tiles shows the compiler that the indices are aligned and cannot wrap.
            int tileLength = Team.Size * Run, fullTiles = Math.Max(end, 0) / tileLength;
            for (int tile = Math.Max(first, 0) / tileLength; tile < fullTiles; tile++)
                carry = ScanTile(input, tile * tileLength + Team.Index * Run, end, true, carry, output);
            int rest = fullTiles * tileLength;
            return rest < end ? ScanTile(input, rest + Team.Index * Run, end, false, carry, output) : carry;
        }

        private T ScanTile<TInput, TOutput>(TInput input, int index, int end, bool isFull, T carry, TOutput output)
            where TInput : struct, ISource<T> where TOutput : struct, IScanOutput<T>
        {
            Folding fold = folding;
            bool has0 = isFull || (uint)index < (uint)end, has1 = isFull || (uint)(index + 1) < (uint)end;
            bool has2 = isFull || (uint)(index + 2) < (uint)end, has3 = isFull || (uint)(index + 3) < (uint)end;
            T one = has0 ? input.Read(index) : fold.Identity;
            T two = has1 ? fold.Combine(one, input.Read(index + 1)) : one;
            T three = has2 ? fold.Combine(two, input.Read(index + 2)) : two;
            T four = has3 ? fold.Combine(three, input.Read(index + 3)) : three;

            T total, before = Team.ExclusiveScan(four, fold, out total);
            before = Team.Index == 0 ? carry : fold.Combine(carry, before);
            one = fold.Combine(before, one);
            two = fold.Combine(before, two);
            three = fold.Combine(before, three);
            if (has0)
                output.Write(index, before, one);
            if (has1)
                output.Write(index + 1, one, two);
            if (has2)
                output.Write(index + 2, two, three);
            if (has3)
                output.Write(index + 3, three, fold.Combine(before, four));
            return fold.Combine(carry, total);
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

        public void Write(int index, T exclusive, T inclusive) => store.Write(index, inclusive);
    }

    internal readonly struct ExclusiveOutput<T, TStore> : IScanOutput<T> where TStore : struct, IStore<T>
    {
        private readonly TStore store;

        public ExclusiveOutput(TStore store)
        {
            this.store = store;
        }

        public void Write(int index, T exclusive, T inclusive) => store.Write(index, exclusive);
    }
}
