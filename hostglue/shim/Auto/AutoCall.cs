using System;
using System.Diagnostics;
using System.Threading;
using System.Threading.Tasks;

namespace ParallelGpu
{
    /// <summary>
    /// One call of a loop that is compiled, timed or both. It runs as many of the first iterations as
    /// it can, and its caller gives the rest to Parallel. So a Break or an exception is always Parallel's own.
    /// </summary>
    internal sealed class AutoCall : IDisposable
    {
        private const int FirstProbe = 4096, Narrowing = 8;

        public static readonly int Cores = Environment.ProcessorCount;

        // Compiling takes longer.
        private static readonly long WorthTakingOver = Tuner.Ticks(20);

        private readonly LoopSite site;
        private readonly Tuner tuner;
        private readonly ParallelOptions options;
        private readonly int threadLimit;
        private readonly long size, startTicks;
        private readonly bool isTimed;
        private readonly AutoPlace chosen;
        private bool isPinned, isSample = true;
        private AutoPlace ranOn = AutoPlace.Parallel;
        private Delegate kernel;
        private long next, end, latestTicks;
        private volatile bool hasEnded;

        private AutoCall(LoopSite site, Tuner tuner, ParallelOptions options, int threadLimit, long size, AutoPlace chosen, bool isTimed)
        {
            this.site = site;
            this.tuner = tuner;
            this.options = options;
            this.threadLimit = threadLimit;
            this.size = size;
            this.chosen = chosen;
            this.isTimed = isTimed;
            startTicks = latestTicks = Stopwatch.GetTimestamp();
        }

        /// <summary>Whether <see cref="Run"/> will try a kernel.</summary>
        public bool Compiles => chosen != AutoPlace.Parallel;

        /// <summary>
        /// Null if the call is simply Parallel's, as when an argument is wrong. <paramref name="size"/> measures
        /// its work. <paramref name="obstacle"/> is why its shape cannot be compiled, or null.
        /// </summary>
        public static AutoCall Begin(Delegate body, ParallelOptions options, long size, string obstacle = null)
        {
            LoopSite site = body == null || options == null || size <= 0 ? null : LoopSite.Of(body);
            if (site == null)
                return null;
            Interlocked.Increment(ref site.Calls);
            int threadLimit = options.MaxDegreeOfParallelism;
            if (threadLimit < 0 || (threadLimit >= Cores && threadLimit > 1))
                threadLimit = 0;
            Tuner tuner = site.TunerFor(size, threadLimit);
            AutoPlace place = AutoParallel.Placement;
            bool isPinned = place != AutoPlace.Fastest, isTimed = false;
            if (obstacle == null && !isPinned && site.Tuner == tuner && tuner.TryLeaveToParallel())
                return null;

            site.Obstacle = obstacle = obstacle ?? FindObstacle(options, place);
            site.Tuner = obstacle == null && !isPinned ? tuner : null;
            place = obstacle != null ? AutoPlace.Parallel : !isPinned ? tuner.Choose(out isTimed) : threadLimit == 0 ? place : AutoPlace.Cpu;
            if (place != AutoPlace.Parallel || isTimed)
                return new AutoCall(site, tuner, options, threadLimit, size, place, isTimed) { isPinned = isPinned };
            site.Place = AutoPlace.Parallel;
            return null;
        }

        /// <summary>
        /// Returns the first iteration that has not run. <paramref name="kernel"/> takes an int or a long.
        /// Unless <paramref name="isOnlyForDevices"/>, the host may call it too, if the body ignores its state.
        /// </summary>
        public long Run(long from, long to, Delegate kernel, bool isOnlyForDevices = false)
        {
            if (!Compiles)
                return from;
            this.kernel = kernel;
            next = from;
            end = to;
            Outcome outcome = Attempt(chosen);
            if (outcome != Outcome.Ran && outcome != Outcome.Faulted && !isPinned && tuner.Winner != chosen && tuner.Winner != AutoPlace.Parallel)
                outcome = Attempt(tuner.Winner);
            while (outcome == Outcome.Postponed && (isPinned || (!isOnlyForDevices && TryRunMeanwhile())))
                outcome = Attempt(chosen);
            if (next == end)
                options.CancellationToken.ThrowIfCancellationRequested();
            return next;
        }

        public void Dispose()
        {
            hasEnded = true;
            site.Place = ranOn;
            if (isPinned)
                return;
            long ticks = (next == end && !isTimed ? latestTicks : Stopwatch.GetTimestamp()) - startTicks + 1;
            tuner.LatestTicks = ticks;
            if (!isTimed)
                tuner.NoteUntimed(ticks, size);
            else if (isSample && !options.CancellationToken.IsCancellationRequested)
                tuner.NoteTime(chosen, ticks, size);
        }

        public static bool HasScheduler(ParallelOptions options) => (options.TaskScheduler ?? TaskScheduler.Current) != TaskScheduler.Default;

