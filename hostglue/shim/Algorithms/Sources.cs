using System;

namespace ParallelGpu
{
    /// <summary>The input of an algorithm, read on the device.</summary>
    internal interface ISource<T>
    {
        T Read(int index);
    }

    internal readonly struct MappedSource<T> : ISource<T>
    {
        private readonly int first;
        private readonly Func<int, T> map;

        public MappedSource(int first, Func<int, T> map)
        {
            this.first = first;
            this.map = map;
        }

        public T Read(int index) => map(first + index);
    }

    internal readonly struct DelegateReduction<T> : IGpuReduction<T> where T : struct
    {
        private readonly Func<T, T, T> combine;

        public DelegateReduction(T identity, Func<T, T, T> combine)
        {
            Identity = identity;
            this.combine = combine;
        }

        public T Identity { get; }

        public T Combine(T left, T right) => combine(left, right);
    }
}
