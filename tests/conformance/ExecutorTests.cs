// Options, device selection, ranges, the order of argument checks, and disposal.
using System;
using System.Collections.Generic;
using ParallelGpu;

namespace Conformance
{
    static class ExecutorTests
    {
        static readonly Action<int> Unsupported = i => Console.WriteLine(i);
        static readonly GpuOptions BadOptions = new GpuOptions { DeviceIndex = -1 };

        public static void OptionsAreValues()
        {
            var defaults = new GpuOptions();
            Check.Equal(new object[] { GpuBackend.Auto, 0, false, false }, new object[] { defaults.Backend, defaults.DeviceIndex, defaults.AllowCpuFallback, defaults.FastMath });
            Check.Equal(new[] { 0, 1, 2, 3 }, new[] { (int)GpuBackend.Auto, (int)GpuBackend.Cuda, (int)GpuBackend.OpenCL, (int)GpuBackend.Cpu });
            Check.True(defaults == new GpuOptions() && defaults.Equals((object)new GpuOptions()), "equal options differ");
            Check.Equal(defaults.GetHashCode(), new GpuOptions().GetHashCode());
            foreach (GpuOptions other in new[] { Device.Options, BadOptions, new GpuOptions { AllowCpuFallback = true }, new GpuOptions { FastMath = true }, null })
                Check.True(defaults != other && !defaults.Equals(other), "different options are equal");
            Check.True(BadOptions.ToString().Contains("DeviceIndex = -1"), "ToString gave " + BadOptions);
#if NET
            Check.True((BadOptions with { DeviceIndex = 0 }) == defaults && BadOptions.DeviceIndex == -1, "with must change a copy");
#endif
        }

        public static void DescribesItsDevice()
        {
            Check.True(Device.Gpu.Backend != GpuBackend.Auto && !string.IsNullOrWhiteSpace(Device.Gpu.DeviceName), "no device is named");
            Check.Equal(Device.Gpu.Backend != GpuBackend.Cpu, Device.Gpu.IsGpu);
        }

        public static void RejectsBadOptions()
        {
            Check.Throws<ArgumentOutOfRangeException>(() => new Gpu(new GpuOptions { Backend = (GpuBackend)99 }), "options");
            Check.Throws<ArgumentOutOfRangeException>(() => new Gpu(options: BadOptions), "DeviceIndex");
            Check.Throws<ArgumentOutOfRangeException>(() => new Gpu(new GpuOptions { Backend = GpuBackend.Cpu, DeviceIndex = 1 }), "DeviceIndex");
            foreach (GpuBackend backend in new[] { GpuBackend.Auto, Device.Gpu.Backend })
                Check.Throws<ArgumentOutOfRangeException>(() => new Gpu(new GpuOptions { Backend = backend, DeviceIndex = 1000, AllowCpuFallback = true }), "DeviceIndex");
        }

        // The back end that starts, or Auto when none does.
        static GpuBackend Chosen(GpuBackend backend, bool allowCpu)
        {
            try
            {
                using (var gpu = new Gpu(new GpuOptions { Backend = backend, AllowCpuFallback = allowCpu })) return gpu.Backend;
            }
            catch (InvalidOperationException)
            {
                return GpuBackend.Auto;
            }
        }

        public static void PrefersCudaThenOpenCLAndUsesTheCpuOnlyWhenAllowed()
        {
            GpuBackend cuda = Chosen(GpuBackend.Cuda, true), openCL = Chosen(GpuBackend.OpenCL, true);
            Check.True(cuda == GpuBackend.Cuda || cuda == GpuBackend.Auto, "asked for Cuda, got " + cuda);
            Check.True(openCL == GpuBackend.OpenCL || openCL == GpuBackend.Auto, "asked for OpenCL, got " + openCL);
            GpuBackend best = cuda != GpuBackend.Auto ? cuda : openCL;
            Check.Equal(best, Chosen(GpuBackend.Auto, false));
            Check.Equal(best == GpuBackend.Auto ? GpuBackend.Cpu : best, Chosen(GpuBackend.Auto, true));
            if (best != GpuBackend.Auto)
            {
                Smoke.Test(GpuParallel.For);
                return;
            }
            Check.Mentions(Check.Throws<InvalidOperationException>(() => new Gpu()), "CUDA", "OpenCL", "AllowCpuFallback");
            Check.Throws<InvalidOperationException>(() => Smoke.Test(GpuParallel.For));
        }

