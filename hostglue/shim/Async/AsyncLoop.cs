using System;
using System.Threading;
using System.Threading.Tasks;

namespace ParallelGpu
{
    /// <summary>One asynchronous loop. The engine calls nothing back: the two share a watch.</summary>
    internal sealed class AsyncLoop
    {
        private const int ReportMilliseconds = 50;

        private readonly long first, count;
        private readonly Delegate body;
        private readonly bool isWatched;
        private RuntimeWatch watch;

        private AsyncLoop(long first, long count, Delegate body, bool isWatched)
        {
            this.first = first;
            this.count = count;
            this.body = body;
            this.isWatched = isWatched;
        }

        public static async Task Start(Executor executor, long first, long count, Delegate body, IProgress<long> progress, CancellationToken cancellation)
        {
            cancellation.ThrowIfCancellationRequested();
            if (count == 0)
                return;
            var loop = new AsyncLoop(first, count, body, progress != null || cancellation.CanBeCanceled);
            using (cancellation.Register(() => Volatile.Write(ref loop.watch.Cancelled, 1)))
            {
                Task running = executor.Async.Run(loop, cancellation);
                Task reporting = progress == null ? Task.CompletedTask : loop.Report(running, progress);
                try
                {
                    await Task.WhenAll(running, reporting).ConfigureAwait(false);
                }
                catch (OperationCanceledException) when (cancellation.IsCancellationRequested)
                {
                    throw new OperationCanceledException(cancellation);
                }
            }
            progress?.Report(count);
        }

        public bool MayUseBuffers(Executor executor)
        {
            DryRun dryRun = executor.DryRun(body, first, first + count);
            return dryRun.MemoryOwner != null || dryRun.Keeper != IntPtr.Zero || dryRun.IsPartial;
        }

        public unsafe void Run(Executor executor)
        {
            fixed (RuntimeWatch* shared = &watch)
                executor.Launch(first, count, body, isWatched ? shared : null);
        }

        // The whole count is kept back until the results are in place.
        private async Task Report(Task running, IProgress<long> progress)
        {
            for (long reported = 0; await Task.WhenAny(running, Task.Delay(ReportMilliseconds)).ConfigureAwait(false) != running;)
            {
                long done = Volatile.Read(ref watch.Done);
                if (done > reported && done < count)
                    progress.Report(reported = done);
            }
        }
    }
}
