// AutoParallel against Parallel. Most tests pin their loops to the device, so that they know where each call runs.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Threading;
using System.Threading.Tasks;
using ParallelGpu;

namespace Conformance
{
    static class Auto
    {
        public static readonly ParallelOptions OneThread = new ParallelOptions { MaxDegreeOfParallelism = 1 };

        public static AutoPlace Device => Conformance.Device.Gpu.IsGpu ? AutoPlace.Gpu : AutoPlace.Cpu;

        public static AutoLoopReport ReportOf(Delegate body) =>
            AutoParallel.Report().Last(loop => loop.Method == body.Method.DeclaringType.FullName + "." + body.Method.Name);

        /// <summary>Every loop that <paramref name="calls"/> is the first to call must run compiled, each time.</summary>
        public static void Compiled(Action calls) => Compiled(Device, calls);

        public static void Compiled(AutoPlace place, Action calls)
        {
            foreach (AutoLoopReport loop in On(place, calls))
                Check.True(loop.CompiledCalls == loop.Calls, loop.ToString());
        }

        /// <summary>The one new loop must be left to Parallel, for that reason.</summary>
        public static void Declined(AutoPlace place, string reason, Action calls)
        {
            AutoLoopReport loop = On(place, calls).Single();
            Check.True(loop.CompiledCalls == 0 && loop.Place == AutoPlace.Parallel && loop.Reason.Contains(reason), loop.ToString());
        }

        /// <summary>Gives the loops that are new.</summary>
        public static AutoLoopReport[] On(AutoPlace place, Action calls)
        {
            var known = new HashSet<string>(AutoParallel.Report().Select(loop => loop.Method));
            AutoParallel.Placement = place;
            try
            {
                calls();
            }
            finally
            {
                AutoParallel.Placement = AutoPlace.Fastest;
            }
            AutoLoopReport[] added = AutoParallel.Report().Where(loop => !known.Contains(loop.Method)).ToArray();
            Check.True(added.Length > 0, "no loop was called");
            return added;
        }
    }

    static class AutoParallelTests
    {
        const int N = 3000;

        static readonly int[] Squares = Inputs.Fill(N, i => i * i);

        static MethodInfo[] Overloads(Type type) => type.GetMethods(BindingFlags.Public | BindingFlags.Static | BindingFlags.DeclaredOnly);

        static string Signature(MethodInfo method) =>
            method + string.Concat(method.GetParameters().Select(p => $" {p.Name}{(p.IsDefined(typeof(ParamArrayAttribute)) ? "..." : "")}")) +
            string.Concat(method.GetGenericArguments().Select(t => $" {t.GenericParameterAttributes} {string.Join<Type>(",", t.GetGenericParameterConstraints())}"));

        public static void HasEveryOverloadOfParallel()
        {
            Check.True(Overloads(typeof(Parallel)).Length >= 34, "Parallel has too few overloads");
            Check.Equal(new string[0], Overloads(typeof(Parallel)).Select(Signature).Except(Overloads(typeof(AutoParallel)).Select(Signature)).ToArray());
        }

        public static void RejectsNullAsParallelDoes()
        {
            Func<MethodInfo, MethodInfo> close = method =>
                method.IsGenericMethod ? method.MakeGenericMethod(method.GetGenericArguments().Select(_ => typeof(int)).ToArray()) : method;
            Auto.On(Auto.Device, () =>
            {
                foreach (MethodInfo theirs in Overloads(typeof(Parallel)).Where(method => method.ReturnType != typeof(Task)))
                {
                    MethodInfo ours = Overloads(typeof(AutoParallel)).Single(method => Signature(method) == Signature(theirs));
                    ParameterInfo[] parameters = close(theirs).GetParameters();
                    foreach (ParameterInfo missing in parameters.Where(parameter => !parameter.ParameterType.IsValueType))
                    {
                        object[] arguments = parameters.Select(parameter => parameter == missing ? null : Argument(parameter)).ToArray();
                        var expected = (ArgumentNullException)Check.Thrown(() => close(theirs).Invoke(null, arguments)).InnerException;
                        var actual = Check.Thrown(() => close(ours).Invoke(null, arguments))?.InnerException as ArgumentNullException;
                        Check.About(theirs.ToString(), () => Check.Equal(expected.ParamName, actual?.ParamName));
                    }
                }
            });
        }

