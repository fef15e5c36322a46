using System;
using System.Threading;

namespace ParallelGpu
{
    /// <summary>What a loop would do, found without running it.</summary>
    internal struct Survey
    {
        /// <summary>Whose buffers it uses; null if none.</summary>
        public Executor MemoryOwner;

        /// <summary>Whether the engine reaches all that it captures without the shim. The rest holds only then.</summary>
        public bool IsPlain;

        public int WrittenCount;
        public bool IsDivisible;
    }

    internal sealed unsafe partial class Executor
    {
        private volatile AsyncCalls asyncCalls;
        private volatile bool isRunningManaged;

        /// <summary>While it is true, the host may use views of this executor's buffers.</summary>
        public bool IsRunningManaged => isRunningManaged;

        public AsyncCalls Async
        {
            get
            {
#pragma warning disable 420 // Interlocked treats it as volatile
                if (asyncCalls == null)
                    Interlocked.CompareExchange(ref asyncCalls, new AsyncCalls(this, Device.ToOptions(fastMath)), null);
#pragma warning restore 420
                return asyncCalls;
            }
        }

        /// <summary>Throws what a launch would throw before it runs. The loop is cut at <paramref name="bounds"/>.</summary>
        public Survey Survey(Delegate body, params long[] bounds)
        {
            fixed (long* first = bounds)
            {
                var survey = new RuntimeSurvey { Bounds = first, PartCount = bounds.Length - 1 };
                Executor owner = Call(bounds[0], bounds[bounds.Length - 1] - bounds[0], body, IntPtr.Zero, null, &survey);
                return new Survey { MemoryOwner = owner, IsPlain = survey.PartCount > 0, WrittenCount = survey.WrittenCount, IsDivisible = survey.IsDivisible != 0 };
            }
        }

        /// <summary>Checks <paramref name="kernel"/> as for a launch, and then does <paramref name="run"/> in its place.</summary>
        public void RunManaged(long first, long count, Delegate kernel, IntPtr elementType, Action run)
        {
            lock (this)
            {
                var check = new RuntimeSurvey();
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
