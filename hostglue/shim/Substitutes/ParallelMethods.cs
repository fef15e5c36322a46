using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace ParallelGpu.Substitutes
{
    /// <summary>A parallel loop inside a kernel is a plain one: the outer loop has the cores already.</summary>
    internal static class ParallelMethods
    {
        public static ParallelLoopResult For(int fromInclusive, int toExclusive, Action<int> body)
        {
            if (body == null)
                throw new ArgumentNullException(nameof(body));
            for (int index = fromInclusive; index < toExclusive; index++)
                Iterate(body, index);
            return LoopState.Completed;
        }

        public static ParallelLoopResult For(long fromInclusive, long toExclusive, Action<long> body)
        {
            if (body == null)
                throw new ArgumentNullException(nameof(body));
            for (long index = fromInclusive; index < toExclusive; index++)
                Iterate(body, index);
            return LoopState.Completed;
        }

        public static ParallelLoopResult ForEach<T>(IEnumerable<T> source, Action<T> body)
        {
            if (body == null)
                throw new ArgumentNullException(nameof(body));
            for (int k = 0; k < Sequence.Length(source); k++)
                Iterate(body, Sequence.At(source, k));
            return LoopState.Completed;
        }

        public static ParallelLoopResult For(int fromInclusive, int toExclusive, ParallelOptions parallelOptions, Action<int> body)
        {
            Check(parallelOptions);
            return For(fromInclusive, toExclusive, body);
        }

        public static ParallelLoopResult For(long fromInclusive, long toExclusive, ParallelOptions parallelOptions, Action<long> body)
        {
            Check(parallelOptions);
            return For(fromInclusive, toExclusive, body);
        }

        public static ParallelLoopResult ForEach<T>(IEnumerable<T> source, ParallelOptions parallelOptions, Action<T> body)
        {
            Check(parallelOptions);
            return ForEach(source, body);
        }

        private static void Check(ParallelOptions parallelOptions)
        {
            if (parallelOptions == null)
                throw new ArgumentNullException(nameof(parallelOptions));
            if (parallelOptions.CancellationToken.CanBeCanceled)
                throw new NotSupportedException("A loop inside a kernel cannot be cancelled; pass the token to ForAsync.");
        }

        // A fault with this among its callers is wrapped in an AggregateException.
        private static void Iterate<T>(Action<T> body, T item) => body(item);
    }
}
