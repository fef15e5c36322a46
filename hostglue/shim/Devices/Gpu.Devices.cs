using System;

namespace ParallelGpu
{
    public sealed partial class Gpu
    {
        /// <summary>Lists every device, and opens none.</summary>
        public static GpuDeviceList Devices => new GpuDeviceList();

        /// <summary>The device that was chosen.</summary>
        public GpuDevice Device => executor.Device;

        /// <summary>
        /// For other libraries: the <c>CUstream</c> or <c>cl_command_queue</c> on which loops over buffers
        /// run, or zero on the CPU. It ends with the <see cref="Gpu"/>.
        /// </summary>
        public IntPtr Stream
        {
            get
            {
                executor.RequireOpen();
                return executor.Stream;
            }
        }

        internal Executor Executor => executor;
    }

    public sealed partial class GpuBuffer<T>
    {
        /// <summary>
        /// For other libraries: the <c>CUdeviceptr</c>, the <c>cl_mem</c> or, on the CPU, the address of the
        /// elements. Keep the buffer alive while it is in use.
        /// </summary>
        public IntPtr DevicePointer
        {
            get
            {
                lock (Memory.Lock)
                    return Memory.Handle;
            }
        }
    }
}
