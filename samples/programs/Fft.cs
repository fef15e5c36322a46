using System;
using System.Linq;
using System.Numerics;
using ParallelGpu;

/// <summary>Stockham's radix-2 transform: one loop for each stage, between two arrays.</summary>
static class Fft
{
    const int Length = 1 << 17, Half = Length / 2;

    public static void Run(Gpu gpu)
    {
        var random = new Random(1);
        Complex[] signal = Enumerable.Range(0, Length).Select(_ => new Complex(random.NextDouble(), random.NextDouble())).ToArray();
        Complex[] roots = Enumerable.Range(0, Length).Select(k => Complex.FromPolarCoordinates(1, -2 * Math.PI * k / Length)).ToArray();

        Complex[] spectrum = Compare.Loops(gpu, loop => Transform(loop, signal, roots));

        foreach (long frequency in new[] { 0, 1, 12345, Length - 1 })
        {
            Complex sum = Complex.Zero;
            for (int k = 0; k < Length; k++)
                sum += signal[k] * roots[frequency * k % Length];
            Compare.Require((sum - spectrum[frequency]).Magnitude < 1e-6, $"frequency {frequency} differs from the direct sum");
        }
    }

    static Complex[] Transform(Loop loop, Complex[] signal, Complex[] roots)
    {
        Complex[] source = signal.ToArray(), target = new Complex[Length];
        for (int span = 1; span < Length; span *= 2)
        {
            loop(0, Half, i =>
            {
                int k = i % span;
                Complex even = source[i], odd = source[i + Half] * roots[k * (Half / span)];
                target[2 * i - k] = even + odd;
                target[2 * i - k + span] = even - odd;
            });
            Complex[] done = target;
            target = source;
            source = done;
        }
        return source;
    }
}
