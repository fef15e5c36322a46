using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace ParallelGpu
{
    public static partial class AutoParallel
    {
        /// <summary>Runs <paramref name="body"/> once for each item.</summary>
        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, Action<TSource> body) =>
            ForEach(source, defaults, body);

        /// <summary>Runs <paramref name="body"/> once for each item.</summary>
        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, ParallelOptions parallelOptions, Action<TSource> body) =>
            Each(Items<TSource>.Of(source), parallelOptions, body, (item, state, index) => body(item), () => Parallel.ForEach(source, parallelOptions, body));

        /// <summary>Runs <paramref name="body"/> for each item, until it stops the loop.</summary>
        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, Action<TSource, ParallelLoopState> body) =>
            ForEach(source, defaults, body);

        /// <summary>Runs <paramref name="body"/> for each item, until it stops the loop.</summary>
        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, ParallelOptions parallelOptions, Action<TSource, ParallelLoopState> body) =>
            Each(Items<TSource>.Of(source), parallelOptions, body, (item, state, index) => body(item, state), () => Parallel.ForEach(source, parallelOptions, body));

        /// <summary>Runs <paramref name="body"/> for each item and its index, until it stops the loop.</summary>
        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, Action<TSource, ParallelLoopState, long> body) =>
            ForEach(source, defaults, body);

        /// <summary>Runs <paramref name="body"/> for each item and its index, until it stops the loop.</summary>
        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, ParallelOptions parallelOptions, Action<TSource, ParallelLoopState, long> body) =>
            Each(Items<TSource>.Of(source), parallelOptions, body, body, () => Parallel.ForEach(source, parallelOptions, body));

        /// <summary>Runs <paramref name="body"/> for each item, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult ForEach<TSource, TLocal>(IEnumerable<TSource> source,
            Func<TLocal> localInit, Func<TSource, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            ForEach(source, defaults, localInit, body, localFinally);

        /// <summary>Runs <paramref name="body"/> for each item, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult ForEach<TSource, TLocal>(IEnumerable<TSource> source, ParallelOptions parallelOptions,
            Func<TLocal> localInit, Func<TSource, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Fold(Items<TSource>.Of(source), parallelOptions, localInit, body, (item, state, index, local) => body(item, state, local), localFinally,
                () => Parallel.ForEach(source, parallelOptions, localInit, body, localFinally));

        /// <summary>Runs <paramref name="body"/> for each item and its index, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult ForEach<TSource, TLocal>(IEnumerable<TSource> source,
            Func<TLocal> localInit, Func<TSource, ParallelLoopState, long, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            ForEach(source, defaults, localInit, body, localFinally);

        /// <summary>Runs <paramref name="body"/> for each item and its index, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult ForEach<TSource, TLocal>(IEnumerable<TSource> source, ParallelOptions parallelOptions,
            Func<TLocal> localInit, Func<TSource, ParallelLoopState, long, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Fold(Items<TSource>.Of(source), parallelOptions, localInit, body, body, localFinally,
                () => Parallel.ForEach(source, parallelOptions, localInit, body, localFinally));

        /// <summary>Runs <paramref name="body"/> once for each item.</summary>
        public static ParallelLoopResult ForEach<TSource>(Partitioner<TSource> source, Action<TSource> body) =>
            ForEach(source, defaults, body);

        /// <summary>Runs <paramref name="body"/> once for each item.</summary>
        public static ParallelLoopResult ForEach<TSource>(Partitioner<TSource> source, ParallelOptions parallelOptions, Action<TSource> body) =>
            Each(Items<TSource>.Of(source), parallelOptions, body, (item, state, index) => body(item), () => Parallel.ForEach(source, parallelOptions, body));

        /// <summary>Runs <paramref name="body"/> for each item, until it stops the loop.</summary>
        public static ParallelLoopResult ForEach<TSource>(Partitioner<TSource> source, Action<TSource, ParallelLoopState> body) =>
            ForEach(source, defaults, body);

        /// <summary>Runs <paramref name="body"/> for each item, until it stops the loop.</summary>
        public static ParallelLoopResult ForEach<TSource>(Partitioner<TSource> source, ParallelOptions parallelOptions, Action<TSource, ParallelLoopState> body) =>
            Each(Items<TSource>.Of(source), parallelOptions, body, (item, state, index) => body(item, state), () => Parallel.ForEach(source, parallelOptions, body));

        /// <summary>Runs <paramref name="body"/> for each item, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult ForEach<TSource, TLocal>(Partitioner<TSource> source,
            Func<TLocal> localInit, Func<TSource, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            ForEach(source, defaults, localInit, body, localFinally);

        /// <summary>Runs <paramref name="body"/> for each item, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult ForEach<TSource, TLocal>(Partitioner<TSource> source, ParallelOptions parallelOptions,
            Func<TLocal> localInit, Func<TSource, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Fold(Items<TSource>.Of(source), parallelOptions, localInit, body, (item, state, index, local) => body(item, state, local), localFinally,
                () => Parallel.ForEach(source, parallelOptions, localInit, body, localFinally));

        /// <summary>Runs <paramref name="body"/> for each item and its index, until it stops the loop.</summary>
        public static ParallelLoopResult ForEach<TSource>(OrderablePartitioner<TSource> source, Action<TSource, ParallelLoopState, long> body) =>
            ForEach(source, defaults, body);

        /// <summary>Runs <paramref name="body"/> for each item and its index, until it stops the loop.</summary>
        public static ParallelLoopResult ForEach<TSource>(OrderablePartitioner<TSource> source, ParallelOptions parallelOptions, Action<TSource, ParallelLoopState, long> body) =>
            Each(Items<TSource>.Of(source), parallelOptions, body, body, () => Parallel.ForEach(source, parallelOptions, body));

        /// <summary>Runs <paramref name="body"/> for each item and its index, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult ForEach<TSource, TLocal>(OrderablePartitioner<TSource> source,
            Func<TLocal> localInit, Func<TSource, ParallelLoopState, long, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            ForEach(source, defaults, localInit, body, localFinally);

        /// <summary>Runs <paramref name="body"/> for each item and its index, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult ForEach<TSource, TLocal>(OrderablePartitioner<TSource> source, ParallelOptions parallelOptions,
            Func<TLocal> localInit, Func<TSource, ParallelLoopState, long, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Fold(Items<TSource>.Of(source), parallelOptions, localInit, body, body, localFinally,
                () => Parallel.ForEach(source, parallelOptions, localInit, body, localFinally));

        // `step` is the body in its most general form, and `whole` is the same call of Parallel.
        private static ParallelLoopResult Each<T>(Items<T> source, ParallelOptions options, Delegate body,
            Action<T, ParallelLoopState, long> step, Func<ParallelLoopResult> whole)
        {
            using (AutoCall call = AutoCall.Begin(body, options, source.Size, source.Obstacle))
                return call?.Compiles == true ? Each(call, source.ToList(), options, step, whole) : whole();
        }

        private static ParallelLoopResult Each<T>(AutoCall call, IList<T> items, ParallelOptions options,
            Action<T, ParallelLoopState, long> step, Func<ParallelLoopResult> whole)
        {
            Action<int, ParallelLoopState> indexed = (index, state) => step(items[index], state, index);
            int count = items.Count, done = (int)call.Run(0, count, WithState(indexed, LoopState.Idle));
            return done == 0 ? whole() : Parallel.For(done, count, options, indexed);
        }

        private static ParallelLoopResult Fold<T, TLocal>(Items<T> source, ParallelOptions options, Func<TLocal> localInit, Delegate body,
            Func<T, ParallelLoopState, long, TLocal, TLocal> step, Action<TLocal> localFinally, Func<ParallelLoopResult> whole)
        {
            using (AutoCall call = AutoCall.Begin(body, options, source.Size, source.Obstacle ?? LocalLoop<TLocal>.FindObstacle(options)))
            {
                bool isRepeatable = source.Obstacle == null && LocalLoop<TLocal>.IsRepeatable(body, options);
                if (!isRepeatable && call?.Compiles != true)
                    return whole();
                IList<T> items = source.ToList();
                int count = items.Count;
                Func<int, ParallelLoopState, TLocal, TLocal> indexed = (index, state, local) => step(items[index], state, index, local);
                return new LocalLoop<TLocal>(0, count, options, localInit, localFinally).Run(call, isRepeatable, indexed,
                    next => next == 0 ? whole() : Parallel.For((int)next, count, options, localInit, indexed, localFinally));
            }
        }
    }
}
