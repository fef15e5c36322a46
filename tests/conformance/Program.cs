// Runs the conformance tests on one back end.
//
// A test is a public static method of a class whose name ends in "Tests", in one of two forms:
//   void Name()             checks its own expectations;
//   object Name(Loop loop)  builds its data, runs its loops and returns the data. It runs once on
//                           the host and once on the device, and the two results must be equal.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Runtime;
using System.Threading;
using ParallelGpu;

namespace Conformance
{
    /// <summary>The executor under test.</summary>
    static class Device
    {
        public static Gpu Gpu;
        public static GpuOptions Options => new GpuOptions { Backend = Gpu.Backend };
        public static bool IsSimulated => Gpu.DeviceName.Contains("simulator");
        public static void For(int from, int to, Action<int> body) => Gpu.For(from, to, body);

        // The limit is read when an executor is created.
        public static Gpu WithMemory(int bytes)
        {
            if (Gpu.Backend == GpuBackend.Cpu) throw new SkipException("a loop on the CPU takes no device memory");
            return Host.WithVariable("CILGPU_MEMORY_LIMIT", bytes.ToString(), () => new Gpu(Options));
        }
    }

    static class Program
    {
        const int UsageStatus = 2, SkipStatus = 77;
        const string ShardFlag = "--shard=";
#if STRESS
        static readonly TimeSpan TestTimeLimit = TimeSpan.FromMinutes(20);
#else
        static readonly TimeSpan TestTimeLimit = TimeSpan.FromMinutes(2);
#endif
        static readonly List<string> SkipReasons = new List<string>();
        static int passed, failed;
        static bool verbose;

        /// <summary>Prints a measurement, when --verbose asks for it.</summary>
        public static void Note(string text)
        {
            if (verbose) Console.WriteLine("     " + text);
        }

        static int Main(string[] args)
        {
            verbose = args.Contains("--verbose");
            if (args.Contains("--expect-server-gc") && !(GCSettings.IsServerGC && GCSettings.LatencyMode == GCLatencyMode.Interactive))
            {
                Console.Error.WriteLine("the concurrent server GC is not on");
                return 1;
            }
            string shard = args.FirstOrDefault(word => word.StartsWith(ShardFlag, StringComparison.Ordinal));
            string[] words = args.Except(new[] { "--verbose", "--expect-server-gc", shard }).ToArray();
            GpuBackend backend;
            if (words.Length == 0 || !Enum.TryParse(words[0], out backend) || backend == GpuBackend.Auto)
            {
                Console.Error.WriteLine("usage: conformance Cpu|OpenCL|Cuda [--verbose] [--expect-server-gc] [--shard=K/N] [PART-OF-NAME...]");
                return UsageStatus;
            }
            List<MethodInfo> tests = FindTests(words.Skip(1).ToArray());
            if (tests.Count == 0)
            {
                Console.Error.WriteLine("no test has such a name");
                return UsageStatus;
            }
            if (shard != null) tests = TakeShard(tests, Array.ConvertAll(shard.Substring(ShardFlag.Length).Split('/'), int.Parse));
            Device.Gpu = Oracle.OpenOrExplain(backend);
            if (Device.Gpu == null)
            {
                Console.WriteLine($"0 passed, 0 failed, {tests.Count} skipped");
                return SkipStatus;
            }
            using (Device.Gpu) tests.ForEach(RunAndReport);
            PrintCounts();
            return failed == 0 ? 0 : 1;
        }

        static void PrintCounts()
        {
            foreach (IGrouping<string, string> reason in SkipReasons.GroupBy(text => text))
                Console.WriteLine($"SKIP {reason.Count()} tests: {reason.Key}");
            Console.WriteLine($"{passed} passed, {failed} failed, {SkipReasons.Count} skipped");
        }

        static string NameOf(MethodInfo test) => test.DeclaringType.Name + "." + test.Name;

        static List<MethodInfo> FindTests(string[] filters) =>
            typeof(Program).Assembly.GetTypes()
                .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
                .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static | BindingFlags.DeclaredOnly))
                .Where(test => filters.Length == 0 || filters.Any(NameOf(test).Contains))
                .OrderBy(NameOf, StringComparer.Ordinal)
                .ToList();

        /// <summary>Of N runs side by side, the Kth takes every Nth test. K counts from 1.</summary>
        static List<MethodInfo> TakeShard(List<MethodInfo> tests, int[] fraction) => tests.Where((test, index) => index % fraction[1] == fraction[0] - 1).ToList();

        static void RunAndReport(MethodInfo test)
        {
            string name = NameOf(test);
            if (verbose) Console.WriteLine("RUN  " + name);
            var clock = Stopwatch.StartNew();
            try
            {
                using (new Timer(GiveUp, name, TestTimeLimit, Timeout.InfiniteTimeSpan)) Run(test);
                passed++;
                Note($"passed in {clock.ElapsedMilliseconds} ms");
            }
            catch (SkipException skip)
            {
                SkipReasons.Add(skip.Message);
                Note("skipped");
            }
            catch (Exception error)
            {
                failed++;
                string kind = error is CheckException ? "" : error.GetType().Name + ": ";
                Console.WriteLine($"FAIL {name}: {kind}{error.Message}");
                Note(error.StackTrace);
            }
        }

        static void Run(MethodInfo test)
        {
            if (test.GetParameters().Length == 0)
                ((Action)test.CreateDelegate(typeof(Action)))();
            else
                Oracle.Compare(Device.For, (Func<Loop, object>)test.CreateDelegate(typeof(Func<Loop, object>)));
        }

        // A kernel that never ends cannot be interrupted, and would block an orderly exit.
        static void GiveUp(object name)
        {
            Console.WriteLine($"FAIL {name}: still running after {TestTimeLimit.TotalSeconds} s");
            failed++;
            PrintCounts();
            Process.GetCurrentProcess().Kill();
        }
    }
}
