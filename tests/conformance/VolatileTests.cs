// Volatile fields, and the class Volatile, in memory that iterations share and in memory that they do not.
using System;
using System.Threading;
using ParallelGpu;
using ParallelGpu.Kernels;

#pragma warning disable 420 // a volatile field passed by reference

namespace Conformance
{
    static class VolatileTests
    {
        // Over two warps, and few enough for a simulated card.
        const int Count = 70;

        struct Account
        {
            public volatile int Gate;
            public volatile float Rate;
            public int Total;
        }

        struct Flag { public volatile bool IsSet; }

        static void Enter(ref Account account)
        {
            do while (account.Gate != 0) { }
            while (Interlocked.Exchange(ref account.Gate, 1) != 0);
        }

        public static object ATestAndTestAndSetLock(Loop loop)
        {
            var accounts = new Account[2];
            loop(0, Count, i =>
            {
                Enter(ref accounts[i % 2]);
                accounts[i % 2].Total += i;
                accounts[i % 2].Rate += 0.5f;
                accounts[i % 2].Gate = 0;
            });
            return accounts;
        }

        // No atomic operation is in the loop that waits.
        public static object ATicketLock(Loop loop)
        {
            var accounts = new Account[1];
            var next = new int[1];
            loop(0, Count, i =>
            {
                int ticket = GpuAtomic.Add(ref next[0], 1);
                while (accounts[0].Gate != ticket) { }
                accounts[0].Total = accounts[0].Total * 3 + ticket;
                accounts[0].Gate++;
            });
            return accounts;
        }

        public static object AResultHandedOverByAFlag(Loop loop)
        {
            int[] owner = new int[1], result = new int[1];
            long[] ready = new long[1];
            double[] scale = new double[1], seen = new double[Count];
            int offset = 3;
            loop(0, Count, i =>
            {
                if (Interlocked.CompareExchange(ref owner[0], 1, 0) != 0)
                    while (Volatile.Read(ref ready[0]) == 0) { }
                else
                {
                    result[0] = 42;
                    Volatile.Write(ref scale[0], 0.5);
                    Volatile.Write(ref ready[0], 1L << 40);
                }
                seen[i] = result[0] * Volatile.Read(ref scale[0]) + Volatile.Read(ref offset);
            });
            return seen;
        }

        public static void ALockInSharedMemory()
        {
            var totals = new int[2];
            Device.Gpu.Launch(2, Count, () =>
            {
                Span<Account> accounts = Group.Shared<Account>(1);
                Enter(ref accounts[0]);
                totals[Grid.IndexX] += Group.Index;
                accounts[0].Gate = 0;
            });
            Check.Equal(new[] { Count * (Count - 1) / 2, Count * (Count - 1) / 2 }, totals);
        }

        public static object LocalsAndCapturesOfAnySize(Loop loop)
        {
            var flag = new Flag { IsSet = true };
            var account = new Account { Gate = 5 };
            var results = new int[Count];
            loop(0, Count, i =>
            {
                var own = new Flag[3];
                own[i % 3].IsSet = flag.IsSet;
                results[i] = own[i % 2].IsSet ? account.Gate : i;
            });
            return results;
        }

        public static void ANarrowAccessToAnElementIsRefused()
        {
            var flags = new Flag[Count];
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, Count, i => flags[i].IsSet = true)), "volatile", "8 bits");
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, Count, i => { while (flags[0].IsSet) { } })), "volatile");
            var shorts = new short[Count];
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, Count, i => Volatile.Write(ref shorts[i], 1))), "16 bits");
        }
    }
}
