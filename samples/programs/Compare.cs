using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading.Tasks;
using ParallelGpu;

delegate void Loop(int from, int to, Action<int> body);

/// <summary>Times a job on the device and on the host, and checks the results.</summary>
static class Compare
{
    const int TimedRuns = 2;

    public static void OnHost(int from, int to, Action<int> body) => Parallel.For(from, to, body);

    /// <summary>Runs one job with each kind of loop, and gives the result that they share.</summary>
    public static T[] Loops<T>(Gpu gpu, Func<Loop, T[]> job) =>
        Jobs(() => job(gpu.For), () => job(OnHost), Enumerable.SequenceEqual);

    public static T Jobs<T>(Func<T> onDevice, Func<T> onHost, Func<T, T, bool> agree)
    {
        T result = Time("cilgpu", onDevice);
        Require(agree(result, Time("Parallel.For", onHost)), "the device and the host disagree");
        return result;
    }

    public static void Require(bool isRight, string problem)
    {
        if (!isRight) throw new InvalidDataException(problem);
    }

    static T Time<T>(string name, Func<T> job)
    {
        var watch = Stopwatch.StartNew();
        T result = job();
        double first = watch.Elapsed.TotalMilliseconds, best = double.MaxValue, bestCpu = double.MaxValue;
        for (int run = 0; run < TimedRuns; run++)
        {
            long startCpu = CpuMicroseconds();
            watch.Restart();
            result = job();
            best = Math.Min(best, watch.Elapsed.TotalMilliseconds);
            bestCpu = Math.Min(bestCpu, (CpuMicroseconds() - startCpu) / 1000.0);
        }
        Console.WriteLine($"  {name,-13}{best,8:F1} ms{bestCpu,8:F1} ms of CPU   (first call, with compiling: {first:F0} ms)");
        return result;
    }

    // Process.TotalProcessorTime counts in steps of 10 ms, longer than some of these jobs.
    [DllImport("libc", EntryPoint = "clock")]
    static extern long CpuMicroseconds();
}
