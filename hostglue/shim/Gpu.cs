using System;

namespace ParallelGpu
{
    /// <summary>
    /// Runs C# loops on one device. A call that returns no task blocks until it is done; such calls
    /// from several threads take turns.
    /// </summary>
    public sealed partial class Gpu : IDisposable
    {
        private readonly Executor executor;

#if NET
        static Gpu() => Clr.HeadStart.Begin();
#endif

        /// <summary>Opens a device: without options, the first GPU that starts.</summary>
        /// <exception cref="InvalidOperationException">No device starts.</exception>
        /// <exception cref="ArgumentOutOfRangeException">The options name no device.</exception>
#if NET
        public Gpu(GpuOptions? options = null)
#else
        public Gpu(GpuOptions options = null)
#endif
        {
            executor = new Executor(options ?? new GpuOptions());
        }

        /// <summary>The device's name, as its driver gives it.</summary>
        public string DeviceName => Device.Name;

        /// <summary>The kind of device that was chosen; never <see cref="GpuBackend.Auto"/>.</summary>
        public GpuBackend Backend => Device.Backend;

        /// <summary>Whether the device is not the CPU.</summary>
        public bool IsGpu => Device.IsGpu;

        /// <summary>What the latest loop cost, even if it faulted; all zero before the first.</summary>
        public GpuRun LastRun => executor.LastRun();

        /// <summary>
        /// Runs <paramref name="body"/> once for each index, in any order. If an iteration faults, its
        /// exception is thrown from here and no captured collection changes.
        /// </summary>
        /// <exception cref="NotSupportedException">The body does what a device cannot.</exception>
        public void For(int fromInclusive, int toExclusive, Action<int> body)
        {
            Require.NotNull(body, nameof(body));
            Run(fromInclusive, toExclusive, body, IntPtr.Zero);
        }

        /// <summary>The same, for a body whose captured collections all hold <typeparamref name="T"/>.</summary>
        public void For<T>(int fromInclusive, int toExclusive, Action<int> body)
        {
            Element<T>.Require();
            Require.NotNull(body, nameof(body));
            Run(fromInclusive, toExclusive, body, Element<T>.Id);
        }

        /// <summary>Runs <paramref name="body"/> once for each index of a 64-bit range.</summary>
        public void For(long from, long to, Action<long> body)
        {
            Require.NotNull(body, nameof(body));
            executor.RequireOpen();
            long count = Require.Iterations(from, to, nameof(to));
            if (count > 0)
                executor.Launch(from, count, body, IntPtr.Zero);
        }

        /// <summary>Closes the device, and frees every buffer that was made on it.</summary>
        public void Dispose() => executor.Dispose();

        private void Run(int fromInclusive, int toExclusive, Action<int> body, IntPtr elementType)
        {
            executor.RequireOpen();
            int count = Require.Iterations(fromInclusive, toExclusive, nameof(toExclusive));
            if (count > 0)
                executor.Launch(fromInclusive, count, body, elementType);
        }
    }
}
