// Twelve kinds of ordinary C# that GPU compilers have miscompiled, crashed on or refused, each in
// its smallest form. The files on loops, narrow integers, structs and so on cover each kind in depth.
using System;
using System.Runtime.CompilerServices;
using static Conformance.Inputs;

namespace Conformance
{
    static class PitfallTests
    {
        // Short constant loops whose bound is itself visited, counting up, down and by doubling.
        public static object InclusiveBounds(Loop loop)
        {
            uint[] input = Noise(1);
            var result = new uint[N * 4];
            loop(0, N, i =>
            {
                uint up = input[i], down = up, doubling = up;
                for (uint k = 1; k <= 5; k++) up = up * 31 + k;
                for (int k = 6; k >= -3; k -= 3) down = down * 17 + (uint)(k + 3);
                for (uint k = 1; k <= 64; k *= 2) doubling = doubling * 5 + k;
                int last;
                for (last = 7; last <= 7; last++) up ^= 0x55;
                result[i * 4] = up;
                result[i * 4 + 1] = down;
                result[i * 4 + 2] = doubling;
                result[i * 4 + 3] = (uint)last;
            });
            return new Array[] { input, result };
        }

        // A break in the middle of a short loop, with values that rotate and are read after it.
        public static object BreakInShortLoop(Loop loop)
        {
            uint[] input = Noise(2);
            var result = new int[N * 3];
            loop(0, N, i =>
            {
                int stop = (int)(input[i] % 6), older = 2, newer = i, step;
                for (step = 0; step < 4; step++)
                {
                    int held = older;
                    older = newer;
                    if (step == stop) break;
                    newer = held + step;
                }
                for (int pass = 0; pass < 3; pass++)
                {
                    newer *= 3;
                    if (pass == 2) break;
                    newer -= older;
                }
                result[i * 3] = older;
                result[i * 3 + 1] = newer;
                result[i * 3 + 2] = step;
            });
            return new Array[] { input, result };
        }

        // Every comparison and its negation, as a branch and as a value, over all special pairs.
        public static object NanBranches(Loop loop)
        {
            double[] wide = { double.NaN, double.NegativeInfinity, -2.5, 1 / double.NegativeInfinity, 0, 2.5, double.PositiveInfinity };
            float[] narrow = Array.ConvertAll(wide, d => (float)d);
            int count = wide.Length;
            var masks = new int[count * count];
            var notBelow = new bool[count * count];
            var picked = new double[count * count];
            loop(0, count * count, i =>
            {
                double a = wide[i / count], b = wide[i % count];
                float x = narrow[i / count], y = narrow[i % count];
                int m = 0;
                if (a == b) m |= 1;
                if (a != b) m |= 2;
                if (a < b) m |= 4;
                if (a <= b) m |= 8;
                if (a > b) m |= 16;
                if (a >= b) m |= 32;
                if (!(x == y)) m |= 64;
                if (!(x != y)) m |= 128;
                if (!(x < y)) m |= 256;
                if (!(x <= y)) m |= 512;
                if (!(x > y)) m |= 1024;
                if (!(x >= y)) m |= 2048;
                masks[i] = m;
                notBelow[i] = !(a < b);
                picked[i] = a > b ? a : b;
            });
            return new Array[] { wide, narrow, masks, notBelow, picked };
        }

        // Narrowing casts must drop the high bits and then extend by the narrow type's own sign.
        public static object NarrowCasts(Loop loop)
        {
            uint[] input = Noise(4);
            var result = new long[N * 6];
            loop(0, N, i =>
            {
                uint word = input[i];
                byte low = (byte)word;
                result[i * 6] = low > 150 ? low + 1000L : -low;
                result[i * 6 + 1] = (sbyte)word;
                result[i * 6 + 2] = (ushort)(sbyte)word;
                result[i * 6 + 3] = (uint)(short)word;
                result[i * 6 + 4] = (int)((long)word << 7);
                low += 200;
                result[i * 6 + 5] = word + low;
            });
            return new Array[] { input, result };
        }

