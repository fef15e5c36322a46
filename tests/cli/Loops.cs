// The loops that have kernels of their own around the user's code, marked as in Mixed.cs.
using System;
using ParallelGpu;

namespace Fixtures
{
    internal static class Loops
    {
        private static object Box(int x)
        {
            return x; // error CG1001
        }

        private static void Grid(Gpu gpu, int[,] cells)
        {
            gpu.For2D(4, 4, (x, y) => cells[y, x] = x * 12345);
        }

        private static void BadGrid(Gpu gpu, int[] cells)
        {
            gpu.For3D(4, 4, 4, (x, y, z) => cells[x] = new string('x', y).Length); // error CG1002
        }

        private static float Total(Gpu gpu, float[] data) => gpu.Sum(0, 8, i => data[i]);

        private static int BadCombine(Gpu gpu, int[] data) =>
            gpu.Reduce(0, 8, i => data[i], 0, (a, b) => Box(a).GetHashCode());

        private static int Mapped(Gpu gpu, Func<int, int> map)
        {
            return gpu.Sum(0, 8, i => map(i) + 1); // note CG2001
        }

        private static void Explicit(Gpu gpu, int[] data) => gpu.ForEach(data, new Scale());

        private static int Largest(Gpu gpu, int[] data) => gpu.Reduce(data, new Larger());

        private static void BadExplicit(Gpu gpu) => gpu.For(0, 8, new Prints());

        private struct Scale : IGpuForEachKernel<int>
        {
            public void Execute(int index, ref int value) => value *= 54321;
        }

        private struct Larger : IGpuReduction<int>
        {
            public int Identity => int.MinValue;

            public int Combine(int left, int right) => Math.Max(left, right);
        }

        private struct Prints : IGpuForKernel
        {
            public void Execute(int index)
            {
                GC.Collect(index); // error CG1005
            }
        }
    }
}
