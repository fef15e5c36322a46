using System;
using System.Collections.Generic;
using System.Reflection;
using System.Threading.Tasks;
using ParallelGpu.Kernels;

namespace ParallelGpu
{
    /// <summary>
    /// A loop with local state, as a loop over chunks that each have a local. The number of iterations
    /// alone decides the chunks, and their locals are finished in order. Where the grouping shows in
    /// the result, the host runs the same chunks, so that every call gives the same bits.
    /// </summary>
    internal sealed class LocalLoop<TLocal>
    {
        private const int UsualLength = 512, MostChunks = 4096, FewestChunksPerCore = 8, ObjectsPerCore = 2;

        private static readonly bool HoldsObjects = Holds(typeof(TLocal), type => !type.IsValueType);
        private static readonly bool Rounds = !HoldsObjects && Holds(typeof(TLocal), type => type == typeof(float) || type == typeof(double));

        private readonly long from, to;
        private readonly ParallelOptions options;
        private readonly Func<TLocal> localInit;
        private readonly Action<TLocal> localFinally;
        private Func<int, ParallelLoopState, TLocal, TLocal> narrow;
        private Func<long, ParallelLoopState, TLocal, TLocal> wide;
        private ParallelLoopState state;
        private long length;
        private TLocal[] locals;
        private bool[] isStarted;
        private volatile bool hasThrown;

        public LocalLoop(long from, long to, ParallelOptions options, Func<TLocal> localInit, Action<TLocal> localFinally)
        {
            this.from = from;
            this.to = to;
            this.options = options;
            this.localInit = localInit;
            this.localFinally = localFinally;
        }

        public static string FindObstacle(ParallelOptions options) =>
            options?.MaxDegreeOfParallelism == 1 && options.CancellationToken.CanBeCanceled
                ? "It has one local for all its iterations, so it could not be cancelled."
                : null;

        /// <summary>Whether the host too runs the loop in chunks.</summary>
        public static bool IsRepeatable(Delegate body, ParallelOptions options) =>
            Rounds && body != null && options != null && options.MaxDegreeOfParallelism != 1 &&
            AutoParallel.Placement != AutoPlace.Parallel && LoopSite.Of(body)?.IgnoresState(body) == true;

        /// <summary>
        /// <paramref name="step"/> is the body, with an int or a long for its item. <paramref name="rest"/> gives Parallel
        /// the iterations from an index on. <paramref name="call"/> may be null.
        /// </summary>
        public ParallelLoopResult Run(AutoCall call, bool isRepeatable, Delegate step, Func<long, ParallelLoopResult> rest)
        {
            bool isInOrder = options?.MaxDegreeOfParallelism == 1;
            if ((!isRepeatable && call?.Compiles != true) || localInit == null || localFinally == null || to <= from || to - from < 0)
                return rest(from);
            narrow = step as Func<int, ParallelLoopState, TLocal, TLocal>;
            wide = step as Func<long, ParallelLoopState, TLocal, TLocal>;
            state = LoopState.Idle;
            int chunks = Divide(isInOrder);

            List<Exception> errors = null;
            try
            {
                Action<int> kernel = narrow != null && to - from <= int.MaxValue ? new Action<int>(RunNarrowChunk) : RunWideChunk;
                int done = (int)(call?.Run(0, chunks, kernel, isOnlyForDevices: !isRepeatable) ?? 0);
                return isRepeatable || done == chunks ? Parallel.For(done, chunks, options, kernel) : rest(from + done * length);
            }
            catch (AggregateException thrown) when (Array.IndexOf(isStarted, true) >= 0)
            {
                errors = new List<Exception>(thrown.InnerExceptions);
                throw;
            }
            finally
            {
                Finish(errors);
            }
        }

        private static bool Holds(Type type, Predicate<Type> test) =>
            test(type) || (type.IsValueType && !type.IsPrimitive &&
                Array.Exists(type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic), field => Holds(field.FieldType, test)));

        private int Divide(bool isInOrder)
        {
            long count = to - from, cores = Environment.ProcessorCount;
            long wanted = isInOrder ? 1 : HoldsObjects ? ObjectsPerCore * cores : Math.Max(Math.Min(count / UsualLength, MostChunks), FewestChunksPerCore * cores);
            length = (count - 1) / wanted + 1;
            int chunks = (int)((count - 1) / length + 1);
            locals = new TLocal[chunks];
            isStarted = new bool[chunks];
            return chunks;
        }

        private void RunNarrowChunk(int chunk)
        {
            if (!Item.IsOnDevice)
            {
                RunOnHost(chunk);
                return;
            }
            int skipped = chunk * (int)length, first = (int)from + skipped, count = Math.Min((int)length, (int)(to - from) - skipped);
            TLocal local = localInit();
            for (int offset = 0; offset < count; offset++)
                local = narrow(first + offset, state, local);
            locals[chunk] = local;
            isStarted[chunk] = true;
        }

        private void RunWideChunk(int chunk)
        {
            if (!Item.IsOnDevice)
            {
                RunOnHost(chunk);
                return;
            }
            long first = from + chunk * length, count = Math.Min(length, to - first);
            TLocal local = localInit();
            for (long offset = 0; offset < count; offset++)
                local = narrow != null ? narrow((int)(first + offset), state, local) : wide(first + offset, state, local);
            locals[chunk] = local;
            isStarted[chunk] = true;
        }

        // As in Parallel, a local is finished even if its body throws.
        private void RunOnHost(int chunk)
        {
            long index = from + chunk * length, end = index + Math.Min(length, to - index);
            System.Threading.CancellationToken cancellation = options.CancellationToken;
            TLocal local = localInit();
            bool returned = false;
            try
            {
                for (; index < end && !hasThrown && !cancellation.IsCancellationRequested; index++)
                    local = narrow != null ? narrow((int)index, state, local) : wide(index, state, local);
                returned = true;
            }
            finally
            {
                locals[chunk] = local;
                isStarted[chunk] = true;
                if (!returned)
                    hasThrown = true;
            }
        }

        private void Finish(List<Exception> errors)
        {
            int earlier = errors?.Count ?? 0;
            for (int chunk = 0; chunk < locals.Length; chunk++)
            {
                try
                {
                    if (isStarted[chunk])
                        localFinally(locals[chunk]);
                }
                catch (Exception error)
                {
                    (errors ?? (errors = new List<Exception>())).Add(error);
                }
            }
            if (errors?.Count > earlier)
                throw new AggregateException(errors);
        }
    }
}
