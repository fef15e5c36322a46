// A program whose kernels each need one of the pipeline's passes. It runs the one that it is given
// the name of, so that what a device gets can be compared with what the command prints.
using System;
using System.Reflection;
using System.Threading;
using ParallelGpu;
using ParallelGpu.Kernels;

namespace Fixtures
{
    internal static class Runs
    {
        private const int Count = 4096;

        private static void Divide(Gpu gpu)
        {
            int[] rows = new int[Count];
            int width = rows.Length / 100;
            gpu.For(0, Count, i => rows[i] = i / width);
        }

        private static void Scale(Gpu gpu)
        {
            float[] input = new float[Count], output = new float[Count];
            gpu.For(0, Count, i => output[i] = input[i] * 2);
        }

        private static void Publish(Gpu gpu)
        {
            int[] values = new int[Count], done = new int[1], last = new int[1];
            gpu.For(0, Count, i =>
            {
                values[i] = i;
                if (Interlocked.Increment(ref done[0]) == Count)
                    last[0] = values[Count / 2];
            });
        }

        private static void Lock(Gpu gpu)
        {
            int[] gate = new int[1], total = new int[1];
            gpu.Launch(1, 256, () =>
            {
                while (Interlocked.CompareExchange(ref gate[0], 1, 0) != 0) { }
                total[0] += Group.Index;
                Interlocked.Exchange(ref gate[0], 0);
            });
        }

        private static void Mirror(Gpu gpu)
        {
            int[] data = new int[Count];
            gpu.Launch(Count / 256, 256, () =>
            {
                Span<int> tile = Group.Shared<int>(256);
                tile[Group.Index] = Grid.GlobalIndexX;
                Group.Barrier();
                data[Grid.GlobalIndexX] = tile[255 - Group.Index];
            });
        }

        // Each brings the same tables and functions of libclc.
        private static void Waves(Gpu gpu)
        {
            double[] data = new double[Count];
            gpu.For(0, Count, i => data[i] = Math.Pow(Math.Tan(i), 3));
            gpu.For(0, Count, i => data[i] = Math.Tan(Math.Pow(i, 0.3)));
        }

        private static void Main(string[] arguments)
        {
            using (var gpu = new Gpu(new GpuOptions { Backend = (GpuBackend)Enum.Parse(typeof(GpuBackend), arguments[0]) }))
                typeof(Runs).GetMethod(arguments[1], BindingFlags.NonPublic | BindingFlags.Static).Invoke(null, new object[] { gpu });
        }
    }
}
