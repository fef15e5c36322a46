using System;
using ParallelGpu;

static class Program
{
    static void Main()
    {
        int[] input = { 1, 2, 3 };
        int[] output = new int[input.Length];

        using (var gpu = new Gpu(new GpuOptions { AllowCpuFallback = true }))
        {
            gpu.For(0, input.Length, i => output[i] = input[i] * 2);
            Console.WriteLine($"{string.Join(", ", output)} on {gpu.DeviceName}");
        }
    }
}
