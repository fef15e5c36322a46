// What a loop shares with other threads, and with the thread that runs an iteration.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using ParallelGpu;

namespace Conformance
{
    static class AutoParallelThreadTests
    {
        const int N = 4000, Patience = 30000;

        sealed class Job
        {
            public bool Stops;
            public int Phase;
            public long Done;
        }

        sealed class Totals
        {
            public long Sum;
            public readonly int[] Bins = new int[4];
        }

        [ThreadStatic]
        static int mine;

        [ThreadStatic]
        static int[] ownBins;

        static ulong Churn(ulong state, int steps)
        {
            for (int step = 0; step < steps; step++) state = (state ^ state >> 7) * 5 + 1;
            return state;
        }

        // Unless it sees the release, the loop runs for hours.
        static void MustEnd(Action loop, Func<bool> hasBegun, Action release)
        {
            Task task = Task.Factory.StartNew(() => Check.Thrown(loop), TaskCreationOptions.LongRunning);
            Check.True(SpinWait.SpinUntil(hasBegun, Patience), "no progress was seen");
            release();
            Check.True(task.Wait(Patience), "the loop missed its signal");
        }

        public static void ProgressIsSeenAndAPlainFlagStopsTheLoop() => Auto.Compiled(AutoPlace.Cpu, () =>
        {
            var job = new Job();
            var marks = new int[2];
            MustEnd(() => AutoParallel.For(0, long.MaxValue, (i, state) => { if (job.Phase == 2) state.Stop(); if (i == N) marks[1] = 1; }),
                () => Volatile.Read(ref marks[1]) == 1, () => job.Phase = 2);
        });

        public static void ACounterIsSeenWhileTheLoopRuns() => Auto.Compiled(AutoPlace.Cpu, () =>
        {
            var job = new Job();
            using (var source = new CancellationTokenSource())
                MustEnd(() => AutoParallel.For(0, long.MaxValue, new ParallelOptions { CancellationToken = source.Token }, i => Interlocked.Increment(ref job.Done)),
                    () => Interlocked.Read(ref job.Done) > N, source.Cancel);
        });

        public static void ASlowCallAfterQuickOnesCanBeStopped() => Auto.Compiled(AutoPlace.Cpu, () =>
        {
            var states = new ulong[1 << 22];
            var job = new Job();
            var source = new CancellationTokenSource();
            Action<int>[] loops =
            {
                steps => AutoParallel.For(0, states.Length, i => { if (!job.Stops) states[i] = Churn((ulong)i, steps); }),
                steps => AutoParallel.For(0, states.Length, new ParallelOptions { CancellationToken = source.Token }, i => states[i] = Churn((ulong)i, steps)),
            };
            foreach (Action<int> loop in loops)
            {
                for (int call = 0; call < 3; call++) loop(0);
                MustEnd(() => loop(1 << 20), () => Volatile.Read(ref states[0]) != 0, loop == loops[0] ? new Action(() => job.Stops = true) : source.Cancel);
            }
        });

        public static void ATokenThatTheBodyTestsStopsTheLoop() => Auto.Compiled(AutoPlace.Cpu, () =>
        {
            CancellationTokenSource source = null;
            CancellationToken token = CancellationToken.None;
            int[] marks = null;
            Action<long>[] loops =
            {
                count => AutoParallel.For(0, count, (i, state) => { if (token.IsCancellationRequested) state.Stop(); if (i == N) marks[0] = 1; }),
                count => AutoParallel.For(0, count, (i, state) => { if (source.Token.IsCancellationRequested) state.Stop(); if (i == N) marks[0] = 1; }),
                count =>
                {
                    try { AutoParallel.For(0, count, i => { token.ThrowIfCancellationRequested(); if (i == N) marks[0] = 1; }); }
                    catch (AggregateException thrown) when (thrown.InnerException is OperationCanceledException) { }
                },
            };
            foreach (Action<long> loop in loops)
            {
                source = new CancellationTokenSource();
                marks = new int[1];
                token = CancellationToken.None;
                loop(N);
                token = source.Token;
                MustEnd(() => loop(long.MaxValue), () => Volatile.Read(ref marks[0]) == 1, source.Cancel);
            }
        });

        public static void ATokenInAnInnerLoopIsLeftToParallel()
        {
            CancellationToken token = new CancellationTokenSource().Token;
            var states = new ulong[2];
            Auto.Declined(Auto.Device, "CancellationToken", () => AutoParallel.For(0, 2, i => { for (int k = 0; k < N && !token.IsCancellationRequested; k++) states[i]++; }));
        }

        public static void AFlagInAnInnerLoopIsLeftToParallel()
        {
            var job = new Job();
            var states = new ulong[2];
            int[] phases = new int[1];
            Action<int>[] bodies =
            {
                i => { for (int k = 0; k < N && !job.Stops; k++) states[i] = Churn(states[i], 9); },
                i => { for (int k = 0; k < N; k++) if (k % 100 == 0 && job.Phase == 2) return; else states[i]++; },
                i => { for (int k = 0; k < N; k++) if (phases[0] != 0) break; else states[i]++; },
                i => { for (int k = 0; k < N; k++) if (job.Stops) throw new OperationCanceledException(); else states[i]++; },
            };
            foreach (Action<int> body in bodies)
                Auto.Declined(Auto.Device, "flag", () => AutoParallel.For(0, 2, body));
        }

