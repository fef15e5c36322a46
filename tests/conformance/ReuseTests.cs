// Loops that load the same data many times give the host's result, at sizes where the CPU packs it or keeps it private.
using System;
using System.Linq;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class ReuseTests
    {
        static Gpu Gpu => Device.Gpu;

        // A GPU has neither form, and its simulator is slow.
        static int Long(int length) => Gpu.IsGpu ? 3 : length;

        static double[] Reals(uint seed, int length) => Noise(seed, bits => bits % 1000 / 7.0, length);

        // The depths give one panel, several, and several blocks; the last panel is narrower.
        public static object PanelsKeepTheOrderOfEachSum(Loop loop) => new[] { 130, 1100, 8000 }.Select(Long).Select(depth =>
        {
            int height = 51, width = 101;
            double[] a = Reals(1, height * depth), b = Reals(2, depth * width), c = Reals(3, height * width);
            loop(2, height, i => { for (int j = 0; j < width; j++) for (int k = 0; k < depth; k++) c[i * width + j] += a[i * depth + k] * b[j * depth + k]; });
            return c;
        }).ToArray();

        public static void AProductByColumnsIsCollapsedForItsPanels()
        {
            int n = Long(100);
            double[] a = Reals(1, n * n), b = Reals(2, n * n);
            Oracle.Compare(Gpu.For, loop =>
            {
                double[] c = Reals(3, n * n);
                loop(0, n, j => { for (int k = 0; k < n; k++) for (int i = 0; i < n; i++) c[i * n + j] += a[i * n + k] * b[k * n + j]; });
                return c;
            });
            Check.True(Gpu.IsGpu || Environment.GetEnvironmentVariable("CILGPU_COLLAPSE") == "0" || Gpu.LastRun.Columns == n, "the nest was collapsed");
        }

        public static object AFlatGridPacksLoadsOfSeveralSizes(Loop loop)
        {
            int height = 50, width = 67, depth = Long(120);
            byte[] weights = Noise(4, bits => (byte)bits, depth * width);
            double[][] rows = Fill(depth, k => Reals((uint)k, width));
            double[] scales = Reals(5, height * depth), result = Reals(6, height * width);
            loop(width, height * width, t =>
            {
                double sum = 0;
                for (int pass = 0; pass < 2; pass++)
                    for (int k = pass; k < depth; k++)
                        if (scales[k] > 20) sum += scales[t / width * depth + k] * rows[k][t % width] - weights[k * width + t % width];
                if (sum > result[t] * 9000) result[t] = sum + t;
            });
            return result;
        }

        public static object AGridMayHaveALongWidth(Loop loop)
        {
            int depth = Long(110);
            long width = 100;
            double[] a = Reals(1, 50 * depth), b = Reals(2, depth * 100), c = new double[50 * 100];
            loop(0, c.Length, t =>
            {
                double sum = 0;
                for (int k = 0; k < depth; k++) sum += a[t / width * depth + k] * b[k * width + t % width];
                c[t] = sum;
            });
            return c;
        }

        // 0.1f * 10 - 1 is zero unless it is fused. Either way its terms add next to nothing.
        public static void ABranchThatFastMathMayTipLeavesTheOtherTermsAlone()
        {
            int n = 112, depth = Long(100);
            float[] weights = Fill(depth, k => k % 3 == 0 ? 0.1f : 0.5f), b = Noise(2, bits => (float)(bits % 9), depth * n);
            float[] a = Noise(1, bits => (float)(bits % 9), n * depth), exact = new float[n * n], fast = new float[n * n], c = exact;
            float scale = 10, offset = 1;
            Action<int> body = t =>
            {
                float sum = 0, norm = 0;
                for (int k = 0; k < depth; k++)
                {
                    float weight = weights[k] * scale;
                    norm += weight * weight;
                    if (Math.Abs(weight - offset) > 1e-9f) sum += a[t / n * depth + k] * b[k * n + t % n] * (weight - offset);
                }
                c[t] = sum + norm;
            };
            Oracle.For(0, n * n, body);
            c = fast;
            using (var gpu = new Gpu(new GpuOptions { Backend = Gpu.Backend, FastMath = true })) gpu.For(0, n * n, body);
            int wrong = Enumerable.Range(0, n * n).Count(t => !(Math.Abs(fast[t] - exact[t]) < 1e-4 * exact[t]));
            Check.Equal(0, wrong);
        }

        // The last row is too long for private memory.
        public static object APointMeetsEveryCentre(Loop loop) => new[] { 0, 1, 13, 64, Long(700) }.Select(width =>
        {
            double[][] points = Fill(45, i => Reals((uint)i, width + i % 2));
            double[] centres = Reals(7, 9 * width + 1);
            int[] nearest = Fill(points.Length, i => -1);
            loop(0, points.Length, i =>
            {
                double least = double.MaxValue;
                for (int c = 0; c < 5 + i % 5; c++)
                {
                    double distance = 0;
                    for (int k = 0; k < points[i].Length; k++) distance += Math.Abs(points[i][k] - centres[c * width + k]);
                    if (distance >= least) continue;
                    least = distance;
                    nearest[i] = c;
                }
            });
            return nearest;
        }).ToArray();

        // The last rows are outside the array, and their loop never runs.
        public static object ARowIsUpdatedOnlyIfItsLoopRuns(Loop loop)
        {
            int width = 21, used = 40;
            double[] values = Reals(8, used * width), result = Reals(9, used * width), totals = new double[used + 9];
            loop(0, totals.Length, i =>
            {
                double total = 1;
                for (int j = 0; j < used - i; j++)
                {
                    total += values[j];
                    for (int k = width - 1; k >= 0; k--) result[i * width + k] += values[j * width + k] / total;
                }
                totals[i] = total;
            });
            return new[] { result, totals };
        }

        public static unsafe object TheElementsOfARowMayOverlap(Loop loop)
        {
            int width = 32, passes = 5;
            var bytes = new byte[300 * 64];
            fixed (byte* pinned = bytes)
            {
                byte* start = pinned;
                loop(0, 300, i => { for (int pass = 0; pass < passes; pass++) for (int k = 0; k < width; k++) *(int*)(start + i * 64 + k) += 0x01010101 * (pass + k); });
            }
            return bytes;
        }

        public static object AFieldRestartsAtEachComma(Loop loop)
        {
            string[] lines = Fill(70, i => string.Join(",", Noise((uint)i, bits => bits % 100000, i % 9)));
            var totals = new long[lines.Length];
            loop(0, lines.Length, i =>
            {
                int field = 0;
                foreach (char symbol in lines[i])
                {
                    totals[i] += symbol == ',' ? field : 0;
                    field = symbol != ',' ? field * 10 + (symbol - '0') : 0;
                }
            });
            return totals;
        }
    }
}
