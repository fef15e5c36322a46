// Compiles a folder of twins/ for this processor, when a row first needs it.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;

namespace Bench
{
    sealed class TwinLibrary
    {
        public static readonly TwinLibrary
            OpenMP = new TwinLibrary("C, OpenMP", "", "openmp/lib/libomp.so", "-fopenmp -ffp-contract=off -fno-math-errno"),
            FastOpenMP = new TwinLibrary("C, -ffast-math", "", "openmp/lib/libomp.so", "-fopenmp -ffast-math -fveclib=libmvec -lmvec"),
            OpenBlas = new TwinLibrary("OpenBLAS", "blas", "openblas/lib/libopenblas.so.0", "");

        const int BindNow = 2;
        static readonly bool isLimitedToAvx2 = Environment.GetEnvironmentVariable("CILGPU_CPU_ISA") == "avx2";
        public readonly string Name;
        readonly Lazy<IntPtr> handle;

        TwinLibrary(string name, string folder, string dependency, string flags)
        {
            Name = name;
            handle = new Lazy<IntPtr>(() => Load(Locate("twins", folder), Locate("peers", dependency), flags));
        }

        /// <summary>False, after saying why once, if this machine lacks what it needs.</summary>
        public bool IsPresent => handle.Value != IntPtr.Zero;

        public IntPtr Find(string function) => Require(dlsym(handle.Value, function), $"{Name} has no {function}");

        static string Locate(string folder, string path) => Path.GetFullPath(Path.Combine(AppContext.BaseDirectory, "..", folder, path));

        IntPtr Load(string sources, string dependency, string flags)
        {
            if (!File.Exists(dependency))
            {
                Console.WriteLine($"{Name} is skipped: there is no {Path.GetFileName(dependency)}; in a checkout, ./run bench installs it from conda-forge");
                return IntPtr.Zero;
            }
            string library = Locate("peers", Path.GetRandomFileName() + ".so"), folder = Path.GetDirectoryName(dependency);
            IEnumerable<string> paths = Directory.GetFiles(sources, "*.c").Concat(new[] { dependency, "-L" + folder, "-Wl,-rpath," + folder, "-o" + library });
            Compile($"-O3 -march=native {(isLimitedToAvx2 ? "-mno-avx512f" : "")} -shared -fPIC -fuse-ld=lld-22 {flags} -lm "
                + string.Join(" ", paths.Select(path => $"\"{path}\"")));
            SetEnvironment();
            IntPtr loaded = dlopen(library, BindNow);
            File.Delete(library);
            return Require(loaded, Name + " cannot be loaded");
        }

        void Compile(string arguments)
        {
            using (Process compiler = Process.Start(new ProcessStartInfo("clang-22", arguments) { UseShellExecute = false }))
            {
                compiler.WaitForExit();
                if (compiler.ExitCode != 0) throw new InvalidOperationException(Name + " does not compile");
            }
        }

        // By default, idle workers of both libraries spin for 0.1 s or more, into the next contender's turn.
        // A millisecond or two keeps them awake between calls, and ends within Timing's pause.
        static void SetEnvironment()
        {
            setenv("KMP_BLOCKTIME", "1", 1);
            setenv("OPENBLAS_THREAD_TIMEOUT", "22", 1); // a power of two, in cycles
            if (isLimitedToAvx2) setenv("OPENBLAS_CORETYPE", "Haswell", 1);
        }

        static IntPtr Require(IntPtr found, string failure)
        {
            if (found == IntPtr.Zero) throw new InvalidOperationException(failure);
            return found;
        }

        [DllImport("libc.so.6")] static extern IntPtr dlopen(string path, int flags);
        [DllImport("libc.so.6")] static extern IntPtr dlsym(IntPtr library, string name);
        [DllImport("libc.so.6")] static extern int setenv(string name, string value, int overwrite);
    }
}
