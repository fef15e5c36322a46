using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;
using System.Threading.Tasks;

namespace ParallelGpu
{
    /// <summary>
    /// Runs a loop with Parallel while its kernel is compiled. Ranges are handed out in order, so that
    /// what is left for the kernel is one range too.
    /// </summary>
    internal sealed class InterimLoop
    {
        private const int FewestRangesPerCore = 64, FirstPauseMilliseconds = 20, LastPauseMilliseconds = 2000;

        private static readonly long RangeTicks = Tuner.Ticks(0.1);

        private long next, handedOut, finished;
        private long finishedAtPause = -1;
        private int pauseMilliseconds = FirstPauseMilliseconds;

        /// <summary>Returns the first iteration that has not run.</summary>
        public static long Run(long from, long to, ParallelOptions options, Delegate kernel, Preparation preparation)
        {
            var loop = new InterimLoop { next = from };
            var narrow = kernel as Action<int>;
            var wide = kernel as Action<long>;
            Parallel.ForEach(Partitioner.Create(loop.Ranges(to, preparation), EnumerablePartitionerOptions.NoBuffering), options, (range, state) =>
            {
                try
                {
                    for (long index = range.Item1; index < range.Item2 && !state.ShouldExitCurrentIteration; index++)
                        if (narrow != null)
                            narrow((int)index);
                        else
                            wide(index);
                }
                finally
                {
                    Interlocked.Increment(ref loop.finished);
                }
            });
            return loop.next;
        }

        // They grow while they are asked for quickly. Iterations that block therefore get a thread each.
        private IEnumerable<Tuple<long, long>> Ranges(long end, Preparation preparation)
        {
            long length = 1, latestTicks = 0;
            while (next < end && (preparation.IsUnderway || !TryDrain()))
            {
                long ticks = Stopwatch.GetTimestamp();
                length = ticks - latestTicks < RangeTicks ? 2 * length : length / 2;
                length = Math.Max(Math.Min(length, (end - next) / (FewestRangesPerCore * AutoCall.Cores)), 1);
                latestTicks = ticks;
                handedOut++;
                yield return Tuple.Create(next, next += length);
            }
        }

        // An iteration may be waiting for a later one, so the loop can end early only once all that
        // have begun are done. It pauses for them, a few times and never while they seem stuck.
        private bool TryDrain()
        {
            if (Volatile.Read(ref finished) == finishedAtPause || pauseMilliseconds > LastPauseMilliseconds)
                return false;
            bool isDrained = SpinWait.SpinUntil(() => Volatile.Read(ref finished) == handedOut, pauseMilliseconds);
            finishedAtPause = Volatile.Read(ref finished);
            pauseMilliseconds *= 2;
            return isDrained;
        }
    }
}
