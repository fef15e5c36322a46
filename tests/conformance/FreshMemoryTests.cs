// Memory that a kernel makes and then mostly reads. A driver must give each iteration the whole of what was written there.
using System;
using ParallelGpu.Kernels;
using static Conformance.Inputs;

namespace Conformance
{
    static class FreshMemoryTests
    {
        unsafe struct Row { public fixed int Cells[8]; }

        static int[] Gather(Loop loop, Func<int, int> item)
        {
            var results = new int[N];
            loop(0, N, i => results[i] = item(i) + i);
            return results;
        }

        public static object ArraysStartAsZeros(Loop loop)
        {
            int[] input = Ints(1);
            return new[]
            {
                Gather(loop, i => (new int[8])[i & 7]),
                Gather(loop, i => (new int[8])[i & 7]++),
                Gather(loop, i => new[] { 0, 0, 0, 0, 0, 0, input[i], 1 }[i & 7]),
                Gather(loop, i => (new bool[16])[input[i] & 15] ? 0 : 1),
                Gather(loop, i => (int)(new (byte Small, long Large)[4])[i & 3].Large),
            };
        }

        static unsafe int FromStack(int i)
        {
            int* cells = stackalloc int[8];
            return cells[i & 7];
        }

        static unsafe int FromStruct(int i)
        {
            Row row = default(Row);
            return row.Cells[i & 7];
        }

        public static object StackallocAndStructsStartAsZeros(Loop loop) => new[] { Gather(loop, i => FromStack(i)), Gather(loop, i => FromStruct(i)) };

        public static object ArraysFilledWithEqualBytes(Loop loop)
        {
            byte filler = 7;
            return new[]
            {
                Gather(loop, i =>
                {
                    var cells = new int[64];
                    for (int k = 0; k < cells.Length; k++) cells[k] = -1;
                    return cells[i & 63];
                }),
                Gather(loop, i =>
                {
                    var cells = new byte[256];
                    for (int k = 0; k < cells.Length; k++) cells[k] = filler;
                    return cells[i & 255];
                }),
            };
        }

        public static object ArraysMadeInALoop(Loop loop)
        {
            int rounds = 3;
            return Gather(loop, i =>
            {
                int sum = 0;
                for (int round = 0; round < rounds; round++)
                    sum += (new int[8])[(i + round) & 7] + round;
                return sum;
            });
        }

        public static void ArraysOfGroupsStartAsZeros() => Launcher.Both((launcher, size) =>
        {
            var results = new int[3 * size];
            launcher.Launch(3, size, () =>
            {
                var own = new int[8];
                Span<int> shared = Group.Shared<int>(size);
                int before = own[Group.Index & 7] | shared[size - 1 - Group.Index];
                Group.Barrier();
                shared[Group.Index] = -1;
                results[Grid.GlobalIndexX] = before | own[(Group.Index + 1) & 7];
            });
            Check.Equal(new int[results.Length], results);
        }, 64);
    }
}
