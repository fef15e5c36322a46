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

        /// <summary>Waits for all that is queued. Call it under the lock.</summary>
        public void Finish()
        {
            if (handle != IntPtr.Zero)
                Failure.Check(Native.Finish(handle));
        }

        private void EndBatch()
        {
            try
            {
                if (--batches == 0)
                    Finish();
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
