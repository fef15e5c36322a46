using System;
using System.Threading;

namespace ParallelGpu
{
    /// <summary>
    /// Gives a kernel struct the object and the delegate that a launch needs, and is reused so that a
    /// warm call allocates nothing. The engine knows it by name.
    /// </summary>
    internal sealed class StructLoop<TKernel> : IHasCoordinates where TKernel : struct, IGpuForKernel
    {
        private static StructLoop<TKernel> spare;

        private readonly Action<int> body;
        private TKernel kernel;

        private StructLoop()
        {
            body = Execute;
        }

        public static void Run(Executor executor, int fromInclusive, int toExclusive, TKernel kernel)
        {
            executor.RequireOpen();
            int count = Require.Iterations(fromInclusive, toExclusive, nameof(toExclusive));
            if (count == 0)
                return;
            StructLoop<TKernel> loop = Interlocked.Exchange(ref spare, null) ?? new StructLoop<TKernel>();
            loop.kernel = kernel;
            executor.Launch(fromInclusive, count, loop.body, IntPtr.Zero);
            loop.kernel = default(TKernel);
            Volatile.Write(ref spare, loop);
        }

        public string Locate(long iteration) => (kernel as IHasCoordinates)?.Locate(iteration);

        // On a copy, so that an iteration may change the kernel's fields.
        private void Execute(int index)
        {
            TKernel own = kernel;
            own.Execute(index);
        }
    }
}
