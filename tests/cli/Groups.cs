// Grouped kernels, marked as in Mixed.cs.
using System;
using ParallelGpu;
using ParallelGpu.Kernels;

namespace Fixtures
{
    internal static class Groups
    {
        private static void Totals(Gpu gpu, int[] data, int[] totals)
        {
            gpu.Launch(totals.Length, 128, () =>
            {
                int total = Group.Reduce(data[Grid.GlobalIndexX], new Int32Sum());
                if (Group.IndexX == 0)
                    totals[Grid.IndexX] = total;
            });
        }

        private static void Transpose(Gpu gpu, float[,] cells)
        {
            gpu.Launch((4, 4), (16, 16), () =>
            {
                Span<float> tile = Group.Shared<float>(16 * 17);
                tile[Group.IndexY * 17 + Group.IndexX] = cells[Grid.GlobalIndexY, Grid.GlobalIndexX];
                Group.Barrier();
                cells[Grid.GlobalIndexY, Grid.GlobalIndexX] = tile[Group.IndexX * 17 + Group.IndexY];
            });
        }

        private static void Sized(Gpu gpu, int length)
        {
            gpu.Launch((1, 1, 1), (2, 2, 2), () =>
            {
                Span<int> cells = Group.Shared<int>(length);
                Group.Barrier();
                Kernel.Print("{0}", cells[Group.Index]);
            });
        }

        private static void Varying(Gpu gpu)
        {
            gpu.Launch(1, 8, () => Group.Shared<int>(Group.IndexX).Fill(1)); // error CG1015
        }

        private static void Plain(Gpu gpu, int[] data)
        {
            gpu.For(0, 8, i => data[i] = Warp.Lane); // error CG1015
        }
    }
}
