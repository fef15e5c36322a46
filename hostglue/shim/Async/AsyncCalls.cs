using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace ParallelGpu
{
    /// <summary>
    /// The asynchronous calls of one executor. Those that may use its buffers or kept arrays run on it, in
    /// the order in which they were made. Any other loop runs at once, on a further executor for the same device.
    /// </summary>
    internal sealed class AsyncCalls : IDisposable
    {
        private const int WorkerLimit = 3;

        private readonly Executor executor;
        private readonly GpuOptions options;
        private readonly SemaphoreSlim permits = new SemaphoreSlim(WorkerLimit);
        private readonly Stack<Executor> idleWorkers = new Stack<Executor>();
        private Task queue = Task.CompletedTask;
        private bool closed;

        public AsyncCalls(Executor executor, GpuOptions options)
        {
            this.executor = executor;
            this.options = options;
        }

        /// <summary>Runs <paramref name="work"/> after the earlier calls that use buffers.</summary>
        public Task Enqueue(Action work, CancellationToken cancellation) => Queue(null, work, cancellation);

        public Task Run(AsyncLoop loop, CancellationToken cancellation) => Queue(executor.IsManaged ? null : loop, () => loop.Run(executor), cancellation);

        public void Dispose()
        {
            lock (idleWorkers)
            {
                closed = true;
                while (idleWorkers.Count > 0)
                    idleWorkers.Pop().Dispose();
            }
        }

        // Whether a loop uses buffers is found out later, so each takes a place in the queue.
        private async Task Queue(AsyncLoop loop, Action work, CancellationToken cancellation)
        {
            var left = new TaskCompletionSource<bool>(TaskCreationOptions.RunContinuationsAsynchronously);
            Task earlier;
            lock (permits)
            {
                earlier = queue;
                queue = Task.WhenAll(earlier, left.Task);
            }
            try
            {
                if (loop == null || !await TryConcurrently(loop, earlier, left, cancellation).ConfigureAwait(false))
                    await earlier.ContinueWith(done => work(), cancellation, TaskContinuationOptions.None, TaskScheduler.Default).ConfigureAwait(false);
            }
            finally
            {
                left.TrySetResult(true);
            }
        }

        private async Task<bool> TryConcurrently(AsyncLoop loop, Task earlier, TaskCompletionSource<bool> left, CancellationToken cancellation)
        {
            Task permit = permits.WaitAsync(cancellation);
            try
            {
                // The queue must not wait for loops on the worker executors, which may run for any time.
                if (await Task.WhenAny(permit, earlier).ConfigureAwait(false) != permit)
                {
                    if (await Task.Run(() => loop.MayUseBuffers(executor), cancellation).ConfigureAwait(false))
                        return false;
                    left.SetResult(true);
                }
                await permit.ConfigureAwait(false);
                return await Task.Run(() => TryOnWorker(loop, left), cancellation).ConfigureAwait(false);
            }
            finally
            {
                ReturnPermit(permit);
            }
        }

        private void ReturnPermit(Task permit) => permit.ContinueWith(taken => permits.Release(), CancellationToken.None,
            TaskContinuationOptions.OnlyOnRanToCompletion | TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default);

        private bool TryOnWorker(AsyncLoop loop, TaskCompletionSource<bool> left)
        {
            executor.RequireOpen();
            Executor worker;
            lock (idleWorkers)
                worker = idleWorkers.Count > 0 ? idleWorkers.Pop() : null;
            worker = worker ?? new Executor(options);
            try
            {
                if (loop.MayUseBuffers(worker))
                    return false;
                left.TrySetResult(true);
                loop.Run(worker);
                return true;
            }
            finally
            {
                lock (idleWorkers)
                {
                    idleWorkers.Push(worker);
                    if (closed)
                        Dispose();
                }
            }
        }
    }
}
