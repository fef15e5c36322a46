using System;

namespace ParallelGpu
{
    public sealed partial class Gpu
    {
        /// <summary>Folds an array from left to right, grouping freely but the same way on every run.</summary>
        public T Reduce<T, TOperation>(T[] data, TOperation operation) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            Require.NotNull(data, nameof(data));
            return Reducer<T, TOperation>.Run(executor, new ArrayStore<T>(data), data.Length, operation);
        }

        /// <summary>Folds a buffer from left to right, grouping freely but the same way on every run.</summary>
        public T Reduce<T, TOperation>(GpuBuffer<T> buffer, TOperation operation) where T : struct where TOperation : struct, IGpuReduction<T>
        {
            var source = new ViewStore<T>(ViewOf(buffer));
            return Reducer<T, TOperation>.Run(executor, source, buffer.Length, operation);
        }

        /// <summary>
        /// Folds <c>map(i)</c> over [from, to) from left to right, without storing the values.
        /// <paramref name="combine"/> must be associative; an empty range gives <paramref name="identity"/>.
        /// </summary>
        public T Reduce<T>(int from, int to, Func<int, T> map, T identity, Func<T, T, T> combine) where T : struct
        {
            Require.NotNull(map, nameof(map));
            Require.NotNull(combine, nameof(combine));
            return ReduceRange(from, to, map, new DelegateReduction<T>(identity, combine));
        }

        /// <summary>Adds <c>map(i)</c> over [from, to), wrapping on overflow.</summary>
        public int Sum(int from, int to, Func<int, int> map) => ReduceRange(from, to, map, new Int32Sum());

        /// <summary>Adds <c>map(i)</c> over [from, to), wrapping on overflow.</summary>
        public uint Sum(int from, int to, Func<int, uint> map) => ReduceRange(from, to, map, new UInt32Sum());

        /// <summary>Adds <c>map(i)</c> over [from, to), wrapping on overflow.</summary>
        public long Sum(int from, int to, Func<int, long> map) => ReduceRange(from, to, map, new Int64Sum());

        /// <summary>Adds <c>map(i)</c> over [from, to), wrapping on overflow.</summary>
        public ulong Sum(int from, int to, Func<int, ulong> map) => ReduceRange(from, to, map, new UInt64Sum());

        /// <summary>Adds <c>map(i)</c> over [from, to), in any order, the same on every run.</summary>
        public float Sum(int from, int to, Func<int, float> map) => ReduceRange(from, to, map, new Float32Sum());

        /// <summary>Adds <c>map(i)</c> over [from, to), in any order, the same on every run.</summary>
        public double Sum(int from, int to, Func<int, double> map) => ReduceRange(from, to, map, new Float64Sum());

        private T ReduceRange<T, TOperation>(int from, int to, Func<int, T> map, TOperation operation)
            where T : struct where TOperation : struct, IGpuReduction<T>
        {
            Require.NotNull(map, nameof(map));
            executor.RequireOpen();
            return Reducer<T, TOperation>.Run(executor, new MappedSource<T>(from, map), Require.Iterations(from, to, nameof(to)), operation);
        }
    }
}
