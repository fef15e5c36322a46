// What a job produces, for checking that all contenders produce the same.
using System;
using System.Linq;
using System.Runtime.InteropServices;

namespace Bench
{
    sealed class Output
    {
        readonly Action clear;
        readonly Func<byte[]> read;

        // Zero compares bits. Otherwise the bytes are floats, which may differ by this much.
        readonly float tolerance;

        Output(Action clear, Func<byte[]> read, float tolerance)
        {
            this.clear = clear;
            this.read = read;
            this.tolerance = tolerance;
        }

        public static Output Of<T>(T[] array) where T : struct => Of(() => Array.Clear(array, 0, array.Length), () => array);

        public static Output Of<T>(Action clear, Func<T[]> read) where T : struct => new Output(clear, () => Bytes(read()), 0);

        public static Output OfGrid<T>(T[,] grid) where T : struct => Of(() => Array.Clear(grid, 0, grid.Length), () => grid.Cast<T>().ToArray());

        public static Output OfRows<T>(T[][] rows) where T : struct =>
            Of(() => Array.ForEach(rows, row => Array.Clear(row, 0, row.Length)), () => rows.SelectMany(row => row).ToArray());

        public static Output Near(float[] array, float tolerance) =>
            new Output(() => Array.Clear(array, 0, array.Length), () => Bytes(array), tolerance);

        static byte[] Bytes<T>(T[] array) where T : struct => MemoryMarshal.AsBytes(array.AsSpan()).ToArray();

        /// <summary>What one run makes of a cleared output.</summary>
        public byte[] After(Action run)
        {
            clear();
            run();
            return read();
        }

        public bool Agree(byte[] expected, byte[] actual)
        {
            if (tolerance == 0) return expected.AsSpan().SequenceEqual(actual);
            return Enumerable.Range(0, expected.Length / sizeof(float)).All(k =>
                Math.Abs(BitConverter.ToSingle(expected, k * sizeof(float)) - BitConverter.ToSingle(actual, k * sizeof(float))) <= tolerance);
        }
    }
}
