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
            Check.Equal(Device.Gpu.IsGpu, Device.Gpu.Stream != IntPtr.Zero);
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
    }
}
