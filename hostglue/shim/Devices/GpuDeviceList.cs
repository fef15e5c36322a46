using System.Collections;
using System.Collections.Generic;

namespace ParallelGpu
{
    /// <summary>The devices of this machine: those of CUDA, those of OpenCL, and the CPU.</summary>
    public sealed class GpuDeviceList : IReadOnlyList<GpuDevice>
    {
        private readonly List<GpuDevice> devices = new List<GpuDevice>();

        internal unsafe GpuDeviceList()
        {
            Native.RequireLoaded();
#if NET
            ProcessExit.Subscribe();
#endif
            for (GpuBackend backend = GpuBackend.Cuda; backend <= GpuBackend.Cpu; backend++)
                for (int index = 0, count = Native.CountDevices(backend); index < count; index++)
                {
                    // A device that cannot be described cannot be opened, and must not hide the others.
                    RuntimeDeviceInfo info;
                    if (Native.Describe(backend, index, &info) == null)
                        devices.Add(new GpuDevice(&info, isManaged: false));
                }
        }

        /// <summary>The first GPU, or the CPU if there is none.</summary>
        public GpuDevice Preferred => devices[0];

        /// <inheritdoc/>
        public int Count => devices.Count;

        /// <inheritdoc/>
        public GpuDevice this[int index] => devices[index];

        /// <inheritdoc/>
        public IEnumerator<GpuDevice> GetEnumerator() => devices.GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>A line for each device.</summary>
        public override string ToString() => string.Join("\n", devices);
    }
}
