// Inverts and blurs a picture twice with the same lambdas: through Gpu.For and through Parallel.For.
using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Threading.Tasks;
using ParallelGpu;

delegate void Loop(int from, int to, Action<int> body);

static class Program
{
    const int Radius = 2, Taps = (2 * Radius + 1) * (2 * Radius + 1);
    const int TimedRuns = 3;

    static void InvertAndBlur(Loop loop, Image image, Pixel[] inverted, Pixel[] blurred)
    {
        Pixel[] input = image.Pixels;
        int width = image.Width, height = image.Height;

        loop(0, input.Length, i =>
        {
            Pixel pixel = input[i];
            pixel.Red = (byte)(255 - pixel.Red);
            pixel.Green = (byte)(255 - pixel.Green);
            pixel.Blue = (byte)(255 - pixel.Blue);
            inverted[i] = pixel;
        });

        loop(0, input.Length, i =>
        {
            int x = i % width, y = i / width;
            int red = 0, green = 0, blue = 0, alpha = 0;
            for (int dy = -Radius; dy <= Radius; dy++)
            {
                for (int dx = -Radius; dx <= Radius; dx++)
                {
                    int row = Math.Min(Math.Max(y + dy, 0), height - 1);
                    int column = Math.Min(Math.Max(x + dx, 0), width - 1);
                    Pixel pixel = inverted[row * width + column];
                    red += pixel.Red;
                    green += pixel.Green;
                    blue += pixel.Blue;
                    alpha += pixel.Alpha;
                }
            }
            blurred[i] = new Pixel
            {
                Red = (byte)(red / Taps),
                Green = (byte)(green / Taps),
                Blue = (byte)(blue / Taps),
                Alpha = (byte)(alpha / Taps),
            };
        });
    }

    /// <summary>Rings that narrow outwards, on a gradient: the blur shows on the finest.</summary>
    static Image RenderRings(int width, int height)
    {
        var image = new Image(width, height);
        for (int i = 0; i < image.Pixels.Length; i++)
        {
            int x = i % width, y = i / width, dx = x - width / 2, dy = y - height / 2;
            double light = 0.6 + 0.4 * Math.Cos((dx * dx + dy * dy) / 4000.0);
            image.Pixels[i] = new Pixel
            {
                Red = (byte)(light * 255 * x / width),
                Green = (byte)(light * 255 * y / height),
                Blue = (byte)(light * 255 * (width - x) / width),
                Alpha = 255,
            };
        }
        return image;
    }

    /// <summary>Filters the image several times, and gives the best time after the first.</summary>
    static double Measure(string name, Loop loop, Image image, Image result)
    {
        var inverted = new Pixel[image.Pixels.Length];
        var milliseconds = new double[1 + TimedRuns];
        for (int run = 0; run < milliseconds.Length; run++)
        {
            var clock = Stopwatch.StartNew();
            InvertAndBlur(loop, image, inverted, result.Pixels);
            milliseconds[run] = clock.Elapsed.TotalMilliseconds;
        }
        double best = milliseconds.Skip(1).Min();
        Console.WriteLine($"{name,-13}{best,9:F2} ms   (first call, with compiling: {milliseconds[0]:F0} ms)");
        return best;
    }

    static int Run(Image image, string outputPath)
    {
        Image result = new Image(image.Width, image.Height), expected = new Image(image.Width, image.Height);
        using (var gpu = new Gpu(new GpuOptions { AllowCpuFallback = true }))
        {
            Console.WriteLine($"Inverting and blurring {image.Width} x {image.Height} pixels on {gpu.DeviceName} ({gpu.Backend})");
            double ours = Measure("gpu.For", gpu.For, image, result);
            double theirs = Measure("Parallel.For", (from, to, body) => Parallel.For(from, to, body), image, expected);
            if (!result.Pixels.SequenceEqual(expected.Pixels))
            {
                Console.Error.WriteLine("demo: the two results differ");
                return 1;
            }
            Console.WriteLine($"The same pixels, {theirs / ours:F1} times as fast");
        }
        result.SavePng(outputPath);
        Console.WriteLine($"Wrote {outputPath}");
        return 0;
    }

    static int Main(string[] args)
    {
        if (args.Length < 1 || args.Length > 2)
        {
            Console.Error.WriteLine("usage: demo OUTPUT.png [IMAGE]");
            return 2;
        }
        try
        {
            return Run(args.Length == 2 ? Image.Load(args[1]) : RenderRings(1920, 1080), args[0]);
        }
        catch (Exception error) when (error is IOException || error is UnauthorizedAccessException)
        {
            Console.Error.WriteLine($"demo: {error.Message}");
            return 1;
        }
    }
}
