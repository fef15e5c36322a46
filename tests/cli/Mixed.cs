// Kernels that are refused, that only a run can judge, and that need another assembly. The tests
// expect each marked line to get that message.
using System;
using ParallelGpu;

namespace Fixtures
{
    internal static class Refused
    {
        private static int Hash(int x)
        {
            object boxed = x; // error CG1001
            return boxed.GetHashCode();
        }

        private static void Boxes(Gpu gpu, int[] data) => gpu.For(0, 8, i => data[i] = Hash(i));

        private static void WritesCapture(Gpu gpu, int total)
        {
            gpu.For(0, 8, i =>
            {
                total += i; // error CG1006
            });
        }
    }

    internal abstract class Undecided
    {
        protected abstract void Step(int i);

        private void Abstract(Gpu gpu)
        {
            gpu.For(0, 8, Step); // note CG2001
        }

        private static void Filter(Gpu gpu, int[] data, Func<int, int> filter)
        {
            gpu.For(0, 8, i => data[i] = filter(data[i])); // note CG2001
        }

        private static void Copy<T>(Gpu gpu, T[] from, T[] to)
        {
            gpu.For(0, 8, i => to[i] = from[i]); // note CG2001
        }

        private static void CopyFloats(Gpu gpu, float[] data) => Copy(gpu, data, data);
    }

    internal static class Dependent
    {
        private static void Calls(Gpu gpu, int[] data) => gpu.For(0, 8, i => data[i] = Library.Triple(i));

        private static void Reads(Gpu gpu, int[] data) => gpu.For(0, 8, i => data[i] = Library.Offset);

        private static void Holds(Gpu gpu, Pair pair, int[] data) => gpu.For(0, 8, i => data[i] = pair.Left + pair.Right);

        private static void Wraps(Gpu gpu, int[] data) => Library.Run(gpu, i => data[i] = 1);

        private static void Alone(Gpu gpu, int[] data) => gpu.For(0, 8, i => data[i] = 2);
    }
}
