using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;

namespace ParallelGpu
{
    /// <summary>The compiling of one loop for one kind of device, on a thread that lasts while there is such work.</summary>
    internal sealed class Preparation
    {
        // A loop may need a kernel and then a few variants, but not one for every call.
        private const int FruitlessLimit = 16, LongestBackOff = 16;

        private static readonly Queue<Action> jobs = new Queue<Action>();
        private static bool hasThread;

        private int isUnderway, fruitless, refusals;
        private long retryAt;

        public bool IsUnderway => Volatile.Read(ref isUnderway) != 0;

        /// <summary>A refusal may depend on what the loop captured, so it holds only for an ever longer while.</summary>
        public bool IsRefused => retryAt != 0 && Stopwatch.GetTimestamp() < Volatile.Read(ref retryAt);

        /// <summary>Why the loop last did not run there; null once it has.</summary>
        public string Reason { get; set; }

        public void NoteRun()
        {
            fruitless = 0;
            Reason = null;
        }

        /// <summary>Takes over <paramref name="executor"/>, whose latest launch lacked something; or, if that is null, finds one.</summary>
        public void Begin(StrictPool pool, Executor executor, Delegate kernel, bool waits)
        {
            if (Interlocked.Exchange(ref isUnderway, 1) != 0 && !waits)
            {
                executor?.GiveBack();
                return;
            }
            Action job = () => Prepare(pool, executor, kernel);
            if (waits)
                job();
            else if (!TryEnqueue(job))
                End(executor, "No thread could be started to compile it.");
        }

        private void Prepare(StrictPool pool, Executor executor, Delegate kernel)
        {
            string refusal = null;
            try
            {
                executor = executor ?? pool.TakeOrOpen();
                refusal = executor == null ? pool.Absence : executor.Prepare(kernel);
                if (refusal == null && executor != null && ++fruitless > FruitlessLimit)
                    refusal = "The types or delegates that it captures keep changing.";
            }
            catch (Exception error)
            {
                refusal = error.Message;
            }
            finally
            {
                End(executor, refusal);
            }
        }

        private void End(Executor executor, string refusal)
        {
            executor?.GiveBack();
            if (refusal != null)
            {
                Reason = refusal;
                Volatile.Write(ref retryAt, Stopwatch.GetTimestamp() + (Stopwatch.Frequency << Math.Min(refusals += 2, LongestBackOff)));
            }
            Volatile.Write(ref isUnderway, 0);
        }

        // Not on the thread pool, which the loop itself is keeping busy.
        private static bool TryEnqueue(Action job)
        {
            lock (jobs)
            {
                try
                {
                    if (!hasThread)
                        new Thread(Serve) { IsBackground = true, Name = "cilgpu compiler" }
#if NET
                            .UnsafeStart();
#else
                            .Start();
#endif
                }
                catch (SystemException)
                {
                    return false;
                }
                jobs.Enqueue(job);
                return hasThread = true;
            }
        }

        private static void Serve()
        {
            for (; ; )
            {
                Action job;
                lock (jobs)
                {
                    if (!(hasThread = jobs.Count > 0))
                        return;
                    job = jobs.Dequeue();
                }
                job();
            }
        }
    }
}
