// Ten kernels of other shapes than the headline ones, written after those were tuned.
using System;
using System.Runtime.CompilerServices;
using static Bench.Workload;

namespace Bench
{
    static class ShapeRows
    {
        const MethodImplOptions Inline = MethodImplOptions.AggressiveInlining;
        const int Million = 1000000;

        [MethodImpl(Inline)]
        static float SparseRow(int row, int[] starts, int[] columns, float[] values, float[] x)
        {
            float sum = 0;
            for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
            return sum;
        }

        public static void SparseProduct(Table table)
        {
            const int Rows = 300000;
            var starts = new int[Rows + 1];
            for (int row = 0; row < Rows; row++) starts[row + 1] = starts[row] + 4 + (int)(Hash(row, 20) % 24);
            int[] columns = Fill(starts[Rows], k => (int)(Hash(k, 21) % Rows));
            float[] values = Floats(starts[Rows], 22), x = Floats(Rows, 23), result = new float[Rows];
            table.Add("sparse matrix by vector", Output.Of(result), row => row
                .For(Rows, i => result[i] = SparseRow(i, starts, columns, values, x))
                .Ranges(Rows, (from, to) => { for (int i = from; i < to; i++) result[i] = SparseRow(i, starts, columns, values, x); }));
        }

        [MethodImpl(Inline)]
        static int CollatzSteps(int start)
        {
            int steps = 0;
            for (long n = start + 1L; n != 1; steps++) n = (n & 1) == 0 ? n >> 1 : 3 * n + 1;
            return steps;
        }

        public static void Collatz(Table table)
        {
            var result = new int[200000];
            table.Add("collatz, divergent long", Output.Of(result), row => row
                .For(result.Length, i => result[i] = CollatzSteps(i))
                .Ranges(result.Length, (from, to) => { for (int i = from; i < to; i++) result[i] = CollatzSteps(i); }));
        }

        [MethodImpl(Inline)]
        static int Encipher(uint left, uint key)
        {
            uint right = ~left, sum = 0;
            for (int round = 0; round < 16; round++)
            {
                sum += 0x9E3779B9;
                left += ((right << 4) + key) ^ (right + sum) ^ (right >> 5);
                right += (left << 4) ^ (left + sum) ^ ((left >> 5) + key);
            }
            return (int)(left ^ right);
        }

        public static void Cipher(Table table)
        {
            uint key = Hash(0, 24);
            uint[] input = Fill(Million, i => Hash(i, 25));
            var result = new int[Million];
            table.Add("block cipher, uint", Output.Of(result), row => row
                .For(Million, i => result[i] = Encipher(input[i], key))
                .Ranges(Million, (from, to) => { for (int i = from; i < to; i++) result[i] = Encipher(input[i], key); }));
        }

        [MethodImpl(Inline)]
        static double Diffuse(int i, double[] heat, int width, int height)
        {
            int x = i % width, y = i / width;
            if (x == 0 || y == 0 || x == width - 1 || y == height - 1) return heat[i];
            return heat[i] + 0.2 * (heat[i - 1] + heat[i + 1] + heat[i - width] + heat[i + width] - 4 * heat[i]);
        }

        public static void HeatStencil(Table table)
        {
            int width = 1500, height = 1100;
            double[] heat = Fill(width * height, i => Hash(i, 26) / 1e7), result = new double[heat.Length];
            table.Add("heat stencil, double", Output.Of(result), row => row
                .For(heat.Length, i => result[i] = Diffuse(i, heat, width, height))
                .Ranges(heat.Length, (from, to) => { for (int i = from; i < to; i++) result[i] = Diffuse(i, heat, width, height); }));
        }

        [MethodImpl(Inline)]
        static double Horner(double x, double[] coefficients)
        {
            double sum = 0;
            foreach (double coefficient in coefficients) sum = sum * x + coefficient;
            return sum;
        }

        public static void Polynomial(Table table)
        {
            double[] coefficients = Fill(21, k => 1.0 / (k + 1)), x = Fill(Million, i => Hash(i, 27) / 5e9), result = new double[Million];
            table.Add("polynomial, double", Output.Of(result), row => row
                .For(Million, i => result[i] = Horner(x[i], coefficients))
                .Ranges(Million, (from, to) => { for (int i = from; i < to; i++) result[i] = Horner(x[i], coefficients); }));
        }

