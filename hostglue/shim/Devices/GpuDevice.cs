using System;
using ParallelGpu.Kernels;

namespace ParallelGpu
{
    /// <summary>A device and its limits. It stands wherever <see cref="GpuOptions"/> do, so <c>new Gpu(device)</c> opens it.</summary>
    public sealed class GpuDevice : IEquatable<GpuDevice>
    {
        internal unsafe GpuDevice(RuntimeDeviceInfo* info, bool isManaged)
        {
            Backend = isManaged ? GpuBackend.Managed : info->Backend;
            Index = info->Index;
            Name = Native.Text((IntPtr)info->Name);
            MemoryBytes = info->MemoryBytes;
            ComputeUnits = info->ComputeUnits;
            WarpSize = isManaged ? HostGrid.WarpSize : info->WarpSize;
            MaxGroupSize = info->GroupItems;
            MaxSharedBytes = info->SharedBytes;
            SupportsDouble = info->HasDouble != 0;
        }

        /// <summary>The kind of device.</summary>
        public GpuBackend Backend { get; }

        /// <summary>Its position among those of that kind.</summary>
        public int Index { get; }

        /// <summary>Its name, as its driver gives it.</summary>
        public string Name { get; }

        /// <summary>The size of its memory.</summary>
        public long MemoryBytes { get; }

        /// <summary>Its cores, or multiprocessors.</summary>
        public int ComputeUnits { get; }

        /// <summary>What <see cref="Warp.Size"/> is on it.</summary>
        public int WarpSize { get; }

        /// <summary>The most items in a group.</summary>
        public int MaxGroupSize { get; }

        /// <summary>The most memory that a group can share.</summary>
        public int MaxSharedBytes { get; }

        /// <summary>Whether kernels may use <see cref="double"/>.</summary>
        public bool SupportsDouble { get; }

        /// <summary>Whether a driver runs it: CUDA's or OpenCL's.</summary>
        public bool IsGpu => Backend == GpuBackend.Cuda || Backend == GpuBackend.OpenCL;

        /// <summary>The options that open the device.</summary>
        public static implicit operator GpuOptions(GpuDevice device)
        {
            Require.NotNull(device, nameof(device));
            return device.ToOptions();
        }

        /// <summary>The options that open the device.</summary>
        public GpuOptions ToOptions(bool fastMath = false) => new GpuOptions { Backend = Backend, DeviceIndex = Index, FastMath = fastMath };

        /// <summary>Whether both describe the same device.</summary>
#if NET
        public bool Equals(GpuDevice? other)
#else
        public bool Equals(GpuDevice other)
#endif
            => other != null && Backend == other.Backend && Index == other.Index;

        /// <inheritdoc/>
        public override bool Equals(object obj) => Equals(obj as GpuDevice);

        /// <inheritdoc/>
        public override int GetHashCode() => Index << 3 | (int)Backend;

        /// <summary>One line with its name and limits.</summary>
        public override string ToString() => FormattableString.Invariant(
            $"{Backend} {Index}: {Name}, {ComputeUnits} compute units, {MemoryBytes >> 20} MiB, warps of {WarpSize}, groups of up to {MaxGroupSize} that share {MaxSharedBytes >> 10} KiB") +
            (SupportsDouble ? "" : ", no double");
    }
}
