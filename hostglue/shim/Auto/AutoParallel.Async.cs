#if NET
using System;
using System.Collections.Generic;
using System.Numerics;
using System.Threading;
using System.Threading.Tasks;

namespace ParallelGpu
{
    // A body that awaits needs the runtime, so these are Parallel's.
    public static partial class AutoParallel
    {
        /// <summary>Runs the loop with Parallel.</summary>
        public static Task ForAsync<T>(T fromInclusive, T toExclusive, Func<T, CancellationToken, ValueTask> body)
            where T : notnull, IBinaryInteger<T> =>
            Parallel.ForAsync(fromInclusive, toExclusive, body);

        /// <summary>Runs the loop with Parallel.</summary>
        public static Task ForAsync<T>(T fromInclusive, T toExclusive, CancellationToken cancellationToken, Func<T, CancellationToken, ValueTask> body)
            where T : notnull, IBinaryInteger<T> =>
            Parallel.ForAsync(fromInclusive, toExclusive, cancellationToken, body);

        /// <summary>Runs the loop with Parallel.</summary>
        public static Task ForAsync<T>(T fromInclusive, T toExclusive, ParallelOptions parallelOptions, Func<T, CancellationToken, ValueTask> body)
            where T : notnull, IBinaryInteger<T> =>
            Parallel.ForAsync(fromInclusive, toExclusive, parallelOptions, body);

        /// <summary>Runs the loop with Parallel.</summary>
        public static Task ForEachAsync<TSource>(IEnumerable<TSource> source, Func<TSource, CancellationToken, ValueTask> body) =>
            Parallel.ForEachAsync(source, body);

        /// <summary>Runs the loop with Parallel.</summary>
        public static Task ForEachAsync<TSource>(IEnumerable<TSource> source, CancellationToken cancellationToken, Func<TSource, CancellationToken, ValueTask> body) =>
            Parallel.ForEachAsync(source, cancellationToken, body);

        /// <summary>Runs the loop with Parallel.</summary>
        public static Task ForEachAsync<TSource>(IEnumerable<TSource> source, ParallelOptions parallelOptions, Func<TSource, CancellationToken, ValueTask> body) =>
            Parallel.ForEachAsync(source, parallelOptions, body);

        /// <summary>Runs the loop with Parallel.</summary>
        public static Task ForEachAsync<TSource>(IAsyncEnumerable<TSource> source, Func<TSource, CancellationToken, ValueTask> body) =>
            Parallel.ForEachAsync(source, body);

        /// <summary>Runs the loop with Parallel.</summary>
        public static Task ForEachAsync<TSource>(IAsyncEnumerable<TSource> source, CancellationToken cancellationToken, Func<TSource, CancellationToken, ValueTask> body) =>
            Parallel.ForEachAsync(source, cancellationToken, body);

        /// <summary>Runs the loop with Parallel.</summary>
        public static Task ForEachAsync<TSource>(IAsyncEnumerable<TSource> source, ParallelOptions parallelOptions, Func<TSource, CancellationToken, ValueTask> body) =>
            Parallel.ForEachAsync(source, parallelOptions, body);
    }
}
#endif
