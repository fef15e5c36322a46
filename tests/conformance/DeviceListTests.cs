// The list of devices.
using System;
using System.Linq;
using ParallelGpu;
using ParallelGpu.Kernels;

namespace Conformance
{
    static class DeviceListTests
    {
        public static void ListsWhatOpens()
        {
            GpuDeviceList devices = Gpu.Devices;
            Check.Equal(GpuBackend.Cpu, devices.Last().Backend);
            Check.True(devices.Preferred.Equals(devices.FirstOrDefault(device => device.IsGpu) ?? devices.Last()), "another device is preferred");
            Check.Equal(devices.Select(device => device.ToString()).ToArray(), devices.ToString().Split('\n'));

            GpuDevice listed = devices.Single(Device.Gpu.Device.Equals);
            Check.True(listed.ToString().Contains(Device.Gpu.DeviceName) && listed.MemoryBytes > 0 && listed.ComputeUnits > 0, listed.ToString());
            using (var gpu = new Gpu(listed))
            {
                Check.Equal(listed.ToString(), gpu.Device.ToString());
                var warp = new int[1];
                gpu.Launch(1, 1, () => warp[0] = Warp.Size);
                Check.Equal(listed.WarpSize, warp[0]);
                Check.Mentions(Check.Throws<ArgumentOutOfRangeException>(() => gpu.Launch(1, listed.MaxGroupSize + 1, () => { })), listed.MaxGroupSize);
            }
            Check.Throws<ArgumentNullException>(() => new Gpu((GpuDevice)null), "device");
        }

        public static void NullStillMeansTheDefaults()
        {
            if (Gpu.Devices.Preferred.IsGpu)
                using (var gpu = new Gpu(null)) Check.True(gpu.IsGpu, "it took the CPU");
            else
                Check.Throws<InvalidOperationException>(() => new Gpu(null));
        }

        public static void DisposalInAnyOrder()
        {
            for (int first = 0; first < 3; first++)
            {
                var gpu = new Gpu(Device.Gpu.Device);
                GpuBuffer<int> buffer = gpu.Allocate<int>(5);
                var owned = new IDisposable[] { gpu, buffer, gpu.CreateAppendBuffer<int>(5) };
                for (int k = 0; k < 6; k++) owned[(first + k) % 3].Dispose();
                Check.Throws<ObjectDisposedException>(() => buffer.DevicePointer.ToString());
                Check.Throws<ObjectDisposedException>(() => gpu.Stream.ToString());
            }
        }
    }
}
