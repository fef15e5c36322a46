// Reproducible inputs.
using System;

namespace Bench
{
    struct Rgba
    {
        public byte R, G, B, A;
    }

    /// <summary>A position with the mass in W, or a velocity with W unused.</summary>
    struct Vec4
    {
        public float X, Y, Z, W;
    }

    static class Workload
    {
        /// <summary>Far more than fits in a cache.</summary>
        public const int Large = 1 << 24;

        /// <summary>As in "16M", "64K" or "100".</summary>
        public static string Size(int count) => count % (1 << 20) == 0 ? (count >> 20) + "M" : count % 1024 == 0 ? (count >> 10) + "K" : count.ToString();

        public static uint Hash(int index, uint seed)
        {
            uint hash = (uint)index * 0x9E3779B1u + seed * 0x85EBCA6Bu;
            hash = (hash ^ (hash >> 16)) * 0x7FEB352Du;
            hash = (hash ^ (hash >> 15)) * 0x846CA68Bu;
            return hash ^ (hash >> 16);
        }

        static float Unit(int index, uint seed) => (Hash(index, seed) >> 8) / 16777216f;

        public static T[] Fill<T>(int count, Func<int, T> element)
        {
            var array = new T[count];
            for (int i = 0; i < count; i++) array[i] = element(i);
            return array;
        }

        public static float[] Floats(int count, uint seed, double low = 0, double high = 1) =>
            Fill(count, i => (float)(low + (high - low) * Unit(i, seed)));

        public static double[] Doubles(int count, uint seed) => Fill(count, i => (double)Unit(i, seed));

        public static int[] Ints(int count, uint seed, int limit) => Fill(count, i => (int)(Hash(i, seed) % limit));

        public static T[] AsFlat<T>(T[] elements, int columns) => elements;

        public static T[,] AsRectangular<T>(T[] elements, int columns)
        {
            var grid = new T[elements.Length / columns, columns];
            Buffer.BlockCopy(elements, 0, grid, 0, Buffer.ByteLength(elements));
            return grid;
        }

        public static T[][] AsJagged<T>(T[] elements, int columns) => Fill(elements.Length / columns, row => Fill(columns, k => elements[row * columns + k]));

        public static double[,] Grid(int rows, int columns, uint seed) => AsRectangular(Doubles(rows * columns, seed), columns);

        public static double[][] Jagged(int rows, int columns, uint seed) => Fill(rows, row => Doubles(columns, Hash(row, seed)));

        /// <summary>Zeros and at most 2^24 ones, whose sum is exact in any order.</summary>
        public static float[] Bits(int count, uint seed) => Fill(count, i => Hash(i, seed) % (2 + count / Large * 2) == 0 ? 1f : 0f);

        public static float[] BlurWeights()
        {
            int[] binomial = { 1, 4, 6, 4, 1 };
            return Fill(25, k => binomial[k / 5] * binomial[k % 5] / 256f);
        }

        public static byte[] Bytes(int count, uint seed) => Fill(count, i => (byte)Hash(i, seed));

        public static Rgba[] Pixels(int count, uint seed) => Fill(count, i =>
        {
            uint bits = Hash(i, seed);
            return new Rgba { R = (byte)bits, G = (byte)(bits >> 8), B = (byte)(bits >> 16), A = (byte)(bits >> 24) };
        });

        public static Vec4[] Vectors(int count, uint seed) => Fill(count, i => new Vec4
        {
            X = Unit(4 * i, seed), Y = Unit(4 * i + 1, seed), Z = Unit(4 * i + 2, seed), W = Unit(4 * i + 3, seed),
        });
    }
}
