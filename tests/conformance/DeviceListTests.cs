// The list of devices, and what other libraries are given.
using System;
using System.Linq;
using System.Runtime.InteropServices;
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

        public static void AnotherLibraryReadsABuffer()
        {
            Gpu gpu = Device.Gpu;
            int[] data = Inputs.Ints(1), read = new int[data.Length];
            var bytes = new IntPtr(4 * data.Length);
            using (GpuBuffer<int> buffer = gpu.Upload(data))
            {
                if (gpu.Backend == GpuBackend.OpenCL)
                    Check.Equal(0, clEnqueueReadBuffer(gpu.Stream, buffer.DevicePointer, 1, IntPtr.Zero, bytes, read, 0, IntPtr.Zero, IntPtr.Zero));
                else if (gpu.Backend == GpuBackend.Cuda)
                    ReadWithCuda(gpu.Stream, buffer.DevicePointer, read, bytes);
                else
                    Marshal.Copy(buffer.DevicePointer, read, 0, read.Length);
            }
            Check.Equal(data, read);
            Check.Equal(gpu.IsGpu, gpu.Stream != IntPtr.Zero);
        }

        static unsafe void ReadWithCuda(IntPtr stream, IntPtr source, int[] destination, IntPtr bytes)
        {
            IntPtr context;
            Check.Equal(0, cuStreamGetCtx(stream, out context) | cuCtxPushCurrent_v2(context));
            fixed (int* host = destination)
                Check.Equal(0, cuMemcpyDtoHAsync_v2(host, source, bytes, stream) | cuStreamSynchronize(stream) | cuCtxPopCurrent_v2(out context));
        }

        [DllImport("libOpenCL.so.1")]
        static extern int clEnqueueReadBuffer(IntPtr queue, IntPtr memory, int blocks, IntPtr offset, IntPtr bytes, [Out] int[] host, int waitCount, IntPtr waits, IntPtr done);

        [DllImport("libcuda.so.1")] static extern int cuStreamGetCtx(IntPtr stream, out IntPtr context);
        [DllImport("libcuda.so.1")] static extern int cuCtxPushCurrent_v2(IntPtr context);
        [DllImport("libcuda.so.1")] static extern int cuCtxPopCurrent_v2(out IntPtr context);
        [DllImport("libcuda.so.1")] static extern unsafe int cuMemcpyDtoHAsync_v2(int* host, IntPtr source, IntPtr bytes, IntPtr stream);
        [DllImport("libcuda.so.1")] static extern int cuStreamSynchronize(IntPtr stream);
    }
}
