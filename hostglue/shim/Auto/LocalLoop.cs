using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using ParallelGpu.Kernels;

namespace ParallelGpu
{
    /// <summary>
    /// A loop with local state, as a loop over chunks that each have a local. The number of iterations
    /// alone decides the chunks, and their locals are finished in order. Where the grouping shows in
    /// the result, the host runs the same chunks, so that every call gives the same bits.
    /// </summary>
    internal sealed class LocalLoop<TLocal, TFold> where TFold : struct, IFold<TLocal>
    {
        private const int UsualLength = 512, MostChunks = 4096, FewestChunksPerCore = 8, ObjectsPerCore = 2;

        private readonly long from, to;
        private readonly ParallelOptions options;
        private readonly Func<TLocal> localInit;
        private readonly Action<TLocal> localFinally;
        private TFold fold;
        private ParallelLoopState state;
        private long length;
        private TLocal[] locals;
        private bool[] isStarted;
        private volatile bool hasThrown;

        public LocalLoop(long from, long to, ParallelOptions options, Func<TLocal> localInit, TFold fold, Action<TLocal> localFinally)
        {
            this.from = from;
            this.to = to;
            this.options = options;
            this.localInit = localInit;
            this.fold = fold;
            this.localFinally = localFinally;
        }

        /// <summary><paramref name="whole"/> is the same call of Parallel. <paramref name="call"/> may be null.</summary>
        public ParallelLoopResult Run(AutoCall call, bool isRepeatable, Func<ParallelLoopResult> whole)
        {
            if ((!isRepeatable && call?.Compiles != true) || localInit == null || localFinally == null || to <= from || to - from < 0)
                return whole();
            state = LoopState.Idle;
            int chunks = Divide();
            if (!typeof(TLocal).IsValueType && !TryMakeObjects())
                return whole();

            List<Exception> errors = null;
            try
            {
                Action<int> kernel = RunChunk;
                int done = (int)(call?.Run(0, chunks, kernel, isOnlyForDevices: !isRepeatable) ?? 0);
                if (isRepeatable || done == chunks)
                    return Parallel.For(done, chunks, options, kernel);
                return done == 0 ? whole() : Parallel.For(from + done * length, to, options, localInit, RunOne, localFinally);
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

        private int Divide()
        {
            long count = to - from, cores = AutoCall.Cores;
            long wanted = options.MaxDegreeOfParallelism == 1 ? 1
                : Locals<TLocal>.HoldObjects ? ObjectsPerCore * cores
                : Math.Max(Math.Min(count / UsualLength, MostChunks), FewestChunksPerCore * cores);
            length = (count - 1) / wanted + 1;
            int chunks = (int)((count - 1) / length + 1);
            locals = new TLocal[chunks];
            isStarted = new bool[chunks];
            return chunks;
        }

        // A kernel cannot make an object that outlives it. Parallel reports a failure in its own way.
        private bool TryMakeObjects()
        {
            try
            {
                for (int chunk = 0; chunk < locals.Length; chunk++)
                    locals[chunk] = localInit();
                return true;
            }
            catch (Exception)
            {
                return false;
            }
        }

        private TLocal RunOne(long index, ParallelLoopState own, TLocal local) => fold.RunOne(index, own, local);

        private void RunChunk(int chunk)
        {
            long first = from + chunk * length, end = first + Math.Min(length, to - first);
            if (!Item.IsOnDevice)
            {
                RunOnHost(chunk, first, end);
                return;
            }
            if (typeof(TLocal).IsValueType)
                locals[chunk] = fold.Run(first, end, state, localInit());
            else if (!ReferenceEquals(fold.Run(first, end, state, locals[chunk]), locals[chunk]))
                throw new NotSupportedException("The body returned another object than the local that it was given.");
            isStarted[chunk] = true;
        }

        // As in Parallel, a local is finished even if its body throws.
        private void RunOnHost(int chunk, long first, long end)
        {
            TLocal local = localInit();
            bool returned = false;
            try
            {
                RunUntilStopped(first, end, ref local);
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

        // Outside the try block, where the JIT would keep every variable in memory.
        private void RunUntilStopped(long first, long end, ref TLocal latest)
        {
            CancellationToken cancellation = options.CancellationToken;
            TFold own = fold;
            ParallelLoopState idle = state;
            TLocal local = latest;
            bool hasToken = cancellation.CanBeCanceled;
            for (long index = first; index < end && !hasThrown && !(hasToken && cancellation.IsCancellationRequested); index++)
                latest = local = own.RunOne(index, idle, local);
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
