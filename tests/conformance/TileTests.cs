// Loops whose data a GPU moves through shared memory give the host's bits, at every edge of a tile and a strip.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class TileTests
    {
        const int Rows = 70, Width = 83, Count = Rows * Width;

        struct Pixel
        {
            public byte R, G, B;
        }

        struct Reading
        {
            public short Sensor;
            public double Value;
            public float Weight;
            public sbyte Quality;
        }

        static Gpu Gpu => Device.Gpu;

        static void Expect<T>(bool isTiled, T[] start, Func<T[], Action<int>> makeBody, int from = 0, int to = Rows, [CallerLineNumber] int line = 0)
        {
            T[] expected = start.ToArray(), actual = start.ToArray();
            Oracle.For(from, to, makeBody(expected));
            Gpu.For(from, to, makeBody(actual));
            Check.About($"line {line}, from {from} to {to}", () =>
            {
                new Snapshot(expected).MustMatch(actual);
                Check.Equal(isTiled && Gpu.IsGpu, Gpu.LastRun.Tiled);
            });
        }

        public static void SumsAlongRowsKeepTheirOrder()
        {
            foreach (int w in new[] { 0, 15, 16, 32, 33, Width })
                foreach (int rows in new[] { 16, 64, 65 })
                {
                    float[] x = Floats(1, (rows + 3) * w);
                    Expect(w >= 16, Floats(2, Rows), sums => y =>
                    {
                        float sum = sums[y];
                        for (int k = 0; k < w; k++) sum += x[y * w + k];
                        sums[y] = sum;
                    }, 3, rows + 3);
                }
        }

        public static void RowsMayBeReadInAnyForm()
        {
            int w = Width;
            int[] x = Ints(1, Count), order = Fill(Rows, y => y * 3 % Rows);
            double[][] jagged = Fill(Rows, y => Doubles((uint)y, Width));
            Pixel[] pixels = Noise(2, bits => new Pixel { R = (byte)bits, G = (byte)(bits >> 8), B = (byte)(bits >> 16) }, Count);
            Expect(true, new int[Rows], a => y => { int hash = 0; for (int k = w - 1; k >= 0; k--) hash = hash * 31 + x[y * w + k]; a[y] = hash; });
            Expect(true, new int[Rows], a => y => { int hash = 0; for (int k = 1; k < w; k++) hash = hash * x[order[y] * w + k - 1] + x[order[y] * w + k]; a[y] = hash; });
            Expect(true, new int[Rows], a => y => { int hash = 0, at = (y + 9) * w; for (int k = 0; k < w; k++) hash = hash * 31 + x[at++]; a[y + 9] = hash; }, -9, Rows - 9);
            Expect(true, new double[Rows], a => y => { double sum = 0; foreach (double value in jagged[y]) sum += value; a[y] = sum; });
            Expect(true, new int[Rows], a => y =>
            {
                int hash = 0;
                for (int k = 0; k < w; k++) hash = hash * pixels[y * w + k].B + pixels[y * w + k].R - pixels[y * w + k].G;
                if (hash > 0) a[y] = hash;
            });
        }

        public static void RecordsMayHaveFieldsOfMixedSizes()
        {
            int w = Width;
            Reading[] x = Noise(1, bits => new Reading { Sensor = (short)bits, Value = (int)bits / 7.0, Weight = (short)(bits >> 8) / 3f, Quality = (sbyte)(bits >> 16) }, Count);
            Expect(true, new double[Rows], a => y =>
            {
                double sum = 0;
                for (int k = y * w; k < y * w + w; k++) sum += x[k].Value * x[k].Weight + x[k].Quality - x[k].Sensor / 3;
                a[y] = sum;
            });
            Expect(true, new double[Rows], a => y =>
            {
                double sum = 0;
                for (int k = w - 1; k >= 0; k--) sum = 0.5 * sum + x[y * w + k].Weight - x[y * w + k].Value;
                a[y] = sum;
            });
        }

        public static void BoundsMayMoveWithTheRowUnlessTheyWrap()
        {
            int w = Width;
            int[] x = Ints(1, Count);
            Expect(true, new int[Rows], a => y => { int hash = 0; for (int k = y * w; k < (y + 1) * w; k++) hash = hash * 31 + x[k]; a[y] = hash; });
            Expect(true, new int[Rows], a => y => { int hash = 0; for (int k = y * w + w - 1; k >= y * w; k--) hash = hash * 31 + x[k]; a[y] = hash; });

            // In the last rows the limit wraps, and the second loop does not run.
            foreach (int start in new[] { 5, int.MaxValue - Rows - 20 })
                Expect(start == 5, new int[Rows], a => y =>
                {
                    int hash = 0;
                    for (int k = 0; k < w; k++) hash = hash * 31 + x[y * w + k];
                    for (int k = start + y; k < start + y + 30; k++) hash = hash * 31 + k;
                    a[y] = hash;
                });
        }

        public static void RowsMayBeWrittenAndReadAgain()
        {
            int w = Width;
            float[] x = Floats(1, Count);
            Expect(true, Floats(2, Count), a => y => { float sum = 0; for (int k = 0; k < w; k++) a[y * w + k] = sum += a[y * w + k]; }, 1, Rows - 1);
            Expect(true, Floats(2, Count), a => y =>
            {
                float state = 0, total = 0;
                for (int k = 0; k < w; k++) a[y * w + k] = state = 0.5f * state + x[y * w + k];
                a[y * w + 40] = 7;
                for (int k = 0; k < w; k++) total += a[y * w + k];
                for (int k = 0; k < w; k++) a[y * w + k] /= total;
                a[y * w] += a[y * w + w - 1];
            });
        }

        public static void LoopsThatCannotGainStayAsTheyAre()
        {
            int w = Width;
            int[] x = Ints(1, Count);
            Expect(false, Ints(2, Count), a => y => { for (int k = 1; k < w; k++) a[y * w + k] += a[y * w + k - 1]; });
            Expect(false, new int[Rows], a => y => { int hash = 0; for (int k = 0; k < y; k++) hash = hash * 31 + x[y * w + k]; a[y] = hash; });
            Expect(false, new int[Rows], a => y => { int hash = 0; for (int k = 0; k < w; k++) hash = hash * 31 + x[y + k]; a[y] = hash; });
            Expect(false, new int[Rows], a => y => { int k = 0; while (k < w && x[y * w + k] < 900) k++; a[y] = k; });
            Expect(false, Fill(Rows, y => y), a => y =>
            {
                int sum = 0;
                for (int k = 0; k < w; k++) sum += x[y * w + k];
                while (a[y] > 0) a[y] -= (sum & 7) + 1;
            });
        }

        // The larger sizes give each thread a square of 2, 4 and 8 on a device with few multiprocessors.
        public static void ProductsGiveTheSameBitsInTilesOfEverySize()
        {
            foreach (int n in new[] { 17, 61, 125, 250 })
            {
                int m = n + 3, depth = n < 100 ? 37 : 17;
                float[] a = Floats(1, n * depth), b = Floats(2, depth * m);
                Expect(true, new float[n * m], c => i =>
                {
                    for (int j = 0; j < m; j++)
                    {
                        float sum = 0;
                        for (int k = 0; k < depth; k++) sum += a[i * depth + k] * b[k * m + j];
                        c[i * m + j] = sum;
                    }
                }, 1, n);
            }
        }

        public static void AnyLoopThatRowsAndColumnsShareIsTiled()
        {
            int w = Width, depth = 21;
            double[] a = Doubles(1, Rows * depth), b = Doubles(2, Width * depth);
            short[] near = Noise(3, bits => (short)bits, Width * depth);
            Expect(true, Doubles(4, Count), c => i =>
            {
                for (int k = 0; k < depth; k++)
                    for (int j = 0; j < w; j++) c[i * w + j] += a[i * depth + k] * b[k * w + j];
            });
            Expect(true, new int[Count], c => at =>
            {
                int least = int.MaxValue;
                for (int k = 0; k < depth; k++) least = Math.Min(least, near[at / w * depth + k] + near[at % w * depth + k]);
                c[at] = least;
            }, w, Count);
            Expect(true, new double[Count], c => at =>
            {
                double sum = 0;
                for (int k = 0; k < depth; k++) sum += Math.Abs(a[(at >> 5) + k * Rows] - b[(at & 31) * depth + k]);
                if (sum > 110) c[at] = sum;
            }, 0, 32 * 40);
        }

        public static void RandomShapesAndRanges()
        {
            for (int seed = 0; seed < 25; seed++)
            {
                int rows = 16 + (int)(Hash(seed, 1) % 60), w = 16 + (int)(Hash(seed, 2) % 40), depth = 16 + (int)(Hash(seed, 3) % 55), from = (int)(Hash(seed, 4) % 9);
                int end = from + rows;
                int[] a = Ints(5, end * depth), b = Ints(6, depth * w);
                Expect(true, Ints(7, (end + 1) * w), c => at =>
                {
                    int hash = c[at];
                    for (int k = 0; k < depth; k++) hash = hash * 31 + (a[at / w * depth + k] ^ b[k * w + at % w]);
                    c[at] = hash;
                }, from * w, end * w);
                Expect(true, Ints(8, 2 * (end + 1) * depth), c => y =>
                {
                    int hash = y;
                    for (int k = depth - 1; k >= 0; k--)
                    {
                        int at = 2 * (y * depth + k);
                        c[at + 1] = hash = hash * 31 + c[at] + a[y * depth + k];
                    }
                }, from, end);
            }
        }

        // A loop that can be cancelled runs in parts, which must end on whole rows.
        public static void ALoopInPartsGivesTheSame()
        {
            int w = 100, depth = 16, count = 900 * w;
            int[] a = Ints(1, count / w * depth), b = Ints(2, w * depth), expected = new int[count], actual = new int[count];
            Func<int[], Action<int>> makeBody = c => at =>
            {
                int sum = c[at];
                for (int k = 0; k < depth; k++) sum += a[at / w * depth + k] * b[k * w + at % w];
                c[at] = sum;
            };
            Oracle.For(0, count, makeBody(expected));
            using (var source = new CancellationTokenSource())
                Gpu.ForAsync(0, count, makeBody(actual), source.Token).Wait();
            Check.Equal(expected, actual);
        }

        public static void ARangeThatSplitsARowIsNotTiled()
        {
            int w = Width, depth = 21;
            int[] a = Ints(1, Rows * depth), b = Ints(2, Width * depth);
            foreach (int end in new[] { Count, Count - 1 })
                Expect(end == Count, new int[Count], c => at =>
                {
                    int sum = 0;
                    for (int k = 0; k < depth; k++) sum += a[at / w * depth + k] * b[k * w + at % w];
                    c[at] = sum;
                }, 0, end);
        }
    }
}
