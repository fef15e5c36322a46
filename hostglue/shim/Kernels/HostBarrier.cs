using System;
using System.Threading;

namespace ParallelGpu.Kernels
{
    /// <summary>A barrier that threads may leave for good, and that can be cancelled.</summary>
    internal sealed class HostBarrier
    {
        private int expected, arrived;
        private long generation;
        private bool cancelled;

        public HostBarrier(int expected)
        {
            this.expected = expected;
        }

        public void Wait()
        {
            if (!TryWait())
                throw new OperationCanceledException("Another item of the group has faulted.");
        }

        /// <summary>False if it was cancelled before all had arrived.</summary>
        public bool TryWait()
        {
            lock (this)
            {
                long joined = generation;
                arrived++;
                ReleaseIfFull();
                while (generation == joined && !cancelled)
                    Monitor.Wait(this);
                return generation != joined;
            }
        }

        public void Leave()
        {
            lock (this)
            {
                expected--;
                ReleaseIfFull();
            }
        }

        public void Cancel()
        {
            lock (this)
            {
                cancelled = true;
                Monitor.PulseAll(this);
            }
        }

        private void ReleaseIfFull()
        {
            if (cancelled || arrived < expected)
                return;
            arrived = 0;
            generation++;
            Monitor.PulseAll(this);
        }
    }
}
