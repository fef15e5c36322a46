using System;
using System.Threading;

namespace ParallelGpu.Kernels
{
    /// <summary>A barrier that threads may leave for good, and that can be called off.</summary>
    internal sealed class Meeting
    {
        private int expected, arrived;
        private long round;
        private bool cancelled;

        public Meeting(int expected)
        {
            this.expected = expected;
        }

        public void Wait()
        {
            if (!TryWait())
                throw new OperationCanceledException("Another item of the group has faulted.");
        }

        /// <summary>False if it was called off before all had arrived.</summary>
        public bool TryWait()
        {
            lock (this)
            {
                long joined = round;
                arrived++;
                EndRoundIfFull();
                while (round == joined && !cancelled)
                    Monitor.Wait(this);
                return round != joined;
            }
        }

        public void Leave()
        {
            lock (this)
            {
                expected--;
                EndRoundIfFull();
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

        private void EndRoundIfFull()
        {
            if (cancelled || arrived < expected)
                return;
            arrived = 0;
            round++;
            Monitor.PulseAll(this);
        }
    }
}
