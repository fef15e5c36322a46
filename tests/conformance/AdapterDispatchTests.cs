// Which members a snapshot stands for. Registration is permanent, so each test has types of its own.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using ParallelGpu;
using static Conformance.Inputs;

namespace Conformance
{
    static class AdapterDispatchTests
    {
        /// <summary>Elements that no device can reach but through a snapshot, which is a copy.</summary>
        sealed class Cells
        {
            public readonly int[] Values;
            int uses;

            public Cells(uint seed) { Values = Ints(seed); }

            public int Size => Use().Length;

            public int[] Use()
            {
                uses++;
                return Values;
            }

            public GpuCollectionSnapshot<int> Take(int count = N) =>
                new GpuCollectionSnapshot<int>((int[])Values.Clone(), 0, count, commit: all => all.CopyTo(Values, 0), identity: this);
        }

        /// <summary>The tag makes a new type of it.</summary>
        class Column<TTag>
        {
            public readonly Cells Cells = new Cells(1);

            public virtual int Count => Cells.Size;

            public virtual int this[int index]
            {
                get { return Cells.Use()[index]; }
                set { Cells.Use()[index] = value; }
            }
        }

        interface IColumn
        {
            int Count { get; }

            int this[int index] { get; set; }
        }

        static void Adapt<TCollection>(Func<TCollection, Cells> cells) => GpuCollectionAdapters.Register<TCollection, int>(all => cells(all).Take());

        static int Last<TColumn>(TColumn column, int index) where TColumn : IColumn => column[index] + column.Count;

        sealed class TwoFaced : Column<TwoFaced>, IColumn, IReadOnlyList<int>
        {
            public readonly int[] Other = Ints(2);

            static TwoFaced() => Adapt<TwoFaced>(column => column.Cells);

            int IColumn.Count => -5;

            int IReadOnlyCollection<int>.Count => -70;

            int IColumn.this[int index]
            {
                get { return Other[index]; }
                set { Other[index] = value; }
            }

            int IReadOnlyList<int>.this[int index] => ~this[index];

            public IEnumerator<int> GetEnumerator() => null;

            IEnumerator IEnumerable.GetEnumerator() => null;
        }

        public static object ExplicitMembersRunThemselves(Loop loop)
        {
            var own = new TwoFaced();
            IColumn column = own;
            IReadOnlyList<int> list = own;
            loop(0, N, i =>
            {
                own[i] += own.Count + column.Count + list.Count;
                column[i] += list[i] + Last(own, i) + ((IColumn)own)[i] + ((TwoFaced)column)[i];
            });
            return new[] { own.Cells.Values, own.Other };
        }

        class Plain : Column<Plain>, IColumn
        {
            static Plain() => Adapt<Plain>(column => column.Cells);
        }

        sealed class Heir : Plain { }

        sealed class Hider : Plain
        {
            public new int Count => base.Count / 2;

            public new int this[int index]
            {
                get { return base[index] - 1; }
                set { base[index] = value * 2; }
            }
        }

        sealed class Reimplementer : Plain, IColumn
        {
            int IColumn.Count => 9;
        }

        public static object SubclassesInheritHideAndReimplement(Loop loop)
        {
            Plain[] all = { new Plain(), new Heir(), new Hider(), new Reimplementer() };
            var hider = (Hider)all[2];
            loop(0, N, i =>
            {
                foreach (Plain column in all) column[i] += column.Count + Last<IColumn>(column, i);
                hider[i] += hider.Count;
            });
            return all.Select(column => column.Cells.Values).ToArray();
        }

        class Open
        {
            public readonly int[] Values = Ints(3);

            static Open() => GpuCollectionAdapters.Register<Open, int>(open => new GpuCollectionSnapshot<int>(
                (int[])open.Values.Clone(), commit: all => all.CopyTo(open.Values, 0)));

            public virtual int Count => Values.Length;

            public virtual int this[int index]
            {
                get { return Values[index]; }
                set { Values[index] = value; }
            }
        }

        sealed class ReadsMore : Open { public override int this[int index] { get { return base[index] + 7; } } }
        sealed class WritesMore : Open { public override int this[int index] { set { base[index] = value * 3; } } }
        sealed class CountsLess : Open { public override int Count => base.Count - 11; }

        public static object OverridesRunThemselves(Loop loop)
        {
            Open[] all = { new Open(), new ReadsMore(), new WritesMore(), new CountsLess() };
            loop(0, N, i =>
            {
                foreach (Open open in all)
                {
                    open[i] += open.Count;
                    open[i] ^= open[i] >> 3;
                }
            });
            return all.Select(open => open.Values).ToArray();
        }

        sealed class Overrider : Plain { public override int this[int index] { get { return -base[index]; } } }

