// Kernels written as structs, and the loops over long ranges and grids.
using System;
using System.Linq;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class KernelStructTests
    {
        static Gpu Gpu => Device.Gpu;

        struct Ramp : IGpuForKernel
        {
            public GpuView<int> Output;
            public int? Step;
            public bool Negate;

            public void Execute(int index)
            {
                Step = (Step ?? 1) * index;
                Output[index + 2] = Negate ? -Step.Value : Step.Value;
            }
        }

        public static void FieldsAreReadAnewAndEachIterationHasItsOwn()
        {
            using (GpuBuffer<int> buffer = Gpu.Allocate<int>(N))
            {
                Gpu.For(-2, N - 2, new Ramp { Output = buffer.View });
                Check.Equal(Fill(N, i => i - 2), buffer.ToArray());
                Gpu.For(-2, N - 2, new Ramp { Output = buffer.View, Step = 3, Negate = true });
                Check.Equal(Fill(N, i => -3 * (i - 2)), buffer.ToArray());
                Check.Throws<IndexOutOfRangeException>(() => Gpu.For(0, N, new Ramp { Output = buffer.View }));
            }
            Gpu.For(5, 5, new Ramp());
        }

        struct Masked : IGpuForEachKernel<int>
        {
            public GpuView<int> Mask;

            public void Execute(int index, ref int value) => value = Mask.Length > 0 ? value & Mask[0] : value + 1;
        }

        public static void ADefaultViewInAKernelStructIsEmpty()
        {
            int[] data = { 6 };
            Gpu.ForEach(data, new Masked());
            Check.Equal(7, data[0]);
            Check.Throws<ObjectDisposedException>(() => Gpu.For(0, 1, new Ramp()));
            GpuView<int> view = default(GpuView<int>);
            Check.Throws<ObjectDisposedException>(() => Gpu.For2D(1, 1, (x, y) => data[x] = view.Length));
            using (GpuBuffer<int> buffer = Gpu.Upload(new[] { 3 }))
            {
                view = buffer.View;
                Gpu.ForEach(data, new Masked { Mask = view });
                Check.Equal(3, data[0]);
            }
            Check.Throws<ObjectDisposedException>(() => Gpu.ForEach(data, new Masked { Mask = view }));
        }

        public static void WarmCallsAllocateNothing()
        {
            var data = new int[5000];
            Action<int, int> point = (x, y) => data[x] = y;
            Action<int, int, int> cell = (x, y, z) => data[x] = z;
            Func<int, int> map = i => data[i];
            Func<int, int, int> greatest = Math.Max;
            using (GpuBuffer<int> buffer = Gpu.Allocate<int>(4))
                Check.AllocatesNothing(() =>
                {
                    Gpu.For(0, 2, new Ramp { Output = buffer.View });
                    Gpu.ForEach(data, new Scale { Divisor = 1 });
                    Gpu.ForEach(buffer, new Scale { Divisor = 1 });
                    Gpu.For2D(2, 1, point);
                    Gpu.For3D(2, 1, 1, cell);
                    Gpu.Reduce(data, new Int32Sum());
                    Gpu.Reduce(0, data.Length, map, 0, greatest);
                });
        }

        struct Scale : IGpuForEachKernel<int>
        {
            public int Divisor;

            void IGpuForEachKernel<int>.Execute(int index, ref int value) => value = value / Divisor + index;
        }

        public static void ForEachUpdatesArraysAndBuffers()
        {
            int[] data = Ints(1), expected = Fill(N, i => data[i] / 3 + i);
            using (GpuBuffer<int> buffer = Gpu.Upload(data))
            {
                Gpu.ForEach(buffer, new Scale { Divisor = 3 });
                Check.Equal(expected, buffer.ToArray());
            }
            Gpu.ForEach(data, new Scale { Divisor = 3 });
            Check.Throws<DivideByZeroException>(() => Gpu.ForEach(data, new Scale()));
            Check.Equal(expected, data);
            Gpu.ForEach(new int[0], new Scale());
        }

        public static void ForEachRejectsBadInputs()
        {
            Check.Throws<ArgumentNullException>(() => Gpu.ForEach((int[])null, new Scale()), "data");
            Check.Throws<ArgumentNullException>(() => Gpu.ForEach((GpuBuffer<int>)null, new Scale()), "buffer");
            using (var other = new Gpu(Device.Options))
            {
                GpuBuffer<int> buffer = other.Allocate<int>(0);
                Check.Throws<ArgumentException>(() => Gpu.ForEach(buffer, new Scale()));
                buffer.Dispose();
                Check.Throws<ObjectDisposedException>(() => other.ForEach(buffer, new Scale()));
            }
        }

        public static void LongRanges()
        {
            foreach (long first in new[] { 0, int.MaxValue - 7L, long.MinValue, long.MaxValue - N })
            {
                var seen = new long[N];
                Gpu.For(first, first + N, i => seen[i - first] = i);
                Check.Equal(Fill(N, k => first + k), seen);
            }
            Gpu.For(1L, 0L, i => Console.WriteLine());
            Check.Throws<ArgumentOutOfRangeException>(() => Gpu.For(long.MinValue, 0L, i => { }), "to");
            Check.Throws<ArgumentNullException>(() => Gpu.For(0L, 0L, (Action<long>)null), "body");
        }

        public static void Grids()
        {
            foreach (int width in new[] { 1, 7, 64, 67 })
            {
                var plane = new int[5, width];
                var volume = new int[3, 5, width];
                Gpu.For2D(width, 5, (x, y) => plane[y, x] += 100 * y + x);
                Gpu.For3D(width, 5, 3, (x, y, z) => volume[z, y, x] += 1000 * z + 100 * y + x);
                Check.Equal(Fill(5 * width, k => k / width * 100 + k % width), plane.Cast<int>().ToArray());
                Check.Equal(Fill(15 * width, k => k / width / 5 * 1000 + k / width % 5 * 100 + k % width), volume.Cast<int>().ToArray());
            }
        }

        public static void EmptyAndOversizedGrids()
        {
            Gpu.For2D(-3, -3, (x, y) => Console.WriteLine());
            Gpu.For3D(2, 0, 2, (x, y, z) => Console.WriteLine());
            Check.Throws<ArgumentNullException>(() => Gpu.For2D(0, 0, null), "body");
            Check.Throws<ArgumentOutOfRangeException>(() => Gpu.For3D(int.MaxValue, int.MaxValue, 3, (x, y, z) => { }));
        }

        public static void LastRunReportsTheGuard()
        {
            int[] data = new int[N], places = Fill(N, i => N - 1 - i);
            using (var gpu = new Gpu(Device.Options))
            {
                Check.Equal(0L, gpu.LastRun.Launches);
                gpu.For(0, N, i => data[i] = i);
                GpuRun direct = gpu.LastRun;
                Check.True(direct.GuardHeld && direct.GuardReason == "" && direct.Launches > 0, direct.ToString());
                Check.True(direct.CompileTime > TimeSpan.Zero, direct.ToString());
                gpu.For(0, N, i => data[places[i]] = i);
                Check.True(gpu.LastRun.GuardHeld, gpu.LastRun.ToString());
                gpu.For(0, N, i => data[(places[i] + i) / 2 - (N - 1) / 2 + i] = i);
                Check.True(!gpu.LastRun.GuardHeld && gpu.LastRun.GuardReason.Contains("data"), gpu.LastRun.ToString());
            }
        }
    }
}
