using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace ParallelGpu
{
    /// <summary>
    /// The asynchronous calls of one executor. Those that use its buffers run on it, in the order in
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
                if (loop == null || !await TryBeside(loop, left, cancellation).ConfigureAwait(false))
                    await earlier.ContinueWith(done => work(), cancellation, TaskContinuationOptions.None, TaskScheduler.Default).ConfigureAwait(false);
            }
            finally
            {
                left.TrySetResult(true);
            }
        }

        private async Task<bool> TryBeside(AsyncLoop loop, TaskCompletionSource<bool> left, CancellationToken cancellation)
        {
            await sides.WaitAsync(cancellation).ConfigureAwait(false);
            try
            {
                return await Task.Run(() => TryOnSide(loop, left), cancellation).ConfigureAwait(false);
            }
            finally
            {
                sides.Release();
            }
        }

        private bool TryOnSide(AsyncLoop loop, TaskCompletionSource<bool> left)
        {
            executor.RequireOpen();
            Executor side;
            lock (idleSides)
                side = idleSides.Count > 0 ? idleSides.Pop() : null;
            side = side ?? new Executor(options);
            try
            {
                if (loop.UsesBuffers(side))
                    return false;
                left.SetResult(true);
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
