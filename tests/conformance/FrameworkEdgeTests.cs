// Framework code whose IL is not what the host runs, or whose result depends on the host.
using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.InteropServices;
using static Conformance.Inputs;

namespace Conformance
{
    static class FrameworkEdgeTests
    {
        // Mono rounds these twice, by way of double; .NET rounds once.
        public static object UnsignedLongToFloat(Loop loop)
        {
            ulong[] input = { 0x8000008000000001, 0x4000004000000001, 0x80000180000003FF, ulong.MaxValue };
            var results = new float[input.Length];
            loop(0, input.Length, i => results[i] = input[i]);
            return results;
        }

        public static object MatrixInverse(Loop loop)
        {
            float[] input = Floats(1, N + 2);
            Matrix4x4 turn = Matrix4x4.CreateRotationX(0.3f) * Matrix4x4.CreateTranslation(1, 2, 3);
            var results = new Matrix4x4[N];
            loop(0, N, i => Matrix4x4.Invert(turn * Matrix4x4.CreateScale(input[i], input[i + 1], input[i + 2]), out results[i]));
            return results;
        }

        public static object OverlappingCopies(Loop loop)
        {
            int[] input = Ints(2, N + 6), rows = Ints(3, N * 6), alias = rows;
            loop(0, N, i =>
            {
                var own = new int[6];
                Array.Copy(input, i, own, 0, 6);
                own.AsSpan(0, 4).CopyTo(own.AsSpan(i % 3));
                Array.Clear(own, i % 5, 1);
                Array.Copy(rows, i * 6 + 1, alias, i * 6 + i % 3, 4);
                rows[i * 6] ^= own[i % 6] * 7 + own[5];
            });
            return rows;
        }

        public static object CopiesThatOverlapByPartOfAnElement(Loop loop)
        {
            byte[] bytes = Noise(8, v => (byte)v, 24 * N);
            loop(0, N, i => MemoryMarshal.Cast<byte, int>(bytes.AsSpan(24 * i + i % 7, 16)).CopyTo(MemoryMarshal.Cast<byte, int>(bytes.AsSpan(24 * i + i % 5, 16))));
            return bytes;
        }

        public static void BadRangesOfCopyAndClear()
        {
            int[][] cases = { new[] { -1, 0, 1 }, new[] { 0, -1, 1 }, new[] { 0, 0, -1 }, new[] { 3, 0, 2 }, new[] { 0, 3, 2 }, new[] { 4, 4, 0 } };
            foreach (int[] range in cases)
            {
                Oracle.Compare(Device.For, () =>
                {
                    int[] from = Ints(4, 4), to = Ints(5, 4);
                    return new Trial(0, 1, i => { Array.Copy(from, range[0], to, range[1], range[2]); Array.Clear(from, 1, 1); }, from, to);
                });
                Oracle.Compare(Device.For, () =>
                {
                    int[] data = Ints(6, 4);
                    return new Trial(0, 1, i => Array.Clear(data, range[0], range[2]), data);
                });
            }
        }

        public static void TheFrameworksTablesAreNoCapturesOfForT()
        {
            float[] values = { 1.26f };
            Device.Gpu.For<float>(0, 1, i => values[i] = (float)Math.Round(values[i], 1 + i));
            Check.Equal(1.3f, values[0]);
        }

        [StructLayout(LayoutKind.Sequential, Size = 32)]
        struct Padded
        {
            public short First, Second;
        }

        public static unsafe object BytesPastTheFields(Loop loop)
        {
            var results = new int[N];
            loop(0, N, i => results[i] = CopiedTail(i));
            return results;
        }

        static unsafe int CopiedTail(int value)
        {
            var original = new Padded { First = 1, Second = 2 };
            ((int*)&original)[7] = value;
            Padded copy = original;
            return ((int*)&copy)[7] + copy.Second;
        }

#if NET
        public static object SearchesWhoseBodiesTheRuntimeReplaces(Loop loop)
        {
            var list = new List<int> { 1, 4, 9 };
            int[] table = { 5, 44, 1 }, results = new int[N];
            loop(0, N, i => results[i] = (list.Contains(i) ? 100 : 0) + Array.IndexOf(table, i) * 10 + table.AsSpan().IndexOf(i + 1));
            return results;
        }

        public static object RangesWhoseBoundsAreReversed(Loop loop)
        {
            byte[] bytes = Noise(7, v => (byte)v, N + 20);
            var results = new int[N];
            loop(0, N, i => results[i] = bytes.AsSpan(i, 20).IndexOfAnyInRange((byte)i, (byte)(i * 7)));
            return results;
        }

#if !NET8_0
        public static object NativeConversionsOfWhatDoesNotFit(Loop loop)
        {
            double[] input = { 2.5, -2.5, 2147483647.5, 2147483648, -3e9, 1e19, -1e19, double.NaN };
            var results = new (int, long, int)[input.Length];
            loop(0, input.Length, i => results[i] =
                (double.ConvertToIntegerNative<int>(input[i]), double.ConvertToIntegerNative<long>(input[i]), float.ConvertToIntegerNative<int>((float)input[i])));
            return results;
        }
#endif

        public static void UnmatchedSwitchExpression()
        {
#pragma warning disable CS8509
            Check.True(Oracle.Compare(Device.For, () =>
            {
                var results = new int[4];
                return new Trial(0, 4, i => results[i] = i switch { 0 => 5, 1 => 7, 2 => 9 }, results);
            }), "nothing was thrown");
#pragma warning restore CS8509
        }

        public static void GuardsNameTheirParameter()
        {
            Check.Throws<ArgumentOutOfRangeException>(() => Device.For(0, N, index => ArgumentOutOfRangeException.ThrowIfGreaterThan(index, 100)), "index");
        }
#endif
    }
}
