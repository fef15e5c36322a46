// Integers below 32 bits: cut on every store, extended by their own sign on every load.
using System;
using System.Runtime.CompilerServices;
using static Conformance.Inputs;

namespace Conformance
{
    static class NarrowIntegerTests
    {
        public static void Operators() => Table.Binary(Edges.Int32, (operation, a, b) =>
        {
            sbyte tiny = (sbyte)a;
            byte octet = (byte)a;
            short half = (short)a;
            ushort word = (ushort)a;
            char letter = (char)a;
            switch (operation)
            {
                case 0: return tiny += (sbyte)b;
                case 1: return octet -= (byte)b;
                case 2: return half *= (short)b;
                case 3: return word *= (ushort)b;
                case 4: return tiny /= (sbyte)(b | 1);
                case 5: return half %= (short)(b | 1);
                case 6: return octet <<= b;
                case 7: return tiny >>= b;
                case 8: return word >>= b;
                case 9: return ++tiny * 65536L + --octet + ++letter * 256L;
                case 10: return ~octet + (long)-word;
                case 11: return Table.Pack(tiny < (byte)b, octet == (sbyte)b, half > (ushort)b, word <= (short)b, letter > 'a', tiny == octet);
                case 12: return (uint)tiny + (long)(ulong)half;
                case 13: return (ushort)tiny ^ (sbyte)word << 16 ^ (short)octet << 8;
                case 14: return (long)(tiny * 0.5f + octet * 0.25 + half + (float)word);
                case 15: return checked(++octet);
                case 16: return checked(--half);
                case 17: return checked((byte)tiny + (sbyte)octet);
                default: return Table.End<long>();
            }
        });

        // Neighbours belong to other iterations, so a store must not be wider than its element.
        public static object ArrayElements(Loop loop)
        {
            sbyte[] tiny = Noise(1, v => (sbyte)v);
            byte[] octets = Noise(2, v => (byte)v);
            short[] halves = Noise(3, v => (short)v);
            ushort[] words = Noise(4, v => (ushort)v);
            char[] letters = Noise(5, v => (char)v);
            var sums = new long[N];
            loop(1, N - 1, i =>
            {
                sums[i] = tiny[i] + 3L * octets[i] + 5L * halves[i] + 7L * words[i] + 11L * letters[i];
                if (i % 3 != 0) tiny[i] -= 100;
                octets[i] += 200;
                if (i % 5 != 0) halves[i] *= 9;
                words[i] = (ushort)~words[i];
                letters[i]++;
                sums[i] = sums[i] * 31 + tiny[i] + octets[i] + halves[i] + words[i];
            });
            return new object[] { tiny, octets, halves, words, letters, sums };
        }

        enum Small : sbyte { Low = -100, High = 100 }

        struct Box<T>
        {
            public T Value;
            public T Read() => Value;
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        static T Same<T>(T value) => value;

        static T Pick<T>(bool first, T a, T b) => first ? Same(a) : new Box<T> { Value = b }.Read();

        static void Assign<T>(out T target, T value) => target = value;

        static T Through<T>(bool first, T a, T b)
        {
            T result;
            Assign(out result, Pick(first, a, b));
            return result;
        }

        public static object GenericArgumentsAndResults(Loop loop)
        {
            uint[] input = Noise(6);
            var results = new double[N, 7];
            loop(0, N, i =>
            {
                uint a = input[i], b = a >> 11;
                bool first = i % 3 == 0;
                results[i, 0] = Through(first, (sbyte)a, (sbyte)b);
                results[i, 1] = Through(first, (byte)a, (byte)b);
                results[i, 2] = Through(first, (short)a, (short)b);
                results[i, 3] = Through(first, (ushort)a, (ushort)b) + Through(first, (char)b, (char)a);
                results[i, 4] = Through(first, a, ~b);
                results[i, 5] = (long)Through(first, (Small)a, Small.Low);
                results[i, 6] = Through(first, a > b << 11, (b & 1) == 0) ? 1 : -1;
            });
            return results;
        }

        public static object ShiftedAndMaskedBitsBecomeFloats(Loop loop)
        {
            uint[] words = Noise(7);
            byte[] packed = Noise(8, v => (byte)v);
            sbyte[] signed = Noise(9, v => (sbyte)v);
            var results = new double[N, 8];
            loop(0, N, i =>
            {
                uint word = words[i];
                int count = i - 130;
                results[i, 0] = (packed[i] >> (i & 7) & 3) - 2f;
                results[i, 1] = (float)((packed[i] >> 4) - 8) + ((signed[i] & 0xFF) >> 4) * (signed[i] >> 4);
                results[i, 2] = (float)((word >> 28) - 8);
                results[i, 3] = (float)((int)(word >> 28) - 8);
                results[i, 4] = (double)(packed[i] << 24) + (uint)(packed[i] << 24);
                results[i, 5] = (double)(word >> count) - ((int)word >> count);
                results[i, 6] = (double)((long)word << count);
                results[i, 7] = (double)((ulong)word << 32 >> count >> 11) + (packed[i] << count);
            });
            return results;
        }

        [Flags]
        enum Wide : ulong { None = 0, First = 1, Last = 1UL << 63 }

        public static object Enums(Loop loop)
        {
            Small[] levels = Noise(10, v => (Small)v);
            Wide[] flags = Noise(11, v => (Wide)(v & 1) | (Wide)((ulong)(v & 2) << 62));
            Small threshold = Small.Low;
            loop(0, N, i =>
            {
                if (levels[i] > threshold && flags[i] > Wide.First) levels[i] = Small.High;
                else levels[i]--;
                flags[i] = (flags[i] & Wide.Last) != Wide.None ? flags[i] ^ Wide.First : ~flags[i];
            });
            return new object[] { levels, flags };
        }
    }
}
