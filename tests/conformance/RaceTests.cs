// Loops whose iterations meet give the result of a plain loop, and those that do not stay parallel.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using ParallelGpu;
using ParallelGpu.Kernels;
using static Conformance.Inputs;

namespace Conformance
{
    static class RaceTests
    {
        const int Count = 5003, Side = 48;

        static Gpu Gpu => Device.Gpu;

        static readonly int[] Digits = Noise(1, bits => (int)(bits % 10), Count), Shuffled = Fill(Count, i => i * 77 % Count);

        struct Totals
        {
            public long Sum;
            public uint Least, Bits;
        }

        static void Compare<T>(bool inOrder, T[] start, Func<T[], Action<int>> makeBody, int count)
        {
            T[] expected = start.ToArray(), actual = start.ToArray();
            Oracle.For(0, count, makeBody(expected));
            Gpu.For(0, count, makeBody(actual));
            new Snapshot(expected).MustMatch(actual);
            Check.True(Gpu.LastRun.RanInOrder == inOrder, inOrder ? "it ran in parallel" : Gpu.LastRun.OrderReason);
        }

        static void Parallel<T>(T[] start, Func<T[], Action<int>> makeBody, int count = Count, [CallerLineNumber] int line = 0) =>
            Check.About("line " + line, () => Compare(false, start, makeBody, count));

        static void InOrder<T>(T[] start, Func<T[], Action<int>> makeBody, int count = Count, [CallerLineNumber] int line = 0) =>
            Check.About("line " + line, () => Compare(true, start, makeBody, count));

        public static void TheIndexChoosesTheArray()
        {
            int half = Count / 2;
            var b = new int[Count];
            InOrder(Digits, a => i => { int[] t = i < half ? a : b; t[i + 1] = t[i] + 1; }, Count - 1);
            InOrder(Digits, a => i => (i < half ? a : b)[i + 1] = a[i], Count - 1);
            Parallel(Digits, a => i => (i < half ? a : b)[i < half ? i : i - half] = i);
            Parallel(Digits, a => i => (i % 2 == 0 ? a : b)[i / 2] = i);
        }

        static int[] Cells(int length = Count + 1) => Noise(2, bits => (int)(bits % 1000), length);

        static float[] Reals(int length = Count + 1) => Noise(3, bits => bits % 1000 / 7f, length);

        public static void IntegerUpdatesOfAFixedElementStayParallel()
        {
            int[] x = Digits;
            int place = 2;
            Parallel(Cells(1), sum => i => sum[0] += x[i]);
            Parallel(Cells(1), count => i => { if (x[i] == 1) count[0]++; });
            Parallel(Cells(4), c => i => { c[place] = c[place] - x[i] + i; c[0] ^= i * i; });
            Parallel(Cells(2), c => i => { if (x[i] > 4) c[0] |= 1 << i % 20; else c[1] &= ~(1 << i % 3); });
            Parallel(Cells(2), c => i => { c[0] = Math.Max(c[0], x[i] * i); c[1] = Math.Min(x[i] - i, c[1]); });
            Parallel(Cells(3), c => i => { for (int k = 0; k < x[i] % 3; k++) c[1] += k + i; });
            Parallel(new[] { new Totals { Least = uint.MaxValue } }, t => i =>
            {
                t[0].Sum += (long)x[i] << 33;
                t[0].Least = Math.Min(t[0].Least, Hash(i, 4));
                t[0].Bits |= 1u << x[i];
            });
        }

        public static void RunningExtremesStayParallel()
        {
            Parallel(Cells(1), max => i => { int v = (int)Hash(i, 5); if (v > max[0]) max[0] = v; });
            Parallel(new[] { uint.MaxValue, 0u }, c => i => { uint v = Hash(i, 6); if (v <= c[0]) c[0] = v; if (c[1] < v) c[1] = v; });
        }

