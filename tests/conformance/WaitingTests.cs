// Iterations that wait for each other, however the wait is written.
using System;
using System.Threading;
using ParallelGpu;
using ParallelGpu.Kernels;

namespace Conformance
{
    static class WaitingTests
    {
        // Over two warps, and few enough for a simulated card.
        const int Count = 70;

        public static object ALockReleasedWhereItWasTaken(Loop loop)
        {
            int[] gate = new int[1], total = new int[1];
            loop(0, Count, i =>
            {
                for (bool done = false; !done;)
                    if (Interlocked.CompareExchange(ref gate[0], 1, 0) == 0)
                    {
                        total[0] += i;
                        Interlocked.Exchange(ref gate[0], 0);
                        done = true;
                    }
            });
            return total;
        }

        static void Enter(ref int gate)
        {
            while (Interlocked.CompareExchange(ref gate, 1, 0) != 0) { }
        }

        public static object NestedLocksReleasedAfterTheirLoops(Loop loop)
        {
            int[] gates = new int[5], accounts = new int[5], transfers = new int[1];
            loop(0, Count, i =>
            {
                int from = i % 4, to = from + 1;
                Enter(ref gates[from]);
                Enter(ref gates[to]);
                accounts[from] -= i;
                accounts[to] += i;
                Interlocked.Exchange(ref gates[to], 0);
                Interlocked.Exchange(ref gates[from], 0);
                GpuAtomic.Add(ref transfers[0], 1);
            });
            return new[] { accounts, transfers };
        }

        public static object ATicketLock(Loop loop)
        {
            long[] next = new long[1], serving = new long[1], total = new long[1];
            loop(0, Count, i =>
            {
                long ticket = Interlocked.Increment(ref next[0]) - 1;
                while (Interlocked.CompareExchange(ref serving[0], 0, 0) != ticket) { }
                total[0] = total[0] * 3 + ticket;
                Interlocked.Increment(ref serving[0]);
            });
            return total;
        }

        public static object ALockInOneBitOfItsData(Loop loop)
        {
            var word = new int[1];
            loop(0, Count, i =>
            {
                int free;
                do free = GpuAtomic.Or(ref word[0], 0) & ~1;
                while (GpuAtomic.CompareExchange(ref word[0], free | 1, free) != free);
                GpuAtomic.Exchange(ref word[0], free + 2 * i);
            });
            return word;
        }

        public static object ALockReleasedThroughAnotherCapture(Loop loop)
        {
            int[] taken = new int[1], released = taken, total = new int[1];
            loop(0, Count, i =>
            {
                while (Interlocked.CompareExchange(ref taken[0], 1, 0) != 0) { }
                total[0] += i;
                Interlocked.Exchange(ref released[0], 0);
            });
            return total;
        }

        public static void TheItemsOfAGroupShareALock()
        {
            int[] sums = new int[2], totals = new int[2];
            Device.Gpu.Launch(2, Count, () =>
            {
                Span<int> gate = Group.Shared<int>(1);
                Enter(ref gate[0]);
                sums[Grid.IndexX] += Group.Index;
                Interlocked.Exchange(ref gate[0], 0);
                Group.Barrier();
                if (Group.Index == Count - 1) totals[Grid.IndexX] = sums[Grid.IndexX];
            });
            Check.Equal(new[] { Count * (Count - 1) / 2, Count * (Count - 1) / 2 }, totals);
        }

        public static void AWarpHoldsALockAcrossItsOperations()
        {
            // The CPU runs a group's warps one after another, so there the rivals are other groups.
            int lanes = Launcher.OnDevice.WarpSize, groups = Device.Gpu.IsGpu ? 1 : 3;
            int[] gate = new int[1], total = new int[1];
            Device.Gpu.Launch(groups, 3 * lanes / groups, () =>
            {
                if (Warp.Lane == 0) Enter(ref gate[0]);
                int last = Warp.Shuffle(Grid.GlobalIndexX, Warp.Size - 1);
                if (Warp.Lane != 0) return;
                total[0] += last;
                Interlocked.Exchange(ref gate[0], 0);
            });
            Check.Equal(6 * lanes - 3, total[0]);
        }

        // An item that stopped with a ticket in hand would leave the other group waiting for ever.
        public static void AFaultBesideALockStrandsNobody()
        {
            int[] next = new int[1], serving = new int[1], table = new int[1], seen = new int[2 * Count];
            foreach (bool shuffles in new[] { false, true })
                foreach (int faulty in new[] { 7, Count + 7 })
                {
                    Func<int> takeTurn = () =>
                    {
                        int value = table[Grid.GlobalIndexX == faulty ? 1 : 0];
                        int ticket = Interlocked.Increment(ref next[0]) - 1;
                        while (Interlocked.CompareExchange(ref serving[0], 0, 0) != ticket) { }
                        Interlocked.Increment(ref serving[0]);
                        return value;
                    };
                    Check.Throws<IndexOutOfRangeException>(() =>
                    {
                        if (shuffles) Device.Gpu.Launch(2, Count, () => seen[Grid.GlobalIndexX] = Warp.ShuffleXor(takeTurn(), 1));
                        else Device.Gpu.Launch(2, Count, () => { seen[Grid.GlobalIndexX] = takeTurn(); Group.Barrier(); });
                    });
                    Check.Equal(0, next[0]);
                }
        }

        public static void LanesMeetAgainAfterALock()
        {
            int[] gate = new int[1], total = new int[1], seen = new int[64];
            Device.Gpu.Launch(1, 64, () =>
            {
                int item = Group.Index;
                if (item % 3 == 0)
                {
                    Enter(ref gate[0]);
                    total[0] += item;
                    Interlocked.Exchange(ref gate[0], 0);
                }
                int neighbour = Warp.ShuffleXor(item, 1);
                Group.Barrier();
                seen[item] = total[0] + neighbour;
            });
            Check.Equal(Inputs.Fill(64, item => 693 + (item ^ 1)), seen);
        }
    }
}
