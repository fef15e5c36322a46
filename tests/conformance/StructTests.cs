// Structs keep the host's layout, and are copied exactly where C# copies them.
using System.Runtime.InteropServices;
using static Conformance.Inputs;

namespace Conformance
{
    static class StructTests
    {
        struct Switches
        {
            public bool A, B, C;
            public char Letter;
            public bool D;
            public long Wide;
            public bool E;
        }

        static void Flip(ref bool flag) => flag = !flag;

        public static object BoolFieldsAndElements(Loop loop)
        {
            Switches[] items = Noise(1, v => new Switches { A = (v & 1) != 0, C = (v & 2) != 0, D = (v & 4) != 0, Letter = (char)v, Wide = v });
            bool[] flags = Noise(2, v => v % 3 == 0);
            var captured = new Switches { B = true, E = true, Letter = 'é' };
            bool inverted = true;
            loop(0, N, i =>
            {
                Switches copy = items[i];
                copy.B = copy.A != flags[i] & captured.B;
                copy.E |= copy.Letter > captured.Letter ^ inverted;
                Flip(ref copy.C);
                if (copy.D) items[i] = copy;
                Flip(ref items[i].D);
                Flip(ref flags[i]);
                flags[i] &= items[i].C == captured.E || captured.A;
            });
            return new object[] { items, flags };
        }

        struct Three { public byte A, B, C; }

        struct Padded
        {
            public byte Head;
            public double Wide;
            public Three Odd;
            public short Half;
            public float Single;
            public byte Tail;
        }

        [StructLayout(LayoutKind.Sequential, Pack = 1)]
        struct Packed
        {
            public byte Head;
            public double Wide;
            public short Half;
            public int Word;
        }

        [StructLayout(LayoutKind.Auto)]
        struct Reordered
        {
            public byte Head;
            public long Wide;
            public short Half;
            public Packed Inner;
        }

        [StructLayout(LayoutKind.Sequential, Size = 22)]
        struct Oversized { public short Half; }

        public static object PaddingAndPacking(Loop loop)
        {
            Padded[] padded = Noise(3, v => new Padded { Head = (byte)v, Wide = v, Odd = new Three { B = (byte)(v >> 8) }, Half = (short)v, Single = v >> 9 });
            Packed[] packed = Noise(4, v => new Packed { Head = (byte)v, Wide = v * 0.1, Half = (short)v, Word = (int)v });
            Three[] threes = Noise(5, v => new Three { A = (byte)v, C = (byte)(v >> 8) });
            var reordered = new Reordered[N];
            var oversized = new Oversized[N];
            Packed bias = packed[7];
            loop(0, N, i =>
            {
                Three held = threes[i];
                threes[i] = padded[i].Odd;
                padded[i].Odd = held;
                padded[i].Tail = (byte)(packed[i].Head + padded[i].Head);
                packed[i].Wide += padded[i].Wide - padded[i].Single + bias.Wide;
                packed[i].Word ^= bias.Word + padded[i].Half;
                reordered[i] = new Reordered { Head = held.C, Wide = (long)packed[i].Word << 20, Half = packed[i].Half, Inner = packed[i] };
                oversized[i].Half = reordered[i].Inner.Half;
            });
            return new object[] { padded, packed, threes, reordered, oversized };
        }

        [StructLayout(LayoutKind.Explicit)]
        struct Overlay
        {
            [FieldOffset(0)] public double Number;
            [FieldOffset(0)] public long Bits;
            [FieldOffset(4)] public float Upper;
            [FieldOffset(1)] public byte Second;
            [FieldOffset(6)] public short Top;
        }

        public static object ExplicitLayout(Loop loop)
        {
            Overlay[] items = Noise(6, v => new Overlay { Number = v * 0.37 });
            var results = new double[N];
            loop(0, N, i =>
            {
                var local = new Overlay { Bits = items[i].Bits };
                if (i % 2 == 0) local.Second = 9;
                local.Top -= 16;
                results[i] = local.Number + local.Upper;
                items[i].Upper *= 0.5f;
                items[i].Bits += local.Second + items[i].Top;
            });
            return new object[] { items, results };
        }

        unsafe struct Samples
        {
            public byte Count;
            public fixed short Values[5];
        }

        static unsafe int Exchange(ref Samples samples, int index, int value)
        {
            fixed (short* values = samples.Values)
            {
                int old = values[index];
                values[index] = (short)value;
                samples.Count++;
                return old;
            }
        }

