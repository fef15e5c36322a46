using System;

namespace ParallelGpu
{
    /// <summary>
    /// The items that work through one chunk of an algorithm's input together: one on the CPU, a group
    /// on a GPU. This is all that an algorithm knows of its device. Every item makes the same calls.
    /// </summary>
    internal interface ITeam
    {
        int Size { get; }

        int Index { get; }

        /// <summary>On the host: how many chunks keep the device busy.</summary>
        int MostChunks(Executor executor);

        /// <summary>On the host: has a team run <paramref name="work"/> for each chunk.</summary>
        void Run(Gpu gpu, int chunks, Action<int> work);

        void Barrier();

        T ExclusiveScan<T, TOperation>(T value, TOperation operation, out T total) where T : struct where TOperation : struct, IGpuReduction<T>;

        /// <summary>A zero for each digit, which the items share.</summary>
        Span<int> Counters();

        void Increment(ref int counter);

        /// <summary>Moves the elements of a range, in order, each to the cursor of its digit, which then advances.</summary>
        void Distribute<TElements>(TElements elements, int first, int end, Span<int> cursors) where TElements : struct, IRadixElements;
    }

    internal readonly struct SoloTeam : ITeam
    {
        private const int ChunksPerCore = 4;

        public int Size => 1;

        public int Index => 0;

        public int MostChunks(Executor executor) => executor.ComputeUnits * ChunksPerCore;

        public void Run(Gpu gpu, int chunks, Action<int> work) => gpu.For(0, chunks, work);

        public void Barrier()
        {
        }

        public T ExclusiveScan<T, TOperation>(T value, TOperation operation, out T total) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            total = value;
            return operation.Identity;
        }

        public Span<int> Counters() => new int[Radix.Digits];

        public void Increment(ref int counter) => counter++;

        public void Distribute<TElements>(TElements elements, int first, int end, Span<int> cursors) where TElements : struct, IRadixElements
        {
            for (int index = first; index < end; index++)
                elements.Move(index, cursors[elements.Digit(index)]++);
        }
    }

    /// <summary>How an input is cut up. A chunk is a whole number of tiles; only the last can be short.</summary>
    internal readonly struct Chunks
    {
        private const int LeastLength = 4096;

        public readonly int Count, Length, Elements;

        public Chunks(int elements, int mostChunks, int tileLength)
        {
            long length = Math.Max(LeastLength, (elements - 1) / Math.Max(mostChunks, 2) + 1);
            Length = (int)((length + tileLength - 1) / tileLength * tileLength);
            Count = (elements - 1) / Length + 1;
            Elements = elements;
        }

        public int First(int chunk) => chunk * Length;

        public int End(int chunk) => (int)Math.Min((long)First(chunk) + Length, Elements);
    }
}
