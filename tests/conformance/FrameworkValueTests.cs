// The framework's everyday value types, which Mono and .NET write in different ways.
using System;
using System.Drawing;
using System.Linq;
using static Conformance.Inputs;

namespace Conformance
{
    static class FrameworkValueTests
    {
        static T[] Each<T>(Loop loop, Func<int, T> value, int count = N)
        {
            var results = new T[count];
            loop(0, count, i => results[i] = value(i));
            return results;
        }

        static decimal[] Decimals(uint seed) => Fill(N, k =>
            new decimal((int)Hash(k, seed), k % 3 == 0 ? 0 : (int)Hash(k, seed + 1), k % 5 == 0 ? (int)(Hash(k, seed + 2) >> 12) : 0, k % 4 == 1, (byte)(7 + Hash(k, seed + 3) % 22)));

        public static object DecimalSums(Loop loop)
        {
            decimal[] a = Decimals(1), b = Decimals(5);
            return Each(loop, i => (a[i] + b[i], -a[i] - 1.5m, a[i] < b[i], a[i] == b[i], Math.Abs(a[i]), Math.Max(a[i], i)));
        }

        public static object DecimalProducts(Loop loop)
        {
            decimal[] a = Decimals(1), b = Decimals(5);
            return Each(loop, i => (a[i] / 1000000000m * (b[i] / 1000), a[i] % b[i]));
        }

        public static object DecimalRoundingAndConversions(Loop loop)
        {
            decimal[] a = Decimals(9);
            double[] reals = Doubles(10);
            return Each(loop, i => (Math.Round(a[i], 2), Math.Round(a[i], 1, MidpointRounding.AwayFromZero), Math.Floor(a[i]), (double)a[i], (decimal)reals[i], (decimal)(float)reals[i], (int)(decimal)reals[i]));
        }

        public static object Tuples(Loop loop)
        {
            var keys = Noise(11, bits => ((byte)(bits & 1), (long)(bits >> 31), (bits & 6) == 0 ? double.NaN : bits & 2));
            var pairs = Noise(12, bits => ((Access)(bits & 1), ((int)(bits >> 31), (bits & 2) == 0)));
            return Each(loop, i => (keys[i].Equals(keys[0]), keys[i].CompareTo(keys[(i + 1) % N]), pairs[i].Equals(pairs[1])));
        }

        [Flags]
        enum Access : byte { Read = 1, Write = 2, Run = 128 }

        public static object HasFlag(Loop loop)
        {
            Access[] rights = Noise(13, bits => (Access)bits);
            return Each(loop, i => (rights[i].HasFlag(Access.Read), rights[i].HasFlag(Access.Write | Access.Run), rights[0].HasFlag(rights[i] & Access.Run), ((Access)i).HasFlag(i > 99 ? Access.Write : Access.Read)));
        }

        enum Wide : long { Far = long.MinValue }

        public static object EnumsAreCompared(Loop loop)
        {
            Access[] rights = Noise(20, bits => (Access)(bits & 131));
            Wide[] wides = Noise(21, bits => (Wide)((long)bits << 62));
            return Each(loop, i => (rights[i].Equals(rights[0]), rights[i].CompareTo(rights[0]), wides[i].CompareTo(wides[0]),
                (rights[i], wides[i]).CompareTo((rights[1], wides[1])), (rights[i], wides[i]).Equals((rights[1], wides[1]))));
        }

        static int Bit(bool value, int position) => value ? 1 << position : 0;

        public static object KindsOfCharacter(Loop loop) => Each(loop, i =>
        {
            char c = (char)i;
            return Bit(char.IsDigit(c), 0) | Bit(char.IsLetter(c), 1) | Bit(char.IsLetterOrDigit(c), 2) | Bit(char.IsWhiteSpace(c), 3)
                | Bit(char.IsUpper(c), 4) | Bit(char.IsLower(c), 5) | Bit(char.IsPunctuation(c), 6) | Bit(char.IsControl(c), 7)
                | Bit(char.IsNumber(c), 8) | Bit(char.IsSymbol(c), 9) | Bit(char.IsSeparator(c), 10) | Bit(char.IsSurrogate(c), 11)
                | (int)char.GetUnicodeCategory(c) << 12;
        }, 65536);

        public static object CharactersOfAString(Loop loop)
        {
            string text = new string(Noise(14, bits => (char)(bits % 3 == 0 ? bits >> 21 : bits >> 25)));
            return Each(loop, i => (char.IsDigit(text, i), char.IsUpper(text, i), char.GetNumericValue(text[i])));
        }

        public static object InvariantCase(Loop loop) => Each(loop, i => (char.ToUpperInvariant((char)i), char.ToLowerInvariant((char)i)), 1500);

        public static object IndexOf(Loop loop)
        {
            int[] ints = Noise(15, bits => (int)(bits % 500));
            float[] floats = Noise(16, bits => bits % 9 == 0 ? float.NaN : bits % 50);
            byte[] bytes = Noise(17, bits => (byte)bits);
            Access[] rights = Noise(18, bits => (Access)bits);
            var list = ints.ToList();
            return new object[]
            {
                Each(loop, i => (Array.IndexOf(ints, i), Array.IndexOf(ints, i, i), Array.IndexOf(floats, floats[i], i / 2, 100), Array.IndexOf(bytes, (byte)i), Array.LastIndexOf(ints, i))),
                Each(loop, i => (list.IndexOf(i), list.Contains(i), Array.IndexOf(rights, (Access)i))),
            };
        }

        static byte Clamp(int value) => (byte)Math.Max(0, Math.Min(255, value));

        public static object Colours(Loop loop)
        {
            int[] pixels = Noise(19, bits => (int)bits);
            Color[] palette = { Color.Red, Color.FromArgb(9, 8, 7), Color.Transparent, Color.Empty, Color.CornflowerBlue };
            Color tint = Color.Goldenrod;
            return Each(loop, i =>
            {
                Color pixel = Color.FromArgb(pixels[i]), other = i % 7 == 0 ? Color.Black : palette[i % 5];
                return (Color.FromArgb(pixel.A, Clamp(pixel.R + tint.R - 99), other.G, pixel.B ^ other.B).ToArgb(), Color.FromArgb(i & 255, other).ToArgb(),
                    pixel.GetBrightness(), pixel.GetHue(), other.GetSaturation(), other == Color.Red, other.IsEmpty);
            });
        }

        public static void AColourOutOfRangeThrows()
        {
            Check.True(Oracle.Compare(Device.For, () =>
            {
                var results = new int[N];
                return new Trial(0, N, i => results[i] = Color.FromArgb(i, 0, 0).ToArgb(), results);
            }), "nothing threw");
        }

#if NET
        interface IShape
        {
            float Width { get; }
            float Area() => Width * Width;
            sealed float Twice() => 2 * Area();
            static float Unit => 0.5f;
        }

        interface IRound : IShape { float IShape.Area() => 3 * Width * Width; }
        sealed class Square : IShape { public float Width { get; set; } }
        class Disc : IRound { public float Width { get; set; } }
        struct Tile : IShape { public float Width { get; set; } }

        public static object DefaultInterfaceMembers(Loop loop)
        {
            IShape[] shapes = Fill(N, k => k % 3 == 0 ? new Square { Width = k } : k % 3 == 1 ? new Disc { Width = k } : (IShape)new Tile { Width = k });
            return Each(loop, i => (shapes[i].Area(), shapes[i].Twice() * IShape.Unit));
        }
#endif
    }
}
