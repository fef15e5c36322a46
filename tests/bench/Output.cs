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

        readonly Type element;

        Output(Action clear, Func<byte[]> read, Type element, float tolerance)
        {
            this.element = element;
            this.clear = clear;
            this.read = read;
            this.tolerance = tolerance;
        }

        public static Output Of<T>(T[] array) where T : struct => Of(() => Array.Clear(array, 0, array.Length), () => array);

        public static Output Of<T>(Action clear, Func<T[]> read) where T : struct => new Output(clear, () => Bytes(read()), typeof(T), 0);

        public static Output OfGrid<T>(T[,] grid) where T : struct => Of(() => Array.Clear(grid, 0, grid.Length), () => grid.Cast<T>().ToArray());

        public static Output OfRows<T>(T[][] rows) where T : struct =>
            Of(() => Array.ForEach(rows, row => Array.Clear(row, 0, row.Length)), () => rows.SelectMany(row => row).ToArray());

        public static Output Near(float[] array, float tolerance) =>
            new Output(() => Array.Clear(array, 0, array.Length), () => Bytes(array), typeof(float), tolerance);

        public static Output OfMatrix<T>(Array matrix) where T : struct =>
            matrix is T[,] ? OfGrid((T[,])matrix) : matrix is T[][] ? OfRows((T[][])matrix) : Of((T[])matrix);

        /// <summary>Null if the first contender decides what is right.</summary>
        public byte[] Expected { get; private set; }

        public Output Expecting<T>(T[] result) where T : struct
        {
            Expected = Bytes(result);
            return this;
        }

        static byte[] Bytes<T>(T[] array) where T : struct => MemoryMarshal.AsBytes(array.AsSpan()).ToArray();

        /// <summary>What one run makes of a cleared output.</summary>
        public byte[] After(Action run)
        {
            clear();
            run();
            return read();
        }

        public bool Agree(byte[] expected, byte[] actual, bool approximately = false)
        {
            if (approximately) return AgreeRoughly(Numbers(expected), Numbers(actual));
            if (tolerance == 0) return expected.AsSpan().SequenceEqual(actual);
            return Enumerable.Range(0, expected.Length / sizeof(float)).All(k =>
                Math.Abs(BitConverter.ToSingle(expected, k * sizeof(float)) - BitConverter.ToSingle(actual, k * sizeof(float))) <= tolerance);
        }

        // Regrouping moves every real number a little. It moves an integer only where a rounding or a comparison was close.
        bool AgreeRoughly(double[] expected, double[] actual)
        {
            if (element != typeof(float) && element != typeof(double)) return expected.Where((value, k) => value != actual[k]).Count() <= expected.Length / 100;
            double limit = (element == typeof(float) ? 1e-4 : 1e-10) * expected.Max(value => Math.Abs(value));
            return Enumerable.Range(0, expected.Length).All(k => Math.Abs(expected[k] - actual[k]) <= limit);
        }

        double[] Numbers(byte[] bytes)
        {
            Array elements = Array.CreateInstance(element, bytes.Length / Marshal.SizeOf(element));
            Buffer.BlockCopy(bytes, 0, elements, 0, bytes.Length);
            var numbers = new double[elements.Length];
            Array.Copy(elements, numbers, numbers.Length);
            return numbers;
        }
    }
}