        static double Lower(double x) => x > 1 ? Upper(x) : x / 2;

        static double Upper(double x) => x < 1 ? Lower(x) : x * 3;

        public static void MethodsThatHandAValueBackAndForthAreCompiled()
        {
            var results = new double[N];
            Auto.Compiled(() => AutoParallel.For(0, N, i => results[i] = Lower(i / 7.0)));
            Check.True(results.SequenceEqual(Inputs.Fill(N, i => Lower(i / 7.0))), "the results differ");
        }

        // Threads can collide only where their ranges meet.
        public static void UpdatesAtSortedKeysDoNotCollideInLanes()
        {
            int[] keys = Inputs.Fill(N, i => i / 4 * 8);
            var sums = new double[2 * N];
            float[][] rows = Inputs.Fill(2 * N, k => new float[2]);
            Action<int>[] bodies = { i => sums[keys[i]] += Math.Sqrt(i + 1.0) / Math.Sqrt(i + 1.0), i => rows[keys[i]][1] += Churn((ulong)i, 30) == 0 ? 0 : 1 };
            foreach (Action<int> body in bodies)
            {
                if (Device.Gpu.IsGpu) Auto.Declined(AutoPlace.Gpu, "collide", () => AutoParallel.For(0, N, body));
                else Check.Equal(1, Auto.On(AutoPlace.Cpu, () => AutoParallel.For(0, N, body)).Single().Lanes);
            }
            Check.True(sums.Sum() > N / 2 && rows.Sum(row => row[1]) > N / 2, "most updates were lost");
        }

        public static void WhatBelongsToAThreadIsLeftToParallel()
        {
            var results = new int[N];
            var flowing = new AsyncLocal<int> { Value = 3 };
            using (var counts = new ThreadLocal<int[]>(() => new int[1], trackAllValues: true))
            {
                Action<int>[] bodies =
                {
                    i => results[i] += mine,
                    i => results[i] += flowing.Value,
                    i => counts.Value[0]++,
                    i => results[i] += Environment.CurrentManagedThreadId > 0 ? 1 : 0,
                };
                mine = 5;
                foreach (Action<int> body in bodies)
                    Auto.Declined(Auto.Device, "cannot", () => AutoParallel.For(0, N, Auto.OneThread, body));
                Check.Equal(N, counts.Values.Sum(count => count[0]));
            }
            Check.Equal(Inputs.Fill(N, i => 9), results);
        }

        public static void LocalObjectsAreCompiled() => Auto.Compiled(() =>
        {
            var total = new Totals();
            Action<int[]> addBins = bins => { for (int k = 0; k < bins.Length; k++) Interlocked.Add(ref total.Bins[k], bins[k]); };
            AutoParallel.For(0, N, () => new int[total.Bins.Length], (i, state, bins) => { for (int k = 0; k < 4; k++) bins[k] += k; return bins; }, addBins);
            AutoParallel.ForEach(Inputs.Fill(N, i => i), () => new Totals { Sum = 0 }, (i, state, own) => { own.Sum += i; own.Bins[2]++; return own; },
                own => { Interlocked.Add(ref total.Sum, own.Sum); addBins(own.Bins); });
            Check.Equal(new[] { 0, N, 3 * N, 3 * N }, total.Bins);
            Check.Equal((long)N * (N - 1) / 2, total.Sum);
        });

        public static void ABodyMayReplaceOrGrowItsLocalObject() => Auto.On(Auto.Device, () =>
        {
            int count = 0;
            int[][] spares = Inputs.Fill(N, i => new int[1]);
            AutoParallel.For(0, N, () => new int[1], (i, state, own) => { spares[i][0] = own[0] + 1; return spares[i]; }, own => Interlocked.Add(ref count, own[0]));
            AutoParallel.For(0, N, () => new List<int>(), (i, state, own) => { own.Add(i); return own; }, own => Interlocked.Add(ref count, own.Count));
            Check.Equal(2 * N, count);
        });

        public static void ALocalInitMayBeInABorrowedNamespace()
        {
            int total = 0;
            Auto.Compiled(() => AutoParallel.For(0, N, System.Threading.Borrowed.Seeds.Zero, (i, state, sum) => sum + 1, sum => Interlocked.Add(ref total, sum)));
            Check.Equal(N, total);
        }

        public static void ALocalInitThatTakesSomethingIsLeftToParallel()
        {
            int total = 0, made = 0;
            var permits = new SemaphoreSlim(1);
            Auto.Declined(Auto.Device, "localInit", () => AutoParallel.For(0, N, () => permits.Wait(Patience) ? 0.0 : double.NaN,
                (i, state, sum) => sum + 1, sum => { total += (int)sum; permits.Release(); }));
            Auto.Declined(Auto.Device, "localInit", () => AutoParallel.For(0, N, () => ownBins ?? (ownBins = new int[1]),
                (i, state, bins) => { bins[0]++; return bins; }, bins => { Interlocked.Add(ref total, bins[0]); bins[0] = 0; }));
            Auto.Declined(Auto.Device, "localInit", () => AutoParallel.For(0, N, () => 0f * made++, (i, state, sum) => sum + 1, sum => Interlocked.Add(ref total, (int)sum)));
            Check.Equal(3 * N, total);
        }
    }
}

namespace System.Threading.Borrowed
{
    static class Seeds
    {
        public static int Zero() => 0;
    }
}
