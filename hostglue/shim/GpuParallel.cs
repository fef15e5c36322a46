using System;
using System.Collections.Generic;

namespace ParallelGpu
{
    /// <summary>Loops on executors that the whole process shares. Calls at the same time get one each.</summary>
    public static class GpuParallel
    {
        private static readonly GpuOptions defaults = new GpuOptions();
        private static readonly Dictionary<long, ExecutorPool> pools = new Dictionary<long, ExecutorPool>();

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
            int count = Require.Iterations(fromInclusive, toExclusive, nameof(toExclusive));
            if (count > 0)
                Launch(Take(options), fromInclusive, count, body, null);
        }

        /// <summary>Runs <see cref="Gpu.For{T}(int, int, Action{int})"/> on the device that the options name.</summary>
        public static void For<T>(int fromInclusive, int toExclusive, GpuOptions options, Action<int> body)
        {
            Require.NotNull(options, nameof(options));
            Require.NotNull(body, nameof(body));
            Element<T>.Require();
            int count = Require.Iterations(fromInclusive, toExclusive, nameof(toExclusive));
            if (count > 0)
                Launch(Take(options), fromInclusive, count, body, () => Element<T>.Id);
        }

        private static void Launch(Executor executor, int first, int count, Action<int> body, Func<IntPtr> elementType)
        {
            try
            {
                executor.Launch(first, count, body, elementType?.Invoke() ?? IntPtr.Zero);
            }
            finally
            {
                executor.GiveBack();
            }
        }

        private static Executor Take(GpuOptions options)
        {
            GpuOptions.Validate(options);
            ExecutorPool pool;
            lock (pools)
                if (!pools.TryGetValue(options.Key, out pool))
                    pools[options.Key] = pool = NewPool(options);
            return pool.Take();
        }

        // On Mono the caller may change its options later.
        private static ExecutorPool NewPool(GpuOptions options)
        {
            var copy = new GpuOptions { Backend = options.Backend, DeviceIndex = options.DeviceIndex, AllowCpuFallback = options.AllowCpuFallback, FastMath = options.FastMath };
            return new ExecutorPool(() => new Gpu(copy).Executor);
        }
    }
}
