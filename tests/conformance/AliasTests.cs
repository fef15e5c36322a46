// One storage reached by several routes stays one storage.
using System;
using System.Collections.Generic;
using static Conformance.Inputs;

namespace Conformance
{
    static class AliasTests
    {
        // The same body runs with and without aliases, so neither kernel may serve the other's call.
        public static object CapturesThatAliasOnSomeCalls(Loop loop)
        {
            int[][] arrays = { Ints(1), Ints(2), Ints(3) };
            foreach (int pattern in new[] { 012, 000, 001, 012, 011, 010 })
            {
                int[] a = arrays[pattern / 100], b = arrays[pattern / 10 % 10], c = arrays[pattern % 10];
                loop(0, N, i =>
                {
                    int before = c[i];
                    a[i] = before + 1;
                    b[i] += a[i] * 3;
                    a[i] ^= c[i] + b[i] + (a == c ? before : 0);
                });
            }
            return arrays;
        }

        sealed class Owner
        {
            public int[] Values;
        }

        static int[] global;

        public static object EveryRouteAtOnce(Loop loop)
        {
            int[] array = global = Ints(4, N + 8);
            var owner = new Owner { Values = array };
            int[][] rows = { new int[1], array, array };
            IList<int> behindInterface = array;
            var segment = new ArraySegment<int>(array, 3, N + 2);
            Memory<int> memory = array.AsMemory(5);
            loop(0, N, i =>
            {
                array[i + 5] += 1;
                owner.Values[i + 5] *= 3;
                rows[1 + i % 2][i + 5] += global[i + 5];
                behindInterface[i + 5] ^= rows[2][i + 5] >> 1;
                segment[i + 2] -= 7;
                memory.Span[i] += segment[i + 2];
                global[i + 5] *= array[i + 5];
            });
            return rows;
        }

        public static object OneListByThreeTypes(Loop loop)
        {
            var list = new List<int>(Ints(5));
            IList<int> writable = list;
            IReadOnlyList<int> readable = list;
            loop(0, N, i =>
            {
                list[i] += 5;
                writable[i] *= readable[i];
                list[i] -= readable[i] >> 3;
            });
            return list;
        }

        public static object SlicesOfOneArray(Loop loop)
        {
            int[] array = Ints(6, N * 5);
            int[][] placements = { new[] { 0, N * 3 }, new[] { N * 2, 0 }, new[] { 7, 7 }, new[] { 10, 11 }, new[] { 21, 20 } };
            foreach (int[] starts in placements)
            {
                var first = new ArraySegment<int>(array, starts[0], N * 2);
                var second = new ArraySegment<int>(array, starts[1], N * 2);
                loop(0, N, i =>
                {
                    first[i * 2] = i;
                    second[i * 2] += first[i * 2] + 1;
                });
            }
            return array;
        }

        public static object ARowSharedWithinAndBetweenArrays(Loop loop)
        {
            int[] shared = Ints(7);
            int[][] first = Fill(N, k => k % 2 == 0 ? shared : new int[N]), second = { shared };
            loop(0, N, i =>
            {
                first[i][i] += 2;
                second[0][i] *= first[0][i];
            });
            return new object[] { shared, Fill(N, k => first[k][k]), first[2] == shared };
        }

        // The host may be using the rest of the array while the loop runs.
        public static void ASliceLeavesTheRestOfItsArrayAlone()
        {
            var array = new int[200001];
            var left = new ArraySegment<int>(array, 0, 100000);
            var right = new ArraySegment<int>(array, 100001, 100000);
            int increments = 0;
            using (new Background(() =>
            {
                System.Threading.Interlocked.Increment(ref array[100000]);
                increments++;
            }))
                for (int round = 0; round < 20; round++) Device.For(0, left.Count, i => right[i] = ++left[i]);
            Check.Equal(new[] { 20, increments, 20 }, new[] { array[99999], array[100000], array[100001] });
        }
    }
}
