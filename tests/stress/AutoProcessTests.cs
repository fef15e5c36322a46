// AutoParallel in a process of its own: its settings, and an end that comes while it compiles.
using System;
using System.IO;
using System.Linq;
using System.Threading;
using ParallelGpu;

namespace Conformance
{
    static class AutoProcessTests
    {
        static void CallLoops(int times)
        {
            var x = new float[4096];
            for (int call = 0; call < times; call++)
            {
                AutoParallel.For(0, x.Length, i => x[i] = i);
                AutoParallel.For(0, 64, i => { for (int k = 0; k < 64; k++) x[i * 64 + k] += MathF.Sqrt(k); });
                AutoParallel.ForEach(x, item => GC.KeepAlive(item.ToString()));
            }
            Check.Equal(65f, x[65] - 1);
        }

        public static void TheEnvironmentPlacesLoopsAndAsksForAReport()
        {
            if (Child.Role != null)
            {
                CallLoops(2);
                return;
            }
            string file = Path.GetTempFileName();
            try
            {
                foreach (string place in new[] { "cpu", "parallel" })
                    Child.Run(place, new[] { "CILGPU_AUTO=" + place, "CILGPU_AUTO_REPORT=" + file });
                string[] lines = File.ReadAllLines(file), loops = lines.Where(line => line.StartsWith("AutoProcessTests.cs:", StringComparison.Ordinal)).ToArray();
                Check.Equal(new[] { true, true, false, false, false, false }, loops.Select(line => line.Contains(": Cpu") && line.Contains("2 of 2 calls")).ToArray());
                Check.True(lines.Any(line => line.Contains("A kernel cannot")) && lines.Last().Contains("Placement is Parallel"), string.Join("\n", lines));
            }
            finally
            {
                File.Delete(file);
            }
        }

        // The program has no thread of its own, so even Mono's Exit must be safe.
        public static void TheProcessMayEndWhileItCompiles()
        {
            if (Child.Role == null)
            {
                for (int run = 0; run < Effort.Of(200, quick: 2); run++) Child.Run(run.ToString(), new string[0]);
                return;
            }
            int number = int.Parse(Child.Role);
            CallLoops(2 + number % 7);
            Thread.Sleep(number * 13 % 40);
            CallLoops(1);
            if (number % 2 == 0) Environment.Exit(0);
        }
    }
}