        static object Argument(ParameterInfo parameter)
        {
            if (parameter.ParameterType.IsValueType)
                return Convert.ChangeType(parameter.Position * 5, parameter.ParameterType);
            object[] choices =
            {
                new ParallelOptions(), new int[5], Partitioner.Create(new int[5], true), new Action[0], new Func<int>(() => 0),
                new Action<int>(i => { }), new Action<long>(i => { }), new Action<int, ParallelLoopState>((i, s) => { }),
                new Action<long, ParallelLoopState>((i, s) => { }), new Action<int, ParallelLoopState, long>((x, s, i) => { }),
                new Func<int, ParallelLoopState, int, int>((i, s, l) => l), new Func<long, ParallelLoopState, int, int>((i, s, l) => l),
                new Func<int, ParallelLoopState, long, int, int>((x, s, i, l) => l),
            };
            return choices.First(parameter.ParameterType.IsInstanceOfType);
        }

        static void Completes(Func<int[], ParallelLoopResult> loop)
        {
            var output = new int[N];
            ParallelLoopResult result = loop(output);
            Check.True(result.IsCompleted && result.LowestBreakIteration == null, "the loop did not complete");
            Check.Equal(Squares, output);
        }

        public static void RangesAreCompiled() => Auto.Compiled(() =>
        {
            const long Far = long.MaxValue - N;
            Completes(a => AutoParallel.For(-5, N - 5, i => a[i + 5] += (i + 5) * (i + 5)));
            Completes(a => AutoParallel.For(Far, long.MaxValue, i => a[i - Far] += (int)((i - Far) * (i - Far))));
            Completes(a => AutoParallel.For(0, N, (i, state) => a[i] += state.IsStopped || state.ShouldExitCurrentIteration || state.IsExceptional ? -1 : i * i));
            Completes(a => AutoParallel.For(0L, N, new ParallelOptions { MaxDegreeOfParallelism = 2 }, (i, state) => a[i] += (int)(i * i)));
            Check.True(AutoParallel.For(long.MaxValue, long.MinValue, i => { throw new InvalidOperationException(); }).IsCompleted, "an empty loop did not complete");
        });

        public static void CollectionsAndPartitionersAreCompiled() => Auto.Compiled(() =>
        {
            int[] indices = Inputs.Fill(N, i => i);
            Completes(a => AutoParallel.ForEach(indices, i => a[i] = i * i));
            Completes(a => AutoParallel.ForEach(indices.ToList(), (i, state) => a[i] = i * i));
            Completes(a => AutoParallel.ForEach(Squares, (square, state, i) => a[i] += square));
            Completes(a => AutoParallel.ForEach(Inputs.Fill(N, i => Tuple.Create(i, i * i)), pair => a[pair.Item1] = pair.Item2));
            Completes(a => AutoParallel.ForEach(Partitioner.Create(Squares, true), (square, state, i) => a[i] += square));
            Completes(a => AutoParallel.ForEach(Partitioner.Create(indices.ToList(), true), i => a[i] = i * i));
            Completes(a => AutoParallel.ForEach(Partitioner.Create(0, N), range => { for (int i = range.Item1; i < range.Item2; i++) a[i] = i * i; }));
            Completes(a => AutoParallel.ForEach(Partitioner.Create(0L, N, 7), range => { for (long i = range.Item1; i < range.Item2; i++) a[i] = (int)(i * i); }));
        });

        // A GPU declines these, as their updates might collide.
        public static void UpdatesAtLoadedIndicesAreCompiledForTheCpu() => Auto.Compiled(AutoPlace.Cpu, () =>
        {
            int[] indices = Inputs.Fill(N, i => i);
            Completes(a => AutoParallel.ForEach(indices, i => a[i] += i * i));
            Completes(a => AutoParallel.ForEach(indices.ToList(), (i, state) => a[i] += i * i));
            Completes(a => AutoParallel.ForEach(Inputs.Fill(N, i => Tuple.Create(i, i * i)), pair => a[pair.Item1] += pair.Item2));
            Completes(a => AutoParallel.ForEach(Partitioner.Create(indices.ToList(), true), i => a[i] += i * i));
            Completes(a => AutoParallel.ForEach(Partitioner.Create(0, N), range => { for (int i = range.Item1; i < range.Item2; i++) a[i] += i * i; }));
            Completes(a => AutoParallel.ForEach(Partitioner.Create(0L, N, 7), range => { for (long i = range.Item1; i < range.Item2; i++) a[i] += (int)(i * i); }));
        });

