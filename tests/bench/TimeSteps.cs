// Steps of a stencil that go back and forth between two arrays.
using System;
using ParallelGpu;
using static Bench.Workload;

namespace Bench
{
    sealed class TimeSteps
    {
        public const string Unkept = "without Keep", Buffers = "buffers";

        public readonly Output Output;
        readonly float[] a, b;
        readonly int steps;

        /// <summary>After an even number of steps the result is in the first array.</summary>
        public TimeSteps(int count, int steps)
        {
            float[] start = Floats(count, 1);
            a = new float[count];
            b = new float[count];
            this.steps = steps;
            Output = Output.Of(() => start.CopyTo(a, 0), () => a);
        }

        public static void AddRows(Table table)
        {
            foreach (int count in new[] { 384 * 640, 1 << 24 })
            {
                var job = new TimeSteps(count, 20);
                table.Add($"20 steps of {Size(count)} floats", job.Output, row => row
                    .OnDevices(job.RunKept).OnDevices(gpu => job.Run(gpu.For), Unkept).OnDevices(job.RunInBuffers, Buffers));
            }
        }

        public void Run(Loop loop)
        {
            for (int step = 0; step < steps; step++)
            {
                float[] from = step % 2 == 0 ? a : b, to = step % 2 == 0 ? b : a;
                loop(0, to.Length, i => to[i] = 0.5f * (from[Math.Max(i - 1, 0)] + from[Math.Min(i + 1, from.Length - 1)]));
            }
        }

        public void RunKept(Gpu gpu)
        {
            using (gpu.Keep(a, b))
                Run(gpu.For);
        }

        void RunInBuffers(Gpu gpu)
        {
            using (GpuBuffer<float> first = gpu.Upload(a), second = gpu.Allocate<float>(b.Length))
            {
                for (int step = 0; step < steps; step++)
                {
                    GpuView<float> from = (step % 2 == 0 ? first : second).View, to = (step % 2 == 0 ? second : first).View;
                    gpu.For(0, to.Length, i => to[i] = 0.5f * (from[Math.Max(i - 1, 0)] + from[Math.Min(i + 1, from.Length - 1)]));
                }
                first.CopyTo(a);
                second.CopyTo(b);
            }
        }
    }
}
