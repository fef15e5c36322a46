using System;
using ParallelGpu;
using ParallelGpu.Kernels;

static class MatrixProduct
{
    /// <summary>Each group computes one tile of the product, and reads each input once for all its items.</summary>
    public static float[] Multiply(Gpu gpu, float[] a, float[] b, int side, int tile)
    {
        var product = new float[side * side];
        int tiles = (side + tile - 1) / tile;
        gpu.Launch((tiles, tiles), (tile, tile), () =>
        {
            Span<float> left = Group.Shared<float>(tile * tile), right = Group.Shared<float>(tile * tile);
            int x = Group.IndexX, y = Group.IndexY, column = Grid.GlobalIndexX, row = Grid.GlobalIndexY;
            float sum = 0;
            for (int start = 0; start < side; start += tile)
            {
                left[y * tile + x] = row < side && start + x < side ? a[row * side + start + x] : 0;
                right[y * tile + x] = column < side && start + y < side ? b[(start + y) * side + column] : 0;
                Group.Barrier();
                for (int k = 0; k < tile; k++)
                    sum += left[y * tile + k] * right[k * tile + x];
                Group.Barrier();
            }
            if (row < side && column < side)
                product[row * side + column] = sum;
        });
        return product;
    }
}
