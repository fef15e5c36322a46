// A kernel whose frame spans several pages of the stack.
using ParallelGpu;

public static class Frames
{
    public static void Tally(Gpu gpu, int[] keys) => gpu.For(0, keys.Length, i =>
    {
        var counts = new int[4096];
        for (int k = 0; k < i; k++) counts[keys[k] & 4095]++;
        keys[i] = counts[i & 4095];
    });
}