        public static void UpdatesOfSharedElementsStayParallel()
        {
            int[] x = Digits;
            Parallel(Cells(Count / 32 + 1), bits => i => bits[i >> 5] |= (x[i] & 1) << i);
            Parallel(Cells(Count / 8 + 1), sums => i => sums[i / 8] += x[i]);
            Parallel(Cells(Side), columns => y => { for (int k = 0; k < Side; k++) columns[k] += x[y * Side + k]; }, Side);
            Parallel(Cells(10), counts => i => counts[x[i]]++);
            Parallel(Cells(10), counts => i => { if (x[Count - 1 - i] > 2) counts[x[i]] += i; });
        }

        public static void UpdatesThatDoNotCommuteRunInOrder()
        {
            int[] x = Digits;
            InOrder(Reals(1), sum => i => sum[0] += x[i] / 3f);
            InOrder(Reals(10), sums => i => sums[x[i]] += i / 3f);
            InOrder(Cells(1), hash => i => hash[0] = hash[0] * 31 + x[i]);
            InOrder(Cells(1), c => i => c[0] = x[i] - c[0]);
            InOrder(Cells(1), c => i => { if (x[i] > 4) c[0] += i; else c[0] ^= i; });
            InOrder(new byte[2], sum => i => sum[1] += (byte)x[i]);
            InOrder(new bool[1], any => i => any[0] |= x[i] * i == x[9] * 9);
            InOrder(Cells(1), sum => i => sum[0] = checked(sum[0] + x[i]));
            InOrder(Cells(10), last => i => last[x[i]] = i);
        }

        public static void WhatMayTouchACrowdedElementCounts()
        {
            int[] x = Digits, y = Digits.Reverse().ToArray();
            InOrder(Cells(10), c => i => { c[x[i]]++; c[y[i]] ^= i; });
            InOrder(Cells(10), c => i => { if (x[i] > 2) c[x[i]]++; if (y[i] > 2) c[y[i]] |= i; });
            InOrder(Cells(10), c => i => { if (x[i] == 2) c[y[i]] = 0; c[x[i]] += i; });
            InOrder(Cells(10), c => i => c[x[i]] += c[y[i]]);
            Parallel(Cells(10), c => i => { c[x[i]]++; c[y[i]] -= i; });
            Parallel(Cells(2000), c => i => { c[x[i]]++; if (i % 3 == 0) c[y[i]] -= i; });
            Parallel(Cells(20), c => i => { c[2 * x[i]]++; c[2 * y[i] + 1] ^= i; });
        }

        public static void ALoopThatReadsItsTotalRunsInOrder()
        {
            int[] x = Digits;
            InOrder(Cells(), c => i => c[i + 1] = c[0] += x[i]);
            InOrder(new int[Count + 1], list => i => { if (x[i] == 3) list[1 + list[0]++] = i; });
            InOrder(Cells(2), best => i => { int v = (int)Hash(i, 7); if (v > best[0]) { best[0] = v; best[1] = i; } });
        }

        public static void AnUpdateKeepsWhatItsOwnIterationDoes()
        {
            int[] x = Digits;
            InOrder(Cells(1), c => i => { int old = c[0]; if (x[i] > 4) c[0] += 5; c[0] = old + 1; });
            InOrder(Cells(1), c => i => { int old = c[0]; for (int k = 0; k < x[i]; k++) c[0] = old + k; });
        }

        public static void RecurrencesRunInOrder()
        {
            int[] x = Digits;
            int lag = 70;
            InOrder(Cells(), a => i => a[i + 1] = a[i] + 1);
            InOrder(Cells(), a => i => a[i] = a[i + 1]);
            InOrder(Cells(), a => i => { if (i >= lag) a[i] += a[i - lag]; });
            InOrder(Cells(), a => i => a[i] = a[Count - i] + 1);
            InOrder(Cells(), a => i => a[i] -= a[7]);
            InOrder(Cells(), a => i => a[i] = Math.Max(a[i], a[i / 2]));
            InOrder(Cells(), a => i => { if (x[i] > 2) a[i] -= a[i / 100 * 100 + lag]; }, 5000);
            InOrder(Cells(), a => i => { if (x[i] > 2) a[i + 1] = a[i] + 1; });
            InOrder(Cells(), a => i => { if (i * i % 5 != 2) a[i + 1] = a[i] + 1; });
            InOrder(Cells(), a => y => { for (int k = 0; k < Side; k++) a[(y + 1) * Side + k] += a[y * Side + k]; }, Side);
        }

