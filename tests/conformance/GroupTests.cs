// Indices, barriers and shared memory.
using System;
using System.Linq;
using System.Threading;
using ParallelGpu;
using ParallelGpu.Kernels;
using static Conformance.Inputs;
using static Conformance.Launcher;

namespace Conformance
{
    static class GroupTests
    {
        static int[] Numbers(int count) => Noise(1, bits => (int)(bits % 1000), count);

        static int[] Places(Launcher launcher, (int X, int Y, int Z) size)
        {
            var seen = new int[3 * 2 * 2 * size.X * size.Y * size.Z * 2];
            launcher.Launch((3, 2, 2), size, () =>
            {
                int group = (Grid.IndexZ * Grid.DimensionY + Grid.IndexY) * Grid.DimensionX + Grid.IndexX;
                int item = group * Group.Size + Group.Index;
                seen[2 * item] = Group.IndexX + 100 * Group.IndexY + 10000 * Group.IndexZ + 1000000 * Grid.DimensionZ;
                Group.Barrier();
                seen[2 * item + 1] = Grid.GlobalIndexX + 1000 * Grid.GlobalIndexY + 1000000 * Grid.GlobalIndexZ;
            });
            return seen;
        }

        public static void Indices()
        {
            foreach (var size in new[] { (1, 1, 1), (3, 2, 4), (9, 3, 2), (1, 5, 1) })
                Check.Equal(Places(OnHost, size), Places(OnDevice, size));
            int[] known = Places(OnDevice, (3, 2, 4));
            Check.Equal(new[] { 2030102, 7003008 }, known.Skip(known.Length - 2).ToArray());
        }

        public static void TiledMatrixProduct() => Both((launcher, size) =>
        {
            const int Rows = 37, Inner = 45, Columns = 33;
            int tile = (int)Math.Sqrt(size);
            float[] a = Noise(1, bits => (float)(bits % 9), Rows * Inner), b = Noise(2, bits => (float)(bits % 9), Inner * Columns);
            var c = new float[Rows * Columns];
            launcher.Launch(((Columns + tile - 1) / tile, (Rows + tile - 1) / tile), (tile, tile), () =>
            {
                Span<float> left = Group.Shared<float>(tile * tile), right = Group.Shared<float>(tile * tile);
                int x = Group.IndexX, y = Group.IndexY, row = Grid.GlobalIndexY, column = Grid.GlobalIndexX;
                float sum = 0;
                for (int start = 0; start < Inner; start += tile)
                {
                    left[y * tile + x] = row < Rows && start + x < Inner ? a[row * Inner + start + x] : 0;
                    right[y * tile + x] = column < Columns && start + y < Inner ? b[(start + y) * Columns + column] : 0;
                    Group.Barrier();
                    for (int k = 0; k < tile; k++)
                        sum += left[y * tile + k] * right[k * tile + x];
                    Group.Barrier();
                }
                if (row < Rows && column < Columns) c[row * Columns + column] = sum;
            });
            if (launcher == OnDevice) Check.True(Device.Gpu.LastRun.GuardHeld, Device.Gpu.LastRun.GuardReason);
            Check.Equal(Enumerable.Range(0, c.Length)
                .Select(at => Enumerable.Range(0, Inner).Sum(k => a[at / Columns * Inner + k] * b[k * Columns + at % Columns])).ToArray(), c);
        }, 3 * 3, 8 * 8, 16 * 16);

        public static void ScansAndReductionsKeepTheOrder() => Both((launcher, size) =>
        {
            Affine[] inclusive = new Affine[2 * size], exclusive = new Affine[2 * size], totals = new Affine[2 * size];
            launcher.Launch(2, size, () =>
            {
                int i = Grid.GlobalIndexX;
                inclusive[i] = Group.InclusiveScan(Affine.Of(i), new Compose());
                exclusive[i] = Group.ExclusiveScan(Affine.Of(i), new Compose());
                totals[i] = Group.Reduce(Affine.Of(i), new Compose());
            });
            if (launcher == OnDevice) Check.True(Device.Gpu.LastRun.GuardHeld, Device.Gpu.LastRun.GuardReason);
            var items = Enumerable.Range(0, 2 * size);
            Check.Equal(items.Select(i => Compose.Range(i / size * size, i + 1)).ToArray(), inclusive);
            Check.Equal(items.Select(i => Compose.Range(i / size * size, i)).ToArray(), exclusive);
            Check.Equal(items.Select(i => Compose.Range(i / size * size, (i / size + 1) * size)).ToArray(), totals);
        }, 1, 7, 64, 100, 1024);

