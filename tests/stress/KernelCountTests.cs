// One helper may be handed any number of lambdas, each of which needs a kernel.
using System;
using System.Collections.Generic;
using ParallelGpu;

namespace Conformance
{
    static class KernelCountTests
    {
        interface INumber { int Value { get; } }

        struct Zero : INumber { public int Value => 0; }

        struct Odd<T> : INumber where T : struct, INumber { public int Value => default(T).Value * 2 + 1; }

        struct Even<T> : INumber where T : struct, INumber { public int Value => default(T).Value * 2 + 2; }

        /// <summary>Distinct methods, so many that they fill a tree of that depth.</summary>
        static void AddFunctions<T>(List<Func<int, int>> functions, int depth) where T : struct, INumber
        {
            functions.Add(i => i + default(T).Value);
            if (depth == 0) return;
            AddFunctions<Odd<T>>(functions, depth - 1);
            AddFunctions<Even<T>>(functions, depth - 1);
        }

        static void Compose(Gpu gpu, Func<int, int> outer, Func<int, int> inner)
        {
            var results = new int[3];
            gpu.For(0, 3, i => results[i] = outer(2 * inner(i)));
            Check.Equal(Inputs.Fill(3, i => outer(2 * inner(i))), results);
        }

        public static void EachPairOfLambdasFindsItsOwnKernelAgain()
        {
            var functions = new List<Func<int, int>>();
            AddFunctions<Zero>(functions, 1);
            for (int round = 0; round < 2; round++)
                foreach (Func<int, int> outer in functions)
                    foreach (Func<int, int> inner in functions)
                    {
                        Compose(Device.Gpu, outer, inner);
                        Check.True(round == 0 || Device.Gpu.LastRun.CompileTime == TimeSpan.Zero, "a kernel was compiled again");
                    }
        }

        // More than the engine keeps, so the first thousand fill it and the rest must take their places.
        public static void MemoryIsFlatOverKernels()
        {
            Effort.RequireFull();
            var functions = new List<Func<int, int>>();
            AddFunctions<Zero>(functions, 5);
            int count = 0;
            Action<int> compose = turn =>
            {
                Compose(Device.Gpu, functions[count / functions.Count], functions[count % functions.Count]);
                count++;
            };
            while (count < 1200) compose(0);
            MemoryTests.MustBeFlat(1000, compose);
            Compose(Device.Gpu, functions[0], functions[1]);
        }
    }
}
