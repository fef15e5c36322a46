// Buffer's methods and ranges of arrays, which the runtimes implement on an array's header and bytes.
using System;
using System.Linq;
using static Conformance.Inputs;

namespace Conformance
{
    static class FrameworkBlockTests
    {
        public static object BlockCopyOfEachIterationsOwnBytes(Loop loop)
        {
            int[] source = Ints(1, 4 * N), destination = new int[4 * N];
            loop(0, N, i => Buffer.BlockCopy(source, i * 16, destination, i * 16, 16));
            return destination;
        }

        public static void TheGuardBoundsABlockCopy()
        {
            int[] source = Ints(1, 4 * N), destination = new int[4 * N];
            Device.For(0, N, i => Buffer.BlockCopy(source, i * 16, destination, i * 16, 16));
            Check.True(Device.Gpu.LastRun.GuardHeld, Device.Gpu.LastRun.ToString());
        }

        public static object BlockCopyBetweenTypesAndRanks(Loop loop)
        {
            byte[] bytes = Noise(2, v => (byte)v, 24 * N + 3);
            var grid = new long[N, 3];
            var shorts = new short[N, 2, 6];
            loop(0, N, i =>
            {
                Buffer.BlockCopy(bytes, 24 * i + i % 4, grid, 24 * i, 24 - i % 9);
                var own = new uint[6];
                Buffer.BlockCopy(grid, 24 * i, own, 0, 24);
                Buffer.BlockCopy(own, i % 5, shorts, 24 * i + i % 3, i % 20);
            });
            return new object[] { grid, shorts };
        }

        public static object BlockCopyWithinOneArray(Loop loop)
        {
            int[] rows = Ints(3, 8 * N), alias = rows;
            loop(0, N, i => Buffer.BlockCopy(rows, 32 * i + i % 9, alias, 32 * i + i / 9 % 9, 20 + i / 81 % 2));
            return rows;
        }

        public static object BytesOfArraysWhoseTypeIsNotDeclared(Loop loop)
        {
            Array source = Ints(4, N), other = Noise(5, v => (short)v, 2 * N);
            int[][] rows = Enumerable.Range(0, N).Select(k => new int[1 + k % 3]).ToArray();
            loop(0, N, i =>
            {
                Buffer.BlockCopy(i % 2 == 0 ? source : other, 4 * i, rows[i], 0, 4);
                Buffer.SetByte(rows[i], Buffer.ByteLength(rows[i]) - 1, (byte)(Buffer.GetByte(other, i) + Buffer.ByteLength(source)));
            });
            return rows;
        }

        public static void BadArgumentsOfBlockCopy()
        {
            int[] data = new int[4], none = null;
            var structs = new decimal[4];
            Action<int>[] bodies =
            {
                i => Buffer.BlockCopy(none, 0, data, 0, 0), i => Buffer.BlockCopy(data, 0, none, 0, 0),
                i => Buffer.BlockCopy(data, i - 1, data, 0, 0), i => Buffer.BlockCopy(data, 0, data, i - 1, 0), i => Buffer.BlockCopy(data, 0, data, 0, i - 1),
                i => Buffer.BlockCopy(data, i + 1, data, 0, 16), i => Buffer.BlockCopy(data, 0, data, int.MaxValue - i, 1),
                i => Buffer.BlockCopy(structs, 0, data, 0, 1), i => Buffer.SetByte(data, 16 + i, 1), i => data[0] = Buffer.ByteLength(none),
            };
            foreach (Action<int> body in bodies)
            {
                var expected = (ArgumentException)Check.Thrown(() => body(0));
                Check.Throws(expected.GetType(), () => Device.For(0, 1, body), expected.GetType() == typeof(ArgumentException) ? null : expected.ParamName);
            }
        }

        public static object RangesOfRectangularArrays(Loop loop)
        {
            int[,] from = new int[N, 5], to = new int[N, 5];
            Buffer.BlockCopy(Ints(6, 5 * N), 0, from, 0, Buffer.ByteLength(from));
            loop(0, N, i =>
            {
                Array.Copy(from, 5 * i, to, 5 * i + i % 2, 4);
                Array.ConstrainedCopy(to, 5 * i + i % 3, to, 5 * i + 1, 3);
                Array.Clear(from, 5 * i + 1, i % 5);
            });
            return new object[] { from, to };
        }
    }
}
