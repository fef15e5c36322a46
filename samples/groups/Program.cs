// Three grouped kernels, each at several group sizes and checked against plain C#.
using System;
using System.Linq;
using ParallelGpu;

static class Program
{
    static int Main()
    {
        var random = new Random(1);
        const int Side = 100, Count = 100000;
        float[] a = Enumerable.Range(0, Side * Side).Select(_ => (float)random.Next(10)).ToArray(), b = a.Select(x => 9 - x).ToArray();
        float[] product = Enumerable.Range(0, Side * Side)
            .Select(at => Enumerable.Range(0, Side).Sum(k => a[at / Side * Side + k] * b[k * Side + at % Side])).ToArray();
        int[] values = Enumerable.Range(0, Count).Select(_ => random.Next(-10000, 10000)).ToArray();
        int sum = 0;
        int[] sums = values.Select(value => sum += value).ToArray();

        bool right = true;
        using (var gpu = new Gpu(new GpuOptions { AllowCpuFallback = true }))
        {
            Console.WriteLine($"On {gpu.DeviceName}");
            foreach (int side in new[] { 4, 10, 16 })
            {
                int size = side * side;
                right &= Report($"matrix product, {side} x {side}", MatrixProduct.Multiply(gpu, a, b, Side, side).SequenceEqual(product));
                Peak peak = WarpReduction.FindPeak(gpu, values, size);
                right &= Report($"warp reduction, {size}", peak.Value == values.Max() && peak.Index == Array.IndexOf(values, peak.Value));
                right &= Report($"group scan, {size}", GroupScan.RunningSums(gpu, values, size).SequenceEqual(sums));
            }
        }
        return right ? 0 : 1;
    }

    static bool Report(string name, bool right)
    {
        Console.WriteLine($"{name}: {(right ? "right" : "WRONG")}");
        return right;
    }
}
