// What reading a loop's captures costs the host, and what it leaves behind.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class MarshallingTests
    {
        static int[] table = { 1, 2, 3 };
        static KeyValuePair<int, double> pair = new KeyValuePair<int, double>(4, 5);

        public static void AWarmCallAllocatesNothing()
        {
            var list = new List<int> { 0 };
            int[][] rows = { new[] { 1 } };
            Func<int, int> twice = value => 2 * value;
            using (GpuBuffer<int> buffer = Device.Gpu.Allocate<int>(1))
            {
                GpuView<int> view = buffer.View;
                Action<int> body = i => list[i] = twice(rows[i][0]) + table[i] + pair.Key + view[i];
                Check.AllocatesNothing(() => Device.Gpu.For(0, 1, body));
                Check.Equal(7, list[0]);
            }
        }

        static int[] replaceable;

        public static void AStaticsOldValueIsNotKeptAlive() => Check.KeepsNothingAlive(() =>
        {
            replaceable = new int[N];
            Device.For(0, N, i => replaceable[i] = i);
            return Interlocked.Exchange(ref replaceable, null);
        });

        sealed class Wrapped
        {
            static Wrapped() => GpuCollectionAdapters.Register<Wrapped, int>(wrapped => new GpuCollectionSnapshot<int>(wrapped.Items));

            public int[] Items;

            public int this[int index] => Items[index];
        }

        static int[] young;

        public static void EveryKindOfRouteSurvivesCollections() => WhileCollecting(200, RunOverYoungObjects);

        static void WhileCollecting(int rounds, Action<int> run)
        {
            using (Background.Collector())
                for (int round = 0; round < rounds; round++) run(round);
        }

        static void RunOverYoungObjects(int seed)
        {
            const int Count = 3000;
            young = Fill(Count, k => k + seed);
            List<int>[] lists = Fill(Count, k => new List<int> { k });
            int[][,] grids = Fill(Count, k => new[,] { { 0, k } });
            Func<int, int>[] functions = Fill(Count, k => new Func<int, int>(value => value + k));
            var wrapped = new Wrapped { Items = Fill(Count, k => k) };
            Device.For(0, Count, i => lists[i][0] += functions[i](young[i]) + grids[i][0, 1] + wrapped[i]);
            Check.Equal(Fill(Count, k => 5 * k + seed), Array.ConvertAll(lists, list => list[0]));
        }

        const int ManyRows = 70001;

        public static object ManyRowsWithNullEmptyAndSharedOnes(Loop loop)
        {
            int[] shared = { 5, 6 }, sizes = new int[ManyRows];
            int[][] input = Fill(ManyRows, k => k % 11 == 0 ? null : k % 13 == 0 ? shared : Fill(k % 4, cell => k + cell));
            var output = new List<long[]>(Fill(ManyRows, k => new long[1 + k % 3]));
            KeyValuePair<int, string>[] named = Fill(ManyRows, k => new KeyValuePair<int, string>(k, k.ToString()));
            Memory<short>[] slices = Fill(ManyRows, k => new Memory<short>(new[] { (short)1, (short)k }, 1, 1));
            loop(0, ManyRows, i =>
            {
                int[] row = input[i];
                Span<short> slice = slices[i].Span;
                sizes[i] = row == null ? -1 : row.Length;
                for (int k = 0; k < sizes[i]; k++) output[i][i % 3] += row[k] + named[i].Value[0] + slice[0];
            });
            return new object[] { sizes, output.ToArray() };
        }

        public static void AFaultAmongManyRowsChangesNothing()
        {
            int[][] rows = Fill(ManyRows, k => new int[2]);
            Action run = () => Device.For(0, ManyRows, i => rows[i][1] = 1);
            rows[ManyRows - 1] = null;
            Check.Throws<NullReferenceException>(run);
            rows[ManyRows - 1] = new int[1];
            Check.Throws<IndexOutOfRangeException>(run);
            Check.True(Array.TrueForAll(rows, row => row[row.Length - 1] == 0), "a row changed");
        }

        public static void ManyRowsAreReadAnewOnEveryCall()
        {
            int[][] rows = Fill(ManyRows, k => new[] { k }), others = Fill(ManyRows, k => new[] { 1, -k });
            var lasts = new int[ManyRows];
            Action[] changes =
            {
                () => { },
                () => rows[ManyRows - 1] = new[] { 1, 2, 3 },
                () => rows[0] = null,
                () => rows[0] = rows[1],
                () => rows[300] = new int[0],
                () => Array.Reverse(rows),
                () => { int[][] first = rows; rows = others; others = first; },
                // The collector is likely to put rows of another length at the same addresses.
                () => { Array.Clear(rows, 0, ManyRows); GC.Collect(); for (int k = 0; k < ManyRows; k++) rows[k] = new[] { k }; },
                () => { Array.Clear(rows, 0, ManyRows); GC.Collect(); for (int k = 0; k < ManyRows; k++) rows[k] = new[] { k, 7 }; },
            };
            Func<int[], int> lastOf = row => row == null ? -2 : row.Length == 0 ? -1 : row[row.Length - 1];
            foreach (Action change in changes)
            {
                change();
                for (int call = 0; call < 2; call++)
                {
                    Device.For(0, ManyRows, i => lasts[i] = lastOf(rows[i]) + lastOf(others[i]));
                    Check.Equal(Fill(ManyRows, k => lastOf(rows[k]) + lastOf(others[k])), lasts);
                }
            }
        }

#if NET
        // A background collection frees a large row, and a shorter one takes its address before any other
        // collection. A long chain keeps the collector from reaching the row while it is still there,
        // and the fillers leave it the only gap.
        public static void ARowFreedInTheBackgroundIsForgotten()
        {
            const int Rows = 2048, Large = 22000;
            var jagged = new WeakReference(null);
            object chain = Chain(jagged, Rows, 5000000);
            var fillers = new List<int[]>();
            FirstLength(jagged);
            bool wasReused = false;
            for (int round = 0; round < 40 && !wasReused; round++)
            {
                long address = SetFirstRow(jagged, Large);
                GC.Collect();
                long finished = GC.GetGCMemoryInfo(GCKind.Background).Index;
                GC.Collect(2, GCCollectionMode.Forced, blocking: false);
                Check.Equal(Large, FirstLength(jagged));
                SetFirstRow(jagged, 1);
                Check.True(SpinWait.SpinUntil(() => GC.GetGCMemoryInfo(GCKind.Background).Index != finished, 60000),
                    "no background collection finished");
                int collections = GC.CollectionCount(0);
                for (int tries = 0; tries < 100 && !wasReused; tries++)
                {
                    wasReused = SetFirstRow(jagged, Large - 1) == address && GC.CollectionCount(0) == collections;
                    fillers.Add(FirstRow(jagged));
                }
                Check.Equal(Large - 1, FirstLength(jagged));
            }
            Check.True(wasReused, "no row took the address of one freed in the background");
            GC.KeepAlive(chain);
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        static object Chain(WeakReference jagged, int rows, int links)
        {
            object chain = jagged.Target = Fill(rows, k => new int[1]);
            for (int link = 0; link < links; link++) chain = new StrongBox<object>(chain);
            return chain;
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        static long SetFirstRow(WeakReference jagged, int length) =>
            Marshal.UnsafeAddrOfPinnedArrayElement(((int[][])jagged.Target)[0] = new int[length], 0);

        [MethodImpl(MethodImplOptions.NoInlining)]
        static int[] FirstRow(WeakReference jagged) => ((int[][])jagged.Target)[0];

        [MethodImpl(MethodImplOptions.NoInlining)]
        static int FirstLength(WeakReference jagged)
        {
            var rows = (int[][])jagged.Target;
            var lengths = new int[rows.Length];
            Device.Gpu.For(0, rows.Length, i => lengths[i] = rows[i].Length + rows[i][0]);
            return lengths[0];
        }
#endif

        public static void ManyRowsSurviveCollections() => WhileCollecting(20, round =>
        {
            int[][] rows = Fill(ManyRows, k => new[] { k, 0 });
            Device.For(0, ManyRows, i =>
            {
                for (int step = 0; step < 100; step++) rows[i][step & 1] += step;
            });
            for (int k = 0; k < ManyRows; k++) Check.True(rows[k][0] == k + 2450 && rows[k][1] == 2500, "a row is wrong");
        });

        static int NextLine([CallerLineNumber] int line = 0) => line + 1;

        public static void AFaultNamesItsSourceLine()
        {
            var output = new int[1];
            int line = NextLine();
            Exception error = Check.Throws<IndexOutOfRangeException>(() => Device.For(0, 2, i => output[i] = 1));
            Check.Mentions(error, "MarshallingTests.cs:" + line, "iteration 1");
        }

        [ThreadStatic]
        static int perThread;

        public static void AThreadStaticIsRefused()
        {
            var output = new int[1];
            perThread = 1;
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, 1, i => output[i] = perThread)), "thread-static");
        }

        static class Nested
        {
            public static readonly int[] Squares = Build();

            static Nested() { }

            static int[] Build()
            {
                var squares = new int[N];
                Device.For(0, N, i => squares[i] = i * i);
                return squares;
            }
        }

        public static void ATypeInitialiserMayRunLoops()
        {
            var output = new int[N];
            Device.For(0, N, i => output[i] = Nested.Squares[i]);
            Check.Equal(Fill(N, i => i * i), output);
        }

        static void Store<T>(int[] output) => Device.For(0, 1, i => output[i] = Tag<T>.Value);

        static class Tag<T>
        {
            public static int Value;
        }

        // The runtime shares one body of code among reference types.
        public static void DelegatesThatShareCodeAreToldApart()
        {
            Tag<string>.Value = 1;
            Tag<object>.Value = 2;
            int[] first = new int[1], second = new int[1];
            for (int round = 0; round < 2; round++)
            {
                Store<string>(first);
                Store<object>(second);
                Check.Equal(12, 10 * first[0] + second[0]);
            }
        }
    }
}
