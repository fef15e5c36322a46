// Limits and settings that hold for a whole process.
using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using ParallelGpu;

namespace Conformance
{
    static class SettingTests
    {
        const int FileSizeResource = 1;

        [DllImport("libc.so.6")]
        static extern int setrlimit(int resource, long[] limits);

        // Any back end would write the same files, but a driver also writes its own.
        static void RequireCpu()
        {
            if (Device.Gpu.Backend != GpuBackend.Cpu) throw new SkipException("it is for the CPU");
        }

        static void WithFolder(Action<string> use)
        {
            string folder = Directory.CreateDirectory(Path.Combine(Path.GetTempPath(), "cilgpu-" + Path.GetRandomFileName())).FullName;
            try
            {
                use(folder);
            }
            finally
            {
                Directory.Delete(folder, true);
            }
        }

        static string[] Files(string folder, string pattern = "*") => Directory.GetFiles(folder, pattern, SearchOption.AllDirectories);

        public static void FilesOverTheSizeLimitAreNotWritten()
        {
            RequireCpu();
            if (Child.Role == null)
            {
                WithFolder(folder =>
                {
                    Child.Run("cache", new[] { "CILGPU_CACHE_DIR=" + folder });
                    Child.Run("dump", new[] { "CILGPU_DUMP=" + folder });
                    Check.Equal(new string[0], Files(folder));
                });
                return;
            }
            Check.Equal(0, setrlimit(FileSizeResource, new long[] { 100, 100 }));
            if (Child.Role == "cache") Smoke.Test(Device.For);
            else Check.Mentions(Check.Throws<InvalidOperationException>(() => Smoke.Test(Device.For)), "CILGPU_DUMP", "too large");
        }

        public static void TheInstructionSetCanBeLimited()
        {
            RequireCpu();
            if (Child.Role != null)
            {
                float[] x = Inputs.Fill(4096, k => (float)k), y = new float[x.Length];
                Device.For(0, x.Length, i => y[i] = x[i] > 9 ? x[i] * 2 : 0);
                Check.Equal(x.Select(value => value > 9 ? value * 2 : 0).ToArray(), y);
                return;
            }
            Check.Mentions(Check.Throws<CheckException>(() => Child.Run("bad", new[] { "CILGPU_CPU_ISA=avx3" })), "CILGPU_CPU_ISA is \"avx3\", not avx2");
            if (!File.ReadAllText("/proc/cpuinfo").Contains("avx512bw")) throw new SkipException("the processor has no AVX-512");
            WithFolder(folder =>
            {
                foreach (string limit in new[] { "", "avx2" })
                {
                    string dump = folder + "/dump" + limit;
                    Child.Run("loop", new[] { "CILGPU_CPU_ISA=" + limit, "CILGPU_DUMP=" + dump, "CILGPU_CACHE_DIR=" + folder });
                    string code = File.ReadAllText(Files(dump, "*.s").Single());
                    Check.Equal(limit == "", code.Contains("%zmm") || code.Contains("%k1"));
                    Check.True(limit == "" || code.Contains("%ymm"), "the code has no AVX2");
                }
                Check.Equal(2, Files(folder, "*.kernel").Length);
            });
        }
    }
}
