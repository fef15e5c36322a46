// Loops that leave at the first element to pass a test. The CPU tests a vector of elements at once, so the rows
// have many lengths and alignments, cross pages, and have their match anywhere or nowhere.
using System;
using static Conformance.Inputs;

namespace Conformance
{
    static class SearchTests
    {
        const int Rows = 150, Width = 301;

        static int LengthOf(int row) => row * 7 % Width;

        // About one element in a row differs from the rest.
        static T[] Haystack<T>(uint seed, T usual, T rare) => Noise(seed, bits => bits % 200 == 0 ? rare : usual, Rows * Width);

        public static object TheFirstByteThatMatches(Loop loop)
        {
            byte[] text = Haystack<byte>(1, 200, 10);
            var found = new int[Rows];
            loop(0, Rows, y =>
            {
                int k = y % 5;
                while (k < LengthOf(y) && text[y * Width + k] != 10) k++;
                found[y] = k;
            });
            return found;
        }

        public static object SeveralExitsOverElementsOfSeveralSizes(Loop loop)
        {
            short[] levels = Haystack<short>(2, 3, -4);
            double[] samples = Haystack(3, 0.5, double.NaN);
            var found = new double[Rows];
            loop(0, Rows, y =>
            {
                for (int k = 0; k < LengthOf(y); k++)
                {
                    int level = levels[y * Width + k] * y;
                    if (level < -y) { found[y] = level + k; return; }
                    if (!(Math.Abs(samples[y * Width + k]) <= level)) { found[y] = k + 1; return; }
                }
                found[y] = -1;
            });
            return found;
        }

        public static object NeighboursOutOfOrderInJaggedRows(Loop loop)
        {
            long[][] rows = Fill(Rows, y => Noise((uint)y, bits => bits % 200 == 0 ? -1L : 1L << 40, 1 + LengthOf(y)));
            var found = new int[Rows];
            loop(0, Rows, y =>
            {
                long[] row = rows[y];
                int k = 1;
                while (k < row.Length && row[k - 1] <= row[k]) k++;
                found[y] = k;
            });
            return found;
        }

        public static object TestsThatDependOnTheIndexOrSkipElements(Loop loop)
        {
            int[] values = Haystack(4, 250, 20), found = new int[Rows];
            loop(0, Rows, y =>
            {
                int k = 0, j = 0;
                while (k < Width && values[y * Width + k] > k) k++;
                while (j < Width / 2 && values[y * Width + 2 * j] > 20) j++;
                found[y] = 1000 * k + j;
            });
            return found;
        }

        public static object BackwardsAndUpToTheLimitItself(Loop loop)
        {
            short[] levels = Haystack<short>(11, 3, -4);
            long[][] rows = Fill(Rows, y => Noise((uint)y, bits => bits % 200 == 0 ? -1L : 1L << 40, LengthOf(y)));
            var found = new int[Rows, 4];
            loop(0, Rows, y =>
            {
                int down = LengthOf(y), above = LengthOf(y), up = 0;
                while (down >= 0 && levels[y * Width + down] > 0) down--;
                while (above > y % 5 && levels[y * Width + above] >= levels[y * Width + above - 1]) above--;
                while (up <= LengthOf(y) && levels[y * Width + up] > 0) up++;
                found[y, 0] = down;
                found[y, 1] = above;
                found[y, 2] = up;
                found[y, 3] = Array.LastIndexOf(rows[y], -1L);
            });
            return found;
        }

        public static void ACheckOfEachElementFaultsOnlyBeforeTheMatch()
        {
            int[] values = Fill(Rows * Width, at => at % Width == LengthOf(at / Width) ? 0 : 5), found = new int[Rows];
            Action<int> body = y =>
            {
                int k = 0;
                while (k < Width && checked((byte)values[y * Width + k]) != 0) k++;
                found[y] = k;
            };
            values[40 * Width + LengthOf(40) + 1] = -1;
            Device.Gpu.For(0, Rows, body);
            for (int y = 0; y < Rows; y++) Check.Equal(LengthOf(y), found[y]);
            for (int place = 0; place < LengthOf(40); place += 31)
            {
                values[40 * Width + place] = 256;
                Check.Throws<OverflowException>(() => Device.Gpu.For(0, Rows, body));
                values[40 * Width + place] = 5;
            }
        }

        // Of two letters, so that many places match in part. Some patterns are empty, or longer than their text.
        public static object SequencesWithinSequences(Loop loop)
        {
            byte[] bytes = Noise(12, bits => (byte)(bits % 2), Rows * Width);
            string[] texts = Fill(Rows, y => new string(Noise((uint)y, bits => (char)('a' + bits % 2), LengthOf(y))));
            string[] words = Fill(Rows, y => new string(Noise((uint)y + 500, bits => (char)('a' + bits % 2), y % 11)));
            var found = new int[Rows, 3];
            loop(0, Rows, y =>
            {
                found[y, 0] = new ReadOnlySpan<byte>(bytes, y * Width, LengthOf(y)).IndexOf(new ReadOnlySpan<byte>(bytes, y, y % 13));
                found[y, 1] = texts[y].AsSpan().IndexOf(words[y].AsSpan());
#if NET
                found[y, 2] = texts[y].Contains(words[y]) ? 1 : 0;
#endif
            });
            return found;
        }

        public static object IndexOfInSpansAndArrays(Loop loop)
        {
            byte[] bytes = Haystack<byte>(6, 1, 255);
            char[] letters = Haystack(7, 'a', '\uFFFF');
            long[] numbers = Haystack(8, 1L << 32, 0);
            var found = new int[Rows, 4];
            loop(0, Rows, y =>
            {
                found[y, 0] = new Span<byte>(bytes, y * Width, LengthOf(y)).IndexOf((byte)255);
                found[y, 1] = new ReadOnlySpan<char>(letters, y * Width, LengthOf(y)).IndexOf('\uFFFF');
                found[y, 2] = Array.IndexOf(numbers, 0L, y * Width, LengthOf(y));
#if NET
                found[y, 3] = bytes.AsSpan(y * Width, LengthOf(y)).Contains((byte)255) ? 1 : 0;
#endif
            });
            return found;
        }

        public static object SequenceEqualOfRows(Loop loop)
        {
            sbyte[] bytes = Haystack<sbyte>(9, -1, 1);
            int[] numbers = Haystack(10, 0, 1 << 30), zeros = new int[Width];
            var equal = new bool[Rows, 2];
            loop(0, Rows, y =>
            {
                int length = LengthOf(y);
                equal[y, 0] = new Span<sbyte>(bytes, y * Width, length).SequenceEqual(new ReadOnlySpan<sbyte>(bytes, y / 2 * Width, length));
                equal[y, 1] = new ReadOnlySpan<int>(numbers, y * Width, length).SequenceEqual(new ReadOnlySpan<int>(zeros, 0, length + (y % 9 == 0 ? 1 : 0)));
            });
            return equal;
        }

        public static object ASearchOfALocalArray(Loop loop)
        {
            int[] values = Haystack(5, 1, 2), found = new int[Rows];
            loop(0, Rows, y =>
            {
                var own = new int[Width];
                Array.Copy(values, y * Width, own, 0, LengthOf(y));
                int k = 0;
                while (k < Width && own[k] == 1) k++;
                found[y] = k;
            });
            return found;
        }
    }
}
