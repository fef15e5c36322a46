// The contenders of twins/, and cilgpu with FastMath.
using System;
using System.Linq;
using ParallelGpu;

namespace Bench
{
    sealed partial class Row
    {
        public const string FastMath = "FastMath";
        Action<TwinLibrary> addTwin;

        bool TakesTwins => withHost && !isAutomatic;

        /// <summary>The same loop in C with OpenMP.</summary>
        public Row InC(string function, params object[] arguments)
        {
            addTwin = library => AddTwin(library, function, arguments);
            addTwin(TwinLibrary.OpenMP);
            return this;
        }

        /// <summary>The product of two square matrices, of any layout. OpenBLAS gets them flat.</summary>
        public Row InOpenBlas(int n, Array a, Array b, Array c, bool isTransposed = false)
        {
            string function = c is float[] || c is float[,] || c is float[][] ? "float_product" : "double_product";
            AddTwin(TwinLibrary.OpenBlas, function, n, isTransposed ? 1 : 0, new Twin.Contiguous(a), new Twin.Contiguous(b), new Twin.Contiguous(c));
            return this;
        }

        /// <summary>Adds the loop with FastMath on the CPU and, after InC, its twin with -ffast-math.</summary>
        public Row WithFastMath()
        {
            Gpu cpu = devices.FirstOrDefault(device => device.Backend == GpuBackend.Cpu);
            if (cpu == null || !TakesTwins) return this;
            Gpu fast = Own(new Gpu(new GpuOptions { Backend = GpuBackend.Cpu, FastMath = true }));
            Contenders.Add(new Contender { Name = FastMath, Device = cpu, Run = () => runOurs(fast), IsApproximate = true });
            addTwin?.Invoke(TwinLibrary.FastOpenMP);
            return this;
        }

        void AddTwin(TwinLibrary library, string function, params object[] arguments)
        {
            if (!TakesTwins || !library.IsPresent) return;
            Twin twin = Own(new Twin(library.Find(function), arguments));
            Contenders.Add(new Contender { Name = library.Name, Run = twin.Run, Fetch = twin.Fetch, IsApproximate = library != TwinLibrary.OpenMP });
        }
    }
}
