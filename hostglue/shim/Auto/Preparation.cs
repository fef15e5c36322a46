using System;
using System.Diagnostics;
using System.Threading;

namespace ParallelGpu
{
    /// <summary>The compiling of one loop for one kind of device.</summary>
    internal sealed class Preparation
    {
        // A loop may need a kernel and then a few variants, but not one for every call.
        private const int FruitlessLimit = 16, LongestBackOff = 16;

        private int isUnderway, fruitless, refusals;
        private long retryAt;

        public bool IsUnderway => Volatile.Read(ref isUnderway) != 0;

        /// <summary>A refusal may depend on what the loop captured, so it holds only for an ever longer while.</summary>
        public bool IsRefused => retryAt != 0 && Stopwatch.GetTimestamp() < Volatile.Read(ref retryAt);

        /// <summary>Why the loop last did not run there; null once it has.</summary>
        public string Reason { get; set; }

        /// <summary>Whether any of its kernels tests what may be a flag for stopping it.</summary>
        public bool MayPoll { get; private set; }

        public void NotePiece(Executor executor)
        {
            if (fruitless != 0)
                MayPoll = MayPoll || executor.MayPoll();
            fruitless = 0;
        }

        /// <summary>
        /// Takes over <paramref name="executor"/>, whose latest launch lacked something; or, if that is null, finds one.
        /// With <paramref name="isWanted"/> it works in the background, and asks that first.
        /// </summary>
        public void Begin(StrictPool pool, Executor executor, Delegate kernel, Func<bool> isWanted)
        {
            bool wasUnderway = Interlocked.Exchange(ref isUnderway, 1) != 0;
            if (isWanted == null)
                Prepare(pool, executor, kernel, () => true);
            else if (wasUnderway)
                executor?.GiveBack();
            else if (!CompilerThread.TryEnqueue(() => Prepare(pool, executor, kernel, isWanted)))
                End(executor, "No thread could be started to compile it.");
        }

        private void Prepare(StrictPool pool, Executor executor, Delegate kernel, Func<bool> isWanted)
        {
            string refusal = null;
            try
            {
                if (!isWanted())
                    return;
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
    }
}
