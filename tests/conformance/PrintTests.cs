// Kernel.Print.
using System;
using System.IO;
using System.Linq;
using ParallelGpu.Kernels;

namespace Conformance
{
    static class PrintTests
    {
        internal static string[] Printed(Action action)
        {
            TextWriter before = Console.Out;
            var output = new StringWriter();
            Console.SetOut(output);
            try
            {
                action();
            }
            finally
            {
                Console.SetOut(before);
            }
            return output.ToString().Split(new[] { Environment.NewLine }, StringSplitOptions.RemoveEmptyEntries).OrderBy(line => line, StringComparer.Ordinal).ToArray();
        }

        public static void EveryTypeIsFormattedAsOnTheHost()
        {
            string captured = "é€ {0,5}|";
            Action<int> body = i =>
            {
                Kernel.Print("{0} {1:x} {2} {3} {4} {5}", (byte)i, -i, (short)-i, (ushort)i, (uint)-i, -5L << 40);
                if (i % 3 == 0) Kernel.Print("{0} {1} {2:F3} {3} {4}", ulong.MaxValue, i / 3f + 0.1f, i / 7.0, i > 4, (char)('a' + i));
                if (i == 2) Kernel.Print("no {values}");
                if (i == 3) Kernel.Print(captured, i);
                if (i == 4) Kernel.Print("{1}", i);
            };
            string[] lines = Printed(() => Device.For(0, 20, body));
            Check.Equal(Printed(() => Enumerable.Range(0, 20).ToList().ForEach(body)), lines);
            Check.True(lines.Contains("é€     3|") && lines.Contains("1 ffffffff -1 1 4294967295 -5497558138880"), string.Join("\n", lines));
        }

        public static void LinesOutliveAFault()
        {
            var data = new int[1];
            Check.Equal(new[] { "item 3" }, Printed(() => Check.Throws<IndexOutOfRangeException>(() => Device.Gpu.Launch(1, 8, () =>
            {
                if (Group.IndexX == 3) Kernel.Print("item {0}", Group.IndexX);
                Group.Barrier();
                data[Group.IndexX] = 1;
            }))));
        }

        public static void AFullLogSaysWhatItDropped()
        {
            Func<int, string[]> print = count => Printed(() => Device.For(0, count, i => Kernel.Print("{0}", i)));
            string[] lines = print(50000);
            Check.Equal($"Kernel.Print dropped {50000 - (lines.Length - 1)} lines: one loop can print 1 MiB.", lines.Last());
            Check.Equal(new[] { "0", "1" }, print(2));
        }
    }
}
