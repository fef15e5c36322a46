// Six small programs, each checked against plain C# and timed beside Parallel.For.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using ParallelGpu;

static class Program
{
    static readonly Dictionary<string, Action<Gpu>> Samples = new Dictionary<string, Action<Gpu>>
    {
        ["ray-tracer"] = RayTracer.Run,
        ["mandelbrot"] = Mandelbrot.Run,
        ["fft"] = Fft.Run,
        ["sha256"] = Sha256.Run,
        ["monte-carlo"] = MonteCarlo.Run,
        ["neural-network"] = NeuralNetwork.Run,
    };

    static int Main(string[] args)
    {
        if (!args.All(Samples.ContainsKey))
        {
            Console.Error.WriteLine($"usage: programs [{string.Join(" | ", Samples.Keys)}]...");
            return 2;
        }
        using (var gpu = new Gpu(new GpuOptions { AllowCpuFallback = true }))
        {
            Console.WriteLine($"On {gpu.DeviceName} ({gpu.Backend})");
            int failures = (args.Length > 0 ? args : Samples.Keys.ToArray()).Count(name => !Passes(gpu, name));
            return failures == 0 ? 0 : 1;
        }
    }

    static bool Passes(Gpu gpu, string name)
    {
        Console.WriteLine(name);
        try
        {
            Samples[name](gpu);
            Console.WriteLine($"  {name} is right");
            return true;
        }
        catch (Exception error) when (error is InvalidDataException || error is NotSupportedException
            || error is IOException || error is UnauthorizedAccessException)
        {
            Console.Error.WriteLine($"{name}: {error.Message}");
            return false;
        }
    }
}
