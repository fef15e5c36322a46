// Warps, whose size depends on the device.
using System;
using System.Linq;
using ParallelGpu;
using ParallelGpu.Kernels;
using static Conformance.Inputs;
using static Conformance.Launcher;

namespace Conformance
{
    static class GroupWarpTests
    {
        struct Mixed
        {
            public byte Small;
            public double Real;
            public bool Flag;
            public short Negative;
            public float Single;

            public static Mixed Of(int i) => new Mixed { Small = (byte)(i + 200), Real = i / 7.0, Flag = i % 3 == 0, Negative = (short)-i, Single = i * 0.5f };
        }

        static T[] ForLanes<T>(Launcher launcher, int size, Func<int, int, int, T> ofFirstLaneAndCount)
        {
            int width = launcher.WarpSize;
            return Enumerable.Range(0, size).Select(i => ofFirstLaneAndCount(i / width * width, i % width, Math.Min(width, size - i / width * width))).ToArray();
        }

        public static void ShufflesOfAStruct() => Both((launcher, size) =>
        {
            Mixed[][] results = Enumerable.Range(0, 5).Select(_ => new Mixed[size]).ToArray();
            launcher.Launch(1, size, () =>
            {
                int i = Group.IndexX;
                results[0][i] = Warp.Shuffle(Mixed.Of(i), Warp.Lane * 5 % 37 - 1);
                results[1][i] = Warp.ShuffleUp(Mixed.Of(i), 3);
                results[2][i] = Warp.ShuffleDown(Mixed.Of(i), 2);
                results[3][i] = Warp.ShuffleXor(Mixed.Of(i), 5);
                results[4][i] = Warp.Broadcast(Mixed.Of(i), 1);
            });
            Func<int, int>[] sources = { lane => lane * 5 % 37 - 1, lane => lane - 3, lane => lane + 2, lane => lane ^ 5, lane => 1 };
            Check.Equal(sources.Select(source => ForLanes(launcher, size, (first, lane, count) =>
                Mixed.Of(first + (source(lane) >= 0 && source(lane) < count ? source(lane) : lane)))).ToArray(), results);
        }, 64, 37);

        public static void Votes() => Both((launcher, size) =>
        {
            bool[] votes = Noise(1, bits => bits % 3 == 0, size);
            var results = new (uint, bool, bool)[size];
            launcher.Launch(1, size, () =>
            {
                int i = Group.IndexX;
                if (i % 7 == 6) return;
                results[i] = (Warp.Ballot(votes[i]), Warp.Any(i == 33), Warp.All(i != 33));
            });
            Check.Equal(ForLanes(launcher, size, (first, lane, count) =>
            {
                uint ballot = (uint)Enumerable.Range(first, count).Where(i => votes[i] && i % 7 != 6).Sum(i => 1L << (i - first));
                bool has = first <= 33 && 33 < first + count;
                return (first + lane) % 7 == 6 ? (0u, false, false) : (ballot, has, !has);
            }), results);
        }, 70);

        public static void ScansAndReductionsKeepTheOrder() => Both((launcher, size) =>
        {
            var results = new (Affine, Affine, Affine)[size];
            launcher.Launch(1, size, () =>
            {
                Affine own = Affine.Of(Group.IndexX);
                results[Group.IndexX] = (Warp.InclusiveScan(own, new Compose()), Warp.ExclusiveScan(own, new Compose()), Warp.Reduce(own, new Compose()));
            });
            Check.Equal(ForLanes(launcher, size, (first, lane, count) =>
                (Compose.Range(first, first + lane + 1), Compose.Range(first, first + lane), Compose.Range(first, first + count))), results);
        }, 3, 75);

        static Affine ReduceByShuffles(Affine value)
        {
            for (int distance = 1; distance < Warp.Size; distance *= 2)
            {
                Affine next = Warp.ShuffleDown(value, distance);
                if (Warp.Lane + distance < Warp.Size) value = new Compose().Combine(value, next);
            }
            return value;
        }

        public static void OnlyTheFirstWarpFinishesAReduction() => Both((launcher, size) =>
        {
            var totals = new Affine[3];
            launcher.Launch(3, size, () =>
            {
                int warps = size / Warp.Size;
                Span<Affine> parts = Group.Shared<Affine>(warps + 1);
                Affine part = ReduceByShuffles(Affine.Of(Grid.GlobalIndexX));
                if (Warp.Lane == 0) parts[Warp.Index] = part;
                Group.Barrier();
                if (Group.IndexX < Warp.Size)
                {
                    Affine total = new Compose().Identity;
                    for (int first = 0; first < warps; first += Warp.Size)
                        total = new Compose().Combine(total, ReduceByShuffles(first + Warp.Lane < warps ? parts[first + Warp.Lane] : new Compose().Identity));
                    if (Warp.Lane == 0) parts[warps] = total;
                }
                Group.Barrier();
                if (Group.IndexX == size - 1) totals[Grid.IndexX] = parts[warps];
            });
            Check.Equal(Enumerable.Range(0, 3).Select(group => Compose.Range(group * size, (group + 1) * size)).ToArray(), totals);
        }, 32, 96, 1024);

        public static void WarpsMayLoopForDifferentTimes() => Both((launcher, size) =>
        {
            int[] counts = Noise(1, bits => (int)(bits % 200), size), rounds = new int[size];
            launcher.Launch((1, 1), (size / 4, 4), () =>
            {
                Span<int> cells = Group.Shared<int>(size);
                int i = Group.Index, round = 0;
                while (Warp.Any(round < counts[i])) round++;
                cells[i] = round + i;
                Warp.Barrier();
                rounds[i] = cells[i - Warp.Lane];
            });
            Check.Equal(ForLanes(launcher, size, (first, lane, count) => counts.Skip(first).Take(count).Max() + first), rounds);
        }, 96);
    }
}