        public static void AnEmptyRangeDoesNotLookAtTheBody()
        {
            Device.Gpu.For(fromInclusive: 5, toExclusive: 5, body: Unsupported);
            Device.Gpu.For(int.MaxValue, int.MinValue, Unsupported);
            Device.Gpu.For<float>(0, -1, Unsupported);
            GpuParallel.For(0, 0, Unsupported);
            GpuParallel.For<int>(fromInclusive: 3, toExclusive: 2, options: BadOptions, body: Unsupported);
            Check.Throws<NotSupportedException>(() => Device.Gpu.For(5, 6, Unsupported));
        }

        public static void OrderOfChecks()
        {
            var disposed = new Gpu(Device.Options);
            disposed.Dispose();
            Check.Throws<NotSupportedException>(() => disposed.For<string>(-1, int.MaxValue, body: null));
            Check.Throws<ArgumentNullException>(() => disposed.For<int>(-1, int.MaxValue, body: null), "body");
            Check.Throws<ArgumentNullException>(() => Device.Gpu.For(0, 0, null), "body");
            Check.Throws<ObjectDisposedException>(() => disposed.For(-1, int.MaxValue, Unsupported));
            Check.Throws<ArgumentOutOfRangeException>(() => Device.Gpu.For(-1, int.MaxValue, Unsupported), "toExclusive");
            var floats = new float[1];
            Check.Throws<NotSupportedException>(() => Device.Gpu.For<int>(0, 1, i => Console.WriteLine(floats[i])));
        }

        public static void OrderOfChecksInGpuParallel()
        {
            Check.Throws<ArgumentNullException>(() => GpuParallel.For<string>(-1, int.MaxValue, null, null), "options");
            Check.Throws<ArgumentNullException>(() => GpuParallel.For(0, 0, null, Unsupported), "options");
            Check.Throws<ArgumentNullException>(() => GpuParallel.For<string>(-1, int.MaxValue, BadOptions, null), "body");
            Check.Throws<ArgumentNullException>(() => GpuParallel.For(0, 0, null), "body");
            Check.Throws<NotSupportedException>(() => GpuParallel.For<string>(-1, int.MaxValue, BadOptions, Unsupported));
            Check.Throws<NotSupportedException>(() => GpuParallel.For<object>(0, 0, Unsupported));
            Check.Throws<ArgumentOutOfRangeException>(() => GpuParallel.For<int>(-1, int.MaxValue, BadOptions, Unsupported), "toExclusive");
            Check.Throws<ArgumentOutOfRangeException>(() => GpuParallel.For(0, 1, BadOptions, Unsupported), "DeviceIndex");
        }

        public static void GpuParallelRunsWithOptions()
        {
            Smoke.Test((from, to, body) => GpuParallel.For(from, to, Device.Options, body));
            Smoke.Test((from, to, body) => GpuParallel.For<int>(from, to, Device.Options, body));
            Check.Throws<ArgumentException>(() => Smoke.Test((from, to, body) => GpuParallel.For<long>(from, to, Device.Options, body)), "body");
        }

        public static void ForOfTChecksTheInnermostElements()
        {
            float[][] rows = { new float[1] };
            var list = new List<float> { 2 };
            var plane = new float[,] { { 3 } };
            double scalar = 4;
            Action<int> body = i => rows[i][0] += (float)(list[0] * plane[0, 0] * scalar);
            Check.Throws<ArgumentException>(() => Device.Gpu.For<double>(0, 1, body), "body");
            Device.Gpu.For<float>(0, 1, body);
            Check.Throws<ArgumentException>(() => Device.Gpu.For<int>(0, 1, body), "body");
            int[] indices = { 0 };
            Check.Throws<ArgumentException>(() => Device.Gpu.For<float>(0, 1, i => rows[indices[i]][0] = 0), "body");
            Check.Equal(24f, rows[0][0]);
        }

        public static void DisposeIsFinalRepeatableAndPrivate()
        {
            var gpu = new Gpu(Device.Options);
            Smoke.Test(gpu.For);
            gpu.Dispose();
            gpu.Dispose();
            Check.Throws<ObjectDisposedException>(() => Smoke.Test(gpu.For));
            Check.Throws<ObjectDisposedException>(() => gpu.For(0, 0, Unsupported));
            Smoke.Test(Device.For);
        }
    }
}
