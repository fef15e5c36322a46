// References compare as on the host, also into arrays whose elements the loop never uses.
#if NET
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static Conformance.Inputs;

namespace Conformance
{
    static class AddressTests
    {
        static ref int At(int[] array, int index) => ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(array), index);

        public static object OfElementsAndEnds(Loop loop)
        {
            int[] first = new int[32], second = new int[32], empty = new int[0], another = new int[0];
            int[][] arrays = { first, second, empty, another };
            var results = new int[arrays.Length, arrays.Length, 33 * 33];
            for (int a = 0; a < arrays.Length; a++)
                for (int b = 0; b < arrays.Length; b++)
                {
                    int[] left = arrays[a], right = arrays[b];
                    int width = right.Length + 1;
                    loop(0, (left.Length + 1) * width, i => results[a, b, i] =
                        (Unsafe.AreSame(ref At(left, i / width), ref At(right, i % width)) ? 1 : 2) + (left.AsSpan() == right.AsSpan() ? 4 : 8));
                }
            return results;
        }

        public static object OfRows(Loop loop)
        {
            int[][] rows = Fill(8, k => new int[1 + k % 3]);
            rows[5] = rows[2];
            var results = new bool[64];
            loop(0, 64, i => results[i] = Unsafe.AreSame(ref rows[i / 8][0], ref rows[i % 8][0]));
            return results;
        }
    }
}
#endif
