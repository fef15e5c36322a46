using System;
using System.Linq;
using ParallelGpu;
using ParallelGpu.Kernels;

/// <summary>The greatest value, and where it first stands.</summary>
struct Peak
{
    public int Value, Index;

    public static Peak None => new Peak { Value = int.MinValue, Index = int.MaxValue };

    public static Peak Higher(Peak left, Peak right) =>
        right.Value > left.Value || (right.Value == left.Value && right.Index < left.Index) ? right : left;
}

static class WarpReduction
{
    /// <summary>Each warp finds its peak by shuffles, and the first warp then finds the group's.</summary>
    public static Peak FindPeak(Gpu gpu, int[] values, int groupSize)
    {
        var peaks = new Peak[(values.Length + groupSize - 1) / groupSize];
        gpu.Launch(peaks.Length, groupSize, () =>
        {
            Span<Peak> ofWarps = Group.Shared<Peak>((Group.Size + Warp.Size - 1) / Warp.Size);
            int i = Grid.GlobalIndexX;
            Peak peak = AcrossWarp(i < values.Length ? new Peak { Value = values[i], Index = i } : Peak.None);
            if (Warp.Lane == 0)
                ofWarps[Warp.Index] = peak;
            Group.Barrier();
            if (Warp.Index == 0)
            {
                for (int warp = Warp.Lane; warp < ofWarps.Length; warp += Warp.Size)
                    peak = Peak.Higher(peak, ofWarps[warp]);
                peak = AcrossWarp(peak);
                if (Warp.Lane == 0)
                    peaks[Grid.IndexX] = peak;
            }
        });
        return peaks.Aggregate(Peak.None, Peak.Higher);
    }

    // Lane 0 gets the answer.
    static Peak AcrossWarp(Peak peak)
    {
        for (int distance = Warp.Size / 2; distance > 0; distance /= 2)
            peak = Peak.Higher(peak, Warp.ShuffleDown(peak, distance));
        return peak;
    }
}
