// A static constructor runs when, and only if, an iteration comes to it. Each test needs classes of its own,
// because a constructor runs once; type arguments make the copies.
using System;
using System.Linq;
using System.Threading;
using ParallelGpu;
using ParallelGpu.Kernels;
using static Conformance.Inputs;

namespace System.Extensions
{
    static class Polyfill
    {
        static Polyfill() { throw new FormatException(); }

        public static int Next(int i) => i + 1;
    }
}

namespace Conformance
{
    static class StaticConstructorTests
    {
        static class Shared<T>
        {
            public static int Scale, Runs;
            public static int[] Table;
            public static Func<int, int> Function;
        }

        static class Setter<T>
        {
            static Setter()
            {
                Shared<T>.Runs++;
                Shared<T>.Scale = 10;
                Shared<T>.Table = Fill(N, k => k * k);
                Shared<T>.Function = k => k + 7;
            }

            public static int Scaled(int i) => i * Shared<T>.Scale;

            public static int Looked(int i) => Shared<T>.Table[i] + Shared<T>.Function(i);

            public static void Body(int i) => Shared<T>.Table[i] = -i;
        }

        struct Valued<T>
        {
            public int Number;

            static Valued() { Shared<T>.Scale = 3; }

            public Valued(int number) { Number = number; }

            public int Scaled() => Number * Shared<T>.Scale;
        }

        static class Lazy<T>
        {
            public static readonly int Scale = Shared<T>.Scale + Shared<T>.Runs++;

            public static int Twice(int i) => 2 * i;
        }

        static class Failing<T>
        {
            static Failing() { throw new FormatException("not configured"); }

            public static int Next(int i) => i + 1;
        }

        struct A { }
        struct B { }
        struct C { }
        struct D { }

        static int[] Map(Func<int, int> function)
        {
            var results = new int[N];
            Device.For(0, N, i => results[i] += function(i));
            return results;
        }

        public static void ACallRunsItBeforeOtherStaticsAreRead()
        {
            Check.Equal(Fill(N, k => 10 * k), Map(i => Setter<A>.Scaled(i)));
            Check.Equal(Fill(N, k => k * k + k + 7), Map(i => Setter<B>.Looked(i)));
            Check.Equal(Fill(N, k => 20 * k), Map(i => Setter<string>.Scaled(i) + Setter<object>.Scaled(i)));
            Check.Equal(new[] { 1, 1, 1, 1 }, new[] { Shared<A>.Runs, Shared<B>.Runs, Shared<string>.Runs, Shared<object>.Runs });
            Check.True(Device.Gpu.LastRun.GuardHeld, "the loop can still stop");
        }

        public static void AStructsMembersRunIt()
        {
            Check.Equal(Fill(N, k => 3 * k), Map(i => new Valued<C>(i).Number * Shared<C>.Scale));
            Check.Equal(Fill(N, k => 3 * k), Map(i => new Valued<D> { Number = i }.Scaled()));
        }

        public static void TheBodysOwnClassRunsIt()
        {
            Device.For(0, N, Setter<A[]>.Body);
            Check.Equal(Fill(N, k => -k), Shared<A[]>.Table);
        }

        public static void ABranchThatIsNotTakenDoesNotRunIt()
        {
            int[] keys = Fill(N, k => k % 5);
            int wanted = 5;
            Func<int, int> function = i => keys[i] == wanted ? Setter<B[]>.Scaled(i) + Lazy<B[]>.Scale : 1;
            Check.Equal(Fill(N, k => 1), Map(function));
            Check.Equal(0, Shared<B[]>.Runs);

            wanted = 4;
            Check.Equal(Fill(N, k => k % 5 == 4 ? 10 * k + 11 : 1), Map(function));
            Check.Equal(2, Shared<B[]>.Runs);
        }

        public static void AnEarlierFaultOrAnEmptyLoopDoesNotRunIt()
        {
            var none = new int[0];
            Check.Throws<IndexOutOfRangeException>(() => Map(i => none[i] + Setter<C[]>.Scaled(i)));
            Device.For(0, 0, Setter<C[]>.Body);
            Check.Equal(0, Shared<C[]>.Runs);
        }

        public static void FieldInitialisersWaitForAField()
        {
            Check.Equal(Fill(N, k => 2 * k), Map(i => Lazy<D[]>.Twice(i)));
            Check.Equal(0, Shared<D[]>.Runs);
            Shared<D[]>.Scale = 7;
            Check.Equal(Fill(N, k => 7), Map(i => Lazy<D[]>.Scale));
        }