        sealed class AdaptedOverrider : Plain
        {
            static AdaptedOverrider() => GpuCollectionAdapters.Register<AdaptedOverrider, int>(column =>
                new GpuCollectionSnapshot<int>(Fill(N, k => column[k]), isReadOnly: true));

            public override int this[int index] { get { return -base[index]; } }
        }

        public static void AnOverrideRunsUnlessItHasItsOwnAdapter()
        {
            Plain column = new Overrider();
            var output = new int[N];
            Action run = () => Device.For(0, N, i => output[i] = column[i]);
            run();
            Check.Equal(Fill(N, k => column[k]), output);
            Array.Clear(output, 0, N);
            column = new AdaptedOverrider();
            run();
            Check.Equal(Fill(N, k => column[k]), output);
        }

        abstract class Outline
        {
            public readonly Cells Cells = new Cells(4);

            static Outline() => Adapt<Outline>(outline => outline.Cells);

            public abstract int Length { get; }

            public abstract int this[int index] { get; set; }
        }

        sealed class Filled : Outline
        {
            public override int Length => Cells.Size;

            public override int this[int index]
            {
                get { return Cells.Use()[index]; }
                set { Cells.Use()[index] = value; }
            }
        }

        public static object AnAbstractMemberStandsForItsImplementation(Loop loop)
        {
            var filled = new Filled();
            Outline outline = filled;
            loop(0, N, i => { filled[i] += outline.Length; outline[i] ^= filled.Length; });
            return filled.Cells.Values;
        }

        interface IFront { Cells Front { get; } int Count { get; } int this[int index] { get; set; } }
        interface IBack : IFront { Cells Back { get; } new int Count { get; } new int this[int index] { get; set; } }

        sealed class Sheet : IBack
        {
            static Sheet()
            {
                Adapt<IFront>(sheet => sheet.Front);
                GpuCollectionAdapters.Register<IBack, int>(sheet => sheet.Back.Take(N - 1));
            }

            public Cells Front { get; } = new Cells(5);

            public Cells Back { get; } = new Cells(6);

            int IFront.Count => Front.Size;

            int IBack.Count => Back.Size - 1;

            public int this[int index] => 13;

            int IFront.this[int index]
            {
                get { return Front.Use()[index]; }
                set { Front.Use()[index] = value; }
            }

            int IBack.this[int index]
            {
                get { return Back.Use()[index]; }
                set { Back.Use()[index] = value; }
            }
        }

        public static object OneVariableReachesTheAdapterOfEachMember(Loop loop)
        {
            var sheet = new Sheet();
            IBack back = sheet;
            IFront other = new Sheet();
            loop(0, N - 1, i =>
            {
                IFront front = i % 3 == 0 ? other : back;
                front[i] += back[i] + 2 * front.Count + sheet[i];
                back[i] -= ((IFront)back)[i] + back.Count;
            });
            return new[] { sheet.Front.Values, sheet.Back.Values, other.Front.Values };
        }

        interface ITagged<out TTag> { Cells Cells { get; } int this[int index] { get; } }

        sealed class Tagged : Column<Tagged>, ITagged<string>, ITagged<int>
        {
            static Tagged() => Adapt<ITagged<object>>(tagged => tagged.Cells);

            Cells ITagged<string>.Cells => Cells;

            Cells ITagged<int>.Cells => null;

            int ITagged<int>.this[int index] => index * index;
        }

        // The class also adds a setter to the interface's indexer.
        public static object GenericAndVariantInterfaces(Loop loop)
        {
            var tagged = new Tagged();
            ITagged<object> asObject = tagged;
            ITagged<string> asString = tagged;
            ITagged<int> asNumber = tagged;
            loop(0, N, i => { tagged[i] += asNumber[i]; tagged[i] ^= asObject[i] / 2 + asString[i] / 8; });
            return tagged.Cells.Values;
        }

        sealed class SparseVector : Column<SparseVector>
        {
            static SparseVector() => Adapt<SparseVector>(vector => vector.Cells);

            public override int Count => 3;

            public int Length => N;
        }

        public static object ACountBesideALengthRunsItself(Loop loop)
        {
            var vector = new SparseVector();
            loop(0, N, i => vector[i] += 1000 * vector.Count + vector.Length);
            return vector.Cells.Values;
        }

        interface IShelf { Cells Cells { get; } int this[int index] { get; set; } }

        struct Shelf : IShelf, IColumn
        {
            public Cells Own, Shelved;

            static Shelf()
            {
                Adapt<Shelf>(shelf => shelf.Own);
                Adapt<IShelf>(shelf => shelf.Cells);
            }

            public static Shelf Create() => new Shelf { Own = new Cells(7), Shelved = new Cells(8) };

            public int Count => Own.Size;

            Cells IShelf.Cells => Shelved;

            public int this[int index]
            {
                get { return Own.Use()[index]; }
                set { Own.Use()[index] = value; }
            }

