// Loops that go along rows or down columns of their own, which the CPU reorders and transposes.
using System;
using System.Collections.Generic;
using System.Numerics;
using static Conformance.Inputs;

namespace Conformance
{
    static class RowWalkTests
    {
        public static object RowsAreSummedInOrderAndScaledInPlace(Loop loop)
        {
            var results = new List<float[]>();
            foreach (int width in new[] { 1, 7, 8, 45 })
            {
                float[] rows = Floats(1, N * width);
                loop(0, N, i =>
                {
                    float sum = 0;
                    for (int k = 0; k < width; k++) sum += rows[i * width + k];
                    for (int k = 0; k < width; k++) rows[i * width + k] *= sum;
                });
                results.Add(rows);
            }
            return results;
        }

        public static object ARowSeesItsOwnEarlierStores(Loop loop)
        {
            int width = 37;
            double[] ahead = Doubles(1, N * width), behind = Doubles(2, N * width);
            loop(0, N, i =>
            {
                for (int k = 0; k < width - 3; k++) ahead[i * width + k + 3] = ahead[i * width + k] * 0.75 + 1;
                for (int k = 1; k < width; k++) behind[i * width + k] += behind[i * width + k - 1];
            });
            return new[] { ahead, behind };
        }

        public static object JaggedRowsEndWhereTheyLike(Loop loop)
        {
            byte[][] words = Fill(N, i => Noise((uint)i, bits => (byte)(bits % 50), (int)(Hash(i, 3) % 70)));
            var hashes = new uint[N];
            loop(0, N, i =>
            {
                uint hash = 1;
                foreach (byte letter in words[i])
                {
                    if (letter == 0) break;
                    hash = (hash ^ letter) * 16777619;
                }
                hashes[i] = hash;
            });
            return hashes;
        }

        public static object StructsAreTransposed(Loop loop)
        {
            var results = new List<Complex[]>();
            foreach (int width in new[] { 3, 70 })
            {
                int height = 256;
                Complex[] source = Fill(width * height, i => new Complex(i, -i)), target = new Complex[width * height];
                loop(0, source.Length, i => target[i % width * height + i / width] += source[i]);
                results.Add(target);
            }
            return results;
        }
    }
}