        public static void OneThatTheHostHasRunCostsNoCheck()
        {
            int[] keys = Fill(N, k => k % 5 * 2);
            Func<int, int> function = i => keys[i] == 5 ? Setter<byte>.Scaled(i) : 1;
            Map(function);
            Check.True(!Device.Gpu.LastRun.GuardHeld, "the loop cannot stop");
            Setter<byte>.Scaled(0);
            Map(function);
            Check.True(Device.Gpu.LastRun.GuardHeld, "the loop can still stop");
        }

        // Its interface and its many virtual methods move what .NET 8 records after them.
        class Derived<T> : System.IO.MemoryStream, IComparable
        {
            static readonly int scale;

            static Derived()
            {
                scale = 3;
            }

            public static int Scaled(int x) => x * scale;

            public int CompareTo(object other) => 0;
        }

        static class Plain
        {
            static readonly int scale;

            static Plain()
            {
                scale = 5;
            }

            public static int Scaled(int x) => x * scale;
        }

        public static void TheHostsRunIsSeenInEveryKindOfClass()
        {
            int[] keys = Fill(N, k => k % 5 * 2);
            Func<int, int>[] functions =
            {
                i => keys[i] == 5 ? Plain.Scaled(i) : 1,
                i => keys[i] == 5 ? Derived<string>.Scaled(i) : 1,
                i => keys[i] == 5 ? Derived<Guid>.Scaled(i) : 1,
            };
            Func<int, int>[] uses = { i => Plain.Scaled(i), i => Derived<string>.Scaled(i), i => Derived<Guid>.Scaled(i) };
            for (int k = 0; k < functions.Length; k++)
            {
                Map(functions[k]);
                Check.True(!Device.Gpu.LastRun.GuardHeld, "the loop cannot stop");
                uses[k](0);
                Map(functions[k]);
                Check.True(Device.Gpu.LastRun.GuardHeld, "the loop can still stop");
            }
        }

        public static void OneThatThrowsDoesSoWheneverItIsReached()
        {
            var values = new int[N];
            int failing = N;
            Action<int> body = i =>
            {
                values[i]++;
                if (i == failing) values[i] = Failing<A>.Next(i);
            };
            for (int round = 1; round <= 2; round++)
            {
                failing = N;
                Device.For(0, N, body);
                failing = N - 1;
                Exception error = Check.Throws<TypeInitializationException>(() => Device.For(0, N, body));
                Check.Equal("not configured", error.InnerException.Message);
                Check.Equal(Fill(N, k => round), values);
            }
        }

        public static void AProgramsClassInTheFrameworksNamespaceRunsIt() =>
            Check.Throws<TypeInitializationException>(() => Map(System.Extensions.Polyfill.Next));

        public static void WritesBeforeItAreMadeOnce()
        {
            var values = new int[N];
            using (GpuBuffer<int> buffer = Device.Gpu.Upload(Fill(N, k => k)))
            {
                GpuView<int> view = buffer.View;
                Device.For(0, N, i =>
                {
                    view[i] += 1000;
                    values[i]++;
                    if (i == N - 1) values[i] += Setter<short>.Scaled(1);
                });
                Check.Equal(Fill(N, k => k + 1000), buffer.ToArray());
            }
            Check.Equal(Fill(N, k => k == N - 1 ? 11 : 1), values);
        }

        public static void AlgorithmsGroupsAndTasksRunIt()
        {
            Check.Equal(10L * N * (N - 1) / 2, Device.Gpu.Sum(0, N, i => (long)Setter<int>.Scaled(i)));

            var values = new int[64];
            Device.Gpu.Launch(4, 16, () =>
            {
                values[Grid.GlobalIndexX]++;
                Group.Barrier();
                if (Group.Index == 3) values[Grid.GlobalIndexX] += Setter<long>.Scaled(1);
                Group.Barrier();
            });
            Check.Equal(Fill(64, k => k % 16 == 3 ? 11 : 1), values);

            Device.Gpu.ForAsync(0, 64, i => values[i] = Setter<float>.Scaled(i)).Wait();
            Check.Equal(Fill(64, k => 10 * k), values);
        }

        // Until the constructor has run, nothing shows what the loop does after it.
        public static void TasksAndDeviceGroupsFindTheBuffersBehindIt()
        {
            using (var cpu = new Gpu(new GpuOptions { Backend = GpuBackend.Cpu }))
            using (GpuBuffer<int> buffer = Device.Gpu.Allocate<int>(N))
            {
                GpuView<int> view = buffer.View;
                Device.Gpu.ForAsync(0, N, i => { int value = Setter<uint>.Scaled(i); view[i] = value; }).Wait();
                Check.Equal(Fill(N, k => 10 * k), buffer.ToArray());

                var group = new GpuGroup(cpu, Device.Gpu);
                group.For(0, N, i => { int value = Setter<ulong>.Scaled(i); view[i] += value; });
                Check.Equal(Fill(N, k => 20 * k), buffer.ToArray());
                Check.Equal(30 * (N - 1), group.Reduce(0, N, i => Setter<ushort>.Scaled(i) + view[i], 0, Math.Max));
                Check.Equal(new[] { 0, N }, group.LastShares.ToArray());
            }
        }

