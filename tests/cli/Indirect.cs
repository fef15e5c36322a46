// Loops that are reached through a delegate, and those of AutoParallel.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using ParallelGpu;
using Parallel = ParallelGpu.AutoParallel;

public static class Indirect
{
    static void Twice(Action<int, int, Action<int>> loop, int[] data)
    {
        loop(0, data.Length, i => data[i] *= 2);
        loop(0, data.Length, i => data[i] = Console.Read()); // error CG1005
    }

    public static void ThroughMethodGroups(Gpu gpu, int[] data)
    {
        Twice(gpu.For, data);
        Action<int, int, Action<int, int>> plane = gpu.For2D;
        plane(2, 2, (x, y) => data[x] = Console.Read()); // error CG1005
        Action<Action<int>> wrapper = body => GpuParallel.For(0, 1, body);
        wrapper(i => data[i] = Console.Read()); // error CG1005
    }

    public static void Accepted(int[] data, List<double> list)
    {
        Parallel.For(0, data.Length, i => data[i]++);
        Parallel.For(0L, data.Length, (i, state) => { if (data[i] < 0) state.Break(); });
        Parallel.ForEach(list, (item, state, i) => data[i] = (int)item);
        Parallel.ForEach(Partitioner.Create(0, 9), range => data[range.Item1] = range.Item2);
        Parallel.For(0, data.Length, () => 0, (i, state, sum) => sum + data[i], sum => Console.WriteLine(sum));
        Parallel.ForEach(list, () => 0.0, (item, state, sum) => sum + item, sum => Console.WriteLine(sum));
        Parallel.Invoke(() => Console.WriteLine());
    }

    public static void LeftToParallel(int[] data, List<double> list)
    {
        Parallel.For(0, data.Length, i => data[i] = Console.Read()); // warning CG1005
        Parallel.For(0, data.Length, (i, state) => data[i] = Console.Read()); // warning CG1005
        Parallel.ForEach(list, item => Console.WriteLine(item)); // warning CG1005
        Parallel.For(0L, 9L, () => 0, (i, state, sum) => sum + Console.Read(), sum => { }); // warning CG1005
        Parallel.ForEach(data, () => 0, (item, state, i, sum) => sum + Console.Read(), sum => { }); // warning CG1005
    }
}
