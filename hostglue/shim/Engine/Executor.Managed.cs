using System;
using System.Threading;

namespace ParallelGpu
{
    // The Managed back end, on which the delegate itself runs.
    internal sealed unsafe partial class Executor
    {
        private volatile bool isRunningManaged;

        /// <summary>Whether this thread may use views of this executor's buffers. Another's span could outlive its buffer.</summary>
        public bool IsRunningManaged => isRunningManaged && (Kernels.HostItem.IsRunning || Monitor.IsEntered(this));

        /// <summary>Checks <paramref name="kernel"/> as for a launch, and then does <paramref name="run"/> in its place.</summary>
        public void RunManaged(long first, long count, Delegate kernel, IntPtr elementType, Action run)
        {
            lock (this)
            {
                var check = new RuntimeDryRun();
                Call(first, count, kernel, elementType, null, &check);
                bool wasRunning = isRunningManaged;
                isRunningManaged = true;
                try
                {
                    run();
                }
                finally
                {
                    isRunningManaged = wasRunning;
                }
                // The first check could not see past static constructors that have run since.
                if (check.IsPartial != 0)
                    Call(first, count, kernel, elementType, null, &check);
            }
        }

        private void RunManaged(long first, long count, Delegate body, IntPtr elementType, RuntimeWatch* watch)
        {
            var narrow = body as Action<int>;
            var wide = body as Action<long>;
            RunManaged(first, count, body, elementType, () =>
            {
                for (long done = 0; done < count; done++)
                {
                    if (watch != null)
                        Report(watch, done);
                    if (narrow != null)
                        narrow((int)(first + done));
                    else
                        wide(first + done);
                }
            });
        }

        private static void Report(RuntimeWatch* watch, long done)
        {
            Volatile.Write(ref watch->Done, done);
            if (Volatile.Read(ref watch->Cancelled) != 0)
                throw new OperationCanceledException();
        }
    }
}