        [MethodImpl(Inline)]
        static byte Luma(int i, byte[] rgb) => (byte)((77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8);

        public static void Greyscale(Table table)
        {
            const int Count = 3840 * 2160;
            byte[] rgb = Bytes(3 * Count, 28), result = new byte[Count];
            table.Add("greyscale, byte", Output.Of(result), row => row
                .For(Count, i => result[i] = Luma(i, rgb))
                .Ranges(Count, (from, to) =>
                {
                    byte[] input = rgb, output = result;
                    for (int i = from; i < to; i++) output[i] = Luma(i, input);
                }));
        }

        [MethodImpl(Inline)]
        static float Spread(float[] samples)
        {
            float sum = 0, squares = 0;
            foreach (float sample in samples)
            {
                sum += sample;
                squares += sample * sample;
            }
            return squares / samples.Length - sum * sum / (samples.Length * samples.Length);
        }

        public static void JaggedVariance(Table table)
        {
            float[][] series = Fill(40000, i => Floats(20 + (int)(Hash(i, 29) % 200), (uint)i));
            var result = new float[series.Length];
            table.Add("variance, jagged", Output.Of(result), row => row
                .For(series.Length, i => result[i] = Spread(series[i]))
                .Ranges(series.Length, (from, to) => { for (int i = from; i < to; i++) result[i] = Spread(series[i]); }));
        }

        struct Particle
        {
            public float X, Y, Z, SpeedX, SpeedY, SpeedZ;
            public int Bounces;
        }

        [MethodImpl(Inline)]
        static Particle Advance(Particle p, float step)
        {
            p.SpeedY -= 9.81f * step;
            float drag = 1f - 0.1f * step * MathF.Sqrt(p.SpeedX * p.SpeedX + p.SpeedY * p.SpeedY + p.SpeedZ * p.SpeedZ);
            p.X += (p.SpeedX *= drag) * step;
            p.Y += (p.SpeedY *= drag) * step;
            p.Z += (p.SpeedZ *= drag) * step;
            if (p.Y < 0)
            {
                p.Y = -p.Y;
                p.SpeedY *= -0.8f;
                p.Bounces++;
            }
            return p;
        }

        public static void Particles(Table table)
        {
            float step = 0.1f;
            float[] noise = Floats(Million + 5, 30, -1, 2);
            Particle[] result = new Particle[Million], particles = Fill(Million, i => new Particle
            {
                X = noise[i], Y = noise[i + 1], Z = noise[i + 2], SpeedX = noise[i + 3], SpeedY = noise[i + 4], SpeedZ = noise[i + 5],
            });
            table.Add("particles, struct", Output.Of(result), row => row
                .For(Million, i => result[i] = Advance(particles[i], step))
                .Ranges(Million, (from, to) => { for (int i = from; i < to; i++) result[i] = Advance(particles[i], step); }));
        }

        [MethodImpl(Inline)]
        static int LowerBound(int key, int[] sorted)
        {
            int low = 0, high = sorted.Length;
            while (low < high)
            {
                int middle = (low + high) >> 1;
                if (sorted[middle] < key) low = middle + 1;
                else high = middle;
            }
            return low;
        }

        public static void BinarySearch(Table table)
        {
            int[] sorted = Fill(100000, i => (int)Hash(i, 31)), keys = Fill(300000, i => (int)Hash(i, 32)), result = new int[keys.Length];
            Array.Sort(sorted);
            table.Add("binary search", Output.Of(result), row => row
                .For(keys.Length, i => result[i] = LowerBound(keys[i], sorted))
                .Ranges(keys.Length, (from, to) => { for (int i = from; i < to; i++) result[i] = LowerBound(keys[i], sorted); }));
        }

        // Each sphere has its radius in W.
        [MethodImpl(Inline)]
        static float NearestHit(int i, int side, Vec4[] spheres)
        {
            float x = (float)(i % side) / side, y = (float)(i / side) / side, nearest = float.MaxValue;
            foreach (Vec4 sphere in spheres)
            {
                float dx = x - sphere.X, dy = y - sphere.Y, radius = sphere.W * 0.2f;
                float depth = radius * radius - dx * dx - dy * dy;
                if (depth < 0) continue;
                float distance = sphere.Z - MathF.Sqrt(depth);
                if (distance < nearest) nearest = distance;
            }
            return nearest;
        }

        public static void RayCast(Table table)
        {
            int side = 700;
            Vec4[] spheres = Vectors(40, 33);
            var result = new float[side * side];
            table.Add("ray cast, divergent", Output.Of(result), row => row
                .For(result.Length, i => result[i] = NearestHit(i, side, spheres))
                .Ranges(result.Length, (from, to) => { for (int i = from; i < to; i++) result[i] = NearestHit(i, side, spheres); }));
        }
    }
}