            int IShelf.this[int index]
            {
                get { return Shelved.Use()[index]; }
                set { Shelved.Use()[index] = value; }
            }

            int IColumn.this[int index]
            {
                get { return -index; }
                set { }
            }
        }

        static void Negate<TShelf>(TShelf shelf, int index) where TShelf : IShelf => shelf[index] = -shelf[index];

        public static object StructsBoxedAndConstrained(Loop loop)
        {
            Shelf shelf = Shelf.Create();
            IShelf boxed = shelf;
            IColumn column = shelf;
            loop(0, N, i =>
            {
                Negate(shelf, i);
                shelf[i] += boxed[i] + Last(shelf, i);
                boxed[i] += column[i] + column.Count;
            });
            return new[] { shelf.Own.Values, shelf.Shelved.Values };
        }

        sealed class Packet : List<int>
        {
            static Packet() => GpuCollectionAdapters.Register<Packet, int>(packet =>
                new GpuCollectionSnapshot<int>(packet.ToArray(), 1, packet.Count, identity: packet));

            public Packet() : base(Ints(9, N + 1)) { }

            public new int Count => base.Count - 1;

            public new int this[int index]
            {
                get { return base[index + 1]; }
                set { base[index + 1] = value; }
            }
        }

        static int Header(List<int> list) => list[0] + list.Count;

        static int HeaderOf<TList>(TList list) where TList : IReadOnlyList<int> => list[0] + list.Count;

        static List<int> AsList(List<int> list) => list;

        public static object AListSubclassWithItsOwnIndexer(Loop loop)
        {
            var packet = new Packet();
            loop(0, N, i =>
            {
                packet[i] += Header(packet) + HeaderOf(packet) + packet.Count;
                ((IList<int>)packet)[i + 1] ^= ((List<int>)packet)[i + 1] >> 2;
            });
            return packet.ToArray();
        }

        sealed class Tail : List<int> { }

        public static void AnInheritedListIndexerIsTheSnapshotOnlyOnTheSubclass()
        {
            GpuCollectionAdapters.Register<Tail, int>(all => new GpuCollectionSnapshot<int>(all.ToArray(), 1, 2, identity: all));
            var tail = new Tail { 10, 20, 30 };
            List<int> list = tail;
            var seen = new int[8];
            Device.For(0, 1, i =>
            {
                tail[i] += 1;
                tail[i + 1] = i == 0 ? tail[i] + 1 : 0;
                AsList(tail)[i] = i == 0 ? 11 : tail[i];
                seen[0] = tail[i] + tail.Count;
                seen[1] = Header(tail);
                seen[2] = HeaderOf(tail);
                seen[3] = AsList(tail)[i];
                seen[4] = ((IList<int>)tail)[i];
                seen[5] = (i == 0 ? list : tail)[i];
                seen[6] = (i != 0 ? tail : list)[i];
                foreach (int value in tail) seen[7] += value;
            });
            Check.Equal(new[] { 23, 14, 14, 11, 11, 11, 11, 54 }, seen);
        }

        sealed class Weights : List<int>
        {
            public readonly float[] Factors = Fill(N, k => k / 4f);

            static Weights() => GpuCollectionAdapters.Register<Weights, float>(weights => new GpuCollectionSnapshot<float>(weights.Factors));

            public Weights() : base(Ints(10)) { }

            public new float this[int index] => Factors[index];
        }

        public static object AHiddenIndexerOfAnotherElementType(Loop loop)
        {
            var weights = new Weights();
            loop(0, N, i => AsList(weights)[i] += (int)weights[i]);
            return weights.ToArray();
        }

        public static object AnAdaptedInterfaceLeavesArraysAlone(Loop loop)
        {
            IFront sheet = new Sheet();
            loop(0, N, i => sheet[i] += new int[2, 3].Length + "text".Length);
            return sheet.Front.Values;
        }

#if NET
        interface IDefaulted
        {
            Cells Cells { get; }

            int Count => Cells.Size;

            int this[int index] => Cells.Use()[index];
        }

        interface IRedefaulted : IDefaulted { int IDefaulted.Count => 4; }

        class Defaulted : IDefaulted
        {
            static Defaulted() => Adapt<IDefaulted>(column => column.Cells);

            public Cells Cells { get; } = new Cells(11);
        }

        sealed class Redefaulted : Defaulted, IRedefaulted { }

        sealed class Implemented : Defaulted, IDefaulted { public int this[int index] => index * 5; }

        public static object DefaultMembersAndTheirReplacements(Loop loop)
        {
            IDefaulted[] all = { new Defaulted(), new Redefaulted(), new Implemented() };
            var output = new int[N];
            loop(0, N, i => output[i] = all[i % 3][i] + all[i % 3].Count);
            return output;
        }
#endif
    }
}
