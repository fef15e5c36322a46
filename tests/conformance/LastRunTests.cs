// What LastRun says of a call's times and lanes.
using System;
using System.Diagnostics;
using System.Threading;
using ParallelGpu;

namespace Conformance
{
    static class LastRunTests
    {
        static void HasLanes(string reason)
        {
            GpuRun run = Device.Gpu.LastRun;
            if (Device.Gpu.IsGpu && !run.RanInOrder)
                Check.True(run.Lanes == 0 && run.ScalarReason == "", run.ToString());
            else if (Environment.GetEnvironmentVariable("CILGPU_SIMD_LANES") == "1")
                Check.Equal(1, run.Lanes);
            else
                Check.True(reason == null ? run.Lanes >= 4 && run.ScalarReason == "" : run.Lanes == 1 && run.ScalarReason.Contains(reason), run + ": " + run.ScalarReason);
        }

        public static void TheTotalHoldsTheOtherTimes()
        {
            var a = new int[100000];
            for (int call = 0; call < 2; call++)
            {
                var clock = Stopwatch.StartNew();
                Device.For(0, a.Length, i => a[i] += 77 * i);
                TimeSpan elapsed = clock.Elapsed;
                GpuRun run = Device.Gpu.LastRun;
                Check.True(run.CaptureTime > TimeSpan.Zero || call > 0, run.ToString());
                Check.True(run.KernelTime > TimeSpan.Zero && run.CompileTime > TimeSpan.Zero == (call == 0), run.ToString());
                Check.True(run.CaptureTime + run.CompileTime + run.UploadTime + run.KernelTime + run.DownloadTime <= run.TotalTime, run.ToString());
                Check.True(run.TotalTime <= elapsed, run + " in " + elapsed);
            }
        }

        public static void ScalarCodeSaysWhy()
        {
            var a = new int[1000];
            Device.For(0, a.Length, i => a[i] = a[i] * 3 + i);
            HasLanes(null);
            Device.For(0, a.Length, i => Interlocked.CompareExchange(ref a[i / 2], i, 0));
            HasLanes("compare-exchange");
            Device.For(1, a.Length, i => a[i] ^= a[i - 1]);
            HasLanes("in order");
        }
    }
}
