using System;
using System.Diagnostics;
using System.Threading;

namespace ParallelGpu
{
    /// <summary>
    /// Finds the fastest place for the calls of one loop that have about one size. Calls go to the
    /// winner untimed. When another place is due, it gets a few calls, the winner gets a few, and
    /// their times are compared. The loser then waits long enough for its trials to cost little.
    /// </summary>
    internal sealed class Tuner
    {
        private const int FirstPatience = 8, LastPatience = 256, LongestWaitAfterFailure = 4096;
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

        /// <summary>How long the latest call took that was compiled or timed; zero before the first.</summary>
        public long LatestTicks { get; set; }

        /// <summary>Whether the latest compiled call came to a fault, such as a Break.</summary>
        public bool Stops { get; set; }

        public static long Ticks(double milliseconds) => (long)(milliseconds * Stopwatch.Frequency / 1000);

        public Pace PaceOn(AutoPlace place) => EntryOf(place).Pace;

        /// <summary>The short way for a call that Parallel has won.</summary>
        public bool TryLeaveToParallel() => winner == onParallel && ++calls < nextTrial;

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

        /// <summary>A call that takes longer than those that were measured counts as several, and brings the next trial nearer.</summary>
        public void NoteUntimed(long ticks, long iterations)
        {
            double usual = winner.Cost * iterations;
            if (usual > 0 && ticks > 2 * usual)
                calls += (long)Math.Min(ticks / usual, int.MaxValue);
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
            challenger.Cost = challenger.TrimmedMean();
            winner.Cost = winner.TrimmedMean();
            challenger.WaitAfterFailure = winner.WaitAfterFailure = 0;
            if (challenger.Cost < WinningShare * winner.Cost)
            {
                loser = winner;
                winner = challenger;
                loser.Patience = FirstPatience;
            }
            loser.Due = calls + loser.Patience * (long)Math.Min(Math.Max(loser.SpentTicks / (winner.Cost * iterations), 1), int.MaxValue);
            loser.Patience = Math.Min(4 * loser.Patience, LastPatience);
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
            private const int FewestSamples = 4, MostSamples = 12;

            // Short calls are noisy, and one long call says enough.
            private static readonly long Short = Ticks(10), Long = Ticks(100);

            public readonly AutoPlace Place;
            public readonly Pace Pace = new Pace();
            public long Due, SpentTicks;
            public int Patience = FirstPatience, WaitAfterFailure;

            /// <summary>Ticks for an iteration, in the latest trial that ended.</summary>
            public double Cost;

            private readonly double[] costs = new double[MostSamples];
            private int samples;

            public Entry(AutoPlace place, long due)
            {
                Place = place;
                Due = due;
            }

            public bool IsMeasured => SpentTicks >= Long || samples >= (SpentTicks >= Short ? FewestSamples : MostSamples);

            public void Add(long ticks, long iterations)
            {
                if (samples == MostSamples)
                    return;
                costs[samples++] = (double)ticks / iterations;
                SpentTicks += ticks;
            }

            /// <summary>Calls of one size may differ in their work, so the least would mislead. The slowest were probably disturbed.</summary>
            public double TrimmedMean()
            {
                Array.Sort(costs, 0, samples);
                int kept = samples - (samples + 1) / 3;
                double total = 0;
                for (int k = 0; k < kept; k++)
                    total += costs[k];
                return total / kept;
            }

            public void Clear()
            {
                samples = 0;
                SpentTicks = 0;
            }
        }
    }
}