        public static void ScansAndBroadcastsInALoop() => Compare((launcher, size) =>
        {
            int[] data = Numbers(2 * 3 * size);
            launcher.Launch(2, size, () =>
            {
                int carry = 0;
                for (int part = 0; part < 3; part++)
                {
                    int at = (Grid.IndexX * 3 + part) * size + Group.IndexX, total;
                    int before = Group.ExclusiveScan(data[at], new Int32Sum(), out total);
                    data[at] = carry + before + (int)Group.Broadcast((before * 0.5, (byte)part), size - 1 - part).Item1;
                    carry += total;
                }
            });
            return data;
        }, 40);

        public static void SwappedSpans() => Compare((launcher, size) =>
        {
            int[] data = Numbers(3 * size);
            launcher.Launch(3, size, () =>
            {
                Span<int> from = Group.Shared<int>(Group.Size), to = Group.Shared<int>(Group.Size);
                int x = Group.IndexX;
                from[x] = data[Grid.GlobalIndexX];
                for (int distance = 1; distance < Group.Size; distance *= 2)
                {
                    Group.Barrier();
                    to[x] = x >= distance ? from[x] + from[x - distance] : from[x];
                    Span<int> other = from;
                    from = to;
                    to = other;
                }
                data[Grid.GlobalIndexX] = from[x];
            });
            return data;
        }, 5, 128);

        static void AddAfterBarrier(Span<int> target, int index, int amount)
        {
            Group.Barrier();
            target[index] += amount;
            Group.Barrier();
        }

        public static void OneSpanForEveryKindOfMemory() => Compare((launcher, size) =>
        {
            int[] data = Numbers(2 * size), choices = Numbers(2 * size), results = new int[2 * size];
            launcher.Launch(2, size, () =>
            {
                int i = Grid.GlobalIndexX, x = Group.IndexX, choice = choices[i] % 3;
                Span<int> shared = Group.Shared<int>(size);
                var own = new int[70];
                own[choices[i] % 70] = 5;
                Span<int> chosen = choice == 0 ? shared.Slice(x) : choice == 1 ? data.AsSpan(i) : own.AsSpan(choices[i] % 70);
                AddAfterBarrier(chosen, 0, i);
                results[i] = shared[size - 1 - x] + 3 * own[choices[i] % 70] + 7 * data[i ^ 1];
            });
            return new[] { data, results };
        }, 34);

        public static void ValuesOfEveryTypeOutliveABarrier() => Compare((launcher, size) =>
        {
            int[] data = Numbers(2 * size);
            var results = new (bool, byte, short, long, float, double)[2 * size];
            launcher.Launch(2, size, () =>
            {
                int i = Grid.GlobalIndexX, n = data[i], steps = 0;
                var kept = (n > 500, (byte)n, (short)-n, (long)n << 33, n / 3f, n / 7.0);
                bool first = data[0] > 500;
                for (int rest = n; rest > 1; rest /= 2) steps++;
                Group.Barrier();
                if (kept.Item1 != first) kept.Item4 += steps;
                results[i] = kept;
            });
            return results;
        }, 50);

        public static void ReturnedItemsAreNotWaitedFor() => Compare((launcher, size) =>
        {
            int[] data = Numbers(3 * size);
            int count = data.Length - size / 3;
            launcher.Launch(3, size, () =>
            {
                int i = Grid.GlobalIndexX, x = Group.IndexX;
                Span<int> shared = Group.Shared<int>(size);
                if (i >= count) return;
                for (int round = 0; round < 4; round++)
                {
                    shared[x] = data[i] + round;
                    Group.Barrier();
                    data[i] = shared[(x + 1) % size];
                    if (data[i] % 5 == 0) return;
                    Group.Barrier();
                }
            });
            return data;
        }, 48);