        public static void RingsAndClampedIndicesRunInOrder()
        {
            int n = Count;
            InOrder(Cells(), a => i => a[(i + 1) % n] = a[i] + 1);
            InOrder(Cells(), a => i => a[i] = a[(i + n - 1) % n] + 1);
            InOrder(Cells(), a => i => a[(i + 1) & 4095] = a[i] + 1, 4096);
            InOrder(Cells(), a => i => a[i] = a[Math.Max(i - 1, 0)] + 1);
            InOrder(Cells(), a => i => a[Math.Min(i + 1, n)] = a[i] + 1);
            InOrder(Cells(), a => i => a[i] = a[i > 0 ? i - 1 : 0] + 1);
            InOrder(Cells(), a => i => a[i & ~1] = a[i & ~1] * 3 + i);
            int few = 8;
            InOrder(Cells(), a => i => { if (i < few) a[40 + (i & 24) + i] = -1; else a[100 + i] = a[i]; }, 60);
            Parallel(Cells(), a => i => a[(i + 7) % n] *= i);
            Parallel(Cells(), a => i => a[i < 2000 ? 2 * i : 2 * (i - 2000) + 1] *= i, 4000);
            Parallel(Cells(), a => i => a[i] += a[2500 + Math.Max(i - 1, 0)], 2500);
        }

        public static void ConditionsOnIndicesDecideWhetherNeighboursMeet()
        {
            int n = Side;
            InOrder(Cells(), a => i => { if ((i + 1) % 100 > 50) a[i + 1] = a[i] + 1; });
            InOrder(Cells(), a => i => { if (Math.Abs(i - 1000) < 30) a[i + 1] = a[i] + 1; });
            InOrder(Cells(), a => i => { if (i * i % 1000 > 500) a[i + 1] = a[i] + 1; });
            InOrder(Cells(), a => y => { for (int x = 0; x < n; x++) if ((x + y) % 3 != 0) a[(y + 1) * n + x] = a[y * n + x] + 1; }, n);
            Parallel(Cells(), a => i => { if (i * i % 4 == 1) a[i + 1] = a[i] + 1; });
            foreach (int step in new[] { 0, 1, 6 })
            {
                int half = 1 << step;
                Parallel(Cells(), a => i => { if ((i & half) == 0) { int t = a[i]; a[i] = a[i + half]; a[i + half] = t; } }, 4096);
                Check.True(Gpu.LastRun.Launches == 1, "a butterfly needed a first pass");
                Parallel(Reals(), a => y => { for (int x = 1 + (y + step) % 2; x < n - 1; x += 2) a[(y + 1) * n + x] = a[y * n + x] + a[(y + 1) * n + x - 1]; }, n);
            }
        }

        public static void AnIndexFromOneReadOnlyElementIsFixed()
        {
            int[] x = Digits, settings = { 3, 70 };
            Parallel(Cells(9), c => i => { if (x[i] == 1) c[settings[0]]++; });
            InOrder(Cells(), c => i => c[settings[1]] = c[settings[1]] * 3 + i);
            InOrder(Cells(), a => i => { int start = settings[1]; a[start + i + 1] = a[start + i] + 1; }, 4000);
            Parallel(Cells(), a => i => a[settings[1] + i] *= i, 4000);
            Parallel(Reals(1), c => i => { if (i == settings[1]) c[0] *= 3; });
        }

        public static object RowsAndGridsRunInOrder(Loop loop)
        {
            int[][] rows = Fill(Side, y => Cells(Side));
            var grid = new int[Side, Side];
            loop(1, Side, y => { for (int k = 0; k < Side; k++) rows[y][k] += rows[y - 1][k]; });
            loop(Side, Side * Side, i => grid[i / Side, i % Side] = grid[i / Side - 1, i % Side] + i);
            return new object[] { rows, grid };
        }

