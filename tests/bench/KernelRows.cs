// The headline kernels: plain gpu.For over host arrays, with default options.
using System;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using ParallelGpu;
using static Bench.Workload;

namespace Bench
{
    static class KernelRows
    {
        const MethodImplOptions Inline = MethodImplOptions.AggressiveInlining;

        public static void Saxpy(Table table) => AddSaxpy(table, Large);

        internal static void AddSaxpy(Table table, int count)
        {
            float[] x = Floats(count, 1), y = Floats(count, 2), result = new float[count];
            float a = 2.5f;
            table.Add("saxpy " + Size(count), Output.Of(result), row => row
                .For(count, i => result[i] = a * x[i] + y[i])
                .Ranges(count, (from, to) =>
                {
                    float[] xs = x, ys = y, output = result;
                    float scale = a;
                    for (int i = from; i < to; i++) output[i] = scale * xs[i] + ys[i];
                })
                .ByHand(new NativeJob("saxpy", count, result, x, y)));
        }

        [MethodImpl(Inline)]
        internal static Rgba Invert(Rgba p) =>
            new Rgba { R = (byte)(255 - p.R), G = (byte)(255 - p.G), B = (byte)(255 - p.B), A = p.A };

        public static void RgbaInvert(Table table) => AddRgbaInvert(table, Large);

        internal static void AddRgbaInvert(Table table, int count)
        {
            Rgba[] image = Pixels(count, 3), result = new Rgba[count];
            table.Add("rgba_invert " + Size(count), Output.Of(result), row => row
                .For(count, i => result[i] = Invert(image[i]))
                .Ranges(count, (from, to) =>
                {
                    Rgba[] input = image, output = result;
                    for (int i = from; i < to; i++) output[i] = Invert(input[i]);
                })
                .ByHand(new NativeJob("rgba_invert", count, result, image)));
        }

        [MethodImpl(Inline)]
        internal static int Escape(int i, int side, int limit)
        {
            float cx = -2f + 3f * (i % side) / side, cy = -1.5f + 3f * (i / side) / side;
            float x = 0, y = 0;
            int count = 0;
            while (count < limit && x * x + y * y <= 4f)
            {
                float next = x * x - y * y + cx;
                y = 2f * x * y + cy;
                x = next;
                count++;
            }
            return count;
        }

        public static void Mandelbrot(Table table) => AddMandelbrot(table, 1024);

        internal static void AddMandelbrot(Table table, int side)
        {
            int limit = 256;
            var result = new int[side * side];
            table.Add($"mandelbrot {side}x{side}", Output.Of(result), row => row
                .For(result.Length, i => result[i] = Escape(i, side, limit))
                .Ranges(result.Length, (from, to) => { for (int i = from; i < to; i++) result[i] = Escape(i, side, limit); })
                .ByHand(new NativeJob("mandelbrot", result.Length, result) { Side = side, Limit = limit }));
        }

        // Cumulative normal distribution, Abramowitz and Stegun 26.2.17.
        [MethodImpl(Inline)]
        static float Normal(float d)
        {
            float k = 1f / (1f + 0.2316419f * MathF.Abs(d));
            float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
            float tail = 0.39894228f * MathF.Exp(-0.5f * d * d) * series;
            return d > 0 ? 1f - tail : tail;
        }

        [MethodImpl(Inline)]
        internal static float CallPrice(float spot, float strike, float years)
        {
            const float Rate = 0.02f, Volatility = 0.3f;
            float spread = Volatility * MathF.Sqrt(years);
            float d1 = (MathF.Log(spot / strike) + (Rate + 0.5f * Volatility * Volatility) * years) / spread;
            return spot * Normal(d1) - strike * MathF.Exp(-Rate * years) * Normal(d1 - spread);
        }

        public static void BlackScholes(Table table) => AddBlackScholes(table, 1 << 21);

        internal static void AddBlackScholes(Table table, int count)
        {
            float[] spot = Floats(count, 4, 5, 30), strike = Floats(count, 5, 1, 100), years = Floats(count, 6, 0.25, 10), result = new float[count];
            table.Add("black_scholes " + Size(count), Output.Near(result, 1e-4f), row => row
                .For(count, i => result[i] = CallPrice(spot[i], strike[i], years[i]))
                .Ranges(count, (from, to) => { for (int i = from; i < to; i++) result[i] = CallPrice(spot[i], strike[i], years[i]); })
                .ByHand(new NativeJob("black_scholes", count, result, spot, strike, years)));
        }

        const float TimeStep = 0.01f, Softening = 0.01f;

        [MethodImpl(Inline)]
        internal static void Attract(Vec4 p, Vec4 q, ref float ax, ref float ay, ref float az)
        {
            float dx = q.X - p.X, dy = q.Y - p.Y, dz = q.Z - p.Z;
            float inverse = 1f / MathF.Sqrt(dx * dx + dy * dy + dz * dz + Softening);
            float pull = q.W * inverse * inverse * inverse;
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }

        [MethodImpl(Inline)]
        internal static Vec4 Advance(Vec4 v, float ax, float ay, float az) =>
            new Vec4 { X = v.X + ax * TimeStep, Y = v.Y + ay * TimeStep, Z = v.Z + az * TimeStep };

