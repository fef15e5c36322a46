using System;
using System.Collections.Generic;

namespace ParallelGpu
{
    /// <summary>Loops on executors that the whole process shares, one for each set of options.</summary>
    public static class GpuParallel
    {
        private static readonly GpuOptions defaults = new GpuOptions();
        private static readonly Dictionary<long, Gpu> executors = new Dictionary<long, Gpu>();

        /// <summary>Runs <see cref="Gpu.For(int, int, Action{int})"/> on the first GPU that starts.</summary>
        public static void For(int fromInclusive, int toExclusive, Action<int> body) =>
            For(fromInclusive, toExclusive, defaults, body);

        /// <summary>Runs <see cref="Gpu.For{T}(int, int, Action{int})"/> on the first GPU that starts.</summary>
        public static void For<T>(int fromInclusive, int toExclusive, Action<int> body) =>
            For<T>(fromInclusive, toExclusive, defaults, body);

        /// <summary>Runs <see cref="Gpu.For(int, int, Action{int})"/> on the device that the options name.</summary>
        public static void For(int fromInclusive, int toExclusive, GpuOptions options, Action<int> body)
        {
            Require.NotNull(options, nameof(options));
            Require.NotNull(body, nameof(body));
            if (Require.Iterations(fromInclusive, toExclusive, nameof(toExclusive)) > 0)
                Shared(options).For(fromInclusive, toExclusive, body);
        }

        /// <summary>Runs <see cref="Gpu.For{T}(int, int, Action{int})"/> on the device that the options name.</summary>
        public static void For<T>(int fromInclusive, int toExclusive, GpuOptions options, Action<int> body)
        {
            Require.NotNull(options, nameof(options));
            Require.NotNull(body, nameof(body));
            Element<T>.Require();
            if (Require.Iterations(fromInclusive, toExclusive, nameof(toExclusive)) > 0)
                Shared(options).For<T>(fromInclusive, toExclusive, body);
        }

        private static Gpu Shared(GpuOptions options)
        {
            GpuOptions.Validate(options);
            lock (executors)
            {
                Gpu gpu;
                if (!executors.TryGetValue(options.Key, out gpu))
                    executors[options.Key] = gpu = new Gpu(options);
                return gpu;
            }
        }
    }
}
