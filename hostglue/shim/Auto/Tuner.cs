using System;
using System.Diagnostics;
using System.Threading;

namespace ParallelGpu
{
    /// <summary>
    /// Finds the fastest place for the calls of one loop that have about one size. Calls go to the
    /// winner untimed. When another place is due, it gets a few calls, the winner gets a few, and the
    /// best of each are compared. The loser then waits long enough for its trials to cost little.
    /// </summary>
    internal sealed class Tuner
    {
        private const int FirstPatience = 32, LastPatience = 256, LongestWaitAfterFailure = 4096;
        private const long Never = long.MaxValue;

        // Of the winner's time, so that noise alone does not make them change places.
        private const double WinningShare = 0.95;

        // A GPU cannot start, copy and finish in less.
        private static readonly long ShortestForGpu = Ticks(0.5);

        private readonly Entry onParallel = new Entry(AutoPlace.Parallel, Never), onCpu = new Entry(AutoPlace.Cpu, 0), onGpu = new Entry(AutoPlace.Gpu, Never);
        private readonly bool allowsGpu;
        private Entry winner;
        private long calls, nextTrial;

        public Tuner(bool allowsGpu)
        {
            this.allowsGpu = allowsGpu;
            winner = onParallel;
        }

        public AutoPlace Winner => winner.Place;

        /// <summary>Parallel's time divided by the winner's; zero until they have been compared.</summary>
        public double Gain { get; private set; }

        /// <summary>How long the latest call took that was not left to the winner; zero before the first.</summary>
        public long LatestTicks { get; set; }

        /// <summary>Whether the latest compiled call came to a fault, such as a Break.</summary>
        public bool Stops { get; set; }

        /// <summary>The iterations to run between two looks at a cancellation token; zero until known.</summary>
        public long Piece { get; set; }

        public static long Ticks(double milliseconds) => (long)(milliseconds * Stopwatch.Frequency / 1000);

        // Two threads may count one call, which only puts off a trial.
        public AutoPlace Choose(out bool isTimed)
        {
            isTimed = ++calls >= Volatile.Read(ref nextTrial);
            if (!isTimed)
                return winner.Place;
            lock (this)
            {
                Entry challenger = Challenger();
                return challenger.Due > calls || challenger.IsMeasured ? winner.Place : challenger.Place;
            }
        }

        public void NoteTime(AutoPlace place, long ticks, long iterations)
        {
            lock (this)
            {
                Entry challenger = Challenger(), entry = EntryOf(place);
                if (challenger.Due > calls || (entry != winner && entry != challenger))
                    return;
                entry.Add(ticks, iterations);
                if (winner.IsMeasured && challenger.IsMeasured)
                    Compare(challenger, iterations);
            }
        }

        /// <summary>The place could run none of a call.</summary>
        public void NoteFailure(AutoPlace place)
        {
            lock (this)
            {
                Entry entry = EntryOf(place);
                entry.WaitAfterFailure = Math.Min(4 * entry.WaitAfterFailure + 1, LongestWaitAfterFailure);
                entry.Due = calls + entry.WaitAfterFailure;
                if (entry == winner)
                {
                    winner = onParallel;
                    Gain = 0;
                    if (entry == onGpu)
                        onCpu.Due = calls;
                }
                EndTrial(entry);
            }
        }

        private Entry EntryOf(AutoPlace place) => place == AutoPlace.Parallel ? onParallel : place == AutoPlace.Cpu ? onCpu : onGpu;

        private Entry Challenger()
        {
            Entry one = winner == onCpu ? onParallel : onCpu, other = winner == onGpu ? onParallel : onGpu;
            return one.Due <= other.Due ? one : other;
        }

        private void Compare(Entry challenger, long iterations)
        {
            Entry loser = challenger;
            challenger.Cost = challenger.Best;
            winner.Cost = winner.Best;
            challenger.WaitAfterFailure = winner.WaitAfterFailure = 0;
            if (challenger.Cost < WinningShare * winner.Cost)
            {
                loser = winner;
                winner = challenger;
                loser.Patience = FirstPatience;
            }
            loser.Due = calls + (long)(loser.Patience * loser.Samples * Math.Min(Math.Max(loser.Cost / winner.Cost, 1), int.MaxValue));
            loser.Patience = Math.Min(2 * loser.Patience, LastPatience);
            Gain = onParallel.Cost / winner.Cost;
            if (allowsGpu && onGpu.Due == Never && winner.Cost * iterations >= ShortestForGpu)
                onGpu.Due = calls;
            EndTrial(loser);
        }

        private void EndTrial(Entry loser)
        {
            loser.Clear();
            winner.Clear();
            Volatile.Write(ref nextTrial, Challenger().Due);
        }

        private sealed class Entry
        {
            private const int FewestSamples = 3, MostSamples = 16;

            // Short calls are noisy, and one long call says enough.
            private static readonly long Short = Ticks(0.2), Long = Ticks(100);

            public readonly AutoPlace Place;
            public long Due;
            public int Patience = FirstPatience, WaitAfterFailure, Samples;

            /// <summary>Ticks for an iteration: the least in this trial, and in the latest that ended.</summary>
            public double Best, Cost;

            private long spentTicks;

            public Entry(AutoPlace place, long due)
            {
                Place = place;
                Due = due;
            }

            public bool IsMeasured => spentTicks >= Long || Samples >= (spentTicks >= Short ? FewestSamples : MostSamples);

            public void Add(long ticks, long iterations)
            {
                double cost = (double)(ticks + 1) / iterations;
                Best = Samples++ == 0 ? cost : Math.Min(Best, cost);
                spentTicks += ticks;
            }

            public void Clear()
            {
                Samples = 0;
                spentTicks = 0;
            }
        }
    }
}