        static Action<int> Shift(int[] from, int[] to, int by) => i => to[i + by] = from[i] + 1;

        static Action<int> Copy(Memory<int> from, Memory<int> to) => i => { Span<int> target = to.Span; target[i] = from.Span[i] + 1; };

        public static void EachLaunchIsJudgedByItsOwnCaptures()
        {
            for (int repeat = 0; repeat < 2; repeat++)
            {
                Parallel(Cells(), a => Shift(Digits, a, 1));
                InOrder(Cells(), a => Shift(a, a, 1));
                Parallel(Cells(), a => Shift(a, a, 0));
                Parallel(Cells(), a => Shift(a, a, 2000), 2000);
                InOrder(Cells(), a => Shift(a, a, 2000), 2001);
                InOrder(Cells(), a => Copy(a.AsMemory(0, 3000), a.AsMemory(3, 3000)), 3000);
                Parallel(Cells(), a => Copy(a.AsMemory(3, 3000), a.AsMemory(3, 3000)), 3000);
            }
        }

        public static void DataDecidesWhetherAFixedElementIsShared()
        {
            foreach (int hits in new[] { 1, 0, 2, 1, 900 })
            {
                int[] x = Shuffled;
                Action<float[], Func<float[], Action<int>>> compare = (start, body) => Check.About(hits + " hits", () => Compare(hits > 1, start, body, Count));
                compare(Reals(1), found => i => { if (x[i] < hits) found[0] = found[0] / 2 + i; });
                compare(Reals(), c => i => { c[i + 1] *= 2; if (x[i] < hits) c[0] += i; });
                compare(Reals(4), row => i => { if (x[i] < hits) for (int k = 0; k < row.Length; k++) row[k] += i * k; });
            }
            int[] keys = Shuffled;
            Parallel(Reals(2), c => i => { if (keys[i] == 5) c[0] *= i; if (keys[i] == 6) c[1] *= i; });
            InOrder(Cells(1), c => i => { if (keys[i] == 5) c[0] = i; if (keys[i] == 6) c[0] = -i; });
        }

        public static void TheLastStoreToAFixedElementCounts()
        {
            int[] x = Shuffled;
            foreach (int hits in new[] { 0, 1, 900 })
            {
                int place = hits % 3;
                Parallel(Cells(3), found => i => { if (x[i] < hits) found[place] = -i; });
                Parallel(new double[] { 1, 2 }, found => i => { if (x[i] < hits) { found[0] = i / 7.0; found[1] = -x[i]; } });
                Parallel(new short[] { 1, 2, 3 }, found => i => { if (x[i] < hits) found[1] = (short)-x[i]; });
            }
            Parallel(Reals(), c => i => { c[i + 1] = i; c[0] = x[i]; });

            var last = new int[1];
            Gpu.For(int.MinValue, int.MinValue + 1000, i => { if (i == int.MinValue + x[0]) last[0] = i; });
            Check.Equal(int.MinValue, last[0]);
            Gpu.For(-500, 500, i => last[0] = i);
            Check.Equal(499, last[0]);
        }

        public static void DataDecidesWhetherNeighboursMeet()
        {
            foreach (int extra in new[] { 0, 1, 2001, Count - 2, 2000 })
            {
                bool[] isRed = Fill(Count, i => i % 2 == 0 || i == extra);
                Compare(extra % 2 == 1, Reals(Count + 2), a => i => { if (isRed[i]) a[i + 1] = a[i] + a[i + 2]; }, Count);
            }
            InOrder(Cells(), a => i => { if (a[i] > a[i + 1]) a[i + 1] = a[i]; });
            InOrder(new int[Count + 1], a => i => { a[i] += i % 2; if (a[i] > 0) a[i + 1] = 5; });
        }

        public static void AFlagThatStopsLaterIterationsIsObeyed()
        {
            foreach (int key in new[] { -1, 4000 })
            {
                int[] x = Shuffled;
                Compare(key > 0, new int[Count + 1], c => i =>
                {
                    if (c[0] != 0) return;
                    c[i + 1] += i;
                    if (x[i] == key) c[0] = 1;
                }, Count);
            }
        }

