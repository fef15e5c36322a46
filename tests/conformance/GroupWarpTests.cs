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

        public static void AWarpHasAtLeastEightLanes() => Both((launcher, size) =>
        {
            var sums = new int[size];
            launcher.Launch(1, size, () =>
            {
                int sum = Group.Index;
                for (int mask = 4; mask > 0; mask /= 2) sum += Warp.ShuffleXor(sum, mask);
                sums[Group.Index] = sum;
            });
            Check.Equal(Fill(size, i => i / 8 * 64 + 28), sums);
        }, 8, 40);

        // All lanes reach every vote, so a device's own warps can take them, a short one too.
        public static void VotesInARow() => Both((launcher, size) =>
        {
            var results = new uint[size];
            launcher.Launch(1, size, () =>
            {
                uint mixed = 0;
                for (int round = 1; round <= 5; round++) mixed = mixed * 31 + Warp.Ballot(Group.Index % round == 0);
                results[Group.Index] = mixed;
            });
            Check.Equal(ForLanes(launcher, size, (first, lane, count) =>
                Enumerable.Range(1, 5).Aggregate(0u, (mixed, round) => mixed * 31 + BallotOf(first, count, i => i % round == 0))), results);
        }, 5, 70);

        static uint BallotOf(int first, int count, Func<int, bool> vote) => (uint)Enumerable.Range(first, count).Where(vote).Sum(i => 1L << (i - first));

        public static void LanesThatLeaveOneByOneLoseTheirVotes() => Both((launcher, size) =>
        {
            var results = new uint[size];
            launcher.Launch(1, size, () =>
            {
                for (int round = 0; round <= Group.Index % 6; round++)
                    results[Group.Index] = results[Group.Index] * 31 + Warp.Ballot(true);
            });
            Check.Equal(ForLanes(launcher, size, (first, lane, count) =>
                Enumerable.Range(0, (first + lane) % 6 + 1).Aggregate(0u, (mixed, round) => mixed * 31 + BallotOf(first, count, i => round <= i % 6))), results);
        }, 70);

        // Each warp shuffles a different number of times, and then reads what the next warp ended with.
        static int RotateThenReadNextWarp()
        {
            Span<int> cells = Group.Shared<int>(Group.Size);
            int value = Group.Index;
            for (int pass = 0; pass < 2; pass++)
            {
                for (int round = 0; round < Warp.Index * 3 % 4; round++) value = Warp.ShuffleDown(value, 1) + 100;
                cells[Group.Index] = value;
                Group.Barrier();
                value = cells[(int)((uint)(Group.Index + Warp.Size) % (uint)Group.Size)];
                Group.Barrier();
            }
            return value;
        }

        static int[] Rotated(Launcher launcher, int size)
        {
            int width = launcher.WarpSize;
            int[] values = Fill(size, i => i);
            for (int pass = 0; pass < 2; pass++)
            {
                int[] cells = ForLanes(launcher, size, (first, lane, count) =>
                    values[first + Math.Min(lane + first / width * 3 % 4, count - 1)] + first / width * 3 % 4 * 100);
                values = Fill(size, i => cells[(i + width) % size]);
            }
            return values;
        }

        public static void AGroupBarrierWaitsForWarpsThatAreStillShuffling() => Both((launcher, size) =>
        {
            var results = new int[size];
            launcher.Launch(1, size, () => results[Group.Index] = RotateThenReadNextWarp());
            Check.Equal(Rotated(launcher, size), results);
        }, 100, 256);

        public static void WarpsTakeDifferentBranchesAndSomeReturn() => Both((launcher, size) =>
        {
            int[] kinds = Fill(size, warp => warp % 3), results = new int[size];
            launcher.Launch(1, size, () =>
            {
                Span<int> cells = Group.Shared<int>(Group.Size);
                int i = Group.Index, kind = kinds[Warp.Index];
                if (kind == 2) return;
                cells[i] = kind == 0 ? Warp.Reduce(i, new Int32Sum()) : Warp.Any(i % 2 == 0) ? -1 : -2;
                Group.Barrier();
                results[i] = cells[0] + cells[i];
            });
            int width = launcher.WarpSize, ofFirstWarp = width * (width - 1) / 2;
            Check.Equal(ForLanes(launcher, size, (first, lane, count) =>
                kinds[first / width] == 2 ? 0 : ofFirstWarp + (kinds[first / width] == 0 ? Enumerable.Range(first, count).Sum() : -1)), results);
        }, 100);

        public static void AFaultInOneWarpEndsThoseAtTheGroupBarrier() => Both((launcher, size) =>
        {
            int[] divisors = Fill(size, i => i == size - 2 ? 0 : 1), results = new int[size];
            Check.Throws<DivideByZeroException>(() => launcher.Launch(1, size, () =>
            {
                int value = 1;
                if (Warp.Index == (size - 1) / Warp.Size) value = Warp.ShuffleXor(Warp.ShuffleUp(value, 1) / divisors[Group.Index], 1);
                Group.Barrier();
                results[Group.Index] = value;
            }));
            if (launcher == OnDevice) Check.Equal(new int[size], results);
        }, 70);

        // The loop is entered in the middle by the second group.
        public static void ShufflesInACycleWithTwoEntries() => Both((launcher, size) =>
        {
            var results = new int[2 * size];
            launcher.Launch(2, size, () =>
            {
                int value = Group.Index, rounds = 3;
                if (Grid.IndexX == 1) goto middle;
            top:
                value = Warp.ShuffleXor(value, 1);
            middle:
                value += 1000;
                if (--rounds > 0) goto top;
                results[Grid.GlobalIndexX] = value;
            });
            Check.Equal(Fill(2 * size, i => 3000 + (i < size ? i ^ 1 : i - size)), results);
        }, 40);

        // A driver that runs a warp in vector lanes must do so with all of these around the shuffles.
        public static void ShufflesAmongLocalArraysAtomicsAndALateFault() => Both((launcher, size) =>
        {
            int[] places = new int[size], results = new int[size];
            var totals = new double[1];
            Action launch = () => launcher.Launch((1, 1), (size / 2, 2), () =>
            {
                var counts = new int[4];
                for (int k = 0; k < Group.Index % 7; k++) counts[k & 3]++;
                int sum = Warp.Index % 2 == 0 ? Warp.Reduce(counts[Group.Index & 3], new Int32Sum()) : 0;
                results[Group.Index] = sum;
                if (Warp.Lane == 0) GpuAtomic.Add(ref totals[places[Group.Index]], sum);
            });
            launch();
            int width = launcher.WarpSize;
            int[] expected = ForLanes(launcher, size, (first, lane, count) =>
                first / width % 2 == 0 ? Enumerable.Range(first, count).Sum(i => Enumerable.Range(0, i % 7).Count(k => k % 4 == i % 4)) : 0);
            Check.Equal(expected, results);
            Check.Equal((double)expected.Where((_, i) => i % width == 0).Sum(), totals[0]);
            places[64] = 1;
            Check.Throws<IndexOutOfRangeException>(launch);
        }, 70);

        public static void WarpBarriersInLoopsOfDifferentLengths() => Both((launcher, size) =>
        {
            var results = new int[size];
            launcher.Launch(1, size, () =>
            {
                Span<int> cells = Group.Shared<int>(Group.Size);
                int value = Group.Index;
                for (int round = 0; round < Warp.Index % 3; round++)
                {
                    cells[Group.Index] = value;
                    Warp.Barrier();
                    value += cells[Group.Index - Warp.Lane];
                    Warp.Barrier();
                    value = Warp.ShuffleXor(value, 1);
                }
                results[Group.Index] = Warp.Broadcast(value, 3);
            });
            Check.Equal(ForLanes(launcher, size, (first, lane, count) =>
                new[] { first + 3, 2 * first + 2, 4 * first + 4 }[first / launcher.WarpSize % 3]), results);
        }, 70, 96);
    }
}
