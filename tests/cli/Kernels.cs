// Every way to hand a kernel to a loop. The tests expect one kernel for each marked line.
using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using ParallelGpu;

namespace Fixtures
{
    internal static class Simple
    {
        private static readonly int[] table = new int[64];

        static Simple() => Console.WriteLine("the assembly ran");

#if NET
        [System.Runtime.CompilerServices.ModuleInitializer]
        internal static void Initialise() => Console.WriteLine("the assembly ran");

        private static void WithLocalFunction(Gpu gpu, int[] data)
        {
            gpu.For(0, 8, Step); // kernel
            void Step(int i) => data[i] += 17;
        }
#endif

        private static void Double(Gpu gpu, float[] input, float[] output)
        {
            gpu.For(0, input.Length, i => output[i] = input[i] * 2); // kernel
        }

        private static void Twice(Gpu gpu, int[] data)
        {
            gpu.For(0, 8, i => data[i] += 1); // kernel
            gpu.For<int>(0, 8, i => data[i] += 2); // kernel
        }

        private static void Größe(int[] données)
        {
            GpuParallel.For(0, 8, new GpuOptions(), i => données[i] = 3); // kernel
        }

        private static void Wide(Gpu gpu, long[] data)
        {
            gpu.For(0L, 8L, i => data[i] = i); // kernel
        }

        private static void Cached(Gpu gpu)
        {
            gpu.For(0, 8, i => table[i] = 4); // kernel
        }

        private static void Group(Gpu gpu)
        {
            gpu.For(0, 8, Fill); // kernel
            gpu.For(8, 16, Fill);
        }

        private static void Fill(int i) => table[i] = 5;

        private static void Unused(int i) { table[i] = 6; }

        private static Action<int> Unpassed(int[] data) => i => data[i] = 7;

        private static int Square(int x) => x * x;

        private static void OnTheHost()
        {
            Parallel.For(0, 8, i => Console.WriteLine(i));
            Array.ForEach(table, i => Console.WriteLine(i));
        }
    }

    internal sealed class Indirect
    {
        private readonly int[] data = new int[8];
        private Action<int> stored;

        private void ThroughLocals(Gpu gpu, bool flag)
        {
            Action<int> first = i => data[i] = 8; // kernel
            Action<int> second = i => data[i] = 9; // kernel
            Action<int> logger = i => Console.WriteLine(i);
            logger(0);
            gpu.For(0, flag ? 4 : 8, flag ? first : new Action<int>(second));
        }

        private void Store()
        {
            stored = i => data[i] = 10; // kernel
        }

        private void ThroughField(Gpu gpu) => gpu.For(0, 8, stored);

        private Action<int> Make(int value)
        {
            return i => data[i] = value; // kernel
        }

        private void ThroughResult(Gpu gpu) => gpu.For(0, 8, Make(11));

        private static void Time(Action work) => work();

        private static void Measure<T>(Gpu gpu, Action<int> body) => Time(() => gpu.For<T>(0, 8, body));

        private void ThroughWrappers(Gpu gpu)
        {
            Measure<int>(gpu, i => data[i] = 12); // kernel
        }

        private void ThroughCollections(Gpu gpu)
        {
            var steps = new List<Action<int>> { i => data[i] = 13 }; // kernel
            foreach (Action<int> step in steps)
                gpu.For(0, 8, step);
            Action<int>[] more = { i => data[i] = 14 }; // kernel
            gpu.For(0, 8, more[0]);
        }

        // In a loop, Roslyn caches both lambdas, and passes them through one temporary.
        private static void BesideAnotherLambda(Gpu gpu, int[] values)
        {
            for (int round = 0; round < 2; round++)
            {
                gpu.For(0, 8, i => values[i] = 16); // kernel
                Array.ForEach(values, item => Console.WriteLine(item + values.Length));
            }
        }

        private async Task Later(Gpu gpu, int[] values)
        {
            await Task.Yield();
            gpu.For(0, 8, i => values[i] = 15); // kernel
        }

        private void Double(Gpu gpu)
        {
            gpu.For(0, 8, i => data[i] *= 2); // kernel
        }
    }
}
