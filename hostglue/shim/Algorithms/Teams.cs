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

        /// <summary>How many elements a scan takes at a time.</summary>
        int TileLength<T>();

        /// <summary>The memory that a scan works in.</summary>
        Span<T> Tile<T>() where T : struct;

        /// <summary>Scans a range that starts on a tile onto <paramref name="carry"/>, and gives the total.</summary>
        T Scan<T, TOperation, TInput, TOutput>(Span<T> tile, TInput input, int first, int end, T carry, TOperation operation, TOutput output)
            where T : struct where TOperation : struct, IGpuReduction<T> where TInput : struct, ISource<T> where TOutput : struct, IScanOutput<T>;

        /// <summary>A zero for each digit, which the items share.</summary>
        Span<int> Counters();

        void Increment(ref int counter);

        /// <summary>Moves the elements of a range, in order, each to the cursor of its digit, which then advances.</summary>
        void Distribute<TKey, TValue, TElements>(TElements elements, int first, int end, Span<int> cursors)
            where TKey : struct where TValue : struct where TElements : struct, IRadixElements<TKey, TValue>;
    }

    internal readonly struct SoloTeam : ITeam
    {
        private const int ChunksPerCore = 4;

        // Folding this many neighbours first shortens the chain from one to the next.
        private const int ScanRun = 4;

        public int Size => 1;

        public int Index => 0;

        public int MostChunks(Executor executor) => executor.ComputeUnits * ChunksPerCore;

        public void Run(Gpu gpu, int chunks, Action<int> work) => gpu.For(0, chunks, work);

        public void Barrier()
        {
        }

        public int TileLength<T>() => ScanRun;

        public Span<T> Tile<T>() where T : struct => default(Span<T>);

        public T Scan<T, TOperation, TInput, TOutput>(Span<T> tile, TInput input, int first, int end, T carry, TOperation operation, TOutput output)
            where T : struct where TOperation : struct, IGpuReduction<T> where TInput : struct, ISource<T> where TOutput : struct, IScanOutput<T>
        {
            // Counting runs shows the compiler that the indices cannot wrap.
            int fullRuns = Math.Max(end, 0) / ScanRun;
            for (int run = Math.Max(first, 0) / ScanRun; run < fullRuns; run++)
            {
                int index = run * ScanRun;
                T one = input.Read(index), two = operation.Combine(one, input.Read(index + 1));
                T three = operation.Combine(two, input.Read(index + 2)), four = operation.Combine(three, input.Read(index + 3));
                one = operation.Combine(carry, one);
                two = operation.Combine(carry, two);
                three = operation.Combine(carry, three);
                four = operation.Combine(carry, four);
                output.Write(index, carry, one);
                output.Write(index + 1, one, two);
                output.Write(index + 2, two, three);
                output.Write(index + 3, three, four);
                carry = four;
            }
            for (int index = fullRuns * ScanRun; index < end; index++)
            {
                T next = operation.Combine(carry, input.Read(index));
                output.Write(index, carry, next);
                carry = next;
            }
            return carry;
        }

        public Span<int> Counters() => new int[Radix.Digits];

        public void Increment(ref int counter) => counter++;

        public void Distribute<TKey, TValue, TElements>(TElements elements, int first, int end, Span<int> cursors)
            where TKey : struct where TValue : struct where TElements : struct, IRadixElements<TKey, TValue>
        {
            for (int index = first; index < end; index++)
            {
                TKey key = elements.Key(index);
                int place = cursors[elements.Digit(key)]++;
                elements.PutKey(place, key);
                elements.PutValue(place, elements.Value(index));
            }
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
