using System;
using ParallelGpu;

namespace Fixtures
{
    public static class Library
    {
        public static int Offset = 1;

        public static int Triple(int x) => x * 3;

        public static void Run(Gpu gpu, Action<int> body) => gpu.For(0, 8, body);
    }

    public struct Pair
    {
        public int Left, Right;
    }
}
