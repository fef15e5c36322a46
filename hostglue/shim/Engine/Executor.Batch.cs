using System;
using System.Threading;

namespace ParallelGpu
{
    internal sealed unsafe partial class Executor
    {
        private int batches;

        /// <summary>
        /// Holds the lock until it is disposed. Meanwhile a GPU's launches over device memory may return once
        /// they are queued; reading a result waits for them, and so does the end of the outermost batch.
        /// </summary>
        public Batch BeginBatch()
        {
            Monitor.Enter(this);
            batches++;
            return new Batch(this);
        }

        private void EndBatch()
        {
            try
            {
                if (--batches == 0 && handle != IntPtr.Zero)
                    Failure.Check(Native.Finish(handle));
            }
            finally
            {
                Monitor.Exit(this);
            }
        }

        public readonly struct Batch : IDisposable
        {
            private readonly Executor executor;

            public Batch(Executor executor)
            {
                this.executor = executor;
            }

            public void Dispose() => executor.EndBatch();
        }
    }
}
