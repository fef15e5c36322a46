using System;
using System.Linq;

namespace ParallelGpu
{
    public sealed partial class Gpu
    {
        /// <summary>Gives the elements that pass a test, in their order. The test runs twice for each.</summary>
        public T[] Filter<T>(T[] data, Func<T, bool> keep) where T : struct
        {
            RequireArray(data, nameof(data));
            Require.NotNull(keep, nameof(keep));
            if (IsGpu)
                using (GpuBuffer<T> buffer = Upload(data))
                using (GpuBuffer<T> passed = Filter(buffer, keep))
                    return passed.ToArray();

            T[] kept = null;
            Filter<T, ArrayStore<T>, SoloTeam>(new ArrayStore<T>(data), data.Length, keep, count => new ArrayStore<T>(kept = new T[count]));
            return kept;
        }

        /// <summary>Gives a new buffer of the elements that pass a test, in their order. The test runs twice for each.</summary>
        public GpuBuffer<T> Filter<T>(GpuBuffer<T> buffer, Func<T, bool> keep) where T : struct
        {
            var store = new ViewStore<T>(ViewOf(buffer));
            Require.NotNull(keep, nameof(keep));
            GpuBuffer<T> kept = null;
            Func<int, ViewStore<T>> allocate = count => new ViewStore<T>((kept = Allocate<T>(count)).View);
            try
            {
                if (GroupTeam.Suits(Device))
                    Filter<T, ViewStore<T>, GroupTeam>(store, buffer.Length, keep, allocate);
                else
                    Filter<T, ViewStore<T>, SoloTeam>(store, buffer.Length, keep, allocate);
                return kept;
            }
            catch
            {
                kept?.Dispose();
                throw;
            }
        }

        /// <summary>Counts the elements in each bin. Those whose bin is not from 0 to <paramref name="binCount"/> - 1 are left out.</summary>
        public int[] Histogram<T>(T[] data, int binCount, Func<T, int> binOf) where T : struct
        {
            RequireArray(data, nameof(data));
            return Histogram(new ArrayStore<T>(data), data.Length, binCount, binOf);
        }

        /// <summary>Counts the elements in each bin. Those whose bin is not from 0 to <paramref name="binCount"/> - 1 are left out.</summary>
        public int[] Histogram<T>(GpuBuffer<T> buffer, int binCount, Func<T, int> binOf) where T : struct
        {
            return Histogram(new ViewStore<T>(ViewOf(buffer)), buffer.Length, binCount, binOf);
        }

        private int[] Histogram<T, TSource>(TSource source, int count, int binCount, Func<T, int> binOf) where TSource : struct, ISource<T>
        {
            Require.NotNegative(binCount, nameof(binCount));
            Require.NotNull(binOf, nameof(binOf));
            var bins = new int[binCount];
            For(0, count, index =>
            {
                int bin = binOf(source.Read(index));
                if ((uint)bin < (uint)bins.Length)
                    GpuAtomic.Add(ref bins[bin], 1);
            });
            return bins;
        }

        // A scan of ones and zeros gives each element that passes its place.
        private void Filter<T, TStore, TTeam>(TStore input, int count, Func<T, bool> keep, Func<int, TStore> allocate)
            where TStore : struct, IStore<T> where TTeam : struct, ITeam
        {
            if (count == 0)
            {
                allocate(0);
                return;
            }
            var votes = new MappedSource<int>(0, index => keep(input.Read(index)) ? 1 : 0);
            using (executor.BeginBatch())
                using (var scanner = new Scanner<int, Int32Sum, MappedSource<int>, TTeam>(this, votes, count, new Int32Sum()))
                {
                    scanner.FoldChunks();
                    int keptCount = scanner.ReadTotals().Sum();
                    scanner.Write(new Compaction<T, TStore> { Input = input, Output = allocate(keptCount), Count = keptCount });
                }
        }

        private struct Compaction<T, TStore> : IScanOutput<int> where TStore : struct, IStore<T>
        {
            public TStore Input, Output;
            public int Count;

            public bool IsWanted => true;

            public void Write(int index, int exclusive, int inclusive)
            {
                if (inclusive != exclusive && (uint)exclusive < (uint)Count)
                    Output.Write(exclusive, Input.Read(index));
            }
        }
    }
}
