// Collection adapters. Registration is permanent, so each test has types of its own.
using System;
using System.Buffers;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class AdapterTests
    {
        /// <summary>Its accessors cannot run anywhere; the tag makes a new type of it.</summary>
        class Opaque<TTag>
        {
            public Func<GpuCollectionSnapshot<int>> Snapshot;

            public int Count { get { throw new NotImplementedException(); } }

            [IndexerName("At")]
            public int this[int index]
            {
                get { throw new NotImplementedException(); }
                set { throw new NotImplementedException(); }
            }

            [IndexerName("At")]
            public int this[long index] => 40;

            public int First() => this[0];
        }

        sealed class Adapted : Opaque<Adapted>
        {
            static Adapted() => GpuCollectionAdapters.Register<Adapted, int>(collection => collection.Snapshot());

            public Adapted(Func<GpuCollectionSnapshot<int>> snapshot) { Snapshot = snapshot; }

            public Adapted(int[] buffer, Action<int[]> commit = null, object identity = null)
                : this(() => new GpuCollectionSnapshot<int>(buffer, commit: commit, identity: identity)) { }
        }

        public static void TheIndexerAndCountMeanTheSlice()
        {
            int[] buffer = { 1, 2, 3, 4, 5 }, committed = null;
            int captures = 0;
            var slice = new Adapted(() => { captures++; return new GpuCollectionSnapshot<int>(buffer, 1, 3, commit: all => committed = (int[])all.Clone()); });
            for (int call = 0; call < 2; call++) Device.For(0, 3, i => slice[i] += 10 * slice.Count);
            Check.Equal(new[] { 1, 62, 63, 64, 5 }, committed);
            Check.Equal(2, captures);
        }

        public static void FaultsCommitNothing()
        {
            var buffer = new int[5];
            int commits = 0, end = 4;
            bool readOnly = false;
            var slice = new Adapted(() => new GpuCollectionSnapshot<int>(buffer, 1, 3, readOnly, all => commits++));
            Action run = () => Device.For(0, end, i => slice[i] = 1);
            Check.Throws<IndexOutOfRangeException>(run);
            end = 3;
            readOnly = true;
            Check.Throws<InvalidOperationException>(run);
            slice.Snapshot = () => default(GpuCollectionSnapshot<int>);
            Check.Throws<InvalidOperationException>(run);
            slice.Snapshot = () => { throw new FormatException(); };
            Check.Throws<FormatException>(run);
            slice = null;
            Check.Throws<NullReferenceException>(run);
            Check.Equal(new int[5], buffer);
            Check.Equal(0, commits);
        }

        public static void OnlyWrittenStoragesAreCommitted()
        {
            var log = new List<string>();
            int[] shared = new int[N];
            Adapted input = new Adapted(Ints(1), all => log.Add("input")), reader = new Adapted(shared, all => log.Add("reader"), new object());
            Adapted writer = new Adapted(shared, all => log.Add("writer"), new object());
            Device.For(0, N, i => writer[i] = input[i] + reader.Count);
            log.Sort();
            Check.Equal(new[] { "reader", "writer" }, log.ToArray());
            Check.Equal(Fill(N, i => Ints(1)[i] + N), shared);
        }

        public static void OneIdentityIsOneStorage()
        {
            object identity = new object();
            var commits = new List<int[]>();
            Adapted first = new Adapted(new int[2], null, identity), second = new Adapted(new int[2], commits.Add, identity);
            Action run = () => Device.For(0, 2, i => { first[i] = 3; second[i] += 4; });
            run();
            Check.Equal(new[] { new[] { 7, 7 } }, commits.ToArray());
            second = new Adapted(new int[3], null, identity);
            Check.Throws<InvalidOperationException>(run);
        }

        public static void AnArrayOrListIdentityAliasesDirectCaptures()
        {
            int[] array = { 1, 2 };
            var list = new List<int>(8) { 10, 20 };
            var commits = new List<int[]>();
            Adapted ofArray = new Adapted(new[] { 1, 2 }, commits.Add, array), ofList = new Adapted(list.ToArray(), commits.Add, list);
            Device.For(0, 2, i => { array[i]++; ofList[i] += ofArray[i]; list[i]++; });
            commits.Sort((left, right) => left[0] - right[0]);
            Check.Equal(new[] { new[] { 2, 3 }, new[] { 13, 24 } }, commits.ToArray());
            Check.Equal(new[] { 13, 24 }, list.ToArray());
        }

        public static void ARectangularIdentityIsThatStorage()
        {
            var grid = (int[,])Array.CreateInstance(typeof(int), new[] { 2, 3 }, new[] { -1, 4 });
            var commits = new List<int[]>();
            var cells = new Adapted(() => new GpuCollectionSnapshot<int>(grid.Cast<int>().ToArray(), 1, 4, commit: commits.Add, identity: grid));
            int end = 4;
            Action run = () => Device.For(0, end, i =>
            {
                cells[i] += i + 1;
                grid[(i + 1) / 3 - 1, (i + 1) % 3 + 4] *= 10;
                cells[i]++;
            });
            run();
            end = 5;
            Check.Throws<IndexOutOfRangeException>(run);
            Check.Equal(new[] { 0, 11, 21, 31, 41, 0 }, grid.Cast<int>().ToArray());
            Check.Equal(new[] { new[] { 0, 11, 21, 31, 41, 0 } }, commits.ToArray());

            var cube = new int[2, 1, 2];
            var uncommitted = new Adapted(new int[4], null, cube);
            Device.For(0, 4, i => uncommitted[i] = i + 1);
            Check.Equal(new[] { 1, 2, 3, 4 }, cube.Cast<int>().ToArray());
        }

        public static void AnIdentityOfAnotherElementTypeOrLengthIsRejected()
        {
            object[] identities =
            {
                new int[3], new int[2, 2], new List<int>(2) { 1 }, new Unpinnable<int>(1, 2, 3),
                new uint[2], new float[1, 2], new int[2][], new string[2], new List<float> { 1, 2 }, new Unpinnable<float>(1, 2),
            };
            var output = new int[1];
            int commits = 0;
            foreach (object identity in identities)
                Check.About(identity.GetType().ToString(), () =>
                {
                    var adapted = new Adapted(new int[2], all => commits++, identity);
                    Check.Mentions(Check.Throws<InvalidOperationException>(() => Device.For(0, 1, i => output[i] = ++adapted[i])),
                        nameof(Adapted), "identity", "element type and length");
                });
            Check.Equal(0, output[0] + commits);
        }

        sealed class Lender : Unpinnable<int>
        {
            public Lender() : base(1, 2, 3) { }

            public override Memory<int> Memory => new Memory<int>(Items, 1, 2);
        }

        public static void AMemoryManagerIdentityMayLendPartOfAnArray()
        {
            var lender = new Lender();
            int[] items = lender.Items, committed = null;
            var adapted = new Adapted(new[] { 2, 3 }, all => committed = all, lender);
            Device.For(0, 2, i => { adapted[i] *= 10; items[i + 1]++; });
            Check.Equal(new[] { new[] { 1, 21, 31 }, new[] { 21, 31 } }, new[] { items, committed });
        }

        class Unpinnable<T> : MemoryManager<T>
        {
            public readonly T[] Items;

            public Unpinnable(params T[] items) { Items = items; }

            public override Span<T> GetSpan() => Items;

            public override MemoryHandle Pin(int elementIndex) { throw new NotSupportedException(); }

            public override void Unpin() { }

            protected override void Dispose(bool disposing) { }
        }

        public static void AMemoryManagerIdentityIsUpdatedBeforeTheCommit()
        {
            var manager = new Unpinnable<int>(1, 2, 3);
            Memory<int> direct = manager.Memory;
            int[][] seen = null;
            var adapted = new Adapted(new[] { 1, 2, 3 }, all => seen = new[] { all, (int[])manager.Items.Clone() }, manager);
            Device.For(0, 3, i => { adapted[i] *= 10; direct.Span[i] += 1; });
            Check.Equal(new[] { new[] { 11, 21, 31 }, new[] { 11, 21, 31 } }, seen);
        }

        struct Tape
        {
            public Dictionary<int, int[]> Reels;
            public byte Reel;

            static Tape() => GpuCollectionAdapters.Register<Tape, int>(tape => new GpuCollectionSnapshot<int>(tape.Reels[tape.Reel]));

            public Tape(params int[] cells)
            {
                Reel = 3;
                Reels = new Dictionary<int, int[]> { { Reel, cells } };
            }

            public int this[int index]
            {
                get { return -1; }
                set { }
            }

            public static int ByReference(ref Tape tape) => tape[0];

            public static void Add(Tape target, Tape source, int index) => target[index] += source[index];
        }

        sealed class Deck
        {
            public readonly Tape Tape = new Tape(100, 200);
        }

        public static void AnAdaptedStructMayBeCopied()
        {
            Tape target = new Tape(1, 2), source = new Tape(10, 20);
            Tape[] shelf = { new Tape(1000), new Tape(2000) };
            var deck = new Deck();
            Device.For(0, 2, i =>
            {
                Tape.Add(target, source, i);
                Tape copy = target, shelved = shelf[i];
                copy[i] += deck.Tape[i] + Tape.ByReference(ref shelved) + 10000 * Tape.ByReference(ref source);
            });
            Check.Equal(new[] { 101111, 102222 }, target.Reels[3]);
        }

        public static void AnIterationMayChooseAmongAdaptedStructs()
        {
            Tape first = new Tape(1), second = new Tape(2), third = new Tape(3);
            int[] output = new int[3], marks = new int[3];
            Device.For(0, 3, i =>
            {
                Tape chosen = i == 0 ? first : second;
                if (i == 2)
                {
                    chosen = third;
                    marks[i] = 1;
                }
                output[i] = chosen[0];
            });
            Check.Equal(new[] { 1, 2, 3 }, output);
        }

        sealed class Bag : System.Collections.ObjectModel.Collection<int> { }

        public static void BehindAListInterfaceABadIndexIsOutOfRange()
        {
            GpuCollectionAdapters.Register<Bag, int>(all => new GpuCollectionSnapshot<int>(new[] { 5 }));
            var bag = new Bag();
            IList<int> list = bag;
            var output = new int[2];
            Device.For(0, 1, i => output[i] = ++list[i]);
            Check.Equal(6, output[0]);
            Check.Throws<ArgumentOutOfRangeException>(() => Device.For(0, 2, i => output[i] = list[i]));
            Check.Throws<ArgumentOutOfRangeException>(() => Device.For(0, 2, i => list[i] = 1));
            Check.Throws<IndexOutOfRangeException>(() => Device.For(0, 2, i => output[i] = bag[i]));
        }

        public static void AChangedCopyOfAnAdaptedStructIsRefused()
        {
            Tape tape = new Tape(1), other = new Tape(2);
            var output = new int[1];
            Check.Mentions(Check.Throws<NotSupportedException>(() => Device.For(0, 1, i => { Tape copy = tape; copy.Reel++; output[i] = copy[0]; })), "unchanged copy");
            Check.Throws<NotSupportedException>(() => Device.For(0, 1, i => { Tape copy = tape; copy.Reel = other.Reel; output[i] = copy[0]; }));
        }

        public static void AWriteThatIsNotReachedCommitsNothing()
        {
            const int Count = 100000;
            int commits = 0;
            var wanted = new int[Count];
            var adapted = new Adapted(new int[Count], all => commits++);
            Action run = () => Device.Gpu.For<int>(0, Count, i => { if (wanted[i] != 0) adapted[i] = 0; });
            run();
            Check.Equal(0, commits);
            wanted[Count - 7] = 1;
            run();
            Check.Equal(1, commits);
        }

        public static void OfManyAdaptedCollectionsOnlyTheWrittenAreCommitted()
        {
            var log = new List<int>();
            Adapted[] all = Fill(5, k => new Adapted(new int[1], buffer => log.Add(k)));
            Device.For(0, 5, i => { if (i % 2 == 1) all[i][0] = i; });
            Check.Equal(new[] { 1, 3 }, log.ToArray());
        }

        public static void AWriteThroughADirectCaptureIsCommitted()
        {
            int[] buffer = { 1 }, committed = null;
            var adapted = new Adapted(buffer, all => committed = (int[])all.Clone());
            Device.For(0, 1, i => buffer[i] = adapted[i] + 1);
            Check.Equal(new[] { 2 }, committed);
            int[][] rows = Fill(10000, k => k == 3 ? buffer : new int[1]);
            Device.For(0, rows.Length, i => rows[i][0] = i + adapted.Count);
            Check.Equal(new[] { 4 }, committed);
        }

        public static void CallbacksMayUseTheSameExecutor()
        {
            var buffer = new int[N];
            int total = 0;
            var nested = new Adapted(() =>
            {
                Device.For(0, N, i => buffer[i] = i);
                return new GpuCollectionSnapshot<int>(buffer, commit: all => total = Device.Gpu.Reduce(all, new Int32Sum()));
            });
            Device.For(0, N, i => nested[i] *= 2);
            Check.Equal(N * (N - 1), total);
        }

        static Action whenInitialised;

        static class Late<TTag>
        {
            static Late() => whenInitialised();

            public static void Touch() { }
        }

        public static void WhatAStaticConstructorChangesIsReadAgain()
        {
            int[] source = { 1 }, wanted = { 1 };
            int commits = 0;
            var adapted = new Adapted(() => new GpuCollectionSnapshot<int>((int[])source.Clone(), commit: all => { source = all; commits++; }));
            whenInitialised = () => source[0] = 20;
            Device.For(0, 1, i => { if (wanted[i] != 0) Late<Adapted>.Touch(); adapted[i]++; });
            Check.Equal(new[] { 21, 1 }, new[] { source[0], commits });

            var manager = new Unpinnable<int>(1);
            Memory<int> memory = manager.Memory;
            whenInitialised = () => manager.Items[0] = 30;
            Device.For(0, 1, i => { if (wanted[i] != 0) Late<int>.Touch(); memory.Span[i] += 1; });
            Check.Equal(31, manager.Items[0]);
        }

        public static void DisposalInsideACallbackStopsTheLoop()
        {
            var output = new int[1];
            using (var gpu = new Gpu(Device.Options))
            {
                GpuBuffer<int> buffer = gpu.Upload(new[] { 1 });
                GpuView<int> view = buffer.View;
                IDisposable victim = buffer;
                var disposer = new Adapted(() => { victim.Dispose(); return new GpuCollectionSnapshot<int>(output); });
                Check.Throws<ObjectDisposedException>(() => gpu.For(0, 1, i => disposer[i] = view[i]));
                victim = gpu;
                Check.Throws<ObjectDisposedException>(() => gpu.For(0, 1, i => disposer[i] = 1));
            }
            Check.Equal(0, output[0]);
        }

        public static void OtherMembersSeeTheSnapshotThroughTheIndexer()
        {
            var output = new int[1];
            var adapted = new Adapted(new[] { 7 });
            Device.For(0, 1, i => output[i] = adapted.First() + adapted[0L]);
            Check.Equal(47, output[0]);
        }

        interface ISeries { int this[int index] { get; } }
        interface ISignal { int this[int index] { get; } }
        class Series : ISeries { public int this[int index] => -1; }
        sealed class Both : Series, ISignal { }

        public static void TheDeclaredTypeDecidesThenTheObjects()
        {
            GpuCollectionAdapters.Register<ISeries, int>(series => new GpuCollectionSnapshot<int>(new[] { 1 }));
            GpuCollectionAdapters.Register<ISignal, int>(signal => new GpuCollectionSnapshot<int>(new[] { 2 }));
            var both = new Both();
            ISeries asSeries = both;
            ISignal asSignal = both;
            var plain = new Series();
            var output = new int[1];
            Device.For(0, 1, i => output[i] = 100 * asSeries[i] + 10 * asSignal[i] + plain[i]);
            Check.Equal(121, output[0]);
            Check.Throws<NotSupportedException>(() => Device.For(0, 1, i => output[i] = both[i]));
        }

        sealed class Window : List<int> { }

        public static void AListSubclassIsAPlainListBehindTheListTypes()
        {
            GpuCollectionAdapters.Register<Window, int>(all => new GpuCollectionSnapshot<int>(all.ToArray(), 1, 2, identity: all));
            var window = new Window { 1, 2, 3, 4 };
            List<int> list = window;
            IReadOnlyList<int> readOnly = window;
            var output = new int[1];
            Device.For(0, 1, i => output[i] = 1000 * window[i] + 100 * window.Count + 10 * list[i] + readOnly.Count);
            Check.Equal(2214, output[0]);
        }

        struct Strip
        {
            public Dictionary<int, int[]> Pages;

            public int Length => Pages[0].Length;

            public int this[int index]
            {
                get { return Pages[0][index]; }
                set { Pages[0][index] = value; }
            }
        }

        public static void AdaptsAStruct()
        {
            GpuCollectionAdapters.Register<Strip, int>(value => new GpuCollectionSnapshot<int>(value.Pages[0]));
            var strip = new Strip { Pages = new Dictionary<int, int[]> { { 0, new[] { 1, 2, 3 } } } };
            Device.For(0, 3, i => strip[i] *= strip.Length);
            Check.Equal(new[] { 3, 6, 9 }, strip.Pages[0]);
        }

        sealed class Compiled { public int this[int index] => index; }

        public static void RegistrationIsChecked()
        {
            Func<object, GpuCollectionSnapshot<int>> capture = any => new GpuCollectionSnapshot<int>(new int[0]);
            Check.Throws<ArgumentNullException>(() => GpuCollectionAdapters.Register<string[], string>(null), "capture");
            Check.Throws<NotSupportedException>(() => GpuCollectionAdapters.Register<string[], string>(any => default(GpuCollectionSnapshot<string>)));
            Check.Throws<InvalidOperationException>(() => GpuCollectionAdapters.Register<int[], int>(capture));
            Check.Throws<InvalidOperationException>(() => GpuCollectionAdapters.Register<IList<int>, int>(capture));
            Check.Throws<ArgumentException>(() => GpuCollectionAdapters.Register<string, int>(capture), "capture");
            GpuCollectionAdapters.Register<Opaque<int>, int>(capture);
            Check.Throws<InvalidOperationException>(() => GpuCollectionAdapters.Register<Opaque<int>, int>(capture));

            var compiled = new Compiled();
            var output = new int[2];
            Device.For(0, 2, i => output[i] = compiled[i]);
            Check.Throws<InvalidOperationException>(() => GpuCollectionAdapters.Register<Compiled, int>(capture));
        }

        public static void SnapshotsAreChecked()
        {
            var buffer = new int[3];
            Check.Throws<ArgumentNullException>(() => new GpuCollectionSnapshot<int>(null), "buffer");
            Check.Throws<ArgumentOutOfRangeException>(() => new GpuCollectionSnapshot<int>(buffer, 4, 0), "offset");
            Check.Throws<ArgumentOutOfRangeException>(() => new GpuCollectionSnapshot<int>(buffer, 1, 3), "count");
            var whole = new GpuCollectionSnapshot<int>(buffer);
            Check.True(whole.Identity == buffer && whole.Count == 3 && whole.Commit == null && !whole.IsReadOnly, "the defaults");
        }
    }
}