        private static string FindObstacle(ParallelOptions options, AutoPlace placement)
        {
            if (placement == AutoPlace.Parallel)
                return "AutoParallel.Placement is Parallel.";
            if (HasScheduler(options))
                return "It has a TaskScheduler of its own.";
            return Debugger.IsAttached && placement == AutoPlace.Fastest ? "A debugger is attached." : null;
        }

        private Preparation PreparationFor(AutoPlace place) => place == AutoPlace.Gpu ? site.OnGpu : site.OnCpu;

        /// <summary>False if the loop has ended, or is too short to be taken over half way.</summary>
        private bool TryRunMeanwhile()
        {
            if ((tuner.LatestTicks != 0 && tuner.LatestTicks < WorthTakingOver) || !site.IgnoresState)
                return false;
            next = InterimLoop.Run(next, end, options, kernel, PreparationFor(chosen));
            latestTicks = Stopwatch.GetTimestamp();
            return next < end;
        }

        private Outcome Attempt(AutoPlace place)
        {
            long first = next;
            Outcome outcome = Launch(place);
            bool hasFailed = outcome == Outcome.Declined || (outcome == Outcome.Faulted && next == first);
            if (hasFailed && !isPinned)
                tuner.NoteFailure(place);
            isSample &= !hasFailed && (outcome == Outcome.Ran || outcome == Outcome.Faulted);
            return outcome;
        }

        private Outcome Launch(AutoPlace place)
        {
            Preparation preparation = PreparationFor(place);
            StrictPool pool = place == AutoPlace.Gpu ? StrictPool.Gpu : threadLimit == 1 ? StrictPool.InOrder : StrictPool.Cpu;
            if (preparation.IsUnderway && !isPinned)
                return Outcome.Postponed;
            Executor executor = pool.TryTake();
            if (executor == null && pool.IsFull)
                return Outcome.Busy;
            try
            {
                bool isBehind = false;
                Outcome outcome = executor == null ? Outcome.Postponed : RunPieces(executor, place, out isBehind);
                if (outcome != Outcome.Postponed && !isBehind)
                    return outcome;
                if (preparation.IsRefused)
                    return outcome == Outcome.Postponed ? Outcome.Declined : outcome;
                Executor lacking = executor;
                executor = null;
                preparation.Begin(pool, lacking, isBehind ? null : kernel, isPinned ? null : new Func<bool>(ProvesWorthCompiling));
                latestTicks = Stopwatch.GetTimestamp();
                return outcome;
            }
            finally
            {
                executor?.GiveBack();
            }
        }

        // On the compiler's thread. A loop that is called once, briefly, never loads the engine.
        private bool ProvesWorthCompiling()
        {
            while (site.Calls == 1 && !hasEnded && Stopwatch.GetTimestamp() - startTicks < WorthTakingOver)
                Thread.Sleep(1);
            return site.Calls > 1 || !hasEnded;
        }

        // A fault undoes its whole piece. So a loop that is known to stop starts with small pieces, and
        // closes in on the fault with smaller ones.
        private Outcome RunPieces(Executor executor, AutoPlace place, out bool isBehind)
        {
            Preparation preparation = PreparationFor(place);
            CancellationToken cancellation = options.CancellationToken;
            Pace pace = tuner.PaceOn(place);
            pace.Begin(end - next, cancellation.CanBeCanceled || preparation.MayPoll);
            long smallest = Math.Max(Math.Min((end - next) / 64, FirstProbe), threadLimit == 1 ? 1 : Cores);
            long probe = tuner.Stops ? smallest : long.MaxValue;
            bool hasFaulted = false;
            for (isBehind = false; next < end;)
            {
                cancellation.ThrowIfCancellationRequested();
                long count = Math.Min(probe, pace.NextPiece(executor, end - next));
                string reason;
                Outcome outcome = executor.TryLaunch(kernel, next, count, threadLimit, preparation.Reason == null, out reason, out isBehind);
                long ticks = Stopwatch.GetTimestamp() - latestTicks;
                latestTicks += ticks;
                preparation.Reason = preparation.Reason ?? reason;
                if (outcome == Outcome.Faulted && count > smallest)
                {
                    probe = tuner.Stops ? Math.Max(count / Narrowing, smallest) : smallest;
                    hasFaulted = tuner.Stops;
                    tuner.Stops = true;
                    continue;
                }
                if (outcome != Outcome.Ran)
                    return outcome;
                next += count;
                if (ranOn == AutoPlace.Parallel)
                    Interlocked.Increment(ref site.CompiledCalls);
                ranOn = place;
                preparation.NotePiece(executor);
                pace.Learn(executor, count, ticks);
                if (!hasFaulted && probe < long.MaxValue / 2)
                    probe *= 2;
                if (site.Run == null || (next == end && (site.Place != chosen || isBehind || isPinned)))
                    site.Run = executor.LastRun();
            }
            tuner.Stops = false;
            preparation.Reason = null;
            return Outcome.Ran;
        }
    }
}
