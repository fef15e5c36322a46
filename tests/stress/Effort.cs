using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Threading;

namespace Conformance
{
    /// <summary>How hard the tests try, and what the process has spent.</summary>
    static class Effort
    {
        public const long MiB = 1 << 20;

        static readonly bool Full = Environment.GetEnvironmentVariable("CILGPU_STRESS") == "full";

        /// <summary>A quick run does a fiftieth.</summary>
        public static int Of(int full) => Full ? full : full / 50;

        public static int Of(int full, int quick) => Full ? full : quick;

        public static void RequireFull()
        {
            if (!Full) throw new SkipException("only ./run stress has the time");
        }

        public static double ProcessorSeconds => Process.GetCurrentProcess().TotalProcessorTime.TotalSeconds;

        /// <summary>The number on a line of a file in /proc.</summary>
        public static long Status(string name, string file = "/proc/self/status") =>
            long.Parse(File.ReadLines(file).First(line => line.StartsWith(name + ":", StringComparison.Ordinal))
                .Split(new[] { ' ', '\t' }, StringSplitOptions.RemoveEmptyEntries)[1]);

        /// <summary>How far the resident memory rose during the action.</summary>
        public static long PeakBytes(Action action)
        {
            File.WriteAllText("/proc/self/clear_refs", "5");
            long before = Status("VmRSS");
            action();
            return (Status("VmHWM") - before) * 1024;
        }

        public static Exception ThrownOnSmallStack(Action action)
        {
            Exception error = null;
            var thread = new Thread(() => error = Check.Thrown(action), 256 * 1024);
            thread.Start();
            thread.Join();
            return error;
        }
    }
}
