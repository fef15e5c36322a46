// AutoParallel beside Parallel, once warm: each shape of loop, and loops that gain nothing or lose by compiling.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Threading;
using System.Threading.Tasks;
using ParallelGpu;
using static Bench.Workload;

namespace Bench
{
    static class AutoRows
    {
        sealed class Particle
        {
            public double X, Speed;
        }

        // Each call of `add` makes one row, with data of that size.
        static void AtEachSize(Table table, string name, Action<int, Action<Output, Action, Action>> add)
        {
            table.IsAutomatic = true;
            foreach (int count in new[] { 4, 1 << 10, 1 << 20 })
                add(count, (output, plain, converted) => table.Add($"{name} {Size(count)}", output, row => row.Converted(plain, converted)));
        }

        public static void For(Table table) => AtEachSize(table, "For", (n, add) =>
        {
            float[] x = Floats(n, 1), y = new float[n];
            add(Output.Of(y), () => Parallel.For(0, n, Scale(x, y)), () => AutoParallel.For(0, n, Scale(x, y)));
        });

        // A new closure for each call, as most programs have.
        static Action<int> Scale(float[] x, float[] y) => i => y[i] = 2 * x[i] + 1;

        public static void Token(Table table) => AtEachSize(table, "For, with a token", (n, add) =>
        {
            float[] x = Floats(n, 1), y = new float[n];
            var options = new ParallelOptions { CancellationToken = new CancellationTokenSource().Token };
            Action<int> body = i => y[i] = 2 * x[i] + 1;
            add(Output.Of(y), () => Parallel.For(0, n, options, body), () => AutoParallel.For(0, n, options, body));
        });

        public static void OneThread(Table table) => AtEachSize(table, "For, one thread", (n, add) =>
        {
            int[] x = Ints(n, 1, 100), sums = new int[n + 1];
            var options = new ParallelOptions { MaxDegreeOfParallelism = 1 };
            Action<int> body = i => sums[i + 1] = sums[i] + x[i];
            add(Output.Of(sums), () => Parallel.For(0, n, options, body), () => AutoParallel.For(0, n, options, body));
        });

        public static void Break(Table table) => AtEachSize(table, "For, Break half way", (n, add) =>
        {
            int[] x = Fill(n, i => i), found = new int[1];
            Action<int, ParallelLoopState> body = (i, state) => { if (x[i] == n / 2) state.Break(); };
            add(Output.Of(found), () => found[0] = (int)Parallel.For(0, n, body).LowestBreakIteration, () => found[0] = (int)AutoParallel.For(0, n, body).LowestBreakIteration);
        });

        public static void LocalSum(Table table) => AtEachSize(table, "local double", (n, add) =>
        {
            float[] x = Bits(n, 2);
            var total = new double[1];
            Func<int, ParallelLoopState, double, double> body = (i, state, sum) => sum + x[i];
            Action<double> finish = sum => { lock (total) total[0] += sum; };
            add(Output.Of(total), () => Parallel.For(0, n, () => 0.0, body, finish), () => AutoParallel.For(0, n, () => 0.0, body, finish));
        });

        public static void LocalBins(Table table) => AtEachSize(table, "local int[]", (n, add) =>
        {
            int[] x = Ints(n, 3, 64), total = new int[64];
            Func<int, ParallelLoopState, int[], int[]> body = (i, state, bins) => { bins[x[i]]++; return bins; };
            Action<int[]> finish = bins => { lock (total) for (int k = 0; k < 64; k++) total[k] += bins[k]; };
            add(Output.Of(total), () => Parallel.For(0, n, () => new int[64], body, finish), () => AutoParallel.For(0, n, () => new int[64], body, finish));
        });

        public static void Objects(Table table) => AtEachSize(table, "ForEach, objects", (n, add) =>
        {
            List<Particle> particles = Fill(n, i => new Particle { Speed = i }).ToList();
            Action<Particle> body = particle => particle.X = 0.5 * particle.Speed;
            add(Output.Of(() => particles.ForEach(particle => particle.X = 0), () => particles.Select(particle => particle.X).ToArray()),
                () => Parallel.ForEach(particles, body), () => AutoParallel.ForEach(particles, body));
        });

        public static void Ranges(Table table) => AtEachSize(table, "ForEach, ranges", (n, add) =>
        {
            float[] x = Floats(n, 1), y = new float[n];
            Action<Tuple<int, int>> body = range => { for (int i = range.Item1; i < range.Item2; i++) y[i] = 2 * x[i] + 1; };
            add(Output.Of(y), () => Parallel.ForEach(Partitioner.Create(0, n), body), () => AutoParallel.ForEach(Partitioner.Create(0, n), body));
        });

        // A thread static keeps a loop from being compiled, and costs almost nothing. So these show AutoParallel's own cost.
        [ThreadStatic]
        static int zero = 0;

        public static void Refused(Table table) => AtEachSize(table, "refused For", (n, add) =>
        {
            var y = new int[n];
            add(Output.Of(y), () => Parallel.For(0, n, Number(y)), () => AutoParallel.For(0, n, Number(y)));
        });

        static Action<int> Number(int[] y) => i => y[i] = i + zero;

        public static void RefusedEach(Table table) => AtEachSize(table, "refused ForEach", (n, add) =>
        {
            int[] x = Fill(n, i => i), y = new int[n];
            Action<int> body = i => y[i] = i + zero;
            add(Output.Of(y), () => Parallel.ForEach(x, body), () => AutoParallel.ForEach(x, body));
        });

        public static void RefusedRanges(Table table) => AtEachSize(table, "refused ranges", (n, add) =>
        {
            var y = new int[n];
            Action<Tuple<int, int>> body = range => { for (int i = range.Item1; i < range.Item2; i++) y[i] = i + zero; };
            add(Output.Of(y), () => Parallel.ForEach(Partitioner.Create(0, n), body), () => AutoParallel.ForEach(Partitioner.Create(0, n), body));
        });

        public static void RefusedSum(Table table) => AtEachSize(table, "refused local double", (n, add) =>
        {
            var total = new double[1];
            Func<int, ParallelLoopState, double, double> body = (i, state, sum) => sum + i + zero;
            Action<double> finish = sum => { lock (total) total[0] += sum; };
            add(Output.Of(total), () => Parallel.For(0, n, () => 0.0, body, finish), () => AutoParallel.For(0, n, () => 0.0, body, finish));
        });
    }

    static class ConvertedRows
    {
        /// <summary>The whole everyday table.</summary>
        public static void All(Table table)
        {
            table.IsAutomatic = true;
            foreach (MethodInfo method in Program.FindMethods(nameof(EverydayRows))) method.Invoke(null, new object[] { table });
        }
    }
}
