using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace ParallelGpu
{
    /// <summary>
    /// The asynchronous calls of one executor. Those that may use its buffers run on it, in the order in
    /// which they were made. Any other loop runs at once, on a further executor for the same device.
    /// </summary>
    internal sealed class AsyncCalls : IDisposable
    {
        private const int SideLimit = 3;

        private readonly Executor executor;
        private readonly GpuOptions options;
        private readonly SemaphoreSlim sides = new SemaphoreSlim(SideLimit);
        private readonly Stack<Executor> idleSides = new Stack<Executor>();
        private Task queue = Task.CompletedTask;
        private bool closed;

        public AsyncCalls(Executor executor, GpuOptions options)
        {
            this.executor = executor;
            this.options = options;
        }

        /// <summary>Runs <paramref name="work"/> after the earlier calls that use buffers.</summary>
        public Task InTurn(Action work, CancellationToken cancellation) => Queue(null, work, cancellation);

        public Task Run(AsyncLoop loop, CancellationToken cancellation) => Queue(executor.IsManaged ? null : loop, () => loop.Run(executor), cancellation);

        public void Dispose()
        {
            lock (idleSides)
            {
                closed = true;
                while (idleSides.Count > 0)
                    idleSides.Pop().Dispose();
            }
        }

        // Whether a loop uses buffers is found out later, so each takes a place in the queue.
        private async Task Queue(AsyncLoop loop, Action work, CancellationToken cancellation)
        {
            var left = new TaskCompletionSource<bool>(TaskCreationOptions.RunContinuationsAsynchronously);
            Task earlier;
            lock (sides)
            {
                earlier = queue;
                queue = Task.WhenAll(earlier, left.Task);
            }
            try
            {
                if (loop == null || !await TryBeside(loop, earlier, left, cancellation).ConfigureAwait(false))
                    await earlier.ContinueWith(done => work(), cancellation, TaskContinuationOptions.None, TaskScheduler.Default).ConfigureAwait(false);
            }
            finally
            {
                left.TrySetResult(true);
            }
        }

        private async Task<bool> TryBeside(AsyncLoop loop, Task earlier, TaskCompletionSource<bool> left, CancellationToken cancellation)
        {
            Task seat = sides.WaitAsync(cancellation);
            try
            {
                // The queue must not wait for loops on the sides, which may run for any time.
                if (await Task.WhenAny(seat, earlier).ConfigureAwait(false) != seat)
                {
                    if (await Task.Run(() => loop.MayUseBuffers(executor), cancellation).ConfigureAwait(false))
                        return false;
                    left.SetResult(true);
                }
                await seat.ConfigureAwait(false);
                return await Task.Run(() => TryOnSide(loop, left), cancellation).ConfigureAwait(false);
            }
            finally
            {
                GiveUp(seat);
            }
        }

        private void GiveUp(Task seat) => seat.ContinueWith(taken => sides.Release(), CancellationToken.None,
            TaskContinuationOptions.OnlyOnRanToCompletion | TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default);

        private bool TryOnSide(AsyncLoop loop, TaskCompletionSource<bool> left)
        {
            executor.RequireOpen();
            Executor side;
            lock (idleSides)
                side = idleSides.Count > 0 ? idleSides.Pop() : null;
            side = side ?? new Executor(options);
            try
            {
                if (loop.MayUseBuffers(side))
                    return false;
                left.TrySetResult(true);
                loop.Run(side);
                return true;
            }
            finally
            {
                lock (idleSides)
                {
                    idleSides.Push(side);
                    if (closed)
                        Dispose();
                }
            }
        }
    }
}
