using System;

namespace ParallelGpu.Kernels
{
    /// <summary>The size of a grid or of a group.</summary>
    internal readonly struct Extent
    {
        public readonly int X, Y, Z;

        public Extent(int x, int y, int z)
        {
            X = x;
            Y = y;
            Z = z;
        }

        public int Least => Math.Min(X, Math.Min(Y, Z));

        /// <summary>A double, which cannot overflow.</summary>
        public double Volume => (double)X * Y * Z;

        /// <summary>Writes the three coordinates of a flat index.</summary>
        public void Split(int flat, int[] coordinates, int first)
        {
            coordinates[first] = flat % X;
            coordinates[first + 1] = flat / X % Y;
            coordinates[first + 2] = flat / X / Y;
        }
    }
}