        struct Colour
        {
            public int R, G, B;
            public Colour(int grey) : this(grey, grey, grey) { }
            public Colour(int r, int g, int b) { R = r; G = g; B = b; }
        }

        // A jump table without a default whose arms construct a struct and leave the body.
        public static object SwitchReturns(Loop loop)
        {
            uint[] input = Noise(5);
            var pixels = new Colour[N];
            loop(0, N, i =>
            {
                switch ((int)(input[i] % 9) - 3)
                {
                    case -1: pixels[i] = new Colour(i); return;
                    case 0: pixels[i] = new Colour(i, 1, 2); return;
                    case 1: pixels[i].G = 77; goto case 3;
                    case 2: pixels[i] = new Colour(-i); break;
                    case 3: pixels[i].R = 5; return;
                }
                pixels[i].B += 1000;
            });
            return new Array[] { input, pixels };
        }

        struct Account
        {
            public bool Open;
            public int Balance;
            public bool Overdrawn, Reviewed;
            public short Branch;
            public bool Odd;
        }

        // One-byte bool fields between wider ones, in an array shared with the host.
        public static object BoolFields(Loop loop)
        {
            Account[] accounts = Array.ConvertAll(Noise(6), v => new Account
            {
                Open = (v & 3) != 0, Balance = (int)(v % 2001) - 1000, Reviewed = (v & 16) != 0, Branch = (short)(v >> 9),
            });
            loop(0, N, i =>
            {
                accounts[i].Overdrawn = accounts[i].Open & accounts[i].Balance < 0;
                accounts[i].Reviewed = !accounts[i].Reviewed;
                Account copy = accounts[i];
                copy.Odd = copy.Open ^ copy.Overdrawn ^ copy.Reviewed;
                if (copy.Odd == copy.Open) copy.Balance += copy.Branch;
                accounts[i] = copy;
            });
            return new Array[] { accounts };
        }

        struct Stamp { public long Ticks; public byte Zone; }

        struct Reading
        {
            public byte Channel;
            public int Low, High;
            public Stamp When;
            public short Gain;
            public double Level;
            public byte Tail;
        }

        // Eight-byte fields that need padding before them, in a local and in an array.
        public static object MixedAlignment(Loop loop)
        {
            Reading[] source = Array.ConvertAll(Noise(7), v => new Reading
            {
                Channel = (byte)v, Low = (int)(v >> 20), High = -(int)(v >> 12), Gain = (short)v, Level = v, Tail = (byte)(v >> 8),
                When = new Stamp { Ticks = (long)v << 21, Zone = (byte)(v >> 24) },
            });
            var target = new Reading[N];
            loop(0, N, i =>
            {
                var r = new Reading();
                r.When.Ticks = source[i].When.Ticks + source[i].High;
                r.When.Zone = source[i].Tail;
                r.Level = source[i].Level - source[i].Gain;
                r.Low = source[i].When.Zone + source[i].Low;
                r.Tail = source[i].Channel;
                target[i] = r;
            });
            return new Array[] { source, target };
        }

        static readonly byte[] DigitSegments = { 63, 6, 91, 79, 102, 109, 125, 7, 255, 239 };
        static readonly long[] PowersOfThousand = { 1, 1000, 1000000, 1000000000, 1000000000000 };

        // Lookup tables in static readonly arrays, one of them walked with foreach.
        public static object StaticTables(Loop loop)
        {
            uint[] input = Noise(8);
            var result = new long[N];
            loop(0, N, i =>
            {
                uint v = input[i];
                long sum = DigitSegments[v % 10] * PowersOfThousand[i % PowersOfThousand.Length];
                foreach (long power in PowersOfThousand)
                    if ((v >> (i % 32)) >= power) sum++;
                result[i] = sum;
            });
            return new Array[] { input, result };
        }