        public static object FixedBuffers(Loop loop)
        {
            var items = new Samples[N];
            for (int k = 0; k < N * 5; k++) Exchange(ref items[k / 5], k % 5, k);
            var results = new int[N];
            loop(0, N, i =>
            {
                Samples copy = items[i];
                Exchange(ref copy, i % 5, -i);
                results[i] = Exchange(ref items[i], i % 3, Exchange(ref copy, i % 4, 0));
            });
            return new[] { results, Fill(N * 5, k => Exchange(ref items[k / 5], k % 5, 0)) };
        }

        struct Counter
        {
            public int Value;
            public int Next() => ++Value;
            public void Reset(int value) => this = new Counter { Value = value };
            public int this[int scale] => Value * scale;
            public static Counter operator +(Counter a, Counter b) => new Counter { Value = a.Value + b.Value };
            public static implicit operator Counter(int value) => new Counter { Value = value };
        }

        struct Holder
        {
            public readonly Counter Frozen;
            public Counter Live;
            public Counter Copy => Live;

            public Holder(int value)
            {
                Frozen = value;
                Live = Frozen + 1;
            }
        }

        static int Spend(Counter counter) => counter.Next() + counter.Next();

        public static object CopiesAreIndependent(Loop loop)
        {
            Holder[] holders = Noise(7, v => new Holder((int)(v >> 20)));
            var results = new int[N];
            loop(0, N, i =>
            {
                Holder before = holders[i];
                holders[i].Frozen.Next();
                holders[i].Copy.Next();
                holders[i].Live.Next();
                Counter a = before.Live, b = i;
                for (int k = 0; k < i % 4; k++)
                {
                    Counter held = a;
                    a = b;
                    b = held + b.Next();
                }
                if (i % 5 == 0) holders[i] = new Holder(holders[i].Live.Value + holders[i].Frozen.Value);
                if (i % 7 == 0) holders[i].Live.Reset(a[3]);
                results[i] = Spend(a) + a.Value * 7 + (i % 2 == 0 ? b : before.Frozen).Next() + b[11] + before.Live.Value;
            });
            return new object[] { holders, results };
        }

        struct Quad<T> { public T A, B, C, D; }

        struct Empty { }

        static Quad<T> Rotate<T>(Quad<T> quad) => new Quad<T> { A = quad.B, B = quad.C, C = quad.D, D = quad.A };

        public static object LargeNestedAndEmpty(Loop loop)
        {
            var items = new Quad<Quad<Quad<float>>>[37];
            for (int k = 0; k < items.Length; k++) items[k].A.B.C = items[k].D.D.D = k + 0.5f;
            var empties = new Quad<Empty>[items.Length];
            loop(0, items.Length, i =>
            {
                for (int k = 0; k < i % 4; k++) items[i] = Rotate(items[i]);
                items[i].C = Rotate(items[i].C);
                if (i % 9 == 0) items[i].A = default(Quad<Quad<float>>);
                empties[i] = Rotate(empties[i]);
            });
            return items;
        }

        interface IGrowing
        {
            int Grow(int amount);
        }

        struct Adding : IGrowing
        {
            public int Total;
            public int Grow(int amount) => Total += amount;
        }

        struct Doubling : IGrowing
        {
            public long Total;
            int IGrowing.Grow(int amount) => (int)(Total = Total * 2 + amount);
        }

        static int GrowTwice<T>(ref T growing, int amount) where T : IGrowing => growing.Grow(amount) + growing.Grow(1);

        static T Larger<T>(T a, T b) where T : System.IComparable<T> => a.CompareTo(b) > 0 ? a : b;

        static T Create<T>() where T : struct => default(T);

        public static object ConstrainedCalls(Loop loop)
        {
            Adding[] adding = Noise(8, v => new Adding { Total = (short)v });
            var results = new double[N];
            loop(0, N, i =>
            {
                Doubling doubling = Create<Doubling>();
                results[i] = Larger(GrowTwice(ref adding[i], i), GrowTwice(ref doubling, i)) + Larger(doubling.Total * 0.5, 100);
            });
            return new object[] { adding, results };
        }

        static int? Halve(int? value) => value % 2 == 0 ? value / 2 : null;

        public static object NullablesAndTuples(Loop loop)
        {
            int?[] optional = Noise(9, v => v % 4 == 0 ? null : (int?)(v >> 20));
            var tuples = Noise(10, v => ((byte)v, v * 0.5, ((short)v, v % 2 == 0)));
            var threes = new Three?[N];
            loop(0, N, i =>
            {
                int? half = Halve(optional[i]);
                double weight = tuples[i].Item2;
                tuples[i] = ((byte)(half ?? 7), half > 500 ? weight : -weight, ((short)optional[i].GetValueOrDefault(), half.HasValue));
                optional[i] = half + tuples[i].Item3.Item1;
                if (half != null) threes[i] = new Three { B = (byte)half.Value };
            });
            return new object[] { optional, tuples, threes };
        }
    }
}
