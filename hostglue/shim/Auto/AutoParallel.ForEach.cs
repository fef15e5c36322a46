using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Threading.Tasks;
using ParallelGpu.Kernels;

namespace ParallelGpu
{
    public static partial class AutoParallel
    {
        /// <summary>Runs <paramref name="body"/> once for each item.</summary>
        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, Action<TSource> body) =>
            Item.IsOnDevice ? Parallel.ForEach(source, body) : ForEach(source, defaults, body);

        /// <summary>Runs <paramref name="body"/> once for each item.</summary>
        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, ParallelOptions parallelOptions, Action<TSource> body)
        {
            if (Item.IsOnDevice)
                return Parallel.ForEach(source, parallelOptions, body);
            if (Placement != AutoPlace.Parallel && body != null && parallelOptions != null && Batches.Suit(source))
                return Batches.ForEach(source, parallelOptions, body);
            return Each(Items<TSource>.Of(source), parallelOptions, new Visit<TSource> { body = body }, () => Parallel.ForEach(source, parallelOptions, body));
        }

        /// <summary>Runs <paramref name="body"/> for each item, until it stops the loop.</summary>
        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, Action<TSource, ParallelLoopState> body) =>
            ForEach(source, defaults, body);

        /// <summary>Runs <paramref name="body"/> for each item, until it stops the loop.</summary>
        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, ParallelOptions parallelOptions, Action<TSource, ParallelLoopState> body) =>
            Each(Items<TSource>.Of(source), parallelOptions, new StateVisit<TSource> { body = body }, () => Parallel.ForEach(source, parallelOptions, body));

        /// <summary>Runs <paramref name="body"/> for each item and its index, until it stops the loop.</summary>
        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, Action<TSource, ParallelLoopState, long> body) =>
            ForEach(source, defaults, body);

        /// <summary>Runs <paramref name="body"/> for each item and its index, until it stops the loop.</summary>
        public static ParallelLoopResult ForEach<TSource>(IEnumerable<TSource> source, ParallelOptions parallelOptions, Action<TSource, ParallelLoopState, long> body) =>
            Each(Items<TSource>.Of(source), parallelOptions, new IndexVisit<TSource> { body = body }, () => Parallel.ForEach(source, parallelOptions, body));

        /// <summary>Runs <paramref name="body"/> for each item, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult ForEach<TSource, TLocal>(IEnumerable<TSource> source,
            Func<TLocal> localInit, Func<TSource, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            ForEach(source, defaults, localInit, body, localFinally);

        /// <summary>Runs <paramref name="body"/> for each item, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult ForEach<TSource, TLocal>(IEnumerable<TSource> source, ParallelOptions parallelOptions,
            Func<TLocal> localInit, Func<TSource, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Fold(Items<TSource>.Of(source), parallelOptions, localInit, new LocalVisit<TSource, TLocal> { body = body }, localFinally,
                () => Parallel.ForEach(source, parallelOptions, localInit, body, localFinally));

        /// <summary>Runs <paramref name="body"/> for each item and its index, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult ForEach<TSource, TLocal>(IEnumerable<TSource> source,
            Func<TLocal> localInit, Func<TSource, ParallelLoopState, long, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            ForEach(source, defaults, localInit, body, localFinally);

        /// <summary>Runs <paramref name="body"/> for each item and its index, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult ForEach<TSource, TLocal>(IEnumerable<TSource> source, ParallelOptions parallelOptions,
            Func<TLocal> localInit, Func<TSource, ParallelLoopState, long, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Fold(Items<TSource>.Of(source), parallelOptions, localInit, new LocalIndexVisit<TSource, TLocal> { body = body }, localFinally,
                () => Parallel.ForEach(source, parallelOptions, localInit, body, localFinally));

        /// <summary>Runs <paramref name="body"/> once for each item.</summary>
        public static ParallelLoopResult ForEach<TSource>(Partitioner<TSource> source, Action<TSource> body) =>
            ForEach(source, defaults, body);

        /// <summary>Runs <paramref name="body"/> once for each item.</summary>
        public static ParallelLoopResult ForEach<TSource>(Partitioner<TSource> source, ParallelOptions parallelOptions, Action<TSource> body) =>
            Each(Items<TSource>.Of(source), parallelOptions, new Visit<TSource> { body = body }, () => Parallel.ForEach(source, parallelOptions, body));

        /// <summary>Runs <paramref name="body"/> for each item, until it stops the loop.</summary>
        public static ParallelLoopResult ForEach<TSource>(Partitioner<TSource> source, Action<TSource, ParallelLoopState> body) =>
            ForEach(source, defaults, body);

        /// <summary>Runs <paramref name="body"/> for each item, until it stops the loop.</summary>
        public static ParallelLoopResult ForEach<TSource>(Partitioner<TSource> source, ParallelOptions parallelOptions, Action<TSource, ParallelLoopState> body) =>
            Each(Items<TSource>.Of(source), parallelOptions, new StateVisit<TSource> { body = body }, () => Parallel.ForEach(source, parallelOptions, body));

        /// <summary>Runs <paramref name="body"/> for each item, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult ForEach<TSource, TLocal>(Partitioner<TSource> source,
            Func<TLocal> localInit, Func<TSource, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            ForEach(source, defaults, localInit, body, localFinally);

        /// <summary>Runs <paramref name="body"/> for each item, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult ForEach<TSource, TLocal>(Partitioner<TSource> source, ParallelOptions parallelOptions,
            Func<TLocal> localInit, Func<TSource, ParallelLoopState, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Fold(Items<TSource>.Of(source), parallelOptions, localInit, new LocalVisit<TSource, TLocal> { body = body }, localFinally,
                () => Parallel.ForEach(source, parallelOptions, localInit, body, localFinally));

        /// <summary>Runs <paramref name="body"/> for each item and its index, until it stops the loop.</summary>
        public static ParallelLoopResult ForEach<TSource>(OrderablePartitioner<TSource> source, Action<TSource, ParallelLoopState, long> body) =>
            ForEach(source, defaults, body);

        /// <summary>Runs <paramref name="body"/> for each item and its index, until it stops the loop.</summary>
        public static ParallelLoopResult ForEach<TSource>(OrderablePartitioner<TSource> source, ParallelOptions parallelOptions, Action<TSource, ParallelLoopState, long> body) =>
            Each(Items<TSource>.Of(source), parallelOptions, new IndexVisit<TSource> { body = body }, () => Parallel.ForEach(source, parallelOptions, body));

        /// <summary>Runs <paramref name="body"/> for each item and its index, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult ForEach<TSource, TLocal>(OrderablePartitioner<TSource> source,
            Func<TLocal> localInit, Func<TSource, ParallelLoopState, long, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            ForEach(source, defaults, localInit, body, localFinally);

        /// <summary>Runs <paramref name="body"/> for each item and its index, passing a local value from one iteration to another.</summary>
        public static ParallelLoopResult ForEach<TSource, TLocal>(OrderablePartitioner<TSource> source, ParallelOptions parallelOptions,
            Func<TLocal> localInit, Func<TSource, ParallelLoopState, long, TLocal, TLocal> body, Action<TLocal> localFinally) =>
            Fold(Items<TSource>.Of(source), parallelOptions, localInit, new LocalIndexVisit<TSource, TLocal> { body = body }, localFinally,
                () => Parallel.ForEach(source, parallelOptions, localInit, body, localFinally));

        // `whole` is the same call of Parallel.
        private static ParallelLoopResult Each<T, TVisit>(Items<T> source, ParallelOptions options, TVisit visit, Func<ParallelLoopResult> whole)
            where TVisit : struct, IVisit<T, bool>
        {
            using (AutoCall call = AutoCall.Begin(visit.Body, options, source.Size, source.Obstacle))
                return call?.Compiles == true ? Each(call, source.ToList(), options, visit, whole) : whole();
        }

        private static ParallelLoopResult Each<T, TVisit>(AutoCall call, IList<T> list, ParallelOptions options, TVisit visit, Func<ParallelLoopResult> whole)
            where TVisit : struct, IVisit<T, bool>
        {
            var array = list as T[];
            ParallelLoopState idle = LoopState.Idle;
            Action<int> ofArray = index => visit.Run(array[index], idle, index, false), ofList = index => visit.Run(list[index], idle, index, false);
            int count = list.Count, done = (int)call.Run(0, count, array != null ? ofArray : ofList);
            return done == 0 ? whole() : Parallel.For(done, count, options, (index, state) => visit.Run(list[index], state, index, false));
        }

        private static ParallelLoopResult Fold<T, TLocal, TVisit>(Items<T> source, ParallelOptions options,
            Func<TLocal> localInit, TVisit visit, Action<TLocal> localFinally, Func<ParallelLoopResult> whole)
            where TVisit : struct, IVisit<T, TLocal>
        {
            string obstacle = source.Obstacle ?? Locals<TLocal>.FindObstacle(options, localInit);
            using (AutoCall call = AutoCall.Begin(visit.Body, options, source.Size, obstacle))
            {
                bool isRepeatable = obstacle == null && Locals<TLocal>.AreRepeatable(visit.Body, options);
                if (!isRepeatable && call?.Compiles != true)
                    return whole();
                IList<T> list = source.ToList();
                var ofArray = new ArrayFold<T, TLocal, TVisit> { source = list as T[], visit = visit };
                var ofList = new ListFold<T, TLocal, TVisit> { source = list, visit = visit };
                if (ofArray.source != null)
                    return new LocalLoop<TLocal, ArrayFold<T, TLocal, TVisit>>(0, list.Count, options, localInit, ofArray, localFinally).Run(call, isRepeatable, whole);
                return new LocalLoop<TLocal, ListFold<T, TLocal, TVisit>>(0, list.Count, options, localInit, ofList, localFinally).Run(call, isRepeatable, whole);
            }
        }
    }
}