        static IEnumerable<int> Steps(int from, int to, int step)
        {
            for (int i = from; i < to; i += step) yield return checked(i + from);
        }

        public static void CollectionsAndCountingIteratorsAreCompiled() => Auto.Compiled(AutoPlace.Cpu, () =>
        {
            Completes(a => AutoParallel.ForEach(new HashSet<int>(Enumerable.Range(0, N)), i => a[i] += i * i));
            Completes(a => AutoParallel.ForEach(Enumerable.Range(0, N).ToDictionary(i => i, i => i * i), pair => a[pair.Key] += pair.Value));
            Completes(a => AutoParallel.ForEach(Enumerable.Range(0, N), i => a[i] += i * i));
            foreach (int length in new[] { 5, 2 << 16, 200000 })
            {
                var marks = new byte[length];
                Check.True(AutoParallel.ForEach(Steps(0, length, 2), i => marks[i]++).IsCompleted, "the loop did not complete");
                Check.Equal(Inputs.Fill(length, i => (byte)(1 - i % 2)), marks);
            }
        });

        public static void AnIteratorFailsAsUnderParallel()
        {
            const int Start = int.MaxValue / 2 - 9;
            Check.True(Check.Throws<AggregateException>(() => AutoParallel.ForEach(Steps(Start, int.MaxValue, 1), i => { })).InnerException is OverflowException, "another exception");
            Check.Throws<OperationCanceledException>(() => AutoParallel.ForEach(Steps(0, 0, 1), new ParallelOptions { CancellationToken = new CancellationToken(true) }, i => { }));
            Check.Throws<AggregateException>(() => AutoParallel.ForEach(Steps(0, 1, 0), i => { throw new FormatException(); }));
        }

        public static void ALocalInitMayAskACollectionForItsCount() => Auto.Compiled(AutoPlace.Cpu, () =>
        {
            IList<int> bins = new int[3];
            AutoParallel.For(0, N, () => new int[bins.Count], (i, state, own) => { own[i % 3]++; return own; },
                own => { lock (bins) for (int k = 0; k < 3; k++) bins[k] += own[k]; });
            Check.Equal(new[] { N / 3, N / 3, N / 3 }, bins.ToArray());
        });

        public static void AnEnumeratorIsRunOnceAndByParallel()
        {
            int moves = 0;
            IEnumerable<int> counted = Enumerable.Range(0, N).Where(i => ++moves > 0);
            Auto.Declined(Auto.Device, "no array", () => Completes(a => AutoParallel.ForEach(counted, i => a[i] += i * i)));
            Auto.Declined(Auto.Device, "no array", () => Completes(a => AutoParallel.ForEach(Partitioner.Create(counted), i => a[i] += i * i)));
            Check.Equal(2 * N, moves);
            Auto.On(Auto.Device, () => Check.Throws<InvalidOperationException>(() => AutoParallel.ForEach(Partitioner.Create(Squares, false), i => { })));
        }

        public static void LocalStateIsCompiled() => Auto.Compiled(() =>
        {
            long total = 0;
            Action<long> add = local => total += local;
            int[] squares = Squares;
            AutoParallel.For(0, N, () => 0L, (i, state, local) => local + squares[i], add);
            AutoParallel.For(10L, N + 10L, () => 0L, (i, state, local) => local + squares[i - 10], add);
            AutoParallel.ForEach(squares, () => 0L, (square, state, local) => local + square, add);
            AutoParallel.ForEach(squares.ToList(), () => 0L, (square, state, i, local) => local + i * i, add);
            AutoParallel.ForEach(Partitioner.Create(0, N), () => 0L, (range, state, local) =>
            {
                for (int i = range.Item1; i < range.Item2; i++) local += squares[i];
                return local;
            }, add);
            Check.Equal(5 * Squares.Sum(square => (long)square), total);
        });

