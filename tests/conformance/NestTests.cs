// Nests whose inner loops run in parallel too give the host's result, and those that must not stay whole.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class NestTests
    {
        const int Height = 67, Width = 83, Count = Height * Width;

        static Gpu Gpu => Device.Gpu;

        // Elsewhere the CPU collapses only what it estimates to be faster.
        static bool CollapsesAllItCan => Environment.GetEnvironmentVariable("CILGPU_COLLAPSE") == "1" || (Gpu.IsGpu && Environment.GetEnvironmentVariable("CILGPU_COLLAPSE") == null);

        static float[] Reals(uint seed, int length = Count) => Noise(seed, bits => bits % 1000 / 7f, length);

        static int[] Cells(int length = Count + Width) => Noise(9, bits => (int)(bits % 1000), length);

        static void Expect<T>(long columns, T[] start, Func<T[], Action<int>> makeBody, int from = 0, int to = Height, [CallerLineNumber] int line = 0)
        {
            T[] expected = start.ToArray(), actual = start.ToArray();
            Oracle.For(from, to, makeBody(expected));
            Gpu.For(from, to, makeBody(actual));
            Check.About("line " + line, () =>
            {
                new Snapshot(expected).MustMatch(actual);
                if (columns == 0 || CollapsesAllItCan) Check.Equal(columns, Gpu.LastRun.Columns);
            });
        }

        public static void RowsOfIndependentElementsAreCollapsed()
        {
            int w = Width, step = 3;
            float[] x = Reals(1);
            Expect(w, Reals(2), a => y => { for (int k = 0; k < w; k++) a[y * w + k] += x[y * w + k] * y; });
            Expect(w - 2, Reals(2), a => y => { for (int k = 1; k < w - 1; k++) a[y * w + k] = x[(y - 1) * w + k - 1] - x[y * w + k + 1]; }, 5);
            Expect(w, Reals(2), a => y => { for (int k = w - 1; k >= 0; k--) a[y * w + k] *= k; });
            Expect(28, Reals(2), a => y => { for (int k = 0; k < w; k += step) a[y * w + k] -= k; });
            Expect(w, Reals(2), a => y => { int at = y * w; for (int k = 0; k < w; k++) a[at++] = x[k]; });
            Expect(w, Reals(2), a => y => { for (int k = 0; k < w; k++) a[k * Height + y] = x[y * w + k]; });
            Expect(w, Reals(2), a => y => { if (y % 3 == 0) return; for (int k = 0; k < w; k++) if (x[k] > 50) a[y * w + k] = 0; });
            Expect(20 * 4, Reals(2), a => y => { for (int j = 0; j < w / 4; j++) for (int k = 0; k <= step; k++) a[y * w + j * 4 + k] *= j - k; });
        }

        public static void RowsOfDifferentLengthsAreCollapsedUnlessMostWouldIdle()
        {
            int w = Width, n = Count - 30, size = 1500;
            int[] lengths = Fill(Height, y => y == 9 ? Width : y % 2);
            Expect(Height, Cells(), a => y => { for (int k = 0; k <= y; k++) a[y * w + k] ^= k; });
            Expect(w, Cells(), a => y => { for (int k = y; k < w; k++) a[y * w + k] ^= k; });
            Expect(size, Cells(), a => chunk => { for (int k = chunk * size; k < Math.Min(n, (chunk + 1) * size); k++) a[k] *= k; }, 0, 4);
            Expect(0, Cells(), a => y => { for (int k = 0; k < lengths[y]; k++) a[y * w + k] ^= k; });
        }

        public static void ProductsKeepTheirOrderInAnyLoopOrder()
        {
            int w = Width;
            float[] x = Reals(1, Width * Width), z = Reals(3, Width * Width);
            foreach (int rows in new[] { 1, 7, 8, 9, 10, Height })
                foreach (int depth in new[] { 0, 1, 31 })
                {
                    Expect(w, Reals(2), c => i =>
                    {
                        for (int j = 0; j < w; j++)
                        {
                            float sum = 0;
                            for (int k = 0; k < depth; k++) sum += x[i * depth + k] * z[k * w + j];
                            c[i * w + j] += sum;
                        }
                    }, Height - rows);
                    Expect(w, Reals(2), c => i => { for (int j = 0; j < w; j++) for (int k = 0; k <= depth; k++) c[i * w + j] += x[i * w + k] * z[k * w + j]; }, 0, rows);
                    Expect(w, Reals(2), c => i =>
                    {
                        for (int j = 0; j < w; j++) c[i * w + j] /= 3;
                        for (int k = 0; k <= depth; k++)
                            for (int j = 0; j < w; j++) c[i * w + j] += x[i * w + k] * z[k * w + j];
                    }, 0, rows);
                }
        }

        // The element is outside its array, but the loop that would update it never runs.
        public static void AnAccumulatorIsTouchedOnlyIfItsLoopRuns()
        {
            int w = Width;
            int[] depths = Fill(Width, j => j < 40 ? j % 3 : 0);
            Expect(w, Cells((Height - 1) * Width + 40), c => i => { for (int j = 0; j < w; j++) for (int k = 0; k < depths[j]; k++) c[i * w + j] += k + i; });
        }

        public static object JaggedRowsMayBeRegularOrNot(Loop loop)
        {
            var results = new float[3][][];
            for (int round = 0; round < results.Length; round++)
            {
                bool isRegular = round != 1;
                float[][] a = Fill(Height, y => Reals((uint)y, isRegular ? 20 + round : 10 + y % 7)), b = Fill(Width, y => Reals((uint)y + 99, 30));
                float[][] c = results[round] = Fill(Height, y => new float[isRegular ? Width : Width - y % 5]);
                loop(0, Height, i =>
                {
                    for (int j = 0; j < c[i].Length; j++)
                        for (int k = 0; k < a[i].Length; k++) c[i][j] += a[i][k] * b[j][k];
                });
            }
            return results;
        }

        public static object TwoRowsMayBeOneArray(Loop loop)
        {
            int[][] rows = Fill(2 * Height, y => Cells(Width));
            for (int y = 0; y < Height; y++) rows[2 * y + 1] = rows[2 * y];
            int w = Width;
            loop(0, Height, y => { for (int k = 1; k < w; k++) rows[2 * y][k] += rows[2 * y + 1][k - 1]; });
            return rows;
        }

        public static void ColumnsThatDependOnEachOtherStayWhole()
        {
            int w = Width;
            int[] x = Cells();
            Expect(0, Cells(), a => y => { for (int k = 1; k < w; k++) a[y * w + k] += a[y * w + k - 1]; });
            Expect(0, Cells(), a => y => { for (int k = 0; k < w - 1; k++) a[y * w + k] += a[y * w + k + 1]; });
            Expect(0, Cells(), a => y => { int first = a[y * w + 5]; for (int k = 0; k < w; k++) a[y * w + k] -= first; });
            Expect(0, Cells(), a => y => { int sum = 0; for (int k = 0; k < w; k++) a[y * w + k] = sum += x[k]; });
            Expect(0, Cells(), a => y => { for (int k = 0; k < w; k++) a[y * w + k / 2] = k; });
            Expect(0, Cells(), a => y => { for (int k = 0; k < w; k++) a[y * w + x[k] % w] = k; });
            Expect(0, Cells(), a => y => { for (int k = 0; k < w; k++) { if (x[k] < 30) break; a[y * w + k] = k; } });
            Expect(0, Cells(), a => y => { for (int k = 0; k < w; k++) a[y * w + k] = k; a[y * w + 3]++; });
            Expect(0, Cells(), a => y => { for (int k = 0; k < w; k++) a[y * w + k] = k + y; for (int k = 0; k < w / 2; k++) a[y * w + k] *= a[y * w + w - 1 - k]; });
            Expect(0, Cells(), a => y => { for (int k = 0; k < w; k++) a[y * w + k] = Interlocked.Increment(ref a[Count + y]); });
            Expect(0, Cells(), a => y =>
            {
                var seen = new int[4];
                for (int k = 0; k < w; k++) a[y * w + k] = seen[x[k] & 3]++;
            });
        }

        static Action<int> Shift(int[] from, int[] to, int by, int w) => y => { for (int k = 0; k < w / 2; k++) to[y * w + k + by] = from[y * w + k] + 1; };

        public static void EachLaunchIsJudgedByItsOwnCaptures()
        {
            for (int repeat = 0; repeat < 2; repeat++)
            {
                Expect(Width / 2, Cells(), a => Shift(Cells(), a, 1, Width));
                Expect(0, Cells(), a => Shift(a, a, 1, Width));
                foreach (int by in new[] { 41, 40, 0 })
                {
                    int w = Width;
                    Expect(by == 40 ? 0 : 41, Cells(), a => y => { for (int k = 0; k < w / 2; k++) a[y * w + k + by] = a[y * w + k] + 1; });
                }
            }
        }

        public static void CountersFlagsAndScratchArraysAreCollapsed()
        {
            int w = Width;
            int[] x = Cells();
            Expect(w, Cells(16), bins => y => { for (int k = 0; k < w; k++) Interlocked.Increment(ref bins[x[y * w + k] & 15]); });
            Expect(w, Cells(), a => y => { for (int k = 0; k < w; k++) { a[y * w + k] = k; if (x[y * w + k] == 7) a[Count] = -1; } });
            Expect(w, Cells(), a => y =>
            {
                for (int k = 0; k < w; k++)
                {
                    var counts = new int[4];
                    for (int j = 0; j < x[k] % 9; j++) counts[x[y + j] & 3]++;
                    a[y * w + k] = counts[k & 3];
                }
            });
        }

        public static void ConditionsAndCountsOfOneLoopSayNothingOfAnother()
        {
            int w = Width, few = 8, n = 64;
            long negative = 5 - (1L << 32);
            Expect(0, Cells(2 * Count), a => y => { for (int k = 0; k < n; k++) { a[y * w + k % n] = -k; if (k < few) a[Count + y * w + k] = a[y * w + 40 + (k & 24)]; } });
            Expect(0, Cells(2 * Count), a => y => { for (int k = 0; k < (int)negative; k++) a[y * w + k] = 1; for (long k = 0; k < negative; k++) a[Count + y * w + k] = 2; });
        }

        public static void RowsThatDoNotFitTheDeviceAreStreamed()
        {
            int h = 301, w = 333;
            int[] x = Cells(h * w);
            Func<int[], Action<int>>[] bodies =
            {
                a => y => { for (int k = 1; k < w - 1; k++) a[y * w + k] = x[y * w + k + 1]; },
                a => y => { for (int k = y & 1; k < w; k += 2) a[y * w + k] = x[y * w + k]; },
                a => y => { for (int k = y / 3; k < w; k++) a[y * w + k] = x[y * w + k]; },
                a => y => { for (int k = 0; k < w / 3; k++) for (int j = 0; j < w % 4 + 1; j++) a[y * w + 3 * k + j] = x[y * w + k]; },
                a => y => { for (int k = y * w; k < Math.Min(h * w - 5, y * w + w); k++) a[k] = x[k]; },
            };
            using (Gpu small = Device.WithMemory(200000))
                foreach (Func<int[], Action<int>> body in bodies)
                {
                    int[] expected = new int[h * w], actual = new int[h * w];
                    Oracle.For(0, h, body(expected));
                    small.For(0, h, body(actual));
                    Check.Equal(expected, actual);
                    Check.True(!CollapsesAllItCan || small.LastRun.Columns > 0, "the rows were collapsed");
                }
        }

        public static void TheFirstFaultOfARowIsTheOneThrown()
        {
            int w = Width;
            int[] a = Cells(), before = a.ToArray(), divisors = Fill(Count, i => i == 40 * Width + 2 ? 0 : 1), places = Fill(Count, i => i / Width == 40 && i % Width > 2 ? -1 : 0);
            string message = Check.Throws<DivideByZeroException>(() => Gpu.For(0, Height, y =>
            {
                for (int k = 0; k < w; k++) a[y * w + k] = before[places[y * w + k]] / divisors[y * w + k];
            })).Message;
            Check.True(message.Contains("iteration 40"), message);
            Check.Equal(before, a);
        }

        public static void RandomNestsMatchTheHost()
        {
            var random = new Random(16);
            int collapsed = 0, launches = 0;
            for (int trial = 0; trial < 150; trial++)
            {
                int first = random.Next(-1, 4), end = first + random.Next(1, 12), low = random.Next(-3, 4), high = random.Next(-2, 40);
                int step = random.Next(1, 4), p = random.Next(-2, 3), q = random.Next(2) == 0 ? p : random.Next(-2, 3), b = random.Next(3) == 0 ? 0 : random.Next(-45, 45);
                Func<int, int> row = y => (y + 2) * 300;
                Func<int[], Action<int>>[] bodies =
                {
                    a => y => { for (int k = low; k < high; k += step) a[row(y) + p * k] += a[row(y) + q * k + b] ^ k; },
                    a => y => { for (int k = high; k >= low + y; k--) a[row(y) + p * k + b] = a[row(y) + q * k] + y; },
                    a => y => { int own = a[row(y) + b]; for (int k = low; k <= Math.Min(high, 3 * y + 9); k++) a[row(y) + p * k] -= own; },
                    a => y =>
                    {
                        for (int j = 0; j < step; j++)
                        {
                            for (int k = low; k < high; k++) a[row(y) + k] = a[row(y) + k] * 3 + j;
                            for (int k = 0; k < high + p; k++) a[row(y) + 50 + k] ^= a[row(y) + q * k + b];
                        }
                    },
                    a => y => { for (int j = low; j < high; j++) for (int k = 0; k < step; k++) a[row(y) + p * j + q * k] += j + k; },
                };
                for (int shape = 0; shape < bodies.Length; shape++, launches++)
                {
                    int[] expected = Cells(18 * 300), actual = expected.ToArray();
                    Oracle.For(first, end, bodies[shape](expected));
                    Gpu.For(first, end, bodies[shape](actual));
                    Check.About($"trial {trial}, shape {shape}", () => Check.Equal(expected, actual));
                    collapsed += Gpu.LastRun.Columns > 0 ? 1 : 0;
                }
            }
            Check.True(!CollapsesAllItCan || (collapsed > launches / 5 && collapsed < launches * 4 / 5), $"{collapsed} of {launches} were collapsed");
        }
    }
}
