// Loops that hand a whole row to the framework, whose own code for it is vectorised.
using System;
using static Bench.Workload;

namespace Bench
{
    static class BlockRows
    {
        static void ForSizes(Action<int, int, string> add)
        {
            add(64, 100, ", 100 short rows");
            add(4096, 768, ", 768 long rows");
        }

        public static void Copies(Table table) => ForSizes((width, height, size) =>
        {
            byte[] source = Fill(width * height, i => (byte)Hash(i, 1)), flipped = new byte[width * height];
            table.Add("Array.Copy" + size, Output.Of(flipped), row => row.For(height,
                y => Array.Copy(source, y * width, flipped, (height - 1 - y) * width, width)));
            int count = width / sizeof(int);
            int[] numbers = Ints(count * height, 2, 1000), moved = new int[count * height];
            table.Add("Span.CopyTo" + size, Output.Of(moved), row => row.For(height,
                y => new Span<int>(numbers, y * count, count).CopyTo(new Span<int>(moved, (height - 1 - y) * count, count))));
        });

        public static void Searches(Table table) => ForSizes((width, height, size) =>
        {
            byte[] plain = Fill(width * height, i => (byte)(Hash(i, 3) % 255));
            byte[] marked = Fill(width * height, i => Hash(i, 4) % width == 0 ? byte.MaxValue : plain[i]);
            var found = new int[height];
            table.Add("IndexOf" + size, Output.Of(found), row => row.For(height,
                y => found[y] = new Span<byte>(marked, y * width, width).IndexOf(byte.MaxValue)));
            table.Add("SequenceEqual" + size, Output.Of(found), row => row.For(height,
                y => found[y] = new Span<byte>(marked, y * width, width).SequenceEqual(new ReadOnlySpan<byte>(plain, y * width, width)) ? 1 : 2));
        });

        // Of small whole numbers, so that every contender is exact.
        public static void Powers(Table table)
        {
            double[] x = Fill(500000, i => (double)(Hash(i, 5) % 1000)), result = new double[x.Length];
            table.Add("Pow(x, 2) + Pow(x, 3)", Output.Of(result), row => row
                .For(x.Length, i => result[i] = Math.Pow(x[i], 2) + Math.Pow(x[i], 3))
                .OnDevices(gpu => gpu.For(0, x.Length, i => result[i] = x[i] * x[i] + x[i] * x[i] * x[i]), "multiplied"));
        }
    }
}