        public static void OneThreadRunsInOrder() => Auto.Compiled(() =>
        {
            int[] keys = Inputs.Fill(N, i => i * i % 7), last = new int[7], links = new int[N];
            AutoParallel.For(0, N, Auto.OneThread, i => { links[i] = last[keys[i]]; last[keys[i]] = i; });
            Check.Equal(Inputs.Fill(N, i => i == 0 ? 0 : Math.Max(Array.LastIndexOf(keys, keys[i], i - 1), 0)), links);

            var hashes = new List<int>();
            AutoParallel.For(0, N, Auto.OneThread, () => 1, (i, state, hash) => hash * 31 + i, hashes.Add);
            Check.Equal(new[] { Enumerable.Range(0, N).Aggregate(1, (hash, i) => hash * 31 + i) }, hashes.ToArray());
        });

        public static void BreakAndStopAreParallelsOwn() => Auto.Compiled(() =>
        {
            foreach (int at in new[] { 2000, N - 1, 1234 })
            {
                int[] a = new int[N], b = new int[N];
                ParallelLoopResult broken = AutoParallel.For(0, N, (i, state) => { a[i]++; if (i >= at) state.Break(); });
                Check.True(!broken.IsCompleted && broken.LowestBreakIteration == at, "the lowest break is " + broken.LowestBreakIteration);
                Check.True(a.Take(at + 1).All(runs => runs == 1) && a.Max() == 1, "an iteration was skipped or repeated");

                broken = AutoParallel.ForEach(Squares, Auto.OneThread, (square, state, i) => { b[i]++; if (square == at * at) state.Break(); });
                Check.Equal(at, broken.LowestBreakIteration);
                Check.Equal(Inputs.Fill(N, i => i <= at ? 1 : 0), b);

                int found = -1;
                ParallelLoopResult stopped = AutoParallel.For(0, N, (i, state) => { if (i == at) { found = i; state.Stop(); } });
                Check.True(!stopped.IsCompleted && stopped.LowestBreakIteration == null && found == at, "the loop did not stop");

                long total = 0;
                broken = AutoParallel.For(0, N, () => 0, (i, state, local) => { if (i == at) state.Break(); return i <= at ? local + 1 : local; },
                    local => Interlocked.Add(ref total, local));
                Check.True(broken.LowestBreakIteration == at && total == at + 1, $"{total} iterations were counted");
            }
        });

        public static void AnExceptionKeepsWhatRanBeforeIt() => Auto.Compiled(() =>
        {
            int[] a = new int[N], b = new int[N - 1];
            var thrown = Check.Throws<AggregateException>(() => AutoParallel.For(0, N, Auto.OneThread, i => { a[i]++; a[i] += 100 / (2000 - i) * 0; }));
            Check.True(thrown.InnerExceptions.Single() is DivideByZeroException, thrown.ToString());
            Check.Equal(Inputs.Fill(N, i => i <= 2000 ? 1 : 0), a);

            thrown = Check.Throws<AggregateException>(() => AutoParallel.For(0, N, i => b[i]++));
            Check.True(thrown.InnerExceptions.Single() is IndexOutOfRangeException && b.Max() == 1, thrown.ToString());
        });

        public static void LocalsAreFinishedAfterAnException()
        {
            int finished = 0, total = 0;
            var runs = new int[N];
            Auto.On(Auto.Device, () =>
            {
                var thrown = Check.Throws<AggregateException>(() => AutoParallel.For(0, N, () => 0.0,
                    (i, state, local) => local + (runs[i] += (N - 1 - i) / (N - 1 - i)), local => { finished++; total += (int)local; throw new FormatException(); }));
                Check.Equal(1, thrown.InnerExceptions.OfType<DivideByZeroException>().Count());
                Check.Equal(finished, thrown.InnerExceptions.OfType<FormatException>().Count());
            });
            Check.True(total > 0 && total == runs.Sum(), $"{runs.Sum()} iterations ran, and the locals counted {total}");
        }

        public static void ARarePathMayDoAnything() => Auto.Compiled(() =>
        {
            var seen = new List<string>();
            Completes(a => AutoParallel.For(0, N, i =>
            {
                a[i] += i * i;
                if (i == N - 2)
                    lock (seen) seen.Add("at " + i);
            }));
            Check.Equal(new[] { "at " + (N - 2) }, seen.ToArray());
        });

        public static void ARefusedLoopIsReportedWithItsLine()
        {
            var names = new ConcurrentBag<string>();
            Action<int> body = i => names.Add(i.GetType().Name);
            int line = Line() - 1;
            Auto.Declined(Auto.Device, "A kernel cannot", () => AutoParallel.For(0, 100, body));
            Check.Equal(100, names.Count);
            Check.Equal("AutoParallelTests.cs:" + line, Auto.ReportOf(body).Source);
        }

