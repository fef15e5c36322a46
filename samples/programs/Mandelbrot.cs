using System;
using ParallelGpu;

/// <summary>The Mandelbrot set: neighbouring pixels leave their loop at different times.</summary>
static class Mandelbrot
{
    const int Width = 800, Height = 600, MostSteps = 256;

    public static void Run(Gpu gpu) => Picture.Save("mandelbrot.png", Width, Compare.Loops(gpu, Render));

    static Pixel[] Render(Loop loop)
    {
        var pixels = new Pixel[Width * Height];
        loop(0, pixels.Length, i =>
        {
            int steps = StepsToEscape(3.2 * (i % Width) / Width - 2.3, 2.4 * (i / Width) / Height - 1.2);
            float glow = steps == MostSteps ? 0 : MathF.Sqrt(steps / 64f);
            pixels[i] = Picture.Color(glow * glow, 0.8f * glow, glow * (2 - 1.6f * glow));
        });
        return pixels;
    }

    static int StepsToEscape(double real, double imaginary)
    {
        double x = 0, y = 0;
        int steps = 0;
        for (; steps < MostSteps && x * x + y * y <= 4; steps++)
        {
            double nextX = x * x - y * y + real;
            y = 2 * x * y + imaginary;
            x = nextX;
        }
        return steps;
    }
}