        // A fixed-size local array made inside a branch inside a loop starts zeroed every time.
        public static object ArrayInBranch(Loop loop)
        {
            uint[] input = Noise(9);
            var result = new int[N];
            loop(0, N, i =>
            {
                int total = 1;
                for (int round = 0; round < 3; round++)
                {
                    uint v = input[i] >> (round * 8);
                    if (v % 5 != 0)
                    {
                        var tally = new int[4];
                        for (int k = 0; k < 4; k++) tally[(v >> (2 * k)) & 3]++;
                        for (int k = 0; k < tally.Length; k++) total = total * 5 + tally[k];
                    }
                }
                result[i] = total;
            });
            return new Array[] { input, result };
        }

        struct Pair<T> where T : struct { public T Left, Right; }

        [MethodImpl(MethodImplOptions.NoInlining)]
        static T Choose<T>(Pair<T> pair, bool left) where T : struct { return left ? pair.Left : pair.Right; }

        // Small integers returned from a generic method keep their own sign when widened.
        public static object SmallGenericReturns(Loop loop)
        {
            uint[] input = Noise(10);
            Pair<byte>[] bytes = Array.ConvertAll(input, v => new Pair<byte> { Left = (byte)v, Right = (byte)(v >> 8) });
            Pair<ushort>[] words = Array.ConvertAll(input, v => new Pair<ushort> { Left = (ushort)v, Right = (ushort)(v >> 16) });
            Pair<sbyte>[] signed = Array.ConvertAll(input, v => new Pair<sbyte> { Left = (sbyte)v, Right = (sbyte)(v >> 8) });
            var floats = new float[N];
            var longs = new long[N];
            loop(0, N, i =>
            {
                bool left = i % 3 == 0;
                floats[i] = Choose(bytes[i], left);
                longs[i] = Choose(words[i], left) * 1000L + Choose(signed[i], !left);
            });
            return new Array[] { bytes, words, signed, floats, longs };
        }

        struct Meter
        {
            public int Total;
            [MethodImpl(MethodImplOptions.NoInlining)]
            public int Add(int amount) { Total += amount; return Total; }
        }

        struct Panel { public short Id; public Meter Day, Night; }

        [MethodImpl(MethodImplOptions.NoInlining)]
        static void Halve(ref int value, out int rest) { rest = value & 1; value >>= 1; }

        static ref Meter Either(bool first, ref Meter a, ref Meter b)
        {
            if (first) return ref a;
            return ref b;
        }

        // The same helpers get addresses of nested fields of a local and of an array element.
        public static object NestedFieldAddress(Loop loop)
        {
            Panel[] panels = Array.ConvertAll(Noise(11), v => new Panel { Id = (short)v, Night = new Meter { Total = (int)(v >> 12) } });
            var result = new int[N];
            loop(0, N, i =>
            {
                var local = new Panel();
                local.Night.Add(i + 3);
                panels[i].Day.Add(local.Night.Add(panels[i].Id));
                Halve(ref local.Night.Total, out result[i]);
                Halve(ref panels[i].Night.Total, out local.Day.Total);
                Either((i & 1) == 0, ref local.Day, ref panels[i].Night).Add(9);
                Halve(ref panels[i].Day.Total, out panels[i].Day.Total);
                result[i] += local.Day.Total * 2 + local.Night.Total * 32;
            });
            return new Array[] { panels, result };
        }

        // A masked, shifted byte is a signed int: subtracting from it goes negative, not huge.
        // C# also reduces shift counts modulo the operand width.
        public static object MaskedShiftToFloat(Loop loop)
        {
            uint[] input = Noise(12);
            byte[] packed = Array.ConvertAll(input, v => (byte)(v >> 5));
            var weights = new float[N * 2];
            var shifted = new long[N * 4];
            loop(0, N, i =>
            {
                weights[i * 2] = (((packed[i] & 0xFF) >> 4) - 8) * 0.25f;
                weights[i * 2 + 1] = ((packed[i] & 15) - 8) * 0.25f;
                int count = i - 70;
                uint word = input[i];
                shifted[i * 4] = (word >> count) + 1;
                shifted[i * 4 + 1] = ((int)word >> count) - 1;
                shifted[i * 4 + 2] = (long)(int)word << count;
                shifted[i * 4 + 3] = (long)(~(ulong)word >> count);
            });
            return new Array[] { input, packed, weights, shifted };
        }
    }
}
