// Transcendental functions in inner loops. On the CPU a few iterations run as scalar code with vectors in
// their inner loops, and many run in lanes; both must give the same bits.
using System;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class InnerLoopMathTests
    {
        // Many rows are enough for lanes on any machine. The lengths leave every remainder of a vector.
        static readonly int Rows = Device.Gpu.Backend == GpuBackend.Cpu ? 32 * Environment.ProcessorCount : 16;
        const int Width = 40;

        static int LengthOf(int row) => Width - row % 19;

        /// <summary>The body fills its row of the results from that of the inputs, which lie in [0.5, 8.5].</summary>
        static void RunFewAndMany(double tolerance, Func<double[], double[], Action<int>> make)
        {
            double[] inputs = Array.ConvertAll(Doubles(1, Rows * Width), value => Math.Abs(value) + 0.5);
            double[] expected = new double[inputs.Length], results = new double[inputs.Length];
            Action<int> onHost = make(inputs, expected), body = make(inputs, results);
            for (int row = 0; row < Rows; row++) onHost(row);
            Device.Gpu.For(0, Rows, body);
            for (int at = 0; at < results.Length; at++)
                Check.True(Math.Abs(results[at] - expected[at]) <= tolerance * expected[at], $"{results[at]} at {at} is not {expected[at]}");
            var ofMany = (double[])results.Clone();
            Array.Clear(results, 0, results.Length);
            for (int row = 0; row < Rows; row += 2) Device.Gpu.For(row, row + 2, body);
            for (int at = 0; at < results.Length; at++) Check.Equal(ofMany[at], results[at]);
        }

        public static void DoublesInIndependentSteps() => RunFewAndMany(1e-13, (x, y) => row =>
        {
            for (int k = row * Width; k < row * Width + LengthOf(row); k++)
                y[k] = Math.Exp(-x[k]) + Math.Pow(x[k], 0.7) + Math.Atan2(x[k], 3) + Math.Cbrt(x[k]);
        });

        public static void FloatsInIndependentSteps() => RunFewAndMany(1e-5, (x, y) => row =>
        {
            for (int k = 0; k < LengthOf(row); k++)
            {
                float value = (float)x[row * Width + k];
                y[row * Width + k] = 2 + MathF.Sin(value) + MathF.Log(value + 1) + MathF.Tanh(value);
            }
        });

        public static void StepsThatDependOnTheLast() => RunFewAndMany(1e-12, (x, y) => row =>
        {
            double state = 0;
            for (int k = 0; k < Width; k++)
                y[row * Width + k] = state = Math.Log(1 + x[row * Width + k] + state) + Math.Exp(-0.37 * k);
        });
    }
}