        public static void AFlagSparesLaterIterationsTheirFault()
        {
            int[] x = Digits;
            InOrder(new int[1], stop => i =>
            {
                if (stop[0] != 0) return;
                if (x[i < 3 ? i : -1] < 10 && i >= 2) stop[0] = 1;
            });
        }

        public static void FlagsStayParallel()
        {
            int[] x = Digits;
            int mark = 7;
            Parallel(new bool[1], flag => i => { if (x[i] == 3) flag[0] = true; });
            Parallel(new bool[1], flag => i => { if (x[i] == 3 && !flag[0]) flag[0] = true; });
            Parallel(Cells(11), seen => i => seen[x[i]] = mark);
            Parallel(Cells(), c => i => { if (x[i] == 3) c[i / 8] = 1; else if (i % 7 == 0) c[i / 8] = 1; });
        }

        public static void IterationsThatNeverMeetStayParallel()
        {
            int[] x = Digits, order = Shuffled;
            int half = Count / 2, stride = 64;
            Parallel(Reals(), a => i => a[i] = a[i] * 2 + 1);
            Parallel(Reals(), a => i => a[order[i]] += i);
            Parallel(Reals(), a => i => a[i] += a[i + half], half);
            Parallel(Reals(), a => i => { float first = a[i]; a[i] = a[Count - 1 - i]; a[Count - 1 - i] = first; }, half);
            Parallel(Reals(1), c => i => { if (i == half) c[0] += x[i] + 1; });
            Parallel(Reals(), a => i => { if (i % (2 * stride) == 0) a[i] += a[i + stride]; }, 4096);
            Parallel(Reals(), a => i => { if ((i & stride) == 0) { a[i] += a[i + stride]; a[i + stride] -= a[i]; } }, 4096);
            Parallel(Reals(), a => y => { for (int k = 0; k < y; k++) a[y * Side + k] = a[k * Side + y]; }, Side);
        }

        public static void RedBlackSweepsStayParallel()
        {
            int n = Side;
            for (int sweep = 0; sweep < 3; sweep++)
            {
                int colour = sweep % 2;
                Parallel(Reals(), a => i => { if (i % 2 == colour && i > 0) a[i] = a[i - 1] + a[i + 1]; });
                Parallel(Reals(), a => i =>
                {
                    int y = i / n, x = i % n;
                    if (y > 0 && x > 0 && y < n - 1 && x < n - 1 && (x + y) % 2 == colour) a[i] = a[i - 1] + a[i + 1] + a[i - n] + a[i + n];
                }, n * n);
                Parallel(Reals(), a => y =>
                {
                    for (int x = 1; x < n - 1; x++)
                        if (((x ^ y) & 1) == colour) a[(y + 1) * n + x] = a[y * n + x] + a[(y + 2) * n + x];
                }, n);
            }
        }

        public static void FloydWarshallStaysParallel()
        {
            int n = Side, k = 5;
            Parallel(Cells(), d => i =>
            {
                for (int j = 0; j < n; j++)
                    if (d[i * n + k] + d[k * n + j] < d[i * n + j]) d[i * n + j] = d[i * n + k] + d[k * n + j];
            }, n);
            Parallel(Cells(), d => i => d[i] = Math.Min(d[i], d[i / n * n + k] + d[k * n + i % n]), n * n);
            Parallel(Reals(), d => i => d[i] = Math.Min(d[i], d[i / n * n + k] + d[k * n + i % n]), n * n);
            Parallel(Noise(8, bits => bits % 4 == 0), r => i => { if (r[i / 19 * 19 + k] && r[k * 19 + i % 19]) r[i] = true; }, 19 * 19);

            int[][] rows = Fill(n, y => Cells(n));
            var next = new int[n, n];
            Gpu.For(0, n, i =>
            {
                for (int j = 0; j < n; j++)
                    if (rows[i][j] < 0 || rows[i][k] + rows[k][j] < rows[i][j])
                    {
                        rows[i][j] = rows[i][k] + rows[k][j];
                        next[i, j] = next[k, j];
                    }
            });
            Check.Equal("", Gpu.LastRun.OrderReason);

            var grid = new int[n, n];
            Gpu.For(0, n, i => { for (int j = 0; j < n; j++) if (grid[i, k] + grid[k, j] < grid[i, j]) grid[i, j] = grid[i, k] + grid[k, j]; });
            Check.Equal("", Gpu.LastRun.OrderReason);
        }

