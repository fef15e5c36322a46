// Transcendental functions: the worst error of each in units in the last place, and its special values.
// With --verbose, the tests print the errors that they measured.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class ApproximateMathTests
    {
        enum Function
        {
            Cbrt, Exp, Log, Log10, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Pow, Atan2, LogBase,
#if NET
            Log2, SinOfSinCos, CosOfSinCos, ReciprocalEstimate, ReciprocalSqrtEstimate,
#endif
        }

        // OpenCL's full profile. LogBase is the quotient of two logarithms, whose relative errors add.
        static double BoundOf(Function function)
        {
            switch (function.ToString())
            {
                case "Cbrt": case "ReciprocalSqrtEstimate": return 2;
                case "ReciprocalEstimate": return 2.5;
                case "Exp": case "Log": case "Log2": case "Log10": return 3;
                case "Tan": case "Atan": case "Tanh": case "Atanh": return 5;
                case "Atan2": return 6;
                case "LogBase": return 12.5;
                case "Pow": return 16;
                default: return 4;
            }
        }

        static float Evaluate(Function function, float x, float y)
        {
            switch (function)
            {
                case Function.Cbrt: return MathF.Cbrt(x);
                case Function.Exp: return MathF.Exp(x);
                case Function.Log: return MathF.Log(x);
                case Function.Log10: return MathF.Log10(x);
                case Function.Sin: return MathF.Sin(x);
                case Function.Cos: return MathF.Cos(x);
                case Function.Tan: return MathF.Tan(x);
                case Function.Asin: return MathF.Asin(x);
                case Function.Acos: return MathF.Acos(x);
                case Function.Atan: return MathF.Atan(x);
                case Function.Sinh: return MathF.Sinh(x);
                case Function.Cosh: return MathF.Cosh(x);
                case Function.Tanh: return MathF.Tanh(x);
                case Function.Asinh: return MathF.Asinh(x);
                case Function.Acosh: return MathF.Acosh(x);
                case Function.Atanh: return MathF.Atanh(x);
                case Function.Pow: return MathF.Pow(x, y);
                case Function.Atan2: return MathF.Atan2(x, y);
#if NET
                case Function.Log2: return MathF.Log2(x);
                case Function.SinOfSinCos: return MathF.SinCos(x).Sin;
                case Function.CosOfSinCos: return MathF.SinCos(x).Cos;
                case Function.ReciprocalEstimate: return MathF.ReciprocalEstimate(x);
                case Function.ReciprocalSqrtEstimate: return MathF.ReciprocalSqrtEstimate(x);
#endif
                default: return MathF.Log(x, y);
            }
        }

        static double Evaluate(Function function, double x, double y)
        {
            switch (function)
            {
                case Function.Cbrt: return Math.Cbrt(x);
                case Function.Exp: return Math.Exp(x);
                case Function.Log: return Math.Log(x);
                case Function.Log10: return Math.Log10(x);
                case Function.Sin: return Math.Sin(x);
                case Function.Cos: return Math.Cos(x);
                case Function.Tan: return Math.Tan(x);
                case Function.Asin: return Math.Asin(x);
                case Function.Acos: return Math.Acos(x);
                case Function.Atan: return Math.Atan(x);
                case Function.Sinh: return Math.Sinh(x);
                case Function.Cosh: return Math.Cosh(x);
                case Function.Tanh: return Math.Tanh(x);
                case Function.Asinh: return Math.Asinh(x);
                case Function.Acosh: return Math.Acosh(x);
                case Function.Atanh: return Math.Atanh(x);
                case Function.Pow: return Math.Pow(x, y);
                case Function.Atan2: return Math.Atan2(x, y);
#if NET
                case Function.Log2: return Math.Log2(x);
                case Function.SinOfSinCos: return Math.SinCos(x).Sin;
                case Function.CosOfSinCos: return Math.SinCos(x).Cos;
                case Function.ReciprocalEstimate: return Math.ReciprocalEstimate(x);
                case Function.ReciprocalSqrtEstimate: return Math.ReciprocalSqrtEstimate(x);
#endif
                default: return Math.Log(x, y);
            }
        }

        // Mono turns a direct call into an x87 instruction, which is far off near multiples of pi.
        static readonly Func<double, double> LibrarySin = Math.Sin, LibraryCos = Math.Cos;

        // The host's double result, except where the host itself is less exact than the bound.
        static double Reference(Function function, double x, double y)
        {
#if NET
            if (function == Function.ReciprocalEstimate) return 1 / x;
            if (function == Function.ReciprocalSqrtEstimate) return 1 / Math.Sqrt(x);
#endif
            if (function == Function.Sin || function == Function.Cos) return (function == Function.Sin ? LibrarySin : LibraryCos)(x);
            double result = Evaluate(function, x, y);
            return function == Function.Cbrt && !IsSpecial(x) ? result - (result - x / result / result) / 3 : result;
        }

        static bool IsSpecial(double value) => value == 0 || double.IsNaN(value) || double.IsInfinity(value);

        sealed class Precision
        {
            public static readonly Precision Single = new Precision { FractionBits = 23, MinExponent = -126, Largest = float.MaxValue, Round = x => (float)x };
            public static readonly Precision Double = new Precision { FractionBits = 52, MinExponent = -1022, Largest = double.MaxValue, Round = x => x };
            public int FractionBits, MinExponent;
            public double Largest;
            public Func<double, double> Round;

            // An infinity counts as the largest finite value, so overflowing a little early is a small error.
            public double Ulps(double exact, double actual)
            {
                exact = Math.Clamp(exact, -Largest, Largest);
                int exponent = Math.Max((int)(BitConverter.DoubleToInt64Bits(exact) >> 52 & 0x7FF) - 1023, MinExponent);
                return Math.Abs(Math.Clamp(actual, -Largest, Largest) - exact) / Math.Pow(2, exponent - FractionBits);
            }
        }

        struct Sample
        {
            public Function Function;
            public double X, Y;
        }

        const int RandomSamples = 6000;

        // In turn: every magnitude, the unit interval, the neighbourhood of 1, and three spans of ordinary values.
        static double RandomOperand(Precision precision, int k, uint seed)
        {
            double unit = ((long)Hash(k, seed) << 32 | Hash(k, seed + 1)) / 9223372036854775808d, spread = Hash(k, seed + 2) / 4294967296d;
            switch ((seed == 0 ? k : k / 6) % 6)
            {
                case 0: return unit * Math.Pow(2, (precision.MinExponent - precision.FractionBits) * (1 - spread) - precision.MinExponent * spread);
                case 1: return unit;
                case 2: return 1 + unit * Math.Pow(2, -precision.FractionBits * spread);
                case 3: return unit * 10;
                case 4: return unit * precision.MinExponent * 0.85;
                default: return Math.Round(unit * 40) * (spread < 0.5 ? 1 : Math.PI / 2);
            }
        }

        static IEnumerable<Sample> Samples(Precision precision, Function function)
        {
            double[] edges = Edges.Mirror(0, 0.5, 1, 2, 2.5, 3, 10, 1e30, precision.Largest, Math.Pow(2, precision.MinExponent - precision.FractionBits), double.PositiveInfinity);
            foreach (double x in edges)
                foreach (double y in edges) yield return new Sample { Function = function, X = precision.Round(x), Y = precision.Round(y) };
            for (int k = 0; k < RandomSamples; k++)
                yield return new Sample { Function = function, X = precision.Round(RandomOperand(precision, k, 0)), Y = precision.Round(RandomOperand(precision, k, 3)) };
        }

        // NaN must match, and so must a whole or infinite result of a zero, one, infinite or NaN operand, sign included.
        static double ErrorOf(Precision precision, Sample sample, double actual)
        {
            double exact = Reference(sample.Function, sample.X, sample.Y);
            bool binary = sample.Function >= Function.Pow && sample.Function <= Function.LogBase;
            bool special = IsSpecial(sample.X) || sample.X == 1 && IsSpecial(exact) || binary && IsSpecial(sample.Y)
                || Math.Abs(sample.X) == 1 && double.IsInfinity(exact) || sample.Function == Function.Pow && sample.X == 1;
            if (double.IsNaN(exact) || double.IsNaN(actual) || special && Math.Floor(exact) == exact)
                return Snapshot.Show(exact) == Snapshot.Show(actual) ? 0 : double.PositiveInfinity;
            return precision.Ulps(exact, actual);
        }

        static void Measure(Precision precision, Action<Sample[], double[]> run)
        {
            Sample[] samples = Enum.GetValues(typeof(Function)).Cast<Function>().SelectMany(function => Samples(precision, function)).ToArray();
            // Wine's own cbrtf gives NaN for the largest float.
            if (Host.IsWine) samples = samples.Where(sample => sample.Function != Function.Cbrt || Math.Abs(sample.X) != float.MaxValue).ToArray();
            var results = new double[samples.Length];
            run(samples, results);
            double[] errors = Fill(samples.Length, k => ErrorOf(precision, samples[k], results[k]));
            var problems = new List<string>();
            foreach (IGrouping<Function, int> group in Enumerable.Range(0, samples.Length).GroupBy(k => samples[k].Function))
            {
                int worst = group.Aggregate((a, b) => errors[b] > errors[a] ? b : a);
                Sample sample = samples[worst];
                string text = string.Format(CultureInfo.InvariantCulture, "{0}: {1:F2} ulp, bound {2}", group.Key, errors[worst], BoundOf(group.Key));
                Program.Note(text);
                if (errors[worst] > BoundOf(group.Key))
                    problems.Add($"{text}; at ({Snapshot.Show(sample.X)}, {Snapshot.Show(sample.Y)}) expected "
                        + $"{Snapshot.Show(Reference(group.Key, sample.X, sample.Y))}, got {Snapshot.Show(results[worst])}");
            }
            Check.True(problems.Count == 0, string.Join("\n    ", problems));
        }

        public static void Single() => Measure(Precision.Single, (samples, results) =>
            Device.For(0, samples.Length, i => results[i] = Evaluate(samples[i].Function, (float)samples[i].X, (float)samples[i].Y)));

        public static void Double() => Measure(Precision.Double, (samples, results) =>
            Device.For(0, samples.Length, i => results[i] = Evaluate(samples[i].Function, samples[i].X, samples[i].Y)));

        // The compiler multiplies these out, or has a quicker way. The last of them it leaves alone.
        static readonly double[] Exponents = { 0, 1, 2, 3, 4, 5, 6, 7, 8, -1, 0.5, -2 };

        static void MeasurePowers(Precision precision, Action<Sample[], double[,]> run)
        {
            Sample[] samples = Samples(precision, Function.Pow).Take(2000).ToArray();
            var results = new double[samples.Length, Exponents.Length];
            run(samples, results);
            for (int k = 0; k < results.Length; k++)
            {
                var sample = new Sample { Function = Function.Pow, X = samples[k / Exponents.Length].X, Y = Exponents[k % Exponents.Length] };
                double actual = results[k / Exponents.Length, k % Exponents.Length];
                if (ErrorOf(precision, sample, actual) > (sample.Y == 2 ? 1 : BoundOf(Function.Pow)))
                    Check.True(false, $"Pow({Snapshot.Show(sample.X)}, {sample.Y}) gave {Snapshot.Show(actual)}");
            }
        }

        public static void ConstantPowersOfSingles() => MeasurePowers(Precision.Single, (samples, r) => Device.For(0, samples.Length, i =>
        {
            float x = (float)samples[i].X;
            r[i, 0] = MathF.Pow(x, 0); r[i, 1] = MathF.Pow(x, 1); r[i, 2] = MathF.Pow(x, 2); r[i, 3] = MathF.Pow(x, 3);
            r[i, 4] = MathF.Pow(x, 4); r[i, 5] = MathF.Pow(x, 5); r[i, 6] = MathF.Pow(x, 6); r[i, 7] = MathF.Pow(x, 7);
            r[i, 8] = MathF.Pow(x, 8); r[i, 9] = MathF.Pow(x, -1); r[i, 10] = MathF.Pow(x, 0.5f); r[i, 11] = MathF.Pow(x, -2);
        }));

        public static void ConstantPowersOfDoubles() => MeasurePowers(Precision.Double, (samples, r) => Device.For(0, samples.Length, i =>
        {
            double x = samples[i].X;
            r[i, 0] = Math.Pow(x, 0); r[i, 1] = Math.Pow(x, 1); r[i, 2] = Math.Pow(x, 2); r[i, 3] = Math.Pow(x, 3);
            r[i, 4] = Math.Pow(x, 4); r[i, 5] = Math.Pow(x, 5); r[i, 6] = Math.Pow(x, 6); r[i, 7] = Math.Pow(x, 7);
            r[i, 8] = Math.Pow(x, 8); r[i, 9] = Math.Pow(x, -1); r[i, 10] = Math.Pow(x, 0.5); r[i, 11] = Math.Pow(x, -2);
        }));

        // A compiler that assumed all values finite could prove these indices in range, and drop their checks.
        public static void FastMathKeepsChecksAndRollback()
        {
            const int Culprit = 217;
            float[] input = Fill(N, k => k % 8 + 0.5f), table = Floats(1, 8), output = new float[N];
            Action<int>[] bodies =
            {
                i => output[i] = table[input[i] > 0 && input[i] < 8 ? (int)input[i] : -1],
                i => output[i] = table[checked((int)input[i])],
                i => output[i] = table[float.IsNaN(input[i]) ? 8 : (int)input[i]],
            };
            using (var gpu = new Gpu(new GpuOptions { Backend = Device.Gpu.Backend, FastMath = true }))
                foreach (Action<int> body in bodies)
                    foreach (float bad in new[] { float.NaN, float.PositiveInfinity, float.NegativeInfinity, 3e9f, 8 })
                    {
                        input[Culprit] = bad;
                        Type expected = bad != 8 && body == bodies[1] ? typeof(OverflowException) : typeof(IndexOutOfRangeException);
                        Check.About($"body {Array.IndexOf(bodies, body)} with {bad}", () => Check.Mentions(Check.Throws(expected, () => gpu.For(0, N, body)), Culprit));
                        Check.Equal(new float[N], output);
                    }
        }

        // The option loosens only floating point, and only on its own executor.
        public static void FastMathStaysClose()
        {
            float[] input = Floats(1), exact = new float[N], fast = new float[N], output = exact;
            var counts = new int[N];
            Action<int> body = i =>
            {
                float x = input[i];
                counts[i] += 1000 / (i + 1);
                output[i] = MathF.Sin(x) * MathF.Exp(x / 8) + MathF.Log(2 + x * x) / MathF.Sqrt(1 + x * x) + MathF.Pow(1.5f, x / 4);
            };
            Oracle.For(0, N, body);
            output = fast;
            using (var gpu = new Gpu(new GpuOptions { Backend = Device.Gpu.Backend, FastMath = true }))
            {
                gpu.For(0, N, body);
                Check.Throws<IndexOutOfRangeException>(() => gpu.For(0, N + 1, body));
                QuickStartTests.Saxpy(gpu.For);
            }
            for (int k = 0; k < N; k++) Check.True(Math.Abs(fast[k] - exact[k]) < 5e-3, $"at {input[k]} expected {exact[k]}, got {fast[k]}");
            Check.Equal(Fill(N, k => 1000 / (k + 1) * 2), counts);
            Oracle.Compare(Device.For, QuickStartTests.Saxpy);
        }
    }
}
