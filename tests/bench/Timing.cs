// Contenders take short turns, so that a change in the machine's speed affects them alike.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Threading;

namespace Bench
{
    static class Timing
    {
        // The first rounds give the host's tiered compiler time to finish.
        const int WarmUpRounds = 3, Rounds = 7;
        const double TurnSeconds = 0.025, SettlingSeconds = 0.5, ShortestSampleSeconds = 20e-6;

        // Lets the last contender's workers stop spinning.
        const int PauseMilliseconds = 5;

        /// <summary>Sets the median time of each.</summary>
        public static void Measure(IReadOnlyList<Contender> contenders)
        {
            GC.Collect();
            Dictionary<Contender, List<double>> samples = contenders.ToDictionary(contender => contender, contender => new List<double>());
            for (int round = -WarmUpRounds; round < Rounds; round++)
                foreach (Contender contender in contenders)
                {
                    Thread.Sleep(PauseMilliseconds);
                    List<double> turn = TakeTurn(contender.Run);
                    if (round >= 0) samples[contender].Add(Median(turn));
                }
            foreach (Contender contender in contenders) contender.Seconds = Median(samples[contender]);
        }

        /// <summary>Gives AutoParallel time to compile a loop and to measure it.</summary>
        public static void Settle(Action run)
        {
            for (var clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < SettlingSeconds;) run();
        }

        // Very short calls are timed in batches, to hide the clock's own cost.
        static List<double> TakeTurn(Action run)
        {
            var samples = new List<double>();
            int batch = 1;
            for (double spent = 0; spent < TurnSeconds;)
            {
                long start = Stopwatch.GetTimestamp();
                for (int call = 0; call < batch; call++) run();
                double seconds = (Stopwatch.GetTimestamp() - start) / (double)Stopwatch.Frequency;
                samples.Add(seconds / batch);
                spent += seconds;
                if (seconds < ShortestSampleSeconds) batch *= 2;
            }
            return samples;
        }

        static double Median(List<double> values) => values.OrderBy(value => value).ElementAt(values.Count / 2);
    }
}