        public static void APivotThatChangesRunsInOrder()
        {
            int n = Side, k = 5;
            int[] cycle = Cells();
            cycle[k * n + k] = -700;
            InOrder(cycle, d => i =>
            {
                for (int j = 0; j < n; j++)
                    if (d[i * n + k] + d[k * n + j] < d[i * n + j]) d[i * n + j] = d[i * n + k] + d[k * n + j];
            }, n);
            InOrder(cycle, d => i => d[i] = Math.Min(d[i], d[i / n * n + k] + d[k * n + i % n]), n * n);
            InOrder(cycle, d => i => d[i] = Math.Min(d[i], d[i / n * n + k] - 1), n * n);
            InOrder(Reals(), d => i => { for (int j = 0; j < n; j++) d[i * n + j] = Math.Max(d[i * n + j], d[k * n + j] * 2); }, n);
        }

        public static void EachLaunchInspectsItsPivotAgain()
        {
            int[] weights = Cells();
            int k = 77;
            Func<int[], Action<int>> relax = d => i => d[i] = Math.Min(d[i], d[k] + weights[i]);
            Parallel(Cells(), relax);
            weights[k] = -300;
            InOrder(Cells(), relax);
            k++;
            Parallel(Cells(), relax);
        }

        public static void WhatInterlockedOrdersStaysParallel()
        {
            Parallel(new int[2], c => i => { if (Interlocked.Increment(ref c[0]) == Count) c[1] += c[0]; });
            Parallel(new int[2], c => i => { if (Interlocked.Increment(ref c[0]) % 3 == 0) c[1]++; });
            Parallel(new int[2], c => i => { if (i > c[0]) GpuAtomic.Max(ref c[0], i); });
            Parallel(new int[2], c => i =>
            {
                while (Interlocked.CompareExchange(ref c[0], 1, 0) != 0) { }
                c[1] = c[1] * 3 + 1;
                Interlocked.Exchange(ref c[0], 0);
            }, 300);
        }

        public static void AFaultInOrderChangesNothing()
        {
            int[] a = Cells(Count), sum = { int.MaxValue - Count };
            Check.Mentions(Check.Throws<IndexOutOfRangeException>(() => Gpu.For(0, Count, i => a[i + 1] = a[i] + 1)), Count - 1);
            Check.Equal(Cells(Count), a);
            Check.Throws<OverflowException>(() => Gpu.For(0, Count, i => sum[0] = checked(sum[0] + 2)));
            Check.Equal(int.MaxValue - Count, sum[0]);
        }

        public static void AFaultInOrderKeepsPrintsAndWhatBuffersGot()
        {
            using (GpuBuffer<int> buffer = Gpu.Upload(new int[6]))
            {
                GpuView<int> a = buffer.View;
                Action<int> body = i => { Kernel.Print("at {0}", i); a[i + 1] = a[i] + 6 / (2 - i); };
                Check.Equal(new[] { "at 0", "at 1", "at 2" }, PrintTests.Printed(() => Check.Throws<DivideByZeroException>(() => Gpu.For(0, 3, body))));
                Check.Equal(new[] { 0, 3, 9, 0, 0, 0 }, buffer.ToArray());
            }
        }

        public static void BuffersGetTheSameResults()
        {
            int[] expected = Cells(), x = Digits;
            using (GpuBuffer<int> buffer = Gpu.Upload(expected))
            {
                GpuView<int> a = buffer.View, same = buffer.View;
                Oracle.For(100, 4000, i => expected[i + 1] = expected[i] + x[i]);
                Gpu.For(100, 4000, i => same[i + 1] = a[i] + x[i]);
                Oracle.For(1, Count, i => { expected[i] += 3; if (x[i] == 2) expected[0] = i; });
                Gpu.For(1, Count, i => { a[i] += 3; if (x[i] == 2) a[0] = i; });
                Oracle.For(2, Count, i => { expected[i] += 3; if (x[i] == 2) expected[1] = expected[1] / 2 + i; });
                Gpu.For(2, Count, i => { a[i] += 3; if (x[i] == 2) a[1] = a[1] / 2 + i; });
                Check.Equal(expected, buffer.ToArray());
            }
        }

