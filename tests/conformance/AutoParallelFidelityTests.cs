// Loops that are legal under Parallel, and that an ordinary kernel would treat differently.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using ParallelGpu;

namespace Conformance
{
    static class AutoParallelFidelityTests
    {
        const int N = 4000;

        static readonly double[] Reals = Inputs.Fill(N, i => (i - 100) * 0.0123456789 + 1e-3 / (i + 1));

        static volatile bool isReleased;

        static void MatchesTheHost<TInput, T>(Func<TInput, T> function, TInput[] inputs)
        {
            var results = new T[inputs.Length];
            AutoParallel.For(0, inputs.Length, i => results[i] = function(inputs[i]));
            Check.Equal(inputs.Select(function).ToArray(), results);
        }

        public static void TranscendentalFunctionsGiveTheHostsBits() => Auto.Compiled(AutoPlace.Cpu, () =>
        {
            double[] inputs = Reals.Select(Math.Abs).ToArray();
            MatchesTheHost(x => (Math.Acosh(x + 1), Math.Atanh(x / 50), Math.Tan(x), Math.Exp(x), Math.Log(x), Math.Log10(x), Math.Cbrt(x)), inputs);
            MatchesTheHost(x => (Math.Pow(x, 2), Math.Pow(x, 3), Math.Pow(x, 0.5), Math.Pow(x, -1), Math.Pow(2, x), Math.Log(x, 3), Math.Atan2(x, 3)), inputs);
            MatchesTheHost(x => (Math.Tanh(x), Math.Sinh(x), Math.Cosh(x), Math.Atan(x), Math.Asin(x / 50), Math.Acos(x / 50), Math.Asinh(x)), inputs);
            float[] singles = inputs.Select(x => (float)x).ToArray();
            MatchesTheHost(x => (MathF.Sin(x), MathF.Cos(x), MathF.Tan(x), MathF.Exp(x), MathF.Log(x), MathF.Log10(x), MathF.Cbrt(x)), singles);
            MatchesTheHost(x => (MathF.Pow(x, 2), MathF.Pow(x, 3), MathF.Log(x, 3), MathF.Atan2(x, 3), MathF.Cosh(x)), singles);
            MatchesTheHost(x => (MathF.Asin(x / 50), MathF.Acos(x / 50), MathF.Asinh(x), MathF.Acosh(x + 1), MathF.Atanh(x / 50)), singles);

            // On Mono these are Parallel's, from the first iteration that comes to one.
            MatchesTheHost(x => x < 5 ? 0 : Math.Sin(x), inputs);
            MatchesTheHost(x => x < 5 ? 0 : Math.Cos(x), inputs);
            MatchesTheHost(x => x < 2 ? 0 : MathF.Atan(x), singles);
            MatchesTheHost(x => x < 2 ? 0 : MathF.Sinh(x), singles);
            MatchesTheHost(x => x < 2 ? 0 : MathF.Tanh(x), singles);
#if NET
            MatchesTheHost(x => (Math.SinCos(x), MathF.SinCos((float)x), Math.Log2(x), System.Numerics.Vector3.Normalize(new((float)x, 2, 0.3f))), inputs);
#endif
        });

        public static void AGpuLeavesTranscendentalFunctionsToTheHost()
        {
            var powers = new double[N];
            Action calls = () => AutoParallel.For(0, N, i => powers[i] = Math.Exp(Reals[i]));
            if (Device.Gpu.IsGpu)
                Auto.Declined(AutoPlace.Gpu, "transcendental", calls);
            else
                Auto.Compiled(calls);
            Check.Equal(Reals.Select(Math.Exp).ToArray(), powers);
        }

        public static void ArithmeticIsThatOfEitherHost() => Auto.Compiled(() =>
        {
            double[] inputs = Reals.Select(Math.Abs).Concat(new[] { 0.49999999999999994, -1.5, 3e9, -3e9, 1e30, double.NaN }).ToArray();
            MatchesTheHost(x => ((int)x, (byte)x, (long)x, (short)(float)x), inputs);
            MatchesTheHost(x => ((uint)x, (ulong)x), inputs);
            MatchesTheHost(x => Math.Round(x), inputs);
            MatchesTheHost(x => MathF.Round(x), inputs.Select(x => (float)x).Concat(new[] { 0.49999997f, 8388609f }).ToArray());
            MatchesTheHost(x => x < 0 ? BitConverter.DoubleToInt64Bits(x) / 7 * int.MinValue : 0, inputs);
        });

#if NET
        public static void TheProcessorsOwnPathsAreKept()
        {
            var results = new float[N];
            Auto.Declined(Auto.Device, "estimate", () => AutoParallel.For(0, N, i => results[i] = MathF.ReciprocalEstimate(i)));
            Auto.Declined(Auto.Device, "host's path", () => AutoParallel.For(0, N, i => results[i] = System.Runtime.Intrinsics.X86.Sse2.IsSupported ? 1 : 2));
        }
#endif

        public static void AFloatingSumIsTheSameOnEveryCallAndInEveryPlace()
        {
            var sums = new HashSet<float>();
            Action sum = () =>
            {
                float total = 0;
                AutoParallel.For(0, 20 * N, () => 0f, (i, state, local) => local + (float)Reals[i % N], local => { lock (sums) total += local; });
                sums.Add(total);
            };
            Auto.Compiled(sum);
            for (int call = 0; call < 60; call++)
                sum();
            Check.Equal(1, sums.Count);
            Check.True(Math.Abs(sums.Single() / (20 * Reals.Sum()) - 1) < 1e-4, "the sum is " + sums.Single());
        }

