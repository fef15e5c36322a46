// The run time of a whole process that computes one small result, beside one that does nothing.
using System;
using System.Diagnostics;
using System.IO;
using System.Threading.Tasks;
using ParallelGpu;

namespace Bench
{
    static class LatencyRows
    {
        internal const string ChildFlag = "--first-result";
        const string Empty = "empty";

        public static void FirstResult(Table table)
        {
            DirectoryInfo cache = Directory.CreateDirectory(Path.Combine(Path.GetTempPath(), "cilgpu-bench-" + Path.GetRandomFileName()));
            Add(table, "first result, no cache", "");
            Add(table, "first result, cache warm", cache.FullName);
            cache.Delete(true);
        }

        static void Add(Table table, string name, string cacheFolder)
        {
            var status = new int[1];
            table.Add(name, Output.Of(status), row => row
                .OnHost("empty program", () => status[0] = StartChild(Empty, cacheFolder))
                .OnHost(Row.ParallelFor, () => status[0] = StartChild(Row.ParallelFor, cacheFolder))
                .OnDevices(gpu => status[0] = StartChild(gpu.Backend.ToString(), cacheFolder)));
        }

        static int StartChild(string contender, string cacheFolder)
        {
            string runtime = $"/proc/{Process.GetCurrentProcess().Id}/exe", program = typeof(LatencyRows).Assembly.Location;
            var start = new ProcessStartInfo(runtime, $"\"{program}\" {ChildFlag} {contender}") { UseShellExecute = false };
            start.EnvironmentVariables["CILGPU_CACHE_DIR"] = cacheFolder;
            using (Process child = Process.Start(start))
            {
                child.WaitForExit();
                return child.ExitCode;
            }
        }

        // The exit status is the result. Each contender is a method of its own, so only its assemblies load.
        internal static int RunAsChild(string contender)
        {
            int[] values = { 1, 2, 3 };
            Action<int> body = i => values[i] *= 2;
            if (contender == Empty) for (int i = 0; i < values.Length; i++) body(i);
            else if (contender == Row.ParallelFor) RunOnHost(values.Length, body);
            else RunOnDevice(contender, values.Length, body);
            return values[0] + values[1] + values[2];
        }

        static void RunOnHost(int count, Action<int> body) => Parallel.For(0, count, body);

        static void RunOnDevice(string backend, int count, Action<int> body)
        {
            using (var gpu = new Gpu(new GpuOptions { Backend = (GpuBackend)Enum.Parse(typeof(GpuBackend), backend) })) gpu.For(0, count, body);
        }
    }
}
