// The framework's sorts in a kernel. They are not stable, and must still leave equal keys as the host does.
using System;
using System.Collections.Generic;
using static Conformance.Inputs;

namespace Conformance
{
    static class SortTests
    {
        const int Rows = 70;

        static T[][] Table<T>(Func<uint, T> make) => Fill(Rows, r => Fill(r < 40 ? r : r * 3, k => make(Hash(k, (uint)r))));

        public static object AWindow(Loop loop)
        {
            uint[] input = Noise(1);
            int length = N % 7 + 21;
            var medians = new uint[N];
            loop(0, N, i =>
            {
                var window = new uint[length];
                for (int k = 0; k < length; k++) window[k] = input[(i + k) % N];
                Array.Sort(window);
                medians[i] = window[length / 2];
            });
            return medians;
        }

        public static object ZerosOfBothSignsAndNaNs(Loop loop)
        {
            double[][] rows = Table(bits => bits % 9 == 0 ? BitConverter.Int64BitsToDouble(0x7FF8000000000000 + bits)
                : bits % 9 < 3 ? 0.0 : bits % 9 < 5 ? -0.0 : (int)bits / 1e8);
            long[][] results = Table(bits => 0L);
            loop(0, Rows, i =>
            {
                Array.Sort(rows[i]);
                for (int k = 0; k < rows[i].Length; k++) results[i][k] = BitConverter.DoubleToInt64Bits(rows[i][k]);
            });
            return results;
        }

        public static object NumbersWhoseTiesAreAlike(Loop loop)
        {
            long[][] wide = Table(bits => (long)(int)bits << 20);
            byte[][] repeated = Table(bits => (byte)(bits % 3 * 100));
            float[][] real = Table(bits => bits % 7 == 0 ? float.NegativeInfinity : (int)bits % 50);
            int[][] patterned = Fill(Rows, r => r == 1 ? WorstInput(200) : Fill(r * 3, k => r % 2 == 0 ? Math.Min(k, r * 3 - k) : k % 11));
            loop(0, Rows, i => { Array.Sort(wide[i]); Array.Sort(repeated[i]); Array.Sort(real[i]); Array.Sort(patterned[i]); });
            return new object[] { wide, repeated, real, patterned };
        }

        public static object EqualKeysWithValues(Loop loop)
        {
            float[][] keys = Table(bits => bits % 13 == 0 ? float.NaN : bits % 5);
            uint[][] values = Table(bits => bits);
            loop(0, Rows, i => Array.Sort(keys[i], values[i]));
            return values;
        }

        struct Entry : IComparable<Entry>
        {
            public int Key, Value;
            public int CompareTo(Entry other) => Key - other.Key;
        }

        public static object ARangeOfStructs(Loop loop)
        {
            Entry[][] rows = Table(bits => new Entry { Key = (int)(bits % 6), Value = (int)bits });
            loop(2, Rows, i => Array.Sort(rows[i], 1, rows[i].Length - 2));
            return rows;
        }

        sealed class ByLowBits : IComparer<uint>
        {
            public int Compare(uint left, uint right) => (int)(left & 7) - (int)(right & 7);
        }

        public static object ByADelegateAndByAComparer(Loop loop)
        {
            uint[][] first = Table(bits => bits), second = Table(bits => bits);
            var comparer = new ByLowBits();
            loop(0, Rows, i =>
            {
                Array.Sort(first[i], (left, right) => (left % 5).CompareTo(right % 5));
                Array.Sort(second[i], comparer);
            });
            return new[] { first, second };
        }

        // McIlroy's adversary fixes each key only when the host's sort must know it, and so finds its worst input.
        static int[] WorstInput(int length)
        {
            int[] keys = Fill(length, k => length), order = Fill(length, k => k);
            int fixedCount = 0, candidate = 0;
            Array.Sort(order, (left, right) =>
            {
                if (keys[left] == length && keys[right] == length && fixedCount < length / 3)
                    keys[left == candidate ? left : right] = fixedCount++;
                candidate = keys[left] == length ? left : keys[right] == length ? right : candidate;
                return keys[left] - keys[right];
            });
            return Fill(length, k => keys[k] == length ? length + k % 4 : keys[k]);
        }

        public static object AnInputThatNeedsTheHeap(Loop loop)
        {
            int[][] keys = { WorstInput(200), WorstInput(255), WorstInput(256) };
            int[][] values = Fill(3, r => Fill(keys[r].Length, k => k));
            loop(0, 3, i => Array.Sort(keys[i], values[i]));
            return values;
        }

#if !__MonoCS__
        public static object ASpanOnTheStack(Loop loop)
        {
            uint[] input = Noise(2);
            var results = new float[N];
            loop(0, N, i =>
            {
                Span<float> window = stackalloc float[i % 30 + 1];
                for (int k = 0; k < window.Length; k++) window[k] = (int)input[(i + k) % N];
                window.Sort();
                window[1..].Reverse();
                results[i] = window[i % window.Length];
            });
            return results;
        }
#endif

        public static void ARangePastTheEnd() => Oracle.MustFault(Device.For, () =>
        {
            uint[][] rows = Table(bits => bits);
            return new Trial(0, Rows, i => Array.Sort(rows[i], 0, Math.Min(i, 39) + (i == 20 ? 1 : 0)), rows);
        });

        public static void AComparisonThatThrows() => Oracle.MustFault(Device.For, () =>
        {
            uint[][] rows = Table(bits => bits % 500);
            return new Trial(0, Rows, i => Array.Sort(rows[i], (left, right) => (int)(1000 / left) - (int)(1000 / right)), rows);
        });

        public static void AComparisonThatIsNotConsistent() => Oracle.MustFault(Device.For, () =>
        {
            uint[][] rows = Table(bits => bits);
            return new Trial(0, Rows, i => Array.Sort(rows[i], (left, right) => -1), rows);
        });
    }
}