        static int Line([System.Runtime.CompilerServices.CallerLineNumber] int line = 0) => line;

        public static void TheReasonForASeldomPathNamesTheUsersCall() => Auto.Declined(AutoPlace.Cpu, "ToString, which makes a string", () =>
            Completes(a => AutoParallel.For(0, N, i => a[i] = i == 0 ? (i - N).ToString().IndexOf('-') : i * i)));

        public static void NestedLoopsAreOneKernel() => Auto.Compiled(() =>
            Completes(a => AutoParallel.For(0, N / 100, y => AutoParallel.For(0, 100, x => a[y * 100 + x] += (y * 100 + x) * (y * 100 + x)))));

        public static void NestedLoopsWithOptionsOrItemsAreOneKernel() => Check.Equal(3, Auto.On(AutoPlace.Cpu, () =>
        {
            int[] columns = Inputs.Fill(100, x => x);
            ParallelOptions oneThread = Auto.OneThread; // A first read inside the loop would wait for the static constructor.
            Completes(a => AutoParallel.For(0, N / 100, y => AutoParallel.For(100 * y, 100 * y + 100, oneThread, i => a[i] += i * i)));
            Completes(a => AutoParallel.For(0, N / 100, y => AutoParallel.For(100L * y, 100 * y + 100, new ParallelOptions { MaxDegreeOfParallelism = 4 }, i => a[i] += (int)(i * i))));
            Completes(a => AutoParallel.For(0, N / 100, y => AutoParallel.ForEach(columns, x => a[100 * y + x] += (100 * y + x) * (100 * y + x))));
        }).Length);

        public static void NestedExceptionsAreWrappedTwice() => Auto.On(Auto.Device, () =>
        {
            var a = new int[10];
            var thrown = Check.Throws<AggregateException>(() => AutoParallel.For(0, 1, y => AutoParallel.For(0, 11, x => a[x] = y)));
            Check.True(((AggregateException)thrown.InnerException).InnerException is IndexOutOfRangeException, thrown.ToString());
        });

        public static void CancellationEndsALoop() => Auto.On(Auto.Device, () =>
        {
            var a = new uint[1];
            using (var source = new CancellationTokenSource())
            {
                var options = new ParallelOptions { CancellationToken = source.Token };
                Action<long> body = i => { if (i * i == -7) a[0] = 1; };
                Check.True(AutoParallel.For(0L, N, options, body).IsCompleted, "the loop did not complete");
                source.CancelAfter(50);
                for (int call = 0; call < 2; call++)
                    Check.True(Check.Throws<OperationCanceledException>(() => AutoParallel.For(0L, long.MaxValue, options, body)).CancellationToken == source.Token, "another token");
                Check.True(Auto.ReportOf(body).CompiledCalls > 0, Auto.ReportOf(body).ToString());
            }
        });

        public static void ASchedulerIsUsed()
        {
            var options = new ParallelOptions { TaskScheduler = new ConcurrentExclusiveSchedulerPair().ExclusiveScheduler };
            Auto.Declined(Auto.Device, "TaskScheduler", () => Completes(a => AutoParallel.For(0, N, options, i => a[i] = i * i)));
        }

        public static void EachTargetOfAMulticastBodyRuns()
        {
            var a = new int[N];
            Action<int, ParallelLoopState> body = (i, state) => state.Break();
            body += (i, state) => a[i]++;
            Check.Equal(0, AutoParallel.For(0, N, Auto.OneThread, body).LowestBreakIteration);
            Check.Equal(1, a.Sum());
        }

        public static void InvokeAndAsyncLoopsRun()
        {
            var a = new int[4];
            AutoParallel.Invoke(() => a[0]++, () => a[1]++);
            AutoParallel.Invoke(Auto.OneThread, () => a[2]++, () => a[3]++);
            Check.Equal(new[] { 1, 1, 1, 1 }, a);
#if NET
            AutoParallel.ForAsync(0, 4, async (i, token) => { await Task.Yield(); a[i]++; }).Wait();
            AutoParallel.ForEachAsync(new[] { 0, 1, 2, 3 }, Auto.OneThread, async (i, token) => { await Task.Yield(); a[i]++; }).Wait();
            Check.Equal(new[] { 3, 3, 3, 3 }, a);
#endif
        }
    }
}
