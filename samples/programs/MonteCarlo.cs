using System;
using System.Linq;
using ParallelGpu;

/// <summary>Prices a European call option from simulated paths of the share price.</summary>
static class MonteCarlo
{
    const int Paths = 100000, Steps = 12;
    const double Spot = 100, Strike = 100, Rate = 0.05, Volatility = 0.2, Years = 1;
    const double BlackScholesPrice = 10.4506, StandardError = 0.047;

    public static void Run(Gpu gpu)
    {
        // Log, Cos, Exp and the order of the sum may differ from the host's in the last bits.
        double price = Compare.Jobs(
            () => gpu.Sum(0, Paths, path => Payoff(path)) / Paths,
            PriceOnHost,
            (ours, theirs) => Math.Abs(ours - theirs) < 1e-9);
        Console.WriteLine($"  the price is {price:F3}; Black-Scholes gives {BlackScholesPrice:F3}");
        Compare.Require(Math.Abs(price - BlackScholesPrice) < 4 * StandardError, "the price is far from the formula's");
    }

    static double PriceOnHost()
    {
        var payoffs = new double[Paths];
        Compare.OnHost(0, Paths, path => payoffs[path] = Payoff(path));
        return payoffs.Average();
    }

    static double Payoff(int path)
    {
        const double Step = Years / Steps;
        var random = new GpuRandom(seed: 1, stream: path);
        double price = Spot;
        for (int step = 0; step < Steps; step++)
        {
            double normal = Math.Sqrt(-2 * Math.Log(1 - random.NextDouble())) * Math.Cos(2 * Math.PI * random.NextDouble());
            price *= Math.Exp((Rate - Volatility * Volatility / 2) * Step + Volatility * Math.Sqrt(Step) * normal);
        }
        return Math.Exp(-Rate * Years) * Math.Max(price - Strike, 0);
    }
}
