using System;
using System.Threading;
using System.Threading.Tasks;

namespace ParallelGpu
{
    public sealed partial class Gpu
    {
        /// <summary>
        /// Starts a loop. Leave what it captures alone until the task has ended. After a cancellation, as
        /// after a fault, no captured collection has changed.
        /// </summary>
        public Task ForAsync(int fromInclusive, int toExclusive, Action<int> body, CancellationToken cancellation = default(CancellationToken))
        {
            return Start(fromInclusive, Require.Iterations(fromInclusive, toExclusive, nameof(toExclusive)), body, null, cancellation);
        }

        /// <summary>The same, and reports how many iterations are done.</summary>
        public Task ForAsync(int fromInclusive, int toExclusive, Action<int> body, IProgress<long> progress, CancellationToken cancellation = default(CancellationToken))
        {
            return Start(fromInclusive, Require.Iterations(fromInclusive, toExclusive, nameof(toExclusive)), body, progress, cancellation);
        }

        /// <summary>Starts a loop over a 64-bit range.</summary>
        public Task ForAsync(long from, long to, Action<long> body, CancellationToken cancellation = default(CancellationToken))
        {
            return Start(from, Require.Iterations(from, to, nameof(to)), body, null, cancellation);
        }

        /// <summary>The same, and reports how many iterations are done.</summary>
        public Task ForAsync(long from, long to, Action<long> body, IProgress<long> progress, CancellationToken cancellation = default(CancellationToken))
        {
            return Start(from, Require.Iterations(from, to, nameof(to)), body, progress, cancellation);
        }

        private Task Start(long first, long count, Delegate body, IProgress<long> progress, CancellationToken cancellation)
        {
            Require.NotNull(body, nameof(body));
            executor.RequireOpen();
            return AsyncLoop.Start(executor, first, count, body, progress, cancellation);
        }
    }

    public sealed partial class GpuBuffer<T>
    {
        /// <summary>Starts to upload an array of the same length. A copy is cancelled before it begins, or not at all.</summary>
        public Task CopyFromAsync(T[] source, CancellationToken cancellation = default(CancellationToken))
        {
            RequireSameLength(source, nameof(source));
            return Memory.Owner.Async.Enqueue(() => CopyFrom(source), cancellation);
        }

        /// <summary>Starts to download to an array of the same length. A copy is cancelled before it begins, or not at all.</summary>
        public Task CopyToAsync(T[] destination, CancellationToken cancellation = default(CancellationToken))
        {
            RequireSameLength(destination, nameof(destination));
            return Memory.Owner.Async.Enqueue(() => CopyTo(destination), cancellation);
        }

        /// <summary>Starts to download all elements.</summary>
        public async Task<T[]> ToArrayAsync(CancellationToken cancellation = default(CancellationToken))
        {
            var values = new T[Length];
            await CopyToAsync(values, cancellation).ConfigureAwait(false);
            return values;
        }
    }
}