        [MethodImpl(Inline)]
        static Vec4 Accelerate(int i, Vec4[] position, Vec4[] velocity)
        {
            Vec4 p = position[i], v = velocity[i];
            float ax = 0, ay = 0, az = 0;
            for (int j = 0; j < position.Length; j++) Attract(p, position[j], ref ax, ref ay, ref az);
            return Advance(v, ax, ay, az);
        }

        public static void NBody(Table table) => AddNBody(table, 4096);

        internal static void AddNBody(Table table, int count)
        {
            Vec4[] position = Vectors(count, 7), velocity = Vectors(count, 8), result = new Vec4[count];
            table.Add("nbody " + count, Output.Of(result), row => row
                .For(count, i => result[i] = Accelerate(i, position, velocity))
                .Ranges(count, (from, to) => { for (int i = from; i < to; i++) result[i] = Accelerate(i, position, velocity); })
                .ByHand(new NativeJob("nbody", count, result, position, velocity)));
        }

        [MethodImpl(Inline)]
        static float Dot(int i, float[] a, float[] b, int n)
        {
            int row = i / n, column = i % n;
            float sum = 0;
            for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
            return sum;
        }

        public static void Matmul(Table table) => AddMatmul(table, 512);

        internal static void AddMatmul(Table table, int n)
        {
            float[] a = Floats(n * n, 9), b = Floats(n * n, 10), result = new float[n * n];
            table.Add("matmul " + n, Output.Of(result), row => row
                .For(n * n, i => result[i] = Dot(i, a, b, n))
                .Ranges(n * n, (from, to) => { for (int i = from; i < to; i++) result[i] = Dot(i, a, b, n); })
                .ByHand(new NativeJob("matmul", n * n, result, a, b) { Side = n }));
        }

        [MethodImpl(Inline)]
        static float Convolve(int i, float[] image, float[] weights, int side)
        {
            int x = i % side, y = i / side;
            float sum = 0;
            for (int dy = 0; dy < 5; dy++)
            {
                int row = Math.Min(Math.Max(y + dy - 2, 0), side - 1);
                for (int dx = 0; dx < 5; dx++)
                    sum += weights[dy * 5 + dx] * image[row * side + Math.Min(Math.Max(x + dx - 2, 0), side - 1)];
            }
            return sum;
        }

        public static void Blur5x5(Table table) => AddBlur5x5(table, 2048);

        internal static void AddBlur5x5(Table table, int side)
        {
            float[] image = Floats(side * side, 11), weights = BlurWeights(), result = new float[side * side];
            table.Add($"blur5x5 {side}x{side}", Output.Of(result), row => row
                .For(result.Length, i => result[i] = Convolve(i, image, weights, side))
                .Ranges(result.Length, (from, to) => { for (int i = from; i < to; i++) result[i] = Convolve(i, image, weights, side); })
                .ByHand(new NativeJob("blur5x5", result.Length, result, image, weights) { Side = side }));
        }

        /// <summary>The values that each thread adds in CUDA C.</summary>
        internal const int SumRun = 64;

        public static void Sum(Table table) => AddSum(table, Large);

        internal static void AddSum(Table table, int count)
        {
            float[] values = Bits(count, 12), total = new float[1];
            Action<float> merge = part => { lock (total) total[0] += part; };
            table.Add("sum " + Size(count), Output.Of(total), row => row
                .OnHost(Row.ParallelFor, () => Parallel.For(0, count, () => 0f, (i, state, part) => part + values[i], merge))
                .OnDevices(gpu => total[0] = gpu.Reduce(values, new Float32Sum()))
                .Ranges(count, (from, to) =>
                {
                    float[] input = values;
                    float part = 0;
                    for (int i = from; i < to; i++) part += input[i];
                    merge(part);
                })
                .ByHand(new NativeJob("sum", count, total, values) { Limit = SumRun }, inOpenCL: false));
        }

        // cilgpu gets the one-line atomic loop. The baselines get private bins, their faster form.
        public static void Histogram(Table table) => AddHistogram(table, Large);

        internal static void AddHistogram(Table table, int count)
        {
            byte[] data = Bytes(count, 13);
            var bins = new int[256];
            Action<int> tally = i => Interlocked.Increment(ref bins[data[i]]);
            Action<int[]> merge = own => { for (int bin = 0; bin < own.Length; bin++) Interlocked.Add(ref bins[bin], own[bin]); };
            table.Add("histogram " + Size(count), Output.Of(bins), row => row
                .OnHost(Row.ParallelFor, () => Parallel.For(0, count, () => new int[256], (i, state, own) => { own[data[i]]++; return own; }, merge))
                .OnDevices(gpu => gpu.For(0, count, tally))
                .Ranges(count, (from, to) =>
                {
                    byte[] input = data;
                    var own = new int[256];
                    for (int i = from; i < to; i++) own[input[i]]++;
                    merge(own);
                })
                .ByHand(new NativeJob("histogram", count, bins, data), inOpenCL: false));
        }
    }
}