        static void WaitsUntil(Action release, string reason, Action<int> body)
        {
            Auto.Declined(Auto.Device, reason, () =>
            {
                using (new Timer(_ => release(), null, 100, Timeout.Infinite))
                    Check.True(Task.Run(() => AutoParallel.For(0, 1, body)).Wait(30000), "the loop missed its signal");
            });
        }

        public static void AFlagThatAnotherThreadSetsIsSeen()
        {
            bool flag = false;
            var cells = new int[2];
            WaitsUntil(() => isReleased = true, "volatile", i => { while (!isReleased) { } });
            WaitsUntil(() => flag = true, "volatile", i => { while (!Volatile.Read(ref flag)) { } });
            WaitsUntil(() => cells[0] = 1, "wait", i => { while (Interlocked.CompareExchange(ref cells[0], 2, 1) == 0) { } });
        }

        [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
        static void Work(int[] counts) => counts[0]++;

        public static void APlainFlagThatEndsAnInnerLoopIsSeen()
        {
            bool flag = false;
            int[] counts = new int[1], flags = new int[1];
            WaitsUntil(() => flag = true, "wait", i => { while (!flag) Work(counts); });
            WaitsUntil(() => flags[0] = 1, "wait", i => { while (flags[0] == 0) Work(counts); });
        }

        // The kernel hands such a loop over at its second trip.
        public static void AFlagOfTheIterationsOwnIsSeen() => Auto.On(Auto.Device, () =>
        {
            int[] counts = new int[1], levels = new int[1];
            Task loop = Task.Run(() => AutoParallel.For(0, 1, i => { while (levels[i] < 2) Work(counts); }));
            bool hasBegun = SpinWait.SpinUntil(() => Volatile.Read(ref counts[0]) > 1, 30000);
            levels[0] = 2;
            Check.True(hasBegun && loop.Wait(30000), "the loop missed its signal");
        });

        public static void IterationsMayWaitForEachOther()
        {
            using (var barrier = new Barrier(3))
                Check.True(AutoParallel.For(0, 3, i => Check.True(barrier.SignalAndWait(30000), "an iteration was held back")).IsCompleted, "it did not complete");
        }

        public static void AtomicsOfCallsAtOnceAllCount()
        {
            byte[] keys = Inputs.Fill(N, i => (byte)(i % 4));
            int[] counts = new int[256];
            Auto.On(Auto.Device, () => Background.OnThreads(3, thread =>
            {
                for (int call = 0; call < 20; call++)
                {
                    AutoParallel.For(0, N, i => Interlocked.Increment(ref counts[keys[i]]));
                    Check.Throws<AggregateException>(() => AutoParallel.For(0, N, Auto.OneThread, i => Interlocked.Add(ref counts[keys[i]], (N - 1 - i) / (N - 1 - i))));
                }
            }));
            Check.Equal(3 * 20 * (2 * N - 1), counts.Sum());
        }

        static class Late
        {
            public static readonly int Seen;

            static Late() { Seen = lateData[0]; }
        }

        static readonly int[] lateData = new int[N];

        public static void AStaticConstructorSeesEarlierIterations()
        {
            Auto.On(Auto.Device, () => AutoParallel.For(0, N, Auto.OneThread, i => lateData[i] = i < N - 1 ? 7 : Late.Seen + 1));
            Check.Equal(8, lateData[N - 1]);
        }

        public static void TuningRunsEachIterationOnce()
        {
            var runs = new int[N];
            Action<int> body = i => runs[i]++;
            int calls = 0;
            for (; calls < 200 || Auto.ReportOf(body).Gain == 0; calls += 50)
                for (int call = 0; call < 50; call++)
                    AutoParallel.For(0, N, body);
            Check.Equal(Inputs.Fill(N, i => calls), runs);
            AutoLoopReport report = Auto.ReportOf(body);
            Check.True(report.Calls == calls && report.CompiledCalls > 0 && report.CompiledCalls < calls, report.ToString());
        }

        // The first call is as long as it takes for a kernel to be ready, since only a kernel can finish it.
        public static void ALongFirstCallIsTakenOver()
        {
            const long Count = 1L << 50;
            int[] early = new int[N];
            Action<long> body = i => { if (i < N) early[i]++; };
            using (var source = new CancellationTokenSource())
            {
                Task loop = Task.Run(() => AutoParallel.For(0, Count, new ParallelOptions { CancellationToken = source.Token }, body));
                while (!AutoParallel.Report().Any(report => report.Method.Contains(nameof(ALongFirstCallIsTakenOver)) && report.CompiledCalls > 0))
                    Check.True(!loop.Wait(10), "the loop ended");
                source.Cancel();
                Check.True(Check.Thrown(loop.Wait).InnerException is OperationCanceledException, "it was not cancelled");
            }
            Check.Equal(Inputs.Fill(N, i => 1), early);
        }

        public static void AGpuParallelCallDoesNotWaitForAnother()
        {
            var options = new GpuOptions { Backend = GpuBackend.Cpu };
            int[] signals = new int[2], small = new int[8];
            Task first = Task.Run(() => GpuParallel.For(0, 1, options, i => { Volatile.Write(ref signals[0], 1); while (Volatile.Read(ref signals[1]) == 0) { } }));
            while (Volatile.Read(ref signals[0]) == 0 && !first.Wait(1)) { }
            bool overtook = Task.Run(() => GpuParallel.For(0, 8, options, i => small[i] = i)).Wait(30000);
            Volatile.Write(ref signals[1], 1);
            first.Wait();
            Check.True(overtook && small[7] == 7, "the second call waited");
        }
    }
}
