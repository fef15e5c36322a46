// Runs the generated kernels that were compiled with it, and compares a back end with the host.
using System;
using System.Linq;
using Conformance;
using ParallelGpu;

namespace RandomKernels
{
    static class Program
    {
        const int UsageStatus = 2, SkipStatus = 77;
        const uint Variants = 3;
        static int faultingRuns;

        static int Main(string[] args)
        {
            GpuBackend backend;
            if (args.Length != 1 || !Enum.TryParse(args[0], out backend) || backend == GpuBackend.Auto)
            {
                Console.Error.WriteLine("usage: random Cpu|OpenCL|Cuda");
                return UsageStatus;
            }
            Type[] kernels = typeof(World).Assembly.GetTypes().Where(type => type.IsSealed && type.IsSubclassOf(typeof(RandomKernel))).ToArray();
            using (Gpu gpu = Oracle.OpenOrExplain(backend))
            {
                if (gpu == null)
                {
                    Console.WriteLine($"0 passed, 0 failed, {kernels.Length} skipped");
                    return SkipStatus;
                }
                int failed = kernels.Count(kernel => !Agrees(gpu, () => (RandomKernel)Activator.CreateInstance(kernel)));
                Console.WriteLine($"{faultingRuns} of {kernels.Length * Variants} runs were meant to fault");
                Console.WriteLine($"{kernels.Length - failed} passed, {failed} failed, 0 skipped");
                return failed == 0 ? 0 : 1;
            }
        }

        static bool Agrees(Gpu gpu, Func<RandomKernel> create)
        {
            for (uint variant = 0; variant < Variants; variant++)
            {
                Exception problem = Check.Thrown(() => faultingRuns += Oracle.Compare(gpu.For, () => create().Prepare(variant)) ? 1 : 0);
                World.UnpinAll();
                if (problem == null) continue;
                RandomKernel world = create();
                Console.WriteLine($"FAIL seed {world.Seed}, variant {variant}: {problem.Message}\n{world.Source}");
                return false;
            }
            return true;
        }
    }
}
