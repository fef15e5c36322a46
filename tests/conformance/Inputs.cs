// Reproducible test data.
using System;

namespace Conformance
{
    static class Inputs
    {
        /// <summary>The usual number of iterations: no multiple of any vector or group width.</summary>
        public const int N = 389;

        public static uint Hash(int index, uint seed)
        {
            uint hash = (uint)index * 0x9E3779B1u + seed * 0x85EBCA6Bu;
            hash = (hash ^ (hash >> 16)) * 0x7FEB352Du;
            hash = (hash ^ (hash >> 15)) * 0x846CA68Bu;
            return hash ^ (hash >> 16);
        }

        public static T[] Fill<T>(int length, Func<int, T> element)
        {
            var array = new T[length];
            for (int k = 0; k < length; k++) array[k] = element(k);
            return array;
        }

        public static T[] Noise<T>(uint seed, Func<uint, T> element, int length = N) =>
            Fill(length, k => element(Hash(k, seed)));

        public static uint[] Noise(uint seed, int length = N) => Noise(seed, bits => bits, length);

        /// <summary>From -1000 to 1000.</summary>
        public static int[] Ints(uint seed, int length = N) => Noise(seed, bits => (int)(bits % 2001) - 1000, length);

        /// <summary>From -8 to 8, with every bit of the fraction in use.</summary>
        public static float[] Floats(uint seed, int length = N) => Noise(seed, bits => (int)bits / 268435456f, length);

        public static double[] Doubles(uint seed, int length = N) => Noise(seed, bits => (int)bits / 268435459.0, length);
    }
}