        public static void ALongAsynchronousLoopRunsInOrder()
        {
            const long First = 1L << 40;
            var a = new long[100001];
            Gpu.ForAsync(First, First + a.Length - 1, i => a[i - First + 1] = a[i - First] + 1).Wait();
            Check.Equal(a.Length - 1, a.Last());
        }

        public static void AGroupDoesNotSplitARace()
        {
            using (var cpu = new Gpu(new GpuOptions { Backend = GpuBackend.Cpu }))
            {
                var group = new GpuGroup(cpu, Gpu);
                var a = new int[100001];
                group.For(0, a.Length - 1, i => a[i + 1] = a[i] + 1);
                Check.Equal(a.Length - 1, a.Last());
                Check.Equal(1, group.LastShares.Count(share => share > 0));
            }
        }

        static int Line([CallerLineNumber] int line = 0) => line;

        public static void TheReasonNamesBothAccesses()
        {
            var levels = new int[10];
            Gpu.For(0, 9, i => levels[i + 1] = levels[i] + 1);
            string place = "RaceTests.cs:" + (Line() - 1);
            Check.Mentions(new Exception(Gpu.LastRun.ToString()), "in order", "writes levels at " + place, "reads the same element of levels at " + place, "separate array");
            Gpu.For(0, 9, i => levels[i] = i);
            Check.Equal("", Gpu.LastRun.OrderReason);
        }

        // Few kernels, each launched with many random strides, offsets and ranges.
        public static void RandomAffineLoopsGiveThePlainResult()
        {
            const int Middle = 1500;
            var random = new Random(14);
            int inOrder = 0, launches = 0;
            for (int trial = 0; trial < 60; trial++)
            {
                int p = random.Next(-3, 4), q = random.Next(-3, 4), by = random.Next(1, 9), width = random.Next(1, 5), step = random.Next(1, 4);
                int b = Middle + random.Next(-9, 9), c = Middle + random.Next(-300, 300), first = random.Next(100), end = first + random.Next(1, 200), rare = random.Next(60);
                int[] x = Shuffled;
                var bodies = new Func<int[], Action<int>>[]
                {
                    a => i => a[p * i + b] = a[q * i + c] * 3 + i,
                    a => i => a[p * (i / by) + b] += x[i],
                    a => i => { a[p * i + b] += i; a[q * i + c] ^= x[i]; },
                    a => i => { if (i % by == 0) a[i + b] = a[i + b + q] + 1; },
                    a => i => { for (int k = 0; k < width; k++) a[p * i + step * k + b] = a[q * i + k + c] - k; },
                    a => i => { if (x[i] < rare) a[b] = a[q * i + c] + i; },
                    a => i => { if (x[i] % 2 == 0) a[p * i + b] = a[p * i + c] + 1; },
                    a => i => { if (x[i] < 40 * rare) a[i + b] = a[i + b + q] + 1; },
                    a => i => { a[p * i + c] += 1; if (x[i] < 40 * rare) a[b] = i; },
                };
                for (int shape = 0; shape < bodies.Length; shape++, launches++)
                {
                    int[] expected = Cells(2 * Middle), actual = expected.ToArray();
                    Oracle.For(first, end, bodies[shape](expected));
                    Gpu.For(first, end, bodies[shape](actual));
                    Check.About($"trial {trial}, shape {shape}", () => Check.Equal(expected, actual));
                    inOrder += Gpu.LastRun.RanInOrder ? 1 : 0;
                }
            }
            Check.True(inOrder > launches / 10 && inOrder < launches * 2 / 3, $"{inOrder} of {launches} ran in order");
        }
    }
}
