// The data of random nests. NestWriter relies on these names and sizes.
using System;
using Conformance;
using static Conformance.Inputs;

namespace RandomKernels
{
    sealed class Matrices<T>
    {
        // No iteration writes these.
        public T[] Flat;
        public T[,] Grid;
        public T[][] Rows;

        // Iteration i owns row i, or column i of Columns.
        public T[] Own, Alias, Columns;
        public T[,] OwnGrid;
        public T[][] OwnRows;

        public Matrices(uint seed, int side, int flatLength, Func<uint, T> value)
        {
            Flat = Noise(seed, value, flatLength);
            Grid = new T[side, side];
            OwnGrid = new T[side, side];
            for (int k = 0; k < Grid.Length; k++) OwnGrid[k % side, k / side] = Grid[k / side, k % side] = value(Hash(k, seed + 1));
            bool isRagged = Hash(2, seed) % 3 == 0;
            Rows = Fill(side, row => Noise(seed + 3 + (uint)row, value, isRagged ? side - row % 4 : side));
            OwnRows = Fill(side, row => Noise(seed + 99 + (uint)row, value, side));
            Own = Noise(seed + 4, value, side * side);
            Alias = Hash(5, seed) % 2 == 0 ? Own : Noise(seed + 6, value, side * side);
            Columns = Noise(seed + 7, value, side * side);
        }
    }

    abstract class NestWorld : RandomKernel
    {
        const int MostCount = 72;
        public int Pitch = 83, W, K, M, Shift;
        public Matrices<float> Floats;
        public Matrices<double> Doubles;
        public Matrices<int> Ints;
        public byte[] Octets;
        public int[] Divisors;

        protected abstract bool IsFlat { get; }
        protected abstract Action<int> Body { get; }

        /// <summary>Variant 0 is large enough for every transformation, and 2 may fault.</summary>
        public override Trial Prepare(uint variant)
        {
            uint seed = Hash((int)variant, Seed);
            Func<int, int, int> draw = (number, least) => least + (int)(Hash(number, seed) % (MostCount - least));
            bool isLarge = variant == 0;
            int height = draw(0, isLarge ? 56 : 1), first = draw(1, 0) % Math.Min(height, 5);
            W = draw(2, isLarge ? 48 : 1);
            K = isLarge ? draw(3, 48) : draw(3, 0) / 3;
            M = draw(4, 0) % 6;
            Shift = draw(5, 0) % 4;
            int length = variant == 2 && Seed % 3 == 0 ? draw(6, 0) * Pitch : Pitch * Pitch;
            Floats = new Matrices<float>(seed, Pitch, length, bits => (bits % 1000 - 400f) / 77);
            Doubles = new Matrices<double>(seed, Pitch, length, bits => (bits % 1000 - 400.0) / 77);
            Ints = new Matrices<int>(seed, Pitch, length, bits => (int)(bits % 13) - 5);
            Octets = Noise(seed + 8, bits => (byte)(bits % 8), Pitch * Pitch);
            Divisors = Noise(seed + 9, bits => (int)(bits % 997) + (variant == 2 ? 0 : 1), Pitch * Pitch);
            return IsFlat ? new Trial(first * W, height * W - (variant == 1 ? Shift % W : 0), Body, this) : new Trial(first, height, Body, this);
        }
    }
}
