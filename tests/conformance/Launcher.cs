// Runs a grouped kernel on the device, or as a delegate on the host.
using System;
using ParallelGpu;
using ParallelGpu.Kernels;

namespace Conformance
{
    sealed class Launcher
    {
        public static readonly Launcher OnDevice = new Launcher(), OnHost = new Launcher();

        static readonly Gpu Managed = new Gpu(new GpuOptions { Backend = GpuBackend.Managed });

        Gpu Gpu => this == OnDevice ? Device.Gpu : Managed;

        public int WarpSize
        {
            get
            {
                var size = new int[1];
                Launch(1, 1, () => size[0] = Warp.Size);
                return size[0];
            }
        }

        /// <summary>For a test that checks its own expectations. The host needs a thread for each item, so it runs small groups only, and only beside the CPU.</summary>
        public static void Both(Action<Launcher, int> test, params int[] sizes)
        {
            foreach (int size in sizes)
            {
                Check.About($"size {size} on the device", () => test(OnDevice, size));
                if (size <= 100 && !Device.Gpu.IsGpu) Check.About($"size {size} on the host", () => test(OnHost, size));
            }
        }

        /// <summary>For a test that returns its data, which must not depend on the size of a warp.</summary>
        public static void Compare(Func<Launcher, int, object> test, params int[] sizes)
        {
            foreach (int size in sizes)
                Check.About($"size {size}", () => Check.Equal(test(OnHost, size), test(OnDevice, size)));
        }

        public void Launch(int groups, int groupSize, Action body) => Gpu.Launch(groups, groupSize, body);

        public void Launch((int X, int Y) groups, (int X, int Y) groupSize, Action body) => Gpu.Launch(groups, groupSize, body);

        public void Launch((int X, int Y, int Z) groups, (int X, int Y, int Z) groupSize, Action body) => Gpu.Launch(groups, groupSize, body);
    }
}
