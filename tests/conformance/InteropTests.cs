// The handles that let other libraries work on a buffer.
using System;
using System.Runtime.InteropServices;
using ParallelGpu;

namespace Conformance
{
    static class InteropTests
    {
        public static void EachBufferHasAHandleOfItsOwn()
        {
            GpuBuffer<int> first = Device.Gpu.Allocate<int>(3);
            using (GpuBuffer<int> second = Device.Gpu.Allocate<int>(3))
                Check.True(first.DevicePointer != IntPtr.Zero && first.DevicePointer != second.DevicePointer, "the handles are not distinct");
            first.Dispose();
            Check.Throws<ObjectDisposedException>(() => first.DevicePointer.ToString());
        }

        public static void OnTheCpuTheHandleIsTheAddress()
        {
            using (var cpu = new Gpu(new GpuOptions { Backend = GpuBackend.Cpu }))
            using (GpuBuffer<int> buffer = cpu.Upload(new[] { 4, 5, 6 }))
            {
                Check.Equal(5, Marshal.ReadInt32(buffer.DevicePointer, sizeof(int)));
                Marshal.WriteInt32(buffer.DevicePointer, 9);
                Check.Equal(new[] { 9, 5, 6 }, buffer.ToArray());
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
