// Kernels that follow references in place, against each kind of collector that the hosts have.
using System;
using System.Collections.Generic;
using System.Linq;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class CollectorTests
    {
        const int Count = 6000;

        sealed class Account
        {
            public int Balance;
            public string Owner;
            public int[] Payments;
        }

        static Account NewAccount(int number, int balance) =>
            new Account { Balance = balance, Owner = (number % 500).ToString(), Payments = Fill(number % 4, k => k + 1) };

        // Young objects are the ones that move, so each round replaces some.
        static void Work(int rounds, bool follows)
        {
            Account[] accounts = Fill(Count, k => NewAccount(k, 0));
            Dictionary<string, int> fees = Enumerable.Range(0, 500).ToDictionary(k => k.ToString(), k => k % 3);
            int paid = 0, divisor = 1;
            Action<int> pay = i =>
            {
                Account account = accounts[i];
                int sum = -fees[account.Owner];
                foreach (int payment in account.Payments) sum += payment;
                account.Balance = checked(account.Balance + sum) / (i == Count - 9 ? divisor : 1);
            };
            using (var gpu = new Gpu(Device.Options))
                for (int round = 0; round < rounds; round++)
                {
                    for (int k = round % 5; k < Count; k += 5) accounts[k] = NewAccount(k, accounts[k].Balance);
                    divisor = round % 8 == 7 ? 0 : 1;
                    if (divisor == 0)
                    {
                        Check.Throws<DivideByZeroException>(() => gpu.For(0, Count, pay));
                        continue;
                    }
                    gpu.For(0, Count, pay);
                    Check.Equal(follows, gpu.LastRun.FollowedReferences);
                    paid++;
                }
            Check.Equal(Fill(Count, k => paid * (accounts[k].Payments.Sum() - k % 500 % 3)), Fill(Count, k => accounts[k].Balance));
        }

        public static void ObjectsMoveBetweenParts()
        {
            if (Device.Gpu.Backend != GpuBackend.Cpu) throw new SkipException("it is for the CPU");
            if (Child.Role == null)
            {
                string[] settings = Type.GetType("Mono.Runtime") != null
                    ? new[] { "MONO_THREADS_SUSPEND=hybrid", "MONO_THREADS_SUSPEND=coop", "MONO_THREADS_SUSPEND=preemptive" }
                    : new[] { "DOTNET_gcConcurrent=0", "DOTNET_gcConcurrent=1", "DOTNET_gcServer=1" };
                foreach (string setting in settings) Child.Run(setting, new[] { setting, "CILGPU_FOLLOW=1" });
                return;
            }
            int collections = 0;
            using (Background.Collector())
            using (new Background(() =>
            {
                bool blocks = ++collections % 2 == 0;
                GC.Collect(2, GCCollectionMode.Forced, blocks, compacting: blocks);
                System.Threading.Thread.Sleep(10);
            }))
                Background.OnThreads(3, thread => Work(Effort.Of(2000), !Child.Role.EndsWith("preemptive", StringComparison.Ordinal)));
        }
    }
}