        public static void GroupsMayLoopForDifferentTimes() => Compare((launcher, size) =>
        {
            int[] data = Numbers(4 * size), rounds = { 3, 0, 5, 1 };
            launcher.Launch(4, size, () =>
            {
                int i = Grid.GlobalIndexX, first = i - Group.IndexX;
                for (int round = 0; round < rounds[Grid.IndexX]; round++)
                {
                    int neighbour = data[first + (Group.IndexX + round + 1) % size];
                    if (round != 1) Group.Barrier();
                    if (round != 1) data[i] += neighbour;
                    Group.Barrier();
                }
            });
            return data;
        }, 20);

        // A compiler that merged the two tests would give each kind of item a barrier of its own.
        public static void TheSameTestOnBothSidesOfABarrier() => Compare((launcher, size) =>
        {
            int[] data = Numbers(2 * size);
            launcher.Launch(2, size, () =>
            {
                Span<int> shared = Group.Shared<int>(size);
                int i = Grid.GlobalIndexX, x = Group.IndexX;
                bool chosen = data[i] % 3 == 0;
                for (int round = 0; round < data.Length % 7; round++)
                {
                    if (chosen) shared[x] += data[i];
                    Group.Barrier();
                    if (chosen) data[i] = shared[size - 1 - x] + 1;
                    Group.Barrier();
                    if (!chosen) shared[x] = round;
                }
            });
            return data;
        }, 24);

        public static void SharedArraysStartAsZerosAndTakeAtomics() => Compare((launcher, size) =>
        {
            int[] data = Numbers(40 * size), bins = new int[300];
            var sums = new double[40];
            launcher.Launch(40, size, () =>
            {
                Span<int> counts = Group.Shared<int>(bins.Length);
                Span<float> single = Group.Shared<float>(1);
                Span<double> precise = Group.Shared<double>(1);
                int n = data[Grid.GlobalIndexX];
                Interlocked.Increment(ref counts[n % bins.Length]);
                GpuAtomic.Add(ref single[0], n);
                GpuAtomic.Add(ref precise[0], n / 2.0);
                Group.Barrier();
                for (int bin = Group.IndexX; bin < bins.Length; bin += size)
                    GpuAtomic.Add(ref bins[bin], counts[bin]);
                if (Group.IndexX == 0) sums[Grid.IndexX] = single[0] + precise[0];
            });
            return (bins, sums);
        }, 24);

        public static void OneKernelTakesManyShapes()
        {
            var lengths = new int[1];
            foreach (int length in new[] { 0, 9, 4, 9 })
            {
                Device.Gpu.Launch(1, 1, () => lengths[0] = Group.Shared<long>(length + Group.Size).Length);
                Check.Equal(length + 1, lengths[0]);
            }
        }

        public static void ALargeLaunchSplitsNoGroup()
        {
            const int Size = 1000, Groups = 8000;
            int[] input = Enumerable.Range(0, Size * Groups).ToArray(), output = new int[input.Length];
            Device.Gpu.Launch(Groups, Size, () =>
            {
                Span<int> shared = Group.Shared<int>(Size);
                shared[Group.IndexX] = input[Grid.GlobalIndexX];
                Group.Barrier();
                output[Grid.GlobalIndexX] = shared[Size - 1 - Group.IndexX];
            });
            Check.True(Device.Gpu.LastRun.UploadedBytes <= 4L * input.Length, "the output was uploaded");
            for (int i = 0; i < output.Length; i++)
                if (output[i] != i / Size * Size + Size - 1 - i % Size) throw new CheckException($"output[{i}] is {output[i]}");
        }

        // Nothing reads `last` and `middle` but to pass them on in the next round.
        public static void ValuesDelayedAcrossBarriers() => Compare((launcher, size) =>
        {
            int rounds = 5;
            var results = new int[size];
            launcher.Launch(1, size, () =>
            {
                Span<int> cells = Group.Shared<int>(size);
                int first = 7, middle = 9, last = 11, sum = 0;
                for (int round = 0; round < rounds; round++)
                {
                    cells[Group.Index] = round + Group.Index;
                    Group.Barrier();
                    int next = cells[size - 1 - Group.Index];
                    Group.Barrier();
                    sum = sum * 31 + (first ^ next);
                    first = middle;
                    middle = last;
                    last = next;
                }
                results[Group.Index] = sum;
            });
            return results;
        }, 5, 40);
    }
}
