using ParallelGpu;
using ParallelGpu.Kernels;

static class GroupScan
{
    /// <summary>Each group scans its part; the totals of the parts are scanned in turn, and added on.</summary>
    public static int[] RunningSums(Gpu gpu, int[] values, int groupSize)
    {
        int[] sums = new int[values.Length], totals = new int[(values.Length + groupSize - 1) / groupSize];
        gpu.Launch(totals.Length, groupSize, () =>
        {
            int i = Grid.GlobalIndexX;
            int sum = Group.InclusiveScan(i < values.Length ? values[i] : 0, new Int32Sum());
            if (i < values.Length)
                sums[i] = sum;
            if (Group.IndexX == groupSize - 1)
                totals[Grid.IndexX] = sum;
        });
        if (totals.Length > 1)
        {
            int[] carries = RunningSums(gpu, totals, groupSize);
            gpu.For(groupSize, sums.Length, i => sums[i] += carries[i / groupSize - 1]);
        }
        return sums;
    }
}
