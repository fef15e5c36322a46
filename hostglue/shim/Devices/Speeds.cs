using System;
using System.Linq;

namespace ParallelGpu
{
    /// <summary>How fast each member of a group has run one loop, transfers included.</summary>
    internal sealed class Speeds
    {
        // Shorter loops do not repay a second thread, and every part is long enough to be timed again.
        private const double LeastSplitSeconds = 250e-6, LeastShare = 1.0 / 64;
        private const int CutMultiple = 64;

        private readonly double[] perSecond;

        public Speeds(int memberCount)
        {
            perSecond = new double[memberCount];
        }

        public int Fastest => Array.IndexOf(perSecond, perSecond.Max());

        public double Of(int member) => perSecond[member];

        /// <summary>It gets the least share until it has been timed again.</summary>
        public void NoteFailure(int member) => perSecond[member] = double.Epsilon;

        /// <summary>The old figure keeps a quarter of its weight.</summary>
        public void Note(int member, int iterations, double seconds)
        {
            double speed = iterations / Math.Max(seconds, 1e-7), old = perSecond[member];
            perSecond[member] = old == 0 ? speed : (old + 3 * speed) / 4;
        }

        /// <summary>Where each member's part begins, and where the last one ends. Parts are equal until all have been timed.</summary>
        public long[] Divide(int first, int count)
        {
            double best = perSecond.Max();
            if (count < best * LeastSplitSeconds || count < CutMultiple * perSecond.Length)
                return GiveAllTo(Fastest, first, count);
            double[] weights = perSecond.Select(speed => perSecond.Contains(0) ? 1 : Math.Max(speed / best, LeastShare)).ToArray();
            return Cut(member => (int)(count * (weights.Take(member).Sum() / weights.Sum())) / CutMultiple * CutMultiple, first, count);
        }

        public long[] GiveAllTo(int chosen, int first, int count) => Cut(member => member <= chosen ? 0 : count, first, count);

        private long[] Cut(Func<int, int> startOf, int first, int count) =>
            Enumerable.Range(0, perSecond.Length).Select(startOf).Concat(new[] { count }).Select(offset => (long)first + offset).ToArray();
    }
}