        public static void AReductionThatMayWriteBehindItIsNotSplit()
        {
            using (var cpu = new Gpu(new GpuOptions { Backend = GpuBackend.Cpu }))
            {
                var calls = new int[1];
                bool counts = false;
                Func<int, int> map = i => counts ? Setter<sbyte>.Scaled(0) + GpuAtomic.Add(ref calls[0], 1) : i;
                foreach (int parts in new[] { 2, 1 })
                {
                    var group = new GpuGroup(cpu, Device.Gpu);
                    int greatest = group.Reduce(0, 1000, map, 0, Math.Max);
                    Check.Equal(parts, group.LastShares.Count(share => share > 0));
                    Check.Equal(999, greatest);
                    counts = true;
                }
                Check.Equal(1000, calls[0]);
            }
        }

        public static void TheManagedBackEndRefusesWhatIsBehindIt()
        {
            using (var managed = new Gpu(new GpuOptions { Backend = GpuBackend.Managed }))
            {
                var lengths = new int[2];
                Check.Throws<NotSupportedException>(() => managed.For(0, 2, i => lengths[i] = Setter<bool>.Scaled(i).ToString().Length));
            }
        }

        static class Contested
        {
            public static readonly int[] Table = new int[N];

            static Contested()
            {
                int[] table = Table;
                Rival.Thread.Start();
                while (!Rival.HasEntered) Thread.Sleep(1);
                Rival.Gpu.For(0, N, i => table[i] = i);
            }
        }

        /// <summary>Its adapter tells that the rival's call holds the executor.</summary>
        sealed class Rival
        {
            public static Gpu Gpu;
            public static Thread Thread;
            public static volatile bool HasEntered;

            public int this[int index] => 0;
        }

        static int ReadContested(int i) => Contested.Table[i];

        public static void OneOnAnotherThreadMayUseTheExecutorThatWaitsForIt()
        {
            GpuCollectionAdapters.Register<Rival, int>(source =>
            {
                Rival.HasEntered = true;
                return new GpuCollectionSnapshot<int>(new int[N]);
            });
            var rival = new Rival();
            var values = new int[N];
            Rival.Gpu = new Gpu(Device.Options);
            Rival.Thread = new Thread(() => Rival.Gpu.For(0, N, i => { if (rival[i] == 0) values[i] = ReadContested(i); })) { IsBackground = true };
            var first = new Thread(() => ReadContested(0)) { IsBackground = true };
            first.Start();
            Check.True(first.Join(TimeSpan.FromSeconds(30)), "the two threads wait for each other");
            Rival.Thread.Join();
            Rival.Gpu.Dispose();
            Check.Equal(Fill(N, k => k), values);
        }

        public static void OneInsideALockDoesNotHang()
        {
            int[] gate = new int[1], total = new int[1];
            Device.For(0, 64, i =>
            {
                for (bool done = false; !done;)
                    if (Interlocked.CompareExchange(ref gate[0], 1, 0) == 0)
                    {
                        total[0] += Setter<double>.Scaled(1);
                        Interlocked.Exchange(ref gate[0], 0);
                        done = true;
                    }
            });
            Check.Equal(640, total[0]);
        }

        static class SelfMade<T>
        {
            public static readonly int[] Table = new int[N];

            static SelfMade()
            {
                for (int round = 0; round < 3; round++) Device.For(0, N, Add);
                if (typeof(T) == typeof(B)) throw new FormatException();
            }

            public static void Add(int i) => Table[i] += i;
        }

        public static void OneMayRunLoopsOfItsOwn()
        {
            Check.Equal(Fill(N, k => 3 * k), Map(i => SelfMade<A>.Table[i]));
            for (int round = 0; round < 2; round++)
                Check.Throws<TypeInitializationException>(() => Device.For(0, N, SelfMade<B>.Add));
        }

        public static void ThreadsRunItOnce()
        {
            Background.OnThreads(3, thread =>
            {
                var values = new int[N];
                using (var gpu = new Gpu(Device.Options)) gpu.For(0, N, i => values[i] += Setter<char>.Scaled(i));
                Check.Equal(Fill(N, k => 10 * k), values);
            });
            Check.Equal(1, Shared<char>.Runs);
        }
    }
}
